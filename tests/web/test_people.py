import csv
import email
import email.policy
import io
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from quizapp.course import tables
from quizapp.course.people import audit, recovery, roster
from quizapp.course.people.accounts import Rank
from quizapp.course.people.courses import Role
from quizapp.errors import QuizappError
from quizapp.exchange import mail
from quizapp.web.app import create_app
from quizapp.web.outbox import Outbox
from tests.course.classroom import NOW, PASSWORD
from tests.loopback import free_ports
from tests.web.visitor import Visitor

CLASS = "Name,ID,Email,Section\nBo Li,007,bo@x.edu,A\n=1+1,008,unknown@x.edu,B"
BO = {"username": "bo", "password": PASSWORD}
SITE = "http://quiz.example.edu"


def bring(teacher, room, text=CLASS):
    teacher.post(f"/courses/{room.course.id}/roster", {"text": text})
    return teacher.press("Import")


def settings(port):
    smtp = {"HOST": "127.0.0.1", "PORT": str(port), "SECURITY": "none", "FROM": "quiz@example.edu"}
    return {"QUIZAPP_SITE_URL": SITE, **{f"QUIZAPP_SMTP_{name}": smtp[name] for name in smtp}}


class PostOffice:
    """A site that sends mail, and the server that takes it."""

    def __init__(self, db):
        self.app, self.letters = create_app(db, "a secret for tests"), []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("unknown"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        text, self.headers = message.get_content(), dict(message)
        self.letters.append((*envelope.rcpt_tos, re.search(r"http\S+", text)[0]))
        return "250 OK"

    def collect(self):
        """The address and path of each link that has been mailed since last asked."""
        outbox = self.app.extensions["outbox"]
        outbox.urgent.shutdown()
        outbox.bulk.shutdown()
        self.app.extensions["outbox"] = Outbox(outbox.mailer)
        letters, self.letters = self.letters, []
        assert all(link.startswith(f"{SITE}/welcome/") for _, link in letters)
        return [(address, link.removeprefix(SITE)) for address, link in letters]


@pytest.fixture
def post(db, monkeypatch):
    (port,) = free_ports(1)
    for name, value in settings(port).items():
        monkeypatch.setenv(name, value)
    office = PostOffice(db)
    server = Controller(office, hostname="127.0.0.1", port=port)
    server.start()
    yield office
    server.stop()


def ask_for_reset(post, typed):
    return Visitor(post.app).post("/forgotten-password", {"username": typed})


def test_uploaded_roster_is_previewed_then_imported(room, teacher):
    data = (Path(__file__).parents[1] / "data/rosters/numeric_ids.xlsx").read_bytes()
    url = f"/courses/{room.course.id}/roster"
    page = teacher.post(url, {"file": (io.BytesIO(data), "class.xlsx")})
    assert "6 to add" in page.text and "00412345" in page.text
    assert len(roster.students(room.db, room.course)) == 1
    assert "6 students have yet to join" in teacher.press("Import").text
    assert "nothing to import" in teacher.post(url, {"file": (io.BytesIO(data), "a.xlsx")}).text


def test_refused_roster_keeps_what_was_pasted(room, teacher):
    page = teacher.post(f"/courses/{room.course.id}/roster", {"text": "Name,Email\nBo,nope"})
    assert page.status == 422 and "Row 2" in page.text
    assert page.html.textarea.text.strip() == "Name,Email\nBo,nope"


def test_downloaded_links_are_formula_safe_and_let_each_student_in_once(app, room, teacher):
    bring(teacher, room)
    rows = list(csv.DictReader(io.StringIO(teacher.press("Download their links").source[1:])))
    assert [row["Name"] for row in rows] == ["'=1+1", "Bo Li"]
    newcomer = Visitor(app)
    newcomer.get(rows[1]["Link"])
    assert "Week 1" in newcomer.press("Join course", BO).text
    assert Visitor(app).get(rows[1]["Link"]).status == 404

    room.account("old", password=PASSWORD)
    returning = Visitor(app)
    returning.get(rows[0]["Link"])
    returning.follow("sign in")
    returning.press("Sign in", {"username": "old", "password": PASSWORD})
    assert "Week 1" in returning.press("Join course").text


def test_invited_assistant_sees_only_their_section(app, room, teacher):
    bring(teacher, room)
    teacher.follow("Invite staff")
    link = (
        teacher.press("Make the link", {"name": "Tam", "sections": "A"}).html.find(id="link").text
    )
    assistant = Visitor(app)
    assert "teaching assistant for A" in assistant.get(link).text
    assistant.press("Join course", {**BO, "name": "Tam"})
    for place in ("students", "log"):
        text = assistant.get(f"/courses/{room.course.id}/{place}").text
        assert "Bo Li" in text and "=1+1" not in text and "Ada" not in text
    assert assistant.get(f"/courses/{room.course.id}/log?student={room.student.id}").status == 404


def test_changed_role_takes_effect_at_once(app, room, teacher):
    account = room.hire("Tam", Role.ASSISTANT)
    assistant, course = Visitor(app, account), f"/courses/{room.course.id}"
    teacher.get(f"{course}/staff/{account.id}")
    teacher.press("Save", {"role": "marker"})
    assert [assistant.get(course + place).status for place in ("/students", "/log")] == [200, 404]
    teacher.get(f"{course}/staff/{account.id}")
    teacher.press("Remove from the staff")
    assert assistant.get(course).status == 404


def test_log_is_paged_with_nothing_lost(room, teacher):
    staff = room.staff()
    with room.db.write() as connection:
        for number in range(150):
            audit.record(connection, staff, f"Change {number}.", NOW, [room.student.id])
    text = teacher.get(f"/courses/{room.course.id}/log").text + teacher.follow("Older").text
    assert re.findall(r"Change (\d+)\.", text) == [str(number) for number in reversed(range(150))]


def test_instructor_resets_a_students_password_without_mail(app, room, teacher):
    teacher.get(f"/courses/{room.course.id}/students/{room.student.id}/details")
    ada = Visitor(app)
    ada.get(teacher.press("Make a reset link").html.find(id="link").text)
    assert "Inference" in ada.press("Set password", {"password": PASSWORD}).text


def test_mailed_invitation_proves_the_address_and_a_failure_is_shown(post, room):
    teacher = Visitor(post.app, room.teacher)
    bring(teacher, room)
    teacher.press("Mail 2 invitations")
    [(address, link)] = post.collect()
    text = teacher.get(f"/courses/{room.course.id}/students").text
    assert "Bo Li Mailed" in text and "=1+1 Mail failed" in text and "Mail 1 invitation" in text

    bo = Visitor(post.app)
    bo.get(link)
    bo.press("Join course", {**BO, "email": address})
    ask_for_reset(post, "BO@x.edu ")
    [(address, link)] = post.collect()
    bo.get(link)
    assert "password is changed" in bo.press("Set password", {"password": "another one"}).text
    assert address == "bo@x.edu"


def test_address_that_staff_typed_never_gets_a_reset(post, room):
    teacher = Visitor(post.app, room.teacher)
    bring(teacher, room, "Name,Email\nBo Li,teacher@x.edu")
    teacher.press("Mail 1 invitation")
    [(_, passed_on)] = post.collect()
    bo = Visitor(post.app)
    bo.get(passed_on)
    assert "Week 1" in bo.press("Join course", BO).text
    for typed in ("bo", "teacher@x.edu"):
        ask_for_reset(post, typed)
    assert post.collect() == []


def test_resets_go_to_a_confirmed_address_thrice_and_tell_nothing(post, room):
    account = room.enrol("bo", password=PASSWORD)
    bo = Visitor(post.app, account)
    bo.get("/account")
    assert bo.press("Send a confirmation link", {"email": "bo@x.edu", "proof": "no"}).status == 422
    bo.press("Send a confirmation link", {"email": "bo@x.edu", "proof": PASSWORD})
    ask_for_reset(post, "bo")
    [(_, link)] = post.collect()
    assert Visitor(post.app, room.student).post(link).status == 422
    assert recovery.proved_address(room.db, account) is None
    bo.post(link)

    replies = [ask_for_reset(post, typed) for typed in ["nobody", "ada", *["bo"] * 5]]
    assert len({(reply.status, reply.text) for reply in replies}) == 1
    assert [address for address, _ in post.collect()] == ["bo@x.edu"] * 3


def test_silent_mail_server_is_given_up_on(monkeypatch):
    monkeypatch.setattr(mail, "WAIT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mailer = mail.configured_mailer(settings(silent.getsockname()[1]))
        assert mailer.send([mail.Letter("a@x.edu", "S", "B")]) == ["the mail server did not answer"]


def test_mail_is_not_sent_unencrypted_unless_asked(post):
    port = post.app.extensions["outbox"].mailer.port
    mailer = mail.configured_mailer({**settings(port), "QUIZAPP_SMTP_SECURITY": ""})
    assert "encrypted" in mailer.send([mail.Letter("a@x.edu", "S", "B")])[0]


@pytest.mark.parametrize("name", ["SITE_URL", "SMTP_FROM", "SMTP_PORT", "SMTP_SECURITY"])
def test_unusable_mail_setting_is_named(name):
    with pytest.raises(QuizappError, match=name):
        mail.configured_mailer({**settings(25), f"QUIZAPP_{name}": "what"})


def test_locked_out_administrator_has_a_command(app, room, tmp_path, database_url, monkeypatch):
    room.account("root", Rank.ADMINISTRATOR)
    monkeypatch.setenv("QUIZAPP_DATABASE_URL", database_url or "")
    command = [sys.executable, "-m", "quizapp", "reset-password", "--data", tmp_path / "data"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    visitor = Visitor(app)
    visitor.get(re.search(r"/welcome/\w+", printed)[0])
    visitor.press("Set password", {"password": PASSWORD})
    assert visitor.get("/admin").status == 200


def test_course_title_cannot_add_a_header_to_a_letter(post, room):
    with room.db.write() as connection:
        title = "=?utf-8?q?x=0D=0AReply-To:_eve@x.edu?="
        connection.execute(tables.course.update().values(title=title))
    teacher = Visitor(post.app, room.teacher)
    bring(teacher, room)
    teacher.press("Mail 2 invitations")
    assert len(post.collect()) == 1
    assert "Reply-To" not in post.headers and "eve@x.edu" in post.headers["Subject"]


def test_changing_a_password_says_where_resets_still_go(app, room):
    account = room.enrol("Bo", password=PASSWORD)
    with room.db.write() as connection:
        connection.execute(tables.account.update().filter_by(id=account.id).values(email="e@x.edu"))
    bo = Visitor(app, account)
    page = bo.post("/account", {"current": PASSWORD, "password": "another one"})
    assert "resets still go to e@x.edu" in page.text
