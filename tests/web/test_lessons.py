from quizapp.engine import lessons


def test_every_lesson_is_listed_and_shows_its_parts_in_order(student):
    listed = [a["href"] for a in student.get("/lessons").html.select(".rows a")]
    assert listed == [f"/lessons/{id}" for id in lessons.entries()]
    for path in listed:
        page = student.get(path)
        headings = [h.text for h in page.html.select("main h2")]
        assert headings[0] == "The idea", path
        assert headings.index("An example") < headings.index("Traps"), path
        assert "lesson:" not in " ".join(a["href"] for a in page.html.select("a[href]")), path
