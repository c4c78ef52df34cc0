"""Mastery sets: their editor, and a student's page. The rest is shared with other sets."""

from flask import Blueprint, flash, request

from quizapp.course.grades.categories import list_categories
from quizapp.course.grades.reports import report
from quizapp.course.people.courses import Course
from quizapp.course.people.staff import Right, Staff
from quizapp.course.practice.records import progress_of, skills_of
from quizapp.course.practice.skills import RUN_TO_MASTER, problems_by_topic
from quizapp.course.problem_sets import goals, mastery
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.policy_form import read_mastery_policy
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.problem_sets.timings import timing_on
from quizapp.engine import bank
from quizapp.web import set_form
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, viewer

pages = Blueprint("mastery_sets", __name__, url_prefix="/courses/<id:course_id>/sets")


@pages.route("/new-mastery", methods=["GET", "POST"])
def create(course_id: int) -> Reply:
    return editor(staff(course_id, Right.MANAGE), None)


def editor(by: Staff, existing: ProblemSet | None) -> Reply:
    course = by.course
    form = set_form.as_fields(existing, Policy(mastery_percent=100), course.zone)
    chosen = [item.problem for item in existing.items] if existing else []
    if request.method == "POST":
        form, chosen = form | request.form.to_dict(), request.form.getlist("topics")
        with showing_refusal():
            policy = read_mastery_policy(request.form, course.zone)
            saved = set_form.save(by, existing, policy, chosen)
            flash("Saved.")
            return go("sets.show", course_id=course.id, set_id=saved.id)
    return page(
        "sets/mastery_editor.html",
        course=course,
        set=existing,
        form=form,
        chosen=chosen,
        categories=[(each.id, each.name) for each in list_categories(db(), course)],
        topics=[
            (goals.key_of(topic), title, len(problems_by_topic()[topic]))
            for topic, title in bank.topics().items()
        ],
    )


def student_page(course: Course, problem_set: ProblemSet) -> Reply:
    student = viewer().id
    (mine,) = report(db(), course, student, [problem_set], now()).sets
    timing = timing_on(db(), problem_set.id, student)
    return page(
        "sets/mastering.html",
        course=course,
        set=problem_set,
        report=mine,
        timing=timing,
        goals=mastery.goals_of(db(), problem_set.id),
        progress=progress_of(db(), student, now()),
        credits={
            problem: mastery.credit_percent(timing, skill.mastered_at)
            for problem, skill in skills_of(db(), student).items()
            if skill.mastered_at
        },
        run=RUN_TO_MASTER,
        now=now(),
    )
