"""`run --until`."""

from datetime import UTC, datetime, timedelta

import pytest

from tdarena.contest.terms import LeagueTerms
from tdarena.store.run import Run

LEAGUE = """\
game = "tiger"
format = "league"
deals = 1
bots = { a = "builtin:random", b = "builtin:greedy" }
"""


def test_the_sooner_of_until_and_max_minutes_holds():
    soon = datetime.now(UTC) + timedelta(hours=1)
    assert LeagueTerms(until=soon.isoformat()).seconds_left == pytest.approx(3600, abs=60)
    assert LeagueTerms(until=soon, max_minutes=2).seconds_left == 120
    assert LeagueTerms().seconds_left is None


@pytest.mark.slow
def test_a_league_plays_until_a_time_and_no_more_once_that_has_passed(arena):
    def play(until):
        arena("run", arena.write("l.toml", LEAGUE), "--out", "run", "--jobs", 1, "--until", until)
        with Run(arena.folder / "run") as run:
            return run.count()

    placed = play("2020-01-01T00:00:00Z")
    assert play("2020-01-01T00:00:00Z") == placed > 0
    until = datetime.now(UTC) + timedelta(seconds=2)
    play(until.isoformat())
    assert datetime.now(UTC) >= until - timedelta(seconds=0.1)


def test_a_time_needs_its_offset(arena):
    said = arena.refusal("run", arena.write("l.toml", LEAGUE), "--until", "2027-01-15 23:59")
    assert "--until must be a date and time with its offset from UTC" in said
