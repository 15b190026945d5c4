"""`builtin:search` against its rivals at equal CPU time, as a Markdown table.

python benchmarks/strength.py GAME RIVAL [--deals N] [--players N] [--rule KEY=VALUE] [--seed N]

RIVAL is `flat` (programs/flat_monte_carlo.py), `greedy`, `search`, or a commit, whose `search` is
taken from git.

All play in this process, on today's engines. `search` is one side and the rival all the
others, and each deal is played from every side. After each move, the rival's effort is steered so
that each of its seats has had as much CPU time as one of `search`'s. The interval goes by deals.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from importlib import import_module
from pathlib import Path
from random import Random
from statistics import fmean, stdev

import msgspec
from tabulate import tabulate

from tdarena.builtin.catalogue import strategy_package
from tdarena.core.match import Match, Setup, bot_seed, deal_seed
from tdarena.games.registry import load_game
from tdarena.sdk import Turn

ROOT = Path(__file__).parents[1]


class Timed:
    """A bot, as a function of a turn and an effort, with the CPU time that it has used."""

    def __init__(self, choose, effort):
        self.choose, self.effort = choose, effort
        self.seconds, self.moves, self.efforts = 0.0, 0, 0.0

    def __call__(self, turn):
        start = time.process_time()
        move = self.choose(turn, max(1, round(self.effort)))
        self.seconds += time.process_time() - start
        self.moves += 1
        self.efforts += self.effort
        return move

    def keep_pace(self, seconds):
        """Aim to have used `seconds`, by raising or lowering the mean effort so far."""
        if self.moves >= 10:
            ratio = min(max(seconds / self.seconds, 0.7), 1.4)
            self.effort = max(1, self.efforts / self.moves * ratio**3)


def todays_search(game, effort):
    module = import_module(f"{strategy_package(game)}.search")
    return Timed(lambda turn, n: module.search(turn, n, math.inf).move, effort or module.EFFORT)


def released_search(game, commit):
    """Its files are imported under another name, so that they can meet today's."""

    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True)

    with tempfile.TemporaryDirectory() as folder:
        for name in git("ls-tree", "-r", "--name-only", commit, "tdarena/builtin").split():
            path = Path(folder, name.replace("tdarena/builtin", "released"))
            path.parent.mkdir(exist_ok=True, parents=True)
            path.write_text(git("show", f"{commit}:{name}").replace("tdarena.builtin", "released"))
        sys.path.insert(0, folder)
        module = import_module(f"released.{game.name.replace('-', '_')}")
    return Timed(lambda turn, effort: module.search(turn, effort, math.inf), module.EFFORT)


def rival_named(name, game):
    if name == "greedy":
        greedy = import_module(f"{strategy_package(game)}.greedy").greedy
        return Timed(lambda turn, _: greedy(turn), 1)
    if name == "search":
        return todays_search(game, None)
    if name == "flat":
        return Timed(*import_module("programs.flat_monte_carlo").BOTS[game.name])
    return released_search(game, name)


def play(setup, seed, bots, after_move):
    match = Match(setup, seed)
    rngs = [Random(bot_seed(seed, seat)) for seat in range(setup.players)]
    turns, move = match.turns(), None
    while True:
        try:
            seat, legal, _ = turns.send(move)
        except StopIteration:
            return match
        view = msgspec.json.encode(match.game.view(seat))
        view = msgspec.json.decode(view, type=setup.game.view_type)
        where = seat, setup.players, setup.teams, setup.rules
        move = bots[seat](Turn(view, list(legal), [], *where, {}, 1000, 0, rngs[seat], setup.game))
        after_move()


def duel(setup, bot, rival, deals, seed):
    """For each deal, the share of rival sides that `bot` finished ahead of; and the endings."""
    shares, endings = [], Counter()
    for deal in range(1, deals + 1):
        points = []
        for team in setup.teams:
            bots = [bot if seat in team else rival for seat in range(setup.players)]
            match = play(
                setup,
                deal_seed(seed, deal),
                bots,
                lambda: rival.keep_pace(bot.seconds * (len(setup.teams) - 1)),
            )
            places = match.result().places
            mine, others = places[team[0]], [places[t[0]] for t in setup.teams if t != team]
            points += [(mine < other) + (mine == other) / 2 for other in others]
            endings[match.game.ending()] += 1
        shares.append(fmean(points))
    return shares, endings


def elo(share):
    return f"{400 * math.log10(share / (1 - share)):+.0f}" if 0 < share < 1 else "open"


def interval(shares):
    """Wilson's, as if each deal were one match, where there is too little spread for the usual."""
    mean, count = fmean(shares), len(shares)
    margin = 1.96 * stdev(shares) / math.sqrt(count)
    if min(mean, 1 - mean) * count < 5:
        slack = 1.96**2 / count
        margin = math.sqrt(slack * mean * (1 - mean) + slack**2 / 4) / (1 + slack)
        mean = (mean + slack / 2) / (1 + slack)
    return f"{elo(round(mean - margin, 9))} to {elo(round(mean + margin, 9))}"


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["tiger-dragon", "tiger", "pai-sho"])
    parser.add_argument("rival")
    parser.add_argument("--deals", type=int, default=100)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--rule", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--effort", type=int, help="that of `search`; default: its own")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def setup_of(options):
    game = load_game(options.game)
    rules = msgspec.convert(dict(r.split("=") for r in options.rule), game.rules_type, strict=False)
    return Setup(game, rules, options.players)


def main():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    options = parse_arguments()
    setup = setup_of(options)
    bot, rival = todays_search(setup.game, options.effort), rival_named(options.rival, setup.game)
    shares, endings = duel(setup, bot, rival, options.deals, options.seed)
    matches = endings.total()
    seat_ms = [
        1000 * bot.seconds / matches,
        1000 * rival.seconds / matches / (len(setup.teams) - 1),
    ]
    row = {
        "Game": f"`{options.game}`",
        "Rival": options.rival,
        "Matches": matches,
        "Score": f"{fmean(shares):.1%}",
        "Elo lead": elo(fmean(shares)),
        "95% interval": interval(shares),
        "CPU ms a match": "{:.0f} to {:.0f}".format(*seat_ms),
        "ms a move": f"{1000 * bot.seconds / bot.moves:.1f}",
        "Rival's effort": f"{rival.efforts / rival.moves:.0f}",
        "Endings": ", ".join(f"{word} {count}" for word, count in endings.most_common()),
    }
    print(tabulate([row], "keys", tablefmt="github", disable_numparse=True))


if __name__ == "__main__":
    main()
