"""Making papers and typing them in, through the pages."""

import subprocess
import sys

import pytest
from sqlalchemy import update

from quizapp.course import tables
from quizapp.course.paper import batches, papers
from quizapp.course.people.courses import Role
from quizapp.course.problem_sets import sets
from quizapp.exchange import printing
from tests.course.classroom import NOW
from tests.course.printing import key_to, print_papers, type_in
from tests.course.test_insight import one_tailed
from tests.web.visitor import Visitor

FILES = ["papers", "tables", "keys", "solutions"]


@pytest.fixture
def place(room):
    return f"/courses/{room.course.id}/sets/{room.set.id}"


def boxes(room, number):
    return {
        f"answer-{item.id}-{step}": text
        for item, answers in zip(room.set.items, key_to(room, room.set, number), strict=True)
        for step, text in answers.items()
    }


def test_an_unreadable_answer_is_mended_or_confirmed_and_nothing_is_lost(room, teacher, place):
    print_papers(room, room.set, 1)
    teacher.get(f"{place}/scripts")
    teacher.press("Open the paper", {"student": "ada", "paper": "1"})
    assert "Tick this if the paper is blank" in teacher.press("Save and mark").text

    p = f"{room.set.items[0].id}-p"
    typed = {**boxes(room, 1), f"answer-{p}": "1.94"}
    page = teacher.press("Save and mark", typed)
    assert (page.status, room.count(tables.submission)) == (422, 0)
    assert page.html.select_one("[autofocus]")["name"] == f"answer-{p}"
    assert {f"answer-{name}": text for name, text in page.answers.items()} == typed
    assert "Saved paper 1 for Ada" in teacher.press("Save and mark", {f"written-{p}": "yes"}).text
    assert room.open().tries[0].marking.steps["p"].credit == 0
    teacher.follow("Ada")
    assert teacher.press("Save and mark").status == 200
    assert room.count(tables.submission) == 2
    review = teacher.get(f"{place}/scripts/{room.student.id}").html.select_one(".script a")["href"]
    assert "Could not be read, so left out" in teacher.get(review).text


def test_a_changed_number_keeps_the_answers_and_waits_to_be_saved(room, teacher, place):
    print_papers(room, room.set, 2)
    teacher.get(f"{place}/scripts/{room.student.id}")
    teacher.press("Open the paper", {"paper": "1"})
    page = teacher.press("Change the number", {**boxes(room, 2), "paper": "9"})
    assert "no paper 9" in page.text
    assert "not saved yet" in teacher.press("Change the number", {"paper": "2"}).text
    assert room.count(tables.submission) == 0
    assert "paper 2 for Ada: 16 of 16 points" in teacher.press("Save and mark").text


def in_two_orders(room, problems):
    """A draft set whose papers 1 and 2 hold its two problems the opposite way round."""
    exam = room.draft("Exam", dict.fromkeys(problems, 5))
    print_papers(room, exam, 2)
    second = update(tables.paper).filter_by(set_id=exam.id, number=2, position=0)
    with room.db.write() as connection:
        connection.execute(second.values(position=2))
    return exam, f"/courses/{room.course.id}/sets/{exam.id}/scripts/{room.student.id}"


@pytest.mark.parametrize("saved", [False, True])
def test_answers_copied_under_the_wrong_number_keep_their_places(room, teacher, saved):
    exam, entry = in_two_orders(room, ["bernoulli-se", "z-cutoff"])
    written = [text for answers in key_to(room, exam, 2) for text in answers.values()]
    names = [f"answer-{name}" for name in teacher.get(f"{entry}?paper=1").answers]
    copied = dict(zip(names, written, strict=True))
    if saved:
        texts = iter(written)
        type_in(room, exam, 1, [{s: next(texts) for s in each} for each in key_to(room, exam, 1)])
        page = teacher.get(f"{entry}?paper=2")
    else:
        page = teacher.press("Change the number", {**copied, "paper": "2"})
    assert "Check each box" in page.text
    assert "paper 2 for Ada: 10 of 10 points" in teacher.press("Save and mark").text


def test_answers_that_could_not_have_been_copied_in_order_stay_with_their_problems(room, teacher):
    exam, entry = in_two_orders(room, ["bernoulli-se", "t-test"])
    type_in(room, exam, 1, key_to(room, exam, 2)[::-1])
    teacher.get(f"{entry}?paper=2")
    assert "paper 2 for Ada: 10 of 10 points" in teacher.press("Save and mark").text


