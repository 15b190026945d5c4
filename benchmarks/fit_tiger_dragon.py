"""Fit the policy of `builtin:search`'s playouts in Tiger & Dragon, and write its weights.

python benchmarks/fit_tiger_dragon.py [TABLE ...]

The method is REINFORCE with Adam, in self-play from no knowledge. Each deal is played twice, and a
seat's moves are credited with how much better it did than in the other playing. Each step draws a
scoring card and the match's scores, so that one policy serves them all.
"""

import argparse
import json
import re
from functools import cache
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from tdarena.builtin.tiger_dragon import policy
from tdarena.builtin.tiger_dragon.greedy import INDEX, TILES
from tdarena.builtin.tiger_dragon.guesses import FRANK
from tdarena.builtin.tiger_dragon.playouts import NO_STAR, Rounds
from tdarena.games.tiger_dragon import TigerDragon, TigerDragonRules
from tdarena.games.tiger_dragon.tiles import DECK, HAND_SIZE
from tdarena.games.tiger_dragon.types import Card

#: The player counts that each table is fitted at, and for how many steps.
TABLES = {"two players": ((2,), 1000), "more players": ((3, 4, 5), 400), "partners": ((4,), 300)}
DEALS = 2000
NAMES, DEFENCE_NAMES = [*policy.traits(2), "prize"], list(policy.defence_traits())
SIZE = len(NAMES) * 2 * policy.STAGES


def named(weights):
    tile, defence = weights[:SIZE].reshape(len(NAMES), 2, -1).tolist(), weights[SIZE:].tolist()
    return policy.Weights(
        dict(zip(NAMES, tile, strict=True)), dict(zip(DEFENCE_NAMES, defence, strict=True))
    )


@cache
def matrix(traits, *arguments):
    """A row for each trait."""
    rows = np.broadcast_arrays(*traits(*arguments).values())
    return np.array(rows, float).reshape(len(rows), -1)


class Explorer(policy.Policy):
    """Draws each tile by the softmax of the scores, and keeps what it needs for a gradient."""

    def __init__(self, players, weights, rng):
        super().__init__(players, named(weights))
        self.players, self.rng, self.choices, self.challenges = players, rng, [], []

    def defends(self, challenge):
        asked = challenge.is_asked.nonzero()
        rows = challenge.rows()[asked]
        chances = 1 / (1 + np.exp(-self.defence_scores[rows]))
        defends = np.ones_like(challenge.is_asked)
        defends[asked] = self.rng.random(len(rows)) < chances
        self.challenges.append((asked, rows, defends[asked] - chances))
        return defends

    def choose(self, sight):
        tiles, asked = np.zeros_like(sight.seat), np.flatnonzero(sight.is_asked)
        scores = self.scores(sight)[:, asked].astype(np.float32) / policy.SCALE
        odds = np.exp(scores - scores.max(axis=0)) * (sight.notes[:, asked] >= policy.HELD)
        chances = odds / odds.sum(axis=0)
        below = chances.cumsum(axis=0) < self.rng.uniform(1e-5, 1 - 1e-5, len(asked))
        tiles[asked] = below.sum(axis=0)
        surprise = (np.arange(len(TILES))[:, None] == tiles[asked]) - chances
        self.choices.append((sight, asked, surprise))
        return tiles

    def gradient(self, advantages):
        rows, prizes = np.zeros(self.tables.shape), np.zeros((2, policy.STAGES))
        for sight, asked, surprise in self.choices:
            credit = surprise * advantages[sight.seat[asked], asked]
            places = sight.rows()[:, asked].ravel()
            rows[sight.decision] += np.bincount(places, credit.ravel(), rows.shape[1])
            prize = (credit * sight.prizes[:, asked]).sum(axis=0) / 8
            prizes[sight.decision] += np.bincount(sight.stage[asked], prize, policy.STAGES)
        tile = rows.reshape(2 * policy.STAGES, -1) @ matrix(policy.traits, self.players).T
        defence = sum(
            np.bincount(places, surprise * advantages[asked], len(self.defences))
            for asked, places, surprise in self.challenges
        )
        return np.concatenate([*tile.T, *prizes, matrix(policy.defence_traits) @ defence])


def deal(rng, players, deals):
    """Counts by seat, tile and deal. Seat 0 starts."""
    decks = rng.permuted(np.tile([INDEX[tile] for tile in DECK], (deals, 1)), axis=1)
    ends = 1 + HAND_SIZE[players] * np.arange(1, players + 1)
    hands = np.split(decks, ends, axis=1)[:players]
    return np.array([[(hand == tile).sum(axis=1) for tile in TILES] for hand in hands], np.int16)


def new_rounds(rng, players, partners, chooser, hands):
    card = rng.choice(["dojo"] * 5 + [card for card in get_args(Card) if card != "cliff"])
    rules = TigerDragonRules(card=str(card), partners=partners)
    view = TigerDragon(rules, players, 0).view(0)
    scores = rng.integers(0, rules.target, players) * rng.integers(0, 2, players)
    view.scores = np.resize(scores[: 2 if partners else players], players).tolist()
    stars = np.full((players, hands.shape[2]), NO_STAR)
    is_frank = np.tile(rng.random((players, DEALS)) < FRANK / 2, 2)
    return Rounds(rules, view, chooser, hands, np.zeros((players, len(TILES))), stars, is_frank)


def fit(table, steps):
    rng, (counts, usual_steps) = np.random.default_rng(1), TABLES[table]
    steps = steps or usual_steps
    weights, mean, square = np.zeros((3, SIZE + len(DEFENCE_NAMES)))
    weights[SIZE] = 1  # it starts by answering more often than not
    for step in range(1, steps + 1):
        players = int(rng.choice(counts))
        explorer = Explorer(players, weights, rng)
        hands = np.tile(deal(rng, players, DEALS), 2)
        rounds = new_rounds(rng, players, table == "partners", explorer, hands)
        rounds.play_out(0, None)
        worths = np.array([rounds.worths(seat) for seat in range(players)])
        gradient = explorer.gradient(worths - np.roll(worths, DEALS, axis=1))
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        rate = 0.15 * (1.05 - step / steps)
        weights += rate * mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.99**step) + 1e-9)
    return msgspec.to_builtins(named(weights.round(1) + 0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"default: {list(TABLES)}")
    parser.add_argument("--steps", type=int, help="for every table, in place of its own number")
    parser.add_argument("--out", type=Path, default=policy.WEIGHTS)
    options = parser.parse_args()
    fitted = json.loads(policy.WEIGHTS.read_text())
    fitted |= {table: fit(table, options.steps) for table in options.tables or TABLES}
    text = re.sub(r"\n {8,}|\n {6}(?=])", "", json.dumps(fitted, indent=2))  # a line for each trait
    options.out.write_text(text + "\n")


if __name__ == "__main__":
    main()
