"""Which of a course's students each line of a roster is."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from quizapp.course.people import places
from quizapp.course.people.roster import Student
from quizapp.course.refusals import Refused
from quizapp.course.text import alphabetical, folded

Key = tuple[str, str]


@dataclass(frozen=True)
class Entry:
    """A student as a roster lists them. What it does not give is empty."""

    row: int
    name: str = ""
    given_name: str = ""
    surname: str = ""
    student_id: str = ""
    email: str = ""
    login: str = ""
    section: str = ""  # as written
    sections: tuple[str, ...] = ()
    account_id: int | None = None  # where their place is known for certain, as to a linked LMS
    # The places that its LMS knows to be some user's.
    claimed: Collection[int] = dataclasses.field(default=(), compare=False, repr=False)

    def identifiers(self) -> list[Key]:
        return _identifiers(self)

    def rules_out(self, student: Student) -> bool:
        """Whether the place is another user's. Only a student ID shows a user to be remade."""
        if student.account_id not in self.claimed:
            return False
        shared = set(self.identifiers()) & set(_identifiers(student))
        return "student_id" not in dict(shared)


def match(rostered: list[Student], entries: Sequence[Entry]) -> dict[Entry, Student]:
    """By identifier, and then by name, since two systems' lists may have nothing else in common."""
    found = _by_identifier(rostered, entries)
    taken = {student.account_id for student in found.values()}
    left = [student for student in rostered if student.account_id not in taken]
    return found | _by_name(left, [entry for entry in entries if entry not in found and entry.name])


def lookalikes(self_joined: list[Student], adds: list[Entry]) -> list[tuple[Entry, Student]]:
    """Pairs that nobody else resembles on either side."""
    typed = _index(
        (key, student)
        for student in self_joined
        for key in {
            *_identifiers(student),
            ("email", student.username),
            ("login", student.username),
            _name(student),
        }
    )
    pairs = []
    for entry in adds:
        alike = {one for key in (*entry.identifiers(), _name(entry)) for one in typed[key][:2]}
        alike = {one for one in alike if not entry.rules_out(one)}
        if len(alike) == 1:
            pairs.append((entry, alike.pop()))
    times = Counter(student.account_id for _, student in pairs)
    return [(entry, student) for entry, student in pairs if times[student.account_id] == 1]


def _by_identifier(rostered: list[Student], entries: Sequence[Entry]) -> dict[Entry, Student]:
    known = {
        key: student
        for student in sorted(rostered, key=lambda one: not one.removed)  # the enrolled win
        if student.rostered
        for key in _identifiers(student)
    }
    by_account = {student.account_id: student for student in rostered}
    found: dict[Entry, Student] = {}
    rows: dict[int, int] = {}
    for entry in entries:
        same = [known[key] for key in entry.identifiers() if key in known]
        same = [one for one in same if not entry.rules_out(one)]
        same = [one for one in same if not one.removed] or same[:1]
        if certain := by_account.get(entry.account_id or 0):
            same = [certain, *(one for one in same if not one.removed)]
        if not same:
            continue
        student = same[0]
        if other := next((one for one in same if one is not student), None):
            raise Refused(
                f"Row {entry.row} has details of two students, {student.name} and {other.name}. "
                "Mend the row, or edit one of them first."
            )
        renamed = entry.name and _name(entry) != _name(student)
        if renamed and not certain and _contradicts(entry, student):
            raise Refused(
                f"Row {entry.row}, {entry.name}, shares an ID, address or username with "
                f"{student.name} but seems to be somebody else. Mend the row, or edit them first."
            )
        if student.account_id in rows:
            raise Refused(
                f"Rows {rows[student.account_id]} and {entry.row} are both {student.name}."
            )
        found[entry], rows[student.account_id] = student, entry.row
    return found


def _by_name(students: list[Student], entries: Sequence[Entry]) -> dict[Entry, Student]:
    namesakes = _index((_name(one), one) for one in students)
    listed = Counter(map(_name, entries))
    found = {}
    for entry in entries:
        same = [one for one in namesakes[_name(entry)][:20] if not _contradicts(entry, one)]
        same = [one for one in same if not entry.rules_out(one)]
        if len(same) == 1 and listed[_name(entry)] == 1:
            found[entry] = same[0]
        elif same:
            raise Refused(
                f"Row {entry.row}: more than one student is called {entry.name}. "
                "Add a column that tells them apart, such as the student ID."
            )
    return found


def _index(pairs: Iterable[tuple[Key, Student]]) -> dict[Key, list[Student]]:
    index = defaultdict(list)
    for key, student in pairs:
        index[key].append(student)
    return index


def _identifiers(person: Entry | Student) -> list[Key]:
    values = ((field, getattr(person, field)) for field in places.IDENTIFIERS)
    return [(field, places.comparable(field, value)) for field, value in values if value]


def _name(person: Entry | Student) -> Key:
    return "name", folded(alphabetical(person.name))


def _contradicts(entry: Entry, student: Student) -> bool:
    """Whether the surest identifier that both have differs."""
    theirs = dict(_identifiers(student))
    shared = (theirs[field] != value for field, value in entry.identifiers() if field in theirs)
    return next(shared, False)
