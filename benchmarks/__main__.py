"""Runs the benchmarks named, or all of them, and writes results.json beside this file."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks import backup, engine, labs, pages, paper, questions, rush, scores, term
from quizapp.engine import bank

os.environ.pop("QUIZAPP_DATABASE_URL", None)  # never load a real site's database
PARTS = ("engine", "pages", "rush", "term", "labs", "questions", "scores", "paper", "backup")
parts = sys.argv[1:] or PARTS
if unknown := set(parts) - set(PARTS):
    sys.exit(f"the benchmarks are {', '.join(PARTS)}; not {', '.join(unknown)}")

results: dict[str, object] = {}
if "engine" in parts:
    timings = engine.run(bank.entries())
    results["engine"] = {id: {k: asdict(v) for k, v in row.items()} for id, row in timings.items()}
if "pages" in parts:
    results |= pages.run()
if "rush" in parts:
    results |= rush.run()
if "term" in parts:
    results["term"] = {n: {k: asdict(v) for k, v in row.items()} for n, row in term.run().items()}
if "labs" in parts:
    results["labs"] = labs.run()
if "questions" in parts:
    results["questions"] = questions.run()
if "scores" in parts:
    results["scores"] = scores.run()
if "paper" in parts:
    results["paper"] = paper.run()
if "backup" in parts:
    results["backup"] = backup.run()
Path(__file__).with_name("results.json").write_text(json.dumps(results, indent=2) + "\n")
