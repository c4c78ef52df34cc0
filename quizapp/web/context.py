"""What every view needs: the database, the time, who is asking, and a way to answer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from flask import Response, current_app, g, redirect, render_template, request, url_for
from werkzeug import Response as AnyResponse

from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.people.staff import Right, Staff, staff_with
from quizapp.course.refusals import Refused
from quizapp.web.traffic import arrival

Reply = AnyResponse


def db() -> Database:
    database: Database = current_app.extensions["database"]
    return database


def now() -> datetime:
    """When the request arrived, so that waiting for its turn or the database makes nobody late."""
    arrived: datetime | None = getattr(g, "now", None)
    if arrived is None:
        arrived = g.now = arrival(request.environ) or datetime.now(UTC)
    return arrived


def viewer() -> Account:
    """Who is signed in. Only a public view has to ask whether anybody is."""
    account: Account = g.viewer
    return account


def staff(course_id: int, right: Right) -> Staff:
    """The viewer, if they have this right in the course. Otherwise there is no such page."""
    found = g.staff = staff_with(db(), viewer(), course_id, right)
    return found


def typed(field: str) -> str:
    return request.form.get(field, "")


@contextmanager
def showing_refusal() -> Iterator[None]:
    """If the block is refused, the view carries on, and its page shows why beside the field."""
    try:
        yield
    except Refused as refusal:
        g.refusal = refusal


def page(template: str, status: int = 200, /, **values: object) -> Reply:
    html = render_template(template, viewer=g.get("viewer"), **values)
    return Response(html, 422 if status == 200 and "refusal" in g else status)


@lru_cache(maxsize=1024)
def address(endpoint: str, **values: Any) -> str:
    """`url_for`, remembered, for a page that many people are linked to. Name the blueprint too."""
    return url_for(endpoint, **values)


def go(endpoint: str, **values: int | str) -> Reply:
    return redirect(url_for(endpoint, **values), 303)  # type: ignore[arg-type]


def attachment(content: bytes | str | Iterable[bytes], name: str, mimetype: str) -> Reply:
    response = Response(content, mimetype=mimetype)
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def csv_download(content: bytes | str, name: str) -> Reply:
    return attachment(content, name, "text/csv")
