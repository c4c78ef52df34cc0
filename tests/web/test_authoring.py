import io
import json

import pytest
from click.testing import CliRunner

from quizapp.cli.problems import solve
from quizapp.course import tables
from quizapp.course.people.courses import create_course
from quizapp.course.problems import authoring, library
from quizapp.course.problems.authoring import Draft, Overtaken
from quizapp.course.problems.revisions import problem_of
from quizapp.course.refusals import NotFound
from quizapp.engine import bank
from tests.course.classroom import NOW, race
from tests.web.visitor import Visitor

NUMBER = bank.starters()["number"].source
CSV = "Name;Before;After\n" + "".join(f"P{n};{7000 + n},5;{9000 + n * n % 97}\n" for n in range(60))


@pytest.fixture
def url(room):
    return f"/courses/{room.course.id}/problems"


@pytest.fixture
def key(room):
    return authoring.save(room.db, room.staff(), Draft.of(NUMBER), NOW)


def text(page):
    return page.html.select_one("#source").string.removeprefix("\n")


def press(visitor, action, **fields):
    page = visitor.page
    hidden = {f["name"]: f["value"] for f in page.html.select("main input[type=hidden]")}
    return visitor.post(page.path, {**hidden, "source": text(page), "do": action, **fields})


def upload(content):
    return io.BytesIO(content.encode()), "upload"


def test_a_duplicate_is_edited_without_changing_the_bank(room, teacher, url):
    teacher.get(f"{url}/t-test/duplicate")
    teacher.press("Duplicate and edit")
    original = bank.entries()["t-test"]
    assert text(teacher.page).replace(" (copy)", "") == original.source
    offered = library.offered(room.db, room.course)
    assert [e.title for e in offered.values() if e.topic == "own"] == [f"{original.title} (copy)"]
    assert offered["t-test"] == original


def test_saving_adds_a_revision_and_names_the_sets_left_behind(room, teacher, url, key):
    work = room.open(problem_set=room.publish("Own", {key: 5}))
    teacher.get(f"{url}/{key}")
    page = press(teacher, "save", source=NUMBER.replace("parcels", "crates").replace("\n", "\r\n"))
    assert "Saved as revision 2" in page.text
    assert "An older revision is still used in Own" in page.text
    assert "nothing to save" in press(teacher, "save").text
    assert text(teacher.get(f"{url}/{key}?revision=1")) == NUMBER
    assert (
        "parcels"
        in Visitor(teacher.client.application, room.student).get(f"/variants/{work.id}").text
    )


@pytest.mark.parametrize("fault", ["sigma / (n - n)", "sigma / ", "</textarea>\x00"])
def test_a_broken_file_is_kept_in_the_editor_and_not_saved(room, teacher, url, fault):
    broken = "\n" + NUMBER.replace("sigma / sqrt(n)", fault)
    teacher.get(f"{url}/new")
    page = press(teacher, "save", source=broken)
    assert (page.status, text(page)) == (422, broken)
    assert "Line 20" in page.text
    assert room.count(tables.own_problem) == 0


def test_the_second_of_two_editors_keeps_their_text_and_sees_the_first(
    app, room, teacher, url, key
):
    other, mine = Visitor(app, room.teacher), NUMBER.replace("parcels", "crates")
    other.get(f"{url}/{key}"), teacher.get(f"{url}/{key}")
    press(other, "save", source=NUMBER.replace("parcels", "boxes"))
    page = press(teacher, "save", source=mine)
    assert (page.status, text(page)) == (422, mine)
    assert "+A random sample of {{n}} boxes" in page.text
    assert "Saved as revision 3" in press(teacher, "save").text


def test_of_saves_at_the_same_moment_one_wins(room, key):
    own, staff = authoring.own_problem(room.db, room.course, key), room.staff()
    results = race(
        lambda n: authoring.save(room.db, staff, Draft(f"{NUMBER}# {n}\n"), NOW, own, 1), 4
    )
    assert results.count(key) == 1
    assert sum(isinstance(result, Overtaken) for result in results) == 3


def test_a_stale_token_or_ended_sign_in_loses_no_text(app, room, teacher, url, key):
    mine = NUMBER.replace("parcels", "crates")
    assert text(Visitor(app).post(f"{url}/{key}", {"source": mine, "do": "save"})) == mine
    teacher.get(f"{url}/{key}")
    assert press(teacher, "save", source=mine, csrf_token="stale").status == 400
    assert room.count(tables.own_revision) == 1
    assert text(press(teacher, "preview")) == mine
    assert "Saved as revision 2" in press(teacher, "save").text


