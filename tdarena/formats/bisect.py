"""The planner of `bisect`: batches of deals between two commits, as `stats.bisection` asks.

A commit is built only when it is `wanted`. Until it has been admitted or skipped, there are no
deals. Each batch is planned from whole batches, so `--jobs` changes nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Protocol, Self

from tdarena.core.records import AT_START, Outcome, Round
from tdarena.formats.draws.faults import FaultCount, Faulted
from tdarena.formats.draws.matchup import Matchup
from tdarena.formats.planner import Deal, Field, Options, Past, Planner, PlayedDeal
from tdarena.stats.normalized import DealScale
from tdarena.stats.repeats import course_of
from tdarena.stats.rivals import Rivals
from tdarena.support.text import counted

if TYPE_CHECKING:
    from tdarena.stats.bisection import Answer, Pair

USUAL_LEAST_LOSS = 10.0
#: A bot that faults in this share of a batch's deals cannot be measured.
_BROKEN_SHARE, _FEWEST_FAULTS = 0.25, 3
#: If the bad end faults in this share of its deals, faults are part of the loss that is sought.
_FAULTY_SHARE = 0.05


class BisectOptions(Options, frozen=True):
    #: `GOOD..BAD`, by their hashes.
    span: str = ""
    #: Their names, from the good one to the bad one, and the prior odds of each but the first.
    versions: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()
    least_loss: float = USUAL_LEAST_LOSS
    against: tuple[str, ...] = ()

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        return ["span", "least_loss", "against"]


class BisectPast(Past, Protocol):
    def outcomes_of_deals(self, first: int, last: int) -> Iterable[Outcome]:
        """The stored outcomes of these deals and those between."""


class BisectPlanner(Planner[BisectOptions]):
    format = "bisect"
    options_type = BisectOptions
    past: BisectPast

    def __init__(self, field: Field, options: BisectOptions, past: BisectPast) -> None:
        from tdarena.stats.bisection import Bisection

        super().__init__(field, options, past)
        self.names = options.versions
        self.measure = field.measure
        scale = DealScale(len(field.teams), self.measure.is_by_score)
        self.bisection = Bisection(options.weights, options.least_loss, scale)
        self.rivals = Rivals(len(options.against))
        self._admitted = {index for index, name in enumerate(self.names) if name in field.bots}
        #: Why each version that was stepped over could not play.
        self.skipped: dict[int, str] = {}
        self.faults = FaultCount(has_bank=field.has_bank)
        #: The good end or a rival, if it keeps faulting. Then there is no answer.
        self.broken: str | None = None
        #: The numbers of the deals that count, for each pair.
        self.deals_of: defaultdict[Pair, set[int]] = defaultdict(set)
        self.answer: Answer | None = None
        self.deals = 0
        self._bad_deals = self._bad_faults = 0
        self._does_bad_start = True
        self._plan()

    def matchup(self, pair: Pair) -> Matchup:
        return Matchup(self.names[pair.newer], self.names[pair.older], self.options.against)

    def _plan(self) -> None:
        decision, pairs = self.bisection.decide(), []
        if isinstance(decision, str):
            self.answer = decision
        else:
            pairs = (decision.pairs * decision.deals)[: self.field.deals - self.deals]
            # A version that is not admitted is tried first, so that a resume skips the same ones.
            if len(decision.pairs) == 1 and self._admitted.issuperset(decision.pairs[0]):
                pairs = [self._stored_pair(len(pairs)) or decision.pairs[0]] * len(pairs)
        #: The batch: for each deal's number, its pair and what has been played of it.
        self._batch: dict[int, tuple[Pair, list[Outcome]]] = {
            number: (pair, []) for number, pair in enumerate(pairs, self.deals + 1)
        }
        tables = {pair: self.matchup(pair).tables(self.field.teams) for pair in set(pairs)}
        self._to_give = deque(
            Deal(0, number, lineups)
            for number, (pair, _) in self._batch.items()
            for lineups in tables[pair]
        )
        self._unobserved = len(self._to_give)
        self._wanted = sorted({version for pair in tables for version in pair} - self._admitted)

    def _stored_pair(self, deals: int) -> Pair | None:
        """The pair that has played in the next deals. An older tdarena broke ties in other ways."""
        from tdarena.stats.bisection import Pair

        stored = self.past.outcomes_of_deals(self.deals + 1, self.deals + deals)
        bots = {bot for outcome in stored for bot in outcome.plan.bots}
        versions = [at for at in self._admitted - self.skipped.keys() if self.names[at] in bots]
        return Pair(*sorted(versions)) if len(versions) == 2 else None

    @property
    def wanted(self) -> Sequence[str]:
        """One at a time, since a version that is skipped changes the plan."""
        return [self.names[version] for version in self._wanted[:1]]

    def admit(self, bot: str) -> None:
        self._admitted.add(self.names.index(bot))
        self._plan()

    def skip(self, bot: str, why: str) -> None:
        self._step_over(self.names.index(bot), why)
        self._plan()

    def _step_over(self, version: int, why: str) -> None:
        self.skipped[version] = why
        self.bisection.skip(version)

    @property
    def is_done(self) -> bool:
        is_spent = self.deals >= self.field.deals
        return bool(self.answer or self.broken or self.rivals.are_lopsided or is_spent)

    def next(self) -> Deal | None:
        return self._to_give.popleft() if self._to_give and not self._wanted else None

    def observe(self, played: PlayedDeal) -> None:
        self._batch[played.deal.number][1].extend(played.outcomes)
        self._unobserved -= 1
        if not self._unobserved:
            self.deals += len(self._batch)
            self._weigh_batch()
            self._plan()

    def _weigh_batch(self) -> None:
        faulty = {number: self.faults.add(deal) for number, (_, deal) in self._batch.items()}
        excused = self._excuse(faulty.values())
        self.measure = self.measure.knowing(it for _, deal in self._batch.values() for it in deal)
        # An Elo by place shows less against a rival far off in strength. A normalised one does not.
        weighs_rivals = self.options.against and not self.measure.is_by_score
        for number, (pair, deal) in self._batch.items():
            if spoilers := sorted(excused.intersection(faulty[number])):
                self.faults.spoilt_by.update(spoilers)
            elif self.skipped.keys().isdisjoint(pair):
                matchup, course = (
                    self.matchup(pair),
                    None if self.field.has_chance else course_of(deal),
                )
                self.bisection.add(pair, matchup.score(deal, self.measure), course)
                self.deals_of[pair].add(number)
                if weighs_rivals:
                    self.rivals.add(matchup.scores_by_rival(deal, self.measure))
        if weighs_rivals:
            self.bisection.seek(self.rivals.equivalent(self.options.least_loss))

    def _excuse(self, faulty: Collection[dict[str, Faulted]]) -> set[str]:
        """The bots whose faults are no part of the loss. A version with many is stepped over."""
        bad, yardsticks = self.names[-1], {self.names[0], *self.options.against}
        deals = Counter(self.names[version] for pair, _ in self._batch.values() for version in pair)
        deals.update(self.options.against * len(self._batch))
        faults = Counter(bot for deal in faulty for bot in deal)
        absent = Counter(bot for deal in faulty for bot in deal if deal[bot].fault.move == AT_START)
        self._bad_deals += deals[bad]
        self._bad_faults += faults[bad]
        self._does_bad_start &= absent[bad] < max(1, deals[bad])
        excused = set(faults)
        if self._bad_faults >= _FAULTY_SHARE * self._bad_deals:
            # Faults are what is sought, but a version that cannot even start hides whether it
            # has those of the bad end.
            never_start = {bot for bot in absent if absent[bot] == deals[bot]}
            unlike_bad = never_start if self._does_bad_start else set()
            excused &= yardsticks | unlike_bad
        for bot in sorted(excused - {bad}):
            if faults[bot] >= max(_FEWEST_FAULTS, _BROKEN_SHARE * deals[bot]):
                if bot in yardsticks:
                    self.broken = bot
                else:
                    share = f"{faults[bot]:,} of {counted(deals[bot], 'deal')}"
                    self._step_over(self.names.index(bot), f"it faulted in {share}")
        return excused

    @classmethod
    def count(cls, field: Field, options: BisectOptions, drawn: Sequence[Round]) -> int:
        return field.deals * len(field.teams) * (2 * len(options.against) or 1)
