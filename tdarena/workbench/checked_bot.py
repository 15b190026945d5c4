"""What `check` is to try: a bot of one's own, or an entry as a competition would take it."""

import dataclasses
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from tdarena.config.contest_terms import as_offered_here
from tdarena.config.file import read_contest
from tdarena.config.flags import tournament_of
from tdarena.config.options import TermOptions
from tdarena.config.tournament import Tournament
from tdarena.games.registry import BUILT_IN
from tdarena.layouts.files import COMPILED, OTHER_LANGUAGES, is_program
from tdarena.layouts.kits import kit_in_the_way
from tdarena.protocols.registry import CODECS
from tdarena.submissions.file_names import stem_of
from tdarena.submissions.hand_ins import tidy
from tdarena.submissions.members import archive_suffix
from tdarena.submissions.search import NOT_TAKEN
from tdarena.submissions.submission import Submission, take_in
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem
from tdarena.versions.bot import Bot
from tdarena.versions.copies import scratch_folder
from tdarena.versions.specs import from_command_line, split_name
from tdarena.versions.unplayable import Unplayable

#: Files that cannot be run as they are.
_ONLY_AS_ENTRIES = (*COMPILED, *NOT_TAKEN, *OTHER_LANGUAGES, ".pdf", ".txt")


def to_check(
    word: str,
    games: Sequence[str],
    contest: Path | None,
    options: TermOptions,
    warn: Callable[[str], None],
) -> tuple[Bot | Submission, list[Tournament]]:
    """The bot that `word` names, and the terms on which it is tried at each game."""
    if contest:
        terms, takes_entries = read_contest(contest, options)
        terms = as_offered_here(terms)
        for warning in terms.warnings:
            warn(warning)
        return _bot(word, is_entry=takes_entries), [terms]
    bot = _bot(word, is_entry=False)
    if archive_suffix(bot.path.name) if isinstance(bot, Submission) else not bot.is_trusted:
        # As a run would, since it may well be a stranger's.
        options = dataclasses.replace(options, isolation=options.isolation or "sandbox")
    if isinstance(bot, Bot) and bot.kind == "folder" and (problem := _passed_over(bot)):
        warn(f"A contest would refuse this folder: {problem}")
    if isinstance(bot, Bot) and (only := CODECS[bot.protocol].only_game):
        games = games or [only]
    if isinstance(bot, Bot) and bot.protocol == "text" and not games:
        raise InputError("A text bot plays no built-in game. Name its game with --game.")
    return bot, [tournament_of(game, options) for game in games or BUILT_IN]


def _passed_over(bot: Bot) -> Problem | None:
    folder = Path(bot.folder)
    return kit_in_the_way(folder) if (folder / "bot.toml").is_file() else None


def is_mistyped(bot: Bot | Submission) -> bool:
    """Whether a bot that cannot start is a path that is not there."""
    if isinstance(bot, Submission):
        return False
    return bot.kind == "command" and len(bot.run) == 1 and not Path(bot.run[0]).exists()


def _bot(word: str, *, is_entry: bool) -> Bot | Submission:
    """`is_entry`: any path is one. Otherwise only a path that could not be a bot of one's own."""
    name, spec = split_name(word)
    path = Path(os.path.abspath(os.path.expanduser(spec)))
    if not (spec and os.path.exists(path)):
        return from_command_line([word], single=1)[0]
    path = path.parent if path.name == "bot.toml" else path
    entry = Submission(name or tidy(path.name if path.is_dir() else stem_of(path.name)), path)
    is_packed = archive_suffix(path.name) or path.suffix.lower() in _ONLY_AS_ENTRIES
    if is_entry or (path.is_file() and is_packed and not is_program(path)):
        return entry
    try:
        return from_command_line([word], single=1)[0]
    except Unplayable:
        return entry


def account_of(entry: Submission) -> list[str]:
    """What a competition takes from it, and how it runs that. Raises `Unplayable`."""
    with scratch_folder() as scratch:
        return take_in(entry, scratch / "entry").account[1:]
