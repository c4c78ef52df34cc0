"""Values computed in R, against the built-in problems with those numbers as their givens.

Every `*.jsonl` in data/reference is run. The functions in bank/reference only map names.
"""

import json
from pathlib import Path

import pytest

from tests.bank.gathering import functions_in

TOPICS = functions_in("reference")
CASES = [
    json.loads(line)
    for path in sorted((Path(__file__).parent / "data" / "reference").glob("*.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
    if line.strip()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_product_gives_the_reference_value(case):
    found = TOPICS[case["topic"]](**case["inputs"])
    for field, expected in case["expected"].items():
        if expected is None:  # undefined, so the product must refuse
            assert found[field] is None, field
        else:
            slack = 1e-12 if expected == 0 or field == "power" else 0
            assert found[field] == pytest.approx(expected, rel=1e-6, abs=slack), field
