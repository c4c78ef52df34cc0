import pytest

from tests.web.visitor import Visitor

PAGES = ["/calculator", "/calculator/t?region=left&number=2", "/calculator/t/table"]


@pytest.mark.parametrize("offered", [True, False])
def test_a_timed_attempt_keeps_the_calculator_only_if_its_policy_does(app, room, offered):
    room.edit(minutes=30, calculator=offered)
    ada, quiz = Visitor(app, room.student), f"/courses/{room.course.id}/sets/{room.set.id}"
    ada.get(quiz)
    ada.press("Start")
    assert {ada.get(path).status for path in PAGES} == {200 if offered else 409}
    ada.post(f"{quiz}/finish")
    assert {ada.get(path).status for path in PAGES} == {200}


@pytest.mark.parametrize(
    ("path", "typed", "message"),
    [
        ("/calculator/t?region=left&number=<b>&df=7", "<b>", "could not be read"),
        ("/calculator/binomial/table?n=5000", "5000", "from 1 to 100"),
    ],
)
def test_a_refusal_keeps_what_was_typed(student, path, typed, message):
    page = student.get(path)
    assert page.status == 422 and message in page.text
    assert page.html.select_one("[aria-invalid]")["value"] == typed
