"""Giving each hand-in its verdict: it is built and tried, and then accepted or refused.

Nothing is stored of a hand-in until its verdict is, in one transaction with its version. So one
that a kill interrupts still waits, and is judged from the start.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import trio
from msgspec.structs import replace

from tdarena.build.boundary import NotItself
from tdarena.contest.readiness import Readiness
from tdarena.process.cores import usable_cores
from tdarena.runner.active_run import ActiveRun
from tdarena.store import logs
from tdarena.store.contest import HandIn
from tdarena.store.contest_writer import writing_record
from tdarena.store.register import unread, version_with
from tdarena.store.run import Entry
from tdarena.submissions.submission import Submission
from tdarena.support.problems import Problem
from tdarena.support.text import quoted_lines
from tdarena.versions import copies, stored
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import Unplayable

_MOST_LINES = 10
#: Judged at once beyond one for each core, so that slow builds do not hold up the others.
_SPARE_TURNS = 2


@dataclass
class _Case:
    hand_in: HandIn
    entry: Entry
    #: Set if it has yet to show that it can play.
    bot: Bot | None = None
    #: What was taken from it.
    account: str = ""
    failure: Unplayable | None = None


class Judge:
    def __init__(self, active: ActiveRun, readiness: Readiness, *, is_watching: bool) -> None:
        self._run, self._record = active.run, active.run.contest
        self._admission, self._watcher = active.admission, active.admission.watcher
        self._readiness = readiness
        self._is_watching = is_watching
        #: The entrants whose hand-ins are being judged. Each one's go in order.
        self._busy: set[str] = set()
        self._turns = trio.CapacityLimiter(usable_cores() + _SPARE_TURNS)
        self._one_is_done = trio.Event()
        self._takes_turns = True

    async def judge_all(self, *, retries: bool = False) -> None:
        """Judge all that wait now, together, so that the order of their versions is fixed.

        With `retries`, what is refused and still lies there is tried again, since the machine may
        have been why.
        """
        self._takes_turns = False
        while self._busy:
            await self._one_is_done.wait()
        left = self._record.waiting() + (self._to_try_again() if retries else [])
        while left:
            firsts = {hand_in.entrant: hand_in for hand_in in reversed(left)}
            group = [hand_in for hand_in in left if firsts[hand_in.entrant] is hand_in]
            left = [hand_in for hand_in in left if firsts[hand_in.entrant] is not hand_in]
            await self._judge(group)
        self._takes_turns = True

    def _to_try_again(self) -> list[HandIn]:
        present = {it.id for it in self._record.entrants() if not it.has_withdrawn}
        last = (own[-1] for id, own in self._record.hand_ins_by_entrant().items() if id in present)
        return [it for it in last if it.state == "refused" and it.way == "found" and it.fingerprint]

    def begin_waiting(self, tasks: trio.Nursery) -> None:
        """Judge each entrant's next hand-in in a task of its own."""

        async def judge(hand_in: HandIn) -> None:
            try:
                async with self._turns:
                    await self._judge([hand_in])
            finally:
                self._busy.remove(hand_in.entrant)
                self._one_is_done.set()
                self._one_is_done = trio.Event()

        for hand_in in self._record.waiting() if self._takes_turns else ():
            if hand_in.entrant not in self._busy:
                self._busy.add(hand_in.entrant)
                tasks.start_soon(judge, hand_in)

    async def _judge(self, hand_ins: Sequence[HandIn]) -> None:
        cases = []
        for hand_in in hand_ins:
            await trio.lowlevel.checkpoint()
            cases.append(self._open(hand_in))
        names = {case.entry.name for case in cases if case.bot}
        self._readiness.on_trial |= names
        await self._try([case for case in cases if case.bot])
        before = {entry.name: entry for entry in self._run.entries if not entry.reason}
        with writing_record(self._run.folder) as record:
            for case in cases:
                failure = case.failure
                entry = replace(case.entry, reason=failure.reason if failure else "")
                refusal = failure.in_full if failure else ""
                record.give_verdict(case.hand_in.receipt, entry, refusal, self._log(case))
        self._run.refresh()
        self._readiness.on_trial -= names
        for case in cases:
            self._readiness.sitting_out.discard(case.entry.name)
            stored.forget_in_run(self._run.folder, case.hand_in.receipt, case.hand_in.fingerprint)
            self._tell(case, before.get(case.entry.name))

    def _open(self, hand_in: HandIn) -> _Case:
        """Find the version that it is, and let the run hold its files."""
        folder, name = self._run.folder, self._record.entrant_with_id(hand_in.entrant).name
        try:
            bot, fingerprint, account = self._read(hand_in, name)
        except Unplayable as error:
            logs.write_build_log(folder, (entry := unread(name, error.reason)).name, error.for_log)
            return _Case(hand_in, entry, failure=error)
        entry = version_with(self._run.entries, name, fingerprint, bot.description() if bot else {})
        if bot:
            bot = stored.note_in_run(folder, replace(bot, name=entry.name, place=""), fingerprint)
        if entry in self._run.entries and not entry.reason:
            return _Case(hand_in, entry, account=account)
        if not (bot := bot or stored.kept_in_run(folder, entry.name, fingerprint)):
            return _Case(hand_in, entry, failure=Unplayable(name, "its files have been lost."))
        copies.remove(logs.bot_folder(folder, entry.name))  # a killed call may have left one
        return _Case(hand_in, entry, bot, account)

    def _read(self, hand_in: HandIn, name: str) -> tuple[Bot | None, str, str]:
        """Its bot, unless that is a version already; its fingerprint; and what was taken."""
        folder = self._run.folder
        if hand_in.way == "found" and not hand_in.fingerprint:
            in_full = self._record.log_of(hand_in.receipt)
            problem = Problem("hand-in", hand_in.reason, in_full)
            raise Unplayable(name, problem)  # it was held when it was found to be unreadable
        if hand_in.way != "upload":
            bot = stored.kept_in_run(folder, hand_in.receipt, hand_in.fingerprint)
            account = self._record.log_of(hand_in.receipt).partition("\n\n")[0]
            return bot, hand_in.fingerprint, account
        path = self._record.folder_of(hand_in.receipt).absolute() / hand_in.origin
        version = self._admission.read(Submission(name, path))
        stored.hold_files(folder, version.stored)
        return version.stored, version.fingerprint, "\n".join(self._admission.taken[name].account)

    async def _try(self, cases: Sequence[_Case]) -> None:
        with_match = [case.entry.name for case in cases if self._needs_match(case)]
        while left := {case.entry.name: case for case in cases if not case.failure}:
            kept = [(case.entry, case.bot) for case in left.values() if case.bot]
            try:
                for name, error in (await self._readiness.start(kept, with_match)).items():
                    left[name].failure = error
                return
            except NotItself as error:
                if not (case := left.get(error.bot)):
                    raise
                if not (self._is_watching or self._run.current_of(case.entry.owner)):
                    with writing_record(self._run.folder) as record:
                        record.forget(case.hand_in.receipt)
                    raise
                case.failure = error.as_unplayable()
                logs.write_build_log(self._run.folder, error.bot, case.failure.for_log)
                self._readiness.retire(error.bot)

    def _needs_match(self, case: _Case) -> bool:
        """One of the organiser's own bots need only start, unless it would replace another."""
        replaces = self._run.settings.plays_only_latest and self._run.current_of(case.entry.owner)
        return bool(replaces or (case.bot and not case.bot.is_trusted))

    def _log(self, case: _Case) -> str:
        """The account is first, and has no empty line."""
        program = self._admission.programs.get(case.entry.name) if case.bot else None
        said = case.failure.log if case.failure else program.log if program else ""
        return f"{case.account}\n\n{said}".rstrip()

    def _tell(self, case: _Case, before: Entry | None) -> None:
        entry, current = case.entry, self._run.current_of(case.entry.owner)
        if case.failure:
            tell_refusal(self._watcher.warn, entry, case.failure, current)
        elif not (before and before.is_current):
            self._watcher.say(f"{'Back to' if before else 'New version'}: {entry.name}")


def tell_refusal(
    warn: Callable[[str], None], entry: Entry, error: Unplayable, current: Entry | None
) -> None:
    rest = f" {current.name} plays on." if current else ""
    said = quoted_lines(error.log.splitlines()[-_MOST_LINES:])
    warn(f"{entry.name} cannot play: {error.in_full}{rest}{said}")
