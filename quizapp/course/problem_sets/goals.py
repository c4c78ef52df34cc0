"""A topic as an item of a mastery set.

Its revision lists the topic's problems as they were when it was added, one to a line, so a release
that adds problems to the bank asks no more of a set that is under way.
"""

from collections.abc import Collection

from quizapp.course.database import Database
from quizapp.course.practice.skills import problems_in
from quizapp.course.problems.revisions import Revision, stored_revision
from quizapp.course.refusals import Refused
from quizapp.engine import bank

_PREFIX = "topic:"


def key_of(topic: str) -> str:
    """What stands for the topic where an item names its problem."""
    return _PREFIX + topic


def topic_of(key: str) -> str | None:
    """None for a problem."""
    return key.removeprefix(_PREFIX) if key.startswith(_PREFIX) else None


def goals_to_add(
    db: Database, chosen: Collection[str], held: Collection[str]
) -> dict[str, Revision]:
    """Each chosen topic that a set does not hold already, as the bank has it now."""
    topics = {key_of(topic): topic for topic in bank.topics()}
    new = [key for key in chosen if key not in held]
    if not chosen or not topics.keys() >= set(new):
        raise Refused("Choose at least one topic from the list.", "topics")
    return {
        key: stored_revision(
            db, key, bank.topics()[topics[key]], "\n".join(problems_in([topics[key]]))
        )
        for key in new
    }
