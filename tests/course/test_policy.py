from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from quizapp.course.points import read_points
from quizapp.course.problem_sets.policy import PRESETS, Reveal
from quizapp.course.problem_sets.policy_form import as_typed, read_policy
from quizapp.course.refusals import Refused
from quizapp.course.times import show

NEW_YORK = "America/New_York"


def policy(**typed):
    usual = {"tries": "3", "due_date": "2026-10-30", "due_time": "17:00", "solutions": "never"}
    return read_policy(usual | typed, NEW_YORK)


def test_due_time_is_the_courses_wall_clock_on_both_sides_of_a_clock_change():
    assert policy().due_at == datetime(2026, 10, 30, 21, tzinfo=UTC)
    assert policy(due_date="2026-11-04").due_at == datetime(2026, 11, 4, 22, tzinfo=UTC)
    assert policy(due_date="").due_at is None


def test_time_is_shown_as_it_was_set_with_its_zone():
    due_at = policy(due_date="2027-01-15", due_time="22:00").due_at
    assert show(due_at, NEW_YORK) == "Fri 15 Jan 2027, 22:00 EST"
    assert show(due_at, "Asia/Dubai") == "Sat 16 Jan 2027, 07:00 UTC+04"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"due_date": "2026-03-08", "due_time": "02:30"}, "does not exist"),
        ({"due_date": "2026-11-01", "due_time": "01:30"}, "happens twice"),
        ({"due_date": "03/04/2026"}, "year-month-day"),
        ({"due_date": "0026-10-30"}, "Choose a year"),
        ({"due_time": "5:00 pm"}, "24-hour"),
        ({"due_time": "5:00:00 pm"}, "24-hour"),
        ({"due_time": "25:00"}, "24-hour"),
        ({"tries": "0"}, "tries"),
        ({"tries": "9" * 5000}, "tries"),
        ({"solutions": "always"}, "solutions"),
        ({"opens_date": "2026-10-31"}, "due after it opens"),
        ({"closes_date": "2026-10-29"}, "end after the due date"),
        ({"closes_date": "2026-11-02", "due_date": ""}, "only if there is a due date"),
        ({"release_date": "2026-10-29"}, "after the set closes"),
        ({"opens_date": "2026-10-30", "opens_time": "16:15", "minutes": "46"}, "only 45 minutes"),
        ({"late_percent": "120"}, "percentage from 1 to 100"),
        ({"tries": "1", "penalty_percent": "10"}, "no retry"),
        ({"tries": "1", "fresh_retry": "on"}, "no retry"),
        ({"verdicts": "after_due"}, "Allow one try"),
        ({"solutions": "at_once"}, "give the answers away"),
        ({"tries": "1", "verdicts": "never", "solutions": "after_due"}, "before the verdicts"),
        ({"tries": "1", "verdicts": "after_due", "due_date": ""}, "first to finish"),
        ({"minutes": "30", "solutions": "after_due", "due_date": ""}, "first to finish"),
    ],
)
def test_unusable_policy_gets_a_message_that_names_the_cause(typed, message):
    with pytest.raises(Refused, match=message):
        policy(**typed)


@pytest.mark.parametrize("preset", PRESETS.values())
def test_every_field_survives_the_form(preset):
    due = policy().due_at
    days = {"opens_at": -3, "due_at": 0, "closes_at": 3, "release_at": 9}
    times = {name: due + timedelta(days=later) for name, later in days.items()}
    full = replace(preset, **times, hints=True, access_code="Red fox", follow_through_percent=0)
    assert read_policy(as_typed(full, NEW_YORK), NEW_YORK) == full


def test_release_date_holds_solutions_past_the_closing():
    held = policy(release_date="2026-11-06")
    for at, shown in ((held.release_at, False), (held.release_at + timedelta(seconds=1), True)):
        assert held.reveals(Reveal.AFTER_DUE, at, finished=True) is shown


def test_points_read_with_either_decimal_mark():
    assert read_points(" 2,5 ", "points") == read_points("2.50", "points") == Decimal("2.5")


@pytest.mark.parametrize("typed", ["", "0", "-1", "nan", "1e3", "1,000", "0.001", "1001"])
def test_unusable_points_are_refused(typed):
    with pytest.raises(Refused):
        read_points(typed, "points")
