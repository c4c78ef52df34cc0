"""Fills in a copy of an LMS's own gradebook."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from quizapp.course.grades.gradebook import Gradebook, Line
from quizapp.course.people.roster import Student
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.refusals import Refused
from quizapp.course.text import alphabetical, folded
from quizapp.exchange.export import Export, Note, listing, named, unmarked
from quizapp.exchange.identity import Directory, Key
from quizapp.exchange.lms_gradebook import Column, LmsGradebook, Person, read_number

Plan = Mapping[int, Column]  # which column takes each set, by the set's id


def suggested(sheet: LmsGradebook, sets: Sequence[ProblemSet]) -> Plan:
    """Each set with the one column that has its title, if that column has no other set's."""
    found = {each.id: [c for c in sheet.columns if c.is_titled(each.title)] for each in sets}
    wanted = [column for columns in found.values() for column in columns]
    return {
        set_id: columns[0]
        for set_id, columns in found.items()
        if len(columns) == 1 and wanted.count(columns[0]) == 1
    }


def named_plan(
    sheet: LmsGradebook, sets: Sequence[ProblemSet], pairs: Sequence[tuple[str, str]]
) -> Plan:
    """From pairs of a set's title and a column's heading or title."""
    plan = {}
    for title, heading in pairs:
        chosen = [each for each in sets if each.title == title] or [
            each for each in sets if folded(each.title) == folded(title)
        ]
        if len(chosen) != 1:
            titles = "; ".join(each.title for each in sets)
            raise Refused(f"{title!r} does not name one published set\nSets: {titles}")
        columns = [column for column in sheet.columns if column.heading == heading] or [
            column for column in sheet.columns if column.is_titled(heading)
        ]
        if len(columns) != 1:
            headings = "; ".join(column.heading for column in columns or sheet.columns)
            raise Refused(f"{heading!r} does not name one column of grades\nColumns: {headings}")
        if chosen[0].id in plan:
            raise Refused(f"{title!r} is given two columns")
        plan[chosen[0].id] = columns[0]
    return plan


def fill(sheet: LmsGradebook, plan: Plan, book: Gradebook, directory: Directory) -> Export:
    """Nothing is blanked, and an excusal in the file stays."""
    _check(plan)
    pairs, notes = _matched(sheet, book, directory)
    sets = [each for each in book.sets if each.id in plan]
    changes: dict[tuple[int, int], str] = {}
    replaced, kept, unsaid, over = [], [], [], []
    for person, line in pairs:
        who = named(line.student)
        for each in sets:
            column, points = plan[each.id], line.earned[each.id]
            place = (person.row, column.index)
            old, case = sheet.cell(*place), f"{who}: {each.title}"
            excused_there = old.upper() == "EX"
            if each.id in line.scores.excused:
                if not sheet.is_canvas:
                    unsaid.append(case)
                elif not excused_there:
                    changes[place] = "EX"
            elif points is None or excused_there:
                if old not in ("", "-", "N/A"):
                    kept.append(f"{case}, {old}")
            elif read_number(old) != points:
                changes[place] = _written(points, sheet)
                if points > (column.maximum or book.scheme.points[each.id]):
                    over.append(f"{case}, {points}")
            if place in changes and old not in ("", "-"):
                replaced.append(f"{case}, {old} becomes {changes[place]}")

    notes += listing(
        "These columns are out of a different number of points. Points are written as they are, "
        "not scaled, so change each column’s maximum in your LMS first.",
        (
            f"{column.heading} is out of {column.maximum}, and {each.title} out of {each.points}"
            for each in sets
            if (column := plan[each.id]).maximum not in (None, each.points)
        ),
    )
    notes += listing(
        "These grades are above the maximum. Moodle would refuse the whole file, and Brightspace "
        "would cut them.",
        over,
    )
    notes += listing("These grades in the file are replaced.", replaced)
    notes += listing(
        "These cells stay as they were: the student has not started here, or is excused there.",
        kept,
    )
    notes += listing(
        "This file cannot say “excused”, so these cells stay as they were. Excuse them by hand.",
        unsaid,
    )
    notes += listing(
        "These sets go in no column.", (each.title for each in book.sets if each.id not in plan)
    )
    notes += listing(
        "The file does not say what these are out of. Check that your LMS agrees.",
        (f"{each.title}: {each.points} points" for each in sets if plan[each.id].maximum is None),
    )
    notes += unmarked((line for _, line in pairs), sets)
    return Export(sheet.with_cells(changes), len(pairs), notes)


