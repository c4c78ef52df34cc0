from quizapp.course.answering.variants import new_practice
from quizapp.course.people import places
from quizapp.course.people.courses import Role
from quizapp.course.practice import topics
from tests.course.classroom import DUE, NOW, wrong
from tests.course.test_mastery import T_TEST, TWO_PROBLEMS, WALD, ada, assign, master, practise
from tests.exchange.books import parsed
from tests.web.test_access import ROUTES, arguments, ids, send, url  # noqa: F401
from tests.web.test_exports import download
from tests.web.visitor import Visitor


def cells(page, table):
    rows = page.html.select(f"{table} tbody tr")
    return [[cell.get_text(strip=True) for cell in row.select("th, td")] for row in rows]


def test_a_mastery_set_has_the_same_points_everywhere(app, room, teacher):
    here = f"/courses/{room.course.id}"
    teacher.follow("New mastery set")
    form = {"title": "Master", "topics": "topic:p-values", "mastery_percent": f"{TWO_PROBLEMS}%"}
    there = teacher.press("Save as a draft", {**form, "due_date": str(DUE.date())}).path
    assert "Master 2 of" in teacher.press("Publish").text
    master(room, WALD)

    student = Visitor(app, room.student)
    for visitor, path in (
        (student, here),
        (student, there),
        (teacher, f"{here}/students/{room.student.id}"),
    ):
        assert "5 / 10" in visitor.get(path).text, path
    assert cells(teacher.get(f"{here}/grades"), ".book")[0][-1] == "5counts when due"
    assert "Mean 50.0%" in teacher.get(f"{there}/insight").text
    for kind in "canvas", "moodle":
        header, *_, row = parsed(download(teacher, room, kind))
        assert [float(c) for h, c in zip(header, row, strict=True) if "Master" in h] == [5]


def test_a_refused_mastery_set_keeps_what_was_typed(teacher):
    teacher.follow("New mastery set")
    assert "at least one topic" in teacher.press("Save as a draft", {"title": "Master"}).text
    page = teacher.press("Save as a draft", {"topics": "topic:mle", "mastery_percent": "0"})
    kept = page.fields(page.html)
    assert page.status == 422
    assert [kept[name] for name in ("title", "topics", "mastery_percent")] == [
        ["Master"],
        ["topic:mle"],
        ["0"],
    ]


def test_editing_a_mastery_set_takes_only_its_own_rules(room, teacher):
    assign(room)
    teacher.get(f"/courses/{room.course.id}/sets/{room.set.id}/edit")
    teacher.press("Save changes", {"mastery_percent": "50", "minutes": "5", "verdicts": "never"})
    log = teacher.get(f"/courses/{room.course.id}/log").text
    assert (
        f"Edited Master. Full points: for 50% of a topic's problems (was for {TWO_PROBLEMS}%" in log
    )
    master(room, WALD)
    assert (
        "not released"
        not in teacher.get(f"/courses/{room.course.id}/students/{room.student.id}").text
    )


def test_no_route_for_problems_breaks_on_a_mastery_set(app, room, ids):  # noqa: F811
    assign(room)
    master(room, WALD)
    places = {**ids, "set_id": room.set.id, "item_id": room.set.items[0].id}
    for account in room.student, room.teacher:
        visitor = Visitor(app, account)
        for method, endpoint, _ in ROUTES:
            names = arguments(app, endpoint)
            if (
                "set_id" in names or ("course_id" in names and method == "GET")
            ) and endpoint not in ("sets.delete", "sets.unpublish"):
                response = send(visitor, method, url(app, endpoint, places))
                response.get_data()
                assert response.status_code < 500, endpoint
                assert response.status_code == 404 or "item_id" not in names, endpoint


def test_instructors_choose_the_topics(room, teacher):
    teacher.follow("Settings")
    page = teacher.press("Save the topics", {"topics": ["mle", "power"]})
    assert page.fields(page.html)["topics"] == ["mle", "power"]
    assert "Tick at least one topic" in teacher.press("Save the topics", {"topics": []}).text
    assert "Saved" in teacher.press("Save", {"zone": "UTC"}).text
    assert topics.offered_topics(room.db, room.student.id) == ("mle", "power")


def test_staff_see_the_progress_of_their_own_students(app, room, teacher):
    assert "Nobody has practised yet" in teacher.get(f"/courses/{room.course.id}/progress").text
    topics.choose_topics(room.db, room.staff(), ["mle", "p-values"], NOW)
    bo = room.enrol("Bo")
    room.place(room.student, "A")
    room.place(bo, "B")
    master(room, WALD)
    master(room, T_TEST)
    master(room, "z-cutoff")  # not on offer
    practise(room, WALD, student=bo, answers=wrong())

    path = f"/courses/{room.course.id}/progress"
    adas, bos = ["Ada", "2", "0", "–", "2"], ["Bo", "0", "0", "–", "0"]
    assert cells(teacher.get(path), ".learners") == [adas, bos]
    assert "2 started, 0 mastered every problem" in teacher.page.text
    assert cells(teacher.follow("Least mastered first"), ".learners") == [bos, adas]
    assert cells(teacher.get(f"{path}?section=A&page=9"), ".learners") == [adas]
    marker = Visitor(app, room.hire("Marker", Role.MARKER, "B"))
    assert cells(marker.get(path), ".learners") == [bos]
    assert "1 started" in marker.page.text


def test_staff_reopen_only_an_enrolled_students_own_practice(room, teacher):
    bo = room.enrol("Bo")
    room.submit(wrong())
    practise(room, WALD, answers=wrong(1))
    page = teacher.get(f"/courses/{room.course.id}/students/{room.student.id}/progress")
    (link,) = (each["href"] for each in page.html.select("a[href*='/practice/']"))
    assert "98766.43" in teacher.get(link).text

    untried = new_practice(room.db, room.student, WALD, NOW)
    for id in room.open().id, untried:
        assert teacher.get(f"{link.rpartition('/')[0]}/{id}").status == 404
    assert (
        teacher.get(link.replace(f"students/{room.student.id}", f"students/{bo.id}")).status == 404
    )
    places.remove_student(room.db, room.staff(), ada(room), NOW)
    assert teacher.get(link).status == teacher.get(page.path).status == 404


def test_paging_keeps_the_order(room, teacher, monkeypatch):
    monkeypatch.setattr("quizapp.web.paging.PAGE_SIZE", 1)
    room.enrol("Bo")
    master(room, WALD)
    teacher.get(f"/courses/{room.course.id}/progress?order=least")
    assert cells(teacher.follow("Next"), ".learners")[0][0] == "Ada"
    assert cells(teacher.follow("Previous"), ".learners")[0][0] == "Bo"
