"""One call of `run` on a league: take in what has changed, place it, and play on as asked."""

import math
from collections.abc import Callable
from pathlib import Path

import trio

from tdarena.build.boundary import NotItself
from tdarena.config.tournament import Tournament
from tdarena.contest.changes import EntrantStates, News, due, states_of
from tdarena.contest.intake import VersionIntake
from tdarena.contest.pacing import PacedWork
from tdarena.contest.polling import Reread, poll_entrants
from tdarena.contest.terms import LeagueTerms
from tdarena.core.settings import seed_hash
from tdarena.formats.league import League
from tdarena.ratings.saved_counts import save_counts
from tdarena.runner.active_run import ActiveRun, Machines
from tdarena.runner.opening import open_run
from tdarena.runner.plans import planner_for
from tdarena.runner.runner import Runner
from tdarena.runner.watcher import Watcher
from tdarena.support.errors import ArenaError, InputError
from tdarena.support.nurseries import background
from tdarena.support.text import counted, listed

_PUBLISH_SECONDS = 3
_COUNT_SECONDS = 120


async def play_league(
    tournament: Tournament,
    folder: Path,
    watcher: Watcher,
    machines: Machines,
    terms: LeagueTerms,
    reread: Reread,
    publish: Callable[[], Path] | None,
) -> None:
    async with open_run(tournament, folder, watcher) as active:
        await _LeagueCall(active, terms, publish).play(machines, reread)


class _LeagueCall:
    def __init__(
        self, active: ActiveRun, terms: LeagueTerms, publish: Callable[[], Path] | None
    ) -> None:
        self._active = active
        self._run = active.run
        self._tournament = active.admission.tournament
        self._watcher = active.admission.watcher
        self._terms = terms
        self._publish = publish
        self._intake = VersionIntake(active, is_watching=terms.watch)
        self._league = planner_for(active.run, League)
        self._league.ready = active.admission.programs
        #: Entrants that have changed and come to rest, but are not taken in yet.
        self._news: News = {}
        self._woken = trio.Event()
        self._is_time_up = False

    async def play(self, machines: Machines, reread: Reread) -> None:
        now = states_of(self._tournament.entrants, self._intake.foreign)
        if self._run.is_finished:
            self._refuse_more(now)
            return await self._conclude()
        is_closing = self._terms.close and bool(self._run.entries)
        if is_closing:
            self._refuse_waiting_changes(now)
        self._announce()
        if not self._terms.watch and not is_closing:
            await self._intake.take_in(due(self._intake.taken, now, now, self._watcher.warn))
        async with self._active.playing(self._league, machines) as runner:
            self._seat_versions()
            self._note_matches_owed()
            async with background() as tasks:
                tasks.start_soon(self._keep_counts)
                if self._publish:
                    await tasks.start(self._keep_publishing, self._publish)
                if self._terms.watch:
                    polling = self._active.admission, self._intake, reread, now, self._hear
                    tasks.start_soon(poll_entrants, *polling)
                    await self._watch(runner, tasks)
                else:
                    await self._place_and_play_on(runner, tasks)
        if self._terms.close:
            self._run.finish()
        await self._conclude()
        # Last of all: until the results are out, the call may be interrupted and made again.
        self._league.end_call()

    async def _conclude(self) -> None:
        await trio.to_thread.run_sync(save_counts, self._run.folder)
        if self._publish:
            await trio.to_thread.run_sync(self._publish)
        await trio.to_thread.run_sync(self._watcher.conclude, abandon_on_cancel=True)

    def _announce(self) -> None:
        settings, entrants = self._run.settings, self._tournament.entrants
        self._watcher.say(
            f"{settings.name}: a league of {settings.game_name} among "
            f"{counted(len(entrants), 'entrant')}, at {settings.players} seats."
        )
        self._watcher.say(f"Run: {self._run.folder}")
        self._watcher.say(f"Seed hash: {seed_hash(settings.seed)}")

    def _refuse_more(self, now: EntrantStates) -> None:
        changed = self._intake.changed({**self._intake.taken, **now})
        if changed or (self._terms.plays_on and not self._terms.close):
            what = f"takes no change to {', '.join(changed)}" if changed else "plays no more"
            cure = "Undo that to write its site or grades again, or begin" if changed else "Begin"
            raise InputError(
                f"{self._run.folder} is closed and its seed is known, so it {what}. {cure} another "
                "league with --out."
            )

    def _refuse_waiting_changes(self, now: EntrantStates) -> None:
        """A closing call takes nothing in, since nothing can be taken out afterwards."""
        if changed := self._intake.changed({**self._intake.taken, **now}):
            raise InputError(
                f"{listed(changed, 20)} changed since {self._run.folder} last took entries in, so "
                "it has not been closed. To take that in, run it once without --close. To leave "
                "it out, put back what was there before."
            )
        self._intake.taken |= now

    def _seat_versions(self) -> None:
        bots = self._intake.playable()
        self._league.change_bots(bots, {entry.name: entry.owner for entry in self._run.entries})
        if len(bots) < 2 and not self._terms.watch:
            broken = (entry for entry in self._run.entries if entry.status == "unplayable")
            said = "".join(f"\n\n{entry.name}: {entry.reason}" for entry in broken)
            raise InputError(
                f"Fewer than two versions can play. Mend those that cannot, or add others.{said}"
            )

    def _note_matches_owed(self) -> None:
        if not self._league.begin_call(self._terms.max_matches):
            self._watcher.say(
                "The last call was interrupted, so this one finishes its --max-matches. Another "
                "number takes their place, and 0 drops them."
            )

    async def _play(self, runner: Runner) -> None:
        """A version is copied and built only when it is about to play."""
        try:
            await runner.play()
            while wanted := self._league.wanted:
                await self._intake.admit(wanted)
                self._seat_versions()
                await runner.play()
        except NotItself as error:
            raise self._intake.bar(error) from None

    async def _place_and_play_on(self, runner: Runner, tasks: trio.Nursery) -> None:
        self._league.goal = "placed"
        await self._play(runner)
        is_timed = self._terms.seconds_left and self._league.owed is None
        self._league.goal = "endless" if is_timed else "owed"
        tasks.start_soon(self._keep_time)
        await self._play(runner)

    async def _watch(self, runner: Runner, tasks: trio.Nursery) -> None:
        tasks.start_soon(self._keep_time)
        while not self._is_time_up:
            self._league.goal, stored = "settled", self._run.count()
            await self._play(runner)
            if not self._woken.is_set() and self._run.count() > stored:
                self._watcher.say("Nothing is left to learn. Waiting for new versions.")
            while not self._woken.is_set():
                await runner.idle()
            news, self._news = self._news, {}
            if news and not self._is_time_up:
                await self._intake.take_in(news)
                self._seat_versions()
            self._news, self._woken = {}, trio.Event()

    def _stop_playing(self) -> None:
        """Let the deals that are under way finish, and begin no more."""
        self._league.goal = "nothing"
        self._league.cut_batch_short()
        self._woken.set()

    async def _keep_time(self) -> None:
        seconds = self._terms.seconds_left
        await trio.sleep(math.inf if seconds is None else seconds)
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
        shown, publishing = self._run.changes, PacedWork(_PUBLISH_SECONDS)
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
