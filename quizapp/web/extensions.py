"""Extensions, accommodations, and the list of a set's attempts."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from flask import Blueprint, flash, request

from quizapp.course.answering import attempts
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Right, Staff, enrolled, their_student
from quizapp.course.problem_sets import extensions, seats
from quizapp.course.problem_sets.policy_form import MAX_MINUTES, as_typed, read_whole
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.refusals import Refused
from quizapp.course.times import END_OF_DAY, read_time, show
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed
from quizapp.web.sets import staffed_set
from quizapp.web.wording import count

pages = Blueprint("extensions", __name__, url_prefix="/courses/<id:course_id>")


@pages.route("/sets/<id:set_id>/extensions", methods=["GET", "POST"])
def for_set(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.ADJUST)
    zone = by.course.zone
    everyone = seats.seats(db(), by, problem_set, now())
    students = [seat.student for seat in everyone]
    if request.method == "POST":
        with showing_refusal():
            due_at = _until("days", zone) or extensions.due_plus(
                problem_set, read_whole(typed("days"), "days", 1, extensions.MAX_DAYS, "days"), zone
            )
            chosen = _chosen(students)
            extensions.grant_extension(db(), by, problem_set, chosen, due_at, now())
            flash(f"Now due {show(due_at, zone)} for {count(len(chosen), 'student')}.")
            return go(".for_set", course_id=course_id, set_id=set_id)
    return page(
        "sets/extensions.html",
        course=by.course,
        set=problem_set,
        students=students,
        due_time=as_typed(problem_set.policy, zone)["due_time"],
        extended=[seat for seat in everyone if seat.timing.extension_due_at],
        past_release=seats.past_release(problem_set, everyone, now()),
        **_picker(students),
    )


@pages.post("/sets/<id:set_id>/extensions/<id:account_id>/remove")
def remove(course_id: int, set_id: int, account_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.ADJUST)
    student = their_student(db(), by, account_id)
    extensions.remove_extension(db(), by, problem_set, student, now())
    flash(f"{student.name} has the set's own due date again.")
    return go(".for_set", course_id=course_id, set_id=set_id)


@pages.route("/accommodations", methods=["GET", "POST"])
def accommodations(course_id: int) -> Reply:
    by = staff(course_id, Right.ADJUST)
    students = enrolled(db(), by)
    if request.method == "POST":
        with showing_refusal():
            percent = extensions.read_multiplier(typed("multiplier"))
            extensions.accommodate(db(), by, _chosen(students), percent, now())
            flash("Saved. It applies to every timed set, attempts under way included.")
            return go(".accommodations", course_id=course_id)
    percents = extensions.accommodations(db(), by.course)
    return page(
        "courses/accommodations.html",
        course=by.course,
        students=students,
        multipliers={id: extensions.multiplier(percent) for id, percent in percents.items()},
        **_picker(students),
    )


@pages.get("/sets/<id:set_id>/attempts")
def list_attempts(course_id: int, set_id: int) -> Reply:
    return _attempts_page(*staffed_set(course_id, set_id, Right.MARK))


@pages.post("/sets/<id:set_id>/extra-time")
def add_time(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    with showing_refusal():
        minutes = read_whole(typed("extra"), "extra", 0, MAX_MINUTES, "minutes")
        extensions.add_time(db(), by, problem_set, minutes, now())
        flash(f"Everybody has {count(minutes, 'extra minute')}.")
        return go(".list_attempts", course_id=course_id, set_id=set_id)
    return _attempts_page(by, problem_set)


@pages.route("/sets/<id:set_id>/attempts/<id:account_id>/reopen", methods=["GET", "POST"])
def reopen(course_id: int, set_id: int, account_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.ADJUST)
    student, zone = their_student(db(), by, account_id), by.course.zone
    if request.method == "POST":
        with showing_refusal():
            until = _until("minutes", zone) or now() + timedelta(
                minutes=read_whole(typed("minutes"), "minutes", 1, MAX_MINUTES, "minutes")
            )
            attempts.reopen(db(), by, problem_set, account_id, until, now())
            flash(f"{student.name} can work until {show(until, zone)}.")
            return go(".list_attempts", course_id=course_id, set_id=set_id)
    return page("sets/reopen.html", course=by.course, set=problem_set, student=student)


def _attempts_page(by: Staff, problem_set: ProblemSet) -> Reply:
    everyone = seats.seats(db(), by, problem_set, now())
    states = Counter(seat.state for seat in everyone)
    wanted = seats.State.__members__.get(request.args.get("state", ""))
    return page(
        "sets/attempts.html",
        course=by.course,
        set=problem_set,
        seats=[seat for seat in everyone if wanted in (None, seat.state)],
        states={state: states[state] for state in seats.State if states[state]},
        wanted=wanted,
        past_release=seats.past_release(problem_set, everyone, now()),
    )


def _until(length: str, zone: str) -> datetime | None:
    """The date typed, where the form takes either a date or a `length` of time."""
    dated = bool(typed("until_date").strip())
    if dated == bool(typed(length).strip()):
        raise Refused(f"Give a number of {length} or a date{', not both' * dated}.", length)
    hour = typed("until_time").strip() or END_OF_DAY
    return read_time(typed("until_date"), hour, zone, "until") if dated else None


def _chosen(students: Sequence[Student]) -> list[Student]:
    """Those ticked, and those in a ticked section."""
    ticked, sections = _ticked(), set(request.form.getlist("sections"))
    return [s for s in students if s.account_id in ticked or not sections.isdisjoint(s.sections)]


def _ticked() -> set[int]:
    return set(request.values.getlist("students", int))


def _picker(students: Sequence[Student]) -> dict[str, object]:
    sections = Counter(section for student in students for section in student.sections)
    return {"sections": dict(sorted(sections.items())), "ticked": _ticked()}
