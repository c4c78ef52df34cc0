"""Maximum likelihood estimates, their standard errors and the log-likelihood at the maximum."""

from tests.bank.supplying import solved

COUNTED = {0: "failures", 1: "trials"}
RATE_AND_SCALE = {
    "rate": "lam_hat",
    "se_rate": "se_lam",
    "scale": "theta_hat",
    "se_scale": "se_theta",
    "loglik": "loglik",
}


def _one_parameter(id, given, estimate):
    return solved(id, given, estimate=estimate, se="se", loglik="loglik")


def mle_bernoulli(x):
    return _one_parameter("bernoulli-mle", {"x": x, "story": "tasting"}, "p_hat")


def mle_binomial(x, trials):
    return _one_parameter("binomial-mle", {"x": x, "m": trials}, "p_hat")


def mle_poisson(x):
    return _one_parameter("poisson-mle", {"x": x, "t": 1}, "lam_hat")


def mle_geometric(x, support_start=1):
    given = {"x": x, "counted": COUNTED[support_start], "r": 1}
    return _one_parameter("geometric-mle", given, "p_hat")


def mle_normal_known(x, sigma):
    return _one_parameter("normal-mean-mle", {"x": x, "sigma": sigma, "mu0": 0}, "mu_hat")


def mle_uniform(x):
    return _one_parameter("uniform-mle", {"x": x}, "theta_hat")


def mle_exponential(x):
    return solved("exponential-mle", {"x": x}, **RATE_AND_SCALE)


def mle_gamma_known(x, shape):
    return solved("gamma-rate-mle", {"x": x, "k": shape, "target": 1}, **RATE_AND_SCALE)


def mle_gamma(x):
    shape = {"shape": "alpha_hat", "se_shape": "se_alpha"}
    return solved("gamma-mle", {"x": x}, **shape, rate="lam_hat", se_rate="se_lam", loglik="loglik")


def mle_normal(x):
    fit = solved("normal-mle", {"x": x}, n="n", mu="mu_hat", sigma2="var_hat", loglik="loglik")
    return fit | solved(
        "normal-mle-se",
        {"n": fit["n"], "var_hat": fit["sigma2"]},
        se_mu="se_mu",
        se_sigma2="se_var",
        sigma="sigma_hat",
        se_sigma="se_sigma",
    )
