"""The reference topics on likelihood ratio tests."""

from tests.bank.supplying import TAILS, solved

_WILKS = {"lambda": "lam", "statistic": "w", "p_value": "p"}


def lrt_normal_known(x, sigma, theta0, alternative="two.sided"):
    assert alternative == "two.sided"
    given = {"story": "eggs", "x": x, "sigma": sigma, "mu0": theta0, "c": 0.15}
    return solved("lrt-known-sigma", given, **_WILKS)


def lrt_normal(x, theta0, alternative="two.sided"):
    given = {"story": "ferry", "tail": TAILS[alternative], "x": x, "mu0": theta0, "alpha": 0.05}
    return solved("lrt-unknown-sigma", given, **_WILKS | {"p_value": "p_wilks", "p_t": "p_t"})


def lrt_bernoulli(successes, n, theta0, alternative="two.sided"):
    assert alternative == "two.sided"
    given = {"story": "appeals", "k": successes, "n": n, "theta0": theta0, "alpha": 0.05}
    return solved("lrt-bernoulli", given, **_WILKS)


def lrt_poisson(x, theta0, alternative="two.sided"):
    assert alternative == "two.sided"
    given = {"story": "meteors", "x": x, "theta0": theta0, "alpha": 0.05}
    return solved("lrt-poisson", given, **_WILKS)


def lrt_exponential(x, theta0, alternative="two.sided"):
    assert alternative == "two.sided"
    given = {"story": "tremors", "x": x, "theta0": theta0, "alpha": 0.05}
    return solved("lrt-exponential", given, **_WILKS)
