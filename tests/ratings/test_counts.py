"""A league's matches are counted as they come, and give what counting them all at once gives."""

import dataclasses
import random

import pytest
from msgspec.structs import replace

from tdarena.core.measure import Measure
from tdarena.core.records import AT_START, Effort, Fault, MatchPlan, MatchRecord, Outcome
from tdarena.core.settings import Settings
from tdarena.ratings import saved_counts
from tdarena.ratings.counts import Counts
from tdarena.ratings.saved_counts import FILE, counts_of, save_counts
from tdarena.ratings.standings import standings_of
from tdarena.store.run import Entry, Run
from tdarena.store.writer import RunWriter

BOTS = [f"{entrant}.{version}" for entrant in ("ann", "bob", "cy") for version in (1, 2)]
ENTRIES = [Entry(it, "playing", it, {}, "", it[:-2], int(it[-1]), it[-1] == "2") for it in BOTS]


def matches(deals, seed=1):
    """With draws, repeats, faults, and deals in which nobody starts."""
    dice = random.Random(seed)
    for deal in range(1, deals + 1):
        pair, digest = dice.sample(BOTS, 2), bytes([dice.randrange(2)])
        for turn, bots in enumerate((pair, pair[::-1])):
            places = dice.choice([(1, 2), (1, 2), (2, 1), (1, 1)])
            faults = [Fault(seat, "crash", AT_START, "") for seat in (0, 1) if deal % 17 == 0]
            faults = faults or [Fault(1, "timeout", 3, str(deal))] * (deal % 5 == 0)
            plan = MatchPlan(2 * deal - 1 + turn, 0, deal, tuple(bots), 2)
            efforts = (Effort(1, deal, deal, 1),) * 2
            yield MatchRecord(Outcome(plan, places, (0, 0), tuple(faults), efforts, digest), b"")


@pytest.fixture(params=[True, False], ids=["chance", "no chance"])
def league(request, tmp_path, monkeypatch):
    monkeypatch.setattr(saved_counts, "MOST_BEHIND", 10)
    settings = Settings(
        name="league", game="tiger", game_name="tiger", rules_version=1, has_chance=request.param,
        rules={}, players=2, teams=[[0], [1]], seed=5, secret=True, format="league",
        options={"versions": "latest"},
    )  # fmt: skip
    with RunWriter.create(tmp_path, settings) as writer:
        writer.begin(settings, ENTRIES, 0)
        yield writer


@pytest.fixture
def read(monkeypatch):
    """The numbers of the matches that have been read."""
    numbers, checked = [], Run._checked

    def noted(run, *row):
        numbers.append((outcome := checked(run, *row)).plan.number)
        return outcome

    monkeypatch.setattr(Run, "_checked", noted)
    return numbers


def told(run, counts):
    standings = standings_of([run], counted_runs=[counts])
    rows = [dataclasses.replace(it, ahead=round(it.ahead or 0, 6)) for it in standings.rows]
    return rows, standings.faults, standings.warnings, standings.matches, standings.distinct_share


def check(folder, earlier=None):
    with Run(folder) as run:
        counts, at_once = counts_of(run, Measure(), earlier), Counts()
        run.settings = replace(settings := run.settings, format="round-robin")
        at_once.read(run)
        run.settings = settings
        assert told(run, counts) == told(run, at_once)
    return counts


@pytest.mark.parametrize("is_saved", [False, True])
def test_matches_that_come_in_any_order_or_never_are_each_counted_once(league, is_saved):
    dice, counts = random.Random(2), None
    coming = [it for it in matches(120) if dice.random() < 0.9]
    coming.sort(key=lambda it: it.outcome.plan.number + 40 * dice.random())
    for start in range(0, len(coming), 45):
        league.add(coming[start : start + 45])
        if is_saved:
            save_counts(league.folder)
        counts = check(league.folder, None if is_saved else counts)
    assert counts.cursor.gaps
    assert bool(counts.courses.weigh().repeats) != league.settings.has_chance


def test_the_standings_read_only_the_matches_after_the_saved_counts(league, read):
    played = list(matches(42))
    league.add(played[:80])
    save_counts(league.folder)
    league.add(played[80:])
    league.save_entries([replace(ENTRIES[0], status="retired"), *ENTRIES[1:]])
    read.clear()
    save_counts(league.folder)  # too little is new
    with Run(league.folder) as run:
        assert standings_of([run]).matches == 80  # nobody started in two deals
    assert sorted(read) == [81, 82, 83, 84]


@pytest.mark.parametrize("mishap", ["left the fit", "set aside", "older store", "cut", "flipped"])
def test_counts_that_no_longer_hold_are_passed_over(league, read, mishap):
    league.add(list(matches(40)))
    save_counts(league.folder)
    file = league.folder / FILE
    if mishap == "left the fit":
        league.save_entries([replace(ENTRIES[0], status="withdrawn"), *ENTRIES[1:]])
    elif mishap == "set aside":
        again = [it for it in league.records() if BOTS[0] in it.outcome.plan.bots]
        league.begin(league.settings, ENTRIES, 0, BOTS[:1])
        league.add([replace(it, outcome=replace(it.outcome, places=(1, 1))) for it in again])
    elif mishap == "older store":
        with league.transaction() as store:
            store.execute("DELETE FROM matches WHERE deal > 30")
    else:
        data = file.read_bytes()
        file.write_bytes(data[:-9] if mishap == "cut" else data.replace(b"ann.1", b"bob.1"))
    check(league.folder)
    read.clear()
    with Run(league.folder) as run:
        counts_of(run, Measure())
        assert len(read) == run.count()
