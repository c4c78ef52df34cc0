"""The likelihood of a Bernoulli sample, as the sample grows."""

import math

from quizapp.engine.chart import Axis, Point
from quizapp.engine.labs.drawing import BLUE, GREEN, ORANGE, curve, figure, line, number, upright
from quizapp.engine.labs.lab import Lab, Outcome, Slider
from quizapp.inference.likelihood import bernoulli_loglik
from quizapp.inference.simulation import bernoulli, samples

_P = Axis("p", (0, 1))
_RELATIVE = Axis("Likelihood ÷ its maximum", (0, 1.05))
_LOG = Axis("Log-likelihood − its maximum", (-8, 0.4))


def run(n: int, p: float, draw: int) -> Outcome:
    trials = samples(bernoulli(p), n, 1, draw)
    whole = _Fit(int(trials.sum()), n)
    quarter = _Fit(int(trials[: n // 4].sum()), n // 4)
    truth = f"True p = {p}"

    logs = [line(curve(whole.fall, _P.limits, 401), "Log-likelihood", BLUE)]
    if se := whole.se:
        parabola = curve(lambda value: -(((value - whole.mle) / se) ** 2) / 2, _P.limits, 401)
        logs.append(line(parabola, "Matching parabola", GREEN))
        precision = f"with standard error {number(se)}"
    else:
        precision = "on the boundary, where the usual standard error fails"

    return Outcome(
        f"With {whole.k} of {n} trials successful, the likelihood peaks at {number(whole.mle)}, "
        f"{precision}. The true p is {p}.",
        [
            figure(
                "The likelihood",
                _P,
                _RELATIVE,
                [
                    line(whole.relative(), f"All {n} trials", BLUE),
                    line(quarter.relative(), f"First {quarter.n}", ORANGE),
                    upright(p, _RELATIVE, truth),
                ],
                f"The likelihood against p. It peaks at {number(whole.mle)} for all {n} trials, "
                f"and at {number(quarter.mle)} for the first {quarter.n}.",
            ),
            figure(
                "The log-likelihood",
                _P,
                _LOG,
                [*logs, upright(p, _LOG, truth)],
                f"The log-likelihood against p. At the true p it is {number(-whole.fall(p), 2)} "
                "below its maximum.",
            ),
        ],
        [f"First {quarter.n}", f"All {n}"],
        {
            "Successes": [str(fit.k) for fit in (quarter, whole)],
            "Maximum likelihood estimate": [number(fit.mle) for fit in (quarter, whole)],
            "Standard error": [number(fit.se) if fit.se else "none" for fit in (quarter, whole)],
            "Likelihood at the true p ÷ its maximum": [
                number(math.exp(fit.fall(p))) for fit in (quarter, whole)
            ],
        },
    )


class _Fit:
    def __init__(self, k: int, n: int) -> None:
        self.k, self.n, self.mle = k, n, k / n
        self.se = math.sqrt(self.mle * (1 - self.mle) / n)
        self._peak = bernoulli_loglik(k, n, self.mle)

    def fall(self, p: float) -> float:
        return bernoulli_loglik(self.k, self.n, p) - self._peak

    def relative(self) -> list[Point]:
        return curve(lambda p: math.exp(self.fall(p)), _P.limits, 401)


LAB = Lab(
    id="likelihood",
    title="The likelihood as n grows",
    summary="Add trials to a sample, and watch its likelihood close in on the truth.",
    setup="Each of $n$ simulated trials succeeds with probability $p$. The likelihood says how "
    "well each value of $p$ explains them. Raising $n$ adds trials to the same sample.",
    tries=[
        "Raise $n$. The peak wanders, but settles near the true $p$, and the curve narrows: four "
        "times as many trials make it about half as wide.",
        "The parabola matches the log-likelihood's curvature at its peak, and the standard error "
        "comes from it. Compare the two at $n = 10$ and at $n = 200$: the standard error sums "
        "up the likelihood well only when they agree near the peak.",
        "Set $p = 0.05$ and $n = 10$, and draw again a few times. With no successes the maximum is "
        "on the boundary, and the slope there is not zero.",
    ],
    sliders=[
        Slider("n", "Number of trials n", 4, 400, 1, 20),
        Slider("p", "True p", 0.05, 0.95, 0.05, 0.3),
    ],
    run=run,
)
