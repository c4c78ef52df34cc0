import csv
import hashlib
import io
import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quizapp.course.refusals import Refused
from quizapp.exchange.roster import read_roster
from quizapp.exchange.sheets import MAX_BYTES, MAX_UNPACKED_BYTES, read_table

SAMPLES = Path(__file__).parents[1] / "data" / "rosters"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))["files"]
FIELDS = {
    "name": "name",
    "first_name": "given_name",
    "last_name": "surname",
    "student_id": "student_id",
    "email": "email",
    "username": "login",
    "section": "section",
}


def read(text):
    return read_roster(text.encode()).entries


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_reads_as_expected(name):
    data = (SAMPLES / name).read_bytes()
    assert hashlib.sha256(data).hexdigest() == EXPECTED[name]["sha256"]
    entries = read_roster(data).entries
    assert [
        {key: getattr(one, field) or None for key, field in FIELDS.items()} for one in entries
    ] == [{key: student[key] for key in FIELDS} for student in EXPECTED[name]["students"]]


@pytest.mark.parametrize("seed", range(40))
def test_any_order_spelling_delimiter_and_encoding_reads_alike(seed):
    rng = random.Random(seed)
    people = [("Ka Ho", "Sum", "007"), ("Inés", "Muñoz", "A12"), ("Zoë", "D'Arcy-Page", "99")]
    columns = {
        rng.choice(["Student ID", "student_number", "SID", "ID #"]): [p[2] for p in people],
        rng.choice(["E-Mail", "EMAIL ADDRESS ", "Campus e-mail"]): ["A@x.edu ", "b@x.edu", ""],
        "Grade": ["1,5", "2", ""],
        **rng.choice(
            [
                {"Given name": [p[0] for p in people], "Family Name": [p[1] for p in people]},
                {"Vorname": [p[0] for p in people], "Name": [p[1] for p in people]},
                {"Name": [p[0] for p in people], "Surname": [p[1] for p in people]},
                {"Name (Last, First)": [f"{p[1]}, {p[0]}" for p in people]},
                {"Full name": [f"{p[0]}  {p[1]}" for p in people]},
            ]
        ),
    }
    order = rng.sample(list(columns), len(columns))
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=rng.choice(",;\t"), lineterminator=rng.choice(["\n", "\r\n"])
    )
    writer.writerows([["Class list, autumn"], []] * rng.randint(0, 1))
    writer.writerows([order, *zip(*(columns[heading] for heading in order), strict=True)])
    data = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    assert [(one.name, one.student_id, one.email) for one in read_roster(data).entries] == [
        ("Ka Ho Sum", "007", "a@x.edu"),
        ("Inés Muñoz", "A12", "b@x.edu"),
        ("Zoë D'Arcy-Page", "99", ""),
    ]


def test_canvas_own_number_is_never_the_student_id():
    for text in (
        'Student,ID,SIS Login ID,Section\n"Li, Bo",501,bli,A',
        'Student,ID,Section,Quiz (1)\n    Points Possible,,,10\n"Li, Bo",501,A,3',
    ):
        assert [(one.name, one.student_id) for one in read(text)] == [("Bo Li", "")]


def test_sections_are_split_only_where_they_are_several():
    rows = ["Lecture 1 and Lab A", "Probability and Statistics 1", '"G1, G2, and G3"']
    entries = read("Name,Section\n" + "\n".join(f"P{n},{row}" for n, row in enumerate(rows)))
    assert [one.sections for one in entries] == [
        ("Lecture 1", "Lab A"),
        ("Probability and Statistics 1",),
        ("G1", "G2", "G3"),
    ]


def test_student_listed_once_for_each_section_is_one_student():
    [entry] = read("Name,ID,Section\nBo Li,1,A\nBo Li,1,Lab")
    assert entry.sections == ("A", "Lab")


def test_typed_apostrophes_and_notes_under_the_list_change_nothing():
    [entry] = read("Name,ID\nAl O’Neil,1\nConfidential: for staff only,\nTotal,1")
    assert entry.name == "Al O'Neil"


