"""Reads and shows times in a course's named zone. They are stored in UTC."""

import re
from datetime import UTC, date, datetime, time
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from quizapp.course.refusals import Refused

END_OF_DAY = "23:59"
YEARS = range(2000, 2101)


@cache
def zones() -> tuple[str, ...]:
    """UTC, then the zones that are named after a place."""
    places = (name for name in available_timezones() if "/" in name)
    return ("UTC", *sorted(name for name in places if not name.startswith("Etc/")))


def read_due(day: str, hour: str, zone: str) -> datetime | None:
    """The instant that a date and a wall-clock time mean in `zone`. No date means none."""
    if not day.strip():
        return None
    try:
        due_day = date.fromisoformat(day.strip())
    except ValueError:
        raise Refused("Write the date as year-month-day, like 2030-10-25.", "due_date") from None
    if due_day.year not in YEARS:
        raise Refused(f"Choose a year from {YEARS[0]} to {YEARS[-1]}.", "due_date")
    clock = re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)(:00)?", hour.strip() or END_OF_DAY)
    if clock is None:
        raise Refused("Write the time on the 24-hour clock, like 17:00.", "due_time")

    local = datetime.combine(due_day, time(int(clock[1]), int(clock[2])), ZoneInfo(zone))
    first, second = (local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second:
        fate = "happens twice" if first < second else "does not exist"
        raise Refused(
            f"The clocks change that day in {zone}, so {local:%H:%M} {fate}. Choose another time.",
            "due_time",
        )
    return first


def show(instant: datetime, zone: str) -> str:
    """Like "Fri 30 Oct 2026, 17:00 EDT"."""
    local = instant.astimezone(ZoneInfo(zone))
    name = f"{local:%Z}"
    offset_only = name.startswith(("+", "-"))
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M} {'UTC' if offset_only else ''}{name}"
