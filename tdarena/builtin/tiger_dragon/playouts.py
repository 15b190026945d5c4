"""The rest of a round, played by the rollout policy where no tree has a say.

A hand is packed into one integer, four bits for the count of each tile, and the default move of
each hand is remembered. That makes a playout many times cheaper than one through the engine.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from tdarena.builtin.tiger_dragon.rollout_policy import (
    ANSWERS,
    DRAGON,
    FACES,
    INDEX,
    PASS,
    TILES,
    RolloutPolicy,
    count,
    finish_points,
)
from tdarena.games.tiger_dragon import TigerDragonView, scoring
from tdarena.games.tiger_dragon.tiles import DECK, HAND_SIZE, PARTS, STAR
from tdarena.sdk import Turn

UNIT = [1 << 4 * tile for tile in TILES]
_FIELD = [15 * unit for unit in UNIT]
#: The fields of the 2 to the 8.
_PLAIN = sum(_FIELD[1:DRAGON])
_ANSWERING = [sum(_FIELD[tile] for tile in answers) for answers in ANSWERS]
_WILD_FOR = [DRAGON + tile % 2 for tile in range(DRAGON)]
_WHOLE_DECK = tuple(count(DECK))
#: From this size of hand down, the policy allows for the face-up tiles. Before that it matters
#: little, and moves that ignore them can be remembered from turn to turn.
_ENDGAME = 7
_FACE_DOWN = 0xFF

#: What a seat knows when it chooses: its number, its hand, the attack that it faces, and the trail.
#: The trail packs all that the table has shown since the searcher's turn.
Sight = tuple[int, int, int | None, int]


def pack(tiles: Iterable[str]) -> int:
    return sum(UNIT[INDEX[tile]] for tile in tiles)


def _among(wanted: int, default: int, hand: int) -> int:
    """The `default`, unless that is not one of the `wanted` tiles and the end is not yet near."""
    if not wanted or wanted & _FIELD[default] or hand % 15 <= 3:  # the remainder is the hand's size
        return default
    return _highest(wanted)


def _highest(tiles: int) -> int:
    return (tiles.bit_length() - 1) // 4


class _DefaultMoves(dict[int, int]):
    """For each packed hand, its default move: the attack of an even hand, an odd one's burial."""

    def __init__(self, card: str, players: int, unplayed: Sequence[int], star: int | None) -> None:
        self.points = finish_points(card, star)
        self.share = 0.3 if players == 2 else 0.6
        self.unplayed = unplayed

    def __missing__(self, hand: int) -> int:
        if len(self) > 100_000:
            self.clear()
        policy = self.policy(hand)
        self[hand] = tile = policy.bury() if len(policy.tiles) % 2 else policy.attack()
        return tile

    def policy(self, hand: int) -> RolloutPolicy:
        counts = [hand >> 4 * tile & 15 for tile in TILES]
        out = [total - held for total, held in zip(self.unplayed, counts, strict=True)]
        return RolloutPolicy(counts, out, self.share, self.points)


_lasting_plans = cache(_DefaultMoves)


