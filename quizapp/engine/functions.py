"""The whitelist: every function that a problem's formulas may call, and how each is typeset."""

from quizapp.engine import arithmetic, sampling
from quizapp.engine.formula import Function
from quizapp.inference import distributions

# A student's typed arithmetic may call these and no others.
CALCULATOR = {
    "sqrt": Function(arithmetic.sqrt, r"\sqrt{#1}"),
    "log": Function(arithmetic.log, r"\ln(#1)"),
    "exp": Function(arithmetic.exp, r"\exp(#1)"),
    "abs": Function(arithmetic.absolute, r"\lvert #1 \rvert"),
}

ARITHMETIC = {
    "round": Function(arithmetic.rounded),
    "ceil": Function(arithmetic.ceil, r"\lceil #1 \rceil"),
    "floor": Function(arithmetic.floor, r"\lfloor #1 \rfloor"),
    "min": Function(arithmetic.least),
    "max": Function(arithmetic.greatest),
    "count": Function(arithmetic.count),
    "sum": Function(arithmetic.total, r"\sum #1", cost=30),
    "mean": Function(arithmetic.mean, cost=30),
    "sd": Function(arithmetic.sd, cost=80),
}

INFERENCE = {
    "normal_cdf": Function(distributions.normal_cdf, r"\Phi(#1)"),
    "normal_sf": Function(distributions.normal_sf, r"P(Z > #1)"),
    "normal_quantile": Function(distributions.normal_quantile, r"\Phi^{-1}(#1)"),
    "t_cdf": Function(distributions.t_cdf, r"P(T_{#2} \le #1)", cost=20),
    "t_sf": Function(distributions.t_sf, r"P(T_{#2} > #1)", cost=20),
    "t_quantile": Function(distributions.t_quantile, r"F_{t_{#2}}^{-1}(#1)", cost=30),
}

RANDOM = {
    draw.__name__: Function(draw, random=True, cost=30)
    for draw in (
        sampling.choice,
        sampling.integer,
        sampling.uniform,
        sampling.normal,
        sampling.binomial,
    )
}

FUNCTIONS = CALCULATOR | ARITHMETIC | INFERENCE | RANDOM
