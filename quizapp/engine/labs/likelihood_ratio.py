"""The likelihood ratio statistic under the null hypothesis, against Wilks' χ²."""

import numpy as np

from quizapp.engine.chart import Axis, Series, Style
from quizapp.engine.labs import drawing
from quizapp.engine.labs.drawing import BLUE, ORANGE, PURPLE, figure, line, number, percent
from quizapp.engine.labs.lab import SAMPLES, Choice, Lab, Outcome, Slider
from quizapp.inference import wilks
from quizapp.inference.distributions import chi2_pdf, chi2_upper_quantile
from quizapp.inference.simulation import samples

_MODELS = {
    "unknown-sigma": ("Normal mean, σ unknown", wilks.UNKNOWN_SIGMA),
    "known-sigma": ("Normal mean, σ known", wilks.KNOWN_SIGMA),
    "exponential": ("Exponential rate", wilks.EXPONENTIAL),
    "bernoulli": (f"Bernoulli, p₀ = {wilks.BERNOULLI_P0}", wilks.BERNOULLI),
    "uniform": ("Uniform(0, θ)", wilks.UNIFORM),
}
_SIZES = range(2, 101)
_EDGES = np.linspace(0, 8, 33)
_STATISTIC = Axis("−2 ln λ", (0, 8))
_N = Axis("Sample size n", (0, _SIZES[-1] + 2))


def run(model: str, n: int, alpha: float, draw: int) -> Outcome:
    _, test = _MODELS[model]
    statistics = test.statistic(samples(test.null, n, SAMPLES, draw))
    cutoff = chi2_upper_quantile(alpha, 1)
    rejected = percent((statistics >= cutoff).mean())
    sizes = {each: test.size(cutoff, each) for each in _SIZES}

    heights = drawing.shares(statistics, _EDGES) / np.diff(_EDGES)
    density = Axis("Density", (0, max(1.75, 1.05 * heights.max())))
    wilks_density = drawing.curve(lambda x: chi2_pdf(x, 1), (0.02, 8), 300)

    return Outcome(
        f"With n = {n}, the χ² cutoff of {number(cutoff, 2)} should reject a true H₀ in "
        f"{percent(alpha)} of samples. It does so in {percent(sizes[n])}, and did in {rejected} "
        f"of the {SAMPLES:,} simulated.",
        [
            figure(
                "The statistic when H₀ is true",
                _STATISTIC,
                density,
                [
                    drawing.bars(_EDGES, heights, "Simulated", BLUE),
                    line(wilks_density, "χ², 1 df", ORANGE),
                    drawing.upright(cutoff, density, "Cutoff"),
                ],
                f"A histogram of the statistic, under the χ² density. {rejected} of the values "
                f"are beyond the cutoff of {number(cutoff, 2)}.",
            ),
            figure(
                "The test's exact size at every n",
                _N,
                Axis("Size (%)", (0, 110 * max(2 * alpha, *sizes.values()))),
                [
                    drawing.level(100 * alpha, _N, f"α = {alpha}"),
                    line([(each, 100 * size) for each, size in sizes.items()], "Size", BLUE),
                    Series(Style.DOTS, [[(n, 100 * sizes[n])]], "Your n", PURPLE),
                ],
                f"The exact size against n. It is {percent(sizes[_SIZES[0]])} at n = {_SIZES[0]}, "
                f"and {percent(sizes[_SIZES[-1]])} at n = {_SIZES[-1]}.",
            ),
        ],
        ["Simulated", "χ², 1 df"],
        {
            "Mean of the statistic": [number(statistics.mean(), 2), number(1, 2)],
            "Value with a share α above it": [
                number(np.quantile(statistics, 1 - alpha), 2),
                number(cutoff, 2),
            ],
            "Share beyond the χ² cutoff": [rejected, percent(alpha)],
        },
    )


LAB = Lab(
    id="likelihood-ratio",
    title="The likelihood ratio statistic",
    summary="Find out how large n must be for Wilks' χ² approximation, and where it fails.",
    setup=r"When $H_0$ fixes one parameter and is true, Wilks' theorem says that $-2\ln\lambda$ "
    r"is close to $\chi^2_1$ in large samples from a regular model. Here it is worked out for "
    f"{SAMPLES:,} simulated samples.",
    tries=[
        r"With $\sigma$ unknown and $n = 5$, the test rejects a true $H_0$ too often. Raise $n$ "
        r"until its size is close to $\alpha$. With $\sigma$ known it is exact at every $n$.",
        "Choose Bernoulli. The statistic takes only a few values, so the size zigzags about "
        r"$\alpha$ as $n$ grows.",
        r"Choose the uniform. Its support depends on $\theta$, so the theorem does not apply and "
        r"no $n$ helps: the statistic is exactly $\chi^2_2$.",
    ],
    choices=[Choice("model", "Model", {name: text for name, (text, _) in _MODELS.items()})],
    sliders=[
        Slider("n", "Sample size n", _SIZES[0], _SIZES[-1], 1, 5),
        Slider("alpha", "Level α", 0.01, 0.2, 0.01, 0.05),
    ],
    run=run,
)
