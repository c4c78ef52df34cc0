import codecs
import csv
import io

from quizapp.course.gradebook import gradebook
from quizapp.exchange.grades_csv import grades_csv
from tests.course.classroom import right, wrong


def test_export_keeps_text_as_text_and_tells_zero_from_not_started(room):
    room.publish("=Week 2", {"t-test": "2.5"})
    room.submit(right(room.open()))
    room.submit(wrong(), student=room.enrol('Muñoz, "Pepe"', "004217"))
    room.enrol("=1+1", "@id")

    content = grades_csv(gradebook(room.db, room.course))
    assert content.startswith(codecs.BOM_UTF8)
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert header == [
        *("Name", "Username", "Student ID", "Week 1 (out of 16)", "'=Week 2 (out of 2.5)"),
        *("Total (out of 18.5)", "Percent"),
    ]
    assert rows == [
        ["'=1+1", "'=1+1", "'@id", "", "", "", ""],
        ["Ada", "ada", "", "6", "", "6", "32.4"],
        ['Muñoz, "Pepe"', 'muñoz,"pepe"', "004217", "0", "", "0", "0.0"],
    ]
