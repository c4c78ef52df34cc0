"""Reference cases for least squares: the fitted line, then its standard errors, then the test."""

from tests.bank.supplying import TAILS, solved


def ols(x, y, theta0=0, alternative="two.sided", alpha=0.05):
    data = {"x": x, "y": y, "x0": 0}
    line = solved("least-squares", data, intercept="b0", slope="b1")
    sums = solved("least-squares", data, n="n", xbar="xbar", sxx="sxx", syy="syy", rss="rss")
    errors = solved(
        "regression-se",
        sums,
        sigma="s",
        se_slope="se_slope",
        se_intercept="se_intercept",
        r_squared="r_squared",
    )
    fit = {"n": sums["n"], "slope": line["slope"], "se": errors["se_slope"]}
    hypotheses = {"null": theta0, "tail": TAILS[alternative], "alpha": alpha}
    test = solved("slope-test", fit | hypotheses, statistic="t", df="df", p_value="p")
    return line | errors | test
