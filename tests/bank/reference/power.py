"""Cutoffs, power and sample sizes. Givens that no field depends on are set to any valid value."""

from tests.bank.supplying import TAILS, solved

UNUSED_LEVEL = 0.05


def cutoff_z(alpha, theta0=0, sigma=1, n=1, alternative="two.sided"):
    given = {"alpha": alpha, "mu0": theta0, "sigma": sigma, "n": n}
    if alternative == "greater":
        given |= {"tail": "upper", "mu1": theta0, "mu2": theta0}
        return solved("one-sided-power", given, critical="z", xbar_upper="c")
    given |= {"xbar": theta0}
    if alternative == "less":
        return solved("rejection-regions", given, critical="z_one", xbar_lower="c")
    return solved(
        "rejection-regions", given, critical="z_two", xbar_lower="c_lower", xbar_upper="c_upper"
    )


def cutoff_t(alpha, n, alternative="two.sided"):
    given = {"alpha": alpha, "n": n, "tail": TAILS[alternative]}
    unused = {"alpha_chi": UNUSED_LEVEL, "k": 1, "t_obs": 0}
    return solved("critical-values", given | unused, critical="t_crit")


def cutoff_chisq(alpha, df):
    unused = {"alpha": UNUSED_LEVEL, "n": 10, "tail": "two", "t_obs": 0}
    return solved("critical-values", {"alpha_chi": alpha, "k": df} | unused, critical="q_crit")


def cutoff_binomial(alpha, n, theta0, alternative="two.sided"):
    given = {"alpha": alpha, "n": n, "p0": theta0, "p1": theta0, "tail": TAILS[alternative]}
    return solved("binomial-cutoff", given, critical="c", size="size")


def power_z(theta0, theta1, sigma, n, alpha, alternative="two.sided"):
    given = {"mu0": theta0, "mu1": theta1, "mu2": theta1, "sigma": sigma, "n": n, "alpha": alpha}
    if alternative == "two.sided":
        return solved("two-sided-power", given, power="power")
    return solved("one-sided-power", given | {"tail": TAILS[alternative]}, power="power")


def power_t(theta0, theta1, sigma, n, alpha, alternative="two.sided"):
    given = {"mu0": theta0, "mu1": theta1, "sigma": sigma, "n": n, "alpha": alpha}
    return solved("t-power", given | {"tail": TAILS[alternative]}, power="power")


def power_wald(theta0, theta1, se, alpha, alternative="two.sided"):
    given = {"theta0": theta0, "theta1": theta1, "se": se, "alpha": alpha}
    unused = {"pilot": theta0, "m": 1}
    return solved("wald-power", given | unused | {"tail": TAILS[alternative]}, power="power")


def sample_size_z(**inputs):
    return _sample_size("z-sample-size", **inputs)


def sample_size_t(**inputs):
    return _sample_size("t-sample-size", **inputs)


def _sample_size(id, theta0, theta1, sigma, target_power, alpha, alternative="two.sided"):
    given = {"mu0": theta0, "mu1": theta1, "sigma": sigma, "target": target_power, "alpha": alpha}
    return solved(id, given | {"tail": TAILS[alternative]}, n="n", power="power")
