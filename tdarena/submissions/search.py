"""Finding the one program in an entry, through its wrapper folders and inner archives."""

import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PurePath
from typing import NamedTuple

from tdarena.layouts import layout_of
from tdarena.layouts.files import files_in, files_under
from tdarena.layouts.layout import Layout, several_programs
from tdarena.layouts.mains import Candidates, is_named_main
from tdarena.layouts.naming import file_names
from tdarena.layouts.sources import package_layout
from tdarena.process.launch import file_hash
from tdarena.submissions import archives
from tdarena.submissions.editors import mend_sources
from tdarena.submissions.members import archive_suffix
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem

#: Archives that Python cannot read, and programs for Windows.
NOT_TAKEN = (".gz", ".bz2", ".xz", ".zst", ".rar", ".7z", ".exe")

_SOURCE_FOLDERS = ("src", "source", "sources")
_SIDE_FOLDER = re.compile(r"tests?|docs?|tools|scripts|node_modules", re.IGNORECASE)
_OLD_FOLDER = re.compile(
    r"(?:^|[/_ .-])(?:old(?:er)?|backups?|bak|previous|unused)(?:[_ .\d-][^/]*)?/", re.IGNORECASE
)
_DOCUMENT = re.compile(
    r"(readme|licen[cs]e|notes|report).*|.*\.(pdf|docx?|odt|rtf|md|html|pptx?)", re.IGNORECASE
)


class Root(NamedTuple):
    """A folder that holds a program."""

    folder: Path
    #: The way to it from the top of the entry, such as `final.zip/mybot/`.
    way: str
    #: None for a folder with a bot.toml, and for one with a `problem`.
    layout: Layout | None = None
    problem: Problem | None = None

    @property
    def main(self) -> str:
        return self.way + (self.layout.main if self.layout else "" if self.problem else "bot.toml")


def is_document(name: str) -> bool:
    return bool(_DOCUMENT.fullmatch(name))


