"""Each step of Tiger in sentences, and the words that they use. Every seat sees it all."""

from collections.abc import Iterable, Iterator, Sequence

from tdarena.games.played import Played, signed
from tdarena.games.tiger import board
from tdarena.games.tiger.display import TigerState
from tdarena.games.tiger.moves import BAITS, BIDS, CARDS, GIFTS, MARKER_BAITS, SNEAKS
from tdarena.games.tiger.types import Claimed, Colour, Robbed, TigerRules
from tdarena.support.text import counted, in_words

_SPEEDS = {"early": "1 to 3", "middle": "4 or 5", "late": "6 or more"}


def words(rules: TigerRules) -> dict[str, str]:
    both = {
        "claim": "Claimed treasure is the score.",
        "loot": "To loot is to empty a tower, which takes being alone on it.",
        "hide, hid": "Whoever hides is safe for the turn, and gains nothing.",
        "rob, robbed": "Each tower's visitors rob those of the next tower clockwise.",
        "speed": "The tiger's speed is how many steps it walks in a turn.",
        "bait": "To bait is to add a treasure to a tower, as a lure.",
    }
    if rules.variant == "classic":
        return both | {
            "supply": "A supply is treasure that does not score yet. An empty one ends the game.",
            "sneak": "To sneak is to score a treasure from your supply, if you stand alone and "
            "nobody robs you.",
            "bank": "The bank has two spare treasures of each colour.",
        }
    bands = "; ".join(f"{band}, {_SPEEDS[band]}, pays {pay}" for band, pay in board.PAYOUT.items())
    return both | {
        "bid": f"A bid is a bet on the tiger's speed when you retire: {bands}.",
        "retire, retired": "To retire is to leave the game safely, with your score.",
        "sneak": "Whoever stands alone and is not robbed sneaks one more treasure.",
        "marker": "The marker goes round. Each turn its holder scores 1, and adds to a tower.",
    }


def of_step(before: TigerState, after: TigerState, played: Played[object]) -> str:
    step = _Step(before, after, played)
    return " ".join(step.sentences() if played.moves else step.start())


def _towers(colours: Sequence[Colour]) -> str:
    return f"the {in_words(colours)} tower{'s' if colours[1:] else ''}"


