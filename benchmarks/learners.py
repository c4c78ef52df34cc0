"""How many problems simulated learners take to master a topic, guided and in random order."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random

from benchmarks.learner_model import WORLDS, Learner, World
from quizapp.course.practice.habits import Usual, as_usual
from quizapp.course.practice.rule import pick
from quizapp.course.practice.skills import Skill, problems_by_topic

LEARNERS = 200  # for each topic, world and order
A_DAY = 10  # problems
START = datetime(2000, 1, 1, tzinfo=UTC)

Order = Callable[[Sequence[str], Mapping[str, Skill], Sequence[Usual], datetime, Random], str]


def _unmastered(problems: Sequence[str], skills: Mapping[str, Skill]) -> list[str]:
    return [id for id in problems if id not in skills or not skills[id].mastered_at]


ORDERS: Mapping[str, Order] = {
    "Guided": lambda ids, skills, usual, now, _: pick(ids, skills, usual, now).problem,
    "Random": lambda ids, _, __, ___, rng: rng.choice(ids),
    "Random among the unmastered": lambda ids, skills, _, __, rng: rng.choice(
        _unmastered(ids, skills)
    ),
}


@dataclass(frozen=True)
class Outcome:
    problems: int  # until the site calls the topic mastered
    known: float  # the share of it that the learner then really knows


def study(world: World, problems: Sequence[str], order: Order, seed: str) -> Outcome:
    learner, dice = Learner(world, problems, Random(seed)), Random(f"order {seed}")
    skills: dict[str, Skill] = {}
    made: dict[str, list[tuple[datetime, str]]] = defaultdict(list)
    avoided: dict[str, list[datetime]] = defaultdict(list)
    count = 0
    while _unmastered(problems, skills):
        day, place = divmod(count, A_DAY)
        if day and not place:
            learner.sleep()
        now = START + timedelta(days=day, minutes=5 * place)
        found = (as_usual(id, len(at), *at[-1], avoided[id]) for id, at in made.items())
        usual = sorted(filter(None, found), key=lambda each: -each.times)

        problem = order(problems, skills, usual, now, dice)
        answer = learner.answer(problem)
        skills[problem] = skills.get(problem, Skill(now, now)).after(clean=answer.right, at=now)
        for id in answer.made:
            made[id].append((now, problem))
        for id in answer.exposed if answer.right else ():
            avoided[id].append(now)
        count += 1
    return Outcome(count, len(learner.known) / len(problems))


def main() -> None:
    topics = problems_by_topic()
    for world in WORLDS:
        print(f"\n{world.name}: mean problems ± standard error (share really known)\n")
        print("| Topic |", " | ".join(ORDERS), "|\n|---|" + "---|" * len(ORDERS))
        results = [
            {
                topic: [study(world, ids, order, f"{topic} {n}") for n in range(LEARNERS)]
                for topic, ids in topics.items()
            }
            for order in ORDERS.values()
        ]
        for topic, ids in topics.items():
            cells = (_cell([each[topic]]) for each in results)
            print(f"| {topic} ({len(ids)}) |", " | ".join(cells), "|")
        print("| Mean of the topics |", " | ".join(_cell([*r.values()]) for r in results), "|")


def _cell(topics: Sequence[Sequence[Outcome]]) -> str:
    counts = [[each.problems for each in outcomes] for outcomes in topics]
    mean = statistics.fmean(map(statistics.fmean, counts))
    error = sum(statistics.variance(each) / len(each) for each in counts) ** 0.5 / len(counts)
    known = statistics.fmean(each.known for outcomes in topics for each in outcomes)
    return f"{mean:.1f} ± {error:.1f} ({known:.0%})"


if __name__ == "__main__":
    main()
