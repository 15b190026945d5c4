"""`greedy` goes for the richest tower that is out of the tiger's reach, whatever the others do."""

from tdarena import sdk
from tdarena.games.tiger import Tiger, TigerView
from tdarena.games.tiger.board import COLOURS, distance
from tdarena.games.tiger.moves import CARDS


def greedy(turn: sdk.Turn[TigerView]) -> str:
    game, seat = Tiger.sample(turn.rules, turn.players, turn.seat, turn.view, turn.rng), turn.seat
    if game.phase == "bait" and not game.classic:
        return turn.rng.choice(turn.legal)
    if game.phase == "bait":
        return "pass"
    if game.phase != "choose":
        return small_choice(game, seat)
    loot = {move: _loot(game, seat, move) for move in turn.legal if _is_safe(game, move)}
    if not loot:
        return turn.rng.choice(turn.legal) if game.classic else "retire"
    return turn.rng.choice([move for move in loot if loot[move] == max(loot.values())])


def small_choice(game: Tiger, seat: int) -> str:
    """A sensible move in any phase but that of the cards."""
    if not game.classic:
        return "bid middle" if game.phase == "bid" else f"bait {COLOURS[seat]}"
    supply, claimed = game.supply[seat], game.claimed
    colours = [colour for colour in spending_order(seat, game.phase) if supply[COLOURS[colour]]]
    if game.phase == "give":
        return f"give {COLOURS[colours[0]]}"
    # An empty supply ends the game, which only suits whoever is ahead.
    left, lead = sum(supply.values()), claimed[seat] - max(claimed[:seat] + claimed[seat + 1 :])
    if game.phase == "sneak":
        return f"sneak {COLOURS[colours[0]]}" if left > 1 or (left and lead >= 0) else "pass"
    return f"bait {COLOURS[colours[0]]} {COLOURS[seat]}" if left and lead > 0 else "pass"


def spending_order(seat: int, phase: str) -> tuple[int, int, int]:
    """The colours to part with. A seat baits with its own, which scores for no other looter."""
    others = (seat - 1) % 3, (seat - 2) % 3
    return (seat, *others) if phase == "bait" else (*others, seat)


def _loot(game: Tiger, seat: int, move: str) -> int:
    """The points that a card would earn if nobody else were about: the tower's, and a sneak."""
    if (card := CARDS[move]) == "hide":
        return 0
    points: int = game.towers[card][COLOURS[seat]] if game.classic else game.towers[card]
    return points + 1


def _is_safe(game: Tiger, move: str) -> bool:
    card = CARDS.get(move)
    if card is None or card == "hide":
        return card == "hide"
    return distance(game.tiger, card, game.rules.arm) > game.speed
