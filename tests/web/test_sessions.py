from datetime import timedelta

from flask import request

from quizapp.course.people import sign_ins
from quizapp.web import sessions
from tests.web.visitor import Visitor


def opened(app, cookie):
    headers = {"Cookie": f"{app.config['SESSION_COOKIE_NAME']}={cookie}"}
    with app.test_request_context(headers=headers):
        return app.session_interface.open_session(app, request)


def signed(app, contents):
    return app.session_interface.get_signing_serializer(app).dumps(contents)


def test_a_changed_cookie_holds_nothing(app):
    cookie, other = signed(app, {"a": "1"}), signed(app, {"a": "2"})
    assert opened(app, cookie) == {"a": "1"}
    assert opened(app, other.partition(".")[0] + "." + cookie.partition(".")[2]) == {}


def test_a_remembered_cookie_is_not_changed_by_a_request(app):
    cookie = signed(app, {"notes": ["one"]})
    opened(app, cookie)["notes"].append("two")
    assert opened(app, cookie) == {"notes": ["one"]}


def test_a_remembered_cookie_still_expires(app, monkeypatch):
    cookie = signed(app, {"a": "1"})
    assert opened(app, cookie)
    later = sessions.time.time() + timedelta(days=32).total_seconds()
    monkeypatch.setattr(sessions.time, "time", lambda: later)
    assert opened(app, cookie) == {}


def test_a_remembered_cookie_ends_with_its_sign_in(db, room, student):
    assert student.client.get("/practice").status_code == 200
    sign_ins.sign_out_everywhere(db, room.student)
    assert student.client.get("/practice").status_code == 303


def test_each_browser_is_shown_its_own_csrf_token(app, room, student):
    def token(visitor):
        return visitor.get("/practice").html.select_one("[name=csrf_token]")["value"]

    other = Visitor(app, room.student)
    ours, theirs = token(student), token(other)
    assert student.post("/practice/t-test", {"csrf_token": theirs}).status == 400
    assert student.post("/practice/t-test", {"csrf_token": ours}).status == 200


def test_a_token_that_passed_is_still_checked_against_the_session_and_the_referrer(
    app, room, student
):
    def post(visitor, token, referrer):
        return visitor.client.post(
            "/practice/t-test",
            data={"csrf_token": token},
            headers={"Referer": referrer},
            base_url="https://localhost",
        ).status_code

    assert post(student, student.token, "https://localhost/practice") == 303
    assert post(student, student.token, "https://localhost.example/practice") == 400
    assert post(student, student.token, "") == 400
    assert post(student, "", "https://localhost/practice") == 400
    assert post(Visitor(app, room.student), student.token, "https://localhost/practice") == 400


def test_a_padded_token_is_not_remembered(app, student):
    student.client.post("/practice/t-test", data={"csrf_token": student.token + "~" * 10_000})
    assert app.session_interface._passed.cache_info().currsize == 0
