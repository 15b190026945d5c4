"""From the file's bots, its folder or download and its repositories into the record.

What is found is copied into the run at once, with its time. So a hand-in that is held can be
admitted later, whatever has become of the folder.
"""

import time
from collections.abc import Mapping
from typing import NamedTuple

import trio
from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.contest.changes import EntrantState, EntrantStates, due, states_of
from tdarena.contest.judging import tell_refusal
from tdarena.contest.readiness import Readiness
from tdarena.runner.active_run import ActiveRun
from tdarena.runner.entrants import enrol, roll_call
from tdarena.store import logs
from tdarena.store.contest import JOINED, Entrant, HandIn
from tdarena.store.contest_writer import RecordWriter, new_receipt, writing_record
from tdarena.store.register import unread
from tdarena.submissions.submission import Submission
from tdarena.support.text import command_line
from tdarena.versions import stored
from tdarena.versions.bot import Bot
from tdarena.versions.cache import digest_of
from tdarena.versions.unplayable import Unplayable
from tdarena.versions.version import Version


class Look(NamedTuple):
    """The tournament file and its entries at one moment."""

    tournament: Tournament
    states: EntrantStates
    time: float


class Renamed(Exception):
    """The roster has new names, which only a league that has stopped playing can take."""


class _Found(NamedTuple):
    hand_in: HandIn
    version: Version | None = None
    #: What was taken from it, or why nothing could be.
    account: str = ""
    #: If it cannot be read.
    error: Unplayable | None = None


