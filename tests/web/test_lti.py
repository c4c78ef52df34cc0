"""Launches from an independent LMS: who gets in, as whom, and where they land."""

import time
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from flask import request
from sqlalchemy import select, update

from quizapp.course import tables
from quizapp.course.grades import overrides
from quizapp.course.lms import platforms, roster_sync
from quizapp.course.lms.roster_sync import Member
from quizapp.course.people import enrolment, links, places, recovery, roster, sign_ins
from quizapp.course.people.accounts import Rank
from quizapp.course.people.courses import Role, create_course
from quizapp.course.people.enrolment import Entry
from quizapp.course.problem_sets import sets
from quizapp.exchange.lti import connector, setup
from quizapp.web.app import create_app
from tests.course.classroom import NOW, PASSWORD, race
from tests.loopback import serving
from tests.web.lms import CLAIM, INSTRUCTOR, LEARNER, ROLE, Lms, key_pair
from tests.web.visitor import Page, Visitor

SITE = "http://localhost"  # the test client's name for the application


@pytest.fixture(scope="module")
def shared_app():
    """Compiling its routes and templates takes longer than a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QUIZAPP_SITE_URL", SITE)
        return create_app(None, "a secret for tests")


@pytest.fixture
def app(shared_app, db):
    shared_app.extensions["database"] = db
    return shared_app


class Campus:
    """A registered LMS, whose course c1 is linked to the classroom."""

    def __init__(self, app, room, lms):
        self.app, self.room, self.lms = app, room, lms
        self.platform = platforms.register(
            room.db, lms.form | setup.usual_addresses("moodle", lms.url)
        )
        self.set_path = f"/courses/{room.course.id}/sets/{room.set.id}"
        self.teacher = self.launch("t", INSTRUCTOR, visitor=Visitor(app, room.teacher))
        press(self.teacher, "Continue as")
        press(self.teacher, "Link the course", course=room.course.id)

    def handshake(self, visitor, sub, *roles, **details):
        details.setdefault("custom", {"quizapp_set": str(self.room.set.id)})
        url = self.lms.login_url(self.lms.visit(sub, *roles, **details))
        asking = visitor.client.get(visitor.client.get(url).location).location
        return self.lms.answer(dict(parse_qsl(urlsplit(asking).query)))

    def deliver(self, visitor, fields):
        visitor.page = Page(visitor.client.post("/lti/launch", data=fields, follow_redirects=True))
        return visitor

    def launch(self, sub, *roles, visitor=None, **details):
        visitor = visitor or Visitor(self.app)
        return self.deliver(visitor, self.handshake(visitor, sub, *roles, **details))

    def newcomer(self, sub, **details):
        visitor = self.launch(sub, **details)
        press(visitor, "I am new")
        return visitor

    def students(self):
        return {one.name: one for one in roster.students(self.room.db, self.room.course)}

    def roster(self, **details):
        entries, db, staff = [Entry(1, **details)], self.room.db, self.room.staff()
        plan = enrolment.plan_import(db, staff, entries)
        enrolment.import_roster(db, staff, entries, plan.fingerprint, NOW)

    def sync(self, sub, **details):
        """The first LMS course lists this student alone."""
        db, staff = self.room.db, self.room.staff()
        members = [Member(roster_sync.sources(db, staff.course)[0].context_id, sub, **details)]
        plan = roster_sync.preview(db, staff, members).plan
        roster_sync.sync(db, staff, members, plan.fingerprint, NOW, match=True)

    def subs(self):
        """Whose scores go to each of the LMS's users."""
        return {row.sub: row.account_id for row in self.rows(tables.lti_member)}

    def rows(self, table):
        with self.room.db.read() as connection:
            return connection.execute(select(table)).all()


@pytest.fixture
def lms():
    lms = Lms()
    with serving(lms.app) as server:
        lms.meet(f"http://127.0.0.1:{server.port}", SITE)
        yield lms


@pytest.fixture
def campus(app, room, lms):
    return Campus(app, room, lms)


def press(visitor, start, **fields):
    return visitor.press(lambda text: text and text.startswith(start), fields)


