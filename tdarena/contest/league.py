"""One call of `run` on a league: take in what is new, place it, and play on as asked.

Hand-ins are collected and judged beside the play. The field changes only between matches: whoever
has news stops the planner, the deals that are under way finish, and the versions are seated anew.
For new names, settings or a season, the run is closed and opened again.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import trio
from msgspec.structs import replace

from tdarena.build.boundary import NotItself
from tdarena.config.intake import current_entries
from tdarena.config.tournament import Tournament
from tdarena.contest.collecting import Collector, Look
from tdarena.contest.judging import Judge
from tdarena.contest.pacing import PacedWork
from tdarena.contest.polling import Poller, Reread
from tdarena.contest.readiness import Readiness
from tdarena.contest.seasons import begin_asked_season
from tdarena.contest.terms import LeagueTerms
from tdarena.core.settings import seed_hash
from tdarena.formats.league import Goal, League
from tdarena.ratings.saved_counts import save_counts
from tdarena.runner.active_run import ActiveRun, Machines
from tdarena.runner.opening import as_resumed, open_run
from tdarena.runner.plans import planner_for
from tdarena.runner.runner import Runner
from tdarena.runner.watcher import Watcher
from tdarena.store import amendments
from tdarena.store.contest_writer import writing_record
from tdarena.store.run import Run
from tdarena.support.errors import ArenaError, GameError, InputError
from tdarena.support.nurseries import background
from tdarena.support.text import counted, listed

_PUBLISH_SECONDS = 3
_COUNT_SECONDS = 120
_FOLLOW_SECONDS = 0.2
_MEND_SECONDS = 2
#: Writes a folder from the run as it stands, and gives the path to show.
Publish = Callable[[], Path]


@dataclass
class _Call:
    """What lasts when the run is opened again."""

    terms: LeagueTerms
    machines: Machines
    reread: Reread
    #: By their titles.
    publishers: dict[str, Publish]
    #: It has looked at every deadline from its start up to this time.
    kept_until: float = field(default_factory=time.time)
    #: By trio's clock, once that is known.
    ends_at: float | None = None


async def play_league(
    tournament: Tournament,
    folder: Path,
    watcher: Watcher,
    machines: Machines,
    terms: LeagueTerms,
    reread: Reread,
    publish: Publish | None,
    publish_private: Publish | None = None,
) -> None:
    publishers = {"Site": publish, "Private folders": publish_private}
    call = _Call(terms, machines, reread, {title: it for title, it in publishers.items() if it})
    begin_asked_season(tournament, folder, watcher)
    while True:
        async with open_run(tournament, folder, watcher) as active:
            if await _OpenLeague(active, call, tournament).play():
                return
        tournament = await _read_again(reread, folder, watcher)


async def _read_again(reread: Reread, folder: Path, watcher: Watcher) -> Tournament:
    """The file may have been edited once more as the last matches ended. That ends no call."""
    while True:
        try:
            tournament = await trio.to_thread.run_sync(reread, False)
            begin_asked_season(tournament, folder, watcher)
            with Run(folder) as run:
                as_resumed(tournament, run)
        except (InputError, GameError) as error:
            watcher.warn_once(f"The league waits until this is mended: {error}")
            await trio.sleep(_MEND_SECONDS)
        else:
            return tournament


class _OpenLeague:
    def __init__(self, active: ActiveRun, call: _Call, as_read: Tournament) -> None:
        self._active, self._call, self._terms = active, call, call.terms
        self._run, self._record = active.run, active.run.contest
        self._tournament, self._watcher = as_read, active.admission.watcher
        self._readiness = Readiness(active)
        self._collector = Collector(active, self._readiness)
        self._judge = Judge(active, self._readiness, is_watching=call.terms.watch)
        self._league = planner_for(active.run, League)
        self._league.ready = active.admission.programs
        #: The versions that the record let play when they were last seated.
        self._entitled: Sequence[str] = ()
        self._amendments = self._run.note(amendments.COUNT, int)
        self._woken = trio.Event()
        self._is_time_up = self._must_reopen = False
        self._closes = call.terms.close

    async def play(self) -> bool:
        """False if the run is to be opened again."""
        if self._run.is_finished:
            await self._refuse_more()
            await self._conclude()
            return True
        is_closing = self._terms.close and bool(self._run.entries)
        with writing_record(self._run.folder) as record:
            is_served = self._tournament.is_served or record.is_served
            record.change_state(deadline=self._tournament.deadline, is_served=is_served)
            record.review_versions()
        self._run.refresh()
        first = await self._first_look()
        if is_closing:
            await self._refuse_waiting_changes(first)
        self._announce()
        async with background() as tasks:
            call = self._call
            poller = Poller(
                self._active, self._collector, call.reread, first, call.kept_until, self._reopen
            )
            if not is_closing:
                await poller.catch_up()
                tasks.start_soon(poller.keep_deadlines)
            await poller.collect_first()
            if self._terms.watch:
                tasks.start_soon(poller.watch)
            # Nobody waits for a rival's build where hand-ins come through the server.
            if not (is_closing or (is_served and self._terms.watch)):
                await self._judge.judge_all(retries=True)
            async with self._active.playing(self._league, call.machines) as runner:
                await self._play_as_asked(runner, poller, judges=not is_closing)
            call.kept_until = poller.kept_until
        if self._must_reopen:
            return False
        if self._closes:
            self._run.finish()
        await self._conclude()
        # Last of all: until the results are out, the call may be interrupted and made again.
        self._league.end_call()
        return True

    async def _first_look(self) -> Look:
        """A league that begins after its deadline has only the commits' own dates to go by."""
        tournament, deadline = self._tournament, self._tournament.deadline
        is_late = deadline and deadline < self._call.kept_until and self._record.state.began is None
        if is_late and tournament.intake:
            by_dates = tournament.intake._replace(goes_by_dates=True)
            listing = await trio.to_thread.run_sync(current_entries, by_dates, True)
            for warning in listing.warnings:
                self._watcher.warn_once(warning)
            dated = {submission.name: submission for submission in listing.submissions}
            entrants = [dated.get(entrant.name, entrant) for entrant in tournament.entrants]
            tournament = replace(tournament, entrants=entrants)
        return self._collector.look(tournament)

    async def _conclude(self) -> None:
        await trio.to_thread.run_sync(save_counts, self._run.folder)
        for publish in self._call.publishers.values():
            await trio.to_thread.run_sync(publish)
        await trio.to_thread.run_sync(self._watcher.conclude, abandon_on_cancel=True)

    def _announce(self) -> None:
        settings = self._run.settings
        joined = len(self._record.entrants()) if self._record.is_served else 0
        entrants = counted(joined or len(self._tournament.entrants), "entrant")
        what = f"season {settings.season} of a league" if settings.season > 1 else "a league"
        self._watcher.say(
            f"{settings.name}: {what} of {settings.game_name} among {entrants}, at "
            f"{settings.players} seats."
        )
        self._watcher.say(f"Run: {self._run.folder}")
        self._watcher.say(f"Seed hash: {seed_hash(settings.seed)}")

    async def _refuse_more(self) -> None:
        changed = await self._collector.changed(self._collector.look(self._tournament))
        if changed or (self._terms.plays_on and not self._terms.close):
            what = f"takes no change to {', '.join(changed)}" if changed else "plays no more"
            cure = "Undo that to write its site or grades again, or begin" if changed else "Begin"
            raise InputError(
                f"{self._run.folder} is closed and its seed is known, so it {what}. {cure} another "
                "league with --out."
            )

    async def _refuse_waiting_changes(self, now: Look) -> None:
        """A closing call takes nothing in, so that nothing comes first that nobody has seen."""
        folder, names = self._run.folder, self._record.names()
        if changed := await self._collector.changed(now):
            raise InputError(
                f"{listed(changed, 20)} changed since {folder} last took entries in, so it has not "
                "been closed. To take that in, run it once without --close. To leave it out, put "
                "back what was there before."
            )
        if waiting := [*dict.fromkeys(names[it.entrant] for it in self._record.waiting())]:
            raise InputError(
                f"A hand-in of {listed(waiting, 20)} is in time and has not been tried, so "
                f"{folder} has not been closed. Run it once without --close."
            )

    async def _play_as_asked(self, runner: Runner, poller: Poller, *, judges: bool) -> None:
        terms = self._terms
        if len(self._seat_versions()) < 2 and not (terms.watch or self._record.closing):
            broken = (entry for entry in self._run.entries if entry.status == "unplayable")
            said = "".join(f"\n\n{entry.name}: {entry.reason}" for entry in broken)
            raise InputError(
                f"Fewer than two versions can play. Mend those that cannot, or add others.{said}"
            )
        if not self._record.closing:
            self._owe(terms.max_matches)
        async with background() as tasks:
            tasks.start_soon(self._keep_counts)
            for title, publish in self._call.publishers.items():
                await tasks.start(self._keep_publishing, title, publish)
            tasks.start_soon(self._follow_record, tasks, judges)
            if terms.watch:
                tasks.start_soon(self._keep_time)
                await self._watch(runner)
            elif not self._record.closing:
                await self._play_until("placed", runner)
                is_timed = terms.seconds_left and self._league.owed is None
                tasks.start_soon(self._keep_time)
                await self._play_until("endless" if is_timed else "owed", runner)
            if judges and not self._must_reopen:
                await poller.catch_up()  # its time may have ended with the deadline
                await self._judge.judge_all()
            if closing := self._record.closing:
                self._owe(closing.matches if terms.max_matches is None else terms.max_matches)
                await self._play_until("owed", runner)
                self._closes |= not self._is_time_up

    def _owe(self, matches: int | None) -> None:
        if not self._league.begin_call(matches):
            self._watcher.say(
                "The last call was interrupted, so this one finishes its --max-matches. Another "
                "number takes their place, and 0 drops them."
            )

    def _seat_versions(self) -> Sequence[str]:
        self._run.refresh()
        self._entitled = [entry.name for entry in self._readiness.entitled()]
        bots = self._readiness.playable()
        self._league.change_bots(bots, {entry.name: entry.owner for entry in self._run.entries})
        made, self._amendments = self._amendments, self._run.note(amendments.COUNT, int)
        self._league.count_again(self._readiness.ruled_out(), is_amended=made != self._amendments)
        return bots

    @property
    def _must_stop(self) -> bool:
        return self._is_time_up or self._must_reopen

    async def _play_until(self, goal: Goal, runner: Runner) -> None:
        """A version is copied and built only when it is about to play."""
        while not self._must_stop:
            self._woken, self._league.goal = trio.Event(), goal
            self._seat_versions()
            try:
                await runner.play()
                if wanted := self._league.wanted:
                    await self._readiness.admit(wanted)
            except NotItself as error:
                raise self._readiness.bar(error) from None
            is_asked_to_close = goal == "settled" and self._record.closing
            if is_asked_to_close or not (wanted or self._woken.is_set()):
                return

    async def _watch(self, runner: Runner) -> None:
        while not (self._must_stop or self._record.closing):
            stored = self._run.count()
            await self._play_until("settled", runner)
            if not self._woken.is_set() and self._run.count() > stored:
                self._watcher.say("Nothing is left to learn. Waiting for new versions.")
            while not (self._woken.is_set() or self._record.closing):
                await runner.idle()

    def _stop_playing(self) -> None:
        """Let the deals that are under way finish, and begin no more."""
        self._league.goal = "nothing"
        self._league.cut_batch_short()
        self._woken.set()

    def _reopen(self) -> None:
        self._must_reopen = True
        self._stop_playing()

    async def _follow_record(self, tasks: trio.Nursery, judges: bool) -> None:
        """Act on hand-ins, rulings and appeals, whichever process recorded them."""
        seen, closing = None, None
        while True:
            now = self._record.revision, self._run.note(amendments.COUNT, int)
            if seen != (seen := now):
                self._run.refresh()
                if judges:
                    self._judge.begin_waiting(tasks)
                entitled = [entry.name for entry in self._readiness.entitled()]
                is_asked_to_close = closing != (closing := self._record.closing)
                if self._record.state.next_season is not None and not self._terms.close:
                    self._reopen()
                elif entitled != self._entitled or now[1] != self._amendments or is_asked_to_close:
                    self._stop_playing()
            await trio.sleep(_FOLLOW_SECONDS)

    async def _keep_time(self) -> None:
        call, seconds = self._call, self._terms.seconds_left
        if seconds is not None:
            call.ends_at = call.ends_at or trio.current_time() + seconds
            await trio.sleep_until(call.ends_at)
            self._is_time_up = True
            self._stop_playing()

    async def _keep_counts(self) -> None:
        while True:
            await trio.sleep(_COUNT_SECONDS)
            await trio.to_thread.run_sync(save_counts, self._run.folder)

    async def _keep_publishing(
        self, title: str, publish: Publish, task_status: trio.TaskStatus[None]
    ) -> None:
        """A folder that cannot be written stops the call at its start, but not in mid-contest."""
        shown, publishing = self._run.changes, PacedWork(_PUBLISH_SECONDS)
        self._watcher.say(f"{title}: {await trio.to_thread.run_sync(publish)}")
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
                    stale = f"its {title.lower()} cannot be kept fresh"
                    self._watcher.warn(f"The league plays on, but {stale}: {error}")
