"""A small simulated site with a row in every table.

One student, Zenobia, has a row in every table that can hold a student's.
"""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from random import Random

from quizapp.course.answering import attempts, handing_in
from quizapp.course.answering.dealing import deal
from quizapp.course.answering.submissions import save, submit
from quizapp.course.answering.variants import new_practice, open_item, retry
from quizapp.course.answering.work import own_work
from quizapp.course.grades import flags, overrides
from quizapp.course.grades.categories import save_category
from quizapp.course.people import invitations, links, places, roster, sign_ins, team
from quizapp.course.people.accounts import Rank, newcomer
from quizapp.course.people.courses import create_course
from quizapp.course.people.enrolment import Entry, import_roster, plan_import
from quizapp.course.people.recovery import offer_reset
from quizapp.course.problem_sets import editing, extensions, sets
from quizapp.course.problem_sets.policy import PRESETS, Policy
from quizapp.course.problems import authoring
from quizapp.course.refusals import Refused
from quizapp.engine.simulated import careless, honest, mistaken
from tests.course.classroom import DUE, NOW, PASSWORD, Classroom
from tests.course.faulty import ESSAY, MENDED, SOURCE, Faulty
from tests.course.later_features import use_later_features

NAME, USERNAME = "Zenobia Quẹstệl", "zquestel"
STUDENT_ID, EMAIL = "00471123", "zq471@example.edu"
HOUR = timedelta(hours=1)

SAMPLED = """
format = 1
title = "Mean height"
summary = "Average a sample from an invented data set."
topic = "estimators"
difficulty = 1
statement = "Here are some heights: {{x}}"

[sample]
size = 4
columns.x = "Height"

[steps.xbar]
ask = "Their mean"
formula = "mean(x)"
places = 2
"""
HEIGHTS = f'[population]\n"Height" = {[150 + n * 37 % 41 for n in range(40)]}\n'


