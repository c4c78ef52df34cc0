"""Single sign-on, against a real provider."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from joserfc.jwk import RSAKey
from sqlalchemy import select, update

from quizapp.course import tables
from quizapp.course.people import enrolment, identities, invitations, links, recovery, roster, team
from quizapp.course.people.accounts import Identity, Rank, account_named
from quizapp.course.people.courses import create_course, memberships
from quizapp.course.people.enrolment import Entry
from quizapp.course.people.identities import Arrival
from quizapp.course.people.staff import Right, staff_with
from quizapp.course.refusals import Refused
from quizapp.exchange import openid
from quizapp.web.app import create_app
from tests.course.classroom import NOW, PASSWORD, race
from tests.provider import as_json, running_provider
from tests.web.visitor import Visitor, boxes

BUTTON = "Sign in with Campus ID"
only_sqlite = pytest.mark.parametrize("database_url", [None])


@pytest.fixture(scope="module")
def running():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(running):
    running.behave()
    return running


@pytest.fixture
def site(db, provider, monkeypatch):
    def start(**more):
        settings = provider.settings("http://localhost")
        for name, value in (settings | {f"QUIZAPP_{k}": v for k, v in more.items()}).items():
            monkeypatch.setenv(name, value)
        return create_app(db, "a secret for tests")

    return start


@pytest.fixture
def app(site):
    return site()


@pytest.fixture
def sign_on(provider):
    def go(visitor, sub, button=BUTTON, fields=(), **claims):
        provider.register(sub, **claims)
        return visitor.get(provider.answer(leave(visitor, button, fields), sub=sub))

    return go


def leave(visitor, button=BUTTON, fields=()):
    return visitor.press(button, fields).headers["Refresh"].removeprefix("0; url=")


def list_on_roster(room, staff=None, name="Bo Lee", **details):
    staff = staff or room.staff()
    entries = [Entry(1, name, **(details or {"email": "bo@example.edu"}))]
    plan = enrolment.plan_import(room.db, staff, entries)
    enrolment.import_roster(room.db, staff, entries, plan.fingerprint, NOW)
    return next(one for one in roster.students(room.db, staff.course) if one.name == name)


def other_staff(room):
    other = room.account("other", Rank.INSTRUCTOR)
    course = create_course(room.db, other, "Other", "", "UTC", NOW)
    return staff_with(room.db, other, course.id, Right.MANAGE)


def who(visitor):
    """The username that is signed in, if any."""
    page = visitor.get("/account")
    return page.html.select_one(".lead strong").text if page.path == "/account" else None


def connect(room, provider, account, sub):
    identities.connect(room.db, account, Identity(provider.url, sub, sub))


def test_matched_by_claim_once_and_by_subject_ever_after(app, site, room, sign_on):
    list_on_roster(room)
    bo = Visitor(app)
    assert "on the roster of Inference" in sign_on(bo, "bo", email="Bo@Example.edu").text
    assert bo.press("Continue").path == f"/courses/{room.course.id}"
    places = [(one.name, one.waiting) for one in roster.students(room.db, room.course)]
    assert places == [("Ada", False), ("Bo Lee", False)]

    again = Visitor(site())
    assert "Inference" in sign_on(again, "bo", email="married@example.edu").text
    assert who(again) == "bo@example.edu"
    assert "married@example.edu" in again.page.text and "Change your" not in again.page.text

    heir = Visitor(app)  # of the old address
    assert "No course is holding a place" in sign_on(heir, "heir", email="bo@example.edu").text
    assert heir.post("/sign-on/first").status == 422 and who(heir) is None


@only_sqlite
@pytest.mark.parametrize(
    "claims",
    [{"email_verified": False}, {"email_verified": None}, {"email": "ｋim@example.edu"}],
)
def test_an_unverified_or_look_alike_address_takes_no_place(app, room, sign_on, claims):
    list_on_roster(room, email="kim@example.edu")
    kim = Visitor(app)
    assert "on the roster" not in sign_on(kim, "kim", **claims).text
    assert kim.post("/sign-on/first").status == 422 and who(kim) is None


def test_a_configured_claim_matches_a_student_id(site, room, sign_on):
    list_on_roster(room, student_id="4711")
    app = site(OIDC_CLAIM="number", OIDC_MATCH="student_id")
    assert "on the roster" not in sign_on(Visitor(app), "none").text
    assert "on the roster" in sign_on(Visitor(app), "bo", number="004711").text


@only_sqlite
def test_a_roster_never_leads_to_an_account_that_is_held(app, room, sign_on):
    room.place(room.student, email="eve@example.edu", rostered=True)
    eve = Visitor(app)
    assert "You seem to have an account" in sign_on(eve, "eve").text
    wrong = eve.press("Connect my account", {"username": "ada", "password": "not the one"})
    assert "do not match" in wrong.text and who(eve) is None
    assert room.count(tables.identity) == 0


@only_sqlite
def test_staff_who_list_somebody_cannot_reset_their_account(app, room, sign_on):
    staff = other_staff(room)
    list_on_roster(room, staff)
    bo = Visitor(app)
    sign_on(bo, "bo")
    bo.press("Continue")
    [student] = roster.students(room.db, staff.course)
    with pytest.raises(Refused, match="single sign-on"):
        recovery.offer_student_reset(room.db, staff, student, NOW)


def test_a_password_connects_an_account_and_merges_its_place(app, room, sign_on):
    account = room.enrol("lee", password=PASSWORD)
    work = room.open(student=account)
    list_on_roster(room)
    list_on_roster(room, other_staff(room))
    bo = Visitor(app)
    sign_on(bo, "bo")
    bo.press("Connect my account", {"username": "lee", "password": PASSWORD})
    assert len(memberships(room.db, account)) == 2
    assert [one.name for one in roster.students(room.db, room.course)] == ["Ada", "Bo Lee"]
    assert bo.get(f"/variants/{work.id}").status == 200


def test_staff_take_no_place_in_their_own_course(app, room, provider, sign_on):
    connect(room, provider, room.teacher, "bo")
    place = list_on_roster(room)
    teacher = Visitor(app)
    sign_on(teacher, "bo")
    assert who(teacher) == "teacher"
    assert roster.get_student(room.db, room.course, place.account_id).waiting


def test_racing_first_visits_make_one_account(room):
    list_on_roster(room)
    bo = Arrival(Identity("https://id.example.edu", "1", "bo"), "Bo", "email", "bo@example.edu")
    results = race(lambda _: identities.admit(room.db, bo, NOW))
    [account] = [one for one in results if not isinstance(one, Refused)]
    taken = race(lambda _: identities.take_places(room.db, account, bo, NOW))
    assert sorted(map(len, taken)) == [0] * 7 + [1]


@only_sqlite
def test_connecting_and_disconnecting_need_the_password(app, room, provider, sign_on):
    boss = Visitor(app, room.account("boss", Rank.ADMINISTRATOR, PASSWORD))
    boss.get("/account")
    assert boss.press("Connect", {"owner": "not the one"}).status == 422
    connect(room, provider, room.student, "ada")
    assert "another account" in sign_on(boss, "ada", "Connect", {"owner": PASSWORD}).text
    assert "Connected." in sign_on(boss, "chief", "Connect", {"owner": PASSWORD}).text
    elsewhere = Visitor(app)
    sign_on(elsewhere, "chief")
    assert who(elsewhere) == "boss"
    assert boss.press("Disconnect", {"owner": "not the one"}).status == 422
    boss.press("Disconnect", {"owner": PASSWORD})
    assert "first time here" in sign_on(Visitor(app), "chief").text


@only_sqlite
def test_a_launch_connects_only_an_account_that_rests_on_the_lms(site, room):
    app = site(PASSWORDS="off")
    for account, status in [
        (room.student, 200),
        (room.enrol("lee", password=PASSWORD), 422),
        (room.account("boss", Rank.ADMINISTRATOR), 422),
    ]:
        visitor = Visitor(app, account)
        with visitor.client.session_transaction() as session:
            session["by_lms"] = True
        assert visitor.post("/sign-on/connect").status == status


@only_sqlite
def test_every_invitation_works_without_a_password(site, room, sign_on):
    app, db, staff = site(PASSWORDS="off"), room.db, room.staff()
    place = list_on_roster(room, student_id="1")
    for sub, path, button in [
        ("admin", f"/welcome/{links.first_administrator_token(db, 'x')}", "Create account"),
        ("prof", f"/welcome/{links.invite_instructor(db, NOW)}", "Create account"),
        ("tutor", f"/welcome/{team.invite(db, staff, 'T', 'marker', (), NOW)}", "Join course"),
        ("bo", f"/welcome/{invitations.invite_again(db, staff, place, NOW)}", "Join course"),
        ("cy", f"/join/{room.course.join_code}", "Join course"),
    ]:
        visitor = Visitor(app)
        assert not visitor.get(path).html.select("[type=password]")
        typed = {"name": "N", "username": "n", "password": PASSWORD}
        assert "takes no passwords" in visitor.post(path, typed).text
        assert visitor.post(path, {"signed_on": "yes"}).status == 422
        sign_on(visitor, sub, "Continue with Campus ID")
        visitor.press(button)
        later = Visitor(app)
        sign_on(later, sub)
        assert who(later) == f"{sub}@example.edu"
    assert account_named(db, None).name == "Admin"
    assert account_named(db, "prof@example.edu").rank is Rank.INSTRUCTOR
    assert [one.name for one in team.colleagues(db, room.course)] == ["teacher", "Tutor"]
    assert [one.name for one in roster.students(db, room.course)] == ["Ada", "Bo Lee", "Cy"]


@only_sqlite
def test_an_invitation_to_the_place_that_signing_on_takes_leads_to_the_course(app, room, sign_on):
    token = invitations.invite_again(room.db, room.staff(), list_on_roster(room), NOW)
    bo = Visitor(app)
    bo.get(f"/welcome/{token}")
    sign_on(bo, "bo", "Continue with Campus ID")
    assert bo.press("Continue").path == f"/courses/{room.course.id}"


@only_sqlite
def test_an_instructors_invitation_raises_an_account_but_lowers_none(app, room):
    path = f"/welcome/{links.invite_instructor(room.db, NOW)}"
    assert Visitor(app, room.account("boss", Rank.ADMINISTRATOR)).post(path).status == 422
    Visitor(app, room.student).post(path)
    assert account_named(room.db, "ada").rank is Rank.INSTRUCTOR


@only_sqlite
def test_with_passwords_off_no_route_takes_or_resets_one(site, room, provider):
    app = site(PASSWORDS="off", SMTP_HOST="127.0.0.1", SMTP_FROM="quiz@example.edu")
    app.extensions["outbox"].urgent.shutdown()  # so that no mail can be sent
    bo = room.enrol("bo", password=PASSWORD)
    connect(room, provider, bo, "bo")
    reset = f"/welcome/{recovery.offer_reset(room.db, bo, NOW)}"
    fields = dict.fromkeys(("password", "current", "proof", "owner"), PASSWORD)
    fields |= {"username": "bo", "email": "bo@example.edu"}
    for account, path in [
        (None, "/sign-in"),
        (None, "/forgotten-password"),
        (None, reset),
        (bo, "/account"),
        (bo, "/account/address"),
        (bo, "/sign-on/disconnect"),
    ]:
        page = Visitor(app, account).post(path, fields)
        assert "takes no passwords" in page.text and not page.html.select("[type=password]"), path


def test_a_reset_link_lets_the_administrator_back_in(site, room, provider, sign_on):
    app = site(PASSWORDS="off")
    account = room.account("boss", Rank.ADMINISTRATOR, PASSWORD)
    connect(room, provider, account, "old")
    boss, stale = Visitor(app), Visitor(app, account)
    sign_on(boss, "new")
    typed = {"username": "boss", "password": PASSWORD}
    assert "takes no passwords" in boss.post("/sign-on/first", typed).text
    path = f"/welcome/{recovery.offer_reset(room.db, account, NOW)}"
    boss.get(path)
    sign_on(boss, "new", "Connect Campus ID")
    assert (who(boss), who(stale), boss.get(path).status) == ("boss", None, 404)
    assert "first time here" in sign_on(Visitor(app), "old").text
    with room.db.read() as connection:
        assert not any(connection.scalars(select(tables.account.c.password_hash)))


@only_sqlite
def test_only_a_reset_link_replaces_an_identity(app, room, provider, sign_on):
    connect(room, provider, room.enrol("lee", password=PASSWORD), "lee")
    eve = Visitor(app)
    sign_on(eve, "eve")
    page = eve.press("Connect my account", {"username": "lee", "password": PASSWORD})
    assert "somebody else’s single sign-on" in page.text
    student_link = invitations.invite_again(room.db, room.staff(), list_on_roster(room), NOW)
    mallory = Visitor(app)
    address = mallory.post("/sign-on/recover", {"link": student_link}).headers["Refresh"][7:]
    assert mallory.get(provider.answer(address, sub="mallory")).status == 404


def test_answers_survive_a_cancelled_a_slow_and_a_finished_sign_on(app, room, provider, sign_on):
    connect(room, provider, room.student, "ada")
    path, ada = f"/variants/{room.open().id}", Visitor(app)
    assert "not counted yet" in ada.post(path, boxes({"w": "1.234"})).text
    page = ada.get(provider.answer(leave(ada), action="deny"))
    assert "cancelled" in page.text and page.answers == {"w": "1.234"}

    address = leave(ada)
    with room.db.write() as connection:
        connection.execute(update(tables.sign_on_trip).values(started_at=NOW - timedelta(hours=1)))
    page = ada.get(provider.answer(address, sub="ada"))
    assert "took too long" in page.text and page.answers == {"w": "1.234"}

    page = sign_on(ada, "ada")
    assert page.path == path and page.answers["w"] == "1.234"


@only_sqlite
def test_answers_are_shown_and_not_saved_if_somebody_else_signs_on(app, room, provider, sign_on):
    connect(room, provider, room.enrol("bo"), "bo")
    bo = Visitor(app)
    bo.post(f"/variants/{room.open().id}", boxes({"w": "1.234"}))
    page = sign_on(bo, "bo")
    assert page.status == 404 and "1.234" in page.text and room.open().draft is None


@only_sqlite
def test_a_return_works_once_in_its_own_browser_on_any_worker(site, room, provider):
    connect(room, provider, room.student, "ada")
    app = site()
    ada, other = Visitor(app), Visitor(app)
    leave(other)
    first_tab = leave(ada)
    ada.get("/sign-in?next=/account")
    back = provider.answer(leave(ada), sub="ada")
    assert other.get(back).status == 409 and who(other) is None
    ada.client.application = site()
    assert ada.get(back).path == "/account"
    assert ada.get(provider.answer(first_tab, sub="ada")).path == "/"
    ada.press("Sign out")
    assert "prompt=login" in leave(ada) and "prompt" not in first_tab
    assert ada.get(back).status == 409 and who(ada) is None


@only_sqlite
def test_a_bad_id_token_is_refused(app, room, provider, sign_on, caplog):
    connect(room, provider, room.student, "ada")
    for altered in [
        {"nonce": "another"},
        {"nonce": None},
        {"aud": "another"},
        {"iss": "https://another.example.edu"},
        {"exp": int(time.time()) - 600},
        {"sub": "\0"},
    ]:
        provider.altered, ada = altered, Visitor(app)
        caplog.clear()
        assert sign_on(ada, "ada").status == 502 and who(ada) is None, altered
        assert "Single sign-on failed" in caplog.text
    provider.altered, provider.signer = {}, RSAKey.generate_key(2048)
    assert sign_on(Visitor(app), "ada").status == 502
    provider.signer = provider.key
    assert sign_on(Visitor(app), "ada").path == "/"


@only_sqlite
def test_userinfo_fills_in_for_a_bare_token_if_it_is_the_same_persons(app, room, provider, sign_on):
    list_on_roster(room)
    provider.altered = {"email": None, "email_verified": None, "name": None}
    assert "on the roster" in sign_on(Visitor(app), "bo").text
    provider.replies["/userinfo"] = lambda: as_json({"sub": "another"})
    assert sign_on(Visitor(app), "bo").status == 502


@only_sqlite
def test_a_providers_faults_name_the_setting_in_the_log(app, provider, sign_on, caplog):
    discovery = "/.well-known/openid-configuration"
    for reply in [as_json({}, 500), as_json([]), as_json({"issuer": provider.url})]:
        provider.replies[discovery] = lambda reply=reply: reply
        caplog.clear()
        assert Visitor(app).press(BUTTON).status == 502
        assert "QUIZAPP_OIDC_ISSUER" in caplog.text
    provider.replies = {"/oauth2/token": lambda: as_json({"error": "invalid_client"}, 401)}
    assert sign_on(Visitor(app), "ada").status == 502
    assert "QUIZAPP_OIDC_CLIENT_SECRET" in caplog.text


@only_sqlite
def test_a_hung_provider_is_given_up_on(app, provider, sign_on, monkeypatch, caplog):
    monkeypatch.setattr(openid, "WAIT_SECONDS", 0.1)
    done = threading.Event()
    provider.replies["/.well-known/openid-configuration"] = lambda: done.wait(20) and as_json({})
    assert Visitor(app).press(BUTTON).status == 502
    done.set()
    assert "timed out" in caplog.text


@only_sqlite
def test_a_slow_provider_leaves_threads_for_other_pages(app, room, provider):
    connect(room, provider, room.student, "ada")
    visitors = [Visitor(app) for _ in range(openid.MAX_CALLS + 1)]
    *slow, (last, back) = [(one, provider.answer(leave(one), sub="ada")) for one in visitors]
    waiting, done = threading.Semaphore(0), threading.Event()

    def hang():
        waiting.release()
        done.wait(20)
        return as_json({}, 503)

    provider.replies["/oauth2/token"] = hang
    with ThreadPoolExecutor() as pool:
        for visitor, address in slow:
            pool.submit(visitor.get, address)
            assert waiting.acquire(timeout=20)
        page = last.get(back)
        done.set()
    assert page.headers["Refresh"] == "1"
    provider.behave()
    assert last.follow("Try now").path == "/"
