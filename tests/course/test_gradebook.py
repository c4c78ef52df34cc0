from decimal import Decimal

from quizapp.course.grades.gradebook import gradebook
from quizapp.course.grades.reports import report
from tests.course.classroom import right, wrong
from tests.statements import statements_sent


def test_everyone_has_a_line_and_zero_differs_from_not_started(room):
    room.submit(wrong())
    room.open(student=room.enrol("Zed"))
    room.enrol("Émile")
    room.draft("Unpublished", {"t-test": 5})
    book = gradebook(room.db, room.course)
    lines = [(line.student.name, *line.earned.values(), line.total) for line in book.lines]
    assert lines == [("Ada", 0, 0), ("Émile", None, None), ("Zed", None, None)]
    assert (book.sets, book.mean(room.set)) == ([room.set], 0)


def test_total_is_the_sum_of_the_rounded_points_shown(room):
    room.edit({"wald-p-value": 1, "z-cutoff": Decimal("0.25"), "normal-mle": 1})
    for index, step in enumerate(["w", "z", "mu_hat"]):
        room.submit({step: right(room.open(index))[step]}, index=index)

    shown = [Decimal("0.33"), Decimal("0.13"), Decimal("0.33")]
    theirs = report(room.db, room.course, room.student.id, [room.set])
    (line,) = gradebook(room.db, room.course).lines
    assert [room.open(index).earned for index in range(3)] == shown
    assert [standing.earned for standing in theirs.sets[0].standings] == shown
    assert line.total == theirs.total.earned == Decimal("0.79")
    assert line.percent == Decimal("35.1")


def test_queries_do_not_grow_with_the_class_or_read_submissions(room):
    def queries():
        with statements_sent() as seen:
            gradebook(room.db, room.course)
        return seen

    small = queries()
    for number in range(5):
        room.submit(wrong(), student=room.enrol(f"student{number}"))
    room.publish("Week 2", {"t-test": 1})
    assert queries() == small != []
    assert "submission" not in " ".join(small)
