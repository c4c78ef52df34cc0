"""The server's log: time-stamped lines on standard error, with nothing in them that was typed."""

import logging
import threading
from collections.abc import Mapping
from datetime import UTC, datetime
from traceback import format_tb
from typing import Any

from sqlalchemy.exc import OperationalError

from quizapp.errors import QuizappError

ACCESS = "quizapp.access"


class Lines(logging.Formatter):
    def formatTime(self, record: logging.LogRecord, datefmt: str | None = None) -> str:
        return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")

    def formatException(self, ei: Any) -> str:
        """The error, and then each that led to it."""
        error, chain = ei[1], []
        while error and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        told = (f"{named(each)}\n{''.join(format_tb(each.__traceback__))}" for each in chain)
        return "After ".join(told).rstrip()


def log_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    """For `logging.config.dictConfig`, which granian calls in every process."""
    access = environment.get("QUIZAPP_ACCESS_LOG", "").strip().lower() or "off"
    if access not in ("on", "off"):
        raise QuizappError("QUIZAPP_ACCESS_LOG must be on or off")
    line = "%(asctime)s %(levelname)s [%(process)d] %(message)s"
    return {
        "formatters": {"lines": {"()": f"{__name__}.Lines", "fmt": line}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "quizapp": {"level": "INFO"},
            ACCESS: {"level": "INFO" if access == "on" else "WARNING"},
        },
    }


def log_thread_fault(fault: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A background job failed", exc_info=fault.exc_value)


def named(error: BaseException) -> str:
    """Most errors' messages can quote a value, which may be an answer, and so are left out."""
    kind = type(error).__name__
    if isinstance(error, OperationalError):
        return f"{kind}: {str(error.orig).partition(chr(10))[0]}"
    if isinstance(error, OSError) and error.strerror:
        return f"{kind}: {error.strerror}"
    if isinstance(error, AttributeError | ImportError | NameError):
        return f"{kind}: {error.name}"
    return kind
