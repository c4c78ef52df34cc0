"""A PostgreSQL cluster of the tests' own, which the benchmarks use too."""

import itertools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest


class Cluster:
    def __init__(self, binaries: Path, folder: str) -> None:
        self._binaries, self._folder = binaries, folder
        self._names = (f"test{number}" for number in itertools.count())
        self._user = "nobody" if sys.platform != "win32" and os.geteuid() == 0 else None
        if self._user:  # PostgreSQL refuses to run as root
            shutil.chown(folder, self._user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self._server = f"postgresql://quizapp@127.0.0.1:{port}"
        self.running = False

        self._run("initdb", "-Uquizapp", "-Atrust", "-EUTF8", "--no-locale", "--no-sync")
        with Path(folder, "data", "postgresql.conf").open("a") as settings:
            settings.write(f"port = {port}\nlisten_addresses = '127.0.0.1'\nfsync = off\n")
            settings.write("unix_socket_directories = ''\ntimezone = 'Asia/Tokyo'\n")

    def start(self) -> None:
        self._run("pg_ctl", "-l", "log", "-w", "start")
        self.running = True

    def stop(self, mode: str = "immediate") -> None:
        """An immediate stop is a crash, from which the next start recovers."""
        self._run("pg_ctl", "-m", mode, "-w", "stop")
        self.running = False

    def new_database(self) -> str:
        import psycopg

        with psycopg.connect(f"{self._server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := next(self._names))}")
        return f"{self._server}/{name}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._binaries / program), "-D", "data", *arguments]
        subprocess.run(
            command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def throw_away_cluster() -> Iterator[Cluster]:
    pytest.importorskip("psycopg")
    binaries = _binaries()
    if binaries is None:
        pytest.skip("PostgreSQL is not installed: no initdb found")
    with tempfile.TemporaryDirectory(prefix="quizapp-postgres-") as folder:
        cluster = Cluster(binaries, folder)
        cluster.start()
        try:
            yield cluster
        finally:
            if cluster.running:
                cluster.stop()


def _binaries() -> Path | None:
    folders = [Path(found).parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        asked = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(asked.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((folder for folder in folders if shutil.which("initdb", path=folder)), None)
