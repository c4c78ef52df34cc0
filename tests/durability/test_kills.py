"""The server is killed outright, again and again, while students work."""

from tests.durability.load import Load

KILLS = 50


def test_what_was_acknowledged_is_there_once_after_every_kill(hall):
    load = Load(hall)
    for _ in range(KILLS):
        load.interrupt(hall.server.kill)
        hall.server.start()
        load.check()
    load.finish()

    print(f"acknowledged: {load.acknowledged}; cut short: {load.cut_short}")
    for action in "save", "submit", "finish":
        assert load.acknowledged[action] and load.cut_short[action]
