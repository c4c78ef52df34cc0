import codecs
import csv
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quizapp.course.refusals import Refused
from quizapp.exchange.filling import fill, named_plan, suggested
from quizapp.exchange.lms_gradebook import MAX_BYTES, LmsGradebook
from tests.exchange.books import book_of, cases, directory_of, exported, joined, parsed, rostered

SAMPLES = Path(__file__).parents[1] / "data" / "rosters"
JOSE = rostered("José García López", "00412345", "jgarcia", "jgarcia@example.edu")
MEI = rostered("Mei Ling Chen", "20483391", "mchen", "mchen@example.edu")
ANAIS = rostered("Anaïs Müller", "20480932", "amuller", "amuller@example.edu")
CANVAS = "canvas_gradebook.csv"


def sample(name):
    return (SAMPLES / name).read_bytes()


def filled(data, *rows, pairs=(), **more):
    sheet, book = LmsGradebook(data), book_of(*rows, **more)
    plan = named_plan(sheet, book.sets, pairs) if pairs else suggested(sheet, book.sets)
    return fill(sheet, plan, book, directory_of(book))


@pytest.mark.parametrize(
    ("name", "headings"),
    [
        (CANVAS, ["Quiz 1 (88101)", "Quiz 2 (88102)"]),
        ("moodle_grades.csv", ["Quiz: Quiz 1 (Real)", "Quiz: Quiz 2 (Real)"]),
        ("blackboard_gradecenter.xls", ["Quiz 1 [Total Pts: 10 Score] |731045"]),
        ("brightspace_grades.csv", ["Quiz 1 Points Grade <Numeric MaxPoints:10>"]),
    ],
)
def test_only_assignments_are_offered_and_each_is_paired_by_title(name, headings):
    sheet = LmsGradebook(sample(name))
    assert [column.heading for column in sheet.columns] == headings
    assert suggested(sheet, book_of().sets) == dict(enumerate(sheet.columns))


@pytest.mark.parametrize(
    ("name", "codec", "column", "old", "new"),
    [
        (CANVAS, "utf-8", "Quiz 1", "01,7.25,", "01,6.50,"),
        ("moodle_grades.csv", "utf-8", "Quiz 1", "edu,7.25,", "edu,6.50,"),
        ("blackboard_gradecenter.xls", "utf-16-le", "Quiz 1", '5"\t"7.25"', '5"\t"6.50"'),
        ("brightspace_grades.csv", "utf-8", "Quiz 1", "edu,7.25,", "edu,6.50,"),
        ("excel_semicolon_cp1252.csv", "cp1252", "Points", ";7,25", ";6,50"),
    ],
)
def test_gradebook_comes_back_with_only_the_grade_changed(name, codec, column, old, new):
    data, absent = sample(name), rostered("Not There", "1", "nt")
    rows = (JOSE, 6.5, None), (MEI, None, None), (absent, 1, 1)
    export = filled(data, *rows, pairs=[("quiz 1", column)])
    assert export.content == data.replace(old.encode(codec), new.encode(codec)) != data
    assert cases(export, "no row in the file") == ["Not There (1)"]
    strangers = cases(export, "match none")
    assert len(strangers) == (5 if name == CANVAS else 4) and "Müller" in strangers[0]
    assert len(cases(export, "replaced")) == 1 and "Mei" in cases(export, "not started")[0]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("delimiter", ",;\t:")
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_id_keeps_its_zeros_in_any_encoding_and_delimiter(codec, delimiter, ending):
    def file(grade):
        lines = ["\ufeffName|ID number|Quiz 1|Note", f'Zoë|004217|{grade}|"a ""b""\nc"', "Al|5||x"]
        return ending.join(lines).replace("|", delimiter).encode(codec)

    assert filled(file(""), (rostered("Zoë", "004217"), 0, None)).content == file("0.00")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text('ab ,";\n', max_size=6), min_size=1, max_size=5), st.booleans())
def test_other_cells_survive_whatever_they_hold(remarks, quoted):
    rows = [["Student ID", "Remark", "Quiz 1"]]
    rows += [[f"0{n}", f"x{remark}", ""] for n, remark in enumerate(remarks, 1)]
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL).writerows(rows)
    rows[-1][2] = "2.00"
    export = filled(text.getvalue().encode(), (rostered("A", rows[-1][0]), 2, None))
    assert parsed(export.content) == rows


@pytest.mark.parametrize("kind", ["canvas", "moodle", "blackboard", "brightspace"])
def test_our_own_export_can_be_filled_in(kind):
    blank = exported(kind, book_of((JOSE, None, None))).content
    row = parsed(filled(blank, (JOSE, 1, 2.5)).content)[-1]
    assert ",1.00,2.50" in ",".join(row)


def test_excusal_is_written_for_canvas_and_never_overwritten():
    export = filled(sample(CANVAS), (MEI, "excused", 8), (ANAIS, 10, 4))
    rows = parsed(export.content)
    assert (rows[3][5:7], rows[5][5:7]) == (["EX", "8.00"], ["10.00", "EX"])
    assert cases(export, "excused there") == ["Anaïs Müller (20480932): Quiz 2, EX"]


def test_excusal_is_reported_where_it_would_stop_the_import():
    export = filled(sample("moodle_grades.csv"), (MEI, "excused", 8))
    assert export.content == sample("moodle_grades.csv")
    assert cases(export, "cannot say") == ["Mei Ling Chen (20483391): Quiz 1"]


