"""Versions that pin different libraries must not play on the same installed ones."""

import json
import os
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import permutations
from pathlib import Path

from msgspec.structs import replace

from tdarena.build.boundary import NotItself, where_keys_go
from tdarena.support.errors import InputError
from tdarena.support.text import one_line, text_of
from tdarena.versions import copies, libraries, project_files, stored
from tdarena.versions.bot import Bot
from tdarena.versions.bot_keys import BotKeys, folder_keys, in_folder
from tdarena.versions.file_store import FileStore, holds
from tdarena.versions.libraries import NODE_MODULES, is_environment
from tdarena.versions.snapshot import is_within
from tdarena.versions.stored import in_working_tree

#: By file, from the bot's folder, and library: what is asked of it.
Asked = dict[tuple[str, str], str]
_INSTALLS = re.compile(r"\b(pip3?|npm|pnpm|yarn|poetry|pdm|uv) (install|ci|sync)\b")
_BUILDS = {
    "uv.lock": "uv sync --frozen",
    "package-lock.json": "npm ci",
    "yarn.lock": "yarn install",
    "package.json": "npm install",
}


def asked_by(bot: Bot) -> Asked:
    """Of a stored version."""
    if not (snapshot := bot.snapshot):
        return {}
    cached, paths = FileStore.of_cache(), {}
    for name in project_files.above(snapshot.home, snapshot.files):
        digest = snapshot.files[name].content
        places = (it for it in copies.places_of(snapshot, name, cached) if holds(it, digest))
        if snapshot.files[name].has_bytes and (path := next(places, None)):
            paths[os.path.relpath(name, snapshot.home)] = path
    return _read(in_working_tree(bot), paths)


def _read(bot: Bot, paths: Mapping[str, Path]) -> Asked:
    languages = libraries.languages_of(bot) if paths else set()
    return {
        (name, library): wanted
        for name, path in paths.items()
        if project_files.language_of(name) in languages
        for library, wanted in project_files.pins_in(name, text_of(path.read_bytes(), path)).items()
    }


class Pins:
    """What one version asks for, and whether it gets that."""

    def __init__(self, bot: Bot, copy: Path | None) -> None:
        """`bot` is the stored version, and `copy` is built but has been lent nothing."""
        self.bot = bot
        self._today = in_working_tree(bot)
        self.folder = self._today.folder
        #: The languages in which it plays on what is installed today, and is not today's bot.
        self.borrows = {"python", "node"} - _installed_in(copy, bot) if copy else set()

    @cached_property
    def asked(self) -> Asked:
        return asked_by(self.bot)

    @cached_property
    def todays(self) -> Asked:
        names = libraries.project_files_of(self._today)
        return _read(self._today, {name: Path(self.folder, name) for name in names})


def with_todays_install(bot: Bot) -> Bot:
    """A stored version, with today's build if that installs libraries and its own does not.

    So the cure for a changed pin also works for the commits that are older than the cure.
    """
    today = in_working_tree(bot)
    try:
        keys = folder_keys(Path(today.folder)) if bot.kind == "folder" else BotKeys()
        now = in_folder(Path(today.folder), keys, bot.place) if keys.build else today
    except (InputError, OSError):
        return bot
    then, build = " ".join(bot.build).removeprefix("sh -c "), " ".join(now.build)
    if _INSTALLS.search(then) or not _INSTALLS.search(build) or then not in build:
        return bot
    is_python = libraries.is_python(bot.run[0]) and libraries.is_python(now.run[0])
    return replace(bot, build=now.build, run=(now.run[0], *bot.run[1:]) if is_python else bot.run)


def _installed_in(copy: Path, bot: Bot) -> set[str]:
    """The languages for which a copy has libraries of its own, or will get them as it starts."""
    assert bot.snapshot
    folders = [copy / it for it in (Path(bot.snapshot.home), *Path(bot.snapshot.home).parents)]
    environments = [it for at in folders for it in libraries.entries_of(at) if is_environment(it)]
    python = libraries.python_of(stored.in_copy(bot, copy)) or ""
    # A script or a tool may find the environment by itself. A Python that is named must be its.
    is_named = any(is_within(python, str(environment)) for environment in environments)
    is_used = is_named or not libraries.is_python(bot.run[0])
    has_target = any(path for folder in folders for path in folder.glob("*/*.dist-info"))
    has_python = bool(bot.build) and bool((environments and is_used) or has_target)
    if os.path.basename(bot.run[0]) == "uv":
        has_python |= not libraries.environments(in_working_tree(bot))
    has_node = bool(bot.build) and any(libraries.node_packages(it / NODE_MODULES) for it in folders)
    return {name for name, has in (("python", has_python), ("node", has_node)) if has}


def refuse_other_pins(versions: Sequence[Pins], joining: Collection[str]) -> None:
    """Raise if one that borrows today's libraries asks for others, as its rival does not."""
    for ours, theirs in permutations(versions, 2):
        if not ours.borrows or ours.folder != theirs.folder:
            continue
        if ours.bot.name not in joining and theirs.bot.name not in joining:
            continue
        for (name, library), wanted in ours.asked.items():
            is_borrowed = project_files.language_of(name) in ours.borrows
            others = theirs.asked.get((name, library)), ours.todays.get((name, library))
            if is_borrowed and wanted not in others:
                raise _refusal(ours, theirs, name, library)


def _refusal(ours: Pins, theirs: Pins, name: str, library: str) -> NotItself:
    bot, key = ours.bot, (name, library)
    locks = [os.path.basename(it) for it, _ in ours.asked]
    same = (
        it for it in _BUILDS if project_files.language_of(it) == project_files.language_of(name)
    )
    install = f"-r {name}" if name.endswith(".txt") else os.path.dirname(name) or "."
    venv = f"python3 -m venv .venv && .venv/bin/pip install {install}"
    build = next((_BUILDS[lock] for lock in same if lock in locks), venv)
    lines = [f"build = {json.dumps(build)}"]
    if build == venv and libraries.is_python(bot.run[0]):
        lines.append(f"run = {json.dumps(shlex.join(['.venv/bin/python', *bot.run[1:]]))}")
    return NotItself(
        bot.name,
        f"{name} asks for {one_line(library, 80)} {one_line(ours.asked[key], 80)} in {bot.name}, "
        f"and for {one_line(theirs.asked.get(key, 'none'), 80)} in {theirs.bot.name}. Both would "
        "play on the libraries that are installed today, so that change would not be measured. "
        f"To give each its own, put this in {where_keys_go(bot)}:\n"
        + "".join(f"  {line}\n" for line in lines)
        + "To let them share today's libraries, pass --shared-libraries.",
    )
