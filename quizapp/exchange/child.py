"""How to run one of these modules as a child process that imports what its parent does."""

import os
import sys


def child_command(module: str) -> list[str]:
    """-P keeps the working directory off the child's import path."""
    return [sys.executable, "-P", "-m", module]


def child_environment() -> dict[str, str]:
    return {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
