"""One call of `run` on a league: take in what has changed, place it, and play on as asked."""

import math
from collections.abc import Callable
from pathlib import Path

import trio

from tdarena.contest.changes import Sightings, due, sightings_of, still_written
from tdarena.contest.intake import VersionIntake
from tdarena.contest.pacing import Chore
from tdarena.contest.polling import News, Reread, keep_looking
from tdarena.contest.terms import LeagueTerms
from tdarena.core.settings import seed_hash
from tdarena.formats.league import League
from tdarena.ratings.saved_counts import save_counts
from tdarena.runner.active_run import ActiveRun, Machines
from tdarena.runner.runner import Runner
from tdarena.support.errors import ArenaError, InputError
from tdarena.support.nurseries import background
from tdarena.support.text import counted

_PUBLISH_SECONDS = 3
_COUNT_SECONDS = 120


class LeagueCall:
    def __init__(
        self,
        active: ActiveRun,
        terms: LeagueTerms,
        reread: Reread,
        publish: Callable[[], Path] | None,
    ) -> None:
        self._active = active
        self._watcher = active.watcher
        self._terms = terms
        self._reread = reread
        self._publish = publish
        #: Entrants that have changed and come to rest, but are not taken in yet.
        self._news: News = {}
        self._woken = trio.Event()
        self._is_time_up = False

    async def play(self, machines: Machines) -> None:
        active = self._active
        async with active.opened() as run:
            self._run, self._intake = run, VersionIntake(active, run)
            now = sightings_of(active.tournament.entrants, self._intake.foreign)
            if run.is_finished:
                self._refuse_more(now)
                return await self._conclude()
            self._announce()
            if not self._terms.watch:
                await self._intake.take_in(self._at_rest(now))
            self._league = League(active.field, active.options, run)
            async with active.playing(run, self._league, machines) as runner:
                await self._seat_versions()
                self._note_matches_owed()
                async with background() as chores:
                    chores.start_soon(self._keep_counts)
                    if self._publish:
                        await chores.start(self._keep_publishing, self._publish)
                    if self._terms.watch:
                        looking = active, self._intake, self._reread, now, self._hear
                        chores.start_soon(keep_looking, *looking)
                        await self._watch(runner, chores)
                    else:
                        await self._place_and_play_on(runner, chores)
            if self._terms.close:
                run.finish()
            await self._conclude()
            # Last of all: until the results are out, the call may be interrupted and made again.
            self._league.end_call()

    async def _conclude(self) -> None:
        await trio.to_thread.run_sync(save_counts, self._run.folder)
        if self._publish:
            await trio.to_thread.run_sync(self._publish)
        await trio.to_thread.run_sync(self._watcher.conclude, abandon_on_cancel=True)

    def _announce(self) -> None:
        settings, entrants = self._active.settings, self._active.tournament.entrants
        self._watcher.say(
            f"{settings.name}: a league of {settings.game_name} among "
            f"{counted(len(entrants), 'entrant')}, at {settings.players} seats."
        )
        self._watcher.say(f"Run: {self._run.folder}")
        self._watcher.say(f"Seed hash: {seed_hash(settings.seed)}")

    def _refuse_more(self, now: Sightings) -> None:
        changed = self._intake.changed({**self._intake.taken, **now})
        if changed or (self._terms.plays_on and not self._terms.close):
            what = f"takes no change to {', '.join(changed)}" if changed else "plays no more"
            cure = "Undo that to write its site or grades again, or begin" if changed else "Begin"
            raise InputError(
                f"{self._run.folder} is closed and its seed is known, so it {what}. {cure} another "
                "league with --out."
            )

    def _at_rest(self, now: Sightings) -> News:
        for warning in still_written(self._intake.taken, now, now):
            self._watcher.warn(warning)
        return due(self._intake.taken, now, now)

    async def _seat_versions(self) -> None:
        bots = await self._intake.fill_pool()
        self._league.change_bots(bots)
        if len(bots) < 2 and not self._terms.watch:
            broken = (it for it in self._run.entries if it.status == "unplayable")
            said = "".join(f"\n\n{entry.name}: {entry.reason}" for entry in broken)
            raise InputError(
                f"Fewer than two versions can play. Mend those that cannot, or add others.{said}"
            )

    def _note_matches_owed(self) -> None:
        if not self._league.begin_call(self._terms.max_matches):
            self._watcher.say(
                "The last call was interrupted, so this one finishes its --max-matches in place "
                "of any of its own. --max-matches 0 drops them."
            )

    async def _place_and_play_on(self, runner: Runner, chores: trio.Nursery) -> None:
        self._league.goal = "placed"
        await runner.play()
        is_timed = self._terms.max_minutes and self._league.owed is None
        self._league.goal = "endless" if is_timed else "owed"
        chores.start_soon(self._keep_time)
        await runner.play()

    async def _watch(self, runner: Runner, chores: trio.Nursery) -> None:
        chores.start_soon(self._keep_time)
        while not self._is_time_up:
            self._league.goal, stored = "settled", self._run.count()
            await runner.play()
            if not self._woken.is_set() and self._run.count() > stored:
                self._watcher.say("Nothing is left to learn. Waiting for new versions.")
            while not self._woken.is_set():
                await runner.idle()
            news, self._news = self._news, {}
            if news and not self._is_time_up:
                await self._intake.take_in(news)
                await self._seat_versions()
            self._news, self._woken = {}, trio.Event()

    def _stop_playing(self) -> None:
        """Let the deals that are under way finish, and begin no more."""
        self._league.goal = "nothing"
        self._league.cut_batch_short()
        self._woken.set()

    async def _keep_time(self) -> None:
        minutes = self._terms.max_minutes
        await trio.sleep(math.inf if minutes is None else 60 * minutes)
        self._is_time_up = True
        self._stop_playing()

    async def _keep_counts(self) -> None:
        while True:
            await trio.sleep(_COUNT_SECONDS)
            await trio.to_thread.run_sync(save_counts, self._run.folder)

    def _hear(self, news: News) -> None:
        if not self._woken.is_set():
            self._news = news
            self._stop_playing()

    async def _keep_publishing(
        self, publish: Callable[[], Path], task_status: trio.TaskStatus[None]
    ) -> None:
        """A site that cannot be written stops the call at its start, but not in mid-contest."""
        shown, publishing = self._run.changes, Chore(_PUBLISH_SECONDS)
        self._watcher.say(f"Site: {await trio.to_thread.run_sync(publish)}")
        task_status.started()
        trouble = None
        while True:
            await publishing.pause()
            changes = self._run.changes
            if changes == shown:
                continue
            try:
                await publishing.do(publish)
                shown, trouble = changes, None
            except (ArenaError, OSError) as error:
                if trouble != (trouble := str(error)):
                    self._watcher.warn(f"The league plays on, but its site is stale: {error}")
