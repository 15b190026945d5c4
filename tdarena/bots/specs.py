"""From the words that name a bot to a `Bot`."""

import contextlib
import difflib
import math
import os
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tdarena.bots import commits, git, versions
from tdarena.bots.bot import BUILTIN, Bot, Unplayable
from tdarena.bots.layouts import COMPILED, command_for, is_native, recognise
from tdarena.bots.lookup import GAMES_FOLDER
from tdarena.bots.sources import is_run_folder
from tdarena.errors import InputError, suggest
from tdarena.keys import Place, TomlFile, fill, read_value
from tdarena.launch import ProtocolName
from tdarena.settings import Limits
from tdarena.text import one_line, plain

_NAMED = re.compile(r"([A-Za-z0-9_.-]+)=(.*)", re.DOTALL)
_KEY = r"[A-Za-z_][\w. -]*="
_PROTOCOLS: dict[str, ProtocolName] = {"uci:": "uci", "gtp:": "gtp", "text:": "text"}
_ENGINES = ("uci", "gtp")
_OWN_LIMITS = ("move_ms", "bank_ms", "increment_ms", "start_ms", "memory_mb")


class BotKeys(msgspec.Struct):
    """The keys of a bot.toml."""

    run: str | list[str] | None = None
    build: str | list[str] | None = None
    env: dict[str, str | int] = {}
    params: dict[str, Any] = {}
    keep: list[str] = []
    sources: list[str] | None = None
    ignore: list[str] = []
    protocol: ProtocolName | None = None


class EntryKeys(BotKeys):
    """The keys of a bot's table in a tournament file."""

    dir: str | None = None
    git: str | None = None
    limits: dict[str, Any] = {}


def split_name(word: str) -> tuple[str | None, str]:
    """`NAME=SPEC` or `SPEC`, as the name if there is one, and the spec."""
    named = _NAMED.fullmatch(word)
    return (named[1], named[2]) if named and not os.path.lexists(word) else (None, word)


def from_command_line(words: Sequence[str]) -> list[Bot]:
    """The bots that some arguments name, each under a name of its own."""
    parts = [split_name(word) for word in words]
    taken = Counter(plain(name) for name, _ in parts if name)
    for name, count in taken.items():
        if count > 1:
            raise InputError(f'Two bots are named "{name}". Give each its own NAME=.')
    bots = [from_spec(spec, Path.cwd(), place=spec) for _, spec in parts]
    names = []
    for (given, _), bot in zip(parts, bots, strict=True):
        name = base = given or one_line(bot.name)
        if not given:
            if any(other.name == bot.name and other.folder != bot.folder for other in bots):
                folder = Path(bot.folder)
                outer = (folder.parent if bot.kind == "folder" else folder).name
                name = base = f"{one_line(outer)}-{base}" if outer else base
            copy = 1
            while plain(name) in taken:
                copy += 1
                name = f"{base}-{copy}"
            taken[plain(name)] += 1
        names.append(name)
    return [replace(bot, name=name) for bot, name in zip(bots, names, strict=True)]


def from_spec(spec: str, base: Path, *, place: str, extra: BotKeys | None = None) -> Bot:
    """The first that fits: `builtin:…`, a path, `uci:…` or the like, `RUN::NAME`, a path with
    `@REF`, a command line. All but a bare command line may end in `:KEY=VALUE,KEY=VALUE`.
    """
    extra = replace(extra or BotKeys(), run=None)
    if spec.startswith(BUILTIN):
        return _builtin(spec, extra, place)
    if not spec.strip() or "\0" in spec:
        raise InputError(f"{place}: this names no bot. Give a path, a command or builtin:random.")
    named, params = split_params(spec, base)
    given = replace(extra, params=params | extra.params)
    if os.path.exists(path := _path(base, named)):
        bot = _at(path, given, place)
    elif prefix := next(filter(spec.startswith, _PROTOCOLS), None):
        return _speaking(prefix, spec.removeprefix(prefix), base, extra, place)
    elif kept := _split_run(named, base):
        bot = _in_run(*kept, given, place)
    elif pinned := split_ref(named, base):
        bot = _at_ref(*pinned, given, place)
    elif extra.protocol not in (None, "json"):
        bot = _command(_words(named, place), base, given, place)
    else:
        words = _words(spec, place)
        _refuse_mistyped_path(spec, words, base, place)
        return _command(words, base, extra, place)
    return replace(bot, name=bot.name + spec.removeprefix(named))


