"""No page that staff can open makes more queries for a larger class."""

from datetime import timedelta

from quizapp.course.grades import flags, overrides
from quizapp.course.people import roster
from quizapp.course.problem_sets import extensions
from tests.course.classroom import DUE, NOW, wrong
from tests.course.faulty import ESSAY, SOURCE, Faulty
from tests.course.test_insight import one_tailed
from tests.statements import statements_sent
from tests.web.roles import TEACHER
from tests.web.routes import ROUTES, url, url_values
from tests.web.visitor import Visitor

MIDWAY = ("lti.", "lti_arrival.", "sign_on.")  # these answer only during a launch or a sign-on
PAGES = [
    endpoint
    for method, endpoint, roles in ROUTES
    if method == "GET" and roles >= TEACHER and not endpoint.startswith(MIDWAY)
]


def give_a_history(room, essay, account):
    """Something of every kind that staff pages list."""
    room.place(account, "A", f"Lab {account.id}")
    staff, student = room.staff(), roster.get_student(room.db, room.course, account.id)
    room.submit(wrong(), student=account)
    room.submit(one_tailed(room.open(1, account)), index=1, student=account)
    essay.answer(account, 0, meaning="It covers the mean.")
    flags.raise_flag(room.db, room.open(0, account), "Is the key right?", NOW)
    extensions.grant_extension(room.db, staff, room.set, [student], DUE + timedelta(days=1), NOW)
    extensions.accommodate(room.db, staff, [student], 150, NOW)
    overrides.override(room.db, staff, student, room.set, room.set.items[0], "5", "On paper", NOW)


def queries(visitor, path):
    visitor.client.get(path).get_data()  # fills the caches of parsed problems
    with statements_sent() as statements:
        response = visitor.client.get(path)
        response.get_data()  # a download may make its queries as it is read
    assert response.status_code < 400, path
    return len(statements)


def test_queries_do_not_grow_with_the_class(app, room):
    ids, teacher = url_values(room), Visitor(app, room.teacher)
    essay = Faulty(room, SOURCE + ESSAY, "Essay")
    places = ids, {**ids, "set_id": essay.set_id, "item_id": essay.item.id}
    paths = {url(app, endpoint, place) for endpoint in PAGES for place in places}
    paths -= {url(app, name, places[1]) for name in ("papers.progress", "papers.download")}

    def counts_after(accounts):
        for account in accounts:
            give_a_history(room, essay, account)
        return {path: queries(teacher, path) for path in paths}

    with_three = counts_after([room.student, room.enrol("Bo"), room.enrol("Cy")])
    with_twelve = counts_after([room.enrol(f"Student{number}") for number in range(9)])
    assert with_three[url(app, "grades.book", ids)] > 0
    assert with_twelve == with_three
