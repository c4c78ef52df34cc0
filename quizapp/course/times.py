"""Reads and shows times in a course's named zone. They are stored in UTC."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from quizapp.course.refusals import Refused

END_OF_DAY = "23:59"
YEARS = range(2000, 2101)


@cache
def zones() -> tuple[str, ...]:
    """UTC, then the zones that are named after a place."""
    places = (name for name in available_timezones() if "/" in name)
    return ("UTC", *sorted(name for name in places if not name.startswith("Etc/")))


def read_date(day: str, field: str) -> date:
    try:
        found = date.fromisoformat(day.strip())
    except ValueError:
        raise Refused("Write the date as year-month-day, like 2030-10-25.", field) from None
    if found.year not in YEARS:
        raise Refused(f"Choose a year from {YEARS[0]} to {YEARS[-1]}.", field)
    return found


def read_time(day: str, hour: str, zone: str, name: str) -> datetime:
    """The instant that the fields NAME_date and NAME_time mean on the wall clock of `zone`."""
    on = read_date(day, f"{name}_date")
    clock = re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)(:00)?", hour.strip() or END_OF_DAY)
    if clock is None:
        raise Refused("Write the time on the 24-hour clock, like 17:00.", f"{name}_time")

    local = datetime.combine(on, time(int(clock[1]), int(clock[2])), ZoneInfo(zone))
    first, second = (local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second:
        fate = "happens twice" if first < second else "does not exist"
        raise Refused(
            f"The clocks change that day in {zone}, so {local:%H:%M} {fate}. Choose another time.",
            f"{name}_time",
        )
    return first


def days_later(instant: datetime, days: int, zone: str) -> datetime:
    """The same time on the wall clock, even if the clocks change in between."""
    return (instant.astimezone(ZoneInfo(zone)) + timedelta(days=days)).astimezone(UTC)


@lru_cache(maxsize=1024)
def show(instant: datetime, zone: str) -> str:
    """Like "Fri 30 Oct 2026, 17:00 EDT"."""
    local = instant.astimezone(ZoneInfo(zone))
    name = f"{local:%Z}"
    offset_only = name.startswith(("+", "-"))
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M} {'UTC' if offset_only else ''}{name}"