class Collector:
    def __init__(self, active: ActiveRun, readiness: Readiness) -> None:
        self._run, self._record = active.run, active.run.contest
        self._admission, self._watcher = active.admission, active.admission.watcher
        self._readiness = readiness
        #: How each entry looked when it was last read in this call.
        self._taken: EntrantStates = {}
        self._entrants: Mapping[str, Entrant] = {}
        self._enrolled: object = None

    def look(self, tournament: Tournament) -> Look:
        """It may be called in a thread."""
        states = states_of(tournament.entrants, self._admission.foreign)
        return Look(tournament, states, time.time())

    async def collect(self, now: Look, before: Look | None = None) -> None:
        """Record what is new, and was the same `before`, with the time at which it was first seen.

        Raises `Renamed`, or `InputError` if it cannot be told whose an entry is.
        """
        self._know(now.tournament)
        before, is_first = before or now, not before
        news = due(self._taken, before.states, now.states, self._watcher.warn_once)
        found = await self._keep_new(news, before.time)
        gone, back = self._gone_and_back(now)
        gone = [entrant for entrant in gone if entrant.name not in before.states]
        state, tournament = self._record.state, now.tournament
        began = before.time if state.began is None else state.began
        changes = {"began": began, "deadline": tournament.deadline}
        if found or gone or back or replace(state, **changes) != state:
            with writing_record(self._run.folder) as record:
                record.change_state(**changes)
                for entrant in (*gone, *back):
                    record.save_entrant(replace(entrant, has_withdrawn=entrant in gone))
                for name, own in found.items():
                    self._add(record, name, own, is_first)
            self._run.refresh()
        self._taken = {name: it for name, it in self._taken.items() if name in now.states}
        for entrant in gone:
            self._watcher.warn(
                f"{entrant.name} has withdrawn. Its matches stay evidence for the rest."
            )

    async def changed(self, now: Look) -> list[str]:
        """The entrants that are not as the league has them, but for what would be held."""
        self._know(now.tournament)
        holds, (gone, back), names = self._record.holds(), self._gone_and_back(now), []
        for name, state in now.states.items():
            await trio.lowlevel.checkpoint()
            hand_in = self._read(name, state, now.time).hand_in
            if not (self._is_as_last(hand_in) or holds.reason(hand_in.entrant, now.time)):
                names.append(name)
        names += [entrant.name for entrant in (*back, *gone)]
        return [name for name in dict.fromkeys(names) if name not in self._record.disqualified()]

    def _know(self, tournament: Tournament) -> None:
        """Enrol whoever is new."""
        bots = tournament.entrants
        claims = tournament.roster_ids, [(it.name, getattr(it, "mark", "")) for it in bots]
        if claims != self._enrolled:
            if (roll := roll_call(self._run, tournament)).renames:
                raise Renamed
            enrol(self._run, roll)
            self._entrants, self._enrolled = roll.present, claims
        self._readiness.ignores = {bot.name: bot.ignore for bot in bots if isinstance(bot, Bot)}

    def _gone_and_back(self, now: Look) -> tuple[list[Entrant], list[Entrant]]:
        """Of those who have a version: whose entry or row of the roster has gone, and returned."""
        owners, uploaders = {entry.owner for entry in self._run.entries}, self._record.uploaders()

        def is_in(entrant: Entrant) -> bool:
            has_row = entrant.mark == JOINED or entrant.name in self._entrants
            return entrant.name in now.states or (has_row and entrant.id in uploaders)

        known = (entrant for entrant in self._record.entrants() if entrant.name in owners)
        changed = [entrant for entrant in known if is_in(entrant) == entrant.has_withdrawn]
        gone = [entrant for entrant in changed if not entrant.has_withdrawn]
        return gone, [entrant for entrant in changed if entrant.has_withdrawn]

    async def _keep_new(self, states: EntrantStates, at: float) -> dict[str, _Found]:
        """By name, those that differ from what was last found of their entrants."""
        found = {}
        for name, state in states.items():
            await trio.lowlevel.checkpoint()
            own = self._read(name, state, at)
            hand_in, is_new = own.hand_in, not self._is_as_last(own.hand_in)
            if own.version and is_new:
                bot = replace(own.version.stored, name=hand_in.receipt)
                stored.keep_in_run(self._run.folder, bot, hand_in.fingerprint)
            elif own.version:
                self._warn_of_other_commit(own.version)
            if EntrantState.of(state.described, self._admission.foreign) != state:
                stored.forget_in_run(self._run.folder, hand_in.receipt, hand_in.fingerprint)
                self._watcher.warn(f"{name} changed as it was read, so it is not taken in yet.")
                continue
            self._taken[name] = state
            if is_new:
                found[name] = own
        return found

    def _read(self, name: str, state: EntrantState, at: float) -> _Found:
        described = state.described
        origin = described.shown if isinstance(described, Submission) else ""
        hand_in = HandIn(new_receipt(), self._entrants[name].id, at, "found", origin)
        try:
            version = self._admission.read(described)
        except Unplayable as error:
            # It has no content to be known by, so it is known by what is wrong with it.
            hand_in = replace(hand_in, sha256=digest_of(error.in_full), reason=error.reason)
            return _Found(hand_in, account=error.in_full, error=error)
        account = self._admission.taken[name].account if isinstance(described, Submission) else ()
        hand_in = replace(hand_in, fingerprint=version.fingerprint)
        return _Found(hand_in, version, "\n".join(account))

    def _is_as_last(self, hand_in: HandIn) -> bool:
        earlier = [it for it in self._record.hand_ins(hand_in.entrant) if it.way == "found"]
        return any(
            last.fingerprint == hand_in.fingerprint and last.sha256 in ("", hand_in.sha256)
            for last in earlier[-1:]
        )

    def _add(self, record: RecordWriter, name: str, found: _Found, is_first: bool) -> None:
        hand_in = record.add_hand_in(found.hand_in, found.account)
        if (error := found.error) and hand_in.state != "held":
            entry = unread(name, error.reason)
            record.give_verdict(hand_in.receipt, entry, error.in_full, "")
            logs.write_build_log(self._run.folder, entry.name, error.for_log)
            tell_refusal(self._watcher.warn, entry, error, self._run.current_of(name))
        elif hand_in.state == "held":
            unseen = " The league was not watching when it came." if is_first else ""
            extend = command_line("tdarena", "contest", "extend", self._run.folder, name)
            self._watcher.warn(
                f"The hand-in of {name} is held. {hand_in.reason}{unseen} To admit it: "
                f"{extend} --until TIME"
            )

    def _warn_of_other_commit(self, found: Version) -> None:
        entry, now = self._run.current_of(found.name), found.described.commit
        then = entry and entry.fingerprint == found.fingerprint and entry.described.get("commit")
        if entry and then and now and then != now and found.described.sources is None:
            self._watcher.warn(
                f"{found.name} has the same files at {now[:10]} as at {then[:10]}, so it is still "
                f"{entry.name}. If files outside its folder matter, name them in sources."
            )
