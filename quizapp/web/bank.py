"""The problem bank as instructors browse it. A preview stores nothing."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from flask import Blueprint, request

from quizapp.course.answering.submissions import answers_to
from quizapp.course.people.courses import Role, memberships
from quizapp.course.problems.library import OWN
from quizapp.course.refusals import NotFound
from quizapp.engine import bank
from quizapp.engine.marking import mark
from quizapp.engine.solution import work_out
from quizapp.engine.variant import draw
from quizapp.web.context import Reply, db, page, viewer
from quizapp.web.sheet import Sheet, data_download, typed_answers

pages = Blueprint("bank", __name__, url_prefix="/bank")


@dataclass(frozen=True)
class Shelf:
    topic: str
    title: str
    entries: Sequence[bank.Entry]


def shelves(
    without: Container[str] = (), entries: Mapping[str, bank.Entry] | None = None
) -> list[Shelf]:
    """These problems, or else the bank, by topic in teaching order."""
    kept = [entry for entry in (entries or bank.entries()).values() if entry.id not in without]
    every = (
        Shelf(topic, title, [entry for entry in kept if entry.topic == topic])
        for topic, title in {OWN: "This course's own problems", **bank.topics()}.items()
    )
    return [shelf for shelf in every if shelf.entries]


@pages.before_request
def require_instructor() -> None:
    if viewer().can_teach:
        return
    if not any(member.role is Role.INSTRUCTOR for member in memberships(db(), viewer())):
        raise NotFound


@pages.get("")
def browse() -> Reply:
    return page("problems/bank.html", shelves=shelves())


@pages.route("/<problem_id>", methods=["GET", "POST"])
def preview(problem_id: str) -> Reply:
    if problem_id not in bank.entries():
        raise NotFound
    problem = bank.load(problem_id)
    seed = request.args.get("seed", 1, type=int) % 10**9
    variant = draw(problem, seed)
    if "csv" in request.args:
        return data_download(variant, seed)
    answers = answers_to(variant, typed_answers())
    named = dict.fromkeys(
        slip.mistake for step in problem.asked for slip in (*step.slips, *step.shortcuts)
    )
    return page(
        "problems/preview.html",
        sheet=Sheet.of(variant, hints=True),
        seed=seed,
        answers=answers,
        marking=mark(variant, answers) if request.method == "POST" else None,
        solution=work_out(variant),
        mistakes=[problem.mistakes[name] for name in named],
    )
