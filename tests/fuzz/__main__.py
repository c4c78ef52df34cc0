"""Fuzzes the parsers. A find is anything but a result or a short QuizappError, within the caps."""

import resource
import secrets
import signal
import sys
import time
import traceback
import warnings
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import click
import hypothesis

from quizapp.errors import QuizappError
from tests.fuzz.targets import TARGETS

MAX_SECONDS = 2  # of CPU time, for each input
MAX_BYTES = 300 << 20  # more than the process had before it
MAX_MESSAGE = 1000  # characters
BATCH = 200


class OutOfTime(BaseException):
    """Not an Exception, so that no parser can take it for a fault in its input."""


def _out_of_time(*_):
    raise OutOfTime


@contextmanager
def capped():
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    usual = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + MAX_BYTES, usual[1]))
    signal.signal(signal.SIGPROF, _out_of_time)
    signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, usual)


def accepts(parser, case):
    try:
        with capped(), warnings.catch_warnings(action="error", category=RuntimeWarning):
            parser(case)
    except QuizappError as error:
        assert 0 < len(str(error).encode().decode()) <= MAX_MESSAGE, f"unclear: {error!s:.200}"
        return False
    return True


def fuzz(parser, cases, seconds, seed):
    """Whether each input was accepted, and the shortest input for each kind of find."""
    outcomes, finds, end = [], {}, time.process_time() + seconds

    @hypothesis.settings(
        max_examples=BATCH,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases)
    def batch(case):
        if time.process_time() > end:
            return
        try:
            outcomes.append(accepts(parser, case))
        except (Exception, OutOfTime) as error:
            outcomes.append(False)
            last = traceback.extract_tb((error.__context__ or error).__traceback__)[-1]
            kind = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
            if kind not in finds or len(repr(case)) < len(repr(finds[kind][0])):
                finds[kind] = case, traceback.format_exc()

    while time.process_time() < end:
        hypothesis.seed(f"{seed} {len(outcomes)}")(batch)()
    return outcomes, finds


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([*TARGETS]))
@click.option("--seconds", default=40.0, show_default=True, help="CPU time for each parser.")
@click.option("--seed", default=lambda: secrets.randbelow(10**6), type=int, help="Repeat a run.")
def main(names, seconds, seed):
    click.echo(f"Seed {seed}\n{'':12}{'inputs':>8}{'accepted':>10}{'finds':>7}")
    folder = None
    for name in names or TARGETS:
        outcomes, finds = fuzz(*TARGETS[name], seconds, seed)
        click.echo(f"{name:12}{len(outcomes):8}{sum(outcomes):10}{len(finds):7}")
        for number, (kind, (case, trace)) in enumerate(finds.items(), 1):
            folder = folder or Path(mkdtemp(prefix="quizapp-finds-"))
            file = folder / f"{name}-{number}.txt"
            file.write_text(f"{case!a}\n\n{trace}", encoding="utf-8", errors="replace")
            click.echo(f"  {kind}: {file}")
    sys.exit(bool(folder))


if __name__ == "__main__":
    main()
