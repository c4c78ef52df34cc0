"""What staff learn from the class's work: in the whole course, and on one set."""

from collections.abc import Sequence

from flask import Blueprint
from markupsafe import Markup

from quizapp.course.insights.insight import ItemInsight, course_insight, course_totals, set_insight
from quizapp.course.insights.insight_mistakes import Count
from quizapp.course.insights.item_analysis import BANDS, MIN_STUDENTS, STEADY_STUDENTS, Distribution
from quizapp.course.people.staff import Right
from quizapp.course.problem_sets.sets import get_set
from quizapp.engine import chart, display
from quizapp.web.context import Reply, db, now, page, staff

pages = Blueprint("insight", __name__, url_prefix="/courses/<id:course_id>")

_BAND = 100 // BANDS
_BAND_NAMES = [
    *(f"{low}% to under {low + _BAND}%" for low in range(0, 100 - _BAND, _BAND)),
    f"{100 - _BAND}% or more",
]


@pages.get("/insight")
def course(course_id: int) -> Reply:
    member = staff(course_id, Right.MARK)
    insight = course_insight(db(), member, now())
    return page("insight/course.html", course=member.course, insight=insight)


@pages.get("/insight/totals")
def totals(course_id: int) -> Reply:
    member = staff(course_id, Right.MARK)
    scores = course_totals(db(), member, now())
    return page(
        "insight/totals.html",
        course=member.course,
        scores=scores,
        histogram=scores and _histogram(scores),
        bands=_BAND_NAMES,
    )


@pages.get("/sets/<id:set_id>/insight")
def for_set(course_id: int, set_id: int) -> Reply:
    member = staff(course_id, Right.MARK)
    problem_set = get_set(db(), member.course, set_id, drafts=False)
    insight = set_insight(db(), member, problem_set, now())
    return page(
        "insight/set.html",
        course=member.course,
        set=problem_set,
        insight=insight,
        steps={each.item.id: _steps(each) for each in insight.items},
        histogram=insight.scores and _histogram(insight.scores),
        bands=_BAND_NAMES,
        still_open=not problem_set.policy.has_ended(now()),
        MIN_STUDENTS=MIN_STUDENTS,
        STEADY_STUDENTS=STEADY_STUDENTS,
    )


def _steps(insight: ItemInsight) -> list[tuple[str, Sequence[Count]]]:
    """The wording of each step that has mistakes, with them, in the problem's order."""
    questions = display.questions(insight.example) if insight.example else ()
    wording: dict[str, str] = {each.name: Markup(each.label_html) for each in questions}
    return [
        (wording.get(step, step), insight.mistakes[step])
        for step in dict.fromkeys([*wording, *insight.mistakes])
        if step in insight.mistakes
    ]


def _histogram(scores: Distribution) -> Markup:
    bars = [
        chart.bar(low, low + _BAND, count)
        for low, count in zip(range(0, 100, _BAND), scores.counts, strict=True)
        if count
    ]
    tallest = max(scores.counts)
    return Markup(
        chart.svg(
            chart.Axis("Score (%)", (0, 100), 20),
            chart.Axis("Students", (0, tallest * 1.1), 1 if tallest < 8 else None),
            [chart.Series(chart.Style.BARS, bars, "", 0)],
            f"Histogram of scores, with a median of {scores.median:.0f}%. Its numbers follow.",
        )
    )
