import random
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import insert, select, update

from quizapp.course import tables
from quizapp.course.answering.mistakes import note_mistakes
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice
from quizapp.course.answering.work import own_work
from quizapp.course.grades import overrides
from quizapp.course.insights.insight import course_insight, course_totals, set_insight
from quizapp.course.insights.item_analysis import Unknown
from quizapp.course.people import roster
from quizapp.course.people.courses import Role
from quizapp.course.problem_sets import sets
from quizapp.engine.catalogue import mistakes
from quizapp.engine.marking import mark
from quizapp.engine.marks import Mistake
from tests.course.classroom import NOW, right, wrong
from tests.course.faulty import MENDED, SOURCE, Faulty

ONE_TAIL = mistakes()["one_tail"]


def one_tailed(work, **changes):
    """Halves the p-value, and leaves the decision blank."""
    answers = right(work)
    return {**answers, "p": f"{float(answers['p']) / 2:.8f}", "reject": "", **changes}


def forget_a_tail(room, student, index=0, **changes):
    answers = one_tailed(room.open(index, student), **changes)
    return room.submit(answers, index=index, student=student)


def of_course(room, viewer=None):
    return course_insight(room.db, room.staff(viewer), NOW)


def of_set(room, viewer=None):
    problem_set = sets.get_set(room.db, room.course, room.set.id, drafts=False)
    return set_insight(room.db, room.staff(viewer), problem_set, NOW)


def counted(insight):
    return {habit.mistake: habit.students for habit in insight.habits}


def names(students):
    return [student.name for student in students]


def write(room, statement):
    with room.db.write() as connection:
        return connection.execute(statement)


def test_a_mistake_is_counted_in_students_not_tries(room):
    forget_a_tail(room, room.student)
    forget_a_tail(room, room.student, w="")
    forget_a_tail(room, room.student, index=1)
    forget_a_tail(room, room.enrol("Bo"), index=1)
    forget_a_tail(room, room.enrol("Cy"), index=1)

    [habit] = of_course(room).habits
    assert (habit.mistake, habit.students, habit.repeaters) == (ONE_TAIL, 3, 1)
    places = [(place.item.problem, place.students) for place in habit.places]
    assert places == [("t-test", 3), ("wald-p-value", 1)]
    by_step = [
        {step: [(c.mistake, c.students) for c in counts] for step, counts in item.mistakes.items()}
        for item in of_set(room).items
    ]
    assert by_step == [{"p": [(ONE_TAIL, 1)]}, {"p": [(ONE_TAIL, 3)]}]


def test_a_mistake_mended_on_a_later_try_still_counts(room):
    forget_a_tail(room, room.student)
    room.submit(right(room.open()))
    assert counted(of_course(room)) == {ONE_TAIL: 1}
    assert of_set(room).items[0].right_first_time == 0


def test_practice_is_not_counted(room):
    work = own_work(room.db, room.student, new_practice(room.db, room.student, "t-test", NOW))
    receipt = submit(room.db, room.student, work.id, one_tailed(work), NOW)
    assert receipt.as_try.marking.steps["p"].mistake == "one_tail"
    assert room.count(tables.mistake_made) == 0


def test_a_new_grade_replaces_only_its_own_submissions_mistakes(room):
    forget_a_tail(room, room.student)
    forget_a_tail(room, room.enrol("Bo"))
    work = room.open()
    with room.db.write() as connection:
        adas = connection.scalar(select(tables.submission.c.id).filter_by(variant_id=work.id))
        note_mistakes(connection, {adas: mark(work.variant, right(work))})
    assert counted(of_course(room)) == {ONE_TAIL: 1}


def test_a_regrade_withdraws_a_mistake_that_the_faulty_key_invented(room):
    named = 'formula = "n"\nmistakes.off_by_one = "n - 1"'
    own = '[mistakes.off_by_one]\ntitle = "One short"\nexplanation = "Count again."\n'
    quiz = Faulty(room, SOURCE.replace('formula = "n"', named) + own)
    quiz.answer(room.student, 1)
    assert counted(of_course(room)) == {Mistake("One short", "Count again."): 1}
    quiz.apply(quiz.revised(MENDED))
    assert counted(of_course(room)) == {}


def test_a_voided_step_has_no_mistakes(room):
    forget_a_tail(room, room.student)
    write(room, update(tables.item).values(voided=["p"]))
    assert counted(of_course(room)) == {}


def test_an_assistant_sees_only_their_sections(room):
    bo, cy = room.enrol("Bo"), room.enrol("Cy")
    room.enrol("Di")
    room.place(bo, "B")
    room.place(cy, "B")
    for student in (room.student, bo):
        forget_a_tail(room, student)
    marker = room.hire("marker", Role.MARKER, "B")

    course, one_set = of_course(room, marker), of_set(room, marker)
    assert (counted(course), course.turnouts[0].started) == ({ONE_TAIL: 1}, 1)
    assert course_totals(room.db, room.staff(marker), NOW).students == 1
    assert names(course.not_started) == names(one_set.turnout.not_started) == ["Cy"]
    assert (one_set.analysed, one_set.items[0].mistakes["p"][0].students) == (1, 1)


