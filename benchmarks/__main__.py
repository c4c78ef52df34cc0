"""Runs the benchmarks named, or all of them, and writes results.json beside this file."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks import engine, pages
from quizapp.engine import bank

os.environ.pop("QUIZAPP_DATABASE_URL", None)  # never load a real site's database
parts = sys.argv[1:] or ["engine", "pages"]
if unknown := set(parts) - {"engine", "pages"}:
    sys.exit(f"the benchmarks are engine and pages, not {', '.join(unknown)}")

results: dict[str, object] = {}
if "engine" in parts:
    timings = engine.run(bank.entries())
    results["engine"] = {id: {k: asdict(v) for k, v in row.items()} for id, row in timings.items()}
if "pages" in parts:
    results |= pages.run()
Path(__file__).with_name("results.json").write_text(json.dumps(results, indent=2) + "\n")
