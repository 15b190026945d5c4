"""The versions of a run that an older tdarena stored, as this one knows them."""

import fnmatch
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tdarena.store import logs
from tdarena.versions import cache, patterns, sources
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import scan
from tdarena.versions.notes import RunNotes
from tdarena.versions.snapshot import Snapshot, is_within
from tdarena.versions.version import Version


class _OldWatch(Struct):
    hashes: dict[str, str]
    began_ns: int


class _OldLedger(Struct):
    #: Each file's stamp, its hash when it was a source if it ever was, and whether it was built.
    written: dict[str, tuple[Any, str | None, bool]] = {}
    watch: _OldWatch | None = None


def notes_of_format_1(run: Path, version: Version, fingerprint: str) -> RunNotes | None:
    """The notes for a run of store format 1, if the bot's files are those that it played.

    Its fingerprints left out the files that the run's ledger lists as written, and all beside
    the bot's folder or in a tool's cache.
    """
    bot, on_disk = version.described, version.tree.on_disk if version.tree else version.hashes
    made = on_disk.keys() - version.hashes.keys()
    path = run / "ledgers" / f"{logs.bot_folder(run, bot.name).name}.json"
    ledger = cache.read_record(path, _OldLedger) or _OldLedger()
    seen = {n: it for n, it in on_disk.items() if bot.kind != "folder" or not _was_unseen(bot, n)}
    hashes = {name: it for name, it in seen.items() if name not in ledger.written}
    hashes |= {name: was for name, (_, was, _) in ledger.written.items() if was}
    objects = {name for name in hashes if bot.build and name.endswith((".o", ".class"))}
    tried = [
        {n: it for n, it in hashes.items() if n not in out} for out in ((), made, {*made, *objects})
    ]
    for then in [*tried, *([ledger.watch.hashes] if ledger.watch else [])]:
        if sources.fingerprint(bot, then) == fingerprint:
            unseen = {n: it for n, it in on_disk.items() if n not in seen or n in objects}
            unseen = {name: it for name, it in unseen.items() if name not in made}
            notes = RunNotes(sources.fingerprint(bot, {}), unseen | then)
            for name, (_, _, is_built) in ledger.written.items():
                if name in on_disk:
                    (notes.outputs if is_built else notes.left)[name] = on_disk[name]
            notes.began_ns = ledger.watch.began_ns if ledger.watch else None
            return notes
    return None


def _was_unseen(bot: Bot, name: str) -> bool:
    folders = [Path(bot.folder, parent) for parent in Path(name).parents[:-1]]
    return name.startswith(("../", "/")) or any((it / "CACHEDIR.TAG").exists() for it in folders)


def as_older_runs_read(bot: Bot) -> Bot:
    """For a run of store format 1 or 2, which goes on with its own way of taking fingerprints.

    It knew nothing of params' files or installed packages, and did not read `ignore` as git does.
    """
    if bot.snapshot and bot.commit:
        return replace(bot, snapshot=replace(bot.snapshot, hashes=_older_hashes(bot, bot.snapshot)))
    if bot.snapshot or bot.kind == "builtin":
        return bot
    bot = replace(bot, param_files=(), alternatives=(), packages=())
    by_name = [it.rstrip("/") for it in bot.ignore if "/" not in it.rstrip("/")]
    by_path = [os.path.normpath(it.lstrip("/")) for it in bot.ignore if "/" in it.rstrip("/")]
    lines = [re.sub(r"^[!#]|\\", r"\\\g<0>", pattern) for pattern in by_name]
    lines += [it if it.startswith("../") else f"/{it}" for it in by_path if "**" not in it]
    if any(re.search(r"[*?]", pattern) for pattern in by_path):
        today = replace(bot, ignore=tuple(lines))
        names = sources.list_files(today).files if bot.is_trusted else scan(Path(bot.folder))
        lines += [patterns.exactly(name) for name in names if _was_ignored(name, bot.ignore)]
    return replace(bot, ignore=tuple(lines))


def _was_ignored(name: str, ignore: Iterable[str]) -> bool:
    """A wildcard fitted a slash too, and `!` meant nothing."""
    parts = name.split("/")
    for pattern in ignore:
        if "/" in pattern.rstrip("/"):
            pattern = os.path.normpath(pattern.lstrip("/"))
            tried = ["/".join(parts[: depth + 1]) for depth in range(len(parts))]
        else:
            pattern, tried = pattern.rstrip("/"), [part for part in parts if part != ".."]
        if any(fnmatch.fnmatchcase(each, pattern) for each in tried):
            return True
    return False


def _older_hashes(bot: Bot, snapshot: Snapshot) -> dict[str, str]:
    """Of a commit. Its copy keeps what this leaves out."""
    own = (*(bot.sources or ()), *bot.keep, *(["."] if bot.kind == "folder" else bot.run))
    later = (*bot.param_files, *bot.packages)
    hashes = dict(snapshot.hashes)
    for path, file in snapshot.files.items():
        name = os.path.relpath(path, snapshot.home)
        is_noise = sources.is_leftover(name) or any(map(sources.is_clutter, name.split("/")))
        is_own = any(is_within(name, it) for it in own)
        if file.has_bytes and is_own and bot.leaves_out(name) and not is_noise:
            hashes[name] = file.content
    return {
        name: digest
        for name, digest in hashes.items()
        if not _was_ignored(name, bot.ignore)
        if any(is_within(name, it) for it in own) or not any(is_within(name, it) for it in later)
    }