def _speaking(prefix: str, spec: str, base: Path, extra: BotKeys, place: str) -> Bot:
    if extra.protocol not in (None, _PROTOCOLS[prefix]):
        raise InputError(f"{place}: it is both {prefix[:-1]} and {extra.protocol}. Keep one.")
    return from_spec(spec, base, place=place, extra=replace(extra, protocol=_PROTOCOLS[prefix]))


def without_protocol(spec: str) -> str:
    """A spec less any `uci:` or the like."""
    prefix = next(filter(spec.startswith, _PROTOCOLS), "")
    return spec if os.path.exists(spec) else spec.removeprefix(prefix)


def split_params(spec: str, base: Path) -> tuple[str, dict[str, Any]]:
    """A spec without its final `:KEY=VALUE,…`, and those params. What fits whole stays whole."""
    found = re.search(f"(?<!:):(?={_KEY})", spec)
    if not found or _fits_whole(spec, base):
        return spec, {}
    settings = (it.split("=", 1) for it in re.split(f",(?={_KEY})", spec[found.end() :]))
    return spec[: found.start()], {key: read_value(value) for key, value in settings}


def _fits_whole(spec: str, base: Path) -> bool:
    if os.path.exists(_path(base, spec)):
        return True
    if kept := _split_run(spec, base):
        return kept[1] in versions.names_in_run(kept[0])
    with contextlib.suppress(InputError):
        return bool((pinned := split_ref(spec, base)) and git.resolve(*pinned, spec))
    return False


def _split_run(spec: str, base: Path) -> tuple[Path, str] | None:
    for at in re.finditer("::", spec):
        if at.start() and is_run_folder(folder := _path(base, spec[: at.start()])):
            return folder, spec[at.end() :]
    return None


def _refuse_mistyped_path(spec: str, words: list[str], base: Path, place: str) -> None:
    """A path with a space in it, if mistyped, would run its first word as a program."""
    if "/" not in words[0] or not spec.startswith(f"{words[0]} "):
        return
    if any(os.path.exists(_path(base, word)) for word in words[1:]):
        return
    first = _path(base, words[0])
    meant = first.name + spec.removeprefix(words[0]).split("/")[0]
    with contextlib.suppress(OSError):
        spaced = [it for it in os.listdir(first.parent) if it.startswith(f"{first.name} ")]
        for near in difflib.get_close_matches(meant, spaced, n=1, cutoff=0.8):
            raise InputError(
                f"{place}: there is no such path, though {first.with_name(near)} exists. Check the "
                f"path. To run {words[0]} with arguments, put quotes around it within the command."
            )


def split_ref(spec: str, base: Path) -> tuple[Path, str] | None:
    """The path and the ref of a `DIR@REF`."""
    for at in re.finditer("@", spec):
        if at.start() and os.path.exists(path := _path(base, spec[: at.start()])):
            return path, spec[at.end() :]
    return None


def from_table(keys: dict[str, Any], base: Path, place: Place, spot: str) -> Bot:
    """The bot of a `[bots.NAME]` table, which stands at `spot`."""
    entry = fill(EntryKeys, keys, place)
    for key in entry.limits:
        if key not in _OWN_LIMITS:
            cure = suggest(key, _OWN_LIMITS)
            raise InputError(f"{place(f'limits.{key}')} is no limit that one bot can have. {cure}")
    fill(Limits, entry.limits, lambda key: place(f"limits.{key}"))
    bot = _of_entry(entry, base, place, spot)
    return replace(bot, limits=bot.limits | entry.limits)


