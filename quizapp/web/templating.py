"""Jinja, set up for the site. Rendering is the largest cost of most pages, so it is kept lean."""

import re
from collections.abc import Callable, MutableMapping
from functools import lru_cache
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from flask import Flask, templating
from jinja2 import StrictUndefined, Undefined, compiler, nodes, runtime
from markupsafe import Markup, escape

from quizapp.web import assets, wording
from quizapp.web.context import address

_NEEDS_ESCAPING = re.compile("[&<>\"']").search
_FUNCTIONS = (FunctionType, MethodType, BuiltinFunctionType, type(lru_cache(print)))


def install(app: Flask, *, demo: bool) -> None:
    app.jinja_environment = _Templates
    app.jinja_options = {
        "trim_blocks": True,
        "lstrip_blocks": True,
        "undefined": StrictUndefined,
        "cache_size": -1,  # keeps every template, with no record of which was used last
    }
    app.jinja_env.globals.update(demo=demo, asset=assets.url, address=address, **wording.GLOBALS)
    app.jinja_env.globals.update(reuse=lru_cache(maxsize=1024, typed=True)(_reuse))
    app.jinja_env.filters.update(wording.FILTERS)


def escaped(value: object) -> str:
    """As `escape`, but it spares making a `Markup` of text that is only to be joined to a page."""
    if type(value) is Markup or (type(value) is str and not _NEEDS_ESCAPING(value)):
        return value
    if type(value) is int or type(value) is Undefined:  # the latter from an `if` with no `else`
        return str(value)
    return escape(value)


def _reuse(macro: Callable[..., str], *arguments: object) -> str:
    """What a macro made of these arguments last time. It must read nothing of the request."""
    return macro(*arguments)


class _Compiler(compiler.CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: compiler.Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline(f"from {__name__} import escaped as escape")

    def visit_Getattr(self, node: nodes.Getattr, frame: compiler.Frame) -> None:
        """Asks Jinja only for what is no attribute, such as a key of a dict."""
        self.write("(_found if (_found := getattr(_of := ")
        self.visit(node.node, frame)
        self.write(f", {node.attr!r}, missing)) is not missing")
        self.write(f" else environment.getattr(_of, {node.attr!r}))")


class _Context(runtime.Context):
    def call(self, callee: Any, /, *arguments: Any, **named: Any) -> Any:
        """Spares macros and plain functions Jinja's search for what else to pass them."""
        if type(callee) is runtime.Macro:
            arguments = (self.eval_ctx, *arguments)
        elif type(callee) not in _FUNCTIONS or hasattr(callee, "jinja_pass_arg"):
            return super().call(callee, *arguments, **named)
        if named:
            named.pop("_block_vars", None)
            named.pop("_loop_vars", None)
        return callee(*arguments, **named)


class _Templates(templating.Environment):
    code_generator_class = _Compiler
    context_class = _Context

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """A plain dict: Jinja's own ChainMap is slow, and is walked at every render and import."""
        return {**self.globals, **(d or {})}