class ProgramSearch:
    """Inner archives are opened only where there is no program, since a bot may have data so."""

    def __init__(self, scratch: Path, budget: archives.Budget) -> None:
        self._scratch = scratch
        self._budget = budget
        self._numbers = count(1)
        #: Every file that was seen, with the way to it.
        self.files: dict[Path, str] = {}
        self.mended: list[str] = []

    def the_root(self, top: Path, nested: int) -> Root:
        """`top` came out of `nested` archives. Raises `InputError`."""
        roots = _distinct(self._in_fresh(top, "", nested))
        if not roots:
            raise InputError(self._nothing_found())
        if len(roots) > 1:
            raise several_programs([root.main for root in roots])
        if roots[0].problem:
            raise InputError(roots[0].problem)
        self._refuse_old_copy(roots[0])
        return roots[0]

    def _refuse_old_copy(self, root: Root) -> None:
        """Beside a folder called `old` may lie the real entry, in a form that we missed."""
        outside = (way for path, way in self.files.items() if not path.is_relative_to(root.folder))
        others = [way for way in outside if not is_document(Path(way).name)]
        if others and _OLD_FOLDER.search(root.way):
            wording = "its only program, {}, looks like an old copy, and there is none in {}."
            names = file_names([root.main]), file_names(others)
            cure = "Hand in the one that is to play, at the top."
            raise InputError(Problem.of("layout", wording, *names, cure=cure))

    def _in_fresh(self, folder: Path, way: str, nested: int) -> list[Root]:
        archives.refuse_links_out_of(folder)
        self.mended += mend_sources(folder)
        self.files |= {path: f"{way}{path.relative_to(folder)}" for path in files_under(folder)}
        return self._in(folder, way, nested)

    def _in(self, folder: Path, way: str, nested: int) -> list[Root]:
        if (folder / "bot.toml").exists():
            return [Root(folder, way)]
        try:
            layout = layout_of(folder)
        except InputError as error:
            return [Root(folder, way, problem=error.problem)]
        here = [Root(folder, way, layout)] if layout else []
        if layout and not _is_doubtful(folder, layout):
            return here
        inner = [path for path in sorted(folder.iterdir()) if _is_real_folder(path)]
        sides = [path for path in inner if _SIDE_FOLDER.fullmatch(path.name)]
        roots = [*self._below([path for path in inner if path not in sides], way, nested)]
        roots += self._in_archives(folder, way, nested)
        if here or roots:
            unread = (path for path in files_in(folder) if path.suffix.lower() in (".rar", ".7z"))
            if names := [f"{way}{path.name}" for path in unread if not is_document(path.name)]:
                raise several_programs([*(root.main for root in here + roots), *names])
        return here + roots or [*self._below(sides, way, nested)]

    def _below(self, folders: list[Path], way: str, nested: int) -> Iterator[Root]:
        for folder in folders:
            for root in self._in(folder, f"{way}{folder.name}/", nested):
                is_sources = root.folder == folder and folder.name.lower() in _SOURCE_FOLDERS
                if is_sources and root.layout and _has_data_beside(folder):
                    yield Root(folder.parent, way, layout_of(folder.parent, folder.name))
                elif root.folder == folder and (package := package_layout(folder, root.layout)):
                    yield Root(folder.parent, way, package)
                else:
                    yield root

    def _in_archives(self, folder: Path, way: str, nested: int) -> Iterator[Root]:
        files = [path for path in files_in(folder) if not path.is_symlink()]
        for archive in (path for path in files if archive_suffix(path.name)):
            if nested >= archives.MOST_NESTED:
                wording = f"it has archives within archives more than {archives.MOST_NESTED} deep."
                raise InputError(Problem.of("hand-in", wording, cure="Hand in one zip."))
            target = self._scratch / str(next(self._numbers))
            archives.unpack(archive, target, self._budget)
            roots = self._in_fresh(target, f"{way}{archive.name}/", nested + 1)
            if roots:
                self.files.pop(archive, None)
            for root in roots:
                self._bring_along([path for path in files if not archive_suffix(path.name)], root)
                yield root

    def _bring_along(self, files: list[Path], root: Root) -> None:
        """Data that was handed in beside an archive belongs to the bot in it."""
        for path in files:
            goal = root.folder / path.name
            if path in self.files and not (is_document(path.name) or os.path.lexists(goal)):
                self.files[path.rename(goal)] = self.files.pop(path)

    def _nothing_found(self) -> Problem:
        holders = {str(parent) for way in self.files.values() for parent in PurePath(way).parents}
        names = [way for way in self.files.values() if way not in holders]
        if not names:
            return Problem.of("layout", "it is empty.", cure="Hand in the bot's sources.")
        for name in names:
            if name.lower().endswith(NOT_TAKEN) and not archive_suffix(name):
                wording = f"a {Path(name).suffix} file is not taken ({{}})."
                cure = "Hand in a zip of sources."
                return Problem.of("hand-in", wording, file_names([name]), cure=cure)
        cure = (
            "Hand in a bot.toml, a project, or a main file such as bot.py, bot.js, bot.c, bot.cpp, "
            "bot.rs or Bot.java."
        )
        return Problem.of("layout", "it holds no program, only {}.", file_names(names), cure=cure)


def _is_real_folder(path: Path) -> bool:
    return path.name[0] != "." and path.is_dir() and not path.is_symlink()


def _is_doubtful(folder: Path, layout: Layout) -> bool:
    """A lone script that shows no sign of reading input may be a tool, with the bot below it."""
    main = folder / layout.main
    return not (is_named_main(main) or Candidates(files_in(folder)).reads_input(main))


def _has_data_beside(sources: Path) -> bool:
    others = (path for path in sources.parent.iterdir() if path != sources and path.name[0] != ".")
    return any(not (is_document(path.name) or _SIDE_FOLDER.fullmatch(path.name)) for path in others)


def _distinct(roots: list[Root]) -> list[Root]:
    """A folder and a zip of that folder are one program."""
    if len(roots) < 2:
        return roots
    by_content: dict[object, Root] = {}
    for root in roots:
        files = (path for path in root.folder.rglob("*") if path.is_file())
        content = frozenset((path.relative_to(root.folder), file_hash(path)) for path in files)
        by_content.setdefault((content, root.layout and root.layout.main), root)
    return list(by_content.values())