def test_different_maximum_is_reported():
    export = filled(sample(CANVAS), (MEI, 12), sets=[("Quiz 1", 16)])
    assert cases(export, "not scaled") == ["Quiz 1 (88101) is out of 10.00, and Quiz 1 out of 16"]
    assert len(cases(export, "above the maximum")) == 1


@pytest.mark.parametrize(
    "students",
    [
        [joined("Mei Chen", "a", "20483391"), joined("Mei Chen", "b", "20483391")],
        [joined("Mei Chen", "mchen"), joined("Mei Chen", "b", "20483391")],
        [joined("Eve Other", "eve", "20483391")],
        [joined("Mei Chen", "mchen", "999")],
        [rostered("Mei Chen", "20483391", "jgarcia")],
        [rostered("Mei Chen", "20483391"), rostered("Mei Chen", login="mchen")],
    ],
)
def test_doubtful_match_is_never_guessed(students):
    export = filled(sample(CANVAS), *((student, 1, 1) for student in students))
    assert export.content == sample(CANVAS)
    assert len(cases(export, "in doubt")) == len(students)


def test_name_or_canvas_own_number_is_no_match():
    export = filled(sample(CANVAS), (rostered("Chen, Mei Ling", "50311"), 1, 1))
    assert export.content == sample(CANVAS) and export.students == 0


def test_roster_outranks_a_typed_id():
    export = filled(sample(CANVAS), (joined("Mei Chen", "eve", "20483391"), 1, 1), (MEI, 2, 2))
    assert parsed(export.content)[3][5:7] == ["2.00", "2.00"]
    assert cases(export, "in doubt") == ["Mei Chen (eve): another student has the same student ID"]


def test_row_filled_by_a_typed_id_is_reported():
    export = filled(sample(CANVAS), (joined("Jose Garcia", "pepe", "412345"), 1, 1))
    assert parsed(export.content)[4][2:6] == ["00412345", "jgarcia", "STAT 101-01", "1.00"]
    assert "García López, José" in cases(export, "typed their own")[0]


def test_rostered_ids_that_differ_in_zeros_are_different_students():
    rows = (rostered("A", "4217"), 1, None), (rostered("B", "004217"), 2, None)
    export = filled(b"Student ID,Quiz 1\n004217,\n4217\n", *rows)
    assert export.content == b"Student ID,Quiz 1\n004217,2.00\n4217,1.00\n"


def test_translated_headings_match_by_email():
    data = b"Vorname;E-Mail-Adresse;Test: Quiz 1 (Punkte)\nMei;MCHEN@example.edu;-\n"
    export = filled(data, (MEI, 1, None), pairs=[("Quiz 1", "Test: Quiz 1 (Punkte)")])
    assert export.content == data.replace(b";-", b";1.00")


def test_name_in_the_file_cannot_run_as_a_formula():
    export = filled(b"Name,Username,Quiz 1,Late\n=1+1,mchen,-,-2\n", (MEI, 1, None))
    assert export.content == b"Name,Username,Quiz 1,Late\n'=1+1,mchen,1.00,-2\n"


def test_title_shared_by_two_columns_is_not_suggested():
    sheet = LmsGradebook(b"Username,Quiz 1 (1),Quiz 1 (2)\nmchen,,\n")
    assert suggested(sheet, book_of().sets) == {}


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([("Quiz 1", "Quiz 1"), ("Quiz 2", "Quiz 1")], "cannot both go in"),
        ([("Quiz 1", "Quiz 1"), ("Quiz 1", "Quiz 2")], "two columns"),
        ([("Quiz 1", "SIS User ID")], "one column of grades"),
        ([("Quiz 9", "Quiz 1")], "one published set"),
    ],
)
def test_impossible_pairing_is_refused(pairs, cause):
    with pytest.raises(Refused, match=cause):
        filled(sample(CANVAS), pairs=pairs)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (codecs.BOM_UTF8 + b"Name,Quiz 1\nAda,1\n", "names alone"),
        (b"Name,Username\nAda,ada\n", "no column for a grade"),
        (b"Username\nada\n", "no column for a grade"),
        (b"PK\x03\x04", "workbook"),
        (b'Username,Quiz\n"ada,1\n', "Row 2"),
        (b"Username" + b",q" * 500, "500 columns"),
        (b"x" * (MAX_BYTES + 1), "2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refused, match=cause):
        LmsGradebook(data)


def test_username_chosen_here_does_not_fill_a_rostered_students_row():
    data = b"Name,Username,Quiz 1\nMei Chen,mchen,\n"
    mei = rostered("Mei Chen", email="mchen@example.edu")
    export = filled(data, (joined("Eve Chen", "mchen"), 9, None), (mei, 1, None))
    assert export.content == data and len(cases(export, "in doubt")) == 1


def test_heading_of_any_length_is_read_or_refused():
    spaced = b"Username,Quiz" + b" " * 900 + b"1\nmchen,\n"
    assert filled(spaced, (MEI, 1, None)).content.endswith(b"mchen,1.00\n")
    with pytest.raises(Refused, match="heading"):
        LmsGradebook(b"Username," + b"x" * 1001 + b"\nmchen,\n")
