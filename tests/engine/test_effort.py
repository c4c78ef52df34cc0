"""Deliberately heavy files, each of which must be refused with its cause."""

import pytest

from quizapp.engine import prose
from quizapp.engine.check import check
from quizapp.engine.effort import Allowance
from quizapp.engine.marking import mark
from quizapp.engine.problem import ProblemError
from quizapp.engine.proofing import proof
from quizapp.engine.variant import draw, supply
from quizapp.errors import QuizappError
from tests.engine.sketches import built_in, sketch

LONG = "[given]\nx = 'round(uniform(1, 2, 5000), 3)'\n"
ASK = "[steps.y]\nask = 'y'\nformula = '1'\nplaces = 1\n"
POWERS = "+".join(["x**1.5"] * 30)


def each(count, text):
    return "".join(text.replace("#", str(n + 1)).replace("@", str(n)) for n in range(count))


def story(text):
    return f"[vary.story.only]\ns = '{text}'\n{ASK}"


def figure(layer):
    head = "[figures.f]\nalt = 'a'\nx_label = 'x'\ny_label = 'y'\nx_range = [1, 2]\n"
    return f"{head}layers = [{', '.join([layer] * 10)}]\n"


HEAVY = {
    "givens on long lists": (
        LONG + each(30, f"g# = '{'+'.join(['signif(x,2)'] * 40)}'\n") + ASK,
        each(30, "{{count(g#)}}"),
        "too much work to draw",
    ),
    "lists made inside a formula": (
        "[given]\n" + each(30, f"g# = '{'+'.join(['sum(sequence(1,5000))'] * 20)}'\n") + ASK,
        each(30, "{{g#}}"),
        "too much work to draw",
    ),
    "variables": (
        f"[variables]\nv = '{'+'.join(['sum(normal(0,1,5000))'] * 20)}'\n{ASK}",
        "",
        "too much work to read",
    ),
    "placeholders that print a long list": (LONG + ASK, "{{x}}" * 1500, "too much work to show"),
    "costly placeholders": (LONG + ASK, "{{sum(signif(x,2))}}" * 390, "too much work to show"),
    "a story that repeats itself": (story("{{s}}" * 400), "{{s}}" * 3, "grows past"),
    "text that is added up": (
        story("a" * 2000),
        ("{{" + "+".join("s" * 35) + "}}") * 100,
        "too much work to show",
    ),
    "a link that is used again and again": (
        ASK,
        "[a]" * 1000 + "\n\n[a]: /" + "b" * 4000,
        "grows past",
    ),
    "a table that is filled out": (
        ASK,
        "|a" * 1900 + "\n" + "|-" * 1900 + "\n" + "a\n" * 190,
        "too much work",
    ),
    "brackets": (ASK + f"why = '$a$ {'[' * 7990}'", "$a$ " + "[" * 7990, "too much work"),
    "macros": (ASK, r"$\newcommand{\a}{xx}\def\b{\a\a}\b$", "newcommand` is not allowed"),
    "nested braces": (ASK, "$" + "{ " * 3900 + "x$", "too long or nested"),
    "nested roots": (ASK, "$" + r"\sqrt" * 1500 + " x$", "too long or nested"),
    "curves of costly functions": (
        ASK + figure("""{ curve = "t_sample_size(u / 100, 0.05, 0.9, 'two')" }"""),
        "",
        "figures.f: too much work",
    ),
    "curves far out in a noncentral t": (
        ASK + figure("{ curve = 'noncentral_t_sf(1e5, 5, 1e5 + u)' }"),
        "",
        "figures.f: too much work",
    ),
    "curves on long lists": (
        LONG + ASK + figure(f"{{ curve = 'sum({POWERS}) * u' }}"),
        "",
        "figures.f: too much work",
    ),
    "a great many lines": (
        LONG
        + ASK
        + figure("{ intervals = ['x', 'x'] }")
        + figure("{ horizontal = 'x' }").replace(".f", ".g"),
        "",
        "too much work",
    ),
    "a solution that writes out long sums": (
        LONG + each(2, f"[steps.s#]\nformula = 'sum({'+'.join('x' * 30)})'\n") + ASK,
        "",
        "too much work to write the solution",
    ),
    "formula keys that double": (
        "[variables]\nv = 'uniform(1, 2)'\n[steps.f0]\nask = 'f'\nkind = 'formula'\nformula = 'v'\n"
        + each(29, "[steps.f#]\nask = 'f'\nkind = 'formula'\nformula = 'f@ + f@'\n"),
        "",
        "too long to type",
    ),
    "slips that pile up along a path": (
        "[steps.s0]\nformula = '1'\n"
        + each(28, "[steps.s#]\nformula = 's@ + 1'\nmistakes.sd_for_se = ['2', '3', '4', '5']\n")
        + ASK,
        "",
        "over 60 mistakes",
    ),
    "a key of many parts": ("a." * 20_000 + "a = 1", "", "too many dots"),
    "a data set of many values": (f"{ASK}[population]\na = [{'1,' * 200_000}]", "", "100,000"),
}


