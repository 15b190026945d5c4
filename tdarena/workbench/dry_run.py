"""Checking, building and trying everything that a run needs, with nothing kept."""

import contextlib
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tdarena.arena.trial_match import when_in_trial
from tdarena.config.tournament import Tournament
from tdarena.core.records import Fault
from tdarena.runner.admission import Admission
from tdarena.runner.entrants import renames_told, roll_call
from tdarena.runner.opening import admit_field, as_resumed
from tdarena.runner.starts import check_starts, starts_to_check
from tdarena.runner.tournament import announce
from tdarena.runner.watcher import Watcher
from tdarena.store import database
from tdarena.store.register import new_versions, under_name
from tdarena.store.run import Run
from tdarena.submissions.submission import Submission
from tdarena.support.errors import InputError
from tdarena.support.text import counted
from tdarena.versions.copies import scratch_folder
from tdarena.workbench.entry_trials import try_entries

_MOST_LOG_LINES = 10
_UNLESS_HELD = ", but for what the deadline or the freeze holds"
_BEYOND_COUNT = {
    "knockout": "and more if a table is level",
    "league": "at the least, to place every version",
}


class Obstacle(NamedTuple):
    """Why an entrant cannot play."""

    name: str
    reason: str
    #: What its build said, or its last output.
    log: str


class DryRun(NamedTuple):
    folder: Path
    ready: tuple[str, ...]
    unplayable: list[Obstacle]
    #: For each submission: what was taken from it, how it runs and how its trial went.
    entries: dict[str, list[str]]
    #: Of the whole run, why there may be more, and how many the folder holds already.
    matches: int
    beyond_count: str
    stored: int
    warnings: list[str]


async def dry_run(
    tournament: Tournament, folder: Path, watcher: Watcher, redo: Sequence[str] = ()
) -> DryRun:
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        run = stack.enter_context(Run(folder)) if (folder / database.FILE).exists() else None
        tournament = as_resumed(tournament, run)
        is_league = tournament.settings.is_league
        if run and is_league and run.is_finished:
            raise InputError(f"{folder} is closed, and would play nothing. Name a new --out.")
        if book := tournament.settings.book:
            knows_seed = bool(run) or not tournament.settings.secret
            numbers = starts_to_check(tournament, knows_seed=knows_seed)
            watcher.say(
                f"Checking {len(numbers):,} of {counted(book.size, 'start')} in {book.name}."
            )
            await check_starts(tournament, numbers)
        admission = stack.enter_context(Admission(tournament, scratch, watcher))
        renames = roll_call(run, tournament).renames if run else {}
        if renames:
            watcher.say(f"It would rename {renames_told(renames)}.")
        planned = (
            await admit_field(admission, None if is_league or renames else run, redo)
        ).planned
        announce(admission, planned)
        fingerprints = {version.name: version.fingerprint for version in admission.versions}
        if is_league:
            _tell_news(run, renames, fingerprints, watcher)
        taken = admission.taken
        entries = {
            bot.name: list(taken[bot.name].account) if bot.name in taken else [f"from: {bot.shown}"]
            for bot in tournament.entrants
            if isinstance(bot, Submission)
        }
        unbuilt = admission.unplayable.values()
        obstacles = [Obstacle(error.bot, error.in_full, error.log) for error in unbuilt]
        for name in admission.programs if tournament.seeded_as else ():
            entries.setdefault(name, [])
        built = [name for name in admission.programs if name in entries]
        for name, trial in (await try_entries(admission, built)).items():
            if trial.fault:
                lacks = taken[name].lacks if name in taken else ""
                obstacles.append(_faulted(name, trial.fault, lacks, is_league))
            else:
                entries[name].append(f"trial: {counted(len(trial.moves), 'move')}, no fault")
        troubled = {obstacle.name for obstacle in obstacles}
        return DryRun(
            folder,
            tuple(name for name in admission.programs if name not in troubled),
            sorted(obstacles),
            entries,
            planned,
            _BEYOND_COUNT.get(tournament.settings.format, ""),
            run.count() if run else 0,
            watcher.warnings,
        )


def _tell_news(
    run: Run | None, renames: Mapping[str, str], fingerprints: Mapping[str, str], watcher: Watcher
) -> None:
    entries = [under_name(it, renames.get(it.owner, it.owner)) for it in run.entries] if run else []
    if news := new_versions(entries, fingerprints):
        is_shut = run and run.contest.hold("", time.time())
        watcher.say(f"It would take in {', '.join(news)}{_UNLESS_HELD if is_shut else ''}.")


def _faulted(name: str, fault: Fault, lacks: str, is_league: bool) -> Obstacle:
    # Where it has written something, that says more than our guess at a crash.
    hint = lacks if fault.kind == "crash" and (lacks or fault.output) else fault.hint
    reason = f"{when_in_trial(fault)} it {fault.detail}. {hint}".strip()
    last = "\n".join(fault.output.splitlines()[-_MOST_LOG_LINES:])
    outcome = "A run seats it even so, and each fault loses a match."
    return Obstacle(name, f"{reason} {'The league refuses it.' if is_league else outcome}", last)
