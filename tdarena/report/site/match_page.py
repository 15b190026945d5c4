"""The page of one match, and the files that drawing a match needs."""

from typing import Any

from tdarena.core.records import MatchRecord
from tdarena.core.replay import Mismatch
from tdarena.replays.stored_game import blame_game, setup_of
from tdarena.report.publisher import File
from tdarena.report.site.frames import ReplayEncoder, find_viewer
from tdarena.report.site.pages import Pages, static
from tdarena.report.site.privacy import Censor
from tdarena.store.run import Run


def drawing_files(viewer: bytes | None) -> list[File]:
    """What drawing.html loads. `viewer` is the game's own script."""
    own = [("static/viewer.js", viewer)] if viewer else map(static, ("boards.js", "plain.js"))
    return [*map(static, ("board.css", "drawing.js", "moves.js", "match.js")), *own]


def player_files(viewer: bytes | None) -> list[File]:
    """What theatre.html loads, beyond the files of every page."""
    return [*drawing_files(viewer), *map(static, ("player.css", "course.js", "player.js"))]


def seat_files(run: Run) -> list[File]:
    return player_files(find_viewer(setup_of(run).game, run.settings))


def seat_page(
    pages: Pages,
    path: str,
    run: Run,
    record: MatchRecord,
    seat: int,
    censor: Censor,
    template: str = "theatre.html",
    **values: Any,
) -> File:
    """A match with nothing in its page but what one seat saw. Raises `Mismatch`."""
    setup = setup_of(run)
    has_viewer = bool(find_viewer(setup.game, run.settings))
    try:
        encoder = ReplayEncoder(setup, run.settings.seed, censor, has_viewer=has_viewer)
        replay = encoder.encode(record, seat=seat)
    except Mismatch as mismatch:
        blame_game(run, record.outcome.plan.number, mismatch)
        raise
    own = {"settings": run.settings, "censor": censor, "logs": True, "is_live": False}
    own |= {"replay": replay, "viewer": has_viewer}
    return pages.page(path, template, **(own | values))
