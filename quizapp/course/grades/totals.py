"""How a student's sets make their total. Every page and export takes it from `reckon`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto
from fractions import Fraction
from functools import cached_property

from quizapp.course.grades.categories import Category
from quizapp.course.points import as_points
from quizapp.course.problem_sets.sets import ProblemSet


class Use(StrEnum):
    """What the total makes of one set."""

    COUNTED = auto()
    MISSED = auto()  # not started, and counted as zero
    DROPPED = auto()
    EXCUSED = auto()
    NOT_YET = auto()  # not yet open or due, and not started (a mastery set: not completed)
    HIDDEN = auto()  # from this student, so it may not move the total that they see
    UNWEIGHTED = auto()  # in no category, or in one of no weight


@dataclass(frozen=True)
class Scheme:
    """What every total in a course is made from, at one moment."""

    sets: Sequence[ProblemSet]
    categories: Sequence[Category]
    now: datetime

    @cached_property
    def points(self) -> Mapping[int, Decimal]:
        return {each.id: each.points for each in self.sets}

    @cached_property
    def weighted(self) -> bool:
        """Until a set is in a category that has weight, totals go by points alone."""
        used = {each.category_id for each in self.sets}
        return any(category.weight and category.id in used for category in self.categories)

    @cached_property
    def groups(self) -> Sequence[tuple[Category | None, Sequence[ProblemSet]]]:
        """Each category with its sets, then the sets that are in none."""
        if not self.weighted:
            return [(None, self.sets)]
        named = [(c, [s for s in self.sets if s.category_id == c.id]) for c in self.categories]
        return [*named, (None, self.uncategorised)] if self.uncategorised else list(named)

    @cached_property
    def uncategorised(self) -> Sequence[ProblemSet]:
        """The sets that do not count for want of a category."""
        return [each for each in self.sets if self.weighted and each.category_id is None]


@dataclass(frozen=True)
class Part:
    """One category's part in a total."""

    category: Category | None
    sets: Sequence[ProblemSet]
    earned: Decimal
    possible: Decimal
    weight: Decimal  # zero unless something in it counts

    @property
    def share(self) -> Fraction:
        if not self.possible:
            return Fraction(0)
        return Fraction(int(self.earned * 100), int(self.possible * 100))  # both are in hundredths

    @property
    def percent(self) -> Decimal | None:
        return _rounded(100 * self.share, 1) if self.possible else None

    @property
    def contribution(self) -> Decimal:
        return _rounded(self.share * Fraction(self.weight), 2)


@dataclass(frozen=True)
class Total:
    """`earned` and `percent` are None until the student has a score on a set that has weight."""

    earned: Decimal | None  # on the sets that count
    possible: Decimal
    percent: Decimal | None
    parts: Sequence[Part]
    uses: Mapping[int, Use]  # by the set's id

    @property
    def weight(self) -> Decimal:
        return add(part.weight for part in self.parts)

    @property
    def contributions(self) -> Decimal:
        return _rounded(_weighted_sum(self.parts), 2)


def reckon(
    scheme: Scheme,
    earned: Mapping[int, Decimal | None],
    excused: Collection[int],
    extensions: Mapping[int, datetime],
    hidden: Collection[int] = (),
) -> Total:
    """The weighted mean of the categories' percentages, rounded once, at the end."""
    uses = {}
    for each in scheme.sets:
        if each.id in excused:
            uses[each.id] = Use.EXCUSED
        elif each.id in hidden:
            uses[each.id] = Use.HIDDEN
        elif (got := earned[each.id]) is not None and (
            # A mastery set waits, or it would lower the totals of just those who practised early.
            not each.policy.mastery_percent or got == scheme.points[each.id]
        ):
            uses[each.id] = Use.COUNTED
        elif _is_owed(each, extensions.get(each.id), scheme.now):
            uses[each.id] = Use.MISSED if got is None else Use.COUNTED
        else:
            uses[each.id] = Use.NOT_YET

    parts = []
    for category, sets in scheme.groups:
        weight = category.weight if category else Decimal(0 if scheme.weighted else 100)
        scores = {
            each.id: earned[each.id] or Decimal(0)
            for each in sets
            if uses[each.id] in (Use.COUNTED, Use.MISSED) and scheme.points[each.id]
        }
        for set_id in _lowest(scores, scheme.points, category.drop_lowest if category else 0):
            uses[set_id] = Use.DROPPED
            del scores[set_id]
        if not weight:
            uses.update(dict.fromkeys(scores, Use.UNWEIGHTED))
        summed, possible = add(scores.values()), add(scheme.points[set_id] for set_id in scores)
        parts.append(Part(category, sets, summed, possible, weight if scores else Decimal(0)))

    counted = [part for part in parts if part.weight]
    possible = add(part.possible for part in counted)
    scored = (
        earned[each.id] is not None and uses[each.id] in (Use.COUNTED, Use.DROPPED)
        for part in counted
        for each in part.sets
    )
    if not any(scored):
        return Total(None, possible, None, parts, uses)
    mean = _weighted_sum(counted) / Fraction(add(part.weight for part in counted))
    return Total(
        add(part.earned for part in counted), possible, _rounded(100 * mean, 1), parts, uses
    )


def add(points: Iterable[Decimal]) -> Decimal:
    return as_points(int(sum(points) * 100))


def _is_owed(problem_set: ProblemSet, extension: datetime | None, now: datetime) -> bool:
    """A set with no due date is owed once it opens, or skipping it would cost nothing."""
    policy = problem_set.policy
    moments = [at for at in (policy.opens_at, policy.due_at, extension) if at]
    return not moments or now > max(moments)


def _lowest(scores: Mapping[int, Decimal], points: Mapping[int, Decimal], most: int) -> list[int]:
    """By percentage, which never lowers a total; of equals, the largest. One set always stays."""
    if not most:
        return []
    order = sorted(scores, key=lambda id: (scores[id] / points[id], -points[id]))
    return order[:-1][:most]


def _weighted_sum(parts: Iterable[Part]) -> Fraction:
    return sum((part.share * Fraction(part.weight) for part in parts), Fraction(0))


def _rounded(value: Fraction, places: int) -> Decimal:
    """Half up."""
    top, bottom = value.as_integer_ratio()
    return Decimal((2 * top * 10**places + bottom) // (2 * bottom)).scaleb(-places)
