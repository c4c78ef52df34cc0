from datetime import UTC, datetime
from decimal import Decimal

import pytest

from quizapp.course.points import read_points
from quizapp.course.policy import read_policy
from quizapp.course.refusals import Refused
from quizapp.course.times import show

NEW_YORK = "America/New_York"


def policy(**typed):
    usual = {"tries": "3", "due_date": "2026-10-30", "due_time": "17:00", "solutions": "never"}
    return read_policy(**usual | typed, zone=NEW_YORK)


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
    ],
)
def test_unusable_policy_gets_a_message_that_names_the_cause(typed, message):
    with pytest.raises(Refused, match=message):
        policy(**typed)


def test_points_read_with_either_decimal_mark():
    assert read_points(" 2,5 ", "points") == read_points("2.50", "points") == Decimal("2.5")


@pytest.mark.parametrize("typed", ["", "0", "-1", "nan", "1e3", "1,000", "0.001", "1001"])
def test_unusable_points_are_refused(typed):
    with pytest.raises(Refused):
        read_points(typed, "points")
