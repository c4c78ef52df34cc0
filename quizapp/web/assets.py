"""What is served to anybody, with no sign-in: styles, scripts and the maths font."""

import gzip
import hashlib
import importlib.util
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, abort, request

from quizapp.web.context import Reply

pages = Blueprint("assets", __name__)

_FONT = "STIXTwoMath-Regular.ttf"
_KINDS = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".ttf": "font/ttf"}
_FOLDER = Path(__file__).parent / "static"
_TYPES = {file.name: _KINDS[file.suffix] for file in (*_FOLDER.iterdir(), Path(_FONT))}


@dataclass(frozen=True)
class _Asset:
    content: bytes
    gzipped: bytes
    version: str


@pages.get("/static/<name>")
def static(name: str) -> Reply:
    if name not in _TYPES:
        abort(404)
    asset = _load(name)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if not request.accept_encodings["gzip"]:
        return Response(asset.content, 200, headers, _TYPES[name])
    return Response(asset.gzipped, 200, {**headers, "Content-Encoding": "gzip"}, _TYPES[name])


@cache
def url(name: str) -> str:
    """Changes with the file's content, so that browsers may keep the file for good."""
    return f"/static/{name}?v={_load(name).version}"


@cache
def _load(name: str) -> _Asset:
    folder = _FOLDER
    if name == _FONT:
        package = importlib.util.find_spec("ziamath")  # importing it would parse the font
        assert package and package.origin
        folder = Path(package.origin).parent / "fonts"
    content = (folder / name).read_bytes()
    return _Asset(content, gzip.compress(content, 6), hashlib.sha256(content).hexdigest()[:10])
