"""Opening a run, new or stored: checking that it may go on, and admitting its bots."""

import contextlib
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.config.tournament import Surroundings, Tournament
from tdarena.formats.planner import Field
from tdarena.formats.registry import options_of, planner_of
from tdarena.process.tree import HAS_FAIR_CLOCK, WALL_CLOCK
from tdarena.runner import changes
from tdarena.runner.active_run import ActiveRun
from tdarena.runner.admission import Admission
from tdarena.runner.entrants import enrol, roll_call
from tdarena.runner.renaming import take_new_names
from tdarena.runner.seeded import inherit_rulings, with_field_as_begun
from tdarena.runner.starts import check_book
from tdarena.runner.watcher import Watcher
from tdarena.store import database
from tdarena.store.file_system import NETWORK_WARNING, file_system_of, is_network
from tdarena.store.run import Run
from tdarena.store.writer import LOCK, RunWriter, sole_runner
from tdarena.support.errors import InputError, check_is_bot
from tdarena.versions import copies
from tdarena.versions.bot import Bot


class Schedule(NamedTuple):
    #: The matches of the whole run, as far as that is known.
    planned: int = 0
    #: The bots whose stored matches are played again.
    redo: Sequence[str] = ()


@contextlib.asynccontextmanager
async def open_run(
    tournament: Tournament, folder: Path, watcher: Watcher, redo: Sequence[str] = ()
) -> AsyncIterator[ActiveRun]:
    """A league opens with no bot admitted, since its versions join as they are needed."""
    with contextlib.ExitStack() as stack:
        is_new = not (folder.is_dir() and any(folder.iterdir()))
        stack.enter_context(sole_runner(folder))
        stack.callback(_tidy_up, folder, is_new)
        run = stack.enter_context(RunWriter(folder)) if (folder / database.FILE).exists() else None
        tournament = as_resumed(tournament, run)
        if run and tournament.settings.is_contest:
            take_new_names(run, tournament, watcher)
            inherit_rulings(tournament, run)
            tournament = _without_disqualified(tournament, run, watcher)
        settings = tournament.settings
        admission = stack.enter_context(Admission(tournament, folder, watcher))
        if settings.is_league:
            _warn_before_play(admission)
            schedule, entries = Schedule(), run.entries if run else []
        else:
            schedule = await admit_field(admission, run, redo)
            entries = admission.entries(run.entries if run else [])
        run = run or stack.enter_context(RunWriter.create(folder, settings))
        for warning in changes.met_before_apart(run, settings):
            watcher.warn(warning)
        if not (settings.is_league and run.is_finished and run.has_begun):
            entries = [entry for entry in entries if entry.entrant or not settings.is_league]
            run.begin(settings, entries, *schedule)
        if settings.is_contest:
            enrol(run, roll_call(run, tournament))
        admission.begin()
        run.save_note(Surroundings.note, tournament.surroundings)
        yield ActiveRun(run, admission)


def _without_disqualified(tournament: Tournament, run: Run, watcher: Watcher) -> Tournament:
    """They play no more, as if they had withdrawn. A run that is over stands as it was played."""
    if tournament.settings.is_league:
        return tournament
    out = [it for it in run.contest.disqualified() if not (run.is_finished and it in run.playing)]
    for name in out:
        watcher.warn(f"{name} is disqualified, and plays no more.")
    return replace(tournament, entrants=[it for it in tournament.entrants if it.name not in out])


def _tidy_up(folder: Path, is_new: bool) -> None:
    """Leave nothing behind of a run that never began."""
    if not (folder / database.FILE).exists():
        (folder / LOCK).unlink(missing_ok=True)
        if is_new:
            copies.remove(folder / "game")
            with contextlib.suppress(OSError):
                folder.rmdir()


def as_resumed(tournament: Tournament, run: Run | None) -> Tournament:
    """With the stored seed in place of a drawn one. Raises if `run` cannot go on under it."""
    tournament = changes.with_fit_game(tournament, run)
    if not run:
        check_book(tournament, run)
        return tournament
    tournament, then = with_field_as_begun(tournament, run), run.settings
    now = tournament.settings_after(then) if run.has_begun else tournament.settings.continuing(then)
    if now.secret and (then.secret or not tournament.wants_secret):
        now = replace(now, seed=then.seed, secret=then.secret)
    if run.has_begun:
        changes.check_settings(run, now)
    # The file of a bot that has withdrawn stays none of the others'.
    before = {entry.name: entry.described.get("alternatives", ()) for entry in run.entries}
    entrants = [
        replace(bot, alternatives=tuple(dict.fromkeys((*before[bot.name], *bot.alternatives))))
        if isinstance(bot, Bot) and bot.name in before
        else bot
        for bot in tournament.entrants
    ]
    check_book(tournament := replace(tournament, settings=now, entrants=entrants), run)
    return tournament


async def admit_field(admission: Admission, run: Run | None, redo: Sequence[str]) -> Schedule:
    """Admit the tournament's bots, unless `run` cannot go on with them. It is only read."""
    tournament, watcher = admission.tournament, admission.watcher
    names = [entrant.name for entrant in tournament.entrants]
    for name in redo:
        check_is_bot(name, names, "--redo")
    versions, played = admission.read_field(), run if run and run.has_begun else None
    if played:
        known = {it.name: it.fingerprint for it in played.entries if it.name not in redo}
        for index, version in enumerate(versions):
            if (played_as := known.get(version.name)) and played.has_played(version.name):
                versions[index] = admission.resume(version, played_as)
        fingerprints = {version.name: version.fingerprint for version in versions}
        if tournament.redoes_changed:
            changed = changes.changed_bots(played, fingerprints)
            redo = [*redo, *changed]
            watcher.say(f"Changed since playing: {', '.join(changed) or 'none'}.")
        changes.check_bots(played, fingerprints, redo)
    _warn_before_play(admission)
    await admission.admit_field(versions)
    settings, unplayable = tournament.settings, admission.unplayable.values()
    planner, field = planner_of(settings), Field.of(settings, admission.programs)
    if settings.kind == "tournament" and (lacking := options_of(settings).lacking(field)):
        said = "".join(f"\n\n{error}" for error in unplayable)
        raise InputError(f"{lacking} can play. Mend those that cannot, or add others.{said}")
    if played:
        changes.check_field(played, field.bots, unplayable, redo)
        for name in (name for name in played.playing if name not in names):
            if name in played.contest.disqualified():
                continue
            watcher.warn(f"{name} has withdrawn, so its matches leave the standings.")
    planned = planner.count(field, options_of(settings), played.rounds() if played else [])
    for version in admission.versions:
        if tournament.seeded_as.get(version.name, version.fingerprint) != version.fingerprint:
            watcher.warn(f"{version.name} has changed since the run that seeded it.")
    return Schedule(planned, redo)


def _warn_before_play(admission: Admission) -> None:
    for warning in (*_machine_warnings(admission), *admission.tournament.warnings):
        admission.watcher.warn(warning)


def _machine_warnings(admission: Admission) -> Iterator[str]:
    if sys.platform == "linux" and not HAS_FAIR_CLOCK:
        yield WALL_CLOCK
    if is_network(kind := file_system_of(admission.folder)):
        yield NETWORK_WARNING.format(admission.folder, kind)
    if sandbox := admission.builder.sandbox:
        yield from sandbox.warnings
