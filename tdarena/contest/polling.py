"""Looking, again and again, for entrants that have changed."""

import time
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.contest.changes import Sighting, Sightings, due, sightings_of, still_written
from tdarena.contest.intake import VersionIntake
from tdarena.contest.pacing import Chore
from tdarena.runner.active_run import ActiveRun
from tdarena.support.errors import InputError

#: An entry must stay the same for this long to be taken in.
_LOOK_SECONDS = 2
_FETCH_SECONDS = 60

#: Gives the tournament as it is now, fetching its repositories if told to.
Reread = Callable[[bool], Tournament]
News = dict[str, Sighting | None]


async def keep_looking(
    active: ActiveRun,
    intake: VersionIntake,
    reread: Reread,
    before: Sightings,
    found: Callable[[News], None],
) -> None:
    """Tell `found` of those that have changed and come to rest, until they are taken in."""
    fetched_at, told = time.monotonic(), set(active.tournament.warnings)
    looking = Chore(_LOOK_SECONDS)

    def look(fetches: bool) -> tuple[Sightings, list[str]]:
        try:
            tournament = reread(fetches)
            now = sightings_of(tournament.entrants, intake.foreign)
        except (InputError, OSError) as error:
            return before, [f"No change is taken in until this is mended: {error}"]
        return now, [*tournament.warnings, *_other_settings(active.tournament, tournament)]

    while True:
        await looking.pause()
        if fetches := time.monotonic() - fetched_at > _FETCH_SECONDS:
            fetched_at = time.monotonic()
        now, warnings = await looking.do(partial(look, fetches), may_abandon=True)
        for warning in (*warnings, *still_written(intake.taken, before, now)):
            if warning not in told:
                told.add(warning)
                active.watcher.warn(warning)
        if news := due(intake.taken, before, now):
            found(news)
        before = now


def _other_settings(then: Tournament, now: Tournament) -> list[str]:
    is_same = replace(now.settings, seed=then.settings.seed) == then.settings
    return [] if is_same else ["The settings have changed. They count from the next call."]
