"""A course's own problem whose key has n degrees of freedom for n − 1, and ways to mend it."""

from quizapp.course import tables
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.work import work_in_course
from quizapp.course.grades import marking_queue, regrade, written
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problems import library
from quizapp.course.refusals import Refused
from tests.course.classroom import NOW

SOURCE = """
format = 1
title = "Degrees of freedom"
summary = "Count the degrees of freedom."
topic = "intervals"
difficulty = 1
statement = "A 90% interval for a mean rests on {{n}} observations."

[given]
n = "integer(8, 400)"

[steps.df]
ask = "Degrees of freedom"
kind = "whole"
formula = "n"

[steps.limits]
ask = "How many limits has it?"
kind = "whole"
formula = "2"
"""
MENDED = SOURCE.replace('formula = "n"', 'formula = "n - 1"')
ESSAY = """
[steps.meaning]
ask = "What does the interval mean?"
kind = "written"
weight = 2
why = "Nine in ten such intervals cover the mean."
"""


class Faulty:
    """The problem, worth 10 points, alone in a published set."""

    def __init__(self, room, source=SOURCE, title="Quiz"):
        self.room, self.db, self.saved = room, room.db, 0
        self.set_id = room.publish(title, {"bernoulli-se": 10}).id
        with self.db.write() as connection:
            self.own_id = library.add_problem(connection, room.course)
        self.key = library.key_of(self.own_id)
        self.apply(self.revised(source))

    @property
    def set(self):
        return sets.get_set(self.db, self.room.course, self.set_id, drafts=True)

    @property
    def item(self):
        return self.set.items[0]

    @property
    def url(self):
        return f"/courses/{self.room.course.id}/sets/{self.set_id}/items/{self.item.id}"

    def revised(self, source):
        return regrade.to_revision(self.db, self.set, self.item, self.saved_as(source))

    def saved_as(self, source):
        self.saved += 1
        title, by = "Degrees of freedom", self.room.teacher.id
        saving = library.Saving(self.saved, title, source, None, "", 1, by, NOW)
        with self.db.write() as connection:
            library.add_revision(connection, self.own_id, saving)
        return library.newest_revision(self.db, self.room.course, self.key)

    def hide_verdicts(self):
        policy = self.set.policy.to_json() | {"verdicts": Reveal.AFTER_DUE}
        with self.db.write() as connection:
            connection.execute(tables.problem_set.update().values(policy=policy))

    def unchanged(self):
        return regrade.to_revision(self.db, self.set, self.item, self.item.revision)

    def voiding(self, step, void=True):
        return regrade.voiding(self.db, self.set, self.item, step, void=void)

    def apply(self, change, **options):
        return regrade.regrade(self.db, self.room.staff(), change, "A faulty key", NOW, **options)

    def open(self, student):
        try:
            return self.room.open(0, student, self.set)
        except Refused:  # it was regraded as they opened it, and they are asked to try again
            return self.room.open(0, student, self.set)

    def answer(self, student, less, **more):
        """Gives n − `less` degrees of freedom."""
        work = self.open(student)
        typed = {"df": str(int(work.variant.given["n"]) - less), "limits": "2", **more}
        return submit(self.db, student, work.id, typed, NOW)

    def work(self, student):
        return work_in_course(self.db, self.room.course, self.open(student).id)

    def points(self, student):
        lines = gradebook(self.db, self.room.course).lines
        return next(x for x in lines if x.student.account_id == student.id).earned[self.set_id]

    def answers(self, marker=None):
        return marking_queue.their_answers(self.db, self.room.staff(marker), self.item)

    def mark(self, answer, percent, comment="", marker=None):
        given = written.Judgement(percent, comment, str(answer.mark.id) if answer.mark else "")
        staff = self.room.staff(marker)
        written.mark_answer(self.db, staff, self.set, self.item, answer, given, NOW)
