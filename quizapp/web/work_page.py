"""Lays out the page on which a student answers a variant."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass

from flask import current_app, get_template_attribute, request

from quizapp.course.answering import hints
from quizapp.course.answering.submissions import Outcome
from quizapp.course.answering.work import Closed, Try, Work
from quizapp.course.refusals import Refused
from quizapp.engine import lessons
from quizapp.engine.marks import Mark
from quizapp.engine.solution import work_out
from quizapp.web.context import Reply, address, now, page
from quizapp.web.sheet import Sheet


@dataclass(frozen=True)
class LessonLinks:
    """Finds the title and address of the lesson that explains a step, or a mistake in it."""

    problem_id: str

    def __call__(self, step: str, mistake: str | None = None) -> tuple[str, str] | None:
        on_mistake = lessons.for_mistake(mistake, self.problem_id) if mistake else None
        if (lesson := on_mistake or lessons.for_step(self.problem_id, step)) is None:
            return None
        anchor = mistake if on_mistake else None
        return lesson.title, address("lessons.show", lesson_id=lesson.id, _anchor=anchor)


def lesson_links(work: Work) -> LessonLinks | None:
    return LessonLinks(work.variant.problem.id) if work.is_open_book(now()) else None


def fragment(macro: str, *arguments: object) -> str:
    """A piece of the page, for its script to put in place."""
    return str(get_template_attribute("macros/sheet.html", macro)(*arguments)).strip()


def ways_on(work: Work) -> Mapping[str, str]:
    if (task := work.assignment) is None:
        return {}
    if task.withdrawn:
        return {"set": address("courses.show", course_id=task.course_id)}
    place = address("sets.show", course_id=task.course_id, set_id=task.set_id)
    if task.next_item_id:
        return {"set": place, "next": f"{place}/items/{task.next_item_id}"}
    if task.policy.minutes and task.timing.may_finish(now()):
        return {"set": place, "finish": f"{place}/finish"}
    return {"set": place}


def work_page(
    work: Work,
    notice: str | None = None,
    status: int = 200,
    *,
    shown: Try | None = None,
    uncounted: Mapping[str, str] | None = None,
    unreadable: Mapping[str, Mark] | None = None,
) -> Reply:
    """The boxes hold uncounted answers while those can still be sent, and otherwise a try."""
    at = now()
    closed, timed = work.closed(at), work.is_timed(at)
    # Feedback on other work is help too. Of two attempts running at once, each keeps its own.
    held = None if timed else work.closed_book_elsewhere
    if closed is Closed.NOT_OPEN:
        raise Refused(closed.value)
    if held and closed and notice != Outcome.COUNTED:
        raise held
    verdicts = work.shows_verdicts(at) and not held

    echoes = {}
    if uncounted is not None and not closed:
        answers, marks = uncounted, unreadable or {}
        echoes = Sheet.echoes(work.variant, answers, marks)
    elif shown := shown or (work.tries[-1] if work.tries else None):
        answers, marks = shown.answers, shown.marking.steps if verdicts else {}
        echoes = {} if verdicts else Sheet.echoes(work.variant, answers, {})
    else:
        answers, marks = {}, {}

    released = work.may_open_solution(at) and not work.timed_elsewhere
    shows_solution = (
        released and work.shows_solution(at) and (work.solution_seen or "solution" in request.args)
    )
    hinting = not closed and hints.offers_hints(work)
    return page(
        "problems/work.html",
        status,
        work=work,
        sheet=Sheet.of(work.variant, hints=hinting and bool(work.hints)),
        notice=notice,
        closed=closed,
        timed=timed,
        verdicts=verdicts,
        held=held,
        shown=shown,
        answers=answers,
        marks=marks,
        echoes=echoes,
        too_late=uncounted if closed else None,
        other_tries=[each for each in work.tries if verdicts and each is not shown],
        ways_on=ways_on(work),
        taken=work.hints if hinting else None,
        offers_example=not closed and hints.offers_example(work, at),
        links=lesson_links(work),
        solution=work_out(work.variant) if shows_solution else None,
        may_open_solution=released,
        draft_key=None if closed else _draft_key(work),
    )


def _draft_key(work: Work) -> str:
    """Names the browser's copy of a draft. No other account or site is given the same."""
    whose = f"draft of {work.id} by {work.account_id}".encode()
    return hmac.digest(current_app.config["SECRET_KEY"].encode(), whose, "sha256")[:12].hex()
