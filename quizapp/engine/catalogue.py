"""The named mistakes that all problems share, from problems/mistakes.toml."""

import tomllib
from collections.abc import Mapping
from functools import cache

from quizapp.engine.marks import Mistake
from quizapp.folders import shipped

TOO_COARSE = "rounded_too_coarsely"  # recognised on every number, without being declared


@cache
def mistakes() -> Mapping[str, Mistake]:
    text = (shipped("problems") / "mistakes.toml").read_text(encoding="utf-8")
    return {id: Mistake(**fields) for id, fields in tomllib.loads(text).items()}
