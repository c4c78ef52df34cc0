"""How p-values are distributed when the null hypothesis is true, and when it is false."""

import math

import numpy as np

from quizapp.engine.chart import Axis
from quizapp.engine.labs import drawing
from quizapp.engine.labs.drawing import BLUE, ORANGE, figure, percent
from quizapp.engine.labs.lab import SAMPLES, Figure, Lab, Outcome, Slider
from quizapp.inference.power import t_power
from quizapp.inference.simulation import STANDARDISED, Values, samples, t_test_p_values

_EDGES = np.linspace(0, 1, 21)
_P = Axis("p-value", (0, 1))


def run(n: int, effect: float, alpha: float, draw: int) -> Outcome:
    x = samples(STANDARDISED["normal"], n, SAMPLES, draw)
    both = null, shifted = t_test_p_values(x, 0), t_test_p_values(x + effect, 0)
    rejected = [percent((each <= alpha).mean()) for each in both]
    medians = [float(np.median(each)) for each in both]
    case = f"with an effect of {effect}σ" if effect else "with no effect, which is H₀ again"

    return Outcome(
        f"Of {SAMPLES:,} simulated tests, {rejected[0]} give p ≤ {alpha} when H₀ is true, and "
        f"{rejected[1]} do {case}.",
        [
            _histogram(f"When the effect is {effect:g}σ", shifted, alpha, BLUE),
            _histogram("When H₀ is true", null, alpha, ORANGE),
        ],
        ["H₀ true", "Your effect"],
        {
            "Share with p ≤ α, simulated": rejected,
            "Share with p ≤ α, exact": [
                percent(alpha),
                percent(t_power(effect * math.sqrt(n), n - 1, alpha, "two")),
            ],
            "Median p-value": [drawing.probability(each) for each in medians],
        },
    )


def _histogram(caption: str, p: Values, alpha: float, colour: int) -> Figure:
    shares = drawing.shares(p, _EDGES)
    y = Axis("Share of tests (%)", (0, next(t for t in (20, 50, 100) if 100 * shares.max() <= t)))
    return figure(
        caption,
        _P,
        y,
        [
            drawing.bars(_EDGES, 100 * shares, "Simulated p-values", colour),
            drawing.upright(alpha, y, f"α = {alpha}"),
        ],
        f"A histogram of p-values in 20 bins. The first bin holds {percent(shares[0])} of them, "
        f"and the last {percent(shares[-1])}.",
    )


LAB = Lab(
    id="p-values",
    title="p-values under each hypothesis",
    summary="Repeat a t test thousands of times, with and without a real effect.",
    setup=rf"Each of {SAMPLES:,} simulated normal samples gets a two-sided t test of "
    r"$H_0: \mu = \mu_0$: once with its true mean at $\mu_0$, and once with it moved up by your "
    "effect.",
    tries=[
        r"When $H_0$ is true the histogram is flat, whatever $n$ is. A share $\alpha$ of tests "
        "reject, and a p-value near 1 is no more common than one near 0. Draw again to see that "
        "the bumps are only chance.",
        "Raise the effect or $n$. The p-values pile up near 0, and the share at or below "
        r"$\alpha$ is the test's power.",
        "Set the effect to 0.2 and $n = 10$. $H_0$ is false, yet most p-values are large: failing "
        "to reject does not show that $H_0$ is true.",
    ],
    sliders=[
        Slider("n", "Sample size n", 2, 100, 1, 15),
        Slider("effect", "Effect, in σ", 0, 1, 0.05, 0.5),
        Slider("alpha", "Level α", 0.01, 0.2, 0.01, 0.05),
    ],
    run=run,
)
