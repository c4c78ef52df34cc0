"""The real `quizapp serve`, at its defaults, in a process group that a test can kill."""

import multiprocessing
import os
import re
import resource
import signal
import sys
from pathlib import Path

from granian.server.mp import WorkerProcess

from quizapp.cli import main

# Importing takes most of a start, so it is done once, in a process that each server is forked from.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.durability.preloaded"])


class Server:
    def __init__(self, folder, database_url):
        self._folder, self._database_url = folder, database_url
        self._process = None

    def start(self):
        reading, writing = _FORKS.Pipe(duplex=False)
        with reading, writing:
            arguments = self._folder, self._database_url, writing
            self._process = _FORKS.Process(target=_serve, args=arguments)
            self._process.start()
            self._printed = os.fdopen(os.dup(reading.fileno()))
        first = self._printed.readline()
        assert "is serving at" in first, f"the server did not start: {first!r}"
        self.port = int(re.search(r"127\.0\.0\.1:(\d+)", first)[1])

    def kill(self):
        """SIGKILL for the supervisor and its workers at once. Returns when all are dead."""
        if self._process:
            os.killpg(self._process.pid, signal.SIGKILL)
            with self._printed:
                self._printed.read()  # which each of them holds open
            self._process.join()
            ended_by, self._process = -self._process.exitcode, None
            assert ended_by == signal.SIGKILL

    def limit_files(self, size):
        """Writes past this many bytes into any file fail, as on a full disk. None lifts it."""
        pid = self._process.pid
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        workers = [int(child) for each in lists for child in each.read_text().split()]
        assert workers
        for each in pid, *workers:
            _, most = resource.prlimit(each, resource.RLIMIT_FSIZE)
            resource.prlimit(each, resource.RLIMIT_FSIZE, (size or most, most))


def _serve(folder, database_url, printing):
    os.setsid()
    sys.stdout = os.fdopen(printing.fileno(), "w")
    if database_url:
        os.environ["QUIZAPP_DATABASE_URL"] = database_url
    WorkerProcess._spawn_method = "fork"  # so that its workers need not import either
    sys.argv = ["quizapp", "serve", f"--data={folder}", "--port=0"]
    main()
