"""Writes the reference of formula functions: `python -m quizapp.engine.reference`."""

import inspect

from quizapp.engine import functions

_SECTIONS = {
    "Arithmetic and summaries": functions.CALCULATOR | functions.ARITHMETIC,
    "Distributions and inference": functions.INFERENCE,
    "Random draws, under `[given]` only; with `n`, a sample of that size": functions.RANDOM,
}


def markdown() -> str:
    lines = [
        "# Functions in formulas",
        "",
        "Written by `python -m quizapp.engine.reference > docs/functions.md`.",
    ]
    for heading, section in _SECTIONS.items():
        lines += ["", f"## {heading}", "", "| Function | Gives |", "|---|---|"]
        for name, function in section.items():
            parameters = ", ".join(map(_parameter, function.signature.parameters.values()))
            summary = (inspect.getdoc(function.call) or "").split("\n\n")[0].replace("\n", " ")
            lines.append(f"| `{name}({parameters})` | {summary.replace('|', '∣')} |")
    return "\n".join(lines) + "\n"


def _parameter(parameter: inspect.Parameter) -> str:
    if parameter.kind is parameter.VAR_POSITIONAL:
        return f"{parameter.name}…"
    return parameter.name if parameter.default is parameter.empty else f"[{parameter.name}]"


if __name__ == "__main__":
    print(markdown(), end="")
