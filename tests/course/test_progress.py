from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice
from quizapp.course.answering.work import own_work
from quizapp.course.practice import progress
from tests.course.classroom import NOW, right


def practise(room, answer):
    work = own_work(room.db, room.student, new_practice(room.db, room.student, "wald-p-value", NOW))
    return submit(room.db, room.student, work.id, answer(work), NOW).work.id


def test_history_pages_reach_all_past_work(room):
    ids = [practise(room, right) for _ in range(progress.PAGE_SIZE + 1)]
    first = progress.history(room.db, room.student, NOW)
    second = progress.history(room.db, room.student, NOW, first.older)
    assert [entry.variant_id for entry in (*first.entries, *second.entries)] == ids[::-1]
    assert second.older is None
