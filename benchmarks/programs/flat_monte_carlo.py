"""Flat Monte Carlo over `greedy`'s play: the rivals of `benchmarks/strength.py`.

Each tries every candidate move, lets all seats play on as `greedy` would, and takes the move that
did best. To be fair to them, they have the same fast playouts as `builtin:search`.
"""

import numpy as np

from tdarena.builtin.arrays import draws
from tdarena.builtin.pai_sho.judgement import lead
from tdarena.builtin.pai_sho.move_ordering import MoveOrdering, promising
from tdarena.builtin.tiger.greedy import small_choice
from tdarena.builtin.tiger.tables import CHOICES, HIDE, RETIRE, Tables
from tdarena.builtin.tiger_dragon import search as tiger_dragon_search
from tdarena.builtin.tiger_dragon.greedy import DRAGON, ONE, TILES, finish_points
from tdarena.builtin.tiger_dragon.guesses import Guesser
from tdarena.builtin.tiger_dragon.policy import ATTACK, HELD, UNSEEN
from tdarena.games.pai_sho.moves import legal_moves
from tdarena.games.pai_sho.notation import parse
from tdarena.games.pai_sho.position import Position

TILE = np.arange(len(TILES), dtype=np.int16)[:, None]


class GreedyTigerDragon:
    """`greedy`'s rules of thumb, as a policy for many rounds at once."""

    def __init__(self, card, players):
        self.points = np.array(finish_points(card, None), np.float32) + 3
        self.unanswered = (0.7 if players == 2 else 0.4) ** np.arange(40, dtype=np.float32)
        is_plain = (ONE < TILE) & (TILE < DRAGON)
        self.to_attack = (8192 * is_plain + 4096 * (TILE == ONE) + 4096).astype(np.int16)
        self.to_bury = (4096 * is_plain + 2048 * (TILE != ONE) + 1024).astype(np.int16)

    def defends(self, challenge):
        return True

    def choose(self, sight):
        held = sight.notes // HELD
        exposure = (sight.notes - held * HELD) // UNSEEN
        numbers, wilds = exposure[:DRAGON].reshape(4, 2, -1), exposure[DRAGON:].copy()
        exposure[DRAGON:] = numbers.sum(axis=0, dtype=np.int16)
        numbers += wilds
        if sight.decision == ATTACK:
            scores = self.to_attack + 512 * held - 16 * exposure
        else:
            scores = self.to_bury + 16 * exposure
        tiles = 15 - (((scores + (15 - TILE)) * (held > 0)).max(axis=0) & 15)
        np.minimum(tiles, TILES[-1], out=tiles)
        size = 2 if sight.decision == ATTACK else 3
        (ending,) = (sight.is_asked & (held.sum(axis=0, dtype=np.int16) == size)).nonzero()
        if len(ending):
            tiles[ending] = self.end(held[:, ending], exposure[:, ending], size)
        return tiles

    def end(self, held, exposure, size):
        """Of the last two tiles, the one to attack with. Of the last three, the one to bury."""
        each, below = np.arange(held.shape[1]), held.cumsum(axis=0)
        hand = np.array([(below <= place).sum(axis=0) for place in range(size)])
        exposed = exposure[hand, each]
        unanswered, second = self.unanswered[exposed][:, None], np.minimum(0.8, 0.08 * exposed)
        worth = (unanswered + (1 - unanswered) * second) * self.points[hand[:, None], hand]
        if size == 2:
            return np.where(worth[0, 1] > worth[1, 0], hand[0], hand[1])
        rests = [np.maximum(worth[a, b], worth[b, a]) for a, b in ((1, 2), (0, 2), (0, 1))]
        return hand[np.argmax(rests, axis=0), each]


def tiger_dragon(turn, effort, is_informed=True):
    """All moves meet the same guesses, which allow for what the rivals have passed on and led."""
    guesser, policy = Guesser(turn), GreedyTigerDragon(turn.rules.card, turn.players)
    if not is_informed:
        guesser.odds[:] = 1
    guesses = max(1, effort // len(turn.legal))
    worths = tiger_dragon_search.play_out(turn, policy, guesser, turn.legal, guesses)
    return turn.legal[worths.sum(axis=1).argmax()]


def greedy_cards(tables, rng, slips):
    """`greedy`'s card for each seat at each table, but any card in a share of `slips`."""
    merits = np.zeros_like(tables.cards)
    merits[:, :HIDE] = (tables.loot() + 2) * (tables.distances() > tables.speed)
    merits[:, HIDE] = 1
    dice = (draws(rng, *merits.shape) >> 10).astype(np.int16)
    is_steady = draws(rng, tables.players, 1, tables.count) >= slips * 65_536
    keys = (merits * is_steady * 256 + dice * 4 + TILE[:4] + 256) * (tables.cards > 0)
    choices = keys.max(axis=1) & 3
    if not tables.is_classic:
        choices[((merits * tables.cards).max(axis=1) == 0) | (tables.retired > 0)] = RETIRE
    return choices


def tiger(turn, effort, slips=0.25):
    """`greedy` is easily foreseen, so the rival does better to allow for some slips."""
    games, worths = {}, {}
    for move in turn.legal:
        game = turn.simulate()
        while game.movers and game.phase != "choose":
            first = {} if move in worths else {turn.seat: move}
            game.play({seat: small_choice(game, seat) for seat in game.movers} | first)
            places = game.result().places
            worths[move] = (turn.players - places[turn.seat]) / (turn.players - 1)
            worths[move] -= (places.count(places[turn.seat]) - 1) / 2 / (turn.players - 1)
        if game.movers:
            games[move] = game
    if games:
        each = np.repeat(np.arange(len(games)), max(1, effort // len(games)))
        tables, shares = Tables(list(games.values())).take(each), np.zeros(len(each))
        going = np.arange(len(each))
        for step in range(20):
            choices = greedy_cards(tables, turn.rng, slips)
            if step == 0 and turn.view.phase == "choose":
                choices[turn.seat] = np.array(list(map(CHOICES.index, games)))[each]
            (left,) = (~tables.play(choices)).nonzero()
            shares[going] = tables.shares()[turn.seat]
            if len(left) <= len(each) // 200:
                break
            tables, going = tables.take(left), going[left]
        worths |= zip(games, shares.reshape(len(games), -1).mean(axis=1), strict=True)
    return max(worths, key=worths.get)


def pai_sho(turn, effort, width=12, horizon=2):
    """A move of `greedy`'s takes so long that only its `width` favourites can be tried.

    Each is followed by `horizon` moves of play, and judged by its lead. `effort` counts those.
    """
    position = Position(turn.rules, turn.view, turn.seat)

    def ranked(position, legal, count):
        moves = promising(MoveOrdering(position), legal, count, turn.rng)
        return sorted(moves, key=lambda move: -lead(position.after(parse(move)), position.mover))

    def play_out(after):
        for _ in range(horizon):
            if not after.ending:
                after = after.after(parse(ranked(after, legal_moves(after, after.mover), 12)[0]))
        return lead(after, turn.seat)

    count = max(1, effort // horizon)
    moves = ranked(position, turn.legal, max(12, width))[: min(width, count)]
    plays = max(1, count // len(moves))
    return max(moves, key=lambda m: sum(play_out(position.after(parse(m))) for _ in range(plays)))


#: Each game's bot, and the effort to start from.
BOTS = {"tiger-dragon": (tiger_dragon, 2000), "tiger": (tiger, 10_000), "pai-sho": (pai_sho, 8)}