def test_bare_addresses_are_a_roster():
    entries = read("a@x.edu, B@x.edu\nc@x.edu;")
    assert [(one.name, one.email) for one in entries] == [("", f"{n}@x.edu") for n in "abc"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("Name,Email\n", "no students"),
        ("x,y\n1,2", "Row 1 is not a header"),
        ("Name,Email\nA,a@x.edu\nB,b at x.edu", "Row 3, email address “b at x.edu”"),
        ("Name,ID\nA,1\n\nB,01", "Rows 2 and 4 have the same student ID"),
        ("Name,ID\nA,2.04834E+07", "Row 2, student ID .* rounded"),
        ("Name,ID\nA,1\n,2", "Row 3 has no name"),
        ("Name,ID\nA,1\nLi, Bo,2", "Row 3 has more cells"),
        ('Name,ID\nA,1\n"B,2\nC,3', "Row 3 has a quotation mark"),
        ("A <a@x.edu>\nB <b@x.edu>; Cy Wu", "Row 2: “Cy Wu” has no email"),
        ("PK\x03\x04 broken", "not a workbook"),
    ],
)
def test_unusable_file_is_refused_with_its_row_and_cause(text, message):
    with pytest.raises(Refused, match=message):
        read(text)


def test_files_past_the_limits_are_refused():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (MAX_UNPACKED_BYTES + 1))
    for data, message in [
        (packed.getvalue(), "unpacks"),
        (b"a" * (MAX_BYTES + 1), "larger"),
        (b"a,b\n" * 50_001, "rows"),
    ]:
        with pytest.raises(Refused, match=message):
            read_table(data)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.sampled_from([b"", b"Name,Email\n", b"First;Last;ID\n", b"A <a@x.edu>\n"]),
    st.binary(max_size=40) | st.text('ab1@.,;"<> \t\n\r', max_size=40).map(str.encode),
)
def test_anything_is_read_or_refused(start, rest):
    with suppress(Refused):
        assert all(one.name or one.email for one in read_roster(start + rest).entries)


def test_command_prints_the_same_reading_without_loading_numpy():
    name = "canvas_gradebook.csv"
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "quizapp",
        "roster",
        SAMPLES / name,
        "--json",
    ]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    keys = ("name", "student_id", "email", "username", "section")
    assert list(map(json.loads, result.stdout.splitlines())) == [
        {key: student[key] for key in keys} for student in EXPECTED[name]["students"]
    ]
    assert "numpy" not in result.stderr


@pytest.mark.parametrize(
    "header",
    [
        "Vorname;Name;Matr.-Nr.;E-Mail;Übungsgruppe",
        "Prénom;NOM;N° étudiant;Mél;Groupe TD",
        "Nome;Cognome;Codice identificativo;Indirizzo email;Gruppi",
        "Nome;Apelido;Número de identificação;Endereço de e-mail;Turma",
        "Nombre;Apellido(s);DNI;Correo-e;Sección",
        "Voornaam;Achternaam;ID-nummer;E-mailadres;Groepen",
        "Förnamn;Efternamn;ID-nummer;E-postadress;Grupper",
        "名;姓;学号;电子邮件地址;Group",
        "Imię;Nazwisko;Numer ID;E-mail;Grupy",
        "First Name;Last Name;Student ID #;Email Addr;Sect",
    ],
)
def test_headings_in_other_words_lose_no_column(header):
    [one] = read(f"{header}\nNan;Null;0012;n@x.edu;A\n;;;;")
    assert (one.name, one.student_id, one.email, one.section) == (
        "Nan Null",
        "0012",
        "n@x.edu",
        "A",
    )


def test_canvas_rows_that_are_no_students_are_skipped_in_any_language():
    [one] = read(
        "Estudiante,ID,SIS User ID,SIS Login ID,Sección,Tarea (12)\n    Puntos posibles,,,,,10\n"
        f'"Núñez, Iñigo",771,004217,inunez,G1,3\n"prueba, Estudiante de",9,,{"0a1b" * 10},G1,'
    )
    assert (one.name, one.student_id, one.section) == ("Iñigo Núñez", "004217", "G1")
