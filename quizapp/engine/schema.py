"""The keys that a problem file may have, with their types, defaults and limits."""

import keyword
import math
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from quizapp.engine.formula import CONSTANTS
from quizapp.engine.problem import Range
from quizapp.engine.sampling import MAX_SAMPLE

MAX_FILE = 64_000  # characters
MAX_SHOWN = 8  # options of one choice


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", text):
        raise ValueError("a name is a letter followed by up to 39 letters, digits or underscores")
    if keyword.iskeyword(text) or text in CONSTANTS or text == "data":
        raise ValueError("this name is reserved; choose another")
    return text


def _range(text: object) -> Range:
    try:
        left, low, high, right = re.findall(r"^([\[(])([^,]+),([^,]+)([\])])$", str(text))[0]
        if float(low) < float(high):
            return Range(float(low), float(high), left == "(", right == ")")
    except (IndexError, ValueError):
        pass
    raise ValueError('write an interval in quotes, such as "[0, 1]" or "(0, inf)"')


def _formula(value: Any) -> Any:
    """A bare number, or a list of numbers, is a formula too."""
    return str(value) if type(value) in (int, float, list) else value


def _slips(value: Any) -> Any:
    """A mistake is a formula, a table with `formula` and `when`, or a list of those."""
    forms = value if isinstance(value, list) else [value]
    return [form if isinstance(form, dict) else {"formula": form} for form in forms]


def _field(value: Any) -> Any:
    def is_number(item: object) -> bool:
        return isinstance(item, int | float) and abs(item) < 1e300

    if is_number(value) or (isinstance(value, str) and len(value) <= 2000):
        return value
    if isinstance(value, list) and 0 < len(value) <= MAX_SAMPLE and all(map(is_number, value)):
        return value
    raise ValueError("give a number, a list of numbers, or text of up to 2000 characters")


Name = Annotated[str, AfterValidator(_name)]
Source = Annotated[str, BeforeValidator(_formula)]
Line = Annotated[str, Field(max_length=500)]
Paragraphs = Annotated[str, Field(max_length=8000)]
Fields = Annotated[dict[Name, Annotated[Any, AfterValidator(_field)]], Field(max_length=40)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class MistakeTable(Table):
    title: Line
    explanation: Line


class SlipTable(Table):
    formula: Source
    when: str | None = None


Slips = Annotated[list[SlipTable], BeforeValidator(_slips), Field(max_length=4)]


class OptionTable(Table):
    text: Line
    why: Line = ""
    right: bool | str = False
    when: str = ""
    mistake: Name | None = None


class StepTable(Table):
    ask: Line = ""
    title: Line = ""
    hint: Line = ""
    kind: (
        Literal["number", "whole", "decision", "choice", "choices", "formula", "written"] | None
    ) = None
    formula: Source = ""
    beside: str = ""
    options: dict[Name, OptionTable] = Field({}, max_length=60)
    show: int = Field(4, ge=2, le=MAX_SHOWN)
    shuffle: bool = True
    variables: list[Name] = []
    alternatives: list[Source] = Field([], max_length=4)
    places: int | None = Field(None, ge=0, le=10)
    figures: int | None = Field(None, ge=1, le=10)
    range: Annotated[Range, BeforeValidator(_range)] = Range(-math.inf, math.inf, True, True)
    too_low: Line = ""
    too_high: Line = ""
    unit: Line = ""
    symbol: Line = ""
    weight: float = Field(1, gt=0, le=100)
    why: Paragraphs = ""
    mistakes: dict[Name, Slips] = Field({}, max_length=12)
    shortcuts: dict[Name, Slips] = Field({}, max_length=4)


Pair = Annotated[list[Source], Field(min_length=2, max_length=2)]


class LayerTable(Table):
    curve: Source | None = None
    area: Source | None = None
    bars: Source | None = None
    histogram: Source | None = None
    vertical: Source | None = None
    horizontal: Source | None = None
    points: Pair | None = None
    intervals: Pair | None = None
    start: Source = ""
    end: Source = ""
    when: str = ""
    label: Line = ""
    colour: int | None = Field(None, ge=1, le=5)


LAYER_KINDS = (
    "curve",
    "area",
    "bars",
    "histogram",
    "vertical",
    "horizontal",
    "points",
    "intervals",
)


class FigureTable(Table):
    after: str = ""
    alt: str = Field(min_length=1, max_length=2000)
    x_label: Line
    y_label: Line
    x_range: Pair
    y_range: Pair | None = None
    x_step: Source = ""
    layers: list[LayerTable] = Field(min_length=1, max_length=10)


def _sizes(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class SampleTable(Table):
    size: Annotated[
        list[Annotated[int, Field(ge=1)]],
        BeforeValidator(_sizes),
        Field(min_length=1, max_length=2),
    ]
    columns: dict[Name, Line] = Field(min_length=1, max_length=8)


class ProblemTable(Table):
    format: Literal[1]
    title: str = Field(min_length=1, max_length=200)
    summary: Line = ""
    topic: Line = ""
    difficulty: Literal[1, 2, 3] = 1
    prerequisites: list[Line] = []
    statement: Paragraphs
    valid: list[str] = Field([], max_length=20)
    require: list[str] = Field([], max_length=20)
    vary: dict[Name, Annotated[dict[Name, Fields], Field(min_length=1)]] = Field({}, max_length=6)
    sample: SampleTable | None = None
    given: dict[Name, Source] = Field({}, max_length=40)
    data: dict[Name, Line] = Field({}, max_length=8)
    symbols: dict[Name, Line] = {}
    variables: dict[Name, Source] = Field({}, max_length=8)
    figures: dict[Name, FigureTable] = Field({}, max_length=4)
    steps: dict[Name, StepTable] = Field(min_length=1, max_length=30)
    mistakes: dict[Name, MistakeTable] = {}


KEYS = {
    key
    for table in (
        ProblemTable,
        StepTable,
        SlipTable,
        OptionTable,
        FigureTable,
        LayerTable,
        SampleTable,
    )
    for key in table.model_fields
}
