from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from threading import Event

import pytest

from quizapp.course import tables
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice
from quizapp.course.answering.work import own_work
from quizapp.course.grades import overrides
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.grades.reports import report
from quizapp.course.people import enrolment, invitations, links, places, roster
from quizapp.course.practice import topics
from quizapp.course.practice.records import progress_of
from quizapp.course.practice.skills import problems_in
from quizapp.course.problem_sets import copying, editing, extensions, mastery, sets
from quizapp.course.problem_sets.policy import Policy, Reveal
from quizapp.course.refusals import Refused
from quizapp.engine import bank
from tests.course.classroom import DUE, LATE, NOW, race, right, wrong

WALD, T_TEST, TOPIC = "wald-p-value", "t-test", "p-values"
TWO_PROBLEMS = 200 // len(problems_in([TOPIC]))  # as a percentage of the topic
CLOSES = DUE + timedelta(days=2)
DAY = timedelta(days=1)


def assign(room, published=True, **rules):
    """Ten points for two problems on p-values."""
    policy = Policy(due_at=DUE, solutions=Reveal.NEVER, mastery_percent=TWO_PROBLEMS)
    points = {f"topic:{TOPIC}": Decimal(10)}
    room.set = sets.save_set(room.db, room.course, "Master", replace(policy, **rules), points)
    if published:
        sets.publish(room.db, room.set, NOW)


def practise(room, problem, at=NOW, student=None, answers=None):
    student = student or room.student
    work = own_work(room.db, student, new_practice(room.db, student, problem, at))
    submit(room.db, student, work.id, answers or right(work), at)


def master(room, problem, at=NOW, student=None):
    for _ in range(2):
        practise(room, problem, at, student)


def points(room, student=None):
    """What the gradebook and the student's own page both say."""
    id = (student or room.student).id
    (line,) = (x for x in gradebook(room.db, room.course).lines if x.student.account_id == id)
    assert report(room.db, room.course, id, [room.set]).sets[0].earned == line.earned[room.set.id]
    return line.earned[room.set.id]


def ada(room):
    return roster.get_student(room.db, room.course, room.student.id)


def test_each_mastered_problem_earns_its_share(room):
    assign(room)
    classmate = room.enrol("Bo")
    practise(room, WALD)
    assert points(room) is None
    practise(room, WALD)
    assert points(room) == 5
    master(room, "z-cutoff")  # of another topic
    assert points(room) == 5
    master(room, T_TEST)
    assert (points(room), points(room, classmate)) == (10, None)


def test_it_joins_the_total_once_complete_or_due(room):
    def total(at):
        return report(room.db, room.course, room.student.id, [room.set], at).total.percent

    assign(room)
    master(room, WALD)
    assert (total(NOW), total(LATE)) == (None, 50)
    master(room, T_TEST)
    assert total(NOW) == 100


def test_the_target_is_rounded_up(room):
    assign(room, mastery_percent=TWO_PROBLEMS + 1)
    master(room, WALD)
    assert points(room) == Decimal("3.33")


def test_earlier_practice_counts_once_the_set_is_published(room):
    master(room, WALD)
    assign(room, published=False)
    master(room, T_TEST)
    assert room.count(tables.attempt) == 0
    sets.publish(room.db, room.set, NOW)
    assert points(room) == 10


def test_graded_work_earns_no_mastery(room):
    room.submit(right(room.open()))
    practise(room, WALD)
    assign(room)
    assert points(room) is None


def test_late_mastery_earns_late_credit_and_none_after_closing(room):
    assign(room, closes_at=CLOSES)
    master(room, WALD, LATE)
    master(room, T_TEST, CLOSES + DAY)
    assert points(room) == Decimal("3.5")

    extensions.grant_extension(room.db, room.staff(), room.set, [ada(room)], DUE + DAY, NOW)
    assert points(room) == 5
    extensions.grant_extension(room.db, room.staff(), room.set, [ada(room)], CLOSES + DAY, NOW)
    assert points(room) == 10


def test_a_mark_never_falls(room):
    assign(room)
    extensions.grant_extension(room.db, room.staff(), room.set, [ada(room)], CLOSES, NOW)
    master(room, WALD, DUE)
    master(room, T_TEST, LATE)
    practise(room, WALD, LATE, answers=wrong())
    extensions.remove_extension(room.db, room.staff(), room.set, ada(room), NOW)
    room.edit(mastery_percent=100, due_at=DUE - DAY)
    assert points(room) == 10


def test_edits_in_a_students_favour_apply_at_once(room):
    assign(room, mastery_percent=100)
    master(room, WALD)
    master(room, "z-cutoff")
    room.edit({"topic:power": Decimal(1), f"topic:{TOPIC}": Decimal(4)}, mastery_percent=1)
    assert points(room) == 5
    room.edit({"topic:power": Decimal(1)})
    assert points(room) == 1


