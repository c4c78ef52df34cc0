import subprocess
import sys
from dataclasses import replace

import pytest

from quizapp.engine import lessons
from quizapp.engine.lesson_check import faults
from quizapp.errors import QuizappError

BERNOULLI = lessons.entries()["bernoulli-mle"]


def test_a_step_leads_to_its_problems_lesson_unless_another_claims_it():
    assert lessons.for_problem("binomial-mle") is BERNOULLI
    assert lessons.for_step("exponential-mle", "lam_hat").id == "rate-mles"
    assert lessons.for_step("normal-mle-se", "sigma_hat").id == "equivariance"


def test_a_mistake_leads_to_the_problems_own_lesson_or_else_the_first_to_explain_it():
    assert lessons.for_mistake("scale_for_rate", "exponential-mle").id == "rate-mles"
    assert lessons.for_mistake("scale_for_rate").id == "likelihood-of-a-sample"
    assert lessons.for_mistake("log_base_ten", "poisson-mle").id == "likelihood"


def test_an_instructors_problem_has_no_lesson_but_its_shared_mistakes_do():
    assert lessons.for_problem("mine") is lessons.for_step("mine", "se") is None
    assert lessons.for_mistake("my_own_slip", "mine") is None
    assert lessons.for_mistake("log_base_ten", "mine").id == "likelihood"


def test_neighbours_cross_topics_and_stop_at_the_ends():
    first, second, third, *_, last = lessons.entries().values()
    assert lessons.neighbours(first) == (None, second)
    assert lessons.neighbours(second) == (first, third) and third.topic != second.topic
    assert lessons.neighbours(last)[1] is None


def test_listing_lessons_loads_no_numerical_library():
    code = (
        "import sys; from quizapp.engine import lessons; lessons.for_problem('t-test');"
        "sys.exit(bool({'numpy', 'scipy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"problems": ("bernoulli-mle", "nope")}, "no problem `nope`"),
        ({"problems": ("bernoulli-mle", "poisson-mle")}, "also taught in count-mles"),
        ({"example": "t-test"}, "one of its problems"),
        ({"steps": ("t-test.nope",)}, "no step `t-test.nope`"),
        ({"mistakes": ("nope",)}, "no mistake `nope`"),
        ({"labs": ("nope",)}, "no lab `nope`"),
        ({"order": 20}, "normal-mle has the same order"),
        ({"traps": "See [this](lesson:nope)."}, "no lesson `nope`"),
        ({"traps": "## More"}, "its headings"),
        ({"traps": "Let $ x $ be."}, "left as text"),
        ({"traps": r"$\nope$"}, "cannot typeset"),
        ({"traps": "{{n}}"}, "cannot be shown"),
    ],
)
def test_the_check_names_each_fault(change, fault):
    [found] = faults(replace(BERNOULLI, **change))
    assert fault in found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("## The idea\n", "needs a head"),
        ("+++\ntitle = \n+++\n## Traps\n", "line 2"),
        ('+++\ntitel = "A"\n+++\n## Traps\n', "titel"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, text, message):
    (tmp_path / "mine.md").write_text(text)
    with pytest.raises(QuizappError, match=rf"mine\.md: .*{message}"):
        lessons.read(tmp_path / "mine.md")