def _of_entry(entry: EntryKeys, base: Path, place: Place, spot: str) -> Bot:
    if entry.dir is not None:
        folder = _path(base, entry.dir)
        if not os.path.isdir(folder):
            raise InputError(f'{place("dir")} = "{entry.dir}" is not a folder. Check the path.')
        return _at_ref(folder, entry.git, entry, spot) if entry.git else _at(folder, entry, spot)
    if entry.git is not None:
        raise InputError(f'{place("git")} needs dir = "…", the folder to take from that ref.')
    if not entry.run:
        raise InputError(f'{place("run")} is missing. Give run = "…", or dir = "…".')
    if isinstance(entry.run, str) and not entry.build:
        return from_spec(entry.run, base, place=spot, extra=entry)
    return _command(_words(entry.run, spot), base, entry, spot)


def folder_keys(folder: Path, shown_as: str | None = None) -> BotKeys:
    """What a folder's bot.toml says, or else what its layout implies."""
    if (folder / "bot.toml").is_file():
        file = TomlFile(folder / "bot.toml", shown_as)
        organisers = dict.fromkeys(("dir", "git", "limits", "sandbox"), "in the tournament file")
        return fill(BotKeys, file.keys, file.place(), elsewhere=organisers)
    return msgspec.convert(recognise(folder) or {}, BotKeys)


def in_folder(folder: Path, keys: BotKeys, place: str) -> Bot:
    if not keys.run and (folder / "bot.toml").is_file():
        reason = 'its bot.toml does not say how to run it. Add run = "…", above any [table].'
        raise Unplayable(folder.name, reason, place=place)
    if not keys.run:
        raise Unplayable(
            folder.name,
            'nothing says how to run it. Add a bot.toml with run = "…", or name its main file '
            "bot.py, bot.js, bot.sh, bot.c, bot.cpp, bot.rs or Bot.java.",
            place=place,
        )
    # Relative, so that the bot stays the same bot wherever its folder is put.
    run = [re.sub(f"^{re.escape(str(folder))}/", "./", word) for word in _words(keys.run, place)]
    return _bot(folder.name, "folder", run, folder, keys, place)


def _path(base: Path, text: str) -> Path:
    return Path(os.path.abspath(base / os.path.expanduser(text)))


def _at(path: Path, extra: BotKeys, place: str) -> Bot:
    if path.is_dir():
        own = folder_keys(path) if (path / "bot.toml").exists() or not extra.run else BotKeys()
        keys = BotKeys(
            run=extra.run or own.run,
            build=own.build if extra.build is None else extra.build,
            env=own.env | extra.env,
            params=own.params | extra.params,
            keep=own.keep + extra.keep,
            sources=own.sources if extra.sources is None else (own.sources or []) + extra.sources,
            ignore=own.ignore + extra.ignore,
            protocol=extra.protocol or own.protocol,
        )
        return in_folder(path, keys, place)
    if path.name == "bot.toml":
        return _at(path.parent, extra, place)
    if path.suffix in COMPILED:
        raise InputError(f"{place}: a {path.suffix} file needs building. Name its folder instead.")
    return _bot(path.stem, "file", command_for(path), path.parent, extra, place)


def _at_ref(path: Path, ref: str, extra: BotKeys, place: str) -> Bot:
    # What it keeps today, it is taken to have needed then.
    extra = replace(extra, keep=extra.keep + (folder_keys(path).keep if path.is_dir() else []))
    bot = commits.at_commit(path, ref, lambda then: _at(then, extra, place), place)
    label = ref[:10] if ref == bot.commit else ref
    return replace(bot, name=f"{path.name if path.is_dir() else path.stem}@{label}")


