"""Looking, again and again, for entrants that have changed."""

import time
from collections.abc import Callable

import trio
from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.errors import InputError
from tdarena.league.changes import Sighting, Sightings, due, sightings_of, still_written
from tdarena.league.intake import VersionIntake
from tdarena.runner.active_run import ActiveRun

#: An entry must stay the same for this long to be taken in.
_LOOK_SECONDS = 2
_FETCH_SECONDS = 60
#: Looking takes at most this share of the time, and so does publishing.
CHORES_SHARE = 0.1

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
    pause: float = _LOOK_SECONDS

    def look(fetches: bool) -> tuple[Sightings, list[str]]:
        try:
            tournament = reread(fetches)
            now = sightings_of(tournament.entrants, intake.foreign)
        except (InputError, OSError) as error:
            return before, [f"No change is taken in until this is mended: {error}"]
        return now, [*tournament.warnings, *_other_settings(active.tournament, tournament)]

    while True:
        await trio.sleep(pause)
        began = time.monotonic()
        if fetches := began - fetched_at > _FETCH_SECONDS:
            fetched_at = began
        now, warnings = await trio.to_thread.run_sync(look, fetches, abandon_on_cancel=True)
        for warning in (*warnings, *still_written(intake.taken, before, now)):
            if warning not in told:
                told.add(warning)
                active.watcher.warn(warning)
        if news := due(intake.taken, before, now):
            found(news)
        before = now
        if not fetches:
            pause = max(_LOOK_SECONDS, (time.monotonic() - began) / CHORES_SHARE)


def _other_settings(then: Tournament, now: Tournament) -> list[str]:
    is_same = replace(now.settings, seed=then.settings.seed) == then.settings
    return [] if is_same else ["The settings have changed. They count from the next call."]
