"""From the words that name a bot to a `Bot`."""

import contextlib
import difflib
import os
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from tdarena.core.settings import Limits, ProtocolName
from tdarena.core.time_control import CLOCK, with_tc_spelled_out
from tdarena.layouts import COMPILED, command_for, is_native, recognise
from tdarena.process.launch import is_text
from tdarena.support.errors import InputError, suggest
from tdarena.support.text import one_line, plain
from tdarena.support.toml_keys import Place, fill, read_value
from tdarena.versions import commits, git, param_files, stored
from tdarena.versions.bot import BUILTIN, Bot
from tdarena.versions.bot_keys import (
    ENGINES,
    BotKeys,
    EntryKeys,
    bot_of,
    command_words,
    folder_keys,
    in_folder,
    path_from,
)
from tdarena.versions.own_packages import with_own_packages
from tdarena.versions.sources import from_folder, is_run_folder
from tdarena.versions.unplayable import handling_files_of

_NAMED = re.compile(r"([A-Za-z0-9_.-]+)=(.*)", re.DOTALL)
_KEY = r"[A-Za-z_][\w. -]*="
_PROTOCOLS: dict[str, ProtocolName] = {"uci:": "uci", "gtp:": "gtp", "text:": "text"}
_OWN_LIMITS = (*CLOCK, "tc", "start_ms", "memory_mb")


def split_name(word: str) -> tuple[str | None, str]:
    """`NAME=SPEC` or `SPEC`, as the name if there is one, and the spec."""
    named = _NAMED.fullmatch(word)
    return (named[1], named[2]) if named and not os.path.lexists(word) else (None, word)


def from_command_line(words: Sequence[str], single: int = 0) -> list[Bot]:
    """The bots that some arguments name, each under a name of its own.

    The first `single` arguments must each name just one.
    """
    bots: list[Bot] = []
    given_names: list[str | None] = []
    for index, (given, spec) in enumerate(map(split_name, words)):
        found = read_spec(spec, Path.cwd(), place=spec)
        bots += [found.only(spec)] if index < single else found.bots
        given_names += [given and bot.name for bot in found.named(given or "")]
    taken = Counter(plain(name) for name in given_names if name)
    for name, count in taken.items():
        if count > 1:
            raise InputError(f'Two bots are named "{name}". Give each its own NAME=.')
    bots, names = param_files.set_apart(bots), []
    for given, bot in zip(given_names, bots, strict=True):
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


class SpecBots(NamedTuple):
    """The bot of a spec, or one for each file that fits a value with an `@` before it."""

    bots: list[Bot]
    is_pattern: bool = False

    def only(self, place: str) -> Bot:
        if len(self.bots) > 1:
            count = len(self.bots)
            raise InputError(f"{place}: {count:,} files fit, and one bot is wanted here. Name one.")
        return self.bots[0]

    def named(self, name: str) -> list[Bot]:
        return [
            replace(bot, name=f"{name}-{bot.name}" if self.is_pattern else name)
            for bot in self.bots
        ]


def from_spec(spec: str, base: Path, *, place: str) -> Bot:
    return read_spec(spec, base, place=place).only(place)


def read_spec(spec: str, base: Path, *, place: str, extra: BotKeys | None = None) -> SpecBots:
    extra = extra or BotKeys()
    first = _described(spec, base, place, extra)
    marked = {
        key: param_files.read_series(text[1:], base, place)
        for key, text in _split_settings(spec, base)[1].items()
        if text.startswith("@") and first.params.get(key) == text and first.folder
    }
    if not marked:
        return SpecBots([_whole(first)])
    varied = [key for key, series in marked.items() if series.wildcards] or list(marked)[:1]
    if len(varied) > 1:
        raise InputError(f"{place}: {varied[0]} and {varied[1]} are both patterns. Keep one.")
    series, bots = marked[varied[0]], []
    for stem, path in series.files.items():
        paths = {key: min(it.files.values()) for key, it in marked.items()} | {varied[0]: path}
        params = {key: _as_param(first, path) for key, path in paths.items()}
        bot = _described(spec, base, place, replace(extra, params=extra.params | params))
        if bot.commit:
            stem += "@" + split_params(bot.name, base)[0].rpartition("@")[2]
        others = (series.pattern_for(bot),) if series.wildcards and not bot.snapshot else ()
        bots.append(_whole(replace(bot, name=one_line(stem, 100), alternatives=others)))
    return SpecBots(bots, bool(series.wildcards))


