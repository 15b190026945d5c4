"""Taking a bot as a stored version, and keeping versions in a run's folder."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from msgspec.structs import replace

from tdarena.process.launch import file_hash
from tdarena.store import logs
from tdarena.store.run import Entry, Run
from tdarena.support.errors import InputError, suggest
from tdarena.versions import cache, copies, libraries, param_files, patterns, sources
from tdarena.versions.bot import Bot
from tdarena.versions.checkout import check_out
from tdarena.versions.file_store import LARGE, FileStore, file_of, hash_of, scan
from tdarena.versions.snapshot import FileEntry, Manifest, Snapshot, is_within
from tdarena.versions.unplayable import Unplayable


def of_working_tree(bot: Bot, listing: sources.FileListing, hashes: Mapping[str, str]) -> Snapshot:
    folder = os.path.realpath(bot.folder)

    def absolute(name: str) -> str:
        return os.path.normpath(os.path.join(folder, name))

    own = [name for name in hashes if not sources.is_interpreter(bot, name)]
    # They tell its tools how to run it, and are no part of its fingerprint.
    carried = {n: it for n, it in libraries.project_files_of(bot).items() if n not in hashes}
    held = map(absolute, (*own, *carried, *listing.installed, *listing.aliases))
    top = os.path.commonpath([folder, *map(os.path.dirname, held), *map(absolute, listing.folders)])

    def from_top(name: str) -> str:
        return os.path.relpath(absolute(name), top)

    files = {from_top(name): FileEntry("folder") for name in (".", *listing.folders)}
    files |= {from_top(name): file_of(hashes[name], listing.files[name]) for name in own}
    for name, stamp in carried.items():
        files[from_top(name)] = file_of(hash_of(absolute(name), stamp), stamp)
    for name, first in listing.aliases.items():
        goal = os.path.relpath(absolute(first), os.path.dirname(absolute(name)))
        files[from_top(name)] = FileEntry("link", goal)
    for name in (name for name in own if os.path.islink(absolute(name))):
        goal = os.readlink(absolute(name))
        target = os.path.normpath(os.path.join(os.path.dirname(from_top(name)), goal))
        if target in files and not os.path.isabs(goal):
            files[from_top(name)] = FileEntry("link", goal)
    linked = tuple(map(from_top, listing.installed))
    return Snapshot(files=files, home=from_top("."), hashes=dict(hashes), top=top, linked=linked)


def of_submission(bot: Bot) -> Snapshot:
    """A submission is its folder alone, which has been unpacked into one of ours."""
    for key, names in (("sources", bot.sources or ()), ("keep", bot.keep)):
        if outside := [name for name in names if not is_within(name, ".")]:
            reason = f'its {key} names "{outside[0]}", outside its folder. Hand in all in one.'
            raise Unplayable(bot.name, reason)
    folder = Path(bot.folder)
    found = scan(folder)
    if patterns.are_too_slow(bot.ignore, found):
        reason = "its ignore has too many patterns or wildcards for so many files. Use fewer."
        raise Unplayable(bot.name, reason)
    files = {
        name: file
        for name, file in found.items()
        if not bot.leaves_out(name, is_folder=file.kind == "folder")
    }
    hashes = {
        name: file.content if file.has_bytes else file_hash(folder / name)
        for name, file in files.items()
        if (folder / name).is_file()
    }
    return Snapshot(files=files, home=".", hashes=hashes, top=bot.folder)


def self_contained(bot: Bot, hidden: Collection[str] | None = None) -> Bot:
    """A stored version that links to nothing, for another machine or for the sandbox.

    With `hidden`, it is cut down to its own files, less those paths, where its rivals may lie.
    """
    snapshot = bot.snapshot
    assert snapshot
    files = dict(snapshot.files)
    for name in snapshot.linked:
        installed = scan(Path(snapshot.top, name)).items()
        files |= {f"{name}/{path}": file for path, file in installed if "__pycache__" not in path}
    if hidden is not None and bot.is_trusted:
        files = _own_files(bot, snapshot, files, hidden)
        if all(is_within(name, snapshot.home) for name in files):
            files = {os.path.relpath(name, snapshot.home): it for name, it in files.items()}
            top = os.path.normpath(os.path.join(snapshot.top, snapshot.home))
            repository = snapshot.repository or snapshot.top
            snapshot = replace(snapshot, home=".", top=top, repository=repository)
    return replace(bot, snapshot=replace(snapshot, files=files, linked=()))


def _own_files(bot: Bot, snapshot: Snapshot, files: Manifest, hidden: Collection[str]) -> Manifest:
    own = [*bot.other_paths, "." if bot.kind == "folder" else bot.run[-1]]
    own = [snapshot.from_top(name) for name in own]
    needed = [*own, *map(snapshot.from_top, bot.run)]
    rivals = [os.path.relpath(os.path.realpath(path), snapshot.top) for path in hidden]
    rivals = [it for it in rivals if not any(is_within(path, it) for path in needed)]
    links = [
        os.path.normpath(os.path.join(os.path.dirname(name), file.content))
        for name, file in files.items()
        if file.kind == "link" and any(is_within(name, it) for it in own)
    ]
    return {
        name: file
        for name, file in files.items()
        if any(is_within(name, it) for it in (*own, *links))
        and not any(is_within(name, it) for it in rivals)
    }


def in_working_tree(bot: Bot) -> Bot:
    """A stored version, as if it were run in the folder that it was taken from."""
    assert bot.snapshot
    return replace(bot, folder=os.path.normpath(os.path.join(bot.snapshot.top, bot.snapshot.home)))


def in_copy(bot: Bot, top: Path) -> Bot:
    """The bot as it is run from a copy. It must name no file of the original."""
    snapshot = bot.snapshot
    assert snapshot

    def moved(path: str) -> str:
        is_held = path in snapshot.hashes and snapshot.from_top(path) in snapshot.files
        if is_held and os.path.isabs(path):
            return f"./{os.path.relpath(snapshot.from_top(path), snapshot.home)}"
        return path

    def in_command(word: str) -> str:
        option, equals, path = ("", "", word) if word in snapshot.hashes else word.rpartition("=")
        return option + equals + moved(path)

    absolute = filter(os.path.isabs, param_files.texts_in(bot.params))
    named = {text: param_files.name_of(text) for text in absolute}
    paths = {text: moved(name) for text, name in named.items() if name in bot.param_files}
    env = bot.env
    if bot.import_path:
        inherited = env.get("PYTHONPATH", os.environ.get("PYTHONPATH", ""))
        env = env | {"PYTHONPATH": os.pathsep.join(filter(None, (*bot.import_path, inherited)))}
    return replace(
        bot,
        folder=str(top / snapshot.home),
        run=tuple(map(in_command, bot.run)),
        params=param_files.with_texts(bot.params, paths),
        env=env,
    )


def store_files(bot: Bot, store: FileStore, *, even_from_git: bool = False) -> list[str]:
    """Put a version's files in `store`. Gives those that could not be found."""
    snapshot = bot.snapshot
    assert snapshot
    cached, missing = FileStore.of_cache(), []
    only_untracked = bot.commit and not even_from_git
    for name in map(snapshot.from_top, snapshot.untracked) if only_untracked else snapshot.files:
        file = snapshot.files[name]
        if not file.has_bytes:
            continue
        places = copies.places_of(snapshot, name, cached)
        if not (cached if file.size >= LARGE else store).add(file.content, places):
            missing.append(name)
        elif file.size >= LARGE:
            store.share(file.content, cached)
    if missing and bot.commit and even_from_git:
        check_out(Path(snapshot.repository or snapshot.top), bot.commit, afresh=True)
        return store_files(replace(bot, commit=None), store)
    return missing