def test_staff_hear_what_the_exam_room_needs_before_they_print(room, teacher, place):
    text = teacher.get(f"{place}/papers").text
    assert "One-sample t test needs software or a statistical calculator" in text
    assert "Wald" not in text
    print_papers(room, room.set, 1)
    assert "need statistical tables" in teacher.get(f"{place}/papers").text


def test_a_marker_has_a_batchs_answers_only_once_it_has_been_sat(app, room, place):
    marker = Visitor(app, room.hire("Mo", Role.MARKER))
    exam, resit = (print_papers(room, room.set, 2, FILES) for _ in range(2))

    def files(batch):
        paths = {kind: f"{place}/papers/{batch.id}/{kind}.pdf" for kind in FILES}
        given = [kind for kind in FILES if marker.client.get(paths[kind]).status_code == 200]
        page = marker.get(f"{place}/papers")
        assert [kind for kind in FILES if paths[kind] in page.source] == given
        return given

    assert files(exam) == ["papers", "tables"]
    type_in(room, room.set, 2, [{}, {}])
    assert (files(exam), files(resit)) == (FILES, ["papers", "tables"])


def test_a_second_typist_is_told_and_can_replace_the_first(room, teacher, place):
    print_papers(room, room.set, 1)
    teacher.get(f"{place}/scripts/{room.student.id}?paper=1")
    type_in(room, room.set, 1, [{}, {}])
    assert "Save again to replace" in teacher.press("Save and mark", boxes(room, 1)).text
    assert "16 of 16" in teacher.press("Save and mark").text


def test_a_student_sees_only_their_typed_paper(app, room, teacher, place):
    room.edit(on_paper=True)
    print_papers(room, room.set, 1)
    ada, item = Visitor(app, room.student), f"{place}/items/{room.set.items[0].id}"
    assert "once staff have typed them in" in ada.get(item).text
    type_in(room, room.set, 1, [{"w": "98765"}, {}])
    wald, t_test = key_to(room, room.set, 1)
    type_in(room, room.set, 1, [{**wald, "reject": wald["reject"][0].upper()}, t_test])
    assert "Paper 1" in ada.get(place).text
    page = ada.get(item)
    assert "Your answers scored 100%" in page.text
    assert "98765" not in page.source
    assert page.answers["reject"] == wald["reject"]
    teacher.get(f"{place}/scripts/{room.student.id}")
    assert "correction 1: 100%" in teacher.follow("Scored 100%: see the marking").text


def test_a_paper_in_a_draft_set_is_hidden_from_its_student(app, room):
    print_papers(room, room.set, 1)
    slip = one_tailed(papers.numbered(room.db, room.set, "1").problems[1])
    type_in(room, room.set, 1, [{}, slip])
    work = room.open(1)
    ada, variant = Visitor(app, room.student), f"/variants/{work.id}"
    assert variant in ada.get("/progress").source
    sets.unpublish(room.db, room.set, NOW)
    assert ada.get(variant).status == 404
    assert variant not in ada.get("/progress").source
    assert work.variant.problem.mistakes["one_tail"].title not in ada.page.text


def test_a_child_that_dies_is_seen_and_run_again_on_the_same_data(
    room, teacher, place, monkeypatch
):
    before = papers.stored(room.db, room.set, (batch := print_papers(room, room.set, 2)).numbers)
    with monkeypatch.context() as patch:
        popen, dying = subprocess.Popen, [sys.executable, "-c", "raise SystemExit(9)"]
        patch.setattr(subprocess, "Popen", lambda _, **options: popen(dying, **options))
        printing.start(room.db, batches.rerun(room.db, room.staff(), batch, NOW)).join()
    assert "stopped with status 9" in teacher.get(f"{place}/papers").text

    printing.start(room.db, batches.rerun(room.db, room.staff(), batch, NOW)).join()
    assert teacher.client.get(f"{place}/papers/{batch.id}/papers.pdf").data.startswith(b"%PDF-")
    after = papers.stored(room.db, room.set, batch.numbers)
    givens = [
        [p.variant.given_json() for x in each for p in x.problems] for each in (before, after)
    ]
    assert givens[0] == givens[1]
