"""Looking, again and again, for entrants that have changed."""

import time
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.contest.changes import EntrantStates, News, due, states_of
from tdarena.contest.intake import VersionIntake
from tdarena.contest.pacing import PacedWork
from tdarena.runner.admission import Admission
from tdarena.support.errors import InputError

#: An entry must stay the same for this long to be taken in.
_LOOK_SECONDS = 2
_FETCH_SECONDS = 60

#: Gives the tournament as it is now, fetching its repositories if told to.
Reread = Callable[[bool], Tournament]


async def poll_entrants(
    admission: Admission,
    intake: VersionIntake,
    reread: Reread,
    before: EntrantStates,
    found: Callable[[News], None],
) -> None:
    """Tell `found` of those that have changed and come to rest, until they are taken in."""
    fetched_at = time.monotonic()
    looking = PacedWork(_LOOK_SECONDS)

    def look(fetches: bool) -> tuple[EntrantStates, list[str]]:
        try:
            tournament = reread(fetches)
            now = states_of(tournament.entrants, intake.foreign)
        except (InputError, OSError) as error:
            return before, [f"No change is taken in until this is mended: {error}"]
        return now, [*tournament.warnings, *_other_settings(admission.tournament, tournament)]

    while True:
        await looking.pause()
        if fetches := time.monotonic() - fetched_at > _FETCH_SECONDS:
            fetched_at = time.monotonic()
        now, warnings = await looking.do(partial(look, fetches), may_abandon=True)
        for warning in warnings:
            admission.watcher.warn_once(warning)
        if news := due(intake.taken, before, now, admission.watcher.warn_once):
            found(news)
        before = now


def _other_settings(then: Tournament, now: Tournament) -> list[str]:
    # A league keeps its seed, and its rules if the game has been mended since it began.
    seed, rules_version = then.settings.seed, then.settings.rules_version
    settings = replace(now.settings_after(then.settings), seed=seed, rules_version=rules_version)
    is_same = settings == then.settings
    return [] if is_same else ["The settings have changed. They count from the next call."]