def record_path(run: Path, name: str, fingerprint: str, suffix: str = "json") -> Path:
    return run / "versions" / f"{logs.bot_folder(run, name).name}-{fingerprint[:16]}.{suffix}"


def keep_in_run(run: Path, bot: Bot, fingerprint: str) -> Bot:
    """Let a run's folder hold all of a version that git cannot restore. Gives it as held there."""
    hold_files(run, bot)
    return note_in_run(run, bot, fingerprint)


def hold_files(run: Path, bot: Bot) -> None:
    if bot.snapshot:
        store_files(bot, FileStore.of_run(run))


def forget_in_run(run: Path, name: str, fingerprint: str) -> None:
    record_path(run, name, fingerprint).unlink(missing_ok=True)


def note_in_run(run: Path, bot: Bot, fingerprint: str) -> Bot:
    """As `keep_in_run`, for a version whose files the run holds already."""
    if bot.snapshot:
        bot = replace(bot, snapshot=replace(bot.snapshot, stores=(), is_borrowed=False))
    cache.write_record(record_path(run, bot.name, fingerprint), bot)
    return _held_in(run, bot)


def kept_in_run(run: Path, name: str, fingerprint: str) -> Bot | None:
    bot = cache.read_record(record_path(run, name, fingerprint), Bot)
    return _held_in(run, bot) if bot else None


def _held_in(run: Path, bot: Bot) -> Bot:
    stores = (str(FileStore.of_run(run).folder),)
    return replace(bot, snapshot=replace(bot.snapshot, stores=stores)) if bot.snapshot else bot


def entry_in_run(folder: Path, name: str) -> Entry | None:
    """A version; or by an entrant's name or id, its current one."""
    with Run(folder) as run:
        entry = run.entry_named(name)
    return entry if entry and entry.fingerprint else None


def named_in_run(folder: Path, name: str, place: str) -> Bot:
    """The version that `RUN::NAME` means."""
    if not (entry := entry_in_run(folder, name)):
        with Run(folder) as run:
            known = [entry.name for entry in run.entries if entry.fingerprint]
        raise InputError(f'{place}: {folder} has no version "{name}". {suggest(name, known)}')
    if not (bot := kept_in_run(folder, entry.name, entry.fingerprint or "")):
        raise InputError(
            f"{place}: {folder} does not hold the files of {name}. A run that an older tdarena "
            "wrote gets them when its command is run again, with the bots as they were."
        )
    return replace(bot, place=place)
