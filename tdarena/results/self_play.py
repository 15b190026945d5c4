"""The matches of one bot against itself that are no new data."""

from tdarena.planners.self_play import SelfPlay
from tdarena.store.run import Run


def is_self_play(run: Run) -> bool:
    return run.settings.format == SelfPlay.format


def repeated_matches(run: Run) -> set[int]:
    """Those that copy an earlier one move for move, as they can in a game with no chance."""
    if run.settings.has_chance or not is_self_play(run):
        return set()
    first: dict[bytes, int] = {}
    numbered = ((it.plan.number, it.digest) for it in run.outcomes())
    return {number for number, digest in numbered if first.setdefault(digest, number) != number}
