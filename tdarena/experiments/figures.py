"""The figures of a finished test."""

import math
from collections.abc import Container

from msgspec.structs import replace

from tdarena.core.settings import Limits
from tdarena.experiments.history import Slowdown, TimeLosses, Trial
from tdarena.experiments.swings import gap_between
from tdarena.formats.sprt import SprtPlanner
from tdarena.store.run import Run

#: A candidate is much slower if its mean move takes this many times the baseline's, and is longer
#: by this many milliseconds or by this share of the limit.
_TIMES_SLOWER, _MS_SLOWER, _SHARE_SLOWER = 2, 10, 0.2


def with_figures(trial: Trial, run: Run, sprt: SprtPlanner, counted: Container[int]) -> Trial:
    """`counted` are the deals that no other bot's fault spoilt."""
    test, design_effect, limits = sprt.test, sprt.repeats.design_effect, run.settings.limits
    if sprt.stop != "faults":
        if gap := gap_between(run, sprt.matchup, counted):
            trial = replace(trial, elo=gap.elo, low=gap.low, high=gap.high)
        if test.scale.is_by_score and (lead := test.scale.lead(test.counts, design_effect)):
            score, low, high = (float(f"{it:.9g}") if math.isfinite(it) else None for it in lead)
            trial = replace(trial, score=score, score_low=low, score_high=high)
        trial = replace(trial, slowdown=_slowdown(sprt, limits))
    if nelo := test.scale.nelo(test.counts, design_effect):
        value, low, high = (round(figure, 2) + 0.0 for figure in nelo)
        trial = replace(trial, nelo=value, nelo_low=low, nelo_high=high)
    ours, theirs = (sprt.faults.losses_on_time[bot] for bot in (sprt.candidate, sprt.baseline))
    on_time = TimeLosses(ours, theirs, sprt.is_short_of_time(sprt.candidate))
    wins, draws, losses = sprt.tally.wins_draws_losses
    return replace(
        trial,
        llr=round(test.llr, 4) + 0.0,
        wins=wins,
        draws=draws,
        losses=losses,
        pentanomial=trial.pentanomial and sprt.tally.pentanomial,
        deals=sprt.deals,
        faults=sprt.faults.of_bot[sprt.candidate] + ours,
        time_losses=on_time if limits.has_bank else None,
    )


def _slowdown(sprt: SprtPlanner, limits: Limits) -> Slowdown | None:
    ours, theirs = (sprt.tally.efforts[bot] for bot in (sprt.candidate, sprt.baseline))
    if not (ours.asked and theirs.asked):
        return None
    now, before = (effort.total_us / effort.asked / 1000 for effort in (ours, theirs))
    # Under a bank, the limit on a move may be next to nothing.
    least = _MS_SLOWER if limits.has_bank else min(_MS_SLOWER, _SHARE_SLOWER * limits.move_ms)
    if now < max(_TIMES_SLOWER * before, before + least):
        return None
    times = (round(ms, 3) for ms in (now, ours.slowest_us / 1000, before))
    move_ms, slowest_ms, baseline_ms = times
    return Slowdown(move_ms, slowest_ms, baseline_ms, limits.move_ms, limits.has_bank)
