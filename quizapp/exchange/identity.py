"""The identifiers by which another system knows a student, and how far to trust them.

Staff vouch for those of a rostered student. One who joined by code typed their own, and may
have typed somebody else's.
"""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum

from quizapp.course.people.roster import Student
from quizapp.course.text import folded
from quizapp.exchange.export import named


class Key(Enum):
    EMAIL = "email address"
    ID = "student ID"
    LOGIN = "username"

    def of(self, student: Student) -> str:
        """Empty if unknown. A username here stands in only for a student on no roster."""
        chosen = "" if student.rostered else student.username
        match self:
            case Key.EMAIL:
                return student.email or (chosen if "@" in chosen else "")
            case Key.ID:
                return student.student_id
            case Key.LOGIN:
                return student.login or chosen

    def slot(self, value: str) -> tuple[bool, str]:
        """Equal for values that may mean one person. A spreadsheet drops an id's zeros, and
        many systems sign in by email address."""
        text = folded(value)
        return (True, text.lstrip("0") or text) if self is Key.ID else (False, text)


class Directory:
    """A whole course's enrolled students, by each of their identifiers.

    Give it the removed ones too: an LMS may still have their rows.
    """

    def __init__(self, everyone: Iterable[Student]) -> None:
        self.known = [one for one in everyone if not (one.removed and one.waiting)]
        self._reserved = {slot for one in self.known if one.rostered for slot in _slots(one)}
        self._holders: dict[tuple[bool, str], dict[int, Student]] = defaultdict(dict)
        for student in (one for one in self.known if not one.removed):
            for key in Key:
                if value := key.of(student):
                    self._holders[key.slot(value)][student.account_id] = student

    def holders(self, key: Key, value: str) -> list[Student]:
        """Who has the best claim to a value: the roster outranks whatever was typed."""
        found = list(self._holders.get(key.slot(value), {}).values())
        rostered = [student for student in found if student.rostered]
        exact = [student for student in rostered if folded(key.of(student)) == folded(value)]
        return (exact if key is Key.ID else []) or rostered or found

    def disputed(self, student: Student, keys: Iterable[Key] = Key) -> Key | None:
        """An identifier of theirs to which somebody else has as good a claim, or a better."""
        for key in keys:
            if value := key.of(student):
                holders = [holder.account_id for holder in self.holders(key, value)]
                if holders != [student.account_id] or self.borrowed(student, key):
                    return key
        return None

    def borrowed(self, student: Student, key: Key) -> bool:
        """Whether they typed what an LMS is likely to know somebody on the roster by."""
        return not student.rostered and key.slot(key.of(student)) in self._reserved

    def disputes(self, students: Iterable[Student], keys: Iterable[Key] = Key) -> list[str]:
        """The other claimant is not named, as they may be outside the reader's sections."""
        return [
            f"{named(student)}: {key.value} {key.of(student)}"
            for student in students
            if (key := self.disputed(student, keys))
        ]


def _slots(student: Student) -> list[tuple[bool, str]]:
    """Where the roster gives no username, it is often the start of the email address."""
    login = student.login or student.email.partition("@")[0]
    values = {Key.ID: student.student_id, Key.EMAIL: student.email, Key.LOGIN: login}
    return [key.slot(value) for key, value in values.items() if value]


def split_name(student: Student) -> tuple[str, str]:
    """Given name and surname. Unless a roster gave them apart, the last word is the surname."""
    if student.surname:
        return student.given_name, student.surname
    surname, comma, given = student.name.partition(",")
    if not comma:
        given, _, surname = student.name.rpartition(" ")
    return given.strip(), surname.strip()