def sign_in(visitor, username):
    press(visitor, "Sign in to my account")
    press(visitor, "Sign in", username=username, password=PASSWORD)
    return press(visitor, "Continue as")


def is_signed_in(visitor):
    return visitor.client.get("/").status_code == 200


def test_an_administrator_registers_an_lms(app, room, lms):
    admin = Visitor(app, room.account("root", Rank.ADMINISTRATOR))
    assert f"{SITE}/lti/launch" in admin.get("/admin/lms").text
    admin.follow("Register Moodle")
    for field, value in [("origins", "http://lms.invalid"), ("origins", "a;b"), ("client_id", "")]:
        page = press(admin, "Register", **lms.form | {field: value})
        assert page.html.find(id=f"{field}-error") and page.html.find(value="1:a")
    lms.down = True
    assert "gave no keys: it answered 503" in press(admin, "Register", **lms.form).text
    lms.down = False
    assert "its keys were fetched" in press(admin, "Save").text
    admin.follow("Register Moodle")
    assert "registered already" in press(admin, "Register", **lms.form).text


def test_a_missing_site_url_is_named(db, room):
    admin = Visitor(create_app(db, "secret"), room.account("root", Rank.ADMINISTRATOR))
    assert "LTI needs QUIZAPP_SITE_URL" in admin.get("/admin/lms").text


def test_a_student_lands_in_the_set_and_returns_to_the_same_place(campus):
    assert campus.newcomer("s", name="Bo Li", email="Bo@x.edu").page.path == campus.set_path
    assert campus.launch("s", name="Renamed").page.path == campus.set_path
    bo = campus.students()["Bo Li"]
    assert (len(campus.students()), bo.email, bo.rostered) == (2, "bo@x.edu", True)
    assert [row[1:] for row in campus.rows(tables.lti_member)] == [("s", bo.account_id)]
    assert campus.rows(tables.lti_link)[0].line_item_url == f"{campus.lms.url}/items/1"
    assert campus.rows(tables.lti_context)[0].memberships_url == f"{campus.lms.url}/members"


def test_faulty_launches_are_refused(campus):
    def claims(**values):
        return {"claims": values}

    for details, why in [
        ({"lifetime": -120}, "has expired"),
        (claims(nbf=time.time() + 600), "in the future"),
        (claims(aud="client-2"), "another client ID"),
        (claims(azp="client-2", aud=["client-1", "client-2"]), "another client ID"),
        (claims(iss="https://other.invalid"), "another issuer"),
        (claims(sub=""), "Must have a user"),
        ({"claims": {f"{CLAIM}deployment_id": "2:b"}}, "deployment ID 2:b is not registered"),
        ({"claims": {f"{CLAIM}version": "1.1"}}, "expected 1.3.0"),
        ({"claims": {f"{CLAIM}message_type": "Other"}}, "neither opens"),
        ({"claims": {f"{CLAIM}resource_link": "text"}}, "neither opens"),
        ({"claims": {f"{CLAIM}context": []}}, "names no course"),
        ({"claims": {f"{CLAIM}roles": [f"{ROLE}membership#Mentor"]}}, "not observers"),
    ]:
        visitor = campus.launch("t", INSTRUCTOR, **details)
        assert why in visitor.page.text and not is_signed_in(visitor), details
    assert is_signed_in(campus.launch("t", INSTRUCTOR, lifetime=-20))  # clocks differ a little


def test_wrongly_signed_launches_are_refused(campus):
    visitor = Visitor(campus.app)
    fields = campus.handshake(visitor, "t", INSTRUCTOR)
    claims = jwt.decode(fields["id_token"], options={"verify_signature": False})
    kid = {"kid": jwt.get_unverified_header(fields["id_token"])["kid"]}
    for token, why in [
        (jwt.encode(claims, key_pair(1)[0], "RS256", kid), "signature is wrong"),
        (jwt.encode(claims, "k" * 32, "HS256", kid), "not signed with RS256"),
        (jwt.encode(claims, None, "none", kid), "not signed with RS256"),
        (campus.handshake(visitor, "t", INSTRUCTOR)["id_token"], "another request"),
        ("é.é.é", "not a signed"),
        ("", "not a signed"),
    ]:
        assert why in campus.deliver(visitor, fields | {"id_token": token}).page.text
    assert not is_signed_in(visitor)


