"""Works out tries and totals afresh from the stored answers, with none of the site's rules."""

from collections import defaultdict
from fractions import Fraction

from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.grades.gradebook import gradebook
from tests.durability.hall import POINTS


def stored_tries(hall):
    """By variant, in order."""
    tries = defaultdict(list)
    for row in hall.rows(select(t.submission).order_by(t.submission.c.try_number)):
        tries[row.variant_id].append(row)
    return tries


def check_against_replay(hall, problem_set, extensions=None):
    """`extensions` holds due dates by account. Every regrade must have let marks fall."""
    policy, tries = hall.current(problem_set).policy, stored_tries(hall)
    blind = policy.verdicts != "at_once"
    grades = {row.submission_id: row.score for row in _in_order(hall, t.grade)}
    standings = {(row.attempt_id, row.item_id): row for row in hall.rows(select(t.standing))}
    adjustments = {
        (row.account_id, row.item_id): row
        for row in _in_order(hall, t.adjustment)
        if row.set_id == problem_set.id
    }
    variants = hall.rows(
        select(t.variant, t.item.c.voided, t.revision.c.source)
        .join(t.item, t.item.c.id == t.variant.c.item_id)
        .join(t.revision, t.revision.c.id == t.item.c.revision_id)
        .where(t.item.c.set_id == problem_set.id)
    )
    assert variants

    totals = defaultdict(Fraction)
    for variant in variants:
        sent = tries[variant.id]
        assert [each.try_number for each in sent] == list(range(1, variant.tries_used + 1))
        marks = [_mark(variant, each.answers) for each in sent]
        assert [grades[each.id] for each in sent] == [mark * 10**6 for mark in marks]

        due_at = (extensions or {}).get(variant.account_id, policy.due_at)
        counted = list(zip(sent, marks, strict=True))[-1 if blind else 0 :]
        score = Fraction(0)
        for earlier, (each, mark) in enumerate(counted):
            kept = Fraction(max(100 - policy.penalty_percent * earlier, 0), 100)
            late = due_at and each.submitted_at > due_at
            score = max(score, mark * kept * (Fraction(policy.late_percent, 100) if late else 1))
        standing = standings[variant.attempt_id, variant.item_id]
        assert standing.tries_used == len(counted) <= policy.tries
        assert standing.score == variant.best_score == score * 10**6
        totals[variant.account_id] += _points(
            score * POINTS, adjustments.get((variant.account_id, variant.item_id))
        )

    shown = {line.student.account_id: line for line in gradebook(hall.db, hall.course).lines}
    for account_id, total in totals.items():
        replayed = _points(total, adjustments.get((account_id, None)))
        assert (shown[account_id].earned[problem_set.id] or 0) == replayed


def _in_order(hall, table):
    return hall.rows(select(table).order_by(table.c.id))


def _mark(variant, answers):
    key = {"df": int(variant.givens["n"]) - ('"n - 1"' in variant.source), "limits": 2}
    right = [step in variant.voided or answers[step] == str(key[step]) for step in key]
    return Fraction(sum(right), len(right))


def _points(marked, adjustment):
    overridden = adjustment and adjustment.kind == "override"
    return Fraction(adjustment.hundredths, 100) if overridden else marked
