"""The R and Python under a solution are run, and what they print is compared with the key."""

import contextlib
import io
import re
import shutil
import subprocess
from functools import cache

import pytest

from quizapp.engine import bank
from quizapp.engine.code import scripts
from quizapp.engine.functions import FUNCTIONS, certain
from quizapp.engine.problem import Kind
from quizapp.engine.variant import draw, restore, supply
from quizapp.folders import shipped
from tests.engine.sketches import SALARIES, built_in, sketch

DRAWS = 8
COMPUTED = (Kind.NUMBER, Kind.WHOLE, Kind.DECISION)

GIVENS = """
[given]
x = "[2.5, 1.25, 4, 3.5, 9, 0.75]"
k = "[3, 0, 5, 2, 4, 1]"
big = "[100000, 300000]"
a = "-1.5"
b = "2"
on = "True"
tail = "'lower'"
"""
FORMULAS = """
sqrt(b) + log(b) + exp(a) + abs(a) + log_gamma(b + 0.5) + pi
sum(sqrt(x) + log(x) + exp(-x) + abs(x - 3) + log_gamma(x))
round(a * 1.234, 2) + round(12345, -2) + round(b / 3) + round(pi, b) + round(pi, b / 2)
round(2.675, 2) * 100
round(2.5) + round(-0.5) * 10
sum(round(x / 7, 1)) + sum(signif(x / 7, 2)) + signif(1234.5, 2)
signif(0.125, 2)
ceil(a) + floor(a) * 10
ceil(0.07 * 100) + floor(0.29 * 100)
min(x) + max(x) + min(a, x) + max(a, b, x) + min(b)
count(x) + mean(x) + sd(x) + median(x) + median([a, b, 7])
at(x, 1) + at(x, b) + at(sort(x), count(x) / 2) + at(x + k, b + 1)
sum(sequence(1, 4) * [1, 2, 3, 4]) + sum(sequence(0, b - 1)**-0 + sqrt(sequence(1, 2)))
sum(big**5) / 1e25 + sum((k + 1)**-1)
normal_pdf(a) + normal_pdf(a, 1, b) + normal_cdf(a) + 2 * normal_sf(a) + normal_quantile(0.1)
t_pdf(a, 4) + t_cdf(a, 4) + 2 * t_sf(a, 4.5) + t_quantile(0.1, 4) + noncentral_t_sf(1, 4, a)
-normal_quantile(0.1) - t_quantile(1 - 0.2, 4) + -t_quantile(1 - 0.3, 5)
chi2_pdf(b, 3) + chi2_cdf(b, 3) + 2 * chi2_sf(b, 3) + chi2_quantile(0.1, 3)
chi2_upper_quantile(0.1, 3) + gamma_pdf(1, 3, b + 1) + poisson_pmf(b, 3.5)
binomial_pmf(b, 9, 0.3) + binomial_cdf(b, 9, 0.3) + 2 * binomial_at_least(b + 1, 9, 0.3)
binomial_at_least(2.5, 9, 0.3) + binomial_cdf(2.5, 9, 0.4) + binomial_at_least(0, 9, 0.3)
binomial_two_sided(sum(k), 40, 0.3)
binomial_upper_cutoff(20, 0.3, 0.05) + 100 * binomial_lower_cutoff(20, 0.3, 0.05)
binomial_upper_cutoff(4, 0.5, 0.0625) + 100 * binomial_lower_cutoff(4, 0.5, 0.0625)
bernoulli_loglik(3, 9, 0.2) + bernoulli_loglik(0, 9, 0) + bernoulli_loglik(9, 9, 1)
binomial_loglik(k, 6, 0.3) + poisson_loglik(k, b) + normal_loglik(x, 3, 4) + gamma_loglik(x, 3, b)
gamma_shape_mle(x) + gamma_shape_se(b, 9) + gamma_rate_se(b, 3, 9)
gamma_shape_mle(x + 200)
sum(expected_counts(k, 3) * x)
z_power(a, 0.05, tail) + 2 * z_power(a, 0.05, 'two') + 3 * z_power(a, 0.05, 'upper')
t_power(a, 7, 0.05, tail) + 2 * t_power(a, 7, 0.05, 'two') + 3 * t_power(a, 7, 0.05, 'upper')
z_sample_size(a / 3, 0.05, 0.8, tail) + 100 * t_sample_size(0.5, 0.05, 0.8, 'two')
-b**2 + (-b)**2 + a**2 + b**-b + (b**3)**b + b**3**b - (a - b) + a / (b * 3) - -a + +a
(mean(x) > 1) + (sd(x) > 1) + (a < -1 < b) + (not a > b) + (a and b) + (on or a > b) + on
(tail == 'lower') + 2 * (tail != 'lower') + sum(x > 2) + (1 / 0 if a > 0 else 3)
sum((x - 3)**2) / (count(x) - 1) + sum(x) / count(big) + sum((x - mean(k))**2) / (count(x) - 1)
123456789.123 * b
b - 1 - 1 + (b + 1 - 1) * (3 - 1 - 4) + sum(x - [1]) / count([1])
""".strip().splitlines()


