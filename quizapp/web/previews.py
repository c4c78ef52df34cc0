"""A set as a student would meet it. Nothing here is recorded."""

from random import Random

from flask import Blueprint, request

from quizapp.course.answering.judging import judge
from quizapp.course.answering.submissions import answers_to
from quizapp.course.people.staff import Right
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problems.revisions import problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.engine.marks import Verdict
from quizapp.engine.problem import ProblemError
from quizapp.engine.solution import work_out
from quizapp.engine.variant import draw
from quizapp.web.context import Reply, db, now, page
from quizapp.web.sets import staffed_set
from quizapp.web.sheet import Sheet, data_download, typed_answers

pages = Blueprint("previews", __name__, url_prefix="/courses/<id:course_id>/sets/<id:set_id>")


@pages.get("/preview")
def whole_set(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MARK)
    if problem_set.is_mastery:
        raise NotFound
    values = {"set": problem_set, "items": _dealt(problem_set, _seed()), "seed": _seed()}
    return page("sets/preview.html", course=by.course, now=now(), **values)


@pages.route("/items/<id:item_id>/preview", methods=["GET", "POST"])
def problem(course_id: int, set_id: int, item_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MARK)
    item, policy, seed = problem_set.item(item_id), problem_set.policy, _seed()
    try:
        variant = draw(problem_of(db(), item.revision), seed, item.pinned)
    except ProblemError as error:
        raise Refused(f"This problem cannot be drawn. {error}.") from None
    if "csv" in request.args:
        return data_download(variant, seed)

    answers = answers_to(variant, typed_answers())
    marking = judge(variant, answers, policy, item.voided, ()) if request.method == "POST" else None
    marks = marking.steps if marking else {}
    unreadable = {name: mark for name, mark in marks.items() if mark.verdict is Verdict.UNREADABLE}
    shown = policy.verdicts is Reveal.AT_ONCE
    dealt = _dealt(problem_set, seed)
    return page(
        "sets/preview_problem.html",
        course=by.course,
        set=problem_set,
        item=item,
        following=dealt[dealt.index(item) + 1 :] if item in dealt else [],
        seed=seed,
        sheet=Sheet.of(variant, hints=policy.hints),
        answers=answers,
        marking=marking,
        shown=shown,
        marks=unreadable or (marks if shown and marking and not marking.blank else {}),
        solution=work_out(variant),
        now=now(),
    )


def _dealt(problem_set: ProblemSet, seed: int) -> list[Item]:
    """What one student might be given. The same seed gives the same items in the same order."""
    chance = Random(seed)
    drawn = {
        item.id
        for pool_id, draws in problem_set.pools.items()
        for item in chance.sample(problem_set.pool(pool_id), draws)
    }
    items = [item for item in problem_set.items if item.pool_id is None or item.id in drawn]
    return chance.sample(items, len(items)) if problem_set.policy.shuffle else items


def _seed() -> int:
    return request.args.get("seed", 1, type=int) % 10**9
