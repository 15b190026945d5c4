"""Guesses at the hidden hands, slanted by what the table shows of their owners' play."""

from tdarena.builtin.tiger_dragon.history import retrace
from tdarena.builtin.tiger_dragon.playouts import UNIT, pack
from tdarena.builtin.tiger_dragon.rollout_policy import ANSWERS, DRAGON, INDEX, TILES
from tdarena.games.tiger_dragon import TigerDragonView
from tdarena.games.tiger_dragon.tiles import unseen
from tdarena.sdk import Turn

#: The odds that a seat holds a tile, against 1 for no news. None is 0: a pass may be a bluff.
_AFTER_PASS, _WILD_AFTER_PASS, _AFTER_ATTACK = 0.05, 0.1, 3.0


class Guesser:
    def __init__(self, turn: Turn[TigerDragonView]) -> None:
        view = turn.view
        self.random = turn.rng.random
        self.odds = _odds(turn)
        self.rivals = [seat for team in turn.teams if turn.seat not in team for seat in team]
        self.pool = [UNIT[INDEX[tile]] for tile in unseen(view, turn.seat)]
        known = [[tile] if tile else [] for tile in view.revealed]
        known[turn.seat] = view.hand
        self.known = list(map(pack, known))
        self.hidden = [size - len(seen) for size, seen in zip(view.hand_sizes, known, strict=True)]

    def lacking(self) -> list[int]:
        """The tiles that every rival has passed on."""
        return [t for t in TILES if all(self.odds[seat][UNIT[t]] < 1 for seat in self.rivals)]

    def hands(self) -> list[int]:
        """Packed hands that fit the view."""
        hands, pool, random = self.known[:], self.pool, self.random
        for seat, hidden in enumerate(self.hidden):
            if hidden:
                odds = self.odds[seat]
                drawn = sorted([(random() / odds[unit], unit) for unit in pool])
                pool = [unit for _, unit in drawn]
                hands[seat] += sum(pool[:hidden])
                del pool[:hidden]
        return hands


def _odds(turn: Turn[TigerDragonView]) -> list[dict[int, float]]:
    """For each seat, the odds of each tile's `UNIT`."""
    odds = [dict.fromkeys(UNIT, 1.0) for _ in range(turn.players)]
    attacked = set()
    for attacker, face, passers in retrace(turn.view, turn.seat):
        tile = INDEX[face]
        # A seat's first attack with a tile tends to come from a set of them.
        odds[attacker][UNIT[tile]] = 1.0 if (attacker, tile) in attacked else _AFTER_ATTACK
        attacked.add((attacker, tile))
        for seat in passers:
            if not (turn.rules.partners and (seat - attacker) % 2 == 0):
                for answer in ANSWERS[tile]:
                    odds[seat][UNIT[answer]] = _AFTER_PASS if answer < DRAGON else _WILD_AFTER_PASS
    return odds
