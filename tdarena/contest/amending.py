"""An appeal that is upheld: a match is played again or its deal is voided.

It needs no tournament file. The game, the limits and the versions are those that the run keeps.
"""

import contextlib
from collections.abc import AsyncIterator, Collection, Iterator
from pathlib import Path

from tdarena.config.played import tournament_as_played
from tdarena.core.records import AT_START, MatchRecord, Outcome
from tdarena.formats.draws.head_to_head import HeadToHead
from tdarena.formats.registry import planner_of
from tdarena.replays.faults import log_faults
from tdarena.runner.active_run import ActiveRun, Machines
from tdarena.runner.admission import Admission
from tdarena.runner.plans import Plans, planner_for
from tdarena.runner.runner import Runner
from tdarena.runner.watcher import Watcher
from tdarena.store.amendments import Amendment
from tdarena.store.run import Run
from tdarena.store.writer import AlreadyRunning, RunWriter, sole_runner
from tdarena.support.errors import InputError
from tdarena.support.text import quoted_lines


async def amend(
    folder: Path, number: int, is_void: bool, reason: str, machines: Machines, watcher: Watcher
) -> None:
    """The amendment is stored whole or not at all."""
    with Run(folder) as read:  # a refusal leaves the folder as it was
        _appealed(read, number)
    with _turn_to_amend(read) as is_being_played, RunWriter(read.folder) as run:
        old, was_finished = _appealed(run, number), run.is_finished
        plan, record = old.plan, None
        if is_void:
            of_deal = run.outcomes_of_deal(plan.deal)
            if is_being_played and len(of_deal) < plan.rotations:
                raise InputError(
                    f"The deal of match {number} is not whole, and the league may be playing the "
                    "rest. Give the command again in a moment, or once it has stopped."
                )
            of_table = [outcome for outcome in of_deal if set(outcome.plan.bots) == set(plan.bots)]
            amendment = Amendment("void", number, reason, of_table)
        else:
            async with _playing(run, set(plan.bots), machines._replace(jobs=1), watcher) as runner:
                record = await runner.play_again(plan)
            _check_all_started(old, record)
            amendment = Amendment("replay", number, reason, [old], record.outcome)
        run.amend(amendment, record, [HeadToHead.note])
        log_faults(run.folder, [record.outcome] if record else [])
        if plan.round:
            await _settle_rounds(run, was_finished, machines, watcher)


@contextlib.contextmanager
def _turn_to_amend(run: Run) -> Iterator[bool]:
    """Gives whether a league is playing on meanwhile. No other run may be."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(sole_runner(run.folder))
            is_being_played = False
        except AlreadyRunning:
            if not run.settings.is_league:
                raise
            is_being_played = True
        yield is_being_played


def _appealed(run: Run, number: int) -> Outcome:
    if not run.settings.is_contest:
        raise InputError(
            f"{run.folder} is no tournament between bots, so its results cannot be amended. Give "
            "its command again, with another --out."
        )
    try:
        return run.record(number).outcome
    except InputError:
        set_aside = (earlier.matches for earlier in run.amendments() if earlier.kind != "replay")
        if any(number in matches for matches in set_aside):
            raise InputError(
                f"Match {number} has been set aside by an amendment already."
            ) from None
        raise


def _check_all_started(old: Outcome, record: MatchRecord) -> None:
    """One that started then and does not now has lost something on this machine since."""
    absent = {fault.seat for fault in old.faults if fault.move == AT_START}
    for fault in record.outcome.faults:
        if fault.move == AT_START and fault.seat not in absent:
            said = quoted_lines(fault.output.splitlines())
            raise InputError(
                f"Nothing is amended, since {old.plan.bots[fault.seat]} does not start now: it "
                f"{fault.detail}. Put back what it needs, or use --void.{said}"
            )


async def _settle_rounds(
    run: RunWriter, was_finished: bool, machines: Machines, watcher: Watcher
) -> None:
    """Score the tables anew. A knockout may then need extra deals, or other later rounds."""
    plans = Plans(planner_for(run, planner_of(run.settings)), run)
    try:
        await plans.fill(1)
        if not was_finished:
            return  # what is left to play is for the run's own command
        if not plans.are_done:
            watcher.say("That changes the bracket, so it is played on from there.")
            async with _playing(run, run.playing, machines, watcher) as runner:
                await runner.play()
    except InputError as error:
        raise InputError(
            f"The amendment is stored, but the bracket is not finished: {error} Then run its "
            "tournament file again."
        ) from None
    run.finish()


@contextlib.asynccontextmanager
async def _playing(
    run: RunWriter, names: Collection[str], machines: Machines, watcher: Watcher
) -> AsyncIterator[Runner]:
    """A runner for which these bots are ready, each as the version that played."""
    with Admission(tournament_as_played(run, names), run.folder, watcher) as admission:
        played_as = {entry.name: entry.fingerprint or "" for entry in run.entries}
        versions = []
        for version in admission.read_field():
            if version.fingerprint != played_as[version.name]:
                version = admission.resume(version, played_as[version.name])
            if version.fingerprint != played_as[version.name]:
                raise InputError(
                    f"{version.name} has changed since it played, and {run.folder} does not hold "
                    "that version. Put it back as it was."
                )
            versions.append(version)
        await admission.admit_field(versions)
        for name, error in admission.unplayable.items():
            raise InputError(f"{name} cannot play now: {error.in_full}")
        planner = planner_for(run, planner_of(run.settings))
        async with ActiveRun(run, admission).playing(planner, machines) as runner:
            yield runner
