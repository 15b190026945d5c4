"""What a run of `tune` found."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from tdarena.core.records import Outcome, Round
from tdarena.core.settings import team_of_seats
from tdarena.formats.draws.faults import Faulted
from tdarena.formats.planner import Field
from tdarena.formats.registry import options_of
from tdarena.formats.tune import Duel, TunePlanner
from tdarena.stats.ranges import Number
from tdarena.stats.ratings import Interval, rate
from tdarena.stats.repeats import course_of
from tdarena.stats.results import Results
from tdarena.store.run import Run
from tdarena.support.errors import InputError

#: How much a param matters is told by the values that lose at most this much Elo.
TOLERANCE = 10


class TunedParam(Struct):
    name: str
    range: tuple[Number, Number]
    start: Number | None
    best: Number
    #: The fit's estimates: the Elo that `best` has over `start`, and the values near enough to it.
    gain: float | None
    good: tuple[Number, Number]
    #: The range, less the ends at which the bot faults.
    safe: tuple[Number, Number]
    #: The value that seemed best after so many deals.
    course: list[tuple[int, Number]]


class Tuning(Struct):
    bot: str
    against: Sequence[str]
    seed: int
    params: list[TunedParam]
    searched: int
    checked: int
    #: Of the best params over the start. None if the check has nothing to go by.
    gain: Interval | None
    is_unchanged: bool
    #: Whether no deal of the search told two sets of params apart.
    is_level: bool
    #: The first fault of each set of params in each deal: in the search, and in the check.
    faults: list[Faulted]
    best_faults: list[Faulted]
    start_faults: list[Faulted]
    #: Deals that are left out for a rival's fault, and checks that repeat an earlier one.
    rival_faults: int
    repeats: int

    @property
    def best(self) -> dict[str, Number]:
        return {param.name: param.best for param in self.params}

    @property
    def is_gain(self) -> bool:
        return bool(self.gain and (self.gain.low or 0) > 0 and not self.best_faults)


def tuning_of(planner: TunePlanner) -> Tuning:
    checks = [duel for duel in planner.checks if not duel.rival_faulted]
    gain, repeats = _gain(checks, team_of_seats(planner.field.teams), planner.field.has_chance)
    return Tuning(
        bot=planner.options.bot,
        against=planner.options.against,
        seed=planner.field.seed,
        params=_params(planner),
        searched=planner.searched,
        checked=len(planner.checks),
        gain=Interval(0.0, 0.0, 0.0) if planner.is_unchanged else gain,
        is_unchanged=planner.is_unchanged,
        is_level=0 < planner.level == planner.searched and not planner.rival_faults,
        faults=planner.faulted,
        best_faults=[it for duel in planner.checks if (it := duel.faults[0])],
        start_faults=[it for duel in planner.checks if (it := duel.faults[1])],
        rival_faults=planner.rival_faults,
        repeats=repeats,
    )


def _params(planner: TunePlanner) -> list[TunedParam]:
    search, params = planner.search, []
    gains, (least, most) = search.gains(search.best()), search.within(TOLERANCE)
    for index, it in enumerate(planner.options.ranges):
        course = [(deals, values[it.name]) for deals, values in planner.course]
        best = course[-1][1]
        good, safe = (
            (it.value_at(float(low[index])), it.value_at(float(high[index])))
            for low, high in ((least, most), (search.low, search.high))
        )
        # The fit knows nothing of a start that the search could not try.
        was_tried = it.start is not None and safe[0] <= it.start <= safe[1]
        gain = round(float(gains[index]), 1) + 0.0 if was_tried else None
        good = min(good[0], best), max(good[1], best)
        params.append(
            TunedParam(it.name, (it.low, it.high), it.start, best, gain, good, safe, course)
        )
    return params


def _gain(
    checks: Sequence[Duel], teams: Sequence[int], has_chance: bool
) -> tuple[Interval | None, int]:
    """With the number of repeats: in a game with no chance, a deal like another adds nothing."""
    first: dict[object, int] = {}
    deals = []
    for number, duel in enumerate(checks):
        course = None if has_chance else course_of(duel.outcomes)
        deals.append(first.setdefault(object() if course is None else course, number))
    distinct, results = len(first), Results()
    for deal, duel in zip(deals, checks, strict=True):
        for roles, outcome in zip(duel.lineups, duel.outcomes, strict=True):
            results.add(deal, roles, outcome.places, teams, distinct / len(deals))
    gain = rate(results).difference("first", "second") if checks else None
    return gain, len(deals) - distinct


class _StoredPast:
    def __init__(self, run: Run) -> None:
        self._run = run

    def rounds(self) -> list[Round]:
        return self._run.rounds()

    def save_round(self, drawn: Round) -> None:
        raise AssertionError("only a planner with a time limit saves a round")

    def discard_rounds_after(self, number: int) -> None:
        raise AssertionError("only a knockout draws its rounds again")

    def voided(self) -> tuple[()]:
        return ()

    def outcomes(self, round: int | None = None) -> Iterable[Outcome]:
        return self._run.outcomes(round)


def stored_tuning(run: Run) -> Tuning:
    """Of a run that may not be finished. The search is worked out again from its matches."""
    settings = run.settings
    field = Field.of(settings, run.playing)
    planner = TunePlanner(field, options_of(settings), _StoredPast(run))
    if not planner.follow(run.outcomes_of_deal) and run.is_finished:
        raise InputError(
            f"{run.folder} lacks deals that this tdarena's search would have played. Open it with "
            "the version that made it, or repeat its tune command to play them."
        )
    return tuning_of(planner)
