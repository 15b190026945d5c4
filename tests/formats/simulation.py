"""A runner and a store in miniature, with a function in place of the game."""

import copy
import random
import zlib
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tdarena.core.records import MatchPlan, Outcome, TableDeal
from tdarena.formats.planner import Field, PlayedDeal
from tdarena.formats.registry import all_planners
from tdarena.games import places_by

SINGLES = [[[seat] for seat in range(seats)] for seats in (2, 3, 4, 5)]
TWO, THREE, FOUR, FIVE = SINGLES
PARTNERS = [[0, 2], [1, 3]]
LAYOUTS = [*SINGLES, PARTNERS]


def names(count):
    return tuple(f"b{number:02}" for number in range(count))


class Entrants(NamedTuple):
    field: Field
    options: dict

    def __getattr__(self, name):
        return getattr(self.field, name)


def field(bots, teams, deals=2, seed=1, house=(), apart=(), shares_deals=False, **options):
    """A field, with the options of the format that it is to play."""
    bots = names(bots) if isinstance(bots, int) else tuple(bots)
    whole = Field(bots, teams, deals, seed, True, frozenset(house), tuple(map(frozenset, apart)))
    whole = replace(whole, shares_deals=shares_deals)
    return Entrants(whole, {k: v for k, v in options.items() if v})


def planner(format, entrants, past):
    kind = all_planners()[format]
    return kind(entrants.field, kind.options_type(**entrants.options), past)


def count_matches(format, entrants, drawn=()):
    kind = all_planners()[format]
    return kind.count(entrants.field, kind.options_type(**entrants.options), drawn)


def by_name(deal, lineup):
    """The earlier name always finishes ahead."""
    return [1 + sum(other < bot for other in lineup) for bot in lineup]


def by_luck(deal, lineup):
    return places_by([zlib.crc32(f"{bot} {deal} {lineup}".encode()) % 97 for bot in lineup])


def all_level(deal, lineup):
    return [1] * len(lineup)


class Run:
    """It stores a format's matches only when the format waits, and in a shuffled order."""

    def __init__(self, format, game=by_name, shuffle=0):
        self.format = format
        self.game = game
        self.stored = {}
        self._rounds = {}
        self._voided = set()
        self._notes = {}
        self._last_deal = 0
        self._random = random.Random(shuffle)

    def rounds(self):
        return copy.deepcopy([self._rounds[number] for number in sorted(self._rounds)])

    def save_round(self, drawn):
        self._rounds[drawn.number] = copy.deepcopy(drawn)

    def discard_rounds_after(self, last):
        self._rounds = {number: it for number, it in self._rounds.items() if number <= last}
        self.stored = {key: it for key, it in self.stored.items() if it.plan.round <= last}

    def note(self, name, kind):
        return msgspec.json.decode(self._notes[name], type=kind) if name in self._notes else None

    def save_note(self, name, value):
        self._notes[name] = msgspec.json.encode(value)

    def last_deal(self):
        return self._last_deal

    def voided(self):
        return self._voided

    def void(self, deal, bots):
        self._voided.add(gone := TableDeal.of(deal, bots))
        self.stored = {key: it for key, it in self.stored.items() if TableDeal.of(*key) != gone}

    def outcomes(self, round=None):
        found = [each for each in self.stored.values() if round in (None, each.plan.round)]
        self._random.shuffle(found)
        return iter(found)

    def play(self, field, stop_after=None):
        """Play what is missing, or so many matches of it. Returns the new matches' keys."""
        new, waiting, yielded = [], [], set()
        planning, given = planner(self.format, field, self), []
        while (deal := planning.next()) or given:
            if deal is None:
                self._store(waiting)
                for it in given:
                    outcomes = [self.stored[it.number, lineup] for lineup in it.lineups]
                    planning.observe(PlayedDeal(it, outcomes))
                given.clear()
                continue
            if TableDeal.of(deal.number, deal.lineups[0]) in self._voided:
                given.append(deal._replace(lineups=[]))
                continue
            given.append(deal)
            if self._rounds:
                assert self._was_saved(deal)
            for lineup in deal.lineups:
                key = deal.number, lineup
                assert key not in yielded
                assert set(lineup) <= set(field.bots)
                yielded.add(key)
                if key not in self.stored:
                    if len(new) == stop_after:
                        self._store(waiting)
                        return new
                    new.append(key)
                    waiting.append(MatchPlan(0, deal.round, *key, len(deal.lineups)))
        self._store(waiting)
        return new

    def redo(self, bot):
        """Forget a bot's matches, and every round after the first that it played."""
        first = min(each.plan.round for each in self.stored.values() if bot in each.plan.bots)
        self._rounds = {number: each for number, each in self._rounds.items() if number <= first}
        self.stored = {
            key: each
            for key, each in self.stored.items()
            if each.plan.round <= first and bot not in each.plan.bots
        }

    def tables(self):
        return [table for drawn in self.rounds() for table in drawn.tables]

    def _was_saved(self, deal):
        return any(
            first <= deal.number < first + count and set(deal.lineups[0]) <= set(table.bots)
            for table in self._rounds[deal.round].tables
            for first, count in table.deals
        )

    def _store(self, plans):
        for plan in plans:
            self._last_deal = max(self._last_deal, plan.deal)
            places = tuple(self.game(plan.deal, plan.bots))
            self.stored[plan.deal, plan.bots] = Outcome(plan, places, (), (), (), b"")
        plans.clear()


def finished(format, field, game=by_name):
    run = Run(format, game)
    run.play(field)
    return run
