from quizapp.course import tables
from quizapp.course.people.accounts import Rank
from tests.course.classroom import PASSWORD
from tests.web.visitor import Visitor

BO = {"username": "bo", "password": PASSWORD}


def test_signing_in_returns_only_to_pages_of_this_site(app, room):
    room.enrol("bo", password=PASSWORD)
    elsewhere = ["//a.invalid", "https://a.invalid", "/\\a.invalid", "/\t/a.invalid", "/\n"]
    for wanted, expected in {
        "/practice?x=1": "/practice?x=1",
        **dict.fromkeys(elsewhere, "/"),
    }.items():
        visitor = Visitor(app)
        fields = {**BO, "next": wanted, "csrf_token": visitor.token}
        assert visitor.client.post("/sign-in", data=fields).location == expected


def test_wrong_password_and_unknown_name_look_alike(app, room):
    room.enrol("bo", password=PASSWORD)
    visitor = Visitor(app)
    for _ in range(11):
        known, unknown = (
            visitor.press("Sign in", {"username": name, "password": "wrong"})
            for name in ("bo", "x")
        )
        assert (known.status, known.text) == (unknown.status, unknown.text)
    assert known.status == 429


def test_copied_cookie_is_useless_after_signing_out(app, student):
    name = app.config["SESSION_COOKIE_NAME"]
    cookie = student.client.get_cookie(name)
    student.press("Sign out")
    student.client.set_cookie(name, cookie.value)
    assert student.get("/practice").path == "/sign-in"


def test_new_password_signs_out_other_devices_but_not_this_one(app, room):
    account = room.enrol("bo", password=PASSWORD)
    here, there = Visitor(app, account), Visitor(app, account)
    here.get("/account")
    page = here.press("Change password", {"current": PASSWORD, "password": "another one"})
    assert (page.path, there.get("/account").path) == ("/account", "/sign-in")


def test_administrator_can_revoke_sign_ins_and_reset_a_password(app, room, student):
    administrator = Visitor(app, room.account("root", Rank.ADMINISTRATOR))
    administrator.get("/admin?q=ADA")
    administrator.press("Sign out everywhere")
    assert student.get("/").path == "/sign-in"

    administrator.get("/admin?q=ADA")
    link = administrator.press("Reset link").html.find(id="link").text
    student.get(link)
    assert "Inference" in student.press("Set password", {"password": PASSWORD}).text
    assert student.get(link).status == 404


def test_join_link_works_for_someone_who_has_an_account(app, room):
    room.account("bo", password=PASSWORD)
    visitor = Visitor(app)
    visitor.get(f"/join?code={room.course.join_code.lower()}")
    visitor.follow("sign in")
    visitor.press("Sign in", BO)
    assert "Week 1" in visitor.press("Join course").text


def test_refused_joining_keeps_what_was_typed_and_makes_no_account(app, room):
    visitor = Visitor(app)
    good = {**BO, "name": "Bo", "student_id": "007"}
    for field in good:
        for bad in ("x" * 5000, "a\0b"):
            visitor.get(f"/join/{room.course.join_code}")
            page = visitor.press("Join course", {**good, field: bad})
            assert page.status == 422
            assert page.html.select_one("[aria-invalid]")["name"] == field
            assert field == "name" or page.html.find(id="name")["value"] == "Bo"
            assert PASSWORD not in page.source
    assert room.count(tables.account) == 2


def test_pages_are_private_and_forbid_inline_code(student):
    headers = student.page.headers
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
