"""A table of any poker game for people: as data to draw, as text and in sentences.

A seat is shown its own cards, and at a showdown those of the seats that have not folded.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tdarena.games.played import Played, signed
from tdarena.support.text import counted, in_words

WORDS = {
    "pot": "The pot holds all the chips that are staked on a hand.",
    "check": "To check is to stay in for nothing, when there is no bet to meet.",
    "bet": "To bet is to put in chips that the others must match or give up.",
    "call": "To call is to match the bet.",
    "raise": "To raise is to match the bet and add to it.",
    "fold": "To fold is to give up the hand, and the chips put in.",
    "all in": "Whoever is all in has no more chips to stake.",
    "board": "The board's cards lie face up, and count in everybody's hand.",
    "showdown": "At the showdown, the best hand of those who stayed in takes the pot.",
}


class PokerTable(NamedTuple):
    """The lists are by seat, but for `board`. A card is such as `K♠`, or `K` with no suit."""

    cards: list[list[str]]
    board: list[str]
    #: How many cards the board will have.
    board_size: int
    #: What each has put into the pot, and what it has left, where the game has stacks.
    stakes: list[int]
    stacks: list[int] | None
    folded: set[int]
    #: What each hand is, such as `a pair of kings`.
    hands: list[str]
    #: What each has won or lost, once the hand is over.
    winnings: list[float] | None
    #: In a match of several hands: which this is, from 1, and the sums of those that are over.
    number: int = 0
    totals: list[float] | None = None

    @property
    def shown_down(self) -> list[int]:
        staying = [seat for seat in range(len(self.cards)) if seat not in self.folded]
        return staying if self.winnings and len(staying) > 1 else []

    def is_open(self, holder: int, seat: int | None) -> bool:
        return seat in (None, holder) or holder in self.shown_down


def scene(table: PokerTable, movers: Sequence[int], seat: int | None) -> dict[str, Any]:
    def player(holder: int) -> dict[str, Any]:
        is_open = table.is_open(holder, seat)
        won = table.winnings[holder] if table.winnings else None
        stack = table.stacks[holder] if table.stacks else None
        return {
            "cards": [card if is_open else None for card in table.cards[holder]],
            "hand": table.hands[holder] if holder in table.shown_down else None,
            "stake": table.stakes[holder],
            # At the end the pot has been paid out.
            "stack": stack if stack is None or won is None else stack + table.stakes[holder] + won,
            "has_folded": holder in table.folded,
            "won": won,
            "total": table.totals and table.totals[holder],
        }

    return {
        "number": table.number,
        "board": [*table.board, *[None] * (table.board_size - len(table.board))],
        "pot": sum(table.stakes),
        "movers": [] if table.winnings else list(movers),
        "players": [player(holder) for holder in range(len(table.cards))],
    }


def render(drawn: dict[str, Any]) -> str:
    """From a `scene`."""
    facts = [f"Hand {drawn['number']}"] if drawn["number"] else []
    facts.append(f"Pot {drawn['pot']:,}")
    if drawn["board"]:
        facts.append(f"Board {' '.join(card or '-' for card in drawn['board'])}")
    lines = ["   ".join(facts)]
    for seat, player in enumerate(drawn["players"]):
        facts = [" ".join(card or "?" for card in player["cards"]), f"put in {player['stake']:,}"]
        if player["stack"] is not None:
            facts.append(f"stack {player['stack']:,.10g}")
        if player["total"] is not None:
            facts.append(f"so far {net(player['total'])}")
        facts += filter(None, [player["hand"], player["has_folded"] and "folded"])
        lines.append(f"{'>' if seat in drawn['movers'] else ' '} seat {seat}  {', '.join(facts)}")
    return "\n".join(lines)


def net(chips: float) -> str:
    return signed(round(chips, 2)) if chips else "0"


def of_step(before: PokerTable, after: PokerTable, played: Played[object]) -> str:
    if not played.moves or after.number > before.number:
        return " ".join(_deal(after, played))
    ((seat, _),) = played.moves.items()
    if before.winnings:
        return f"{played.names[seat]} is ready to go on."
    told = [f"{played.names[seat]} {_action(before, after, seat)}."]
    if new := [card for card in after.board if card not in before.board]:
        told.append(f"The board gets {' '.join(new)}.")
    return " ".join([*told, *_settlement(after, played.names)])


def _deal(table: PokerTable, played: Played[object]) -> Iterator[str]:
    names = played.names
    if table.number:
        yield f"Hand {table.number} begins."
    if len(set(table.stakes)) == 1:
        yield f"Each player puts {counted(table.stakes[0], 'chip')} in the pot."
    else:
        blinds = (f"{names[seat]} {stake:,}" for seat, stake in enumerate(table.stakes) if stake)
        yield f"The pot starts with chips from {in_words(blinds)}."
    seen = (seat for seat in range(len(names)) if played.seat in (None, seat))
    yield in_words(f"{names[seat]} is dealt {' '.join(table.cards[seat])}" for seat in seen) + "."
    if table.board:
        yield f"The board gets {' '.join(table.board)}."
    yield from _settlement(table, names)


def _action(before: PokerTable, after: PokerTable, seat: int) -> str:
    if seat in after.folded:
        return "folds"
    owed = max(before.stakes) - before.stakes[seat]
    added = after.stakes[seat] - before.stakes[seat]
    if not added:
        return "checks"
    if added <= owed:
        action = f"calls {added:,}"
    else:
        action = f"raises by {added - owed:,}" if owed else f"bets {added:,}"
    return f"{action}, and is all in" if after.stacks and not after.stacks[seat] else action


def _settlement(table: PokerTable, names: Sequence[str]) -> Iterator[str]:
    if not table.winnings:
        return
    if table.shown_down:
        yield "It comes to a showdown."
    for seat, won in sorted(enumerate(table.winnings), key=lambda pair: -pair[1]):
        if seat in table.shown_down:
            how = f"shows {' '.join(table.cards[seat])}, for {table.hands[seat]}"
        elif seat not in table.folded:
            how = "takes the pot"
        else:
            how = "loses what it put in"
        if won or seat not in table.folded:
            yield f"{names[seat]} {how}: {net(won)}."


def of_result(table: PokerTable, names: Sequence[str]) -> str:
    assert table.winnings
    if table.totals and table.number > 1:
        sums = " to ".join(map(net, sorted(table.totals, reverse=True)))
        return f"after {table.number:,} hands the chips stand at {sums}"
    pot = f"the pot of {sum(table.stakes):,}"
    if not table.shown_down:
        folded = in_words(names[seat] for seat in sorted(table.folded))
        return f"{folded} folded, and gave up {pot}"
    winnings = table.winnings
    best = max(winnings[seat] / (table.stakes[seat] or 1) for seat in table.shown_down)
    winners = [it for it in table.shown_down if winnings[it] / (table.stakes[it] or 1) == best]
    hand = table.hands[winners[0]]
    if winners[1:]:
        return f"{in_words(names[seat] for seat in winners)} split {pot}, each with {hand}"
    beaten = [table.hands[seat] for seat in table.shown_down if seat not in winners]
    against = f"{len(beaten)} other hands" if beaten[1:] else beaten[0]
    by = ", by its higher cards" if hand in beaten else ""
    return f"{names[winners[0]]} took {pot} with {hand}, against {against}{by}"
