import io
import json
from datetime import UTC, datetime

import pytest
from openpyxl import load_workbook
from sqlalchemy import insert, select

from quizapp.course import tables
from quizapp.course.grades import categories, overrides, submission_log
from quizapp.course.people import roster
from quizapp.course.people.courses import Role
from quizapp.exchange.formats import GRADE_FORMATS
from tests.course.classroom import NOW, right, wrong
from tests.exchange.books import parsed
from tests.web.visitor import Visitor

CANVAS = (
    b"Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (11),Homework (12)\n"
    b"    Points Possible,,,,,16.00,16.00\n"
    b"Ada,1,004217,al,A,,3.00\n"
    b'"Stranger, Sam",2,555,ss,A,9.00,\n'
)


def download(visitor, room, kind):
    return visitor.client.get(f"/courses/{room.course.id}/grades.csv?format={kind}").data


def records(content):
    header, *rows = parsed(content)
    return [dict(zip(header, row, strict=True)) for row in rows]


def upload(visitor, room, content):
    file = (io.BytesIO(content), "book.csv")
    return visitor.post(f"/courses/{room.course.id}/export", {"file": file})


def send(visitor, step, **fields):
    form = visitor.page.html.select_one("main form")
    data = {**visitor.page.fields(form), "step": step, **fields}
    if step == "download":
        return visitor.client.post(form["action"], data=data)
    return visitor.post(form["action"], data)


def student_of(room, account):
    return roster.get_student(room.db, room.course, account.id)


def test_follow_through_gives_one_total_on_the_page_and_in_every_export(teacher, room):
    room.edit({"wald-p-value": 10})
    room.place(room.student, "A", student_id="004217")
    work = room.open()
    w = -float(right(work)["w"])  # the wrong sign, which leaves a two-sided p as it was
    marks = room.submit({**right(work), "w": f"{w:.2f}"}).as_try.marking.steps
    assert marks["w"].credit == 0 and marks["p"].credit == 1

    shown = teacher.follow("Gradebook").html.select("table.grades tbody td")[-1].text.strip()
    assert shown == "6.67"
    for kind in GRADE_FORMATS:
        content = download(teacher, room, kind)
        if kind == "xlsx":
            header, row = load_workbook(io.BytesIO(content)).active.values
        else:
            header, *_, row = parsed(content)
        (column,) = (n for n, title in enumerate(header) if title.startswith("Week 1"))
        assert str(row[column]) == shown, kind
    upload(teacher, room, CANVAS)
    send(teacher, "check", **{f"set-{room.set.id}": "5"})
    assert parsed(send(teacher, "download").data)[2][5] == shown


def test_overrides_excusals_and_categories_are_exported_as_the_page_shows_them(teacher, room):
    staff, exam = room.staff(), room.publish("Exam", {"t-test": 10})
    homework = categories.save_category(room.db, staff, "Homework", "25", "0", NOW)
    exams = categories.save_category(room.db, staff, "Exams", "75", "0", NOW)
    categories.place_sets(room.db, staff, {room.set.id: homework.id, exam.id: exams.id}, NOW)
    ada, bo = student_of(room, room.student), student_of(room, room.enrol("Bo"))
    room.submit(right(room.open()))
    overrides.override(room.db, staff, ada, exam, None, "8", "On paper", NOW)
    overrides.excuse(room.db, staff, bo, exam, "Ill", NOW)

    ada, bo = records(download(teacher, room, "csv"))
    wanted = ["Percent", "Homework (percent)", "Exams (percent)", "Week 1 (out of 16)"]
    assert [ada[name] for name in wanted] == ["69.4", "37.5", "80.0", "6"]
    assert "69.4% 37.5% 80.0% 6 8 overridden" in teacher.follow("Gradebook").text
    assert (ada["Exam (out of 10)"], bo["Exam (out of 10)"], bo[wanted[3]]) == ("8", "EX", "")


def test_what_a_format_cannot_carry_is_said_before_the_download(teacher, room):
    room.place(room.student, student_id="004217")
    room.enrol("Bo")
    overrides.excuse(room.db, room.staff(), student_of(room, room.student), room.set, "Ill", NOW)
    teacher.follow("Gradebook")
    teacher.follow("Export")
    page = teacher.follow("Moodle")
    assert "1 of 2 students" in page.text and "by hand. Ada (ada): Week 1" in page.text
    assert "no student ID. Import a roster that has it. Bo (bo)" in page.text
    assert ",Ada,004217,\n" in teacher.follow("Download for Moodle").source


def test_assistant_exports_only_their_sections(app, room):
    other = room.enrol("Zed", "7")
    room.place(room.student, "A", student_id="004217")
    room.place(other, "B")
    room.submit(wrong())
    room.submit(wrong(), student=other)
    assistant = Visitor(app, room.hire("ta", Role.ASSISTANT, "B"))
    for kind in [*GRADE_FORMATS, "submissions", "steps"]:
        content = download(assistant, room, kind)
        if kind == "xlsx":
            text = str(list(load_workbook(io.BytesIO(content)).active.values))
        else:
            text = content.decode()
        assert "Ada" not in text and "4217" not in text and ("Zed" in text or "#7" in text), kind
    upload(assistant, room, CANVAS)
    assert send(assistant, "download", **{f"set-{room.set.id}": "5"}).data == CANVAS