def _in_run(run: Path, name: str, extra: BotKeys, place: str) -> Bot:
    if extra.build or extra.keep or extra.ignore or extra.sources is not None:
        raise InputError(f"{place}: a run's version takes only env and params. Remove the rest.")
    bot = versions.named_in_run(run, name, place)
    given = _bot(name, bot.kind, list(bot.run), Path(), extra, place)
    env, params = bot.env | given.env, bot.params | given.params
    return replace(bot, env=env, params=params, protocol=extra.protocol or bot.protocol)


def _command(words: list[str], base: Path, extra: BotKeys, place: str) -> Bot:
    files = [word for word in words if os.path.isfile(base / word)]
    scripts = [word for word in files if word != words[0]] or words
    # A build may read any file in the folder.
    kind = "folder" if extra.build else "command"
    if extra.protocol in _ENGINES and not files and "-m" not in words and "PATH" not in extra.env:
        # By its path, its bytes are part of the version, so that an upgrade is another engine.
        found = shutil.which(words[0]) if "/" not in words[0] else None
        words = [os.path.abspath(found), *words[1:]] if found and is_native(Path(found)) else words
    return _bot(Path(scripts[0]).stem or "bot", kind, words, base, extra, place)


def _builtin(spec: str, extra: BotKeys, place: str) -> Bot:
    name, *settings = re.split("[:,]", spec.removeprefix(BUILTIN))
    if extra.build or not all("=" in setting for setting in settings):
        raise InputError(f"{place}: write builtin:NAME or builtin:NAME:KEY=VALUE, with no build.")
    if extra.protocol not in (None, "json"):
        raise InputError(f"{place}: a built-in bot does not speak {extra.protocol}. Remove that.")
    params = {key: read_value(value) for key, value in (each.split("=", 1) for each in settings)}
    bot = _bot(name, "builtin", [name], Path(), replace(extra, params=params | extra.params), place)
    return replace(bot, folder="")


def _words(command: str | list[str], place: str) -> list[str]:
    if isinstance(command, str) and "\xa0" in command:
        raise InputError(f"{place}: the command holds a no-break space. Type a plain one.")
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"{place}: the command cannot be split ({error}). Close it.") from None
    if not words or not words[0]:
        raise InputError(f"{place}: the command is empty. Name a program.")
    return words


def _bot(name: str, kind: Any, run: list[str], folder: Path, keys: BotKeys, place: str) -> Bot:
    build = ["sh", "-c", keys.build] if keys.build and isinstance(keys.build, str) else keys.build
    env = {key: str(value) for key, value in keys.env.items()}
    if keys.protocol in _ENGINES and re.fullmatch(r"[\w.-]+", run[0]) and not shutil.which(run[0]):
        run = [shutil.which(run[0], path=GAMES_FOLDER) or run[0], *run[1:]]
    paths = [*keys.keep, *(keys.sources or ())]
    words = [*run, *(build or ()), *env, *env.values(), *paths]
    if any("\0" in word for word in words) or any(not key or "=" in key for key in env):
        raise InputError(f"{place}: remove the NUL from its command, or the = from a name in env.")
    if any(re.search("[\ud800-\udfff]", word) for word in (*words, str(folder))):
        raise InputError(f"{place}: a name in its path or its command is not UTF-8. Rename that.")
    for key, value in keys.params.items():
        if not _is_finite(value):
            raise InputError(
                f"{place}: params.{key} is inf or nan, which JSON cannot carry to the bot. Give a "
                "number, or text in quotes."
            )

    def from_folder(paths: list[str]) -> tuple[str, ...]:
        return tuple(sorted({os.path.relpath(_path(folder, it), folder) for it in paths}))

    return Bot(
        name=name,
        kind=kind,
        run=tuple(run),
        folder=str(folder),
        build=tuple(build or ()),
        env=env,
        params=msgspec.json.decode(msgspec.json.encode(keys.params)),  # as the bot will get them
        sources=None if keys.sources is None else from_folder(keys.sources),
        protocol=keys.protocol or "json",
        ignore=tuple(keys.ignore),
        keep=from_folder(keys.keep),
        place=place,
    )


def _is_finite(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)
