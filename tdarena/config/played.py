"""A bot as it played in a run, whatever has become of its folder since."""

import contextlib
from collections.abc import Collection
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tdarena.config.tournament import Surroundings, Tournament
from tdarena.games.registry import load_game, source_of
from tdarena.replays.stored_game import game_as_played
from tdarena.store.run import Entry, Run
from tdarena.submissions.submission import Submission
from tdarena.support.errors import ArenaError, InputError
from tdarena.versions import stored
from tdarena.versions.bot import Bot
from tdarena.versions.version import read_version


def as_it_played(
    entry: Entry, run: Path, foreign: Collection[str]
) -> tuple[Bot | Submission, bool]:
    """The bot, and whether its folder has changed, so that it is the run's copy that plays.

    A run of format 1 kept no versions, so there the caller must check the fingerprint.
    """
    bot = msgspec.convert(entry.described, Bot)
    kept = stored.kept_in_run(run.absolute(), entry.name, entry.fingerprint or "")
    if not kept and entry.entrant and bot.kind != "builtin":
        raise InputError(f"{run} has lost the files of {entry.name}. Restore its versions folder.")
    if not kept or bot.kind == "builtin":
        return Submission(bot.name, Path(bot.submitted_as)) if bot.submitted_as else bot, False
    if not bot.is_trusted or bot.commit or entry.entrant:
        return kept, False
    # In its own folder it still has whatever it reads from around that, which a copy lacks.
    with contextlib.suppress(InputError):
        if read_version(bot, foreign).fingerprint == entry.fingerprint:
            return bot, False
    return kept, True


def tournament_as_played(run: Run, names: Collection[str]) -> Tournament:
    """On the run's terms, among these of its versions. It needs no tournament file."""
    around = Surroundings.of(run)
    foreign = around.foreign(run.folder)
    entries = (entry for entry in run.entries if entry.name in names)
    spec = game_as_played(run)
    return Tournament(
        settings=replace(run.settings, game=spec),
        game=load_game(spec, run.settings.rules_version),
        entrants=[as_it_played(entry, run.folder, foreign)[0] for entry in entries],
        shares_libraries=True,  # as they did when they played
        sandbox=around.sandbox,
        private=tuple(map(Path, around.private)),
    )


def current_versions(run: Run) -> list[Entry]:
    """Each entrant's version that plays, or would if the entrant were not disqualified."""
    if not run.settings.is_contest:
        raise InputError(f"{run.folder} is no tournament or league, and has no entrants.")
    return [
        entry
        for entry in run.entries
        if entry.status in ("playing", "disqualified") and not entry.reason
        if entry.is_current or not run.settings.is_league
    ]


def tournament_to_show(run: Run, names: Collection[str]) -> Tournament:
    """The same, with the game's original while that is unchanged, since its viewer lies there."""
    tournament = tournament_as_played(run, names)
    with contextlib.suppress(ArenaError):
        if source_of(run.settings.game).digest() == run.settings.game_hash:
            return replace(tournament, settings=run.settings)
    return tournament
