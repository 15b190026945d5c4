"""A league: new versions are placed first, and then matches go where they tell most.

It plays in batches. Each is chosen from all the earlier ones, whole, and is kept before it is
played, so neither the number of jobs nor an interruption changes it. Every deal has a number of
its own, and so is played at one table, once.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Protocol, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from tdarena.core.records import Outcome, Round
from tdarena.formats.draws.head_to_head import HeadToHead
from tdarena.formats.draws.seating import lineups, rotations
from tdarena.formats.planner import Deal, Field, NotedPast, Options, Planner, PlayedDeal
from tdarena.games import Dice

if TYPE_CHECKING:
    from tdarena.stats.matchmaking import Choice, Matchmaker


#: A batch is this share of the deals so far, within these bounds.
_BATCH_SHARE = 0.05
_SMALLEST_BATCH = 16
_LARGEST_BATCH = 5000
#: A new version plays so many deals at first, and then as many again as it has played.
_FIRST_DEALS = 4
#: Matchmaking looks at the matches of this many retired versions, the latest. Placing has small
#: batches, and needs only rough ratings.
_RETIRED_TO_PLACE = 100
_RETIRED_TO_SETTLE = 1000
#: The sums are kept anew once they are this many deals behind.
_DEALS_BETWEEN_SAVES = 1000

#: How far it plays. Each includes the one before: until all versions are placed, until the matches
#: that are owed are played, until the podium is settled, or with no end.
Goal = Literal["nothing", "placed", "owed", "settled", "endless"]
_Purpose = Literal["placing", "owed", "settling"]


class LeagueOptions(Options, frozen=True):
    podium: Annotated[int, Meta(ge=0, le=1000)] = 3
    versions: Literal["all", "latest"] = "all"

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        return ()


class Batch(Struct, frozen=True):
    note: ClassVar[str] = "league batch"

    #: The versions that it was chosen among.
    bots: tuple[str, ...] = ()
    first_deal: int = 1
    #: Each table's bots and its number of deals.
    tables: list[tuple[tuple[str, ...], int]] = []
    purpose: _Purpose = "placing"
    #: What is left of the `--max-matches` of a call that has not ended, before this batch.
    owed: int | None = None
    #: That call's whole `--max-matches`, by which it is known when it is made again.
    asked: int | None = None

    @property
    def last_deal(self) -> int:
        return self.first_deal + sum(deals for _, deals in self.tables) - 1


class LeaguePast(NotedPast, Protocol):
    """What a league needs besides, so as not to read all its matches at each call."""

    def outcomes_of_deals(self, first: int, last: int) -> Iterable[Outcome]:
        """The stored outcomes of these deals and those between, by deal."""


class League(Planner[LeagueOptions]):
    format = "league"
    options_type = LeagueOptions
    past: LeaguePast

    def __init__(self, field: Field, options: LeagueOptions, past: LeaguePast) -> None:
        super().__init__(field, options, past)
        self.goal: Goal = "owed"
        #: The versions that are ready to play, or None if all are.
        self.ready: Container[str] | None = None
        self._sums = HeadToHead.resumed(past.note(HeadToHead.note, HeadToHead), field.measure)
        self._saved_deals = self._sums.whole_deals
        self._batch = past.note(Batch.note, Batch) or Batch()
        self._count_up_to(self._batch.first_deal - 1)
        self._unobserved = self._planned = self._last_wanted = 0
        self._has_begun = False
        self._begin_batch()

    @property
    def owed(self) -> int | None:
        return self._batch.owed

    def begin_call(self, matches: int | None) -> bool:
        """Owe so many matches beyond placing. False if an interrupted call's take their place."""
        batch = self._batch
        is_own = batch.owed is None or matches == 0 or matches not in (None, batch.asked)
        if is_own:
            purpose: _Purpose = "settling" if batch.purpose == "owed" else batch.purpose
            self._keep(replace(batch, owed=matches, asked=matches, purpose=purpose))
        if self._batch.purpose == "settling":
            self.cut_batch_short()
        return is_own

    def end_call(self) -> None:
        self._keep(replace(self._batch, owed=None))

    def change_bots(self, bots: Sequence[str], entrants: Mapping[str, str]) -> None:
        """`bots` are the versions that play now, and `entrants` says whose each version is."""
        field = replace(self.field, entrants=entrants)
        seatable = (a for a in bots if any(field.may_meet((a, b)) for b in bots if b != a))
        self.field = replace(field, bots=tuple(seatable if field.apart else bots))
        if self.field.bots != self._batch.bots:
            self.cut_batch_short()

    def count_again(self, left_out: frozenset[str], *, is_amended: bool) -> None:
        """Count without the deals of these bots, so that their rivals are placed by others."""
        if left_out == self._sums.left_out and not is_amended:
            return
        last, self._sums = self._sums.last_deal, HeadToHead.resumed(None, self.field.measure)
        self._sums.left_out = left_out
        self._count_up_to(last)
        self.past.save_note(HeadToHead.note, self._sums)
        self._saved_deals = self._sums.whole_deals

    def cut_batch_short(self) -> None:
        """Give no more of this batch than the deals that may be partly stored."""
        self._last_wanted = min(self._last_wanted, self.past.last_deal())

    def next(self) -> Deal | None:
        while self._has_begun or not self.wanted:
            self._has_begun = True
            if deal := next(self._deals, None):
                self._unobserved += 1
                return deal
            if self._unobserved or not self._choose_batch():
                break
        return None

    @property
    def wanted(self) -> Sequence[str]:
        """Those that are to play in this batch, and are not ready."""
        if self.ready is None:
            return ()
        seated = (bot for deal in self._deals_of(self._batch) for bot in deal.lineups[0])
        return [bot for bot in dict.fromkeys(seated) if bot not in self.ready]

    def observe(self, played: PlayedDeal) -> None:
        self._unobserved -= 1

    def planned(self) -> int:
        return self._planned

    @property
    def unplaced(self) -> int:
        """How many versions are still being placed."""
        return sum(map(bool, self._quotas()))

    def _begin_batch(self) -> None:
        batch, teams = self._batch, self.field.teams
        self._last_wanted = batch.last_deal
        self._planned += sum(deals * rotations(len(bots), teams) for bots, deals in batch.tables)
        self._deals, self._has_begun = self._deals_of(batch), False

    def _deals_of(self, batch: Batch) -> Iterator[Deal]:
        number = batch.first_deal
        for bots, deals in batch.tables:
            for deal in range(number, number + deals * self.field.may_meet(bots)):
                if deal <= self._last_wanted and all(bot in self.field.bots for bot in bots):
                    yield Deal(0, deal, lineups(bots, self.field.teams, deal))
            number += deals

    def _count_up_to(self, last: int) -> int:
        outcomes = self.past.outcomes_of_deals(self._sums.last_deal + 1, last)
        return self._sums.add(outcomes, self.field, last)

    def _choose_batch(self) -> bool:
        """Whether there is another. Call when all of the last is stored."""
        last, bots = self._batch, self.field.bots
        played, owed = self._count_up_to(last.last_deal), last.owed
        if owed and last.purpose == "owed":
            owed = max(0, owed - played)
        purpose: _Purpose = "placing"
        if len(bots) < 2 or self.goal == "nothing":
            choices = []
        elif any(self._quotas()):
            choices = self._matchmaker(_RETIRED_TO_PLACE).place(self._quotas())
        else:
            owed_deals = (owed or 0) // rotations(self.field.table_size, self.field.teams)
            choices, purpose = self._settle(owed_deals), "owed" if owed_deals else "settling"
        if choices or last.tables:
            tables = [(tuple(bots[bot] for bot in table), deals) for table, deals in choices]
            self._keep(Batch(bots, last.last_deal + 1, tables, purpose, owed, last.asked))
            self._begin_batch()
        if self._sums.whole_deals - self._saved_deals >= _DEALS_BETWEEN_SAVES:
            self.past.save_note(HeadToHead.note, self._sums)
            self._saved_deals = self._sums.whole_deals
        return bool(choices)

    def _keep(self, batch: Batch) -> None:
        self._batch = batch
        self.past.save_note(Batch.note, batch)

    def _quotas(self) -> list[int]:
        """How many deals each version is to play next, to be placed."""
        played = (self._sums.deals.get(bot, 0) for bot in self.field.bots)
        return [max(0, min(self.field.deals - deals, max(_FIRST_DEALS, deals))) for deals in played]

    def _settle(self, owed_deals: int) -> list[Choice]:
        share = int(_BATCH_SHARE * self._sums.whole_deals)
        deals = min(max(_SMALLEST_BATCH, share), _LARGEST_BATCH)
        if self.goal == "placed" or (self.goal == "owed" and not owed_deals):
            return []
        matchmaker = self._matchmaker(_RETIRED_TO_SETTLE)
        if self.goal == "settled" and not owed_deals and matchmaker.is_settled(self.options.podium):
            return []
        return matchmaker.settle(min(deals, owed_deals or deals), self.options.podium)

    def _matchmaker(self, most_retired: int) -> Matchmaker:
        from tdarena.stats.matchmaking import Matchmaker

        bots, teams, playing = self.field.bots, self.field.teams, set(self.field.bots)
        retired = [name for name in self._sums.deals if name not in playing]
        names = [*bots, *retired[-most_retired:]]
        sides, seats = len(teams), self.field.table_size
        # A deal's comparisons, which weigh sides / 2 in each match, shared among the pairs.
        weight = rotations(seats, teams) * sides / (seats * (seats - 1))
        seed = Dice(self.field.seed, "league", self._sums.last_deal).below(1 << 64)
        entrants = [*map(self.field.entrant_of, bots)]
        house = [entrant in self.field.house for entrant in entrants]
        apart = [[name if name in group else "" for name in entrants] for group in self.field.apart]
        belief = self._sums.belief(names, self.field, weight)
        return Matchmaker(belief, seats, weight, seed, house, apart)

    @classmethod
    def count(cls, field: Field, options: LeagueOptions, drawn: Sequence[Round]) -> int:
        """The fewest that place all of `field`."""
        seats = min(max(2, len(field.bots)), len(field.teams))
        return -(-len(field.bots) * field.deals // seats) * rotations(seats, field.teams)
