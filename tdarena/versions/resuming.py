"""What a run notes of each version that plays in it, to tell on a resume whether it is the same."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from msgspec import Struct

from tdarena.store import logs
from tdarena.versions import cache, sources, stored
from tdarena.versions.bot import Bot
from tdarena.versions.working_tree import GONE, WorkingTree, differing, written_in_run


class RunNotes(Struct):
    #: A digest of its command, build, `env` and `params`.
    command: str
    hashes: dict[str, str]
    #: What else could matter, as the hash of a list in the run's files. None if that is unknown.
    beside: str | None = None
    #: What its build wrote.
    outputs: dict[str, str] = {}
    #: Files that changed while it played, as they were left.
    left: dict[str, str] = {}
    #: When it began to play. It is still set if the run was killed.
    began_ns: int | None = None


def notes_path(run: Path, name: str, fingerprint: str) -> Path:
    return stored.record_path(run, name, fingerprint, "notes.json")


def settle_killed_run(notes: RunNotes, tree: WorkingTree, heartbeat: Path) -> list[str]:
    """Note what was written before the run was killed. Gives the files that may have been."""
    if notes.began_ns is None:
        return []
    for name in written_in_run(tree.listing.files, notes.began_ns, heartbeat):
        notes.left[name] = tree.on_disk[name]
    # One that was put back since has its old content, but not its old time.
    files = {**tree.listing.files, **(tree.files_beside() or {})}
    touched = [name for name, it in files.items() if it.mtime_ns >= notes.began_ns]
    notes.began_ns = None
    return [name for name in touched if name not in notes.outputs]


def own_writing(notes: RunNotes, tree: WorkingTree) -> list[str] | None:
    """The files that differ from the run's version, if the bot or its build may have written all.

    None if any must be somebody's edit.
    """
    changed = differing(notes.hashes, tree.hashes)
    as_left, written = tree.as_runs_left(changed), []
    for name in changed:
        now = tree.on_disk.get(name, GONE)
        if name in notes.outputs and name not in notes.hashes:
            continue  # it is known again as a product, or is compared once it has been built
        is_as_left = now in (notes.left.get(name), as_left.get(name), notes.outputs.get(name))
        # It changed in this run too, and a cache that was deleted cannot say how the last left it.
        may_be = name in notes.left and name not in as_left and now != GONE
        is_code = sources.is_code(Path(tree.path(name))) and name not in notes.outputs
        if is_code or not (is_as_left or may_be):
            return None
        written.append(name)
    return written


class _OldWatch(Struct):
    hashes: dict[str, str]
    began_ns: int


class _OldLedger(Struct):
    #: Each file's stamp, its hash when it was a source if it ever was, and whether it was built.
    written: dict[str, tuple[Any, str | None, bool]] = {}
    watch: _OldWatch | None = None


def notes_of_format_1(
    run: Path, bot: Bot, fingerprint: str, on_disk: dict[str, str], made: Collection[str]
) -> RunNotes | None:
    """The notes for a run of store format 1, if the bot's files are those that it played.

    Its fingerprints left out the files that the run's ledger lists as written, and all beside
    the bot's folder or in a tool's cache. `made` are the files that are products today.
    """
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