def test_a_launch_works_once_across_workers_and_only_in_its_browser(campus, db, monkeypatch):
    monkeypatch.setenv("QUIZAPP_SITE_URL", SITE)
    visitor = Visitor(campus.app)
    fields = campus.handshake(visitor, "t", INSTRUCTOR)
    workers = [campus.app, create_app(db, "a secret for tests")]
    posts = race(lambda n: workers[n % 2].test_client().post("/lti/launch", data=fields), 4)
    assert sorted(post.status_code for post in posts) == [303, 409, 409, 409]
    entrance = next(post.location for post in posts if post.location)
    assert Visitor(campus.app).get(entrance).status == 409
    assert visitor.get(entrance).path == campus.set_path
    assert visitor.get(entrance).status == campus.deliver(visitor, fields).page.status == 409


def test_a_launch_answered_in_another_browser_signs_in_neither(campus):
    began = Visitor(campus.app)
    fields = campus.handshake(began, "t", INSTRUCTOR)
    answered = campus.deliver(Visitor(campus.app), fields)
    began.get(f"/lti/enter?launch={fields['state']}")
    assert not is_signed_in(began) and not is_signed_in(answered)


def test_stored_keys_outlast_an_outage_and_new_ones_are_fetched_once(campus, db):
    campus.lms.down = True
    assert is_signed_in(campus.launch("t", INSTRUCTOR)) and campus.lms.fetches == 1
    campus.lms.down = False
    campus.lms.use_key(1)
    with db.write() as connection:
        earlier = NOW - timedelta(minutes=1)
        connection.execute(update(tables.lti_platform).values(keys_asked_at=earlier))
    assert is_signed_in(campus.launch("t", INSTRUCTOR))
    campus.lms.use_key(0)
    assert not is_signed_in(campus.launch("t", INSTRUCTOR)) and campus.lms.fetches == 2


def test_an_email_never_opens_an_account(campus, room):
    bo = room.enrol("bo", password=PASSWORD)
    room.place(bo, email="bo@x.edu", rostered=True)
    visitor = campus.launch("s", email="bo@x.edu")
    assert "I am new" not in visitor.page.text
    form = visitor.page.fields(visitor.page.html.form)
    assert "already holds your place" in visitor.post("/lti/connect", form | {"as": "new"}).text
    assert not is_signed_in(visitor)
    room.account("eve", password=PASSWORD)
    assert "held by another account" in sign_in(visitor, "eve").text
    assert len(campus.rows(tables.lti_person)) == 1  # the teacher's

    assert sign_in(campus.launch("s", email="bo@x.edu"), "bo").path == campus.set_path
    assert campus.launch("s").page.path == campus.set_path
    assert set(campus.students()) == {"Ada", "bo"}


@pytest.mark.parametrize(
    ("listed", "sent"),
    [
        ({"email": "bo@x.edu"}, {"email": "BO@x.edu"}),
        ({"student_id": "42"}, {"claims": {f"{CLAIM}lis": {"person_sourcedid": "0042"}}}),
        ({"student_id": "42"}, {"name": "bo  li", "email": "bo@x.edu"}),
    ],
)
def test_a_rostered_student_takes_their_waiting_place(campus, room, listed, sent):
    room.place(room.student, rostered=True)
    campus.roster(name="Bo Li", sections=("B",), **listed)
    assert campus.launch("s", **sent).page.path == campus.set_path
    bo = campus.students()["Bo Li"]
    assert (len(campus.students()), bo.waiting, bo.sections) == (2, False, ("B",))


def test_a_name_does_not_claim_a_place_that_has_a_grade(campus, room):
    campus.roster(name="Bo Li", student_id="42")
    bo = campus.students()["Bo Li"]
    overrides.override(room.db, room.staff(), bo, room.set, None, "8", "On paper", NOW)
    campus.newcomer("s", name="Bo Li")
    assert roster.get_student(room.db, room.course, bo.account_id).waiting