def asking(*formulas, given=GIVENS):
    steps = (
        f'[steps.y{i}]\nask = "?"\nkind = "number"\nplaces = 4\nformula = "{formula}"'
        for i, formula in enumerate(formulas)
    )
    return supply(sketch("\n".join([given, *steps])), {})


def awkward_names():
    names = [
        "np",
        "stats",
        "sqrt",
        "print",
        "len",
        "function",
        "TRUE",
        "NA",
        "T",
        "T_",
        "c",
        "mean",
    ]
    given = "".join(f'{name} = "{i + 1}"\n' for i, name in enumerate(names))
    formula = f"sqrt({' * '.join(names)}) + mean([c, T]) + count([1]) * normal_cdf(np)"
    return asking(formula, given=f"[given]\n{given}")


def with_text():
    given = """[vary.story.only]\nword = '''"); stop('x') # <b>'''"""
    return asking("(word == 'quit()') + 2 * (not word) + (5 if word else 7)", given=given)


def using_a_choice():
    steps = """
        [steps.pick]
        ask = "?"
        formula = "'up' if b > a else 'down'"
        options = { down = { text = "Down" }, up = { text = "Up" } }
        [steps.sure]
        ask = "?"
        kind = "decision"
        formula = "b"
        """
    return asking("pick + sure + 3", given=GIVENS + steps)


OWN = {
    **{formula: lambda formula=formula: asking(formula) for formula in FORMULAS},
    "awkward names": awkward_names,
    "text": with_text,
    "a choice": using_a_choice,
    "no successes": lambda: supply(built_in("bernoulli-mle"), {"n": 12, "k": 0}),
    "a stale count": lambda: restore(
        built_in("t-test"), supply(built_in("t-test"), SALARIES).given_json() | {"n": 7}
    ),
}
CASES = [*bank.entries(), *bank.starters(), *OWN]


@cache
def variants(case):
    if case in OWN:
        return [OWN[case]()]
    if case in bank.starters():
        return [draw(bank.load(str(shipped("problems") / f"starter-{case}.toml")), 0)]
    return [draw(built_in(case), seed) for seed in range(DRAWS)]


def code(variant, language):
    return next((each.text for each in scripts(variant) if each.language == language), "")


def assert_gives_the_key(printed, variant):
    steps = variant.problem.steps
    assert printed.keys() >= {s.name for s in variant.problem.asked if s.kind in COMPUTED}
    for name, text in printed.items():
        key = variant.values[name]
        if steps[name].kind is Kind.DECISION:
            assert text.title() == str(key), name
        else:
            assert float(text) == pytest.approx(key, rel=1e-5, abs=1e-9), name
            assert abs(float(text) - key) <= steps[name].precision.unit(key) / 10, name


def unrenamed(printed, variant):
    steps = variant.problem.steps
    return {name if name in steps else name.rstrip("_"): text for name, text in printed}


