"""Which rows of each table are one student's. Export and erasure both go by this."""

from sqlalchemy import ColumnElement, Connection, Table, exists, select, tuple_

from quizapp.course import tables as t
from quizapp.course.people.accounts import Account
from quizapp.course.people.sign_ins import digest

# Where a student who has served on a course's staff is named as having done something for others.
SIGNATURES = (
    t.adjustment.c.by_id,
    t.audit.c.by_id,
    t.flag.c.resolved_by,
    t.grade.c.graded_by,
    t.link.c.issued_by,
    t.own_revision.c.saved_by,
    t.written_mark.c.marked_by,
)

_BY_ACCOUNT = (
    *(t.membership, t.sign_in, t.link, t.identity, t.lti_person, t.lti_member, t.lti_code),
    *(t.attempt, t.variant, t.code_guess, t.extension, t.accommodation, t.adjustment),
    *(t.skill, t.habit),
)


def holdings(connection: Connection, account: Account) -> dict[Table, ColumnElement[bool]]:
    """A condition for each table, children first, so that they can be deleted in this order."""
    attempts = select(t.attempt.c.id).filter_by(account_id=account.id)
    variants = select(t.variant.c.id).filter_by(account_id=account.id)
    submissions = select(t.submission.c.id).where(t.submission.c.variant_id.in_(variants))
    guesses = (account.username, f"reset {account.id}", f"address {account.id}")
    trip = t.sign_on_trip.c

    found: dict[Table, ColumnElement[bool]] = {
        t.lms_score: _scores(account),  # found through `lti_member`, so it goes before that
        t.lti_launch: t.lti_launch.c.state_hash.in_(_launches(connection, account)),
        t.sign_on_trip: (trip.account_id == account.id) | trip.variant_id.in_(variants),
        t.password_guess: t.password_guess.c.username_hash.in_([digest(key) for key in guesses]),
        t.audit: _log_entries(account),
        t.standing: t.standing.c.attempt_id.in_(attempts),
    }
    for table in (t.grade, t.mistake_made, t.written_mark):
        found[table] = table.c.submission_id.in_(submissions)
    for table in (t.submission, t.example, t.flag, t.regraded):
        found[table] = table.c.variant_id.in_(variants)
    for table in reversed(t.metadata.sorted_tables):
        if table in _BY_ACCOUNT:
            found[table] = table.c.account_id == account.id
    return found | {t.account: t.account.c.id == account.id}


def _log_entries(account: Account) -> ColumnElement[bool]:
    """Those about them, and their own arrivals. What they did as staff is the course's record."""
    log = t.audit.c
    arrival = log.action.startswith("Arrived from ") | log.action.startswith("Took the place of ")
    own = (log.by_id == account.id) & log.student_id.is_(None)
    return (log.student_id == account.id) | (own & (arrival | log.action.startswith("Joined the ")))


def _scores(account: Account) -> ColumnElement[bool]:
    """Also those left for their LMS user in a course where that user now has nobody's place."""
    link, member, person = t.lti_link.c, t.lti_member.c, t.lti_person.c
    as_member = (
        select(link.id, member.sub)
        .join_from(t.lti_link, t.lti_member, member.context_id == link.context_id)
        .where(member.account_id == account.id)
    )
    as_person = (
        select(link.id, person.sub)
        .join_from(t.lti_link, t.lti_context)
        .join(t.lti_person, person.platform_id == t.lti_context.c.platform_id)
        .where(person.account_id == account.id)
        .where(~exists().where(member.context_id == link.context_id, member.sub == person.sub))
    )
    return tuple_(*t.lms_score.c["link_id", "sub"]).in_(as_member.union(as_person))


def _launches(connection: Connection, account: Account) -> list[str]:
    """A launch under way has no account yet, only what the LMS said of its user."""
    people = select(*t.lti_person.c["platform_id", "sub"]).filter_by(account_id=account.id)
    members = select(t.lti_context.c.platform_id, t.lti_member.c.sub).join_from(
        t.lti_context, t.lti_member
    )
    known = people.union(members.where(t.lti_member.c.account_id == account.id))
    users = {tuple(row) for row in connection.execute(known)}
    launches = connection.execute(select(t.lti_launch).where(t.lti_launch.c.message.is_not(None)))
    return [row.state_hash for row in launches if (row.platform_id, row.message["sub"]) in users]
