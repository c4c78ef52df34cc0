"""The two errors of a z test, and its power."""

import math
from functools import partial

from quizapp.engine.chart import Axis, Series, Style
from quizapp.engine.labs import drawing
from quizapp.engine.labs.drawing import BLUE, ORANGE, PURPLE, curve, figure, line, number, under
from quizapp.engine.labs.lab import Choice, Figure, Lab, Outcome, Slider
from quizapp.inference.distributions import normal_pdf, normal_quantile, t_quantile
from quizapp.inference.power import t_power, t_sample_size, z_power, z_sample_size

_TARGET = 0.8
_DENSITY = Axis("Density", (0, 0.42))
_EFFECT = Axis("Effect (μ − μ₀)/σ", (-1.05, 1.05))
_POWER = Axis("Probability of rejecting", (0, 1.03))


def run(tail: str, alpha: float, n: int, effect: float) -> Outcome:
    shift = effect * math.sqrt(n)
    area = alpha / 2 if tail == "two" else alpha
    cutoffs = normal_quantile(1 - area), t_quantile(1 - area, n - 1)
    powers = z_power(shift, alpha, tail), t_power(shift, n - 1, alpha, tail)
    sign = "±" if tail == "two" else ""

    rows = {
        "Cutoff": [sign + number(each) for each in cutoffs],
        "Type I error probability, at μ₀": [number(alpha)] * 2,
    }
    if effect:
        summary = (
            f"Against an effect of {effect}σ with n = {n}, the z test at level {alpha} has power "
            f"{drawing.probability(powers[0])}, so it misses the effect with probability "
            f"{drawing.probability(1 - powers[0])}."
        )
        rows["Type II error probability"] = [drawing.probability(1 - each) for each in powers]
        rows["Power"] = [drawing.probability(each) for each in powers]
        rows[f"Least n for power {_TARGET}"] = [
            f"{size(effect, alpha, _TARGET, tail):,.0f}" for size in (z_sample_size, t_sample_size)
        ]
    else:
        summary = (
            f"With no effect, H₀ is true. The test rejects with probability {alpha}, and every "
            "rejection is a type I error."
        )

    power_curve = curve(lambda each: z_power(each * math.sqrt(n), alpha, tail), _EFFECT.limits)
    return Outcome(
        summary,
        [
            _errors(tail, cutoffs[0], shift),
            figure(
                "The power function",
                _EFFECT,
                _POWER,
                [
                    drawing.level(alpha, _EFFECT, f"α = {alpha}"),
                    line(power_curve, "z test", BLUE),
                    Series(Style.DOTS, [[(effect, powers[0])]], "Your effect", PURPLE),
                ],
                f"The probability of rejecting against the effect. It is {alpha} at no effect, "
                f"and {drawing.probability(powers[0])} at yours.",
            ),
        ],
        ["z test", "t test"],
        rows,
    )


def _errors(tail: str, cutoff: float, shift: float) -> Figure:
    left, right = -4, max(8, 2 * math.ceil(shift / 2 + 1.75))
    x = Axis("Test statistic Z", (left, right))
    actual = partial(normal_pdf, mean=shift)
    rejected = [(cutoff, right), *([(left, -cutoff)] if tail == "two" else [])]
    kept = (-cutoff if tail == "two" else left, cutoff)
    return figure(
        "The two errors",
        x,
        _DENSITY,
        [
            line(curve(normal_pdf, x.limits), "If μ = μ₀", ORANGE),
            line(curve(actual, x.limits), "With your effect", BLUE),
            drawing.upright(cutoff, _DENSITY, "Cutoff"),
            *([drawing.upright(-cutoff, _DENSITY, "")] if tail == "two" else []),
            Series(Style.AREA, [under(normal_pdf, each) for each in rejected], "Type I", ORANGE),
            Series(Style.AREA, [under(actual, kept)] if shift else [], "Type II", BLUE),
        ],
        f"Two normal curves: one centred at 0, and one at {number(shift, 2)} for your effect. The "
        f"test rejects above {number(cutoff, 2)}"
        + (f" and below {number(-cutoff, 2)}." if tail == "two" else "."),
    )


LAB = Lab(
    id="power",
    title="Errors and power",
    summary="Trade one kind of error against the other as α, n and the effect change.",
    setup=r"A z test of $H_0: \mu = \mu_0$ uses $n$ normal observations with known $\sigma$. The "
    r"effect is how far the true mean lies above $\mu_0$, in units of $\sigma$.",
    tries=[
        r"Lower $\alpha$. The cutoff moves out: type I errors become rarer, and type II errors "
        "more common.",
        r"Raise $n$. The curves part and power rises, while $\alpha$ stays as it was. Halve the "
        "effect, and you need about four times the sample.",
        r"Bring the effect down to 0. Power falls to $\alpha$, not to 0.",
        r"Set $n = 5$ and compare the columns. The t test has to estimate $\sigma$, and pays for "
        "it in power.",
    ],
    choices=[Choice("tail", "Alternative", {"upper": "μ > μ₀", "two": "μ ≠ μ₀"})],
    sliders=[
        Slider("alpha", "Level α", 0.005, 0.2, 0.005, 0.05),
        Slider("n", "Sample size n", 2, 100, 1, 25),
        Slider("effect", "Effect, in σ", 0, 1, 0.05, 0.5),
    ],
    run=run,
    simulates=False,
)
