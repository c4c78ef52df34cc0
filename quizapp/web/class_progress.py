"""Progress in practice, for staff: the class, one student, one variant."""

from flask import Blueprint, request

from quizapp.course.people.roster import section_names
from quizapp.course.people.staff import Right, enrolled
from quizapp.course.practice import class_progress as practice
from quizapp.course.practice.habits import usual_mistakes
from quizapp.course.practice.records import progress_of
from quizapp.course.practice.skills import problems_in
from quizapp.course.practice.topics import course_topics
from quizapp.engine.solution import work_out
from quizapp.web.context import Reply, db, now, page, staff
from quizapp.web.paging import paged
from quizapp.web.sheet import Sheet

pages = Blueprint("class_progress", __name__, url_prefix="/courses/<id:course_id>")


@pages.get("/progress")
def whole_class(course_id: int) -> Reply:
    member = staff(course_id, Right.MARK)
    everyone, topics = enrolled(db(), member), course_topics(db(), member.course)
    sections, asked = section_names(everyone), request.args.get("section", "")
    section = asked if asked in sections else ""
    students = [each for each in everyone if not section or section in each.sections]
    found = practice.class_progress(db(), students, topics, now())

    order = "least" if request.args.get("order") == "least" else ""
    learners = found.learners
    if order:
        learners = sorted(learners, key=lambda each: (each.mastered, each.started))
    return page(
        "class_progress/class.html",
        course=member.course,
        found=found,
        topics=topics,
        problems=len(problems_in(topics)),
        learners=paged(learners),
        sections=sections,
        section=section,
        order=order,
    )


@pages.get("/students/<id:account_id>/progress")
@pages.get("/students/<id:account_id>/progress/<id:start>")
def student(course_id: int, account_id: int, start: int | None = None) -> Reply:
    member = staff(course_id, Right.MARK)
    who = practice.enrolled_student(db(), member, account_id)
    topics = course_topics(db(), member.course)
    history, more = practice.practice_history(db(), who, topics, start)
    return page(
        "class_progress/student.html",
        course=member.course,
        student=who,
        topics=topics,
        problems=problems_in(topics),
        progress=progress_of(db(), account_id, now()),
        usual=usual_mistakes(db(), account_id, now(), course_id),
        history=history,
        more=more,
    )


@pages.get("/students/<id:account_id>/practice/<id:practice_id>")
def variant(course_id: int, account_id: int, practice_id: int) -> Reply:
    member = staff(course_id, Right.MARK)
    who = practice.enrolled_student(db(), member, account_id)
    work = practice.practice_work(db(), who, course_topics(db(), member.course), practice_id)
    return page(
        "class_progress/variant.html",
        course=member.course,
        student=who,
        work=work,
        sheet=Sheet.of(work.variant),
        solution=work_out(work.variant),
    )
