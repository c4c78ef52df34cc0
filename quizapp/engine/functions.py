"""The whitelist: every function that a problem's formulas may call, and how each is typeset."""

from functools import lru_cache

from quizapp.engine import arithmetic, sampling
from quizapp.engine.formula import Formula, FormulaError, Function, parse
from quizapp.inference import counts, distributions, likelihood, power

# A student's typed arithmetic may call these and no others.
CALCULATOR = {
    "sqrt": Function(arithmetic.sqrt, r"\sqrt{#1}"),
    "log": Function(arithmetic.log, r"\ln(#1)"),
    "exp": Function(arithmetic.exp, r"\exp(#1)"),
    "abs": Function(arithmetic.absolute, r"\lvert #1 \rvert"),
}

ARITHMETIC = {
    "round": Function(arithmetic.rounded),
    "signif": Function(arithmetic.signif, cost=30),
    "log_gamma": Function(arithmetic.log_gamma, r"\ln\Gamma(#1)"),
    "ceil": Function(arithmetic.ceil, r"\lceil #1 \rceil"),
    "floor": Function(arithmetic.floor, r"\lfloor #1 \rfloor"),
    "min": Function(arithmetic.least),
    "max": Function(arithmetic.greatest),
    "count": Function(arithmetic.count),
    "sum": Function(arithmetic.total, r"\sum #1", cost=30),
    "mean": Function(arithmetic.mean, cost=30),
    "sd": Function(arithmetic.sd, cost=80),
    "median": Function(arithmetic.median, cost=80),
    "at": Function(arithmetic.at),
    "sort": Function(arithmetic.ordered, cost=50),
    "sequence": Function(arithmetic.sequence),
}


def _series(shift: float) -> float:
    """The noncentral t is summed as a series, which lengthens with the noncentrality."""
    return 10 * abs(shift) if abs(shift) < 20_000 else 200_000


_SOLVER = (
    Function(distributions.normal_pdf),
    Function(distributions.normal_cdf, r"\Phi(#1)"),
    Function(distributions.normal_sf, r"P(Z > #1)"),
    Function(distributions.normal_quantile, r"\Phi^{-1}(#1)"),
    Function(distributions.t_pdf),
    Function(distributions.t_cdf, r"P(T_{#2} \le #1)", cost=20),
    Function(distributions.t_sf, r"P(T_{#2} > #1)", cost=20),
    Function(distributions.t_quantile, r"F_{t_{#2}}^{-1}(#1)", cost=30),
    Function(
        distributions.noncentral_t_sf,
        r"P(T_{#2,\,#3} > #1)",
        cost=100,
        surcharge=lambda t, df, ncp: _series(ncp),
    ),
    Function(distributions.chi2_pdf),
    Function(distributions.chi2_cdf, r"P(\chi^2_{#2} \le #1)", cost=20),
    Function(distributions.chi2_sf, r"P(\chi^2_{#2} > #1)", cost=20),
    Function(distributions.chi2_quantile, r"F_{\chi^2_{#2}}^{-1}(#1)", cost=30),
    Function(distributions.chi2_upper_quantile, r"\chi^2_{#2,\,#1}", cost=30),
    Function(distributions.gamma_pdf),
    Function(distributions.binomial_pmf, r"P_{#3}(X = #1)", cost=20),
    Function(distributions.binomial_cdf, r"P_{#3}(X \le #1)", cost=20),
    Function(distributions.binomial_at_least, r"P_{#3}(X \ge #1)", cost=20),
    Function(distributions.poisson_pmf, r"P_{#2}(X = #1)", cost=20),
    Function(likelihood.bernoulli_loglik, r"\ell(#3)", cost=20),
    Function(likelihood.binomial_loglik, r"\ell(#3)", cost=150),
    Function(likelihood.poisson_loglik, r"\ell(#2)", cost=100),
    Function(likelihood.normal_loglik, r"\ell(#2, #3)", cost=60),
    Function(likelihood.gamma_loglik, r"\ell(#2, #3)", cost=80),
    Function(likelihood.gamma_shape_mle, r"\arg\max_a\, \ell(a, a/\bar{x})", cost=400),
    Function(likelihood.gamma_shape_se, r"\sqrt{\frac{1}{#2\,[\psi'(#1) - 1/#1]}}", cost=30),
    Function(
        likelihood.gamma_rate_se,
        r"#2\sqrt{\frac{\psi'(#1)}{#3\,[#1\,\psi'(#1) - 1]}}",
        cost=30,
    ),
    Function(counts.binomial_two_sided, r"\sum_{P(j) \le P(#1)} P_{#3}(X = j)", cost=400),
    Function(counts.binomial_upper_cutoff, r"\min\{c : P_{#2}(X \ge c) \le #3\}", cost=300),
    Function(counts.binomial_lower_cutoff, r"\max\{c : P_{#2}(X \le c) \le #3\}", cost=300),
    Function(counts.expected_counts, cost=150),
    Function(power.z_power, cost=30),
    Function(power.t_power, cost=250, surcharge=lambda shift, *_: 2 * _series(shift)),
    Function(power.z_sample_size, r"\min\{n : \text{power} \ge #3\}", cost=600),
    Function(
        power.t_sample_size,
        r"\min\{n : \text{power} \ge #3\}",
        cost=4000,
        surcharge=lambda effect, *_: 10_000 + 60 * _series(effect),
    ),
)
INFERENCE = {function.call.__name__: function for function in _SOLVER}

RANDOM = {
    draw.__name__: Function(draw, random=True, cost=30)
    for draw in (
        sampling.choice,
        sampling.integer,
        sampling.uniform,
        sampling.normal,
        sampling.binomial,
        sampling.poisson,
        sampling.geometric,
        sampling.exponential,
        sampling.gamma,
        sampling.multinomial,
        sampling.shuffled,
    )
}

FUNCTIONS = CALCULATOR | ARITHMETIC | INFERENCE | RANDOM


def certain(source: str) -> Formula:
    """A formula that draws no random number."""
    return _short(source) if len(source) <= 80 else _long(source)


def _certain(source: str) -> Formula:
    parsed = parse(source, FUNCTIONS)
    if parsed.random:
        raise FormulaError("random numbers can be drawn only under [given] and [variables]")
    return parsed


# A formula's size in memory goes by its length, so fewer long ones are kept.
_short, _long = lru_cache(4096)(_certain), lru_cache(256)(_certain)
