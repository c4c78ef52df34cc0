"""What a lab is: its words, its controls, and the outcome that their settings give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from quizapp.engine.rounding import show, tidy

SAMPLES = 4000  # in a simulation. With the largest n, this caps the work of one outcome.
MAX_DRAW = 9999

Setting = float | str


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    low: float
    high: float
    step: float
    default: float

    def read(self, text: str) -> float | None:
        """The slider's nearest stop, if the text is a number in its range."""
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            return None
        if not self.low <= value <= self.high:
            return None
        stop = tidy(self.low + round((value - self.low) / self.step) * self.step)
        return int(stop) if self.step == 1 else stop

    @property
    def allowed(self) -> str:
        return f"a number from {show(self.low)} to {show(self.high)}"


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    options: Mapping[str, str]  # each value's text. The first is the default.

    def read(self, text: str) -> str | None:
        value = text.strip().lower()
        return value if value in self.options else None

    @property
    def default(self) -> str:
        return next(iter(self.options))

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(self.options)


DRAW = Slider("draw", "The draw", 1, MAX_DRAW, 1, 1)  # the seed, which a button moves on


@dataclass(frozen=True)
class Figure:
    caption: str
    svg: str


@dataclass(frozen=True)
class Outcome:
    summary: str  # a sentence or two that say what the figures show
    figures: Sequence[Figure]
    columns: Sequence[str]
    rows: Mapping[str, Sequence[str]]  # by heading


@dataclass(frozen=True)
class Lab:
    id: str
    title: str
    summary: str
    setup: str  # Markdown, as each of `tries` is
    tries: Sequence[str]
    sliders: Sequence[Slider]
    run: Callable[..., Outcome]  # takes the settings by name
    choices: Sequence[Choice] = ()
    simulates: bool = True

    @property
    def controls(self) -> list[Slider | Choice]:
        return [*self.choices, *self.sliders, *([DRAW] if self.simulates else [])]

    def read(self, texts: Mapping[str, str]) -> tuple[dict[str, Setting], list[str]]:
        """A setting for each control, and a sentence on each text that had to be set aside."""
        settings: dict[str, Setting] = {}
        faults = []
        for control in self.controls:
            value = control.read(texts[control.name]) if control.name in texts else control.default
            if value is None:
                value = control.default
                faults.append(f"{control.label} must be {control.allowed}, so {value} is used.")
            settings[control.name] = value
        return settings, faults