class RoundInPlay:
    """The public part of a round, at the searcher's turn.

    The searcher goes beyond the policy in one way: it keeps, and attacks with, the `safe` tiles,
    which its rivals have let through before.
    """

    def __init__(self, turn: Turn[TigerDragonView], safe: Iterable[int]) -> None:
        self.turn = turn
        self.safe = sum(_FIELD[tile] for tile in safe) & _PLAIN
        view, card = turn.view, turn.rules.card
        self.stars = [INDEX.get(tile or "") for tile in view.revealed]
        # A burial shows nothing, unless it is of the revealed tile.
        self.trails = {
            move: _FACE_DOWN if move.startswith("bury") and not move.endswith(STAR) else number
            for number, move in enumerate(turn.legal, 1)
        }
        # Only a seat whose last tile was an attack can go out without making another.
        self.last_attacks = [INDEX[row[-1]] if row else 0 for row in view.face_up]
        if len(view.hand) > _ENDGAME:
            self.plans_for = cache(partial(_lasting_plans, card, turn.players, _WHOLE_DECK))
        else:
            played = count(tile for row in view.face_up for tile in row)
            unplayed = [total - gone for total, gone in zip(_WHOLE_DECK, played, strict=True)]
            self.plans_for = cache(partial(_DefaultMoves, card, turn.players, unplayed))

    def choices(self, sight: Sight) -> list[int]:
        """The tiles that a seat may play, and `PASS` if it may."""
        _, hand, facing, _ = sight
        if facing is not None:
            return [*(tile for tile in ANSWERS[facing] if hand & _FIELD[tile]), PASS]
        is_opening = hand % 15 > HAND_SIZE[self.turn.players]
        wilds = () if is_opening and not self.turn.rules.wild_opening else TILES[DRAGON:]
        return [tile for tile in (*reversed(TILES[:DRAGON]), *wilds) if hand & _FIELD[tile]]

    def play_out(
        self,
        hands: list[int],
        move: str,
        asked: Sequence[bool],
        choose: Callable[[Sight, int], int],
    ) -> tuple[int, int]:
        """Who goes out after `move`, and for how many points.

        Seats follow the policy. While a seat is `asked`, `choose` is given its sight and its
        default move, and may take another of its `choices`.
        """
        turn, view = self.turn, self.turn.view
        players, partners, seat = turn.players, turn.rules.partners, turn.seat
        hands, down, stars, last = hands[:], view.face_down[:], self.stars[:], self.last_attacks[:]
        # `tile` is the last one played, and `leader` is its seat if it was an attack.
        leader, trail = None, self.trails[move]
        if view.attack and move == "pass":
            leader, tile = view.attack.seat, INDEX[view.attack.tile]
        else:
            verb, kind, _ = PARTS[move]
            tile = INDEX[kind]
            if verb == "reveal":  # the others reveal at once, so by default: their commonest tile
                shown = [_highest(hand & _PLAIN) for hand in hands]
                shown[seat] = tile
                stars, seat, trail = [*shown], view.starter, int.from_bytes(shown)
            else:
                hands[seat] -= UNIT[tile]
                if verb == "attack":
                    leader, last[seat] = seat, tile
                if hands[seat]:
                    down[seat] += verb == "bury"
                    if kind.endswith(STAR):
                        stars[seat] = None
        plans = list(map(self.plans_for, stars))
        searcher, safe = turn.seat, self.safe
        while hands[seat]:
            if leader is None:
                hand = hands[seat]
                tile = plans[seat][hand]
                if seat == searcher and hand & safe:
                    tile = _among(hand & safe, tile, hand)
                if asked[seat]:
                    tile = choose((seat, hand, None, trail), tile)
                leader, last[seat], hands[seat] = seat, tile, hand - UNIT[tile]
                trail = trail << 4 | tile
            seat = (seat + 1) % players
            hand = hands[seat]
            if seat == leader:
                came_back, tile = tile, plans[seat][hand]
                if seat == searcher:
                    safe |= _FIELD[came_back] & _PLAIN
                    tile = _among(hand & _PLAIN & ~safe, tile, hand)
                if asked[seat]:
                    tile = choose((seat, hand, None, trail), tile)
                down[seat] += hand != UNIT[tile]
                trail = trail << 8 | _FACE_DOWN
            else:
                if not hand & _ANSWERING[tile]:
                    continue
                if partners and (seat - leader) % 2 == 0 and hand not in UNIT:
                    answer = PASS
                elif tile < DRAGON:
                    answer = tile if hand & _FIELD[tile] else _WILD_FOR[tile]
                else:
                    answer = plans[seat].policy(hand).defence(tile)
                if asked[seat]:
                    answer = choose((seat, hand, tile, trail), answer)
                if answer == PASS:
                    continue
                tile, trail = answer, trail << 8 | seat << 4 | answer
            hands[seat] = hand - UNIT[tile]
            leader = None
        card, final = turn.rules.card, FACES[tile] + STAR * (tile == stars[seat])
        return seat, scoring.points(card, final, FACES[last[seat]], scoring.bonus(card, seat, down))
