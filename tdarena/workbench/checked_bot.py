"""What `check` is to try: a bot of one's own, or an entry as a competition would take it."""

import os
from pathlib import Path

from tdarena.bots.bot import Bot, Unplayable
from tdarena.bots.intake.file_names import stem_of
from tdarena.bots.intake.hand_ins import tidy
from tdarena.bots.intake.members import archive_suffix
from tdarena.bots.intake.search import NOT_TAKEN
from tdarena.bots.layouts import COMPILED
from tdarena.bots.specs import from_command_line, split_name
from tdarena.bots.submissions import Submission, take_in
from tdarena.runner.entrants import scratch_folder


def bot_to_check(word: str, *, is_entry: bool) -> Bot | Submission:
    """`is_entry`: any path is one. Otherwise only a path that could not be a bot of one's own."""
    name, spec = split_name(word)
    path = Path(os.path.abspath(os.path.expanduser(spec)))
    if not (spec and os.path.exists(path)):
        return from_command_line([word])[0]
    path = path.parent if path.name == "bot.toml" else path
    entry = Submission(name or tidy(path.name if path.is_dir() else stem_of(path.name)), path)
    is_packed = archive_suffix(path.name) or path.suffix.lower() in (*COMPILED, *NOT_TAKEN, ".pdf")
    if is_entry or (path.is_file() and is_packed and path.suffix.lower() != ".exe"):
        return entry
    try:
        return from_command_line([word])[0]
    except Unplayable:
        return entry


def account_of(entry: Submission) -> list[str]:
    """What a competition takes from it, and how it runs that. Raises `Unplayable`."""
    with scratch_folder() as scratch:
        return take_in(entry, scratch / "entry").account[1:]
