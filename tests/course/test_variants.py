from dataclasses import replace

import pytest

from quizapp.course import tables
from quizapp.course.answering import variants
from quizapp.course.answering.variants import new_practice, open_item, resume_practice
from quizapp.course.answering.work import own_work
from quizapp.course.refusals import NotFound, Refused
from quizapp.engine import bank, display
from tests.course.classroom import NOW, race, right


def draw_from_seeds(monkeypatch, seeds):
    seeds = iter(seeds)
    monkeypatch.setattr(variants.secrets, "randbits", lambda _: next(seeds))


def practice_givens(room):
    variant_id = new_practice(room.db, room.student, "wald-p-value", NOW)
    return own_work(room.db, room.student, variant_id).variant.given_json()


def test_opening_in_several_tabs_at_once_draws_each_item_once(room):
    ids = race(lambda n: open_item(room.db, room.student, room.set, room.set.items[n % 2], NOW))
    assert ids == [room.open(0).id, room.open(1).id] * 4
    assert (room.count(tables.attempt), room.count(tables.variant)) == (1, 2)


def test_each_student_gets_their_own_numbers(room):
    theirs = room.open(1, room.enrol("Bo")).variant.given_json()
    assert room.open(1).variant.given_json()["x"] != theirs["x"]


def test_practice_resumes_until_another_variant_is_asked_for(room):
    first = resume_practice(room.db, room.student, "t-test", NOW)
    assert resume_practice(room.db, room.student, "t-test", NOW) == first
    second = new_practice(room.db, room.student, "t-test", NOW)
    assert resume_practice(room.db, room.student, "t-test", NOW) == second != first


def test_practice_never_hands_out_a_graded_variant(room, monkeypatch):
    draw_from_seeds(monkeypatch, [1, 1, 1, 2] + [1] * variants.MAX_SEARCH)
    graded = room.open().variant.given_json()
    assert practice_givens(room) != graded
    with pytest.raises(Refused):
        practice_givens(room)


def test_graded_variant_is_not_one_already_practised(room, monkeypatch):
    draw_from_seeds(monkeypatch, [1, 1, 2])
    assert practice_givens(room) != room.open().variant.given_json()


def test_problem_is_named_by_id_and_never_by_path(room, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(bank.entries()["t-test"].source, encoding="utf-8")
    with pytest.raises(NotFound):
        resume_practice(room.db, room.student, str(file), NOW)


def test_editing_the_bank_and_the_set_changes_nothing_issued(room, monkeypatch):
    before = room.open()
    entry = bank.entries()["wald-p-value"]
    source = entry.source.replace('"(estimate - theta0) / se"', '"(estimate - theta0) / se * 1.3"')
    edited = {**bank.entries(), entry.id: replace(entry, source=source)}
    monkeypatch.setattr(bank, "entries", lambda: edited)
    room.edit(tries=5)

    after = room.open()
    assert display.statement_html(after.variant) == display.statement_html(before.variant)
    assert room.submit(right(before)).work.earned == 6
    assert room.open(student=room.enrol("Bo")).revision == before.revision
    assert room.draft("Week 2", {entry.id: 1}).items[0].revision != before.revision
