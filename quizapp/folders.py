"""Where the shipped problems, templates and migrations are."""

from pathlib import Path
from typing import Literal


def shipped(name: Literal["problems", "templates", "migrations"]) -> Path:
    """The folder inside the package when installed from a wheel, or beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
