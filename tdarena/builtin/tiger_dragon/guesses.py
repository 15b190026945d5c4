"""Guesses at the hidden hands, slanted by what the table shows of their owners' play."""

import numpy as np

from tdarena.builtin.arrays import Array, draws
from tdarena.builtin.tiger_dragon.greedy import ANSWERS, DRAGON, INDEX, ONE, TILES, count
from tdarena.builtin.tiger_dragon.history import retrace
from tdarena.builtin.tiger_dragon.policy import CAME_BACK, SHOWN, UNSEEN
from tdarena.games.tiger_dragon import TigerDragonView
from tdarena.games.tiger_dragon.tiles import HAND_SIZE, unseen
from tdarena.sdk import Turn

#: The odds that a seat holds an unseen tile, by the round's last clue to it, against 1 for no clue.
#: The first is for a seat that bluffs, and the second for one that answers whenever it can.
ODDS = {
    "passed early": (0.65, 0.02),
    "passed again": (0.4, 0.02),
    "passed late": (0.15, 0.02),
    "wild kept early": (0.7, 0.02),
    "wild kept late": (0.4, 0.02),
    "led": (0.95, 2.8),
    "led again": (1.3, 2.8),
    "answered": (0.8, 1.0),
    "answered with a wild": (1.0, 0.1),
}
#: The 1 is seldom buried, so it is likelier than other tiles to be in a hand.
_ONE_KEPT = 1.5
#: The share of rivals that never bluff, and how often the others pass when they could answer.
FRANK, _BLUFFS = 0.4, 0.5
#: A pass is late if the attacker has no more tiles than this.
_LATE = 3


def clues(turn: Turn[TigerDragonView]) -> list[tuple[int, int, str]]:
    """What the round has shown, in order: a seat, a tile and a key of `ODDS`."""
    view, players, found = turn.view, turn.players, []
    rows = [iter(row) for row in view.face_up]
    sizes = [HAND_SIZE[players] + (seat == view.starter) for seat in range(players)]
    for attacker, _, passers in retrace(view, turn.seat):
        tile = INDEX[next(rows[attacker])]
        sizes[attacker] -= 1
        found.append((attacker, tile, "led again" if (attacker, tile, "led") in found else "led"))
        when = "late" if sizes[attacker] <= _LATE else "early"
        for seat in passers:
            if not (turn.rules.partners and (seat - attacker) % 2 == 0):
                for answer in ANSWERS[tile]:
                    is_again = when == "early" and (seat, answer, "passed early") in found
                    clue = "passed again" if is_again else f"passed {when}"
                    found.append((seat, answer, clue if answer < DRAGON else f"wild kept {when}"))
        seat = (attacker + len(passers) + 1) % players
        sizes[seat] -= 1
        if seat != attacker and (shown := next(rows[seat], None)):
            is_wild = INDEX[shown] >= DRAGON
            found.append(
                (seat, tile, "answered with a wild")
                if is_wild
                else (seat, INDEX[shown], "answered")
            )
    return found


class Guesser:
    def __init__(self, turn: Turn[TigerDragonView]) -> None:
        view, players = turn.view, turn.players
        self.turn = turn
        self.pool = np.array([INDEX[tile] for tile in unseen(view, turn.seat)])
        shown = [[tile] if tile else [] for tile in view.revealed]
        shown[turn.seat] = view.hand
        self.certain = np.array(list(map(count, shown)), np.int16)
        self.hidden = [size - len(seen) for size, seen in zip(view.hand_sizes, shown, strict=True)]
        self.odds = np.ones((players, 2, len(TILES)), np.float32)
        self.odds[:, :, ONE] = _ONE_KEPT if any(view.face_down) else 1
        #: The chance that each seat never bluffs.
        self.frankness = np.full(players, FRANK)
        self.frankness[turn.seat] = 0
        #: What each seat has learnt in this round, as it goes into its notes.
        self.known = np.zeros((players, len(TILES)), np.int16)
        self._read_the_table()
        self.known[turn.seat] -= UNSEEN * np.array(count(view.buried), np.int16)

    def _read_the_table(self) -> None:
        turn = self.turn
        sides = {seat: team for team in turn.teams for seat in team}
        rivals = [[s for s in sides if s not in sides[seat]] for seat in range(turn.players)]
        for seat, revealed in enumerate(turn.view.revealed):
            if revealed:
                self.known[rivals[seat], INDEX[revealed]] |= SHOWN
        has_passed = np.zeros(self.known.shape, bool)
        for seat, tile, clue in clues(turn):
            self.odds[seat, :, tile] = ODDS[clue]
            if has_passed[seat, tile] and clue in ("led", "led again", "answered"):
                self.frankness[seat] = 0
            elif clue in ("passed early", "passed late"):
                lacks = (1 - self.hidden[seat] / len(self.pool)) ** np.count_nonzero(
                    self.pool == tile
                )
                if frank := self.frankness[seat] * lacks:
                    bluffing = (1 - self.frankness[seat]) * (lacks + (1 - lacks) * _BLUFFS)
                    self.frankness[seat] = frank / (frank + bluffing)
            has_passed[seat, tile] = clue.startswith(("passed", "wild kept"))
            if clue == "led":
                self.known[rivals[seat], tile] |= SHOWN
        for seat, others in enumerate(rivals):
            self.known[seat] |= has_passed[others].all(axis=0) * np.int16(CAME_BACK)

    def hands(self, guesses: int) -> tuple[Array, Array]:
        """Counts by seat, tile and guess that fit the view, and which seats never bluff in each."""
        is_frank = (
            draws(self.turn.rng, len(self.hidden), guesses) < 65_536 * self.frankness[:, None]
        )
        hands = np.repeat(self.certain[:, :, None], guesses, axis=2)
        pool, each = self.pool, np.arange(guesses)[:, None]
        is_taken = np.zeros((guesses, len(pool)), bool)
        for seat, hidden in enumerate(self.hidden):
            if hidden:
                # The tiles race to the hand, and the likelier ones are quicker.
                dice = draws(self.turn.rng, *is_taken.shape) + np.float32(1)
                times = (
                    dice
                    / (65_538 - dice)
                    / self.odds[seat][:, pool][is_frank[seat].astype(np.intp)]
                )
                times[is_taken] = np.inf
                drawn = np.argpartition(times, hidden - 1, axis=1)[:, :hidden]
                is_taken[each, drawn] = True
                counts = np.bincount((pool[drawn] * guesses + each).ravel(), None, hands[0].size)
                hands[seat] += counts.reshape(-1, guesses).astype(np.int16)
        return hands, is_frank