def test_a_removed_student_is_left_out(room):
    forget_a_tail(room, room.student)
    with room.db.write() as connection:
        theirs = update(tables.membership).filter_by(account_id=room.student.id)
        connection.execute(theirs.values(removed_at=NOW))
    assert (counted(of_course(room)), of_set(room).analysed) == ({}, 0)


def test_opening_a_set_is_not_starting_it(room):
    room.submit(wrong())
    bo = room.enrol("Bo")
    room.enrol("Cy")
    room.open(0, bo)
    insight = of_set(room)
    assert names(insight.turnout.not_started) == ["Bo", "Cy"]
    assert insight.opened == {room.student.id, bo.id}
    assert (insight.scores.mean, insight.analysed, insight.unfinished) == (0, 1, 1)
    assert of_course(room).turnouts[0].not_started == insight.turnout.not_started


def test_the_excused_and_those_marked_on_paper_are_not_chased(room):
    accounts = [room.enrol(name) for name in ("Ill", "Paper", "Part", "Undone")]
    ill, paper, part, undone = (roster.get_student(room.db, room.course, a.id) for a in accounts)
    staff = room.staff()
    for student in (ill, undone):
        overrides.excuse(room.db, staff, student, room.set, "Ill", NOW)
    overrides.remove_adjustment(room.db, staff, undone, room.set, None, NOW)
    overrides.override(room.db, staff, paper, room.set, None, "12", "On paper", NOW)
    overrides.override(room.db, staff, part, room.set, room.set.items[0], "4", "On paper", NOW)

    course, one_set = of_course(room), of_set(room)
    for turnout in (course.turnouts[0], one_set.turnout):
        assert (names(turnout.not_started), turnout.expected) == (["Ada", "Undone"], 4)
    assert names(course.not_started) == ["Ada", "Undone"]
    assert (one_set.scores.mean, one_set.analysed) == (50, 0)


def test_nobody_is_late_to_start_a_set_that_has_not_opened(room):
    room.edit(opens_at=NOW + timedelta(days=1))
    assert of_course(room).not_started == of_course(room).turnouts == []


def simulated_scores(room, draws=None):
    """Gives 14 students scores from 0 to 1 on five items, the last three perhaps in a pool."""
    worth = {"wald-p-value": 6, "t-test": 10, "z-cutoff": 4, "normal-mle": 4, "bernoulli-se": 4}
    room.edit(worth)
    ids, rng = [item.id for item in room.set.items], random.Random(4)
    if draws:
        pool = write(room, insert(tables.pool).values(set_id=room.set.id, draws=draws))
        pooled = update(tables.item).where(tables.item.c.id.in_(ids[2:]))
        write(room, pooled.values(pool_id=pool.inserted_primary_key[0]))

    scores = np.full((14, 5), np.nan)
    for number, row in enumerate(scores):
        attempt = insert(tables.attempt).values(
            set_id=room.set.id, account_id=room.enrol(f"s{number}").id, started_at=NOW
        )
        attempt_id = write(room, attempt).inserted_primary_key[0]
        left_out = rng.sample([2, 3, 4], 3 - draws) if draws else []
        for position in set(range(5)) - set(left_out):
            row[position] = rng.randint(number // 2, 10) / 10
            standing = insert(tables.standing).values(
                attempt_id=attempt_id,
                item_id=ids[position],
                position=position,
                tries_used=1,
                score=round(row[position] * 1e6),
                solved=bool(row[position] == 1),
            )
            write(room, standing)
    return scores, scores * list(worth.values())


def alpha_from_covariances(points):
    covariances, k = np.cov(points.T), points.shape[1]
    return k**2 * covariances[~np.eye(k, dtype=bool)].mean() / covariances.sum()


def test_a_sets_statistics_weigh_items_by_their_points(room):
    scores, points = simulated_scores(room)
    insight, totals = of_set(room), points.sum(axis=1)
    assert [item.mean for item in insight.items] == pytest.approx(scores.mean(axis=0))
    assert [item.discrimination for item in insight.items] == pytest.approx(
        [np.corrcoef(column, totals - column)[0, 1] for column in points.T]
    )
    assert insight.reliability == pytest.approx(alpha_from_covariances(points))
    assert insight.scores.mean == pytest.approx(totals.mean() / 28 * 100)


def test_a_pooled_item_is_judged_only_on_those_who_drew_it(room):
    scores, points = simulated_scores(room, draws=2)
    insight, totals = of_set(room), np.nansum(points, axis=1)
    assert [item.mean for item in insight.items] == pytest.approx(np.nanmean(scores, axis=0))
    for item, column in zip(insight.items, points.T, strict=True):
        drew = ~np.isnan(column)
        expected = np.corrcoef(column[drew], (totals - column)[drew])[0, 1]
        assert item.given == drew.sum()
        assert item.discrimination == (
            pytest.approx(expected) if drew.sum() >= 10 else Unknown.TOO_FEW
        )
    as_drawn = np.array([row[~np.isnan(row)] for row in points])
    assert insight.reliability == pytest.approx(alpha_from_covariances(as_drawn))
