"""Simulated students who sit timed sets, and remember what the server acknowledged."""

import itertools
import random
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from http.client import HTTPException

from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.problem_sets.policy import Policy, Reveal
from tests.durability.hall import eventually
from tests.durability.replay import check_against_replay, stored_tries

STUDENTS = 8  # at work at once
EXAM = Policy(tries=1, minutes=90, verdicts=Reveal.WHEN_FINISHED)
QUIZ = Policy(tries=20, minutes=90, penalty_percent=5)


@dataclass(frozen=True)
class Sheet:
    """What is stored of one variant."""

    tries: tuple = ()
    draft: dict | None = None

    def after(self, action, answers):
        return replace(self, draft=answers) if action == "save" else Sheet((*self.tries, answers))

    def marked(self):
        return self.after("submit", self.draft) if self.draft else self


class Sitting:
    """One student's steps. One that is not acknowledged stays first, and is sent again."""

    def __init__(self, hall, problem_set, chance, numbers):
        self.hall, self.set, self.student = hall, problem_set, hall.student()
        self.variants, self.sheets, self.in_doubt = {}, [Sheet(), Sheet()], False
        self.steps = deque([("start", None, None), ("open", 0, None), ("open", 1, None)])
        for _ in range(chance.randint(2, 16)):
            answers = {"df": str(next(numbers)), "limits": chance.choice("23")}
            self.steps.append((chance.choice(["save", "submit"]), chance.randrange(2), answers))
        self.steps.append(("finish", None, None))

    def step(self):
        """The action that the server acknowledged, if it did."""
        action, index, answers = self.steps[0]
        path = self.hall.path(self.set, self.set.items[index] if action == "open" else None)
        self.in_doubt = True
        try:
            if answers:
                reply = getattr(self.student, action)(self.variants[index], answers)
            elif action == "open":
                reply = self.student.get(path)
            else:
                reply = self.student.post(f"{path}/{action}")
        except (ConnectionError, HTTPException):
            return None
        if reply.status == 503:
            assert action == "open" or "Not saved" in reply.text
            return None

        assert reply.status == (200 if answers else 303), reply
        if answers:
            self.sheets[index] = self.sheets[index].after(action, answers)
        elif action == "open":
            self.variants[index] = int(reply.location.rpartition("/")[2])
        self.steps.popleft()
        self.in_doubt = False
        return action

    def check(self, stored, handed_in, marked):
        """All that was acknowledged is stored, once. A step in doubt may be, but nothing else."""
        action, doubtful, answers = self.steps[0] if self.in_doubt else (None, None, None)
        if action != "finish":
            assert (self.student.account.id in handed_in) == (not self.steps)
        for index, variant_id in self.variants.items():
            sheet = self.sheets[index]
            allowed = [] if marked else [sheet]
            if answers and index == doubtful:
                allowed.append(sheet.after(action, answers))
            if action == "finish" or not self.steps:
                allowed.append(sheet.marked())
            assert stored[variant_id] in allowed


class Load:
    def __init__(self, hall):
        self.hall, self.sets = hall, [hall.publish(EXAM), hall.publish(QUIZ)]
        self.chance, self.numbers = random.Random(1), itertools.count(1000)
        self.sittings, self.acknowledged, self.cut_short = [], Counter(), Counter()

    @property
    def working(self):
        return [each for each in self.sittings if each.steps]

    def interrupt(self, blow):
        """Calls `blow` at some moment while students are working, and lets each run into it."""
        while len(self.working) < STUDENTS:
            problem_set = self.chance.choice(self.sets)
            self.sittings.append(Sitting(self.hall, problem_set, self.chance, self.numbers))
        self.hall.db.close()  # so that it is the server that recovers the database
        working, progress = self.working, threading.Semaphore(0)
        steps = sum(len(each.steps) for each in working)

        def work(sitting):
            done = []
            while sitting.steps and (action := sitting.step()):
                done.append(action)
                progress.release()
            return done

        with ThreadPoolExecutor(STUDENTS) as pool:
            results = pool.map(work, working)
            busy = all(
                progress.acquire(timeout=30)
                for _ in range(self.chance.randint(steps // 6, steps // 3))
            )
            time.sleep(self.chance.uniform(0, 0.005))
            blow()
            self.acknowledged.update(itertools.chain.from_iterable(results))
        assert busy
        self.cut_short.update(each.steps[0][0] for each in working if each.in_doubt)

    def check(self, *, marked=False):
        # A draft is read before the tries, since it may become one meanwhile.
        drafts = dict(self.hall.rows(select(*t.variant.c["id", "draft"])))
        tries = stored_tries(self.hall)
        stored = {}
        for id, draft in drafts.items():
            answers = tuple(each.answers for each in tries[id])
            taken = tries[id] and tries[id][-1].automatic and draft == answers[-1]
            stored[id] = Sheet(answers, None if taken else draft)
        finished = select(t.attempt.c.account_id).where(t.attempt.c.finished_at.is_not(None))
        handed_in = {id for (id,) in self.hall.rows(finished)}
        for sitting in self.sittings:
            sitting.check(stored, handed_in, marked)

    def finish(self):
        """Everybody hands in, with no further failure, and gets the marks of a replay."""
        for sitting in self.working:
            while sitting.steps:
                assert sitting.step()
        eventually(lambda: self.check(marked=True))
        for problem_set in self.sets:
            check_against_replay(self.hall, problem_set)
        if self.hall.db.file:
            with self.hall.db.read() as connection:
                assert connection.exec_driver_sql("PRAGMA integrity_check").all() == [("ok",)]
                assert connection.exec_driver_sql("PRAGMA foreign_key_check").all() == []
