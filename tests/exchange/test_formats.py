import codecs
import io
from dataclasses import replace

import pytest
from openpyxl import load_workbook

from quizapp.exchange.formats import GRADE_FORMATS, LMS_FORMATS
from quizapp.exchange.identity import Directory
from quizapp.exchange.spreadsheet import as_text
from tests.exchange.books import book_of, cases, exported, joined, parsed, rostered

JOSE = rostered(
    "José García López",
    *("004217", "jgarcia", "jg@example.edu", ("A", "Lab 1")),
    given_name="José",
    surname="García López",
)
MEI = rostered("Mei Chen", "20483391", "mchen", "mc@example.edu", ("B",))
BOOK = book_of((JOSE, 7.25, "excused"), (MEI, 0, None))


def workbook(book):
    return list(load_workbook(io.BytesIO(exported("xlsx", book).content)).active.iter_rows())


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", " =1", "＝1", "-"])
def test_formula_is_made_text(text):
    assert as_text(text) == "'" + text


@pytest.mark.parametrize("text", ["-1.5", "-.5", "+3", "-2.5E-4", "-0,5", "a=1", "004217", ""])
def test_number_or_plain_text_is_left_alone(text):
    assert as_text(text) == text


def test_csv_tells_zero_not_started_and_excused_apart():
    content = exported("csv", BOOK).content
    assert content.startswith(codecs.BOM_UTF8)
    header, jose, mei = map(",".join, parsed(content))
    assert header == (
        "Name,Username,Student ID,Quiz 1 (out of 10),Quiz 2 (out of 10),Total,Percent,"
        "Points possible,Email,Sections,Identified by"
    )
    assert jose == "José García López,,004217,7.25,EX,7.25,72.5,10,jg@example.edu,A; Lab 1,roster"
    assert mei.startswith("Mei Chen,,20483391,0,,0,0.0,20,")


def test_xlsx_tells_zero_not_started_and_excused_apart():
    header, jose, mei = ([cell.value for cell in row] for row in workbook(BOOK))
    assert header == parsed(exported("csv", BOOK).content)[0]
    assert jose[2:8] == ["004217", 7.25, "EX", 7.25, 72.5, 10]
    assert mei[2:8] == ["20483391", 0, None, 0, 0, 20]


@pytest.mark.parametrize("kind", GRADE_FORMATS)
def test_formula_stays_text_in_every_format(kind):
    student = rostered("=1+1", "=2+2", "=3+3", "=4@4", ("=5+5",))
    book = book_of((student, 1), sets=[("=6+6", 10)])
    if kind == "xlsx":
        cells = [cell for row in workbook(book) for cell in row]
        assert {cell.data_type for cell in cells if "=" in str(cell.value)} == {"s"}
        assert "=1+1" in [cell.value for cell in cells]
    else:
        cells = [cell for row in parsed(exported(kind, book).content) for cell in row]
        assert {cell[0] for cell in cells if "=" in cell} <= {"'", "#"}
        assert any("=6+6" in cell for cell in cells)


@pytest.mark.parametrize("kind", GRADE_FORMATS)
def test_400_enrolled_gives_400_rows(kind):
    students = [rostered(f"S {n}", f"{n:06}", f"s{n}", f"s{n}@example.edu") for n in range(400)]
    book = book_of(*((student, None, None) for student in students))
    rows = workbook(book) if kind == "xlsx" else parsed(exported(kind, book).content)
    assert len(rows) == 400 + (2 if kind == "canvas" else 1)


def test_canvas_layout_leaves_its_own_id_empty():
    export = exported("canvas", BOOK)
    assert export.content.decode() == (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1,Quiz 2\n"
        "    Points Possible,,,,,10,10\n"
        '"García López, José",,004217,jgarcia,A and Lab 1,7.25,EX\n'
        '"Chen, Mei",,20483391,mchen,B,0,\n'
    )
    assert any("a blank clears a grade" in note.text for note in export.notes)


def test_canvas_titles_that_it_would_misread_are_renamed():
    titles = ["Final Grade quiz", "Exam (2026)", "Exam [2026]", "Section", "Override Status"]
    export = exported("canvas", book_of(sets=[(title, 1) for title in titles]))
    renamed = "Final-Grade quiz,Exam [2026]*,Exam [2026],Section (set),Override-Status"
    assert parsed(export.content)[0][5:] == renamed.split(",")
    assert len(cases(export, "renamed")) == 4


def test_no_student_can_pose_as_canvas_row_of_maxima():
    export = exported("canvas", book_of((joined("Points Possible Jr", "p"), 1, 1)))
    assert export.content.count(b"Points Possible") == 1


def test_canvas_goes_by_name_only_where_it_is_unique():
    students = [rostered("Al Lone"), rostered("Mei Chen"), MEI]
    export = exported("canvas", book_of(*((student, 1, 1) for student in students)))
    assert [row[0] for row in parsed(export.content)[2:]] == ["Lone, Al", "Chen, Mei"]
    assert cases(export, "exact name") == ["Al Lone"]
    assert cases(export, "left out") == ["Mei Chen"]


def test_moodle_gets_only_numbers_in_range():
    export = exported("moodle", book_of((JOSE, 7.25, "excused"), (MEI, 0, 11)))
    assert export.content.decode() == (
        "First name,Last name,Email address,Quiz 1 (out of 10),Quiz 2 (out of 10)\n"
        "José,García López,jg@example.edu,7.25,\n"
        "Mei,Chen,mc@example.edu,0,10\n"
    )
    assert cases(export, "cut to full marks") == ["Mei Chen (20483391): 11 in Quiz 2"]


