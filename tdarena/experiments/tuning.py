"""What a run of `tune` found."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from tdarena.core.measure import Measure
from tdarena.core.records import Outcome, Round
from tdarena.core.settings import RateBy, team_of_seats
from tdarena.experiments.lead import Leads, rounded_down
from tdarena.formats.draws.faults import Faulted
from tdarena.formats.planner import Field
from tdarena.formats.registry import options_of
from tdarena.formats.tune import Duel, TunePlanner
from tdarena.ratings.measures import measure_of
from tdarena.stats.normalized import DealScale, Estimate
from tdarena.stats.ranges import Number
from tdarena.stats.ratings import Interval, rate
from tdarena.stats.repeats import Repeats, course_of
from tdarena.stats.results import Results
from tdarena.store.run import Run
from tdarena.support.errors import InputError

#: How much a param matters is told by the values that lose at most this much Elo. By score it is
#: normalised Elo, which is put in the game's units and rounded.
_TOLERANCE = 10
_UNMEASURED = Leads(None, None)


class TunedParam(Struct):
    name: str
    range: tuple[Number, Number]
    start: Number | None
    best: Number
    #: By the search's fit: its part of the measured gain, and the values near enough to `best`.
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
    #: The measure of `lead`, and that of the search, its `params` and its `tolerance`.
    rate_by: RateBy
    searched_by: RateBy
    #: Of the best params over the start, in the check.
    lead: Leads
    #: How much the `good` values of a param may lose.
    tolerance: float
    is_unchanged: bool
    #: Whether no deal of the search told two sets of params apart.
    is_level: bool
    #: The first fault of each set of params in each deal: in the search, and in the check.
    faults: list[Faulted]
    best_faults: list[Faulted]
    start_faults: list[Faulted]
    #: Under a bank these are lost games, and no faults. The bot's in all, and those of the best
    #: params and of the start in the check.
    time_losses: int
    checked_time_losses: tuple[int, int]
    is_best_short_of_time: bool
    #: Deals that are left out for a rival's fault, and checks that repeat an earlier one.
    rival_faults: int
    repeats: int

    @property
    def best(self) -> dict[str, Number]:
        return {param.name: param.best for param in self.params}

    @property
    def gain(self) -> Interval | Estimate | None:
        return self.lead.measured

    @property
    def is_best_fit(self) -> bool:
        return not (self.best_faults or self.is_best_short_of_time)

    @property
    def is_gain(self) -> bool:
        return bool(self.gain and (self.gain.low or 0) > 0 and self.is_best_fit)


def tuning_of(planner: TunePlanner, measure: Measure | None = None) -> Tuning:
    """`measure` judges the check, in place of that by which the search went."""
    if measure is None or measure.rate_by == planner.measure.rate_by:
        measure = planner.measure
    measure = measure.knowing(outcome for duel in planner.checks for outcome in duel.outcomes)
    checks = [duel for duel in planner.checks if not duel.rival_faulted]
    has_chance, is_by_score = planner.field.has_chance, measure.is_by_score
    courses = [None if has_chance else course_of(duel.outcomes) for duel in checks]
    repeats = Repeats()
    for course in courses:
        repeats.add(course)
    elo, score = _elo_gain(checks, courses, team_of_seats(planner.field.teams)), None
    if is_by_score and checks:
        leads = Counter(duel.lead(measure) for duel in checks)
        # The search had four times the deals in which to show how large a rare loss can be.
        furthest = max(planner.search.furthest, *map(abs, leads))
        scale = DealScale(len(planner.field.teams), is_by_score)
        score = scale.lead(leads, repeats.design_effect, furthest)
    if planner.is_unchanged:
        elo, score = Interval(0.0, 0.0, 0.0), Estimate(0.0, 0.0, 0.0) if is_by_score else None
    lead, searched_by = Leads(elo, score), planner.measure.rate_by
    tolerance = float(f"{_TOLERANCE * planner.search.unit:.1g}")
    on_time, in_check = planner.faults.losses_on_time, planner.check_faults.losses_on_time
    return Tuning(
        bot=planner.options.bot,
        against=planner.options.against,
        seed=planner.field.seed,
        params=_params(planner, lead if measure.rate_by == searched_by else _UNMEASURED, tolerance),
        searched=planner.searched,
        checked=len(planner.checks),
        rate_by=measure.rate_by,
        searched_by=searched_by,
        lead=lead,
        tolerance=tolerance,
        is_unchanged=planner.is_unchanged,
        is_level=0 < planner.level == planner.searched and not planner.rival_faults,
        faults=planner.faulted,
        best_faults=[it for duel in planner.checks if (it := duel.faults[0])],
        start_faults=[it for duel in planner.checks if (it := duel.faults[1])],
        time_losses=on_time["first"] + on_time["second"],
        checked_time_losses=(in_check["first"], in_check["second"]),
        is_best_short_of_time=planner.is_best_short_of_time,
        rival_faults=planner.rival_faults,
        repeats=repeats.count,
    )


def _params(planner: TunePlanner, lead: Leads, tolerance: float) -> list[TunedParam]:
    search, params = planner.search, []
    gains = search.gains(search.best()) * search.unit
    least, most = search.within(tolerance / search.unit)
    for index, it in enumerate(planner.options.ranges):
        course = [(deals, values[it.name]) for deals, values in planner.course]
        best = course[-1][1]
        good, safe = (
            (it.value_at(float(low[index])), it.value_at(float(high[index])))
            for low, high in ((least, most), (search.low, search.high))
        )
        # The fit knows nothing of a start that the search could not try.
        was_tried = it.start is not None and safe[0] <= it.start <= safe[1]
        gain = max(0.0, float(gains[index])) if was_tried else None
        good = min(good[0], best), max(good[1], best)
        params.append(
            TunedParam(it.name, (it.low, it.high), it.start, best, gain, good, safe, course)
        )
    _share_out(lead, params)
    return params


def _share_out(lead: Leads, params: Sequence[TunedParam]) -> None:
    """Scale the fit's gains to the measured one. Far from the best point they are only guesses."""
    whole, fitted = lead.measured, sum(param.gain or 0 for param in params)
    factor = round(whole[0], lead.digits + 1) / fitted if whole and fitted else 0.0
    if any(param.gain is None for param in params):
        factor = min(factor, 1.0)  # the rest is of those that the fit cannot speak for
    for param in params:
        if param.gain is not None:
            param.gain = rounded_down(param.gain * factor, lead.digits + 1) if whole else None


def _elo_gain(
    checks: Sequence[Duel], courses: Sequence[int | None], teams: Sequence[int]
) -> Interval | None:
    """A deal with the course of another adds nothing."""
    first: dict[object, int] = {}
    deals = [
        first.setdefault(object() if course is None else course, number)
        for number, course in enumerate(courses)
    ]
    results = Results()
    for deal, duel in zip(deals, checks, strict=True):
        for outcome in duel.outcomes:
            results.add(deal, outcome.plan.bots, outcome.places, teams, len(first) / len(deals))
    return rate(results).difference("first", "second") if checks else None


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


def stored_tuning(run: Run, rate_by: RateBy | None = None) -> Tuning:
    """Of a run that may not be finished. The search is worked out again from its matches."""
    settings = run.settings
    field = Field.of(settings, run.playing)
    planner = TunePlanner(field, options_of(settings), _StoredPast(run))
    if not planner.follow(run.outcomes_of_deal) and run.is_finished:
        raise InputError(
            f"{run.folder} lacks deals that this tdarena's search would have played. Open it with "
            "the version that made it, or repeat its tune command to play them."
        )
    return tuning_of(planner, measure_of([run], rate_by))
