"""A classroom whose set is an assignment in a strict LMS, with a clock that a test moves."""

from contextlib import contextmanager
from datetime import timedelta
from functools import cache

from quizapp.course.lms import deliveries
from quizapp.course.lms.tool_key import tool_key
from quizapp.course.people import roster
from quizapp.exchange.lti import connector, scores
from tests.course.classroom import NOW
from tests.course.linking import Linked, register
from tests.exchange import strict_lms

_key = cache(connector._new_key)


class Campus:
    def __init__(self, room, lms):
        self.room, self.db, self.lms, self.now = room, room.db, lms, NOW
        lms.tool_key = tool_key(room.db, _key).public_pem
        platform = register(room.db, lms.url, strict_lms.CLIENT_ID)
        self.linked = Linked(room.db, room.course, platform, f"{lms.url}/members")
        self.link_id = self.linked.assign(room.set.id, lms.line_item())
        self.know(room.student)

    def know(self, account):
        """The LMS calls each student by their name here."""
        self.lms.enrol(account.name, name=account.name)
        self.linked.know(account.id, account.name)
        return account

    def send(self, **later):
        self.now += timedelta(**later)
        scores.send_due(self.db, lambda: self.now)

    def sent(self, sub="Ada", item=1, **later):
        """The LMS's grade, as a share, once whatever is due has been sent."""
        self.send(**later)
        return self.lms.grade(sub, item)

    def tally(self):
        listed = deliveries.overview(self.db, self.room.staff()).assignments
        return next(tally for each, tally in listed if each.id == self.link_id)

    def deliveries(self):
        staff = self.room.staff()
        found = deliveries.assignment(self.db, staff, self.link_id)
        return {each.student.name: each for each in deliveries.deliveries(self.db, staff, found)}

    def student(self, account=None):
        return roster.get_student(self.db, self.room.course, (account or self.room.student).id)


@contextmanager
def campus_of(room, kind="canvas"):
    connector._tokens.clear()  # an earlier test's LMS may have had the same port
    with strict_lms.running(kind) as lms:
        yield Campus(room, lms)