def _as_param(bot: Bot, path: str) -> str:
    """From the bot's folder, so that it is the same bot wherever its project is put."""
    if not is_text(path):
        raise InputError(f"{bot.place}: the name {path} is not UTF-8. Rename that file.")
    return from_folder(bot, path)


def _whole(bot: Bot) -> Bot:
    """With all that is its own beyond what its keys say."""
    if bot.kind == "builtin" or not bot.is_trusted:
        return bot
    if bot.snapshot:
        return commits.with_todays_param_files(bot)
    with handling_files_of(bot.name, bot.place):
        return with_own_packages(param_files.with_param_files(bot))


def _described(spec: str, base: Path, place: str, extra: BotKeys) -> Bot:
    """The first that fits: `builtin:…`, a path, `uci:…` or the like, `RUN::NAME`, a path with
    `@REF`, a command line. All but a bare command line may end in `:KEY=VALUE,KEY=VALUE`.
    """
    extra = replace(extra, run=None)
    if spec.startswith(BUILTIN):
        return _builtin(spec, extra, place)
    if not spec.strip() or "\0" in spec:
        raise InputError(f"{place}: this names no bot. Give a path, a command or builtin:random.")
    named, params = split_params(spec, base)
    given = replace(extra, params=params | extra.params)
    if os.path.exists(path := path_from(base, named)):
        bot = _at(path, given, place)
    elif prefix := next(filter(spec.startswith, _PROTOCOLS), None):
        return _speaking(prefix, spec.removeprefix(prefix), base, extra, place)
    elif kept := _split_run(named, base):
        bot = _in_run(*kept, given, place)
    elif pinned := split_ref(named, base):
        bot = _at_ref(*pinned, given, place)
    elif extra.protocol not in (None, "json"):
        bot = _command(command_words(named, place), base, given, place)
    else:
        words = command_words(spec, place)
        _refuse_mistyped_path(spec, words, base, place)
        return _command(words, base, extra, place)
    return replace(bot, name=bot.name + spec.removeprefix(named))


def _speaking(prefix: str, spec: str, base: Path, extra: BotKeys, place: str) -> Bot:
    if extra.protocol not in (None, _PROTOCOLS[prefix]):
        raise InputError(f"{place}: it is both {prefix[:-1]} and {extra.protocol}. Keep one.")
    return _described(spec, base, place, replace(extra, protocol=_PROTOCOLS[prefix]))


def without_protocol(spec: str) -> str:
    """A spec less any `uci:` or the like."""
    prefix = next(filter(spec.startswith, _PROTOCOLS), "")
    return spec if os.path.exists(spec) else spec.removeprefix(prefix)


def split_params(spec: str, base: Path) -> tuple[str, dict[str, Any]]:
    """A spec without its final `:KEY=VALUE,…`, and those params. What fits whole stays whole."""
    named, settings = _split_settings(spec, base)
    return named, {key: read_value(text) for key, text in settings.items()}


def _split_settings(spec: str, base: Path) -> tuple[str, dict[str, str]]:
    found = re.search(f"(?<!:):(?={_KEY})", spec)
    if not found or _fits_whole(spec, base):
        return spec, {}
    settings = (it.split("=", 1) for it in re.split(f",(?={_KEY})", spec[found.end() :]))
    return spec[: found.start()], dict(settings)


def _fits_whole(spec: str, base: Path) -> bool:
    if os.path.exists(path_from(base, spec)):
        return True
    if kept := _split_run(spec, base):
        return bool(stored.entry_in_run(*kept))
    with contextlib.suppress(InputError):
        return bool((pinned := split_ref(spec, base)) and git.resolve(*pinned, spec))
    return False


def _split_run(spec: str, base: Path) -> tuple[Path, str] | None:
    for at in re.finditer("::", spec):
        if at.start() and is_run_folder(folder := path_from(base, spec[: at.start()])):
            return folder, spec[at.end() :]
    return None


def _refuse_mistyped_path(spec: str, words: list[str], base: Path, place: str) -> None:
    """A path with a space in it, if mistyped, would run its first word as a program."""
    if "/" not in words[0] or not spec.startswith(f"{words[0]} "):
        return
    if any(os.path.exists(path_from(base, word)) for word in words[1:]):
        return
    first = path_from(base, words[0])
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
        if at.start() and os.path.exists(path := path_from(base, spec[: at.start()])):
            return path, spec[at.end() :]
    return None


