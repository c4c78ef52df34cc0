import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizapp.course.refusals import Refused
from quizapp.engine import population
from quizapp.exchange.data_sets import read_data_set
from tests.engine.sketches import seeded

EXPECTED = {"Größe": [1.5, 1234.25, None, -2], "Age": [20, 21, 22, 23]}


def columns(text, encoding="utf-8"):
    found = read_data_set(text.encode(encoding)).columns
    return {h: [None if math.isnan(v) else v for v in values] for h, values in found.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Größe,Age\n1.5,20\n1234.25,21\n,22\n-2,23\n",
        'Name, Größe ,Age,\r\nA,1.5,20,\r\nB,"1,234.25",21,\r\n\r\nC,NA,22,\r\nD,-2,23,\r\n,,,\r\n',
        "Survey of 2026;;\n;;\nGröße;Name;Age\n1,5;A;20\n1.234,25;B;21\n-;C;22\n-2;D;23",
        "Our class\nGröße\tAge\n1,5\t20\n1 234,25\t21\n\t22\n-2,0\t23\n",
        'Größe,Age\n"1,5",20\n"1234,25",21\nn/a,22\n-2,23\n',
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(text, encoding):
    assert columns(text, encoding) == EXPECTED


def test_one_column_may_have_decimal_commas():
    assert columns("Height\n1,5\n2,25\n3\n4,5\n") == {"Height": [1.5, 2.25, 3, 4.5]}


def test_a_first_row_of_blanks_is_not_taken_for_the_headings():
    assert columns("Name,x\nA,NA\nB,1\nC,2\nD,3\n") == {"x": [None, 1, 2, 3]}


def test_what_is_left_out_is_named():
    notes = read_data_set(b"Title\nName,x\nA,1\nB,2\nC,3\nD,4\n").notes
    assert "row 2" in notes[0]
    assert "“Name” is left out" in notes[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,2\n3,4\n5,6\n7,8\n9,1O\n", "Row 6 has “1O” under “y”"),
        ("x,y\n1,2\n3,4\n5,6,5\n7,8\n", "Row 4 has more cells"),
        ("x;y\n1.5;2\n3,5;4\n5;6\n7;8\n", "mixes decimal"),
        ("x;y\n1.250;2\n3.500;4\n5;6\n7;8\n", "could be in thousands"),
        ("1,2\n3,4\n5,6\n7,8\n9,1\n", "Put a heading"),
        ("x,x\n1,2\n3,4\n5,6\n7,8\n", "Two columns"),
        ("a,b\nc,d\n", "No column holds numbers"),
        (",,\n,,\n", "No column holds numbers"),
        ("x,y\n1,2\n", "at least 4 rows"),
        ("x,y\n1e999,2\n3,4\n5,6\n7,8\n", "too large"),
        ("a,b,c,d,e\n" + "1,2,3,4,5\n" * 20_001, "100,000 values"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unusable_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refused, match=cause):
        columns(text)


@seeded
@given(st.text('ab"\\\x7f1.,;-e \n\n', max_size=60))
def test_any_text_is_refused_or_becomes_a_data_set(text):
    try:
        found = read_data_set(f"{text}\n1;2\n3;4\n5;6\n7;8".encode()).columns
    except Refused:
        return
    assert population.read(population.as_toml(found)).keys() == found.keys()
