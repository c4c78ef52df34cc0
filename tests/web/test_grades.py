"""The gradebook's pages, as staff and students use them."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from scipy.stats import norm
from sqlalchemy import insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering.dealing import deal
from quizapp.course.answering.variants import retry
from quizapp.course.grades.categories import list_categories
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.people.courses import Role
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problem_sets.sets import get_set
from tests.course.classroom import LATE, NOW, right, wrong
from tests.course.faulty import ESSAY, MENDED, SOURCE, Faulty
from tests.web.test_access import everything
from tests.web.visitor import Visitor, boxes


def home(room):
    return f"/courses/{room.course.id}"


def their_page(room, account=None):
    return f"{home(room)}/students/{(account or room.student).id}"


def adjust(visitor, room, action, account=None, problem_set=None, **fields):
    url = f"{their_page(room, account)}/sets/{(problem_set or room.set).id}/{action}"
    return visitor.post(url, fields)


def cells(page):
    return {
        row.a.text: [" ".join(cell.text.split()) for cell in row.select("td")]
        for row in page.html.select("tbody tr")
    }


def earned(room):
    return gradebook(room.db, room.course).lines[0].earned[room.set.id]


def log(room):
    with room.db.read() as connection:
        query = select(t.audit.c.action).filter_by(student_id=room.student.id)
        return connection.scalars(query.order_by(t.audit.c.id)).all()


def set_policy(room, **changes):
    policy = replace(room.set.policy, **changes)
    with room.db.write() as connection:
        connection.execute(
            update(t.problem_set).filter_by(id=room.set.id), {"policy": policy.to_json()}
        )


def test_paper_work_is_entered_logged_and_outlasts_later_tries(app, room, student):
    assistant = Visitor(app, room.hire("Tam", Role.ASSISTANT))
    assistant.get(their_page(room))
    for _ in range(2):
        assistant.press("Override", {"points": "12,5 / 16", "reason": "Done on paper"})
    assert log(room) == ["Overrode “Week 1” from not started to 12.5/16. Reason: Done on paper"]

    room.submit(right(room.open()))
    assert earned(room) == Decimal("12.5")
    assert "Overridden Done on paper 12.5 / 16" in student.get(home(room)).text

    assistant.get(their_page(room))
    page = assistant.press("Remove the override")
    assert earned(room) == 6
    assert log(room)[1] == "Removed the override (12.5/16) of “Week 1”, which is now 6/16."
    assert "overridden to 12.5 by Tam: Done on paper" in page.text


def test_one_problem_can_be_overridden_whether_or_not_it_was_opened(room, teacher, student):
    first, second = room.set.items
    adjust(teacher, room, "override", item=second.id, points="7", reason="Oral")
    assert earned(room) == 7
    room.submit(right(room.open()))
    assert earned(room) == 13
    adjust(teacher, room, "override", item=first.id, points="0", reason="Copied")
    assert earned(room) == 7
    assert "0 / 6: Copied" in student.get(home(room)).text

    room.edit({"wald-p-value": 6, "t-test": 5})
    assert earned(room) == Decimal("3.5")
    room.edit({"wald-p-value": 6})
    assert earned(room) == 0
    adjust(teacher, room, "restore", item=first.id)
    assert earned(room) == 6


def test_a_problem_is_not_overridden_beneath_an_override_of_its_set(room, teacher):
    adjust(teacher, room, "override", points="8", reason="Paper")
    page = adjust(teacher, room, "override", item=room.set.items[0].id, points="1", reason="Oral")
    assert (page.status, earned(room)) == (422, 8)


@pytest.mark.parametrize(
    ("points", "reason", "message"),
    [
        ("17", "Paper", "Give from 0 to 16"),
        ("-1", "Paper", "Give from 0 to 16"),
        ("8/10", "Paper", "out of 16, not 10"),
        ("8", " ", "Fill this in"),
    ],
)
def test_a_refused_override_keeps_what_was_typed(room, teacher, points, reason, message):
    room.publish("Week 2", {"t-test": 1})
    page = adjust(teacher, room, "override", points=points, reason=reason)
    assert page.status == 422
    assert message in page.text
    assert [box["value"] for box in page.html.select("[name=points]")] == [points, ""]
    assert (earned(room), log(room)) == (None, [])


def test_the_gradebook_tells_every_state_apart_in_words(room, teacher):
    room.submit(wrong())
    room.enrol("Bo")
    adjust(teacher, room, "excuse", room.enrol("Cy"), reason="Ill")
    adjust(teacher, room, "override", room.enrol("Di"), points="0", reason="Copied")
    column = {name: row[-1] for name, row in cells(teacher.get(f"{home(room)}/grades")).items()}
    assert column == {"Ada": "0", "Bo": "–", "Cy": "excused", "Di": "0 overridden"}


def test_every_page_shows_the_same_weighted_total(room, teacher, student):
    week2, exam = room.publish("Week 2", {"t-test": 10}), room.publish("Exam", {"t-test": 30})
    teacher.get(f"{home(room)}/categories")
    teacher.press("Add category", {"name": "Homework", "weight": "40 %", "drop_lowest": "1"})
    teacher.press("Add category", {"name": "Exams", "weight": "60"})
    homework, exams = list_categories(room.db, room.course)
    places = (room.set, homework), (week2, homework), (exam, exams)
    teacher.press("Save sets", {f"set-{s.id}": c.id for s, c in places})

    room.submit({"w": right(room.open())["w"]})
    adjust(teacher, room, "override", problem_set=week2, points="1", reason="Paper")
    adjust(teacher, room, "override", problem_set=exam, points="20", reason="Paper")

    # Week 1 is 2/16 and beats Week 2's 1/10, so the total is 12.5% of 40 and two thirds of 60.
    for page in student.get(home(room)), teacher.get(their_page(room)):
        assert "12.5% × 40 = 5.00" in page.text
        assert "66.7% × 60 = 40.00" in page.text
        assert page.html.select_one(".total .score").text == "45.0%"
        assert "Dropped" in page.text
    assert cells(teacher.get(f"{home(room)}/grades"))["Ada"] == [
        *("45.0%", "12.5%", "66.7%", "2", "1 overridden dropped", "20 overridden")
    ]

    teacher.get(f"{home(room)}/categories/{exams.id}")
    assert "The weights add to 40" in teacher.press("Delete category").text
    assert "not counted in any total: Exam" in teacher.get(f"{home(room)}/grades").text


@pytest.mark.parametrize(
    "fields", [{"name": " HOMEWORK"}, {"weight": "101"}, {"weight": ""}, {"drop_lowest": "-1"}]
)
def test_a_bad_category_is_refused(room, teacher, fields):
    url = f"{home(room)}/categories"
    teacher.post(url, {"name": "Homework", "weight": "40"})
    page = teacher.post(url, {"name": "Exams", "weight": "60", **fields})
    assert page.html.select_one("[aria-invalid]")["name"] in fields
    assert len(list_categories(room.db, room.course)) == 1


@pytest.mark.parametrize("verdicts", [Reveal.AFTER_DUE, Reveal.NEVER])
def test_a_hidden_score_changes_nothing_that_the_student_sees(room, teacher, student, verdicts):
    other = room.publish("Week 2", {"t-test": 10})
    adjust(teacher, room, "override", problem_set=other, points="5", reason="Paper")
    set_policy(room, verdicts=verdicts)
    room.submit(wrong())
    before = student.get(home(room)).text
    assert "Not released" in before
    assert "5 / 10 points 50.0%" in before

    room.submit(right(room.open()))
    adjust(teacher, room, "override", item=room.set.items[1].id, points="9", reason="Nine")
    assert student.get(home(room)).text == before
    assert "the total that they see is: 50.0%" in teacher.page.text

    set_policy(room, verdicts=verdicts, due_at=NOW - timedelta(minutes=1))
    assert ("76.9%" in student.get(home(room)).text) is (verdicts is Reveal.AFTER_DUE)


def test_an_unpublished_set_is_in_nobodys_total(room, teacher, student):
    other = room.publish("Week 2", {"t-test": 10})
    adjust(teacher, room, "override", problem_set=other, points="5", reason="Paper")
    room.submit(right(room.open()))
    with room.db.write() as connection:
        connection.execute(update(t.problem_set).filter_by(id=other.id), {"published": False})
    assert "6 / 16 points 37.5%" in student.get(home(room)).text
    assert cells(teacher.get(f"{home(room)}/grades")) == {"Ada": ["37.5%", "6 / 16", "6"]}


def test_the_gradebook_filters_pages_and_keeps_to_ones_sections(app, room, teacher, monkeypatch):
    monkeypatch.setattr("quizapp.web.paging.PAGE_SIZE", 2)
    for name, section in ("Émile", "A"), ("Bo", "B"), ("Cy", "A"), ("Di", "A"):
        room.place(room.enrol(name), section)
    url = f"{home(room)}/grades"
    assert list(cells(teacher.get(f"{url}?q=EMILE"))) == ["Émile"]
    assert list(cells(teacher.get(f"{url}?section=A"))) == ["Cy", "Di"]
    assert list(cells(teacher.follow("Next"))) == ["Émile"]
    assert "Nobody matches" in teacher.get(f"{url}?q=zz&page=9").text

    marker = Visitor(app, room.hire("Mo", Role.MARKER, "B"))
    assert list(cells(marker.get(url))) == ["Bo"]
    assert "Export" not in marker.page.text
    assert "Override" not in marker.follow("Bo").text


def test_staff_try_an_answer_and_nothing_is_recorded(app, room):
    room.submit(wrong())
    work = room.open()
    marker = Visitor(app, room.hire("Mo", Role.MARKER))
    assert "98765.43" in marker.get(f"{home(room)}/variants/{work.id}").text
    before = everything(room.db)
    page = marker.press("Mark these answers", boxes(right(work)))
    assert "these answers score 100%" in page.text
    assert everything(room.db) == before


def test_follow_through_gives_one_score_on_every_page(room, teacher, student):
    work = room.open()
    w = round(work.variant.key_json()["w"] * 1.13, 2)
    marking = room.submit({"w": str(w), "p": f"{2 * norm.sf(abs(w)):.4f}"}).as_try.marking
    assert [marking.steps[name].verdict for name in ("w", "p")] == ["wrong", "follows"]

    points = room.open().earned
    assert 0 < points == earned(room)
    assert cells(teacher.get(f"{home(room)}/grades"))["Ada"][-1] == str(points)
    assert f"{points} / 6" in teacher.get(f"{home(room)}/variants/{work.id}").text
    assert f"{points} / 16" in teacher.get(their_page(room)).text
    assert f"{points} / 16" in student.get(home(room)).text
    assert f"{points} / 16" in student.follow("Week 1").text


def test_late_work_is_named_and_earns_late_credit(room, student):
    set_policy(room, closes_at=LATE + timedelta(days=1), late_percent=50)
    room.submit(right(room.open()), at=LATE)
    assert earned(room) == 3
    assert student.get(home(room)).html.find("span", string="Late")


def test_every_fresh_variant_can_be_reviewed(room, teacher):
    set_policy(room, fresh_retry=True)
    retry(room.db, room.student, room.submit(wrong()).work.id, NOW)
    room.submit(right(room.open()))
    assert earned(room) == 6
    teacher.get(their_page(room))
    assert "98765.43" in teacher.follow("Variant 1").text
    assert "98765.43" not in teacher.follow("Variant 2").text


def test_scores_stay_hidden_from_a_student_whose_extension_is_running(room, student):
    room.submit(right(room.open()))
    set_policy(room, verdicts=Reveal.AFTER_DUE, due_at=NOW - timedelta(minutes=1))
    assert "37.5%" in student.get(home(room)).text
    with room.db.write() as connection:
        extension = {"set_id": room.set.id, "account_id": room.student.id, "due_at": LATE}
        connection.execute(insert(t.extension), extension)
    assert "37.5%" not in student.get(home(room)).text


def test_review_keeps_the_text_key_and_mark_that_the_student_had(room, teacher):
    quiz = Faulty(room)
    work = quiz.answer(room.student, 0).work
    url = f"{home(room)}/variants/{work.id}"
    before = teacher.get(url).text
    assert "A 90% interval" in before
    assert "10 / 10" in before
    quiz.revised(MENDED.replace("90%", "99%"))
    assert teacher.get(url).text == before


def test_review_says_who_regraded_and_why_and_an_override_is_still_exported(room, teacher):
    quiz = Faulty(room)
    work = quiz.answer(room.student, 1).work
    adjust(teacher, room, "override", problem_set=quiz.set, points="8/10", reason="Paper")
    quiz.apply(quiz.revised(MENDED))
    text = teacher.get(f"{home(room)}/variants/{work.id}").text
    assert "50%, on submission" in text
    assert "100%, by teacher: A faulty key" in text
    assert ",8,8,80.0" in teacher.get(f"{home(room)}/grades.csv").source


def test_an_unmarked_written_answer_is_named_until_it_is_marked(room, teacher, student):
    quiz = Faulty(room, SOURCE + ESSAY)
    quiz.answer(room.student, 0, meaning="Most such intervals cover it.")
    assert cells(teacher.get(f"{home(room)}/grades"))["Ada"][-1] == "5 to mark"
    assert "Awaiting marking" in student.get(home(room)).text
    quiz.mark(quiz.answers()[0], 100)
    assert cells(teacher.get(f"{home(room)}/grades"))["Ada"][-1] == "10"


def test_a_student_has_only_the_problems_that_their_pool_drew(app, room, teacher):
    room.edit({"wald-p-value": 10, "t-test": 10})
    with room.db.write() as connection:
        pool = insert(t.pool).values(set_id=room.set.id, draws=1).returning(t.pool.c.id)
        connection.execute(update(t.item).values(pool_id=connection.scalar(pool)))
    assert "0 of 1 answered" in Visitor(app, room.student).get(home(room)).text
    deal(room.db, get_set(room.db, room.course, room.set.id, drafts=False), room.student.id, NOW)
    statuses = [
        adjust(teacher, room, "override", item=item.id, points="7", reason="Oral").status
        for item in room.set.items
    ]
    assert (sorted(statuses), earned(room)) == ([200, 422], 7)
