"""Times `quizapp backup` and `quizapp restore` on a simulated term of 300,000 submissions.

To run it small, or on PostgreSQL too: python -m benchmarks.backup [STUDENTS [EMPTY_DATABASE_URL]]
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import func, select

from benchmarks import simulated_term
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.site import existing_database, prepare

# Runs a command and reports its own peak memory. The kernel's account would include its parent's.
_MEASURED = """
import atexit, re
from pathlib import Path
from quizapp.cli import main
status = Path("/proc/self/status")
atexit.register(lambda: print(re.findall(r"VmHWM:\\s+(\\d+)", status.read_text())[0]))
main()
"""


def run(students: int = simulated_term.STUDENTS, postgres: str = "") -> dict[str, object]:
    results: dict[str, object] = {}
    with tempfile.TemporaryDirectory(prefix="quizapp-benchmark-") as name:
        site, copy, file = (Path(name, each) for each in ("site", "copy", "site.backup"))
        with closing(Database(prepare(site).url)) as db:
            simulated_term.simulate(db, datetime.now(UTC), students)
            expected = _counts(db)
        results["backup"] = _time("backup of SQLite", "", "backup", file, "--data", site)
        megabytes = results["megabytes"] = file.stat().st_size / 1e6
        print(f"{expected['submission']:,} submissions make a backup of {megabytes:.0f} MB")

        for kind, url in [("SQLite", ""), *[("PostgreSQL", postgres)] * bool(postgres)]:
            timing = _time(f"restore into {kind}", url, "restore", file, "--data", copy)
            results[f"restore_{kind.lower()}"] = timing
            with closing(existing_database(copy, url)) as db:
                assert _counts(db) == expected
        if postgres:
            results["backup_postgresql"] = _time("backup of PostgreSQL", postgres, "backup", file)

        student = ("simulated5", "--data", site)
        results["export_student"] = _time("export a student", "", "export-student", *student)
        erasing = ("erase-student", *student, "--confirm=simulated5")
        results["erase_student"] = _time("erase a student", "", *erasing)
    return results


def _time(name: str, url: str, *arguments: str | Path) -> dict[str, float]:
    command = [sys.executable, "-c", _MEASURED, *map(str, arguments)]
    start, before = time.perf_counter(), os.times()
    printed = subprocess.check_output(command, env=os.environ | {"QUIZAPP_DATABASE_URL": url})
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    memory = int(printed.split()[-1]) / 1024
    print(f"{name}: {seconds:.1f} s, {cpu:.1f} s of CPU, {memory:.0f} MiB at most", flush=True)
    return {"seconds": seconds, "cpu_seconds": cpu, "memory_mib": memory}


def _counts(db: Database) -> dict[str, int]:
    with db.read() as connection:
        return {
            name: connection.execute(select(func.count()).select_from(table)).scalar_one()
            for name, table in t.metadata.tables.items()
        }


if __name__ == "__main__":
    run(int(sys.argv[1]) if sys.argv[1:] else simulated_term.STUDENTS, *sys.argv[2:3])