def test_a_refused_upload_loses_no_text(teacher, url):
    teacher.get(f"{url}/new")
    page = press(teacher, "save", source="# mine\n", data=upload("a,b\nc,d"))
    assert "No column holds numbers" in page.text
    assert text(page) == "# mine\n"
    page = press(teacher, "upload", file=upload("\ufeff" + NUMBER))
    assert text(page) == NUMBER
    assert "# mine" in page.text


def test_check_reports_a_fault_at_its_line(teacher, url):
    teacher.get(f"{url}/new")
    assert "no fault in 50 variants" in press(teacher, "check").text
    page = press(teacher, "check", source=NUMBER + "[steps.big]\nask = 'Big?'\nformula = 'n > 0'\n")
    assert "Line 29 : steps.big is yes in 100%" in page.text


def test_an_uploaded_data_set_is_sampled_and_travels_with_the_file(
    app, room, teacher, url, tmp_path
):
    teacher.get(f"{url}/new?template=sample")
    assert (
        "Read 60 rows of 2 columns. “Name” is left out"
        in press(teacher, "upload", data=upload(CSV)).text
    )
    key = press(teacher, "save").path.rpartition("/")[2]
    work = room.open(problem_set=room.publish("Own", {key: 5}))
    page = Visitor(app, room.student).get(f"/variants/{work.id}")
    assert sum(f"{7000 + n}.5" in page.source for n in range(60)) == 10

    press(teacher, "save", data=upload(CSV.replace(",5", ",25")))
    file = tmp_path / "own.toml"
    file.write_text(teacher.get(f"{url}/{key}/revisions/1.toml").source, encoding="utf-8")
    solved = json.loads(CliRunner().invoke(solve, [str(file), "--json"]).output)
    assert set(solved["given"]["x"]) < {7000.5 + n for n in range(60)}


def test_own_problems_are_private_and_not_practised(room, teacher, student, url, key):
    other = create_course(room.db, room.teacher, "Another", "", "UTC", NOW)
    assert key not in library.offered(room.db, other)
    with pytest.raises(NotFound):
        library.newest_revision(room.db, other, key)
    for path in (key, f"{key}/duplicate", f"{key}/revisions/1.toml"):
        assert teacher.get(f"/courses/{other.id}/problems/{path}").status == 404
    assert teacher.get(f"/bank/{key}").status == 404
    assert key not in student.get("/practice").source
    assert student.post(f"/practice/{key}").status == 404


def test_a_copied_course_has_its_own_copies(room):
    key = authoring.save(room.db, room.staff(), Draft.of(bank.starters()["sample"].source), NOW)
    other = create_course(room.db, room.teacher, "Another", "", "UTC", NOW)
    with room.db.write() as connection:
        copies = library.copy_problems(connection, room.course, other)
    [copy] = authoring.own_problems(room.db, other)
    revision = library.newest_revision(room.db, other, copy.key)
    assert copies == {library.newest_revision(room.db, room.course, key).id: revision.id}
    assert problem_of(room.db, revision).id == copy.key != key


def test_a_retired_problem_is_offered_to_no_more_sets(room, teacher, url, key):
    teacher.get(url)
    teacher.press("Retire")
    assert key not in library.offered(room.db, room.course)
    teacher.press("Restore")
    assert key in library.offered(room.db, room.course)


@pytest.mark.parametrize("change", [("sigma / sqrt(n)", "4321 / 0"), ("{{n}} p", "{{4321 / 0}} p")])
def test_a_problem_that_fails_gives_the_student_a_clear_page(room, student, key, change):
    broken = library.Saving(2, "Broken", NUMBER.replace(*change), None, "", 1, room.teacher.id, NOW)
    with room.db.write() as connection:
        library.add_revision(connection, library.own_id_of(key), broken)
    problem_set = room.publish("Own", {key: 5})
    base = f"/courses/{room.course.id}/sets/{problem_set.id}"
    page = student.get(f"{base}/items/{problem_set.items[0].id}")
    assert page.status == 409
    assert "not in anything that you did" in page.text
    assert "4321" not in page.source