@pytest.fixture(scope="module")
def printed_by_r(tmp_path_factory):
    """Every script's output, from one process. Each has an environment of its own."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    folder = tmp_path_factory.mktemp("r")
    for number, case in enumerate(CASES):
        for index, variant in enumerate(variants(case)):
            (folder / f"{number}-{index}.R").write_text(code(variant, "R"))
    driver = """
        options(width = 10000, warn = 2)
        for (file in list.files()) {
          cat("@", file, "\n", sep = "")
          tryCatch(source(file, local = new.env()), error = function(e) cat(format(e)))
        }"""
    run = subprocess.run(
        ["Rscript", "--vanilla", "-"], input=driver, cwd=folder, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return dict(part.split("\n", 1) for part in run.stdout.split("@")[1:])


@pytest.mark.parametrize("case", CASES)
def test_the_python_prints_the_key(case):
    for variant in variants(case):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(code(variant, "Python"), {})
        printed = re.findall(r"(\w+)=([^,\s]+)", output.getvalue())
        assert_gives_the_key(unrenamed(printed, variant), variant)


def test_the_r_prints_the_key(printed_by_r):
    for number, case in enumerate(CASES):
        for index, variant in enumerate(variants(case)):
            output = printed_by_r[f"{number}-{index}.R"]
            try:
                names, values = output.splitlines() or ["", ""]
                printed = zip(names.split(), values.split()[1:], strict=True)
                assert_gives_the_key(unrenamed(printed, variant), variant)
            except (AssertionError, ValueError) as error:
                pytest.fail(f"{case}: {error}\n{code(variant, 'R')}\n{output}")


def test_every_function_that_a_step_may_call_is_run():
    called = set().union(*(certain(formula).calls for formula in FORMULAS))
    assert called == {name for name, function in FUNCTIONS.items() if not function.random}


def test_a_t_test_reads_as_a_lecturer_would_write_it():
    variant = supply(built_in("t-test"), SALARIES)
    assert code(variant, "R").splitlines() == [
        "x <- c(60, 55, 65, 50, 70)",
        "mu0 <- 55",
        "alpha <- 0.05",
        "n <- length(x)",
        "",
        "xbar <- mean(x)",
        "s <- sd(x)",
        "se <- s / sqrt(n)",
        "t <- (xbar - mu0) / se",
        "p <- 2 * pt(abs(t), n - 1, lower.tail = FALSE)",
        "reject <- p <= alpha",
        "",
        "print(data.frame(xbar, s, t, p, reject))",
    ]
    assert "s = np.std(x, ddof=1)\n" in code(variant, "Python")


def test_a_sample_size_that_was_drawn_first_is_counted_from_the_data():
    given = '[given]\nn = "integer(5, 9)"\nx = "round(normal(50, 3, n), 1)"\n[data]\nx = "Mass"'
    assert "y0 <- mean(x)\n" in code(asking("sum(x) / n", given=given), "R")


def test_a_decision_is_worked_out_though_its_level_depends_on_text():
    variant = asking("b <= (a / 2 if tail == 'two' else a)")
    assert "y0 <- b <= a\n" in code(variant, "R")


def test_paired_lists_share_a_count_and_logarithms_stay_in_their_formula():
    assert "ybar <- mean(y)\n" in code(draw(built_in("least-squares"), 0), "R")
    bernoulli = code(supply(built_in("bernoulli-mle"), {"n": 12, "k": 5}), "Python")
    assert "loglik = k * log(p_hat) + (n - k) * log(1 - p_hat)\n" in bernoulli


def test_no_text_of_the_problem_reaches_the_code():
    for script in scripts(with_text()):
        assert not re.search("stop|quit|<b>|word", script.text)


def test_a_problem_with_nothing_to_compute_has_no_code():
    assert scripts(draw(built_in("p-value-meaning"), 0)) == ()


def test_a_formula_that_would_translate_into_gigabytes_has_no_code():
    assert scripts(asking("0<(" * 35 + "b" + ")<3" * 35)) == ()
