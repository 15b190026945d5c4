"""From what one entrant handed in to a bot."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.layouts import is_program
from tdarena.layouts.kits import kit_in_the_way
from tdarena.layouts.sources import libraries_asked_for
from tdarena.submissions import archives
from tdarena.submissions.canvas import refuse_if_superseded, restore_data_names
from tdarena.submissions.members import archive_suffix
from tdarena.submissions.search import ProgramSearch, Root
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem
from tdarena.support.text import listed, one_line, printable
from tdarena.versions import copies
from tdarena.versions.bot import Bot
from tdarena.versions.bot_keys import BotKeys, folder_keys, in_folder
from tdarena.versions.unplayable import Unplayable, handling_files_of

_MOST_TOML_KB = 16


class Submission(NamedTuple):
    name: str
    #: A folder, an archive or a lone file.
    path: Path
    #: If only some of `path` is its own: those paths in it, each with the name that it is to have.
    picks: tuple[tuple[str, str], ...] = ()
    #: Where it came from, for the organiser's eyes alone.
    origin: str = ""
    #: Why it cannot play, if that is known without opening it.
    problem: Problem | None = None
    #: Those of `picks` that Canvas may have renamed, by the names given there, the oldest first.
    uploads: tuple[str, ...] = ()
    #: What it was handed in under, whatever its public name. It tells namesakes apart.
    mark: str = ""
    is_from_git: bool = False

    @property
    def is_trusted(self) -> bool:
        return False

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files and folders that make it up. While these are unchanged, so is it."""
        if self.picks and self.path.is_dir():
            return tuple(self.path / inside for inside, _ in self.picks)
        return (self.path,)

    @property
    def shown(self) -> str:
        return printable(self.origin or self.path.name)


class Taken(NamedTuple):
    submission: Submission
    bot: Bot
    #: What was taken and how it runs, a line each, for the organiser and its entrant alone.
    account: list[str]
    #: The programs that its build needs, if we chose the build.
    tools: tuple[str, ...] = ()
    #: The libraries that it asks for, and the cure: worth saying if it then fails.
    lacks: str = ""
    #: Programs beside the one that its name chose.
    not_run: tuple[str, ...] = ()


def take_in(submission: Submission, staging: Path) -> Taken:
    """Unpack a submission into the new folder `staging`. Raises `Unplayable`."""
    name = submission.name
    try:
        if submission.problem:
            raise InputError(submission.problem)
        with handling_files_of(name):
            staging.mkdir()
            budget, top = archives.Budget(), staging / "0"
            nested = _unpack(submission, top, budget)
            restore_data_names(top, submission.uploads)
            search = ProgramSearch(staging, budget)
            root = search.the_root(top, nested)
            if root.layout and root.folder == top:
                refuse_if_superseded(top, root.layout, submission.uploads)
            bot = _bot_in(root)
            _restore_run_bits(bot)
            lacks = (root.layout and root.layout.lacks) or libraries_asked_for(root.folder)
            account = _account(submission, root, search, bot)
    except InputError as error:
        raise Unplayable(name, error.problem) from None
    bot = replace(bot, name=name, place="", submitted_as=printable(str(submission.path)))
    tools, others = (root.layout.tools, root.layout.others) if root.layout else ((), ())
    return Taken(submission, bot, account, tools, lacks, others)


def _unpack(submission: Submission, top: Path, budget: archives.Budget) -> int:
    """Gives the number of archives of its own that were opened."""
    path, picks = submission.path, dict(submission.picks)
    if path.is_dir():
        archives.copy(path, top, budget, picks or {"": ""})
    elif picks or archive_suffix(path.name):
        archives.unpack(path, top, budget, picks)
        return not picks
    else:
        archives.copy(path.parent, top, budget, {path.name: path.name})
    return 0


def _bot_in(root: Root) -> Bot:
    archives.refuse_links_out_of(root.folder)
    if problem := kit_in_the_way(root.folder, root.layout.main if root.layout else None):
        raise InputError(problem)
    if layout := root.layout:
        keys = BotKeys(run=layout.run, build=layout.build or None)
        return in_folder(root.folder, keys, place=layout.main)
    toml = root.folder / "bot.toml"
    if toml.is_file() and toml.stat().st_size > _MOST_TOML_KB << 10:
        wording = f"its bot.toml is over {_MOST_TOML_KB} KB."
        raise InputError(Problem.of("bot.toml", wording, cure="Put data in a file."))
    try:
        return in_folder(root.folder, folder_keys(root.folder, "bot.toml"), place="bot.toml")
    except InputError as error:
        public = "its bot.toml has a mistake. Its log says which."
        raise InputError(error.problem._replace(kind="bot.toml", public=public)) from None


def _restore_run_bits(bot: Bot) -> None:
    for path in copies.everything_in(Path(bot.folder)):
        if not path.is_symlink() and is_program(path):
            os.chmod(path, 0o755)


def _account(submission: Submission, root: Root, search: ProgramSearch, bot: Bot) -> list[str]:
    own = [path for path in search.files if path.is_relative_to(root.folder)]
    left = [way for path, way in search.files.items() if not path.is_relative_to(root.folder)]
    took = listed([path.relative_to(root.folder) for path in own])
    is_shell = bot.build[:2] == ("sh", "-c")
    build = root.layout and root.layout.build_in_brief
    lines = {
        "from": submission.shown,
        "took": took + (f", in {root.way}" if root.way else ""),
        "left": listed(left),
        "mended": listed(search.mended),
        "build": build or (bot.build[-1] if is_shell else shlex.join(bot.build)),
        "run": shlex.join(bot.run),
        "not run": listed(root.layout.others if root.layout else ()),
    }
    return [f"{title}: {one_line(text, 500)}" for title, text in lines.items() if text]
