"""Grades in the layouts that Canvas, Moodle, Blackboard and Brightspace import."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

from quizapp.course.grades.gradebook import Gradebook, Line
from quizapp.course.people.roster import Student
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.text import folded
from quizapp.exchange.export import Export, Note, listing, named, unmarked
from quizapp.exchange.identity import Directory, Key, split_name
from quizapp.exchange.spreadsheet import Cell, csv_text

# Canvas drops any column whose heading contains one of these.
CANVAS_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)")
_CANVAS_RESERVED = {
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Section"),
    *("Integration ID", "Root Account"),
}
_MOODLE_KEYS = {Key.ID: "ID number", Key.EMAIL: "Email address", Key.LOGIN: "Username"}
_BRIGHTSPACE_KEYS = {Key.ID: "OrgDefinedId", Key.LOGIN: "Username"}


def as_canvas(book: Gradebook, directory: Directory) -> Export:
    """`ID` is Canvas's own number for a student, so it stays empty."""
    keys = (Key.ID, Key.LOGIN)
    namesakes = Counter(folded(_canvas_name(student)) for student in directory.known)

    def by_name(student: Student) -> bool:
        return namesakes[folded(_canvas_name(student))] == 1

    sent, notes = _addressed(book, directory, keys, or_else=by_name)
    titles, renamed = _titles(book, _canvas_title)
    rows: list[Sequence[Cell]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles],
        ["    Points Possible", "", "", "", "", *(each.points for each in book.sets)],
    ]
    for line in sent.lines:
        student = line.student
        name = _canvas_name(student)
        if not student.rostered and not by_name(student):  # Canvas tries the name if no key fits
            name = _canvas_name(student, f" ({student.username})")
        who = [name, "", *(key.of(student) for key in keys)]
        rows.append([*who, " and ".join(student.sections), *_points(book, line, excused="EX")])

    notes += listing(
        "These students have no student ID or username, so Canvas will go by their exact name. "
        "Check them in its preview.",
        (
            named(line.student)
            for line in sent.lines
            if not any(key.of(line.student) for key in keys)
        ),
    )
    notes += renamed
    if any(None in _points(book, line, excused="EX") for line in sent.lines):
        notes.append(
            Note(
                "Work that was not started is blank, and a blank clears a grade that Canvas "
                "already holds. To keep those, fill in Canvas’s own gradebook instead."
            )
        )
    notes.append(
        Note(
            "Canvas finds each assignment by its exact title, or offers to create it, and takes "
            "its points possible from this file."
        )
    )
    return _export(sent, csv_text(rows, ending="\n"), notes)


def as_moodle(book: Gradebook, directory: Directory) -> Export:
    """One unknown student, word or grade out of range would stop the whole import."""
    key = _commonest(book, tuple(Key))
    sent, notes = _addressed(book, directory, [key])
    titles = [f"{each.title} (out of {each.points})" for each in book.sets]
    rows: list[Sequence[Cell]] = [["First name", "Last name", _MOODLE_KEYS[key], *titles]]
    capped, full = [], book.scheme.points
    for line in sent.lines:
        cells: list[Cell] = []
        for each, points in zip(book.sets, _points(book, line), strict=True):
            if isinstance(points, Decimal) and points > full[each.id]:
                capped.append(f"{named(line.student)}: {points} in {each.title}")
                points = full[each.id]
            cells.append(points)
        rows.append([*split_name(line.student), key.of(line.student), *cells])

    notes += _excused_as_blank(sent, "Moodle")
    notes += listing("Moodle refuses more than full marks, so these are cut to full marks.", capped)
    notes.append(
        Note(
            f"In Moodle, map from “{_MOODLE_KEYS[key]}” to “{_MOODLE_KEYS[key]}”, and each set to "
            "a grade item with the same maximum. A student whom Moodle does not know stops the "
            "whole import."
        )
    )
    return _export(sent, csv_text(rows, ending="\n"), notes)


def as_blackboard(book: Gradebook, directory: Directory) -> Export:
    """What follows a bar in a heading is read as a column's number, so no title may hold one."""
    sent, notes = _addressed(book, directory, [Key.LOGIN])
    titles, renamed = _titles(book, lambda title: title.replace("|", "/"))
    headings = [
        f"{title} [Total Pts: {each.points} Score]"
        for title, each in zip(titles, book.sets, strict=True)
    ]
    rows: list[Sequence[Cell]] = [["Last Name", "First Name", "Username", "Student ID", *headings]]
    for line in sent.lines:
        student = line.student
        given, surname = split_name(student)
        who = [surname, given, Key.LOGIN.of(student), student.student_id]
        rows.append([*who, *_points(book, line)])

    notes += _excused_as_blank(sent, "Blackboard") + renamed
    notes.append(
        Note(
            "This file lacks Blackboard’s column numbers, so each set becomes a new column. In an "
            "Original course that is a text column worth no points, until you edit it. To use "
            "existing columns, fill in Blackboard’s own gradebook instead."
        )
    )
    return _export(sent, csv_text(rows, quoted=True), notes)


