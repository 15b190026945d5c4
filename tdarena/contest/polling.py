"""Looking for entries that have changed: again and again, and at each deadline."""

import time
from collections.abc import Callable
from functools import partial

import trio
from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.contest.changes import EntrantState
from tdarena.contest.collecting import Collector, Look, Renamed
from tdarena.contest.pacing import PacedWork
from tdarena.core.settings import Settings
from tdarena.runner.active_run import ActiveRun
from tdarena.runner.opening import as_resumed
from tdarena.submissions.submission import Submission
from tdarena.support.errors import GameError, InputError
from tdarena.support.nurseries import plain_nursery

#: An entry must stay the same for this long to be taken in.
_LOOK_SECONDS = 2
_FETCH_SECONDS = 60
_TICK_SECONDS = 0.1
#: A league that wakes later than this after a deadline was not running at it.
_MOST_LATE_SECONDS = 10

#: Gives the tournament as it is now, fetching its repositories if told to.
Reread = Callable[[bool], Tournament]


class Poller:
    def __init__(
        self,
        active: ActiveRun,
        collector: Collector,
        reread: Reread,
        first: Look,
        kept_until: float,
        restart: Callable[[], None],
    ) -> None:
        """`restart` is called when the file has names or settings that the league can take."""
        self._run, self._watcher = active.run, active.admission.watcher
        self._collector, self._reread, self._restart = collector, reread, restart
        self._first = first
        self._is_restarting = False
        #: It has looked at every deadline up to this time.
        self.kept_until = kept_until
        self._at_deadline, self._collecting = trio.Lock(), trio.Lock()

    async def collect_first(self) -> None:
        async with self._collecting:
            await self._collector.collect(self._first)

    async def watch(self) -> None:
        before, looking, fetched_at = self._first, PacedWork(_LOOK_SECONDS), time.monotonic()
        while True:
            await looking.pause()
            if fetches := time.monotonic() - fetched_at > _FETCH_SECONDS:
                fetched_at = time.monotonic()
            now = await looking.do(partial(self._look, fetches), may_abandon=True)
            await self.catch_up()  # or this look could find late what was there in time
            if look := self._told(now):
                await self._collect(look, before)
                self._compare_settings(look.tournament)
                before = look

    async def keep_deadlines(self) -> None:
        while True:
            await trio.sleep(_TICK_SECONDS)
            await self.catch_up()

    async def catch_up(self) -> None:
        """If a deadline has just passed, look and fetch. All that is found is in time."""
        async with self._at_deadline:
            record, now = self._run.contest, time.time()
            moments = [record.deadline, *(it.until for it in record.rulings() if not it.undone)]
            since = max(self.kept_until, now - _MOST_LATE_SECONDS)
            if passed := [moment for moment in moments if moment and since < moment <= now]:
                async with plain_nursery() as nursery:
                    for fetches in (False, True):
                        nursery.start_soon(self._look_at, min(passed), fetches)
            if not self._is_restarting:
                self.kept_until = now

    async def _look_at(self, moment: float, fetches: bool) -> None:
        """At the repositories, or at all else, which must not wait for them."""
        found = await trio.to_thread.run_sync(self._look, fetches, abandon_on_cancel=True)
        if look := self._told(found):
            states = look.states.items()
            own = {name: state for name, state in states if _is_from_git(state) == fetches}
            await self._collect(look, Look(look.tournament, own, moment))

    def _look(self, fetches: bool) -> Look | Exception:
        try:
            return self._collector.look(self._reread(fetches))
        except (InputError, GameError, OSError) as error:
            return error

    def _told(self, look: Look | Exception) -> Look | None:
        if isinstance(look, Exception):
            self._watcher.warn_once(f"No change is taken in until this is mended: {look}")
            return None
        for warning in look.tournament.warnings:
            self._watcher.warn_once(warning)
        return look

    async def _collect(self, now: Look, before: Look) -> None:
        try:
            async with self._collecting:
                await self._collector.collect(now, before)
        except Renamed:
            self._restart_if_it_can(now.tournament)
        except InputError as error:
            self._told(error)

    def _compare_settings(self, now: Tournament) -> None:
        if _comparable(now) != _comparable(self._first.tournament):
            self._restart_if_it_can(now)

    def _restart_if_it_can(self, now: Tournament) -> None:
        try:
            as_resumed(now, self._run)
        except InputError as error:
            self._watcher.warn_once(f"The league plays on as it was. {error}")
        else:
            self._is_restarting = True
            self._restart()


def _is_from_git(state: EntrantState) -> bool:
    return isinstance(state.described, Submission) and state.described.is_from_git


def _comparable(tournament: Tournament) -> Settings:
    """A secret seed is drawn anew at each reading."""
    settings = tournament.settings
    return replace(settings, seed=0) if settings.secret else settings
