"""A run's matches, one a line."""

from collections.abc import Iterator

from tdarena.core.records import Outcome
from tdarena.games.game import NORMAL
from tdarena.games.registry import source_of
from tdarena.store.run import Run
from tdarena.support.text import one_line


def match_list(run: Run, bot: str | None, *, lost: bool, faults: bool) -> Iterator[str]:
    """A heading and the matches that fit; nothing if none does."""
    sides = ", then ".join(source_of(run.settings.game).side_names()) or "By seat"
    heading = f"Match    Deal  {sides}: the bot, its place, its score"
    for outcome in run.faulted_outcomes() if faults else run.outcomes():
        if bot is None or _fits(outcome, bot, lost, faults):
            if heading:
                yield heading
                heading = ""
            yield _line(outcome)


def _fits(outcome: Outcome, bot: str, lost: bool, faults: bool) -> bool:
    bots = outcome.plan.bots
    own = [place for name, place in zip(bots, outcome.places, strict=True) if name == bot]
    if not own or (lost and min(own) == 1):
        return False
    return not faults or any(bots[fault.seat] == bot for fault in outcome.faults)


def _line(outcome: Outcome) -> str:
    kinds = {fault.seat: f" {fault.kind}" for fault in outcome.faults}
    seats = (
        f"{bot} #{outcome.places[seat]} ({outcome.scores[seat]}){kinds.get(seat, '')}"
        for seat, bot in enumerate(outcome.plan.bots)
    )
    ending = "" if outcome.ending in ("", NORMAL, "fault") else f"  [{outcome.ending}]"
    start = f"  from {outcome.plan.start.name}" if outcome.plan.start else ""
    return one_line(
        f"{outcome.plan.number:<7}{outcome.plan.deal:>6}  {'  |  '.join(seats)}{ending}{start}"
    )
