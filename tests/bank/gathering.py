"""Finds the functions in a folder of this package, one module for each part of the syllabus."""

import importlib
import inspect
from pathlib import Path


def functions_in(folder):
    """The public functions, by name."""
    found = {}
    for path in sorted((Path(__file__).parent / folder).glob("*.py")):
        module = importlib.import_module(f"tests.bank.{folder}.{path.stem}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                assert name not in found, name
                found[name] = function
    return found
