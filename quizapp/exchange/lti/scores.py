"""Posts the outbox's scores to each platform's Assignment and Grade Services."""

import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from quizapp.course.database import Database
from quizapp.course.lms import outbox
from quizapp.course.lms.outbox import Failure, Lease, Score
from quizapp.course.lms.platforms import get_platform
from quizapp.exchange.lti.calls import CallFailed, call
from quizapp.exchange.lti.connector import Connector, connector
from quizapp.exchange.lti.setup import SCORE_SCOPE

REST = 25  # times the processor time that a post took, which leaves the worker to its students
BATCH_SECONDS = 10  # well within a lease, even if the last post times out

_HEADERS = {"Content-Type": "application/vnd.ims.lis.v1.score+json", "Accept": "*/*"}
_LONGEST_REST_SECONDS = 1
_LONGEST_PAUSE = timedelta(hours=1)

Clock = Callable[[], datetime]


def send_due(db: Database, clock: Clock = lambda: datetime.now(UTC)) -> None:
    """A batch for each link in turn, while any has scores that are ready to go."""
    troubled: set[int] = set()
    more = True
    while more:
        more = False
        for link_id, platform_id in outbox.due_links(db, clock()).items():
            if platform_id in troubled or not (lease := outbox.take(db, link_id, clock())):
                continue
            try:
                outcomes, unfinished = _send_batch(db, lease, platform_id, clock)
            except outbox.LeaseLost:
                continue
            except Exception:  # its lease runs out, and meanwhile the other links are served
                logging.getLogger(__name__).exception("The scores of link %s failed", link_id)
                continue
            more |= unfinished
            if any(failure and failure.pause for failure in outcomes):
                troubled.add(platform_id)


def _send_batch(
    db: Database, lease: Lease, platform_id: int, clock: Clock
) -> tuple[list[Failure | None], bool]:
    """How each try went, and whether more scores may be ready."""
    worked = time.thread_time()
    outbox.refresh(db, lease, clock())
    outcomes: dict[Score, Failure | None] = {}
    if batch := outbox.claim(db, lease, clock()):
        lms = connector(db, get_platform(db, platform_id))
        end = time.monotonic() + BATCH_SECONDS
        with lms.session:
            for score in batch:
                failure = outcomes[score] = _post(lms, lease.line_item_url, score)
                if (failure and failure.pause) or time.monotonic() > end:
                    break
                time.sleep(min(REST * (time.thread_time() - worked), _LONGEST_REST_SECONDS))
                worked = time.thread_time()
    outbox.give_back(db, lease, outcomes, clock())
    return list(outcomes.values()), len(batch) == outbox.BATCH or len(outcomes) < len(batch)


def _post(lms: Connector, line_item_url: str, score: Score) -> Failure | None:
    parts = urlsplit(line_item_url)
    url = parts._replace(path=parts.path.rstrip("/") + "/scores").geturl()
    try:
        call(lms, SCORE_SCOPE, url, _HEADERS, json.dumps(_message(score)))
    except CallFailed as error:
        return _failure(error)
    return None


def _message(score: Score) -> dict[str, object]:
    message: dict[str, object] = {
        "userId": score.sub,
        "timestamp": score.stamp.isoformat(timespec="milliseconds"),
        # Or Canvas would count an attempt each time, and add its late penalty to the set's.
        "https://canvas.instructure.com/lti/submission": {"new_submission": False},
    }
    if score.hundredths is None or score.out_of is None:
        return message | {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
    if at := score.submitted_at:
        message["submission"] = {"submittedAt": at.isoformat(timespec="milliseconds")}
    return message | {
        "scoreGiven": score.hundredths / 100,
        "scoreMaximum": score.out_of / 100,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",  # with any other, Moodle erases the grade
    }


def _failure(error: CallFailed) -> Failure:
    if (response := error.response) is None:
        return Failure(str(error), pause=outbox.PAUSE)
    status, text = response.status_code, response.text.lower()
    if status >= 500 or status in (401, 408, 429) or "rate limit" in text:  # Canvas's is a 403
        asked = timedelta()
        with suppress(ValueError, OverflowError):
            asked = timedelta(seconds=int(response.headers.get("Retry-After", "")))
        return Failure(str(error), pause=min(max(asked, outbox.PAUSE), _LONGEST_PAUSE))
    # A stamp is too old when the two clocks differ, which the next try's stamp gets past.
    too_old = status == 409 or (status == 400 and "timestamp" in text)
    return Failure(str(error), lasting=not too_old)
