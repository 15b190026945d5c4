"""Which measure stored runs are rated by."""

import contextlib
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from tdarena.core.measure import Measure
from tdarena.core.settings import RateBy
from tdarena.games.registry import load_game
from tdarena.store.run import Run
from tdarena.support.errors import ArenaError, InputError


def measure_of(runs: Sequence[Run], rate_by: RateBy | None = None) -> Measure:
    """`rate_by`, or else the one that they all have."""
    first, *others = measures = list(map(_own_measure, runs))
    for run, measure in zip(runs[1:], others, strict=True):
        if not rate_by and measure.rate_by != first.rate_by:
            raise InputError(
                f"{runs[0].folder} is rated by {first.rate_by} and {run.folder} by "
                f"{measure.rate_by}. Choose one with --rate-by."
            )
    for run in runs if rate_by == "score" else ():
        if run.settings.adjudicate:
            raise InputError(
                f"{run.folder} cannot be rated by score, since an adjudicated match has no final "
                "score. Leave out --rate-by, or play it again with no adjudication."
            )
    named = (measure.worst_score for measure in measures if measure.worst_score is not None)
    return replace(first, rate_by=rate_by or first.rate_by, worst_score=min(named, default=None))


def _own_measure(run: Run) -> Measure:
    settings, measure = run.settings, Measure.of(run.settings)
    # Of the games that were stored with no measure, only OpenSpiel's can be played for score.
    if settings.rate_by or not settings.game.startswith("openspiel:"):
        return measure
    with contextlib.suppress(ArenaError, msgspec.ValidationError):
        game = load_game(settings.game)
        rules = msgspec.convert(settings.rules, game.rules_type)
        worst = game.worst_score(rules, settings.players)
        return replace(measure, rate_by=game.played_for_under(rules), worst_score=worst)
    return replace(measure, rate_by="score" if _scores_say_more_than_places(run) else "place")


def _scores_say_more_than_places(run: Run) -> bool:
    """For a game that cannot be loaded, as when OpenSpiel is not installed."""
    scores_of: dict[tuple[int, ...], tuple[float, ...]] = {}
    whole = (outcome for outcome in run.outcomes() if not (outcome.faults or outcome.capped))
    return any(scores_of.setdefault(it.places, it.scores) != it.scores for it in whole)
