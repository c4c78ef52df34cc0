"""Guided practice and the progress page, as a student uses them."""

from datetime import timedelta

from quizapp.course.answering import attempts
from quizapp.course.answering.work import own_work
from quizapp.course.practice.skills import problems_in
from quizapp.engine import bank
from tests.course.classroom import NOW
from tests.course.practising import answer, master, one_tail, practise
from tests.web.visitor import boxes


def shown(room, page):
    return own_work(room.db, room.student, int(page.path.rpartition("/")[2]))


def test_a_newcomer_starts_at_the_beginning_and_a_second_press_draws_nothing(room, student):
    assert "Your map fills in as you practise" in student.get("/progress").text
    first = student.press("Practise")
    assert shown(room, first).variant.problem.id == "data-and-parameters"
    student.get("/")
    assert student.press("Practise").path == first.path


def test_a_solution_that_was_read_is_not_offered_again(student):
    first = student.post("/practice/next").path
    student.post(f"{first}/solution")
    assert student.post("/practice/next").path not in (first, "/practice/next")


def test_an_unknown_topic_is_no_page(student):
    assert student.post("/practice/next", {"topic": "astrology"}).status == 404


def test_practice_says_why_and_stays_in_the_chosen_topic_until_it_is_mastered(room, student):
    page = student.post("/practice/next", {"topic": "likelihood"})
    assert "New, and a good place to start in “Likelihood”." in page.text
    for _ in range(2 * len(problems_in(["likelihood"]))):
        work = shown(room, page)
        assert bank.entries()[work.variant.problem.id].topic == "likelihood"
        student.post(page.path, boxes(answer(work.variant)))
        page = student.post("/practice/next")
    assert page.path == "/progress"
    assert "You have mastered Likelihood." in page.text
    assert "6 of 6 mastered" in page.text


def test_progress_shows_reviews_usual_mistakes_with_lessons_and_past_work(room, student):
    master(room, "z-cutoff", NOW - timedelta(days=4))
    variants = [practise(room, "wald-p-value", one_tail) for _ in range(2)]
    page = student.get("/progress")
    assert bank.entries()["z-cutoff"].title in page.html.select_one(".due").text
    assert bank.mistakes()["one_tail"].title in page.html.select_one(".usual").text
    assert page.html.select_one(f"a[href='/variants/{variants[0]}']")
    lesson = student.get(page.html.select_one(".usual a")["href"].partition("#")[0])
    assert lesson.html.find(id="one_tail")
    assert shown(room, student.get(f"/variants/{variants[0]}")).tries


def test_guidance_and_usual_mistakes_are_shut_in_a_timed_attempt(room, student):
    room.set = room.publish("Exam", {"t-test": 1})
    room.edit(minutes=600)
    attempts.start(room.db, room.student, room.set, "", NOW)
    for page in (student.get("/progress"), student.post("/practice/next")):
        assert "until you finish" in page.text
        assert not page.html.select(".topic-map, #answers")
