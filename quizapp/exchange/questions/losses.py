"""What neither Moodle nor Canvas can carry, said only where these problems have it."""

from collections.abc import Callable, Iterator, Sequence

from quizapp.engine.problem import Kind, Step
from quizapp.exchange.questions.question import Source


def where(sources: Sequence[Source], holds: Callable[[Step], object], loss: str) -> Iterator[str]:
    """The sentence, with the problems that have such a step, if any do."""
    titles = dict.fromkeys(s.problem.title for s in sources if any(map(holds, s.steps)))
    if titles:
        is_all = len(titles) == len({source.problem.title for source in sources})
        yield loss if is_all else f"{loss} Affects: {'; '.join(titles)}."


def is_number(step: Step) -> bool:
    return step.kind in (Kind.NUMBER, Kind.WHOLE)


def may_be_essay(step: Step) -> bool:
    if step.kind is Kind.FORMULA:
        return all(slip.when for slip in step.slips)
    return step.kind is Kind.WRITTEN


def shared(sources: Sequence[Source]) -> Iterator[str]:
    yield from where(
        sources,
        lambda step: step.rests_on,
        "There is no follow-through: a step worked rightly from an earlier error is marked wrong.",
    )
    yield from where(
        sources,
        lambda step: step.is_picked and step.rests_on,
        "A decision earns its credit even with no working to support it.",
    )
    yield from where(
        sources,
        is_number,
        "Numbers must be typed as decimals: 3/8, 82%, sqrt(2) and <0.001 are not understood.",
    )
    yield from where(
        sources,
        lambda step: step.kind is Kind.FORMULA and step.slips,
        "A formula cannot be typed, so it is chosen from among the key and its named mistakes.",
    )
    yield from where(
        sources,
        lambda step: step.kind is Kind.FORMULA and may_be_essay(step),
        "If any variant has no named mistake for a formula, that step is an essay for you to mark.",
    )
    yield from where(sources, lambda step: step.hint, "Hints are left out.")
    yield "Solutions have no R or Python code or links to lessons, and data have no download."
    for source in sources:
        if source.voided:
            steps = ", ".join(source.voided)
            yield f"Voided steps of {source.problem.title} are left out: {steps}."