def test_id_typed_twice_is_noticed_across_sections(app, room):
    room.place(room.student, "A", student_id="004217")
    room.place(room.enrol("Eve", "004217"), "B")
    assistant = Visitor(app, room.hire("ta", Role.ASSISTANT, "B"))
    page = assistant.get(f"/courses/{room.course.id}/export")
    assert "Eve (eve): student ID 004217" in page.text and "Ada" not in page.text
    assert b"004217" not in download(assistant, room, "canvas")


def test_instructor_confirms_the_columns_and_sees_the_unmatched(teacher, room):
    room.place(room.student, student_id="004217")
    room.enrol("Bo")
    room.submit(right(room.open()))
    page = upload(teacher, room, CANVAS)
    assert page.html.select_one("option[selected]").text == "Week 1 (11)"
    assert "Download the filled copy" not in page.text

    page = send(teacher, "check", **{f"set-{room.set.id}": "6"})
    for words in ("Bo (bo)", "row 4, Stranger, Sam (555, ss)", "3.00 becomes 6.00"):
        assert words in page.text
    response = send(teacher, "download")
    assert response.data == CANVAS.replace(b",3.00", b",6.00")
    assert "book_filled.csv" in response.headers["Content-Disposition"]
    assert send(teacher, "columns").html.select_one("option[selected]").text == "Homework (12)"


def test_refused_columns_keep_the_file_and_the_choices(teacher, room):
    exam = room.publish("Exam", {"t-test": 10})
    upload(teacher, room, CANVAS)
    page = send(teacher, "check", **{f"set-{room.set.id}": "6", f"set-{exam.id}": "6"})
    assert page.status == 422 and "cannot both go in" in page.text
    assert len(page.html.select("option[selected]")) == 2
    assert "at least one set" in send(teacher, "check", **{f"set-{exam.id}": "2"}).text
    assert send(teacher, "check", **{f"set-{exam.id}": "6"}).status == 200


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"a,b\n1,2\n", "names alone")])
def test_unusable_upload_names_its_cause(teacher, room, content, cause):
    page = upload(teacher, room, content)
    assert page.status == 422 and cause in page.text


def test_unknown_format_is_not_found(teacher, room):
    for path in ("export?format=csv2", "grades.csv?format=pdf"):
        assert teacher.get(f"/courses/{room.course.id}/{path}").status == 404


def test_every_submission_is_listed_with_its_newest_grade(teacher, room, monkeypatch):
    monkeypatch.setattr(submission_log, "BATCH", 1)
    gone = room.enrol('Muñoz, "Pepe"', "004217")
    room.submit(wrong())
    room.submit(answers := right(room.open()))
    room.submit(wrong(), student=gone)
    room.place(gone, removed_at=NOW)
    with room.db.write() as connection:
        first = connection.execute(select(tables.grade).order_by("id")).mappings().first()
        again = {name: value for name, value in first.items() if name != "id"}
        connection.execute(insert(tables.grade), {**again, "score": 250_000})

    rows = records(download(teacher, room, "submissions"))
    assert [[row[name] for name in ("name", "enrolled", "try", "score")] for row in rows] == [
        ["Ada", "yes", "1", "0.25"],
        ["Ada", "yes", "2", "1"],
        ['Muñoz, "Pepe"', "no", "1", "0"],
    ]
    assert json.loads(rows[1]["answers"]) == answers
    assert (rows[2]["student_id"], rows[2]["problem"]) == ("004217", "wald-p-value")
    assert datetime.fromisoformat(rows[0]["submitted_utc"]).replace(tzinfo=UTC) == NOW


def test_answer_stays_text_unless_it_is_a_number(teacher, room):
    account = room.enrol("=1+1")
    room.submit({"w": "-98.76"}, student=account)
    room.submit({"w": "-98+1"}, student=account)
    rows = records(download(teacher, room, "steps"))
    assert {row["name"] for row in rows} == {"'=1+1"}
    assert [(row["step"], row["answer"], row["verdict"]) for row in rows[:4]] == [
        ("w", "-98.76", "wrong"),
        ("p", "", "blank"),
        ("reject", "", "blank"),
        ("w", "'-98+1", "wrong"),
    ]


def test_total_is_out_of_what_the_page_shows_for_each_student(teacher, room):
    exam, bo = room.publish("Exam", {"t-test": 10}), room.enrol("Bo")
    for account in (room.student, bo):
        room.submit(right(room.open(student=account)), student=account)
    overrides.override(room.db, room.staff(), student_of(room, bo), exam, None, "8", "Paper", NOW)
    shown = [cell.text for cell in teacher.follow("Gradebook").html.select("td.score")]
    rows = records(download(teacher, room, "csv"))
    assert (
        [f"{row['Total']} / {row['Points possible']}" for row in rows]
        == shown
        == ["6 / 16", "14 / 26"]
    )


def test_answers_hold_no_semicolon_at_which_a_spreadsheet_could_split(teacher, room):
    room.submit(wrong(1))
    with room.db.write() as connection:
        connection.execute(tables.submission.update().values(answers={"w": "0;=1+1"}))
    content = download(teacher, room, "submissions")
    assert b";" not in content and json.loads(records(content)[0]["answers"]) == {"w": "0;=1+1"}
