from decimal import Decimal

import pytest
from sqlalchemy import select

from quizapp.course import tables
from quizapp.course.answering import attempts, handing_in
from quizapp.course.answering.submissions import save
from quizapp.course.grades import regrade
from quizapp.course.grades.overrides import override
from quizapp.course.grades.regraded import regraded
from quizapp.course.people.roster import get_student
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problems import library
from quizapp.course.refusals import Refused
from tests.course.classroom import LATE, NOW, flipped, race, right, wrong
from tests.course.faulty import ESSAY, MENDED, SOURCE, Faulty

CHOICE = """
[steps.shape]
ask = "Which distribution?"
kind = "choice"
options.t = { text = "Student's", right = true, why = "σ is estimated." }
options.z = { text = "Normal", why = "σ is not known." }
"""


@pytest.fixture
def quiz(room):
    return Faulty(room)


@pytest.fixture
def pair(room, quiz):
    """Ada is right and was marked wrong. Ben agrees with the faulty key."""
    ada, ben = room.student, room.enrol("Ben")
    quiz.answer(ada, 1)
    quiz.answer(ben, 0)
    return ada, ben


def rows(room, *wanted):
    with room.db.read() as connection:
        return [
            set(map(repr, connection.execute(select(table))))
            for table in wanted or tables.metadata.sorted_tables
        ]


def test_preview_says_who_moves_and_changes_nothing(room, quiz, pair):
    quiz.answer(room.enrol("Cy"), 5)
    change = quiz.revised(MENDED)
    before = rows(room)
    effect = regrade.preview(room.db, change)
    assert [(m.account_id, m.old, m.new) for m in effect.up] == [(pair[0].id, 5, 10)]
    assert [(m.account_id, m.old, m.new) for m in effect.down] == [(pair[1].id, 10, 5)]
    assert (effect.same, effect.reworded) == (1, [])
    assert rows(room) == before


def test_no_mark_falls_unless_that_is_allowed(quiz, pair):
    quiz.apply(quiz.revised(MENDED))
    assert [quiz.points(student) for student in pair] == [10, 10]
    assert regraded(quiz.db, quiz.work(pair[1])).kept
    quiz.apply(quiz.unchanged(), lower=True)
    assert [quiz.points(student) for student in pair] == [10, 5]
    assert not regraded(quiz.db, quiz.work(pair[1])).kept


def test_regrade_erases_nothing_and_draws_nothing(room, quiz, pair):
    givens = [quiz.work(student).variant.given_json() for student in pair]
    grades, submissions = rows(room, tables.grade, tables.submission)
    quiz.apply(quiz.revised(MENDED), lower=True)
    assert grades < rows(room, tables.grade)[0]
    assert [submissions] == rows(room, tables.submission)
    assert [quiz.work(student).variant.given_json() for student in pair] == givens
    (log,) = rows(room, tables.audit)
    for said in ("1 up, 1 down. Reason: A faulty key", "from 5 to 10", "from 10 to 5"):
        assert any(said in entry for entry in log)


def test_regrade_with_nothing_changed_writes_nothing(room, quiz, pair):
    answers = right(room.open())
    for typed in (wrong(), flipped(answers), answers):  # the last is a second guess
        room.submit(typed)
    quiz.apply(quiz.revised(MENDED))
    before = rows(room)
    item = room.set.items[0]
    for _ in range(2):
        quiz.apply(quiz.unchanged())
        same = regrade.to_revision(room.db, room.set, item, item.revision)
        assert not quiz.apply(same, lower=True).remarked
    assert rows(room) == before


def test_exam_answers_are_replayed_as_they_were_taken(room):
    room.edit(minutes=30, verdicts=Reveal.AFTER_DUE)
    attempts.start(room.db, room.student, room.set, "", NOW)
    answers = right(room.open())
    for typed in (flipped(answers), answers):  # no second guess, with no verdict seen
        room.submit(typed)
    save(room.db, room.student, room.open().id, {**answers, "w": "about two"}, NOW)
    handing_in.mark_all_ended(room.db, LATE)
    assert room.count(tables.submission) == 3

    room.edit(verdicts=Reveal.AT_ONCE)
    item = room.set.items[0]
    change = regrade.to_revision(room.db, room.set, item, item.revision)
    assert not regrade.preview(room.db, change).remarked


def test_override_survives_a_regrade(room, quiz, pair):
    ada = get_student(room.db, room.course, pair[0].id)
    override(room.db, room.staff(), ada, quiz.set, quiz.item, "8/10", "On paper", NOW)
    quiz.apply(quiz.revised(MENDED), lower=True)
    assert quiz.points(pair[0]) == 8


def test_later_answers_meet_the_mended_key(room, quiz):
    quiz.open(room.student)
    quiz.apply(quiz.revised(MENDED))
    for student in (room.student, room.enrol("Ben")):
        quiz.answer(student, 1)
        assert quiz.points(student) == 10


