"""Marks a number: as honest, as following from an earlier error, or as a known mistake."""

from collections.abc import Collection

from quizapp.engine.answers import Answer
from quizapp.engine.catalogue import TOO_COARSE
from quizapp.engine.marking.matching import is_too_coarse, lies_among, matches, reach
from quizapp.engine.marking.script import Script
from quizapp.engine.problem import Kind, Step
from quizapp.engine.routes import BOUNDS, Outcome, carried


def mark_number(script: Script, step: Step, answer: Answer) -> None:
    after_error = script.after_error(step)
    results = script.own.results(step)
    own = matches(step, answer, results)
    low, high = reach(step, answer)
    if after_error:
        is_near_key = low <= script.variant.values[step.name] <= high
        honest = _honest_matches(script, step, answer) if is_near_key else []
    else:
        honest = own or _honest_matches(script, step, answer)
    if honest:
        script.correct(step, answer)
        return script.carry(step, answer, own or honest)

    # An exact match to the student's own numbers outranks one that needs further rounding.
    if own:
        return _follow(script, step, answer, own)
    outcomes = [o for o in script.outcomes(step) if any(low <= v <= high for v in o.results)]
    if fitting := [each for each in outcomes if matches(step, answer, each.results)]:
        return _name(script, step, answer, fitting)

    if after_error and any(low <= value <= high for value in results):
        loose = script.loose.results(step)
        if lies_among(step, answer, loose):
            return _follow(script, step, answer, loose)
    near = [script.loose.mistaken(outcome.slip) for outcome in outcomes]
    if fitting := [each for each in near if lies_among(step, answer, each.results)]:
        return _name(script, step, answer, fitting)

    _blame_rounding_or_give_up(script, step, answer)
    return script.carry(step, answer, ())


def _honest_matches(script: Script, step: Step, answer: Answer) -> list[float]:
    ends = script.ends.results(step)
    if found := matches(step, answer, ends):
        return found

    # Listing every route is slow, and needless for an answer far outside the extreme ones.
    low, high = min(ends), max(ends)
    if not lies_among(step, answer, (low - (high - low), high + (high - low))):
        return []
    every = script.every.results(step)
    # Where routes had to be left out, a gap between the others proves nothing.
    has_false_gaps = not script.every.thinned.isdisjoint({step.name, *step.upstream})
    if has_false_gaps and step.kind is Kind.NUMBER and lies_among(step, answer, every):
        return [answer.value]
    return matches(step, answer, every)


def _follow(script: Script, step: Step, answer: Answer, results: Collection[float]) -> None:
    ambiguous = script.after_unexplained_error(step) and any(
        matches(step, answer, outcome.results) for outcome in script.outcomes(step)
    )
    script.follows(step, answer, telling=not ambiguous)
    script.carry(step, answer, results)


def _name(script: Script, step: Step, answer: Answer, fitting: list[Outcome]) -> None:
    script.mistaken(step, answer, [outcome.slip.mistake for outcome in fitting])
    slip, results, changed = fitting[0]
    script.carry(step, answer, results, slip)

    # A slip in an unasked step costs once, however many asked steps it reaches.
    script.named.add(slip.method)
    for name, values in changed.items():
        rounded = carried(script.variant.problem.steps[name], values, BOUNDS)
        script.own.hold(name, {*script.own.held(name), *values})
        script.loose.hold(name, {*script.loose.held(name), *rounded})
        script.astray.add(name)


def _blame_rounding_or_give_up(script: Script, step: Step, answer: Answer) -> None:
    if is_too_coarse(step, answer, {script.variant.values[step.name], *script.own.results(step)}):
        script.mistaken(step, answer, [TOO_COARSE])
        if answer.figures < 2:  # such as w = 2, which is as likely a guess as a rounding
            script.unexplained.add(step.name)
        return

    for shortcut in step.shortcuts:
        if matches(step, answer, script.every.mistaken(shortcut).results):
            return script.mistaken(step, answer, [shortcut.mistake])
    script.wrong(step, answer)