@pytest.mark.parametrize("name", HEAVY)
def test_a_heavy_file_is_refused(name):
    body, statement, cause = HEAVY[name]
    with pytest.raises(QuizappError, match=cause):
        proof(sketch(body, statement))


def test_marking_along_too_many_routes_is_refused():
    inputs = each(8, "[steps.a#]\nformula = 'mean(x) / 7 + #'\n")
    formula = f"sum({'+'.join(['x**a1'] * 28)}) + a2+a3+a4+a5+a6+a7+a8"
    problem = sketch(
        f"{LONG}{inputs}[steps.y]\nask = 'y'\nformula = '{formula}'\n"
        f"alternatives = {[formula] * 4}\nplaces = 1"
    )
    with pytest.raises(ProblemError, match="too much work to mark"):
        mark(supply(problem, {}), {"y": "1"})


def test_alternatives_that_double_are_refused_by_check():
    problem = sketch(
        "[variables]\nv = 'uniform(1, 2)'\n[steps.f0]\nask = 'f'\nkind = 'formula'\nformula = 'v'\n"
        + each(
            29,
            "[steps.f#]\nask = 'f'\nkind = 'formula'\nformula = 'f@'\n"
            f"alternatives = {['f@' + '+f@-f@' * 9] * 4}\n",
        )
    )
    assert any("too much work" in fault for fault in check(problem, 1).faults)


def test_check_stops_early_within_its_total():
    report = check(built_in("t-test"), 50, work=3_000_000)
    assert 0 < report.draws < 50
    assert not report.faults


def test_a_plain_problem_on_the_longest_sample_is_accepted():
    steps = (
        "[data]\nx = 'x'\n[steps.xbar]\nask = 'm'\nformula = 'sum(x) / count(x)'\nplaces = 3\n"
        "[steps.s]\nask = 's'\nformula = 'sqrt(sum((x - xbar)**2) / 4999)'\nplaces = 3\n"
        "[steps.l]\nask = 'l'\nformula = 'normal_loglik(x, xbar, s**2)'\nplaces = 1\n"
    )
    problem = sketch(LONG + steps)
    proof(problem)
    assert not any("work" in fault for fault in check(problem, 2).faults)


def test_work_does_not_hang_on_what_is_cached():
    shown = draw(built_in("t-test"), 1).shown

    def spent():
        with Allowance("try") as allowance:
            prose.html("Never seen before: $a$ {{mean(x)}}", shown)
        return allowance.spent

    assert spent() == spent()


def test_drawing_that_runs_out_of_work_says_what_turned_the_draws_down():
    problem = sketch(f"require = ['sum(signif(x, 2)) < -1e9']\n{LONG}{ASK}")
    with pytest.raises(ProblemError, match=r"in \d\d? draws; in \d+, the requirement"):
        draw(problem, 0)
