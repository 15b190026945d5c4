"""Each engine's random playouts, in moves a second of CPU time on one core.

Every move builds the seat's full legal list, and none is a concession such as `resign`.

    python benchmarks/engines.py [--seconds 2] [GAME ...]
"""

import argparse
import random
import sys
import time

import msgspec

from tdarena.games import Rules
from tdarena.games.registry import BUILT_IN, AnyGame, load_game
from tdarena.support.errors import ArenaError

#: Options that change an engine enough to be measured apart.
VARIANTS = {"tiger": [{"variant": "classic"}, {"variant": "retire"}]}


def playout(game: AnyGame, rng: random.Random) -> int:
    """Play `game` to its end, and count the moves."""
    made = 0
    while made < game.max_moves and (movers := game.to_move()):
        moves = {}
        for seat in movers:
            legal = game.legal(seat)
            move = rng.choice(legal)
            if move in game.concessions:
                move = rng.choice([each for each in legal if each not in game.concessions] or legal)
            moves[seat] = move
        game.play(moves)
        made += len(moves)
    game.result()
    return made


def measure(game: type[AnyGame], rules: Rules, players: int, seconds: float) -> tuple[float, float]:
    """Moves a second, and moves a playout. Setting up each playout is on the clock."""
    rng = random.Random(1)
    moves = playouts = 0
    started = time.process_time()
    while True:
        moves += playout(game(rules, players, playouts), rng)
        playouts += 1
        if (used := time.process_time() - started) > seconds:
            return moves / used, moves / playouts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="*", default=list(BUILT_IN), metavar="GAME")
    parser.add_argument("--seconds", type=float, default=2, help="CPU time for each row")
    arguments = parser.parse_args()
    games = [load_game(spec) for spec in arguments.games]
    print(f"{'game':<20}{'players':>8}{'moves/s':>12}{'moves/playout':>15}")
    for game in games:
        for options in VARIANTS.get(game.name, [{}]):
            rules = msgspec.convert(options, game.rules_type)
            label = " ".join([game.name, *options.values()])
            for players in game.seats_for(rules):
                rate, length = measure(game, rules, players, arguments.seconds)
                print(f"{label:<20}{players:>8}{rate:>12,.0f}{length:>15.1f}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except ArenaError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
