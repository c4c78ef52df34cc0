"""A simulated learner. Its numbers are assumptions, and it knows nothing of the practice rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from quizapp.course.practice.exposure import exposed_by_problem
from quizapp.engine import bank

KNOWN_AT_FIRST = 0.2
LEARNS = (0.2, 0.6)  # the chance of learning a problem from one go; a learner's lies between
SLIPS, GUESSES = 0.1, 0.03
MISCONCEIVES, SHOWS, MENDS = 0.05, 0.7, 0.4


@dataclass(frozen=True)
class World:
    name: str
    unprepared: float  # scales the chance of learning, while a prerequisite is not known
    half_life: float | None  # in days; doubled by the first right answer on each later day


WORLDS = (
    World("Prerequisites matter", 0.25, None),
    World("Prerequisites do not matter", 1.0, None),
    World("Prerequisites matter, and learners forget", 0.25, 14.0),
)


@dataclass(frozen=True)
class Answer:
    right: bool
    made: Sequence[str]
    exposed: Sequence[str]  # the mistakes that this variant could have shown


class Learner:
    """Knows each problem or does not. Prerequisites outside these problems are known."""

    def __init__(self, world: World, problems: Sequence[str], rng: Random) -> None:
        self.world, self.problems, self.rng = world, problems, rng
        self.learns = rng.uniform(*LEARNS)
        self.known = {id for id in problems if rng.random() < KNOWN_AT_FIRST}
        mistakes = sorted({each for id in problems for each in exposed_by_problem(id)})
        self.misconceptions = {each for each in mistakes if rng.random() < MISCONCEIVES}
        self.doublings = dict.fromkeys(problems, 0)
        self.met_today: set[str] = set()

    def answer(self, problem: str) -> Answer:
        """Answers, and then may learn from the feedback."""
        chance = self.rng.random
        exposed = [each for each in sorted(exposed_by_problem(problem)) if chance() < SHOWS]
        made = [each for each in exposed if each in self.misconceptions]
        knew = problem in self.known
        right = not made and chance() < (1 - SLIPS if knew else GUESSES)

        self.misconceptions -= {each for each in made if chance() < MENDS}
        needs = [id for id in bank.entries()[problem].prerequisites if id in self.problems]
        prepared = self.known.issuperset(needs)
        if not knew and chance() < self.learns * (1 if prepared else self.world.unprepared):
            self.known.add(problem)
            self.met_today.add(problem)
        if knew and right and problem not in self.met_today:
            self.doublings[problem] += 1
            self.met_today.add(problem)
        return Answer(right, made, exposed)

    def sleep(self) -> None:
        self.met_today.clear()
        if half_life := self.world.half_life:
            for id in sorted(self.known):
                if self.rng.random() > 0.5 ** (1 / (half_life * 2 ** self.doublings[id])):
                    self.known.remove(id)