def _check(plan: Plan) -> None:
    columns = list(plan.values())
    if not columns:
        raise Refused("Choose a column for at least one set.")
    for column in columns:
        if columns.count(column) > 1:
            raise Refused(f"Two sets cannot both go in “{column.heading}”.")


def _written(points: Decimal, sheet: LmsGradebook) -> str:
    return f"{points:.2f}".replace(".", "," if sheet.decimal_comma else ".")


def _matched(
    sheet: LmsGradebook, book: Gradebook, directory: Directory
) -> tuple[list[tuple[Person, Line]], list[Note]]:
    """Rows that are beyond doubt one student's, and notes on everybody else."""
    lines = {line.student.account_id: line for line in book.lines}
    claims: dict[int, list[tuple[Person, int]]] = defaultdict(list)
    strangers = []
    for person in sheet.people:
        found = {
            student.account_id: student
            for key, value in person.keys.items()
            for student in directory.holders(key, value)
        }
        claimants = {id for id, student in found.items() if student.rostered} or set(found)
        for account_id in claimants:
            claims[account_id].append((person, len(claimants)))
        if not claimants & lines.keys():
            strangers.append(str(person))

    pairs, missing, doubtful, typed, differing = [], [], [], [], []
    for account_id, line in lines.items():
        student, rows = line.student, claims[account_id]
        if not rows:
            key = directory.disputed(student)
            if key:
                doubtful.append(f"{named(student)}: another student has the same {key.value}")
            else:
                missing.append(named(student))
        elif doubt := _doubt(student, rows, directory):
            doubtful.append(f"{named(student)}: {doubt}")
        else:
            person = rows[0][0]
            pairs.append((person, line))
            if not student.rostered:
                typed.append(f"{named(student)} fills {person}")
            elif _ids_differ(student, person):
                differing.append(f"{named(student)}, {student.student_id} here, fills {person}")

    return pairs, [
        *listing("These students are not filled in, as their row is in doubt.", doubtful),
        *listing("These students have no row in the file, so their grades are not in it.", missing),
        *listing("These rows match none of your students, and stay as they were.", strangers),
        *listing(
            "These students joined by code and typed their own identifiers. Check that each "
            "row is theirs.",
            typed,
        ),
        *listing("These match by username or email address, but not by student ID.", differing),
    ]


def _doubt(
    student: Student, rows: Sequence[tuple[Person, int]], directory: Directory
) -> str | None:
    """`rows` has each row that names the student, with how many students it names."""
    person, claimants = rows[0]
    if len(rows) > 1:
        return "matches " + " and ".join(str(person) for person, _ in rows)
    if claimants > 1:
        return f"another student also matches {person}"
    if key := next((key for key in Key if directory.borrowed(student, key)), None):
        return f"typed the {key.value} of a student on the roster"
    if not student.rostered and _ids_differ(student, person):
        return f"typed the student ID {student.student_id}, but otherwise matches {person}"
    if not student.rostered and person.name and not _words(person.name) & _words(student.name):
        return f"typed an identifier that belongs to {person}"
    return None


def _ids_differ(student: Student, person: Person) -> bool:
    ours, theirs = student.student_id, person.keys.get(Key.ID, "")
    return bool(ours and theirs) and Key.ID.slot(ours) != Key.ID.slot(theirs)


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", alphabetical(name)))
