"""Importing this imports all that a server would."""

import importlib
import pkgutil

from quizapp import web

for module in pkgutil.walk_packages(web.__path__, "quizapp.web."):
    importlib.import_module(module.name)
for name in "quizapp.course.site", "scipy.special", "encodings.idna", "tests.durability.server":
    importlib.import_module(name)