def as_brightspace(book: Gradebook, directory: Directory) -> Export:
    """Names may not be imported. Both keys are given if the roster has both for everybody."""
    keys = [Key.ID, Key.LOGIN]
    if not all(line.student.student_id and line.student.login for line in book.lines):
        keys = [_commonest(book, keys)]
    sent, notes = _addressed(book, directory, keys)
    titles = [f"{each.title} Points Grade" for each in book.sets]
    rows: list[Sequence[Cell]] = [
        [*(_BRIGHTSPACE_KEYS[key] for key in keys), *titles, "End-of-Line Indicator"],
        *(
            [*(f"#{key.of(line.student)}" for key in keys), *_points(book, line), "#"]
            for line in sent.lines
        ),
    ]

    notes += _excused_as_blank(sent, "Brightspace")
    notes += listing(
        "This file cannot carry what each set is out of. Give each numeric grade item the set’s "
        "title and this maximum, as Brightspace cuts a higher grade down to the item’s.",
        (f"{each.title}: {each.points}" for each in book.sets),
    )
    return _export(sent, csv_text(rows), notes)


def _export(sent: Gradebook, text: str, notes: list[Note]) -> Export:
    lost = Note("Totals, category weights and dropped scores are not carried: only sets’ points.")
    return Export(text.encode(), len(sent.lines), [*notes, lost])


def _points(book: Gradebook, line: Line, excused: str | None = None) -> list[Cell]:
    return [
        excused if each.id in line.scores.excused else line.earned[each.id] for each in book.sets
    ]


def _commonest(book: Gradebook, keys: Sequence[Key]) -> Key:
    """The key that most students have. A username chosen for this site is the last resort."""
    students = [line.student for line in book.lines]

    def reach(key: Key) -> tuple[int, int]:
        known = [student for student in students if key.of(student)]
        return sum(key is not Key.LOGIN or bool(student.login) for student in known), len(known)

    return max(keys, key=reach)


def _addressed(
    book: Gradebook,
    directory: Directory,
    keys: Sequence[Key],
    or_else: Callable[[Student], bool] = lambda _: False,
) -> tuple[Gradebook, list[Note]]:
    """The lines that can be sent under these keys, with notes on the rest and the doubtful."""
    sent, lacking, typed = [], [], []
    for line in book.lines:
        student = line.student
        values = [f"{key.value} {value}" for key in keys if (value := key.of(student))]
        if not values and not or_else(student):
            lacking.append(named(student))
        elif not directory.disputed(student, keys):
            sent.append(line)
            if not student.rostered:
                typed.append(f"{student.name}: {', '.join(values)}")

    wanted = " or ".join(key.value for key in keys)
    return replace(book, lines=sent), [
        *listing(
            "These students are left out, as another student has the same identifier.",
            directory.disputes((line.student for line in book.lines), keys),
        ),
        *listing(
            f"These students are left out, as they have no {wanted}. Import a roster that has it.",
            lacking,
        ),
        *listing(
            "These students joined by code and typed their own identifiers. Check each: a wrong "
            "one sends their grades to somebody else.",
            typed,
        ),
        *unmarked(sent, book.sets),
    ]


def _excused_as_blank(book: Gradebook, system: str) -> list[Note]:
    return listing(
        f"This file cannot say “excused”, so these are blank, like work not started. Excuse "
        f"them in {system} by hand.",
        (
            f"{named(line.student)}: {each.title}"
            for line in book.lines
            for each in book.sets
            if each.id in line.scores.excused
        ),
    )


def _titles(book: Gradebook, mend: Callable[[str], str]) -> tuple[list[str], list[Note]]:
    """Each set's title as `mend` leaves it, and never the same as another's."""
    taken = {each.title for each in book.sets}
    titles: list[tuple[ProblemSet, str]] = []
    for each in book.sets:
        title = mend(each.title)
        while title != each.title and title in taken:
            title += "*"
        taken.add(title)
        titles.append((each, title))
    return [title for _, title in titles], listing(
        "These titles would be misread, so their columns are renamed.",
        (f"“{each.title}” is “{title}”" for each, title in titles if title != each.title),
    )


def _canvas_title(title: str) -> str:
    title = CANVAS_TOTAL.sub(r"\1-\2", title)
    title = re.sub(r"\((\d+)\)$", r"[\1]", title)  # or it would be taken for an assignment's id
    return f"{title} (set)" if title in _CANVAS_RESERVED else title


def _canvas_name(student: Student, ending: str = "") -> str:
    """Canvas takes any row whose name contains "Points Possible" for the row of maxima."""
    given, surname = split_name(student)
    name = f"{surname}, {given}" if given else surname
    return (name + ending).replace("Points Possible", "Points-Possible")