def test_a_place_synced_in_one_section_is_its_students_in_every_other(campus, room):
    campus.sync("bo", name="Bo Li", email="bo@x.edu")
    bo = campus.students()["Bo Li"]
    press(campus.launch("t", INSTRUCTOR, context="c2"), "Link the", course=room.course.id)
    campus.newcomer("cy", context="c2", name="Bo Li", email="bo@x.edu")
    assert campus.subs()["bo"] == bo.account_id != campus.subs()["cy"]
    campus.newcomer("bo", context="c2")
    assert not any(one.waiting for one in roster.students(room.db, room.course))


@pytest.mark.parametrize("shared", [{}, {"email": "bo@x.edu"}])
def test_a_sync_does_not_send_a_leavers_scores_to_a_namesake(campus, shared):
    campus.newcomer("left", name="Bo Li", **shared)
    leaver = campus.subs()["left"]
    for _ in range(2):
        campus.sync("new", name="Bo Li", **shared)
        assert campus.subs().get("left") == leaver != campus.subs()["new"]


def test_a_sync_follows_a_student_id_to_a_remade_lms_user(campus):
    details = {"name": "Bo Li", "student_id": "42", "email": "bo@x.edu"}
    campus.sync("old", **details)
    place = campus.subs()["old"]
    campus.sync("new", **details)
    assert campus.subs() == {"new": place}


def test_a_reset_link_shuts_out_an_lms_user_who_had_got_in(campus, room):
    intruder = Visitor(campus.app, room.student)
    code = intruder.post("/account/lms").html.find(id="code").text
    press(campus.launch("e", visitor=intruder), "Continue as")
    link = links.find_link(room.db, recovery.offer_reset(room.db, room.student, NOW), NOW)
    recovery.reset_password(room.db, link, PASSWORD)
    visitor = campus.launch("e")
    assert not is_signed_in(visitor)
    assert "mistyped" in press(visitor, "Connect", code=code).text


def test_a_code_joins_an_account_its_work_and_its_rostered_place(campus, room):
    campus.roster(name="Ada King", email="ada@x.edu")
    room.open()
    own = Visitor(campus.app, room.student)
    code = own.post("/account/lms").html.find(id="code").text
    visitor = campus.launch("s", email="ada@x.edu")
    assert "mistyped" in press(visitor, "Connect", code="1234").text
    assert press(visitor, "Connect", code=f" {code.upper()} ").path == campus.set_path
    assert [one.account_id for one in campus.students().values()] == [room.student.id]
    assert "mistyped" in press(campus.launch("s2", email="ada@x.edu"), "Connect", code=code).text

    assert visitor.get("/account/lms").html.find("button", string="Disconnect") is None
    own.get("/account/lms")
    press(own, "Disconnect")
    assert not is_signed_in(visitor) and not campus.rows(tables.lti_member)


def test_launches_that_race_make_one_place(campus, room):
    room.place(room.student, role=Role.MARKER)
    visitors = [Visitor(campus.app) for _ in range(4)]
    fields = [campus.handshake(visitor, "s", name="Bo") for visitor in visitors]
    landed = race(lambda n: campus.deliver(visitors[n], fields[n]).page.path, 4)
    assert landed == [campus.set_path] * 4
    assert len(roster.students(room.db, room.course)) == 1


def test_the_next_student_at_a_computer_is_not_offered_the_last_ones_account(campus):
    shared = campus.newcomer("s", name="Bo")
    assert "Bo" not in campus.launch("s2", name="Cy", visitor=shared).page.text
    assert "Cy" in press(shared, "I am new").text


def test_somebody_signed_in_is_asked_before_a_second_account_is_made(campus, room):
    room.place(room.student, role=Role.MARKER)
    bo = room.account("bo")
    visitor = campus.launch("s", visitor=Visitor(campus.app, bo))
    assert press(visitor, "Continue as bo").path == campus.set_path
    assert campus.students()["bo"].account_id == bo.id


def test_a_sign_in_left_open_connects_nobody(campus, room):
    bo = room.enrol("bo", password=PASSWORD)
    launching, coding = Visitor(campus.app, bo), Visitor(campus.app, bo)
    with room.db.write() as connection:
        an_hour_old = NOW + sign_ins.LIFETIME - timedelta(hours=1)
        connection.execute(update(tables.sign_in).values(expires_at=an_hour_old))
    assert coding.post("/account/lms").path == "/sign-in"
    assert press(campus.launch("s", visitor=launching), "Continue as").path == "/sign-in"
    assert len(campus.rows(tables.lti_person)) == 1  # the teacher's
    press(launching, "Sign in", username="bo", password=PASSWORD)
    assert press(launching, "Continue as").path == campus.set_path


