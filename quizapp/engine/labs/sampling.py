"""The sampling distributions of the mean, the median and one observation."""

import math

import numpy as np

from quizapp.engine.chart import Axis, Point
from quizapp.engine.labs import drawing
from quizapp.engine.labs.drawing import BLUE, GREEN, ORANGE, figure, line, number
from quizapp.engine.labs.lab import SAMPLES, Choice, Lab, Outcome, Slider
from quizapp.inference.distributions import normal_pdf
from quizapp.inference.simulation import STANDARDISED, Values, samples

_ESTIMATE = Axis("Estimate of μ", (-3, 3))


def run(population: str, n: int, draw: int) -> Outcome:
    x = samples(STANDARDISED[population], n, SAMPLES, draw)
    estimates = {"Mean": x.mean(axis=0), "Median": np.median(x, axis=0), "One value": x[0]}
    mean, median, one = (number(each.std(ddof=1)) for each in estimates.values())
    spreads = f"{mean} for the mean, {median} for the median and {one} for one value"

    outlines = {name: _outline(each) for name, each in estimates.items()}
    tallest = max(height for outline in outlines.values() for _, height in outline)
    se = 1 / math.sqrt(n)
    close = Axis("Sample mean", (-4 * se, 4 * se))
    edges = np.linspace(*close.limits, 33)
    heights = drawing.shares(estimates["Mean"], edges) / np.diff(edges)

    return Outcome(
        f"Over {SAMPLES:,} samples of size {n}, the standard deviation is {spreads}. "
        f"The mean's exact standard error is σ/√n = {number(se)}.",
        [
            figure(
                "Three estimators of μ",
                _ESTIMATE,
                Axis("Density", (0, math.ceil(2.1 * tallest) / 2)),
                map(line, outlines.values(), outlines, (BLUE, ORANGE, GREEN)),
                f"Three sampling distributions. Their standard deviations are {spreads}.",
            ),
            figure(
                "The mean, close up",
                close,
                Axis("Density", (0, max(0.5 / se, 1.05 * heights.max()))),
                [
                    drawing.bars(edges, heights, "Simulated means", BLUE),
                    line(
                        drawing.curve(lambda value: normal_pdf(value, 0, se), close.limits),
                        "Normal, variance σ²/n",
                        ORANGE,
                    ),
                ],
                f"A histogram of the sample means, under the normal density with mean 0 and "
                f"standard deviation {number(se)}.",
            ),
        ],
        list(estimates),
        {
            "Average error": [number(each.mean()) for each in estimates.values()],
            "Standard deviation": [mean, median, one],
            "Mean squared error": [number((each**2).mean(), 4) for each in estimates.values()],
        },
    )


def _outline(values: Values) -> list[Point]:
    """A histogram's bars joined at their middles, with bins as fine as the spread allows."""
    width = float(values.std()) / 3
    edges = np.arange(values.min() - width, values.max() + 2 * width, width)
    return drawing.joined(edges[:-1] + width / 2, drawing.shares(values, edges) / width)


LAB = Lab(
    id="sampling",
    title="Sampling distributions",
    summary="Estimate μ by the mean, the median and one observation, thousands of times over.",
    setup=rf"The population has mean $\mu = 0$ and standard deviation $\sigma = 1$. Each of "
    rf"{SAMPLES:,} simulated samples gives three estimates of $\mu$: its mean, its median and its "
    "first value.",
    tries=[
        r"Raise $n$. For normal data the mean and the median close in on $\mu$, but one value "
        "never does: it is unbiased, yet not consistent.",
        "For normal data and large $n$, the median's mean squared error is about "
        r"$\pi/2 \approx 1.57$ times the mean's. Change to the Laplace population, and the median "
        "wins.",
        "Choose the skewed population. The mean's histogram becomes normal as $n$ grows. The "
        r"median closes in on the population's median, $-0.307$, so it is not consistent for "
        r"$\mu$.",
    ],
    choices=[
        Choice(
            "population",
            "Population",
            {
                "normal": "Normal",
                "laplace": "Laplace (heavy tails)",
                "uniform": "Uniform (no tails)",
                "exponential": "Exponential (skewed)",
            },
        )
    ],
    sliders=[Slider("n", "Sample size n", 1, 100, 1, 10)],
    run=run,
)