def from_table(keys: dict[str, Any], base: Path, place: Place, spot: str, name: str) -> list[Bot]:
    """The bot or the series of a `[bots.NAME]` table, which stands at `spot`."""
    entry = fill(EntryKeys, keys, place)
    for key in entry.limits:
        if key not in _OWN_LIMITS:
            cure = suggest(key, _OWN_LIMITS)
            raise InputError(f"{place(f'limits.{key}')} is no limit that one bot can have. {cure}")
    own = with_tc_spelled_out(entry.limits, lambda key: place(f"limits.{key}"))
    fill(Limits, own, lambda key: place(f"limits.{key}"))
    is_spec = entry.dir is None and entry.git is None and not entry.build
    if is_spec and entry.run and isinstance(entry.run, str):
        bots = read_spec(entry.run, base, place=spot, extra=entry).named(name)
    else:
        bots = [_whole(replace(_of_entry(entry, base, place, spot), name=name))]
    return [replace(bot, limits=bot.limits | own) for bot in bots]


def _of_entry(entry: EntryKeys, base: Path, place: Place, spot: str) -> Bot:
    if entry.dir is not None:
        folder = path_from(base, entry.dir)
        if not os.path.isdir(folder):
            raise InputError(f'{place("dir")} = "{entry.dir}" is not a folder. Check the path.')
        return _at_ref(folder, entry.git, entry, spot) if entry.git else _at(folder, entry, spot)
    if entry.git is not None:
        raise InputError(f'{place("git")} needs dir = "…", the folder to take from that ref.')
    if not entry.run:
        raise InputError(f'{place("run")} is missing. Give run = "…", or dir = "…".')
    return _command(command_words(entry.run, spot), base, entry, spot)


def _at(path: Path, extra: BotKeys, place: str) -> Bot:
    if path.is_dir():
        own = folder_keys(path) if (path / "bot.toml").exists() or not extra.run else BotKeys()
        # A bot.toml may just add to the folder's layout, unless its `run` slipped under a table.
        if not (extra.run or own.run or own.build or "run" in own.params | own.env):
            own = replace(own, **recognise(path) or {})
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
    return bot_of(path.stem, "file", command_for(path), path.parent, extra, place)


def _at_ref(path: Path, ref: str, extra: BotKeys, place: str) -> Bot:
    # What it keeps or is made of today, it is taken to have needed then.
    today = folder_keys(path) if path.is_dir() else BotKeys()
    extra = replace(extra, keep=extra.keep + today.keep)
    bot = commits.at_commit(path, ref, lambda it: _at(it, extra, place), today.sources or (), place)
    label = ref[:10] if ref == bot.commit else ref
    return replace(bot, name=f"{path.name if path.is_dir() else path.stem}@{label}")


def _in_run(run: Path, name: str, extra: BotKeys, place: str) -> Bot:
    if extra.build or extra.keep or extra.ignore or extra.sources is not None:
        raise InputError(f"{place}: a run's version takes only env and params. Remove the rest.")
    bot = stored.named_in_run(run, name, place)
    given = bot_of(name, bot.kind, list(bot.run), Path(), extra, place)
    env, params = bot.env | given.env, bot.params | given.params
    return replace(bot, env=env, params=params, protocol=extra.protocol or bot.protocol)


def _command(words: list[str], base: Path, extra: BotKeys, place: str) -> Bot:
    files = [word for word in words if os.path.isfile(base / word)]
    scripts = [word for word in files if word != words[0]] or words
    # A build may read any file in the folder.
    kind = "folder" if extra.build else "command"
    if extra.protocol in ENGINES and not files and "-m" not in words and "PATH" not in extra.env:
        # By its path, its bytes are part of the version, so that an upgrade is another engine.
        found = shutil.which(words[0]) if "/" not in words[0] else None
        words = [os.path.abspath(found), *words[1:]] if found and is_native(Path(found)) else words
    return bot_of(Path(scripts[0]).stem or "bot", kind, words, base, extra, place)


def _builtin(spec: str, extra: BotKeys, place: str) -> Bot:
    name, *settings = re.split("[:,]", spec.removeprefix(BUILTIN))
    if extra.build or not all("=" in setting for setting in settings):
        raise InputError(f"{place}: write builtin:NAME or builtin:NAME:KEY=VALUE, with no build.")
    if extra.protocol not in (None, "json"):
        raise InputError(f"{place}: a built-in bot does not speak {extra.protocol}. Remove that.")
    params = {key: read_value(value) for key, value in (each.split("=", 1) for each in settings)}
    bot = bot_of(
        name, "builtin", [name], Path(), replace(extra, params=params | extra.params), place
    )
    return replace(bot, folder="")
