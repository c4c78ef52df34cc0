"""Marks what staff type from a student's paper, by the rules for an online submission."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest

from quizapp.course.answering.judging import judge
from quizapp.course.answering.submissions import answers_to
from quizapp.course.grades import written
from quizapp.course.paper.papers import Paper, Printed
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.refusals import Refused
from quizapp.engine.marks import Marking, Verdict
from quizapp.engine.problem import Kind

NOT_COPIED = "(Answered on the paper.)"  # stands for words that were marked but not typed


@dataclass(frozen=True)
class Typed:
    """The boxes for one problem, by step."""

    answers: Mapping[str, str] = field(default_factory=dict)
    credits: Mapping[str, str] = field(default_factory=dict)  # percentages, for written steps
    as_written: Collection[str] = ()  # unreadable, and confirmed to be what the student wrote


@dataclass(frozen=True)
class Marked:
    printed: Printed
    answers: Mapping[str, str]
    credits: Mapping[str, int]
    marking: Marking  # before those credits
    unreadable: Mapping[str, str]  # why, by step; unless confirmed, a slip of the typist's
    bad_credits: Mapping[str, str]


def carried_over(boxes: Mapping[int, Typed], old: Paper, new: Paper) -> dict[int, Typed]:
    """The boxes by item, once the student turns out to have sat `new` and not `old`.

    A paper prints no titles, so answers are copied by number and letter, and keep those places.
    But where the boxes could not have fitted the paper, the typist went by the wording, and the
    answers stay with their problems.
    """
    moved = {}
    for was, now in zip_longest(old.problems, new.problems):
        typed = boxes.get(was.item.id, Typed()) if was else Typed()
        if not any(map(str.strip, (*typed.answers.values(), *typed.credits.values()))):
            continue
        if now is None or _shape(was) != _shape(now):
            return dict(boxes)
        steps = zip(was.original.problem.asked, now.original.problem.asked, strict=True)
        names = {before.name: after.name for before, after in steps}
        moved[now.item.id] = Typed(
            {names.get(step, step): text for step, text in typed.answers.items()},
            {names.get(step, step): text for step, text in typed.credits.items()},
            [names.get(step, step) for step in typed.as_written],
        )
    return moved


def _shape(printed: Printed) -> list[Kind]:
    """What its answer boxes look like."""
    kinds = (step.kind for step in printed.original.problem.asked)
    return [Kind.NUMBER if kind is Kind.WHOLE else kind for kind in kinds]


def mark_typed(printed: Printed, typed: Typed, policy: Policy) -> Marked:
    answers = answers_to(printed.variant, typed.answers)
    credits, bad_credits = {}, {}
    for step in printed.variant.problem.asked:
        text = typed.credits.get(step.name, "").strip()
        if text and step.kind is Kind.WRITTEN and step.name not in printed.item.voided:
            try:
                credits[step.name] = written.read_credit(text)
                answers[step.name] = answers[step.name] or NOT_COPIED
            except Refused as error:
                bad_credits[step.name] = str(error)

    marking = judge(printed.variant, answers, policy, printed.item.voided, [])
    for step in printed.variant.problem.asked:  # as a page's buttons would have sent it
        if step.is_picked:
            answers[step.name] = marking.steps[step.name].read_as or answers[step.name]
    unread = {n: m.reason for n, m in marking.steps.items() if m.verdict is Verdict.UNREADABLE}
    return Marked(printed, answers, credits, marking.with_blanks(), unread, bad_credits)