class _Step:
    def __init__(self, before: TigerState, after: TigerState, played: Played[object]) -> None:
        self.state, self.was, self.now = after, before.view, after.view
        self.moves, self.names, self.events = played.moves, played.names, played.events
        self.standoff = board.standoff(tuple(after.view.at))
        #: Each seat's. Only the classic rules have them.
        self.supplies = after.view.supply or []

    def start(self) -> Iterator[str]:
        yield "Whoever claims the most treasure wins, unless the tiger eats them."
        yield "Each turn, all spend a card at once to pick a tower or to hide."
        if self.supplies:
            owners = zip(self.names, board.COLOURS, strict=False)
            yield f"{in_words(f'{name} collects {colour}' for name, colour in owners)}."

    def sentences(self) -> Iterator[str]:
        now, cause = self.now, self.state.cause
        tell = {
            "bid": self._bids, "choose": self._cards, "give": self._gift, "sneak": self._sneak,
            "bait": self._baits,
        }  # fmt: skip
        yield from tell[self.was.phase]()
        if self.was.phase in ("bid", "bait"):
            return
        if cause or now.phase == "bait":
            yield self._prowl()
            yield from self._ending() if cause else self._restocking()
        elif isinstance(now.thief, int):
            victim = self._who(self.state.movers)
            yield f"{self.names[now.thief]} robs {victim}, who must pay from its supply."

    def _who(self, seats: Iterable[int]) -> str:
        return in_words(self.names[seat] for seat in seats)

    def _at(self, card: str) -> list[int]:
        return [seat for seat, shown in enumerate(self.now.at) if shown == card]

    def _claims(self, source: str) -> dict[int, int]:
        claims = (event for event in self.events if isinstance(event, Claimed))
        return {claim.seat: claim.points for claim in claims if claim.source == source}

    def _holder(self) -> str:
        assert isinstance(self.now.marker, int)
        return self.names[self.now.marker]

    def _bids(self) -> Iterator[str]:
        bids = (f"{self.names[seat]} bids {BIDS[move]}" for seat, move in self.moves.items())
        yield f"{in_words(bids)}."
        yield f"{self._holder()} takes the marker, as the first seat with the latest bid."

    def _cards(self) -> Iterator[str]:
        alone = dict(self.standoff.alone)
        for seat, move in self.moves.items():
            card = CARDS.get(move)
            if card is None:
                yield self._retirement(seat)
            elif card == "hide":
                yield f"{self.names[seat]} hides."
            elif seat in alone:
                yield self._loot(seat, alone[seat])
            elif seat == self._at(card)[0]:
                yield f"{self._who(self._at(card))} meet on the {card} tower, so nobody loots it."
        yield from self._thefts()
        for seat in self._claims("sneak"):
            yield f"{self.names[seat]} sneaks one more: +1."

    def _retirement(self, seat: int) -> str:
        assert self.now.bids
        told = f"{self.names[seat]} retires at speed {self.was.speed}"
        bid, paid = self.now.bids[seat], self._claims("bid").get(seat)
        return f"{told}, as it bid: {signed(paid)}." if paid else f"{told}, but had bid {bid}."

    def _loot(self, seat: int, tower: Colour) -> str:
        name, held = self.names[seat], self.was.towers[tower]
        claimed = self._claims("tower").get(seat, 0)
        spare = 0 if isinstance(held, int) else sum(held.values()) - claimed
        if not (claimed or spare):
            return f"{name} finds the {tower} tower empty."
        gains = [f"claims {signed(claimed)}"] if claimed else []
        if spare:
            colours = "another colour" if spare == 1 else "other colours"
            gains.append(f"puts {spare} of {colours} in its supply")
        return f"{name} loots the {tower} tower: it {in_words(gains)}."

    def _thefts(self) -> Iterator[str]:
        """Those that are settled at once. In the classic rules the victim chooses what to pay."""
        for thief, victim in self.standoff.thefts:
            robs = f"{self.names[thief]} robs {self.names[victim]}"
            if Robbed(thief, victim) in self.events:
                yield f"{robs}: +1. {self.names[victim]} loses that treasure: −1."
            elif not (self.supplies and any(self.supplies[victim].values())):
                yield f"{robs}, who has nothing to give."

    def _gift(self) -> Iterator[str]:
        ((victim, move),) = self.moves.items()
        assert isinstance(self.was.thief, int)
        thief = self.names[self.was.thief]
        yield f"{thief} claims the {GIFTS[move]} treasure that {self.names[victim]} pays it: +1."

    def _sneak(self) -> Iterator[str]:
        ((seat, move),) = self.moves.items()
        if move == "pass":
            yield f"{self.names[seat]} does not sneak a treasure."
        else:
            yield f"{self.names[seat]} sneaks a {SNEAKS[move]} treasure from its supply: +1."

    def _baits(self) -> Iterator[str]:
        for seat, move in self.moves.items():
            name = self.names[seat]
            if move in MARKER_BAITS:
                tower = MARKER_BAITS[move]
                yield f"{name} baits the {tower} tower, and the marker goes to {self._holder()}."
            elif move == "pass":
                yield f"{name} lays no bait."
            else:
                colour, tower = BAITS[move]
                yield f"{name} baits the {tower} tower with a {colour} treasure."
        if self.was.turn % board.HAND_SIZE == 0:
            yield f"All {board.HAND_SIZE} cards are spent, so each player gets them back."

    def _prowl(self) -> str:
        standoff, arm = self.standoff, self.state.arm
        if not (target := standoff.target):
            why = "every tower is robbed" if standoff.thefts else "nobody is on a tower"
            return f"The tiger stays where it is, since {why}."
        if len(standoff.prey) > 1:
            lure = "the crowd"
        else:
            is_thief = any(thief in standoff.prey for thief, _ in standoff.thefts)
            lure = "the thief" if is_thief else "the lone visitor"
        left = board.distance(self.now.tiger, target, arm)
        walked = board.distance(self.was.tiger, target, arm) - left
        end = f"stops {left} short" if left else f"eats {self._who(self.state.eaten)}"
        return f"The tiger walks {counted(walked, 'step')} toward {lure} on {target}, and {end}."

    def _ending(self) -> Iterator[str]:
        cause = self.state.cause
        if cause == "supply":
            empty = (seat for seat, pile in enumerate(self.supplies) if not any(pile.values()))
            yield f"The game ends, since {self._who(empty)} ran out of supply."
        elif cause == "retired":
            yield "All have retired, and the game ends."
        elif cause == "turns":
            yield f"Turn {board.LAST_TURN} was the last."

    def _restocking(self) -> Iterator[str]:
        was, now = self.was, self.now
        if now.speed > was.speed:
            yield f"Nobody hid, so its speed rises to {now.speed}."
        elif hiders := self._at("hide"):
            yield f"Its speed stays {now.speed}, since {self._who(hiders)} hid."
        if was.bank and now.bank:
            if refilled := [tower for tower in board.COLOURS if now.bank[tower] < was.bank[tower]]:
                yield f"The bank adds a treasure to {_towers(refilled)}, which nobody visited."
        elif looted := [tower for _, tower in self.standoff.alone]:
            yield f"A new treasure appears on {_towers(looted)}."
        for seat in self._claims("marker"):
            yield f"{self.names[seat]} holds the marker: +1."
