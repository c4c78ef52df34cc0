"""The part of the lived-in site that schema 0001 has no tables for."""

from decimal import Decimal

from sqlalchemy import insert

from quizapp.course import tables as t
from quizapp.course.answering import hints
from quizapp.course.answering.variants import new_practice
from quizapp.course.answering.work import own_work
from quizapp.course.lms import outbox
from quizapp.course.lms.platforms import switch
from quizapp.course.people import audit
from quizapp.course.people.accounts import Identity, add_identity
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.policy import Policy, Reveal
from tests.course.classroom import DUE, NOW
from tests.course.linking import Linked, register
from tests.course.practising import master, one_tail, practise
from tests.course.printing import key_to, print_papers, type_in


def use_later_features(room):
    pair = (room.zenobia, room.bo)
    policy = Policy(due_at=DUE, solutions=Reveal.NEVER, mastery_percent=25)
    room.assign("Mastery", policy, {"topic:p-values": 10}, room.homework)
    for student in pair:
        practise(room, "wald-p-value", one_tail, student=student)
        master(room, "t-test", student=student)
        work = own_work(room.db, student, new_practice(room.db, student, "normal-mle", NOW))
        hints.take_example(room.db, work, NOW)

    points = {"wald-p-value": Decimal(9)}
    final = sets.save_set(room.db, room.course, "Final", Policy(due_at=DUE, on_paper=True), points)
    batch = print_papers(room, final, 3)
    for number, student in enumerate(pair, 1):
        type_in(room, final, number, key_to(room, final, number), student)
    sets.publish(room.db, room.fresh(final), NOW)
    _add(room, t.batch_file, batch_id=batch.id, kind="papers", content=bytes(range(256)) * 8)
    _link_to_campus(room, pair)


def _link_to_campus(room, students):
    platform = register(room.db, "https://lms.example.edu", "client")
    linked = Linked(room.db, room.course, platform)
    room.link_id = linked.assign(room.set.id, "https://lms.example.edu/items/1")
    _add(room, t.lti_set, set_id=room.set.id, alias="an alias")
    _add(room, t.lti_key, id=1, private_pem="not a key", public_pem="nor this")
    switch(room.db, platform, enabled=False)  # so that no server ever calls it
    for student in students:
        sub, own = f"sub-{student.username}", {"account_id": student.id}
        linked.know(student.id, sub)
        _add(room, t.lti_person, **own, platform_id=platform.id, sub=sub)
        _add(room, t.lti_code, **own, code_hash=f"code {student.id}", expires_at=DUE)
        state = {"state_hash": f"state {student.id}", "browser_hash": "browser"}
        message = {"sub": sub, "name": student.name}
        _add(room, t.lti_launch, **state, platform_id=platform.id, message=message, expires_at=DUE)
        trip = {"next_page": "/", "answers": {"w": "1"}, "variant_id": room.open(0, student).id}
        _add(room, t.sign_on_trip, **state, **trip, started_at=NOW)
        with room.db.write() as connection:
            identity = Identity("https://id.example.edu", sub, student.username)
            add_identity(connection, student.id, identity)
            action = f"Arrived from Campus LMS as {student.name}."
            audit.record_own(connection, room.course, student, action, NOW)
    lease = outbox.take(room.db, room.link_id, NOW)
    outbox.refresh(room.db, lease, NOW)
    outbox.give_back(room.db, lease, {}, NOW)
    linked.know(room.cy.id, "sub-cy")  # a change that no worker has seen yet


def _add(room, table, **values):
    with room.db.write() as connection:
        connection.execute(insert(table), values)
