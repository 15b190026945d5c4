"""The packages of a bot's own project that it imports as if they were libraries."""

import ast
import contextlib
import json
import os
import re
import urllib.parse
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from tdarena.versions import sources
from tdarena.versions.bot import Bot
from tdarena.versions.libraries import (
    entries_of,
    is_installed,
    languages_of,
    node_modules,
    node_packages,
    project_of,
    python_of,
    site_folders,
)
from tdarena.versions.snapshot import is_within

#: What an installer leaves beside a package. tdarena is the referee's, whoever edits it.
_NO_PACKAGE = re.compile(r"^(\.\.|__pycache__|tdarena)?$|editable|\.(pth|dist-info)$")


def with_own_packages(bot: Bot) -> Bot:
    """The bot with those packages as its own that are installed as links into its project."""
    folder, project = os.path.realpath(bot.folder), project_of(bot)
    declared = [os.path.normpath(os.path.join(folder, name)) for name in bot.sources or ()]

    def is_own(package: str) -> bool:
        if os.path.basename(package) == "tdarena":
            return False
        if is_within(package, project):
            return not is_installed(package, project)
        return any(is_within(package, source) for source in declared)

    found = [package for site in site_folders(bot) for package in _editable_packages(site)]
    if python_of(bot):
        listed = bot.env.get("PYTHONPATH", os.environ.get("PYTHONPATH", "")).split(os.pathsep)
        found += [it for entry in listed if entry for it in _importable(Path(folder, entry))]
    python = list(filter(is_own, map(os.path.realpath, found)))
    folders = node_modules(bot) if "node" in languages_of(bot) else []
    linked = (package for modules in folders for package in node_packages(modules))
    node = [os.path.realpath(it) for it in linked if it.is_symlink() and it.is_dir()]
    # A workspace links to all its packages, the bots among them.
    names = {
        os.path.relpath(package, folder)
        for package in (*python, *filter(is_own, node))
        if not is_within(folder, package) or package in python
    }
    return replace(
        bot,
        packages=tuple(sorted(name for name in names if _is_new(bot, name))),
        import_path=tuple(dict.fromkeys(os.path.relpath(Path(it).parent, folder) for it in python)),
    )


def _is_new(bot: Bot, name: str) -> bool:
    is_held = bot.kind == "folder" and is_within(name, ".")
    is_folder = os.path.isdir(os.path.join(bot.folder, name))
    return not (is_held or bot.leaves_out(name, is_folder=is_folder) or sources.is_clutter(name))


def _editable_packages(site: Path) -> Iterator[Path]:
    """The packages and modules that are imported from where they are edited."""
    for path in site.glob("*.pth"):
        for line in os.fsdecode(path.read_bytes()).splitlines():
            if line.startswith("/"):
                yield from _importable(Path(line.rstrip()))
    # How setuptools installs a project that has no src folder.
    for path in site.glob("__editable___*_finder.py"):
        if found := re.search(r"^MAPPING\b.*?= (\{.*\})$", os.fsdecode(path.read_bytes()), re.M):
            for place in ast.literal_eval(found[1]).values():
                yield Path(place if os.path.exists(place) else f"{place}.py")


def _importable(folder: Path) -> list[Path]:
    entries = [it for it in entries_of(folder) if it.stem.isidentifier()]
    packages = [it for it in entries if os.path.exists(it / "__init__.py")]
    modules = [it for it in entries if it.suffix == ".py" and it.stem != "setup"]
    if not packages and not modules:
        packages = [it for it in entries if any(file.suffix == ".py" for file in entries_of(it))]
    return packages + modules


def installed_copies(bot: Bot, names: Iterable[str]) -> set[str]:
    """The packages of its own project that are installed as copies, which no edit reaches.

    `names` are the paths of the project's files.
    """
    project, found = project_of(bot), set()
    marked = {os.path.dirname(name) for name in names if name.endswith("/__init__.py")}
    packages = {os.path.basename(it) for it in marked if os.path.dirname(it) not in marked}
    for site in site_folders(bot):
        own = {name for name in packages if os.path.exists(site / name / "__init__.py")}
        for origin in site.glob("*.dist-info/direct_url.json"):
            with contextlib.suppress(OSError, ValueError, KeyError):
                address = urllib.parse.urlsplit(json.loads(origin.read_bytes())["url"])
                source = os.path.realpath(urllib.parse.unquote(address.path))
                if (
                    address.scheme == "file"
                    and os.path.isdir(source)
                    and is_within(source, project)
                ):
                    lines = origin.with_name("RECORD").read_text().splitlines()
                    own |= {re.split("[/,]", line)[0] for line in lines}
        found |= {str(site / name) for name in own if not _NO_PACKAGE.search(name)}
    return found
