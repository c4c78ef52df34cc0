from quizapp.course.grades import flags
from tests.course.classroom import NOW
from tests.course.faulty import ESSAY, SOURCE, Faulty
from tests.web.roles import ADAS_MARKERS, MARKERS, OWNER, TEACHER

ALLOWED = {
    "GET POST flags.raise_flag": OWNER,
    "GET flags.resolved": MARKERS,
    "GET POST flags.reply": ADAS_MARKERS,
    "GET marking.queue": MARKERS,
    "GET marking.answers": MARKERS,
    "GET marking.start": MARKERS,
    "GET POST marking.answer": ADAS_MARKERS,
    "GET regrade.item": TEACHER,
    "GET POST regrade.preview": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    quiz = Faulty(room, SOURCE + ESSAY, "With a written step")
    work = quiz.answer(room.student, 1, meaning="It covers the mean.").work
    flags.raise_flag(room.db, work, "Is this right?", NOW)
    return {
        "flag_id": flags.flags_on(room.db, work.id)[0].id,
        "submission_id": quiz.answers()[0].submission_id,
        "step": "meaning",
    }