def test_a_removed_student_stays_removed(campus, room):
    campus.newcomer("s", name="Bo")
    places.remove_student(room.db, room.staff(), campus.students()["Bo"], NOW)
    assert "You were removed" in campus.launch("s", name="Bo").page.text


def test_lms_roles_grant_nothing_here(campus, room):
    room.account("eve", password=PASSWORD)
    visitor = campus.launch("e", INSTRUCTOR, deep=True)
    assert "I am new" not in visitor.page.text
    assert "not on the staff" in sign_in(visitor, "eve").text
    launch = visitor.page.fields(visitor.page.html.find("form", action="/lti/connect"))
    assert visitor.post("/lti/set", launch | {"set": room.set.id}).status == 404
    visitor = campus.launch("e", INSTRUCTOR, context="c2")
    launch = visitor.page.fields(visitor.page.html.form)
    assert visitor.post("/lti/course", launch | {"course": "new", "zone": "UTC"}).status == 404
    assert visitor.post("/lti/course", launch | {"course": room.course.id}).status == 422

    assistant = f"{ROLE}membership/Instructor#TeachingAssistant"
    assert "can link it" in campus.launch("t", INSTRUCTOR, assistant, context="c2").page.text
    assert "has not linked" in campus.launch("t", context="c2").page.text
    lecturer = f"{ROLE}institution/person#Instructor"
    assert "Only the course’s staff" in campus.launch("t", LEARNER, lecturer, deep=True).page.text
    assert len(campus.rows(tables.lti_context)) == 1


def test_an_instructor_can_link_with_another_of_their_accounts(campus, room):
    other = room.account("other", Rank.INSTRUCTOR, PASSWORD)
    course = create_course(room.db, other, "Their other course", "", "UTC", NOW)
    visitor = campus.launch("t", INSTRUCTOR, context="c2")
    press(visitor, "Use another account")
    press(visitor, "Sign in", username="other", password=PASSWORD)
    press(visitor, "Continue as other")
    assert "No problem sets yet" in press(visitor, "Link the course", course=course.id).text
    assert campus.launch("t", INSTRUCTOR).page.path == campus.set_path


def test_a_launch_does_not_open_the_administrators_pages(campus, room):
    with room.db.write() as connection:
        theirs = update(tables.account).filter_by(id=room.teacher.id)
        connection.execute(theirs.values(rank=Rank.ADMINISTRATOR))
    visitor = campus.launch("t", INSTRUCTOR)
    assert [visitor.get(path).status for path in ("/admin", "/admin/lms")] == [409, 409]
    assert "ancestors 'none'" in campus.teacher.get("/admin").headers["Content-Security-Policy"]


def test_deep_linking_answers_with_the_chosen_set(campus, room):
    visitor = campus.launch("t", INSTRUCTOR, deep=True)
    assert press(visitor, "Use this set", set="0").status == 422
    page = press(visitor, "Use this set", set=room.set.id)
    token = page.html.find("input", attrs={"name": "JWT"})["value"]
    key = jwt.PyJWKSet.from_dict(visitor.client.get("/lti/keys").json)
    key = key[jwt.get_unverified_header(token)["kid"]]
    answer = jwt.decode(token, key, audience=campus.lms.url, issuer="client-1")
    deep = "https://purl.imsglobal.org/spec/lti-dl/claim/"
    [item] = answer[f"{deep}content_items"]
    assert (answer[f"{deep}data"], answer[f"{CLAIM}deployment_id"]) == ("echo me", "1:a")
    assert (item["title"], item["lineItem"]["scoreMaximum"]) == ("Week 1", 16)
    assert campus.newcomer("s", link="new", custom=item["custom"]).page.path == campus.set_path


