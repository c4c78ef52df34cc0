"""The reference topics for confidence intervals."""

from tests.bank.supplying import solved

LIMITS = {"lower": "lower", "upper": "upper"}
SYMMETRIC = LIMITS | {"se": "se", "margin": "margin"}


def ci_z(x, sigma, conf=0.95):
    given = {"x": _sample(x), "sigma": sigma, "conf": conf}
    return solved("z-interval", given, estimate="xbar", **SYMMETRIC)


def ci_t(x, conf=0.95):
    given = {"x": _sample(x), "conf": conf}
    return solved("t-interval", given, estimate="xbar", df="df", **SYMMETRIC)


def ci_prop_wald(successes, n, conf=0.95):
    given = {"k": successes, "n": n, "conf": conf}
    return solved("wald-proportion-interval", given, estimate="p_hat", **SYMMETRIC)


def ci_prop_wilson(successes, n, conf=0.95):
    given = {"k": successes, "n": n, "conf": conf}
    return solved("wilson-interval", given, estimate="p_hat", **LIMITS)


def ci_two_wald(x, y, conf=0.95):
    return _two_samples("two-means-interval", x, y, conf, estimate="difference")


def ci_two_welch(x, y, conf=0.95):
    return _two_samples("welch-interval", x, y, conf, estimate="difference", df="df")


def ci_two_pooled(x, y, conf=0.95):
    return _two_samples("pooled-interval", x, y, conf, estimate="difference", df="df")


def ci_two_paired(x, y, conf=0.95):
    return _two_samples("paired-interval", x, y, conf, estimate="dbar", df="df")


def ci_variance(x, conf=0.95):
    given = {"x": _sample(x), "conf": conf}
    return solved("variance-interval", given, estimate="variance", df="df", **LIMITS)


def _two_samples(id, x, y, conf, **fields):
    return solved(id, {"x": _sample(x), "y": _sample(y), "conf": conf}, **fields, **SYMMETRIC)


def _sample(values):
    """A sample of one may come as a bare number."""
    return values if isinstance(values, list) else [values]