def test_double_click_regrades_once(room, quiz, pair):
    change, grades = quiz.revised(MENDED), room.count(tables.grade)
    logged = room.count(tables.audit)
    results = race(lambda _: quiz.apply(change), threads=4)
    assert sorted(len(effect.up) for effect in results) == [0, 0, 0, 1]
    assert (room.count(tables.grade), room.count(tables.audit)) == (grades + 1, logged + 2)


@pytest.mark.parametrize("most", [0, 20])
def test_answer_that_arrives_during_a_regrade_is_regraded(room, quiz, pair, monkeypatch, most):
    late, write = room.enrol("Cy"), room.db.write
    change = quiz.revised(MENDED)

    def after_an_answer():
        monkeypatch.setattr(room.db, "write", write)
        quiz.answer(late, 1)
        return write()

    monkeypatch.setattr(regrade, "MAX_REPLAYED_IN_LOCK", most)
    monkeypatch.setattr(room.db, "write", after_an_answer)
    quiz.apply(change)
    assert quiz.points(late) == 10


@pytest.mark.parametrize("opened", [True, False])
@pytest.mark.parametrize("voids", [True, False])
def test_answer_judged_just_before_a_regrade_is_judged_again(
    room, quiz, monkeypatch, opened, voids
):
    quiz.open(room.student) if opened else None
    change, write = quiz.voiding("df") if voids else quiz.revised(MENDED), room.db.write

    def after_a_regrade():
        monkeypatch.setattr(room.db, "write", write)
        quiz.apply(change)
        return write()

    monkeypatch.setattr(room.db, "write", after_a_regrade)
    quiz.answer(room.student, 1)
    assert quiz.points(room.student) == 10


def test_class_submitting_during_a_regrade_all_get_the_mended_key(room, quiz):
    students = [room.enrol(f"Student {number}") for number in range(7)]
    for student in students[:4]:
        quiz.open(student)
    change = quiz.revised(MENDED)
    results = race(lambda n: quiz.answer(students[n], 1) if n < 7 else quiz.apply(change))
    assert not [result for result in results if isinstance(result, Exception)]
    assert [quiz.points(student) for student in students] == [10] * 7


def test_regrade_from_a_stale_page_does_not_undo_another(quiz, pair):
    stale = quiz.voiding("limits")
    quiz.apply(quiz.revised(MENDED))
    with pytest.raises(Refused, match="just regraded"):
        quiz.apply(stale)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('400)"', '400)"\nm = "integer(1, 3)"\n[steps.k]\ntitle = "k"\nformula = "m"', "given “m”"),
        ("[steps.df]", ESSAY + "[steps.df]", "step “meaning”"),
        ("options.z", "options.normal", "options"),
        ('kind = "whole"\nformula = "2"', 'kind = "written"\nwhy = "Two."', "another kind"),
    ],
)
def test_revision_that_issued_variants_cannot_fit_is_refused(room, old, new, cause):
    quiz = Faulty(room, SOURCE + CHOICE)
    quiz.open(room.student)
    change = quiz.revised((SOURCE + CHOICE).replace(old, new))
    before = rows(room)
    with pytest.raises(Refused, match=cause):
        quiz.apply(change)
    assert rows(room) == before


def test_revision_with_no_key_for_a_students_numbers_is_refused(room, quiz):
    n = int(quiz.open(room.student).variant.given["n"])
    change = quiz.revised(SOURCE.replace('formula = "2"', f'formula = "2 + 0 / (n - {n})"'))
    with pytest.raises(Refused, match="fails on a student’s numbers"):
        regrade.preview(room.db, change)


def test_set_never_holds_a_problem_twice(room):
    t_test = library.newest_revision(room.db, room.course, "t-test")
    with pytest.raises(Refused, match="already holds"):
        regrade.to_revision(room.db, room.set, room.set.items[0], t_test)


def test_voided_step_gives_credit_to_earlier_and_later_answers(room, quiz, pair):
    idle, later = room.enrol("Cy"), room.enrol("Di")
    quiz.open(idle)
    quiz.apply(quiz.voiding("df"))
    quiz.answer(later, 5)
    assert [quiz.points(student) for student in (*pair, later)] == [10, 10, 10]
    assert not quiz.points(idle)

    quiz.apply(quiz.voiding("df", void=False), lower=True)
    assert [quiz.points(student) for student in (*pair, later)] == [5, 10, 5]
    assert quiz.item.voided == ()


def test_bank_problem_is_regraded_against_a_mended_duplicate(room, quiz):
    work = room.submit(flipped(right(room.open()))).work
    source = work.variant.problem.source.replace(
        "[steps.reject]\n", "[steps.reject]\nweight = 0.01\n"
    )
    change = regrade.to_revision(room.db, room.set, room.set.items[0], quiz.saved_as(source))
    (move,) = quiz.apply(change).up
    assert (move.old, move.new) == (4, Decimal("5.97"))
    item = sets.get_set(room.db, room.course, room.set.id, drafts=False).items[0]
    assert (item.id, item.problem) == (room.set.items[0].id, quiz.key)
