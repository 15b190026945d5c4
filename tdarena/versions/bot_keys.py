"""The keys of a bot.toml, and the `Bot` that they describe."""

import math
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

import msgspec

from tdarena.core.settings import ProtocolName
from tdarena.layouts import recognise
from tdarena.support.errors import InputError
from tdarena.support.text import one_line
from tdarena.support.toml_keys import TomlFile, fill
from tdarena.versions.bot import Bot
from tdarena.versions.patterns import Patterns
from tdarena.versions.unplayable import Unplayable

ENGINES = ("uci", "gtp")
#: Debian puts Stockfish and GNU Go here, which is not on the PATH of root or of cron.
GAMES_FOLDER = "/usr/games"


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
    run = [
        re.sub(f"^{re.escape(str(folder))}/", "./", word) for word in command_words(keys.run, place)
    ]
    return bot_of(folder.name, "folder", run, folder, keys, place)


def path_from(base: Path, text: str) -> Path:
    return Path(os.path.abspath(base / os.path.expanduser(text)))


def command_words(command: str | list[str], place: str) -> list[str]:
    if isinstance(command, str) and "\xa0" in command:
        raise InputError(f"{place}: the command holds a no-break space. Type a plain one.")
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"{place}: the command cannot be split ({error}). Close it.") from None
    if not words or not words[0]:
        raise InputError(f"{place}: the command is empty. Name a program.")
    return words


def bot_of(name: str, kind: Any, run: list[str], folder: Path, keys: BotKeys, place: str) -> Bot:
    build = ["sh", "-c", keys.build] if keys.build and isinstance(keys.build, str) else keys.build
    env = {key: str(value) for key, value in keys.env.items()}
    if keys.protocol in ENGINES and re.fullmatch(r"[\w.-]+", run[0]) and not shutil.which(run[0]):
        run = [shutil.which(run[0], path=GAMES_FOLDER) or run[0], *run[1:]]
    paths = [*keys.keep, *(keys.sources or ())]
    words = [*run, *(build or ()), *env, *env.values(), *paths]
    if any("\0" in word for word in words) or any(not key or "=" in key for key in env):
        raise InputError(f"{place}: remove the NUL from its command, or the = from a name in env.")
    if any(re.search("[\ud800-\udfff]", word) for word in (*words, str(folder))):
        raise InputError(f"{place}: a name in its path or its command is not UTF-8. Rename that.")
    for pattern in keys.ignore:
        try:
            Patterns([pattern])
        except ValueError:
            raise InputError(
                f'{place}: ignore has "{one_line(pattern, 80)}", which is no pattern. Write it as '
                "in a .gitignore, with / between folders."
            ) from None
    for key, value in keys.params.items():
        if not _is_finite(value):
            raise InputError(
                f"{place}: params.{key} is inf or nan, which JSON cannot carry to the bot. Give a "
                "number, or text in quotes."
            )

    def from_folder(paths: list[str]) -> tuple[str, ...]:
        return tuple(sorted({os.path.relpath(path_from(folder, it), folder) for it in paths}))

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
