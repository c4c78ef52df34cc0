"""What a site says of everybody's grades, as plain values that any release can be compared on."""

import json

from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.answering.work import any_work
from quizapp.course.grades.grade_history import grade_history
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.grades.reports import report
from quizapp.course.people.courses import get_course


def record(db, now):
    with db.read() as connection:
        courses = connection.scalars(select(t.course.c.id)).all()
        variants = connection.scalars(select(t.variant.c.id).order_by("id")).all()
    found = {
        "courses": {id: _course(db, get_course(db, id), now) for id in courses},
        "variants": {id: _variant(db, id) for id in variants},
    }
    return json.loads(json.dumps(found, default=str))


def _course(db, course, now):
    book = gradebook(db, course, now)
    return {
        line.student.name: {
            "total": [line.total, line.possible, line.percent],
            "sets": {each.title: line.earned.get(each.id) for each in book.sets},
            "excused": sorted(line.scores.excused),
            "items": {
                standing.item.id: [standing.earned, standing.tries_used, standing.pending]
                for each in report(
                    db, course, line.student.account_id, book.sets, now, for_staff=True
                ).sets
                for standing in each.standings
            },
        }
        for line in book.lines
    }


def _variant(db, variant_id):
    work, history = any_work(db, variant_id), grade_history(db, variant_id)
    return {
        "givens": work.variant.given_json(),
        "draft": work.draft and work.draft.answers,
        "tries": [
            [each.answers, each.at, each.late, round(each.marking.score, 6)] for each in work.tries
        ],
        "grades": {n: [[g.score, g.by, g.reason, g.at] for g in gs] for n, gs in history.items()},
    }
