"""Times `quizapp pack` for Moodle and Canvas, from the command's start to its file."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

PROBLEMS = ("normal-mle", "bernoulli-se", "z-cutoff", "wald-p-value", "t-test")
VARIANTS = 100
TARGET_SECONDS = 5


def run() -> dict[str, dict[str, float]]:
    results = {}
    with TemporaryDirectory() as folder:
        for format in ("moodle", "qti"):
            file = Path(folder, format)
            options = [
                f"--format={format}",
                f"--variants={VARIANTS}",
                "--seed=1",
                f"--output={file}",
            ]
            command = [sys.executable, "-m", "quizapp", "pack", *PROBLEMS, *options]
            start, used = time.perf_counter(), _cpu_seconds()
            subprocess.run(command, check=True, capture_output=True)
            seconds, megabytes = time.perf_counter() - start, file.stat().st_size / 1e6
            cpu = _cpu_seconds() - used
            results[format] = {"seconds": seconds, "cpu_seconds": cpu, "megabytes": megabytes}
            print(
                f"{format:8}{seconds:5.1f} s (target {TARGET_SECONDS} s), "
                f"{cpu:.1f} s of CPU, {megabytes:.1f} MB"
            )
    return results


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
