"""The installed packages that a Python or Node bot can import."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tdarena.layouts import first_line
from tdarena.versions import cache, repository, sources
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import LARGE, Stamp, hash_of, stamp_of
from tdarena.versions.project_files import is_project_file
from tdarena.versions.repository import hash_or_unreadable
from tdarena.versions.snapshot import is_within

NODE_MODULES = "node_modules"
#: Where a folder's project ends, if no repository says so.
_PROJECT_MARKS = ("pyproject.toml", "setup.py", "package.json")
_PYTHON = re.compile(r"python[\d.]*t?|pypy[\d.]*")
_PYTHON_RUNNERS = ("uv", "poetry", "pdm", "pipenv", "hatch")
_NODE_RUNNERS = {"node", "nodejs", "npm", "npx", "yarn", "pnpm", "bun", "tsx"}
_NODE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts")
_ASK_FOR_SITES = (
    "import json, site; print(json.dumps([site.getusersitepackages(), *site.getsitepackages()]))"
)
_ASK_SECONDS = 20
_NO_LIBRARY = ("__pycache__", ".cache")


def project_of(bot: Bot) -> str:
    """The real path of the folder in which its author's files lie: its working tree."""
    if top := repository.repository_of(bot):
        return top
    folder = Path(bot.folder).resolve()
    public = (Path.home().resolve(), Path(tempfile.gettempdir()).resolve())
    above = [it for it in folder.parents if it not in public and len(it.parts) > 2]
    marked = (it for it in above if any(os.path.exists(it / mark) for mark in _PROJECT_MARKS))
    has_parent = bot.kind == "folder" and folder.parent in above
    return str(next(marked, folder.parent if has_parent else folder))


def folders_up(bot: Bot) -> list[Path]:
    """Its folder, and each above it within its project."""
    folder, project = Path(bot.folder).resolve(), project_of(bot)
    return [folder, *(it for it in folder.parents if is_within(str(it), project))]


def is_environment(folder: str | Path) -> bool:
    """Whether it is a virtual environment, or one of conda's."""
    return any(os.path.exists(os.path.join(folder, it)) for it in ("pyvenv.cfg", "conda-meta"))


def environments(bot: Bot) -> list[Path]:
    """The virtual environments beside it, or beside a folder above it."""
    return [it for folder in folders_up(bot) for it in entries_of(folder) if is_environment(it)]


def node_modules(bot: Bot) -> list[Path]:
    found = (folder / NODE_MODULES for folder in folders_up(bot))
    return list(filter(os.path.isdir, found))