def test_moodle_matches_on_the_key_that_most_have():
    book = book_of((MEI, 1, 1), (joined("Bo Li", "bo", "007"), 1, 1), (joined("Cy", "cy"), 1, 1))
    export = exported("moodle", book)
    assert [row[2] for row in parsed(export.content)] == ["ID number", "20483391", "007"]
    assert cases(export, "no student ID") == ["Cy (cy)"]


def test_blackboard_quotes_every_field_and_names_no_column_number():
    export = exported("blackboard", book_of((JOSE, 0, None), sets=[("A |731", 10), ("B", "2.5")]))
    assert export.content.decode() == (
        '"Last Name","First Name","Username","Student ID",'
        '"A /731 [Total Pts: 10 Score]","B [Total Pts: 2.5 Score]"\r\n'
        '"García López","José","jgarcia","004217","0",""\r\n'
    )
    assert any("text column" in note.text for note in export.notes)


def test_brightspace_has_marked_keys_and_no_names():
    assert exported("brightspace", BOOK).content.decode() == (
        "OrgDefinedId,Username,Quiz 1 Points Grade,Quiz 2 Points Grade,End-of-Line Indicator\r\n"
        "#004217,#jgarcia,7.25,,#\r\n"
        "#20483391,#mchen,0,,#\r\n"
    )


def test_brightspace_leaves_out_a_key_that_some_lack():
    export = exported("brightspace", book_of((MEI, 1, 2), (rostered("Bo", login="bo"), 3, 4)))
    assert [row[0] for row in parsed(export.content)] == ["Username", "#mchen", "#bo"]


@pytest.mark.parametrize("kind", ["moodle", "blackboard", "brightspace"])
def test_format_reports_excusals_and_students_that_it_cannot_carry(kind):
    export = exported(kind, book_of((JOSE, 1, "excused"), (rostered("No Key"), 1, 1)))
    assert cases(export, "excused") == ["José García López (004217): Quiz 2"]
    assert cases(export, "left out") == ["No Key"]
    assert len(parsed(export.content)) == 2 and export.students == 1


@pytest.mark.parametrize("kind", LMS_FORMATS)
@pytest.mark.parametrize("student_id", ["004217", "4217"])
def test_typed_identifier_never_takes_a_rostered_students_place(kind, student_id):
    jose = rostered("José García", "004217", "jg@example.edu", "jg@example.edu")
    eve = joined("Eve", "JG@example.edu", student_id)
    export = exported(kind, book_of((eve, 9, 9), (jose, 1, 2)))
    assert export.students == 1 and "9" not in export.content.decode()
    assert cases(export, "same identifier")[0].startswith("Eve")


@pytest.mark.parametrize("kind", LMS_FORMATS)
def test_typed_identifiers_are_reported(kind):
    export = exported(kind, book_of((joined("Bo Li", "bo", "007"), 1, 1)))
    assert export.students == 1 and cases(export, "typed their own")[0].startswith("Bo Li: ")


@pytest.mark.parametrize(("kind", "rows"), [("canvas", 0), ("brightspace", 0), ("csv", 2)])
def test_two_who_typed_one_id_are_both_reported(kind, rows):
    book = book_of((joined("A", "a", "7"), 1, 1), (joined("B", "b", "007"), 2, 2))
    export = exported(kind, book)
    assert export.students == rows
    assert cases(export, "another student") == ["A (a): student ID 7", "B (b): student ID 007"]


@pytest.mark.parametrize("kind", GRADE_FORMATS)
def test_unmarked_answers_are_reported(kind):
    book = book_of((MEI, 1, 1))
    book.lines[0].scores.pending.add(1)
    assert cases(exported(kind, book), "await marking") == ["Quiz 2: 1 of the students"]


@pytest.mark.parametrize(
    ("text", "safe"),
    [("a;=1+1", "a;'=1+1"), ("a\n@b", "a\n'@b"), ('a;"=1', "a;'\"=1"), ("1;-2", "1;-2")],
)
def test_formula_stays_text_where_a_spreadsheet_splits_at_semicolons(text, safe):
    assert as_text(text) == safe


@pytest.mark.parametrize("kind", ["canvas", "blackboard"])
def test_username_chosen_here_is_not_sent_as_a_rostered_students(kind):
    mei = rostered("Mei Chen", "20483391", email="mchen@example.edu")
    export = exported(kind, book_of((joined("Eve", "mchen"), 7.77, 1), (mei, 1, 1)))
    assert b"7.77" not in export.content
    assert cases(export, "same identifier") == ["Eve (mchen): username mchen"]


@pytest.mark.parametrize("kind", LMS_FORMATS)
@pytest.mark.parametrize(("waiting", "sent"), [(False, 0), (True, 1)])
def test_removed_student_keeps_their_identifiers_unless_they_never_came(kind, waiting, sent):
    eve, gone = joined("Eve", "mchen", "20483391"), replace(MEI, removed=True, waiting=waiting)
    assert GRADE_FORMATS[kind](book_of((eve, 9, 9)), Directory([eve, gone])).students == sent


def test_canvas_cannot_fall_back_on_a_classmates_name_that_was_typed():
    export = exported("canvas", book_of((joined("Mei Chen", "eve"), 9, 9), (MEI, 1, 1)))
    assert [row[0] for row in parsed(export.content)[2:]] == ["Chen, Mei (eve)", "Chen, Mei"]
