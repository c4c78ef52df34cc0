from quizapp.course.answering.judging import with_voided
from tests.engine.sketches import marked


def test_voiding_the_first_error_lifts_the_cap_on_what_follows():
    given = {"estimate": 2.3, "se": 1, "theta0": 0, "alpha": 0.05}
    capped = marked("wald-p-value", given, w="2", p="0.0455", reject="yes")
    assert (capped.score, with_voided(capped, ["w"]).score) == (0.25, 1)
