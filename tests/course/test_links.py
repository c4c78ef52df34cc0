from collections import Counter
from datetime import timedelta

import pytest

from quizapp.course.people import links, recovery, sign_ins
from quizapp.course.people.accounts import Account, Rank, newcomer
from quizapp.course.refusals import NotFound, Refused
from tests.course.classroom import NOW, PASSWORD, race


def test_first_link_is_offered_until_one_of_a_race_uses_it(db):
    token = links.first_administrator_token(db, "secret")
    assert links.first_administrator_token(db, "secret") == token
    link = links.find_link(db, token, NOW)
    results = race(lambda n: links.accept_invitation(db, link, newcomer("A", f"a{n}", None), NOW))
    assert Counter(map(type, results)) == {Account: 1, NotFound: 7}
    assert links.first_administrator_token(db, "secret") is None


def test_invitation_outlives_a_taken_username_but_not_its_use(room):
    token = links.invite_instructor(room.db, NOW)
    link = links.find_link(room.db, token, NOW)
    with pytest.raises(Refused):
        links.accept_invitation(room.db, link, newcomer("Ada", "ada", None), NOW)
    account = links.accept_invitation(room.db, link, newcomer("Ada", "ada2", None), NOW)
    assert account.rank is Rank.INSTRUCTOR
    with pytest.raises(NotFound):
        links.find_link(room.db, token, NOW)


def test_links_lapse(room):
    invitation = links.invite_instructor(room.db, NOW)
    replaced, reset = (recovery.offer_reset(room.db, room.student, NOW) for _ in range(2))
    for token, days in [(invitation, 7), (reset, 1), (replaced, 0)]:
        with pytest.raises(NotFound):
            links.find_link(room.db, token, NOW + timedelta(days=days))


def test_reset_ends_sign_ins_and_lifts_the_limit_on_guesses(room):
    token = sign_ins.start(room.db, room.student, NOW)
    race(lambda _: sign_ins.authenticate(room.db, "ada", "guess", NOW), threads=11)
    link = links.find_link(room.db, recovery.offer_reset(room.db, room.student, NOW), NOW)
    recovery.reset_password(room.db, link, PASSWORD)
    assert sign_ins.signed_in(room.db, token, NOW) is None
    assert sign_ins.authenticate(room.db, "ada", PASSWORD, NOW) == room.student
