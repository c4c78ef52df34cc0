"""Every route against every role. A route that is missing from access/ fails the first test."""

import pytest
from sqlalchemy import select

from quizapp.course import tables
from quizapp.course.people.accounts import Rank
from quizapp.course.people.courses import create_course
from quizapp.course.problem_sets import extensions, sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.policy_form import as_typed
from tests.course.classroom import NOW, wrong
from tests.web.roles import ANYONE, OWNER, STAFF
from tests.web.routes import ROUTES, account_for, arguments, url, url_values
from tests.web.visitor import Visitor, boxes


@pytest.fixture
def ids(room):
    return url_values(room)


def send(visitor, method, path, fields=()):
    data = {"csrf_token": visitor.token, **dict(fields)} if method == "POST" else None
    return visitor.client.open(path, method=method, data=data)


def everything(db):
    with db.read() as connection:
        return [connection.execute(select(t)).all() for t in tables.metadata.sorted_tables]


def test_every_route_is_listed(app):
    served = {
        (method, rule.endpoint)
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert served == {(method, endpoint) for method, endpoint, _ in ROUTES}


@pytest.mark.parametrize("role", sorted(ANYONE))
def test_each_route_admits_only_its_roles(app, room, ids, role):
    account = account_for(room, role)
    visitor = Visitor(app, account)
    for method, endpoint, roles in ROUTES:
        before = everything(room.db)
        response = send(visitor, method, url(app, endpoint, ids))
        if role in roles:
            assert response.status_code in (200, 303, 409, 422) or (
                (endpoint, response.status_code) == ("accounts.sign_in", 401)
            ), endpoint
            if endpoint == "accounts.sign_out":
                visitor = Visitor(app, account)
            elif endpoint != "accounts.sign_out_everywhere":
                assert not (response.location or "").startswith("/sign-in"), endpoint
            continue
        if role == "anonymous":
            assert response.status_code == 401 or response.location.startswith("/sign-in"), endpoint
        else:
            assert response.status_code == 404, endpoint
        assert everything(room.db) == before, endpoint


def test_ones_own_course_is_no_way_into_another(app, room, ids):
    other = room.account("other", Rank.INSTRUCTOR)
    own = create_course(room.db, other, "Their own", "", "UTC", NOW)
    visitor = Visitor(app, other)
    borrowed = {**ids, "course_id": own.id, "problem_id": ids["own_key"]}  # the bank's are for all
    before = everything(room.db)
    for method, endpoint, _ in ROUTES:
        if arguments(app, endpoint) > {"course_id"}:
            path = url(app, endpoint, borrowed)
            assert send(visitor, method, path).status_code == 404, endpoint
    assert everything(room.db) == before
    for problem_id, course, reader in [
        ("t-test", own, visitor),
        (ids["own_key"], room.course, Visitor(app, room.teacher)),
    ]:
        place = {"course_id": course.id, "problem_id": problem_id}
        assert reader.get(url(app, "authoring.duplicate", place)).status == 200


def test_ids_in_a_form_are_no_way_into_another_course(app, room, ids):
    other = room.account("other", Rank.INSTRUCTOR)
    own = create_course(room.db, other, "Their own", "", "UTC", NOW)
    visitor, path = Visitor(app, other), f"/courses/{own.id}"
    form = {**as_typed(Policy(), "UTC"), "title": "Quiz", "problems": "t-test"}
    form |= {"points-t-test": "1", f"points-{ids['own_key']}": "1"}
    assert send(visitor, "POST", f"{path}/sets/new", form).status_code == 303
    [quiz] = sets.list_sets(room.db, own, drafts=True)
    regrade = f"/sets/{quiz.id}/items/{quiz.items[0].id}/regrade/preview"
    before = everything(room.db)
    for page, fields in [
        (f"/sets/{quiz.id}/edit", {**form, "problems": ids["own_key"]}),
        (f"/sets/{quiz.id}/edit", {**form, "category": ids["category_id"]}),
        (f"/sets/{quiz.id}/pools", {"draws": 1, "pooled": [item.id for item in room.set.items]}),
        (regrade, {"problem": ids["own_key"]}),
        ("/categories/sets", {f"set-{quiz.id}": ids["category_id"]}),
        ("/accommodations", {"multiplier": "2", "students": room.student.id}),
    ]:
        assert send(visitor, "POST", path + page, fields).status_code in (404, 422), fields
    assert everything(room.db) == before


def test_ids_in_a_form_are_no_way_out_of_ones_sections(app, room, ids):
    bo = room.enrol("Bo")
    room.place(bo, "B")
    assistant = Visitor(app, account_for(room, "assistant of section B"))
    fields = {"students": [room.student.id, bo.id], "sections": "A", "days": 2, "multiplier": 2}
    for endpoint in ("extensions.for_set", "extensions.accommodations"):
        assert send(assistant, "POST", url(app, endpoint, ids), fields).status_code == 303
    assert list(extensions.accommodations(room.db, room.course)) == [bo.id]
    with room.db.read() as connection:
        assert connection.scalars(select(tables.extension.c.account_id)).all() == [bo.id]


def test_no_page_names_a_student_outside_ones_sections(app, room, ids):
    room.place(room.student, "A", name="Zenobia")
    room.place(room.enrol("Bo"), "B")
    room.submit(wrong())
    teacher = Visitor(app, room.teacher)
    fields = {"students": room.student.id, "days": 2, "multiplier": 2}
    for endpoint in ("extensions.for_set", "extensions.accommodations"):
        send(teacher, "POST", url(app, endpoint, ids), fields)
    assistant = Visitor(app, account_for(room, "assistant of section B"))
    asking = f"?section=A&students={room.student.id}&student={room.student.id}"
    naming = set()
    for method, endpoint, roles in ROUTES:
        if method == "GET" and "assistant of section B" in roles:
            path = url(app, endpoint, ids)
            if b"Zenobia" in send(teacher, method, path).data:
                naming.add(endpoint)
            for query in ("", asking):
                assert b"Zenobia" not in send(assistant, method, path + query).data, endpoint
    assert naming >= {"audit.log", "grades.book", "marking.queue", "exports.download"}


def test_students_cannot_reach_a_draft(app, room, ids, student):
    draft = room.draft("Secret exam", {"t-test": 1})
    assert "Secret exam" not in student.get(f"/courses/{room.course.id}").source
    for set_id in (draft.id, room.set.id):
        place = {**ids, "set_id": set_id, "item_id": draft.items[0].id}
        assert student.get(url(app, "attempts.open_problem", place)).status == 404
    assert student.get(url(app, "sets.show", {**ids, "set_id": draft.id})).status == 404


def test_no_form_is_taken_without_its_csrf_token(app, room, ids):
    visitors = {role: Visitor(app, account_for(room, role)) for role in OWNER | STAFF}
    before = everything(room.db)
    for method, endpoint, roles in ROUTES:
        if method == "POST" and endpoint not in ("lti.login", "lti.launch"):  # an LMS posts these
            visitor = visitors[min(roles & visitors.keys())]
            fields = {"csrf_token": "", **boxes(wrong())}
            assert send(visitor, method, url(app, endpoint, ids), fields).status_code == 400
    assert everything(room.db) == before


@pytest.mark.parametrize("value", ["9" * 9, "9" * 30, "\0"])
def test_odd_values_in_any_url_are_not_found(app, room, ids, value):
    visitors = {role: Visitor(app, account_for(room, role)) for role in OWNER | STAFF}
    for method, endpoint, roles in ROUTES:
        visitor = visitors[min(roles & visitors.keys())]
        for name in arguments(app, endpoint) - {"start"}:
            path = url(app, endpoint, {**ids, name: value})
            assert send(visitor, method, path).status_code == 404, (endpoint, name)