def test_an_override_of_a_topic_stands(room):
    assign(room)
    overrides.override(room.db, room.staff(), ada(room), room.set, room.set.items[0], "2", "x", NOW)
    master(room, WALD)
    assert points(room) == 2


def test_practice_while_out_of_the_course_counts_on_return(room):
    assign(room)
    places.remove_student(room.db, room.staff(), ada(room), NOW)
    master(room, WALD)
    assert room.count(tables.attempt) == 0
    places.restore_student(room.db, room.staff(), ada(room), NOW)
    assert points(room) == 5


@pytest.mark.parametrize("invited", [False, True])
def test_practice_from_before_joining_is_in_the_gradebook_at_once(room, invited):
    assign(room)
    master(room, WALD)
    room.course = copying.copy_course(room.db, room.staff(), "Next", "", 0, NOW)
    [room.set] = (s for s in sets.list_sets(room.db, room.course, drafts=True) if s.is_mastery)
    sets.publish(room.db, room.set, NOW)
    if invited:
        entries = [enrolment.Entry(1, name="Ada", email="ada@example.edu")]
        plan = enrolment.plan_import(room.db, room.staff(), entries)
        enrolment.import_roster(room.db, room.staff(), entries, plan.fingerprint, NOW)
        [(_, token)] = invitations.invite_waiting(room.db, room.staff(), NOW)
        invitations.accept(room.db, links.find_link(room.db, token, NOW), room.student)
    else:
        roster.join(room.db, room.course, room.student, "", NOW)
    assert points(room) == 5


def test_a_problem_mastered_as_the_set_is_published_counts(room, monkeypatch):
    assign(room, published=False)
    practise(room, WALD)
    last = own_work(room.db, room.student, new_practice(room.db, room.student, WALD, NOW))
    credit_set, credited, sent = mastery.credit_set, Event(), Event()

    def linger(*arguments):
        credit_set(*arguments)
        credited.set()
        sent.wait(1)  # in vain, if the answer waits its turn

    def answer():
        credited.wait(30)
        submit(room.db, room.student, last.id, right(last), NOW)
        sent.set()

    monkeypatch.setattr(mastery, "credit_set", linger)
    race(lambda n: answer() if n else sets.publish(room.db, room.set, NOW), 2)
    assert points(room) == 5


def test_problems_mastered_at_once_both_count(room):
    assign(room)
    works = []
    for problem in WALD, T_TEST:
        practise(room, problem)
        id = new_practice(room.db, room.student, problem, NOW)
        works.append(own_work(room.db, room.student, id))
    sent = race(lambda n: submit(room.db, room.student, works[n].id, right(works[n]), NOW), 2)
    assert [each.outcome for each in sent] == ["counted", "counted"]
    assert points(room) == 10


def test_a_copy_is_a_mastery_set_too(room):
    assign(room)
    master(room, WALD)
    copy_id = copying.copy_set(room.db, room.course, room.set, "Again", 7)
    room.set = sets.get_set(room.db, room.course, copy_id, drafts=True)
    sets.publish(room.db, room.set, NOW)
    assert points(room) == 5


def test_deleting_the_set_keeps_the_practice(room):
    assign(room)
    master(room, WALD)
    sets.delete_set(room.db, room.staff(), room.set, NOW)
    assert room.count(tables.standing) == 0
    assert progress_of(room.db, room.student.id, NOW).mastered == {WALD}


def test_topics_and_problems_do_not_mix(room):
    with pytest.raises(Refused):
        room.edit({f"topic:{TOPIC}": Decimal(1)})
    assign(room)
    with pytest.raises(Refused):
        room.edit({WALD: Decimal(1)})
    room.edit({"topic:mle": Decimal(1), "topic:power": Decimal(1)})
    with pytest.raises(Refused):
        editing.make_pool(room.db, room.staff(), room.set, [i.id for i in room.set.items], 1, NOW)


def test_a_student_is_offered_the_topics_of_any_of_their_courses(room):
    def offered():
        return topics.offered_topics(room.db, room.student.id)

    every = tuple(bank.topics())
    assert offered() == every
    topics.choose_topics(room.db, room.staff(), ["mle", "likelihood", "nonsense"], NOW)
    assert offered() == ("likelihood", "mle")
    assign(room, published=False)
    assert offered() == ("likelihood", "mle")
    sets.publish(room.db, room.set, NOW)
    assert offered() == ("likelihood", "mle", TOPIC)
    places.remove_student(room.db, room.staff(), ada(room), NOW)
    assert offered() == every

    copy = copying.copy_course(room.db, room.staff(), "Next year", "", 365, NOW)
    assert topics.course_topics(room.db, copy) == ("likelihood", "mle")
    topics.choose_topics(room.db, room.staff(), ["models"], NOW)
    assert topics.offered_topics(room.db, room.teacher.id) == ("models", "likelihood", "mle", TOPIC)
