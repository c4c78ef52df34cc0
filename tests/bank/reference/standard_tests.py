"""The standard tests: z, t, proportions, the exact binomial and χ²."""

from tests.bank.supplying import TAILS, solved

ALPHA = 0.05  # the problems end in a decision, which no case looks at


def _test(id, given, alternative, **fields):
    return solved(id, given | {"tail": TAILS[alternative], "alpha": ALPHA}, **fields)


def _t_test(id, given, alternative):
    return _test(id, given, alternative, se="se", statistic="t", df="df", p_value="p")


def test_z(x, sigma, theta0=0, alternative="two.sided"):
    given = {"x": x, "sigma": sigma, "mu0": theta0}
    return _test("z-test", given, alternative, se="se", statistic="z", p_value="p")


def test_t(x, theta0=0, alternative="two.sided"):
    given = {"x": x, "mu0": theta0, "alpha": ALPHA}
    summaries = solved("t-test", given, xbar="xbar", s="s", n="n")
    found = test_t_summary(**summaries, theta0=theta0, alternative=alternative)
    if alternative == "two.sided":
        found |= solved("t-test", given, se="se", statistic="t", p_value="p")
    return found


def test_t_summary(xbar, s, n, theta0=0, alternative="two.sided"):
    return _t_test("t-test-summaries", {"xbar": xbar, "s": s, "n": n, "mu0": theta0}, alternative)


def test_wald(estimate, se, theta0=0, alternative="two.sided"):
    if alternative != "two.sided":  # the z test of one observation, the estimate
        return test_z([estimate], se, theta0, alternative)
    given = {"estimate": estimate, "se": se, "theta0": theta0, "alpha": ALPHA}
    return solved("wald-p-value", given, se="se", statistic="w", p_value="p")


def test_prop_wald(successes, n, theta0, alternative="two.sided"):
    given = {"k": successes, "n": n, "theta0": theta0}
    found = _test("proportion-test", given, alternative, se="se_wald", statistic="w", p_value="p_w")
    if found["se"] is None:  # the test is undefined, but the standard error is not
        found |= solved("bernoulli-se", {"k": successes, "n": n}, se="se")
    return found


def test_prop_score(successes, n, theta0, alternative="two.sided"):
    given = {"k": successes, "n": n, "theta0": theta0}
    if successes in (0, n):  # proportion-test refuses these, since it asks for the Wald test too
        score = _test("exact-binomial", given, "greater", se="se", statistic="z")
        return test_wald(score["statistic"], 1, 0, alternative) | score
    return _test("proportion-test", given, alternative, se="se_score", statistic="z", p_value="p")


def test_two_wald(x, y, theta0=0, alternative="two.sided"):
    # Both means are measured from the second, which keeps the digits of their difference.
    names = {"xbar1": "diff", "s1": "s1", "s2": "s2", "n1": "n1", "n2": "n2"}
    summaries = _test("two-sample-t-test", {"x": x, "y": y}, alternative, **names)
    given = summaries | {"xbar2": 0, "delta0": theta0}
    return _test("two-means-wald", given, alternative, se="se", statistic="w", p_value="p")


def test_two_welch(x, y, theta0=0, alternative="two.sided"):
    return _t_test("two-sample-t-test", {"x": x, "y": y, "delta0": theta0}, alternative)


def test_two_pooled(x, y, theta0=0, alternative="two.sided"):
    return _t_test("pooled-t-test", {"x": x, "y": y, "delta0": theta0}, alternative)


def test_two_paired(x, y, theta0=0, alternative="two.sided"):
    return _t_test("paired-t-test", {"x": x, "y": y, "delta0": theta0}, alternative)


def test_binomial(successes, n, theta0, alternative="two.sided"):
    given = {"k": successes, "n": n, "theta0": theta0}
    side, p = ("greater", "p_two") if alternative == "two.sided" else (alternative, "p")
    return _test("exact-binomial", given, side, statistic="k", p_value=p, p_doubled="p_doubled")


def test_chisq_gof(counts, probs, n_estimated=0):
    given = {"counts": counts, "probs": probs, "estimated": n_estimated, "alpha": ALPHA}
    return solved("goodness-of-fit", given, statistic="statistic", df="df", p_value="p")


def test_chisq_independence(table, yates=False):
    counts = [count for row in table for count in row]
    given = {"counts": counts, "columns": len(table[0]), "yates": yates, "alpha": ALPHA}
    return solved("independence-test", given, statistic="statistic", df="df", p_value="p")
