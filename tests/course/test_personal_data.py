import json
from contextlib import closing

import pytest
from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.grades import overrides
from quizapp.course.lms import outbox
from quizapp.course.people import audit, roster, team
from quizapp.course.people.accounts import get_account
from quizapp.course.personal.erasure import erase
from quizapp.course.personal.export import exported
from quizapp.course.personal.finding import student_named, waiting_places
from quizapp.course.personal.holdings import SIGNATURES, holdings
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.site import existing_database
from tests.course.classroom import LATE, NOW, race, wrong
from tests.course.lived_in import EMAIL, NAME, STUDENT_ID, USERNAME
from tests.course.stored_site import contents, lived_in_site
from tests.upgrades.record import record

# These hold nothing of a student's. A printed paper has a number, and `attempt` says whose it was.
IMPERSONAL = {
    *(t.site, t.course, t.category, t.problem_set, t.pool, t.item),
    *(t.revision, t.data_set, t.own_problem, t.own_revision),
    *(t.batch, t.batch_file, t.paper),
    *(t.lti_key, t.lti_platform, t.lti_context, t.lti_link, t.lti_set),
    *(t.score_change, t.score_feed),
}


@pytest.fixture
def site(tmp_path, database_url):
    lived_in_site().put(tmp_path, database_url)
    with closing(existing_database(tmp_path, database_url)) as db:
        yield lived_in_site().room(db)


def export_of(site, account):
    return json.loads(exported(site.db, account, NOW))


def erase_now(site, account, typed=None):
    erase(site.db, account, typed or account.username, NOW, by=site.administrator)


def log_of(site):
    return [entry.action for entry in audit.entries(site.db, site.staff())[0]]


def test_no_table_or_column_is_forgotten(site):
    """A new table goes in `holdings` or `IMPERSONAL`, and gets rows in the lived-in site."""
    with site.db.read() as connection:
        personal = set(holdings(connection, site.zenobia))
    assert personal ^ IMPERSONAL == set(t.metadata.sorted_tables)
    for table in t.metadata.sorted_tables:
        for key in table.foreign_keys:
            if any(key.parent is signature for signature in SIGNATURES):
                continue
            assert table in personal or key.column.table not in personal, key.parent
            if key.column.table is t.account:
                assert key.parent.name in ("account_id", "student_id"), key.parent


def test_export_has_their_rows_of_every_table_and_nobody_elses(site):
    document = export_of(site, site.zenobia)
    records, text = document["records"], json.dumps(document, ensure_ascii=False)
    assert [name for name, rows in records.items() if not rows] == []
    assert {row.get("account_id") for rows in records.values() for row in rows} == {
        None,
        site.zenobia.id,
    }
    assert records["account"][0]["name"] == NAME
    assert [course["code"] for course in document["titles"]["course_id"]] == [
        "STAT 201",
        "STAT 305",
    ]
    tries = site.open(0, site.zenobia).tries
    assert all(each.answers in [row["answers"] for row in records["submission"]] for each in tries)
    for secret in ("Muñoz", "sub-bo", "argon2", "_hash", '"key"'):
        assert secret not in text


def test_erasure_leaves_no_trace_and_touches_nobody_else(site):
    reason = f"Worked with {NAME.upper()} ({EMAIL}, {STUDENT_ID})"
    with site.db.write() as connection:
        audit.record(connection, site.staff(), reason, NOW)
    classmates = [site.bo, site.cy, site.student]
    theirs = [export_of(site, each) for each in classmates]
    before, grades = contents(site.db), record(site.db, LATE)
    own = export_of(site, site.zenobia)["records"]

    erase_now(site, site.zenobia, " ZQuestel ")

    after = contents(site.db)
    for trace in (*NAME.split(), USERNAME, EMAIL, STUDENT_ID):
        assert trace.lower() in repr(before).lower()
        assert trace.lower() not in repr(after).lower()
    gone = {name: len(before[name]) - len(after[name]) for name in before}
    gone["audit"] += 2  # each course's log says that somebody was erased
    assert gone == {name: len(own.get(name, ())) for name in before}
    assert log_of(site)[:2] == [
        "Erased a student and all their work.",
        "Worked with (erased) ((erased), (erased))",
    ]
    assert [export_of(site, each) for each in classmates] == theirs
    for course in grades["courses"].values():
        del course[NAME]
    for variant in own["variant"]:
        del grades["variants"][str(variant["id"])]
    assert record(site.db, LATE) == grades


def test_nothing_is_erased_unconfirmed_or_while_they_are_staff(site):
    with pytest.raises(Refused, match=f"type {USERNAME}"):
        erase_now(site, site.zenobia, "yes")
    with pytest.raises(Refused, match="staff"):
        erase_now(site, site.assistant)
    assert contents(site.db) == lived_in_site().contents


def test_marks_given_by_an_erased_assistant_stand(site):
    colleague = team.get_colleague(site.db, site.course, site.assistant.id)
    team.remove(site.db, site.staff(), colleague, NOW)
    before = record(site.db, LATE)["courses"]
    erase_now(site, site.assistant)
    assert record(site.db, LATE)["courses"] == before
    assert "helper" not in repr(contents(site.db)).lower()
    assert any(action.startswith("Removed (erased)") for action in log_of(site))


def test_namesake_keeps_their_entries_and_words_stay_words(room):
    mark, other = room.enrol("Mark"), room.enrol("Other")
    room.place(other, name="Mark")
    student = roster.get_student(room.db, room.course, other.id)
    overrides.excuse(room.db, room.staff(), student, room.set, "Mark was ill", NOW)
    with room.db.write() as connection:
        audit.record(connection, room.staff(), "A mark for Markov, and for Mark.", NOW)
    erase(room.db, mark, "mark", NOW, by=room.teacher)
    _, mixed, own = log_of(room)[:3]
    assert mixed == "A mark for Markov, and for (erased)."
    assert "Mark was ill" in own


def test_somebody_who_is_only_on_a_roster_can_be_found_and_erased(site):
    (place,) = waiting_places(site.db, "DEE@")
    dee = student_named(site.db, "00471126")
    assert dee == get_account(site.db, place.account_id)
    erase_now(site, dee, "dee waiting")
    assert "dee@" not in repr(contents(site.db))


def test_student_is_named_without_doubt(site):
    for typed in (USERNAME.upper(), STUDENT_ID, f" {EMAIL.upper()}", f"id:{site.zenobia.id}"):
        assert student_named(site.db, typed) == site.zenobia
    twin = site.enrol("Twin", STUDENT_ID)
    with pytest.raises(Refused, match=f"several accounts.*id:{twin.id}"):
        student_named(site.db, STUDENT_ID)
    for typed in ("teacher", "admin", "nobody", "id:" + "9" * 30):
        with pytest.raises(NotFound):
            student_named(site.db, typed)


def test_worker_that_is_sending_scores_cannot_queue_theirs_again(site):
    lease = outbox.take(site.db, site.link_id, LATE)
    erase_now(site, site.zenobia)
    with pytest.raises(outbox.LeaseLost):
        outbox.claim(site.db, lease, LATE)


def test_answers_sent_during_an_erasure_do_not_outlive_it(room):
    room.open()

    def act(number):
        if number:
            return room.submit(wrong(number))
        return erase(room.db, room.student, "ada", NOW, by=room.teacher)

    assert race(act, threads=4)[0] is None
    with room.db.read() as connection:
        assert connection.scalars(select(t.account.c.name)).all() == ["teacher"]
    assert room.count(t.submission) == room.count(t.variant) == 0
