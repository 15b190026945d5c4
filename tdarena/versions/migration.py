"""The versions of a run that an older tdarena stored, as this one knows them."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from tdarena.store import logs
from tdarena.versions import cache, sources
from tdarena.versions.bot import Bot
from tdarena.versions.notes import RunNotes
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
