"""Papers that are drawn and stored with no typesetting, and a short way to type one in."""

from quizapp.course.paper import batches, papers, script_entry, scripts
from quizapp.course.paper.transcription import Typed, mark_typed
from quizapp.course.people import roster
from quizapp.course.problem_sets import sets
from tests.course.classroom import NOW, right


def print_papers(room, problem_set, count, files=("keys",)):
    batch = batches.order(room.db, room.staff(), problem_set, count, "a4", NOW)
    drawn = list(papers.draw_papers(room.db, problem_set, batch.numbers))
    with room.db.write() as connection:
        papers.store(connection, problem_set, drawn)
    batches.finish(room.db, problem_set, batch, dict.fromkeys(files, b"%PDF"))
    return batch


def key_to(room, problem_set, number):
    """The right answers, in the paper's order."""
    return [right(each) for each in papers.numbered(room.db, problem_set, str(number)).problems]


def type_in(room, problem_set, number, answers, account=None, version=None, at=NOW):
    """`answers` holds a dict, or a `Typed`, for each problem in the paper's order."""
    problem_set = sets.get_set(room.db, room.course, problem_set.id, drafts=True)
    student = roster.get_student(room.db, room.course, (account or room.student).id)
    paper = papers.numbered(room.db, problem_set, str(number))
    marked = [
        mark_typed(printed, each if isinstance(each, Typed) else Typed(each), problem_set.policy)
        for printed, each in zip(paper.problems, answers, strict=True)
    ]
    if version is None:
        version = scripts.script_of(room.db, problem_set, student).version
    staff = room.staff()
    return script_entry.enter(room.db, staff, problem_set, student, paper, marked, version, at)
