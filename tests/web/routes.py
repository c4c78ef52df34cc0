"""Every route, who may reach it, and values that make its URL."""

import importlib
from pathlib import Path

from quizapp.course.people import links, places, roster
from quizapp.course.people.accounts import Rank
from quizapp.course.people.courses import Role, create_course
from tests.course.classroom import NOW

AREAS = [
    importlib.import_module(f"tests.web.access.{path.stem}")
    for path in sorted((Path(__file__).parent / "access").glob("*.py"))
]
# These change who a visitor is, or what the others would find, so they are tried last.
LAST = ["roster.join", "roster.set_joining", "accounts.sign_out", "accounts.sign_out_everywhere"]
ALLOWED = dict(
    sorted(
        (route for area in AREAS for route in area.ALLOWED.items()),
        key=lambda route: {name: n for n, name in enumerate(LAST, 1)}.get(route[0].split()[-1], 0),
    )
)
ROUTES = [
    (method, route.split()[-1], roles)
    for route, roles in ALLOWED.items()
    for method in route.split()[:-1]
]


def url_values(room):
    room.place(room.student, "A")
    return {
        "course_id": room.course.id,
        "set_id": room.set.id,
        "item_id": room.set.items[1].id,
        "variant_id": room.open(1).id,
        "account_id": room.student.id,
        "problem_id": "t-test",
        "code": room.course.join_code,
        "token": links.invite_instructor(room.db, NOW),
        "name": "site.css",
        "start": 1,
        **{name: value for area in AREAS for name, value in area.ids(room).items()},
    }


def account_for(room, role):
    if role in ("anonymous", "owner", "teacher"):
        return {"owner": room.student, "teacher": room.teacher}.get(role)
    if role in ("classmate", "removed"):
        account = room.enrol(role)
        if role == "removed":
            student = roster.get_student(room.db, room.course, account.id)
            places.remove_student(room.db, room.staff(), student, NOW)
        return account
    if role.startswith(("assistant", "marker")):
        return room.hire(role, Role(role.split()[0]), "B" if "section B" in role else "A")
    ranks = {"other teacher": Rank.INSTRUCTOR, "administrator": Rank.ADMINISTRATOR}
    account = room.account(role, ranks.get(role, Rank.STUDENT))
    if account.can_teach:
        create_course(room.db, account, "Their own", "", "UTC", NOW)
    return account


def arguments(app, endpoint):
    return set().union(*(rule.arguments for rule in app.url_map.iter_rules(endpoint)))


def url(app, endpoint, ids):
    values = {name: ids[name] for name in arguments(app, endpoint)}
    return app.url_map.bind("").build(endpoint, values)
