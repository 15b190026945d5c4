"""The time and the disk that "tdarena report" takes for a large run of each game.

The store is filled without any bot. A few matches of each deal are played at random, and every
table is given one of those, so all replay properly. Only the command is measured.

    python benchmarks/report.py [--matches 100000] [--bots 60] [--keep DIR] [GAME:SEATS ...]
"""

import argparse
import itertools
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from tdarena.core.match import Match, Setup, deal_seed
from tdarena.core.records import Effort, MatchPlan, MatchRecord, Outcome, Transcript
from tdarena.core.settings import Settings
from tdarena.formats.draws.seating import lineups
from tdarena.games.registry import BUILT_IN, load_game
from tdarena.store.run import Entry
from tdarena.store.writer import RunWriter
from tdarena.support.errors import ArenaError

SEED = 1
TABLES = 1770
PLAYED_A_DEAL = 4


def play_at_random(setup: Setup, deal: int, rng: random.Random) -> MatchRecord:
    match = Match(setup, deal_seed(SEED, deal))
    times: list[list[int]] = [[] for _ in range(setup.players)]
    turns, move = match.turns(), None
    while True:
        try:
            seat, legal, _ = turns.send(move)
        except StopIteration:
            break
        move = rng.choice([each for each in legal if each not in setup.game.concessions])
        times[seat].append(int(rng.lognormvariate(8, 1)))
    transcript = Transcript(match.seats, match.moves, times, [{} for _ in times])
    places, scores = map(tuple, match.result())
    efforts = tuple(Effort(len(own), sum(own), max(own, default=0), sum(own)) for own in times)
    plan = MatchPlan(0, 0, deal, (), setup.players)
    outcome = Outcome(plan, places, scores, (), efforts, transcript.digest())
    return MatchRecord(outcome, transcript.pack())


def fill(folder: Path, name: str, seats: int, bots: int, matches: int) -> int:
    """Store at least so many matches, and count them."""
    game, rng = load_game(name), random.Random(SEED)
    setup = Setup(game, game.rules_type(), seats)
    names = [f"bot-{number:02}" for number in range(bots)]
    tables = sorted({tuple(sorted(rng.sample(names, seats))) for _ in range(10 * TABLES)})
    tables = rng.sample(tables, min(len(tables), TABLES))
    settings = Settings(
        name=f"{name} benchmark",
        game=name,
        game_name=name,
        rules_version=game.rules_version,
        has_chance=game.has_chance,
        rules=msgspec.to_builtins(setup.rules),
        players=seats,
        teams=setup.teams,
        seed=SEED,
        secret=False,
        deals=-(-matches // (len(tables) * seats)),
    )
    numbers = itertools.count(1)
    folder.mkdir(parents=True)
    with RunWriter.create(folder, settings) as run:
        run.begin(settings, [Entry(bot, "playing", None) for bot in names], matches)
        for deal in range(1, settings.deals + 1):
            played = [play_at_random(setup, deal, rng) for _ in range(PLAYED_A_DEAL)]
            records = []
            for lineup in (it for table in tables for it in lineups(table, setup.teams, deal)):
                # The better of two for the first name, so that the bots differ in strength.
                favourite = lineup.index(min(lineup))
                record = min(rng.sample(played, 2), key=lambda it: it.outcome.places[favourite])
                plan = MatchPlan(next(numbers), 0, deal, lineup, seats)
                outcome = msgspec.structs.replace(record.outcome, plan=plan)
                records.append(MatchRecord(outcome, record.transcript))
            run.add(records)
        run.finish()
        return run.count()


def measure(folder: Path) -> tuple[float, float]:
    """The command's seconds of CPU, and of wall time."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    command = [sys.executable, "-m", "tdarena", "report", str(folder)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return cpu, time.monotonic() - began


def main() -> None:
    fullest = [f"{name}:{max(load_game(name).player_counts)}" for name in BUILT_IN]
    usual = sorted([*(f"{name}:2" for name in BUILT_IN), *fullest])
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="*", default=usual, metavar="GAME:SEATS")
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--bots", type=int, default=60)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the runs in this folder")
    arguments = parser.parse_args()
    print(f"{'game':<14}{'seats':>6}{'matches':>9}{'replays':>9}{'CPU s':>7}{'wall s':>8}{'MB':>6}")
    for asked in arguments.games:
        name, _, given = asked.partition(":")
        seats = int(given or 2)
        with tempfile.TemporaryDirectory() as scratch:
            folder = (arguments.keep or Path(scratch)) / f"{name}-{seats}"
            matches = fill(folder, name, seats, arguments.bots, arguments.matches)
            cpu, wall = measure(folder)
            size = sum(it.stat().st_size for it in folder.glob("report/**/*") if it.is_file())
            # Its matches repeat each other, so this is far smaller than a real run's would be.
            size -= (folder / "report/results.zip").stat().st_size
            replays = len(list(folder.glob("report/matches/*")))
        figures = f"{matches:>9,}{replays:>9}{cpu:>7.1f}{wall:>8.1f}{size / 1e6:>6.1f}"
        print(f"{name:<14}{seats:>6}{figures}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except ArenaError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
