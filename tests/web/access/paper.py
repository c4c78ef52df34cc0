from datetime import timedelta

from quizapp.course.paper import batches
from tests.course.classroom import NOW
from tests.course.printing import print_papers
from tests.web.roles import ADAS_MARKERS, ADJUSTERS, MARKERS, TEACHER

ALLOWED = {
    "GET papers.overview": MARKERS,
    "POST papers.make": TEACHER,
    "GET papers.progress": MARKERS,
    "GET papers.download": ADJUSTERS,  # the keys to an exam that is yet to be sat
    "POST papers.discard": TEACHER,
    "GET POST scripts.desk": MARKERS,
    "GET POST scripts.entry": ADAS_MARKERS,
    "POST scripts.withdraw": ADAS_MARKERS,
    "POST papers.again": TEACHER,
}


def ids(room):
    """A run is under way, so that asking for another starts no process."""
    batch = print_papers(room, room.set, 1)
    batches.order(room.db, room.staff(), room.set, 1, "a4", NOW + timedelta(days=1))
    return {"batch_id": batch.id, "document": "keys"}
