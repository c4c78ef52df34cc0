import sys

import pytest

if sys.platform != "linux":  # they use process groups, /proc and prlimit
    collect_ignore_glob = ["test_*.py"]

pytest.register_assert_rewrite(*(f"tests.durability.{name}" for name in ("hall", "load", "replay")))


@pytest.fixture
def hall(tmp_path, database_url):
    from tests.durability.hall import open_hall

    with open_hall(tmp_path / "data", database_url) as opened:
        yield opened