def test_a_link_opens_only_published_sets_of_the_linked_course(campus, room):
    campus.newcomer("s")
    draft = room.draft("Secret", {"t-test": 1})
    page = campus.launch("s", custom={"quizapp_set": str(draft.id)}).page
    assert "not published" in page.text and "Secret" not in page.source

    room.course = create_course(room.db, room.teacher, "Next term", "", "UTC", NOW)
    copy = room.publish("Week 1", {"t-test": 1})
    press(campus.launch("t", INSTRUCTOR, context="c2"), "Link the", course=room.course.id)
    assert "not chosen" in campus.launch("s", context="c2").page.text
    copied = {"quizapp_set": str(room.set.id), "quizapp_title": "Week 1"}
    path = f"/courses/{room.course.id}/sets/{copy.id}"
    assert campus.launch("s", context="c2", link="l2", custom=copied).page.path == path
    assert press(campus.launch("t", INSTRUCTOR, context="c2"), "Use this", set=copy.id).path == path
    assert campus.launch("s", context="c2").page.path == path


def test_a_link_to_a_deleted_set_does_not_open_the_next_one_made(campus, room):
    gone = room.draft("Week 2", {"t-test": 1})
    page = press(campus.launch("t", INSTRUCTOR, deep=True), "Use this set", set=gone.id)
    token = page.html.find("input", attrs={"name": "JWT"})["value"]
    answer = jwt.decode(token, options={"verify_signature": False})
    [item] = answer["https://purl.imsglobal.org/spec/lti-dl/claim/content_items"]
    sets.delete_set(room.db, room.staff(), gone, NOW)
    room.publish("Exam", {"t-test": 1})
    assert "not chosen" in campus.newcomer("s", link="l2", custom=item["custom"]).page.text


def test_a_column_takes_the_scores_of_only_its_newest_link(campus, room):
    other = room.publish("Week 2", {"t-test": 1})
    campus.launch("t", INSTRUCTOR, link="l2", custom={"quizapp_set": str(other.id)})
    assert [row.set_id for row in campus.rows(tables.lti_link) if row.line_item_url] == [other.id]


def test_only_a_launched_session_can_be_framed_and_only_by_its_lms(campus):
    plain = campus.app.test_client().get("/sign-in")
    assert plain.headers["Content-Security-Policy"].endswith("frame-ancestors 'none'")
    assert plain.headers["Set-Cookie"].endswith("; HttpOnly; Path=/; SameSite=Lax")
    unanswered = Visitor(campus.app, campus.room.teacher)
    campus.handshake(unanswered, "t")
    assert unanswered.get("/").headers["Content-Security-Policy"].endswith("ancestors 'none'")
    visitor = campus.newcomer("s")
    for page in (visitor.page, press(visitor, "Sign out")):
        assert page.headers["Content-Security-Policy"].endswith(f"ancestors {campus.lms.url}")


def test_unlinking_and_switching_off_end_launches(campus, room):
    visitor = campus.newcomer("s", name="Bo")
    assert "Takes scores" in campus.teacher.get(f"/courses/{room.course.id}/lms").text
    press(campus.teacher, "Unlink")
    assert "has not linked" in campus.launch("s").page.text and "Bo" in campus.students()
    platforms.switch(room.db, campus.platform, enabled=False)
    assert not is_signed_in(visitor)
    assert "switched off" in visitor.get(campus.lms.login_url(0)).text


def test_schools_that_share_an_issuer_do_not_share_tokens(db):
    lms, asked = Lms(), []

    @lms.app.post("/mod/lti/token.php")
    def token():
        asked.append(dict(request.headers))
        lms.get_registration().set_tool_key_set(connector.key_set(db))
        client = lms.tool_validate_and_decode(request.form["client_assertion"])["sub"]
        return {"access_token": f"for {client}", "expires_in": 3600}

    with serving(lms.app) as server:
        lms.meet(f"http://127.0.0.1:{server.port}", SITE)
        form = lms.form | setup.usual_addresses("moodle", lms.url)
        a, b = (platforms.register(db, form | {"client_id": id}) for id in "ab")
        tokens = [connector.connector(db, one).get_access_token(["s"]) for one in (a, b, a)]
    assert tokens == ["for a", "for b", "for a"]
    assert [headers["User-Agent"] for headers in asked] == [connector.USER_AGENT] * 2
