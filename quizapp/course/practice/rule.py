"""The rule that picks the next problem. Pure: it knows no database and no clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from quizapp.course.practice.exposure import exposed_by_problem
from quizapp.course.practice.habits import Usual
from quizapp.course.practice.skills import Skill
from quizapp.engine import bank


@dataclass(frozen=True)
class Pick:
    problem: str
    why: str
    mistake: str | None = None  # which the variant should be able to expose


def pick(
    problems: Sequence[str], skills: Mapping[str, Skill], usual: Sequence[Usual], now: datetime
) -> Pick:
    """One of these problems, which come in teaching order. The first reason that applies wins."""
    entries = bank.entries()
    tried = [id for id in problems if id in skills]
    last = max(tried, key=lambda id: skills[id].last_at, default=None)
    due_at = {id: at for id in tried if (at := skills[id].due_at)}  # of those that are mastered
    unmastered = [id for id in problems if id not in due_at]

    def is_ready(id: str) -> bool:
        return id in skills or set(entries[id].prerequisites).isdisjoint(unmastered)

    def groundwork(id: str) -> list[str]:
        return [each for each in entries[id].prerequisites if each in unmastered]

    # 1. A miss gets one more go. After more, its groundwork comes first.
    if last and skills[last].misses == 1:
        return Pick(last, "Last time this took help or was not fully right. Try new numbers.")
    if last and skills[last].misses and (before := groundwork(last)):
        return Pick(before[0], f"“{entries[last].title}” is proving hard, and builds on this.")

    # 2. A usual mistake, unless the last problem could show one: they must not crowd all else out.
    if not (last and any(each.id in exposed_by_problem(last) for each in usual)):
        for each in usual:
            fitting = [id for id in problems if each.id in exposed_by_problem(id)]
            if fitting := [id for id in fitting if is_ready(id) or id == each.made_in]:
                id = min(fitting, key=lambda id: (id in due_at, id != each.made_in))
                # Naming the mistake would be a hint, and rule an option out.
                return Pick(id, "This one can show whether a usual mistake has stopped.", each.id)

    # 3. The review that is longest overdue.
    soonest = min(due_at, key=due_at.__getitem__, default=None)
    if soonest and due_at[soonest] <= now:
        return Pick(soonest, "You mastered this earlier, and it is due for review.")
    if not unmastered:
        stalest = min(due_at, key=lambda id: skills[id].last_at)
        return Pick(stalest, "All is mastered and no review is due. This has waited longest.")

    # 4. The first that is ready to learn, with another between two goes at it where possible.
    ready = [id for id in unmastered if is_ready(id)]
    id = next((id for id in ready if id != last), ready[0])
    if id in skills and skills[id].run:
        return Pick(id, "You got this right last time. Once more, unaided, and it is mastered.")
    if id in skills:
        return Pick(id, "You have started this one, and not yet mastered it.")
    if known := [each for each in entries[id].prerequisites if each in due_at]:
        return Pick(id, f"New. It builds on “{entries[known[-1]].title}”, which you have mastered.")
    return Pick(id, f"New, and a good place to start in “{bank.topics()[entries[id].topic]}”.")
