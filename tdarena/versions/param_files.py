"""Files that params name, and the patterns that make a bot of each such file."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from tdarena.support.errors import InputError
from tdarena.versions import patterns, sources
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import stamp_of

MOST_IN_SERIES = 1000


def texts_in(value: object) -> Iterator[str]:
    """The strings of a param's value, or of all params, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)


def with_texts(value: Any, changed: Mapping[str, str]) -> Any:
    """The same value, with other strings in place of some."""
    if isinstance(value, dict):
        return {key: with_texts(inner, changed) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_texts(inner, changed) for inner in value]
    return changed.get(value, value) if isinstance(value, str) else value


def name_of(text: str) -> str:
    """The name under which the file that a param names is listed."""
    return os.path.normpath(text)


def with_param_files(bot: Bot) -> Bot:
    """The bot with those files as its own that its params name now."""
    found = (
        name_of(text)
        for text in texts_in(bot.params)
        if stamp_of(os.path.join(bot.folder, text))
        and not text.endswith(".log")
        and not patterns.fits(sources.from_folder(bot, text), bot.ignore)
    )
    return replace(bot, param_files=tuple(sorted({*bot.param_files, *found})))


def set_apart(bots: Sequence[Bot]) -> list[Bot]:
    """Where bots of one folder have different files for one param, each has none of the others'."""
    named = defaultdict[tuple[str, str], set[str]](set)
    for bot in bots:
        for key, name in _by_param(bot):
            named[bot.folder, key].add(sources.from_folder(bot, name))

    def apart(bot: Bot) -> Bot:
        own = {sources.from_folder(bot, name) for name in bot.param_files}
        others = {name for key, _ in _by_param(bot) for name in named[bot.folder, key]} - own
        new = (patterns.exactly(it) for it in others if not patterns.fits(it, bot.alternatives))
        return replace(bot, alternatives=(*bot.alternatives, *sorted(new)))

    return [bot if bot.snapshot else apart(bot) for bot in bots]


def _by_param(bot: Bot) -> Iterator[tuple[str, str]]:
    for key, value in bot.params.items():
        yield from ((key, it) for it in map(name_of, texts_in(value)) if it in bot.param_files)


class Series(NamedTuple):
    """What a value that starts with `@` stands for."""

    #: The folder before its first wildcard, and the rest, which is empty if it has none.
    start: Path
    wildcards: str
    #: The absolute path of each file that fits, by the name of the bot that it makes.
    files: dict[str, str]

    def pattern_for(self, bot: Bot) -> str:
        start = sources.from_folder(bot, str(self.start.resolve()))
        return f"{'' if start == '.' else patterns.exactly(start)}/{self.wildcards}"


def read_series(text: str, base: Path, place: str) -> Series:
    """`text` is what follows the `@`, and `base` is where it was written."""
    written = Path(os.path.expanduser(text))
    if stamp_of(path := os.path.abspath(base / written)):
        return Series(Path(path), "", {written.stem: path})
    parts = written.parts
    fixed = next((n for n, part in enumerate(parts) if glob.escape(part) != part), len(parts))
    start, wildcards = Path(os.path.abspath(base.joinpath(*parts[:fixed]))), "/".join(parts[fixed:])
    files: dict[str, str] = {}
    for found in glob.iglob(wildcards, root_dir=start, recursive=True):
        if not stamp_of(start / found):
            continue
        name = "-".join(Path(found).with_suffix("").parts)
        if name in files:
            raise InputError(
                f'{place}: {files[name]} and {start / found} would both make a bot "{name}". '
                "Narrow the pattern, or rename one."
            )
        files[name] = str(start / found)
        if len(files) > MOST_IN_SERIES:
            raise InputError(f"{place}: over {MOST_IN_SERIES:,} files fit {text}. Narrow it.")
    if not files:
        raise InputError(
            f'{place}: no file fits "{text}" from {base}. Check the path. If the value is plain '
            "text that starts with @, put it in quotes within the spec."
        )
    return Series(start, wildcards, dict(sorted(files.items())))
