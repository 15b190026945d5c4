"""A league chooses who meets whom, and that must not show in what it says of a bot."""

import csv

import pytest

from tdarena.core.measure import Measure
from tdarena.ratings.counts import Counts
from tdarena.ratings.expect import Expectation, findings_for
from tdarena.ratings.standings import _PooledCounts
from tdarena.store.run import Run
from tests.command import script
from tests.prizes.cup import play, write_cup

NO_CHANCE = """\
game = "tiger"
format = "league"
deals = 6
seed = 1
{}
[bots]
first = "first"
last = "last"
"""


@pytest.fixture
def no_dice(arena):
    arena.write("first/bot.py", script("legal[0]"))
    arena.write("last/bot.py", script("legal[-1]"))

    def run(keys="", *words, **options):
        arena.write("pool.toml", NO_CHANCE.format(keys))
        return arena("run", "pool.toml", "--out", "run", "--jobs", 1, *words, **options)

    return run


def opening_of(arena):
    with Run(arena.folder / "run") as run:
        return run.settings.opening


def test_with_no_chance_a_league_opens_its_deals_at_random(arena, no_dice):
    done = no_dice()
    assert opening_of(arena) == 4
    assert "repeat" not in done.stdout + done.stderr


def test_with_chance_it_does_not(arena, pool):
    pool.run()
    assert opening_of(arena) == 0


def test_a_stored_league_keeps_its_opening_and_names_a_cure_that_works(arena, no_dice):
    no_dice("opening = 0")
    done = no_dice("", "--max-matches", 4)
    assert (opening_of(arena), arena.stored()) == (0, 16)
    assert "begin another league, with opening = 4 and another --out." in done.stderr
    assert "opening was 0 and is now 4" in no_dice("opening = 4", code=2).stderr


def league_of(*meetings):
    """The standings after some (bot, rival, its wins, its losses), with a deal for each match."""
    counts, pool = Counts(), _PooledCounts(Measure())
    for bot, rival, wins, losses in meetings:
        for places in [(1, 2)] * wins + [(2, 1)] * losses:
            counts.add(len(counts.results), (bot, rival), places, None)
    pool.results = counts.results
    pool.add(None, counts, {})
    return pool.standings(None, is_league=True)


#: The leaders are level, and beat the others nine times in ten. The others are level too.
LEADERS_MEET = [
    ("ann", "bob", 500, 500),
    *(("ann", bot, 90, 10) for bot in ("cy", "di")),
    *(("bob", bot, 90, 10) for bot in ("ed", "flo")),
    ("cy", "ed", 50, 50),
    ("di", "flo", 50, 50),
]


@pytest.mark.parametrize(
    ("bot", "expected", "verdict", "sentence"),
    [
        # It won 57% of its matches, and should win (50% + 4 · 90%) / 5.
        (
            "ann",
            Expectation(wins=0.6),
            "pass",
            "ann should win 60% of its matches, and against the whole field would win 82.0% "
            "(95% interval 78.8% to 84.8%).",
        ),
        (
            "cy",
            Expectation(wins=0.6),
            "fail",
            "cy should win 60% of its matches, and against the whole field would win 34.0% "
            "(95% interval 24.2% to 45.2%).",
        ),
        (
            "ann",
            Expectation(wins=0.6, against="flo"),
            "pass",
            "ann should take 60% of the points from flo, and by the ratings would take 90.0% "
            "(95% interval 85.3% to 93.3%).",
        ),
        (
            "ann",
            Expectation(wins=0.6, against="bob"),
            "fail",
            "ann should take 60% of the points from bob, and has 50.0% "
            "(95% interval 45.6% to 54.4%).",
        ),
    ],
)
def test_wins_are_judged_whoever_was_met(bot, expected, verdict, sentence):
    assert findings_for(bot, expected, league_of(*LEADERS_MEET), 2) == [(verdict, sentence)]


def test_what_two_bots_did_to_each_other_outweighs_their_ratings():
    standings = league_of(*LEADERS_MEET, ("flo", "ann", 36, 4))
    [finding] = findings_for("ann", Expectation(wins=0.5, against="flo"), standings, 2)
    assert standings.ratings.difference("ann", "flo").low > 0
    assert finding.verdict == "fail"


def test_the_same_entrants_pass_in_a_league_as_in_a_round_robin(arena):
    """Each says its own number or one of the next two, and the higher wins."""
    write_cup(arena)
    names = [f"says{number}" for number in range(1, 8)]
    for number, name in enumerate(names, 1):
        before = "import zlib\n"
        move = f"str({number} + zlib.crc32(str(message['view']).encode()) % 3)"
        arena.write(f"{name}/bot.py", script(move, before))
    bots = "".join(f'{name} = "{name}"\n' for name in names)
    expect = '"*" = { wins = 0.57, estimate = true, name = "pass" }'
    for format, deals, more in (("round-robin", 5, ()), ("league", 12, ("--max-matches", 200))):
        keys = f'game = "high.py:High"\nformat = "{format}"\ndeals = {deals}\nseed = 1\n'
        arena.write("cup.toml", f"{keys}[bots]\n{bots}[expect]\n{expect}\n")
        play(arena, *more, out=format, code=1)
        grades = csv.DictReader(arena.read(f"{format}/grades.csv").splitlines())
        assert [row["name"] for row in grades if row["grade"]] == names[-3:]
