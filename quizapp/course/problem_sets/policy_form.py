"""A policy as staff type it and read it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from quizapp.course.problem_sets.policy import MAX_TRIES, Policy, Reveal
from quizapp.course.refusals import Refused
from quizapp.course.text import tidy
from quizapp.course.times import END_OF_DAY, read_time, show

MAX_MINUTES = 7 * 24 * 60

_USUAL_HOURS = {"opens": "00:00", "due": END_OF_DAY, "closes": END_OF_DAY, "release": END_OF_DAY}
_SOONEST_FIRST = list(Reveal)
_MASTERY_FIELDS = ("due_", "closes_", "late_percent")


def read_whole(typed: str, field: str, least: int, most: int, unit: str) -> int:
    text = typed.strip().casefold().removesuffix(unit).strip()
    if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
        what = "percentage" if unit == "%" else f"number of {unit}"
        raise Refused(f"Give a whole {what} from {least} to {most}.", field)
    return int(text)


def read_policy(form: Mapping[str, str], zone: str) -> Policy:
    """The policy that an instructor typed, with its times meant in `zone`."""
    usual = Policy()

    def time(name: str) -> datetime | None:
        day, hour = (form.get(f"{name}_{part}", "").strip() for part in ("date", "time"))
        return read_time(day, hour or _USUAL_HOURS[name], zone, name) if day else None

    def whole(name: str, least: int, most: int, unit: str) -> int:
        return read_whole(form.get(name, str(getattr(usual, name))), name, least, most, unit)

    def reveal(name: str) -> Reveal:
        try:
            return Reveal(form.get(name, getattr(usual, name)))
        except ValueError:
            raise Refused(f"Choose when students see the {name}.", name) from None

    timed = form.get("minutes", "").strip()
    policy = Policy(
        opens_at=time("opens"),
        due_at=time("due"),
        closes_at=time("closes"),
        release_at=time("release"),
        late_percent=whole("late_percent", 1, 100, "%"),
        minutes=whole("minutes", 1, MAX_MINUTES, "minutes") if timed else None,
        tries=whole("tries", 1, MAX_TRIES, "tries"),
        penalty_percent=whole("penalty_percent", 0, 99, "%"),
        fresh_retry=bool(form.get("fresh_retry")),
        follow_through_percent=whole("follow_through_percent", 0, 100, "%"),
        verdicts=reveal("verdicts"),
        solutions=reveal("solutions"),
        hints=bool(form.get("hints")),
        calculator=bool(form.get("calculator")),
        open_book=bool(form.get("open_book")),
        shuffle=bool(form.get("shuffle")),
        on_paper=bool(form.get("on_paper")),
        access_code=tidy(form.get("access_code", ""), "access_code", required=False),
    )
    _check_times(policy)
    _check_tries(policy)
    _check_reveals(policy)
    return policy


def read_mastery_policy(form: Mapping[str, str], zone: str) -> Policy:
    """A mastery set has only its dates, its late credit and its target."""
    dated = {name: text for name, text in form.items() if name.startswith(_MASTERY_FIELDS)}
    target = read_whole(form.get("mastery_percent", ""), "mastery_percent", 1, 100, "%")
    return replace(read_policy(dated, zone), solutions=Reveal.NEVER, mastery_percent=target)


def as_typed(policy: Policy, zone: str) -> dict[str, str]:
    """The form that `read_policy` reads as this policy."""
    form = {
        name: "" if value is None or value is False else str(value)
        for name, value in vars(policy).items()
        if not name.endswith("_at")
    }
    for name, hour in _USUAL_HOURS.items():
        at = policy.times.get(f"{name}_at")
        local = at and at.astimezone(ZoneInfo(zone))
        form[f"{name}_date"] = f"{local:%Y-%m-%d}" if local else ""
        form[f"{name}_time"] = f"{local:%H:%M}" if local else hour
    return form


def describe(policy: Policy, zone: str) -> dict[str, str]:
    """Every rule in words, by its name."""

    def when(at: datetime | None, otherwise: str) -> str:
        return show(at, zone) if at else otherwise

    def revealed(reveal: Reveal) -> str:
        closing = when(policy.reveals_at, "")
        return {
            Reveal.AT_ONCE: "after each try",
            Reveal.WHEN_FINISHED: "once finished" + (closing and f", or after {closing}"),
            Reveal.AFTER_DUE: f"after {closing}",
            Reveal.NEVER: "never",
        }[policy.as_applied(reveal)]

    late = policy.closes_at and f"earns {policy.late_percent}% until {show(policy.closes_at, zone)}"
    penalty = policy.penalty_percent and f"{policy.penalty_percent}% for each earlier try"
    dates = {"Due": when(policy.due_at, "no date"), "Late work": late or "not taken"}
    if policy.mastery_percent:
        return {**dates, "Full points": f"for {policy.mastery_percent}% of a topic's problems"}
    return {
        "Answered": "on paper only" if policy.on_paper else "online",
        "Opens": when(policy.opens_at, "when published"),
        **dates,
        "Time limit": f"{policy.minutes} min" if policy.minutes else "none",
        "Tries": f"{policy.tries}" + " (each on new numbers)" * policy.fresh_retry,
        "Penalty": penalty or "none",
        "Follow-through credit": f"{policy.follow_through_percent}%",
        "Verdicts and scores": revealed(policy.verdicts),
        "Solutions": revealed(policy.solutions),
        "Hints": "shown" if policy.hints else "hidden",
        "Calculator and tables": "offered" if policy.calculator else "off",
        "Lessons in a timed attempt": "open" if policy.open_book else "closed",
        "Order": "shuffled" if policy.shuffle else "as listed",
        "Access code": policy.access_code or "none",
    }


def _check_times(policy: Policy) -> None:
    opens, due, closes, ends = policy.opens_at, policy.due_at, policy.closes_at, policy.ends_at
    if opens and due and due <= opens:
        raise Refused("The set must be due after it opens.", "due_date")
    if closes and not due:
        raise Refused("Work can be late only if there is a due date. Give one.", "due_date")
    if closes and due and closes <= due:
        raise Refused("Late work must end after the due date. For none, clear this.", "closes_date")
    if opens and ends and timedelta(minutes=policy.minutes or 0) > ends - opens:
        window = (ends - opens) // timedelta(minutes=1)
        raise Refused(f"The set is open for only {window} minutes, so nobody gets this.", "minutes")
    if policy.release_at and not (ends and policy.release_at > ends):
        raise Refused("This must come after the set closes. Or clear it.", "release_date")


def _check_tries(policy: Policy) -> None:
    if policy.tries == 1 and policy.penalty_percent:
        raise Refused("With one try there is no retry to penalise. Put 0.", "penalty_percent")
    if policy.tries == 1 and policy.fresh_retry:
        raise Refused("With one try there is no retry. Allow more, or untick this.", "fresh_retry")
    if policy.tries > 1 and policy.verdicts is not Reveal.AT_ONCE:
        raise Refused(
            "With verdicts hidden, students change their answers freely and the last count. "
            "Allow one try, or show verdicts after each.",
            "tries",
        )


def _check_reveals(policy: Policy) -> None:
    if policy.solutions is Reveal.AT_ONCE:
        raise Refused("Solutions shown at once would give the answers away.", "solutions")
    if _SOONEST_FIRST.index(policy.solutions) < _SOONEST_FIRST.index(policy.verdicts):
        raise Refused(
            "A solution tells students whether they were right, so it cannot show before the "
            "verdicts do.",
            "solutions",
        )
    secret = policy.verdicts is Reveal.AFTER_DUE or (
        policy.minutes and policy.solutions is Reveal.AFTER_DUE
    )
    if secret and not policy.due_at:
        raise Refused(
            "Give a due date. With none to wait for, the first to finish would see the answers.",
            "due_date",
        )
