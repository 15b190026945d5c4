"""From what one entrant handed in to a bot."""

import os
import re
import shlex
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.layouts import is_program
from tdarena.layouts.layout import Unclear, listed
from tdarena.layouts.sources import libraries_asked_for
from tdarena.submissions import archives
from tdarena.submissions.anonymity import without_names, without_source
from tdarena.submissions.members import Refused, archive_suffix
from tdarena.submissions.search import Root, Search
from tdarena.support.errors import InputError
from tdarena.support.text import one_line, printable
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
    problem: str = ""
    #: If it plays under a roster's name: the words of its entrant's real name and number.
    private: tuple[str, ...] | None = None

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

    def refusal(self, reason: str, unpacked: Path, log: str = "") -> "UnplayableEntry":
        """`unpacked` is a folder that holds its files."""
        public = without_source(reason)
        if self.private is not None:
            names = (name for _, *within in os.walk(unpacked) for name in chain(*within))
            public = without_names(public, names, self.private)
        return UnplayableEntry(self.name, public, reason, log)


class UnplayableEntry(Unplayable):
    """Its `reason` may be published, so what is private in that is left to its `log`."""

    def __init__(self, bot: str, public: str, in_full: str, output: str) -> None:
        super().__init__(bot, public, log=output if public == in_full else f"{in_full}\n{output}")
        self.in_full = in_full
        #: What its build said.
        self.output = output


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
            raise Refused(submission.problem)
        with handling_files_of(name):
            staging.mkdir()
            budget, top = archives.Budget(), staging / "0"
            nested = _unpack(submission, top, budget)
            search = Search(staging, budget)
            root = search.the_root(top, nested)
            bot = in_folder(root.folder, _keys(root), place="")
            _restore_run_bits(bot)
            lacks = (root.layout and root.layout.lacks) or libraries_asked_for(root.folder)
            account = _account(submission, root, search, bot)
    except (Refused, Unclear, InputError) as error:
        reason = error.reason if isinstance(error, Unplayable) else str(error).lstrip(": ")
        reason = re.sub(rf"{re.escape(str(staging))}/\d+/", "", reason)
        raise submission.refusal(reason, staging) from None
    bot = replace(bot, name=name, submitted_as=printable(str(submission.path)))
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


def _keys(root: Root) -> BotKeys:
    archives.refuse_links_out_of(root.folder)
    if root.layout:
        return BotKeys(run=root.layout.run, build=root.layout.build or None)
    toml = root.folder / "bot.toml"
    if toml.is_file() and toml.stat().st_size > _MOST_TOML_KB << 10:
        raise Refused(f"its bot.toml is over {_MOST_TOML_KB} KB. Put data in a file.")
    return folder_keys(root.folder, shown_as="bot.toml")


def _restore_run_bits(bot: Bot) -> None:
    for path in copies.everything_in(Path(bot.folder)):
        if not path.is_symlink() and is_program(path):
            os.chmod(path, 0o755)


def _account(submission: Submission, root: Root, search: Search, bot: Bot) -> list[str]:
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