class LivedIn(Classroom):
    def __init__(self, db):
        super().__init__(db)
        self.rng = Random(1)
        self.administrator = self.account("admin", Rank.ADMINISTRATOR, PASSWORD)
        self.zenobia, self.bo, self.cy = self._take_roster()
        self.everyone = [self.zenobia, self.bo, self.cy, self.student]
        self.assistant = self._invite_assistant()
        self.homework = save_category(db, self.staff(), "Homework", "62.5", "1", NOW)
        self.tests = save_category(db, self.staff(), "Tests", "37.5", "0", NOW)
        self._do_homework()
        self._mend_a_key()
        self._make_exceptions()
        self._do_the_rest()
        use_later_features(self)
        self._sit_an_exam()  # last, as nobody can practise during it

    def seat(self, account):
        return roster.get_student(self.db, self.course, account.id)

    def assign(self, title, policy, points, category=None):
        points = {problem: Decimal(worth) for problem, worth in points.items()}
        made = sets.save_set(self.db, self.course, title, policy, points, category and category.id)
        sets.publish(self.db, made, NOW, self.staff())
        return self.fresh(made)

    def fresh(self, problem_set):
        return sets.get_set(self.db, self.course, problem_set.id, drafts=True)

    def answer(self, student, variant_id, how, at=NOW, send=submit):
        variant = own_work(self.db, student, variant_id).variant
        return send(self.db, student, variant_id, how(variant, self.rng), at)

    def _take_roster(self):
        entries = [
            Entry(2, NAME, student_id=STUDENT_ID, email=EMAIL, login=USERNAME, sections=("A",)),
            Entry(3, "Bo O’Neill-Muñoz", student_id="00471124", sections=("A", "Lab, late")),
            Entry(4, "陈 Cy", student_id="00471125", sections=("B",)),
            Entry(5, "Dee Waiting", student_id="00471126", email="dee@example.edu"),
        ]
        staff = self.staff()
        import_roster(
            self.db, staff, entries, plan_import(self.db, staff, entries).fingerprint, NOW
        )
        tokens = {one.name: token for one, token in invitations.invite_waiting(self.db, staff, NOW)}
        return [
            invitations.accept_as_newcomer(
                self.db,
                links.find_link(self.db, tokens[entry.name], NOW),
                newcomer(entry.name, username, PASSWORD),
            )
            for entry, username in zip(entries, (USERNAME, "bo", "cy"), strict=False)
        ]

    def _invite_assistant(self):
        token = team.invite(self.db, self.staff(), "Tam Helper", "assistant", [], NOW)
        person = newcomer("Tam Helper", "thelper", None)
        return team.accept(self.db, links.find_link(self.db, token, NOW), person, NOW)

    def _do_homework(self):
        """Several kinds of step, an uploaded data set, penalties and late work."""
        own = authoring.save(self.db, self.staff(), authoring.Draft(SAMPLED, HEIGHTS), NOW)
        policy = Policy(due_at=DUE, closes_at=DUE + 48 * HOUR, penalty_percent=15, hints=True)
        points = {"normal-mle": "7.25", "derive-mle": 5, "p-value-meaning": 3, own: 2}
        self.late_set = self.assign("Estimation", policy, points, self.homework)
        for problem_set in (self.set, self.late_set):
            for student in self.everyone:
                is_late = student == self.cy and problem_set == self.late_set
                at = DUE + HOUR if is_late else NOW + timedelta(microseconds=123456)
                for item in problem_set.items:
                    variant_id = open_item(self.db, student, problem_set, item, at)
                    for how in (mistaken, self.rng.choice((honest, honest, careless))):
                        self.answer(student, variant_id, how, at)

        policy = Policy(due_at=DUE, fresh_retry=True)
        pooled = self.assign("Pooled", policy, {"z-cutoff": 4, "bernoulli-se": 4}, self.homework)
        editing.make_pool(self.db, self.staff(), pooled, [i.id for i in pooled.items], 1, NOW)
        pooled = self.fresh(pooled)
        for student in self.everyone[:3]:
            (item,) = deal(self.db, pooled, student.id, NOW)
            first = open_item(self.db, student, pooled, item, NOW)
            if not self.answer(student, first, careless).work.solved:
                self.answer(student, retry(self.db, student, first, NOW), honest)

    def _sit_an_exam(self):
        """One hands in, one runs out of time with a draft, and one is still in extra time."""
        extensions.accommodate(self.db, self.staff(), [self.seat(self.zenobia)], 150, NOW)
        policy = replace(PRESETS["exam"], due_at=DUE, minutes=50, access_code="owl")
        exam = self.assign("Midterm", policy, {"t-interval": 12, "z-test": 8}, self.tests)
        for student in self.everyone[:3]:
            attempts.start(self.db, student, exam, "owl", NOW)
            for item, how in zip(exam.items, (honest, mistaken), strict=True):
                self.answer(student, open_item(self.db, student, exam, item, NOW), how, send=save)
        attempts.finish(self.db, self.bo, exam, NOW)
        handing_in.mark_all_ended(self.db, NOW + HOUR)
        overrides.excuse(self.db, self.staff(), self.seat(self.student), exam, "Ill", NOW)
        resit = self.assign("Resit", policy, {"z-test": 8}, self.tests)
        with suppress(Refused):
            attempts.start(self.db, self.zenobia, resit, "a wrong code", NOW)

    def _mend_a_key(self):
        """Written answers, some marked, and then a regrade and a voided step."""
        quiz = Faulty(self, SOURCE + ESSAY)
        for less, student in enumerate(self.everyone):
            quiz.answer(student, less % 2, meaning=f'"Nine in ten",\tC:\\new\n≈ 90% 🎯 {less}')
        for answer in quiz.answers():
            if answer.account_id != self.cy.id:
                quiz.mark(answer, 75, "Say what varies.", self.assistant)
        quiz.apply(quiz.revised(MENDED + ESSAY))
        quiz.apply(quiz.voiding("limits"))

    def _make_exceptions(self):
        db, staff, zenobia, bo = self.db, self.staff(), self.seat(self.zenobia), self.seat(self.bo)
        extensions.grant_extension(db, staff, self.set, [zenobia, bo], DUE + 24 * HOUR, NOW)
        overrides.override(db, staff, zenobia, self.set, self.set.items[0], "5.5", "Appeal", NOW)
        overrides.override(db, self.staff(self.assistant), bo, self.set, None, "15.75", "Oral", NOW)
        for student in (self.zenobia, self.bo):
            flags.raise_flag(db, self.open(0, student), f"Is the key right? {student.name}", NOW)
        flag, _ = flags.their_flags(db, staff, resolved=False)[0]
        flags.resolve(db, staff, flag.id, "It is.", NOW)

    def _do_the_rest(self):
        """Practice, a student who left, another course, and the traces of signing in."""
        db = self.db
        for student in self.everyone[:2]:
            for how in (mistaken, mistaken, honest):
                self.answer(student, new_practice(db, student, "wald-p-value", NOW), how)
            sign_ins.start(db, student, NOW)
            with suppress(Refused):
                sign_ins.authenticate(db, student.username, "a wrong guess", NOW)
            offer_reset(db, student, NOW)
        left = self.enrol("Eve Left")
        self.answer(left, self.open(0, left).id, honest)
        places.remove_student(db, self.staff(), self.seat(left), NOW)
        self.draft("Unpublished", {"t-test": 1})
        other = create_course(db, self.teacher, "Régression", "STAT 305", "America/Chicago", NOW)
        roster.join(db, other, self.zenobia, STUDENT_ID, NOW)
