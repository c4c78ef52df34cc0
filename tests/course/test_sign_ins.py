from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import select

from quizapp.course import tables
from quizapp.course.people import sign_ins
from quizapp.course.people.sign_ins import TooManyGuesses, authenticate
from quizapp.course.refusals import Refused
from tests.course.classroom import NOW, PASSWORD, race


def test_username_is_read_in_any_case_and_spacing(room):
    account = room.enrol("Zoë@Example.org", password=PASSWORD)
    assert authenticate(room.db, " ZOE\u0308@example.ORG ", PASSWORD, NOW) == account
    with pytest.raises(Refused, match="taken"):
        room.enrol("zoë @example.org")


def test_database_holds_neither_passwords_nor_tokens(room):
    token = sign_ins.start(room.db, room.enrol("bo", password=PASSWORD), NOW)
    with room.db.read() as connection:
        stored = str(connection.execute(select(tables.account.join(tables.sign_in))).one()[:])
    assert "$argon2id$" in stored
    assert PASSWORD not in stored and token not in stored


@pytest.mark.parametrize("username", ["bo", "nobody"])
def test_parallel_guesses_are_limited_whether_or_not_the_account_exists(room, username):
    room.enrol("bo", password=PASSWORD)
    outcomes = race(lambda n: authenticate(room.db, username, f"wrong guess {n}", NOW), threads=14)
    assert Counter(map(type, outcomes)) == {Refused: 10, TooManyGuesses: 4}


def test_limit_stops_the_right_password_too_until_it_lapses(room):
    account, other = (room.enrol(name, password=PASSWORD) for name in ("bo", "cy"))
    race(lambda _: authenticate(room.db, "BO", "guess", NOW), threads=10)
    with pytest.raises(TooManyGuesses):
        authenticate(room.db, "bo", PASSWORD, NOW + timedelta(minutes=14))
    assert authenticate(room.db, "cy", PASSWORD, NOW) == other
    assert authenticate(room.db, "bo", PASSWORD, NOW + timedelta(minutes=15)) == account


def test_right_passwords_do_not_use_up_the_limit(room):
    account = room.enrol("bo", password=PASSWORD)
    assert [authenticate(room.db, "bo", PASSWORD, NOW) for _ in range(11)] == [account] * 11


def test_account_with_no_password_cannot_be_entered(room):
    for password in ("", PASSWORD):
        with pytest.raises(Refused):
            authenticate(room.db, "ada", password, NOW)


def test_sign_in_lapses_after_two_weeks(room):
    token = sign_ins.start(room.db, room.student, NOW)
    assert sign_ins.signed_in(room.db, token, NOW + timedelta(days=13)) == room.student
    assert sign_ins.signed_in(room.db, token, NOW + timedelta(days=14)) is None


def test_changing_password_needs_the_old_one_and_ends_sign_ins(room):
    account = room.enrol("bo", password=PASSWORD)
    token = sign_ins.start(room.db, account, NOW)
    with pytest.raises(Refused):
        sign_ins.change_password(room.db, account, "not the one", "a new password", NOW)
    sign_ins.change_password(room.db, account, PASSWORD, "a new password", NOW)
    assert sign_ins.signed_in(room.db, token, NOW) is None
    assert authenticate(room.db, "bo", "a new password", NOW) == account