def entries_of(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _program(bot: Bot, word: str) -> str | None:
    """Its path, with no link followed, since a virtual environment's Python is a link."""
    if "/" in word:
        return os.path.normpath(os.path.join(bot.folder, word))
    search = bot.env.get("PATH", os.environ.get("PATH", os.defpath)).split(os.pathsep)
    return shutil.which(word, path=os.pathsep.join(os.path.join(bot.folder, it) for it in search))


def is_python(program: str) -> bool:
    return bool(_PYTHON.fullmatch(os.path.basename(program)))


def python_of(bot: Bot) -> str | None:
    """The Python that runs it. None if it is no Python bot."""
    words = list(bot.run)
    if (program := _program(bot, words[0])) and os.path.isfile(program):
        line = first_line(Path(program))
        words += os.fsdecode(line[2:]).split() if line.startswith(b"#!") else []
    for word in words:
        if is_python(word):
            return _program(bot, word)
    is_script = os.path.basename(words[0]) == "sh" or any(it.endswith("sh") for it in words)
    has_python = is_script and any(it.suffix == ".py" for it in entries_of(Path(bot.folder)))
    is_run = os.path.basename(words[0]) in _PYTHON_RUNNERS
    return _program(bot, "python3") if has_python or is_run else None


def site_folders(bot: Bot) -> list[Path]:
    """Where the packages are installed that a Python bot may import."""
    if not (python := python_of(bot)):
        return []
    prefix = Path(python).parent.parent
    own = [*([prefix] if (prefix / "pyvenv.cfg").exists() else []), *environments(bot)]
    found = [site for folder in own for site in sites_in(folder)]
    if prefix not in own or os.path.exists(prefix / "conda-meta") or _sees_system(prefix):
        found += map(Path, _ask_for_sites(python))
    return list(dict.fromkeys(site.resolve() for site in found if site.is_dir()))


def sites_in(environment: Path) -> list[Path]:
    return sorted(environment.glob("lib/*/site-packages"))


def _sees_system(environment: Path) -> bool:
    return b"system-site-packages = true" in (environment / "pyvenv.cfg").read_bytes()


@functools.cache
def _ask_for_sites(python: str) -> list[str]:
    try:
        asked = subprocess.run(
            [python, "-S", "-E", "-c", _ASK_FOR_SITES],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ASK_SECONDS,
        )
        return list(json.loads(asked.stdout))
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return []  # the bot will not start either, and is told why


def languages_of(bot: Bot) -> set[str]:
    """Those whose libraries it may import: python, node, both or neither."""
    programs = {os.path.basename(word) for word in bot.run}
    is_node = programs & _NODE_RUNNERS or any(it.endswith(_NODE_SUFFIXES) for it in bot.run)
    is_node = is_node or os.path.exists(os.path.join(bot.folder, "package.json"))
    return {name for name, is_used in (("python", python_of(bot)), ("node", is_node)) if is_used}


def project_files_of(bot: Bot) -> dict[str, Stamp]:
    """Those in its folder and above it today, by their paths from its folder."""
    folders = folders_up(bot) if languages_of(bot) else []
    paths = (path for it in folders for path in entries_of(it) if is_project_file(path.name))
    found = {os.path.relpath(path, folders[0]): stamp_of(path) for path in paths}
    return {name: stamp for name, stamp in found.items() if stamp and not bot.leaves_out(name)}


def node_packages(modules: Path) -> list[Path]:
    """Those directly in a node_modules, and those in its scopes."""
    return [
        package
        for entry in entries_of(modules)
        for package in (entries_of(entry) if entry.name.startswith("@") else [entry])
        if not entry.name.startswith(".")
    ]


def is_installed(path: str, project: str) -> bool:
    """Whether a real path within `project` is that of a library, and not of its author's work."""
    inner = Path(path).relative_to(project)
    if {NODE_MODULES, "site-packages", "dist-packages"}.intersection(inner.parts):
        return True
    return any(is_environment(Path(project, folder)) for folder in inner.parents[:-1])


def library_of(path: str) -> str | None:
    """The name of the installed package that a file belongs to."""
    found = re.match(r".*/(?:(?:site|dist)-packages|node_modules)/((?:@[^/]+/)?[^/]+)", path)
    return found and found[1]


def listed(folders: Iterable[Path]) -> list[object]:
    """What is installed in these folders, by names that hold the versions too."""
    found: list[object] = []
    for folder in folders:
        found.append([it.name for it in entries_of(folder) if it.name not in _NO_LIBRARY])
        if stamp := stamp_of(lock := folder / ".package-lock.json"):
            found.append(hash_of(lock, stamp))
    return found


def digest_of(bot: Bot, used: Iterable[str]) -> str:
    """Of all that is installed for a bot, and of the content of the libraries that it `used`."""
    folders = [*site_folders(bot), *(node_modules(bot) if "node" in languages_of(bot) else ())]
    contents = []
    for folder in folders:
        listing = sources.FileListing(str(folder))
        for name in used:
            if is_within(os.path.normpath(name), "."):
                listing.add(name)
        # A large file is a compiled one, which nobody edits.
        contents += [
            (
                name,
                stamp.size
                if stamp.size >= LARGE
                else hash_or_unreadable(f"{folder}/{name}", stamp),
            )
            for name, stamp in listing.files.items()
        ]
    return cache.digest_of(listed(folders), contents)[:16] if folders else ""
