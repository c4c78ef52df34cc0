import numpy as np
from scipy import stats
from statsmodels.stats.proportion import proportion_confint


def normal_mle(x, **_):
    mean, sd = stats.norm.fit(x)
    return {"mu_hat": mean, "var_hat": sd**2, "loglik": stats.norm.logpdf(x, mean, sd).sum()}


def bernoulli_se(n, k, **_):
    low, high = proportion_confint(k, n, alpha=2 * stats.norm.sf(1), method="normal")
    return {"p_hat": (low + high) / 2, "se": (high - low) / 2}


def z_cutoff(mu0, sigma, n, alpha, **_):
    return {"z": stats.norm.isf(alpha), "c": stats.norm.isf(alpha, mu0, sigma / np.sqrt(n))}


def wald_p_value(estimate, se, theta0, alpha, **_):
    w = stats.norm.ppf(stats.norm.cdf(estimate, theta0, se))
    p = stats.chi2.sf(w**2, 1)
    return {"w": w, "p": p, "reject": p <= alpha}


def t_test(x, mu0, alpha, **_):
    test = stats.ttest_1samp(x, mu0)
    key = {"xbar": np.mean(x), "s": stats.tstd(x), "t": test.statistic, "p": test.pvalue}
    return key | {"reject": test.pvalue <= alpha}
