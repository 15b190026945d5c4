"""A bot as it was at a commit, with the untracked files that it keeps."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from tdarena.support.errors import InputError
from tdarena.versions import copies, git, libraries, param_files, patterns, project_files, sources
from tdarena.versions.bot import Bot
from tdarena.versions.checkout import Checkout, check_out, is_gap_today
from tdarena.versions.file_store import LARGE, FileStore, file_of, hash_of, stamp_of
from tdarena.versions.own_packages import with_own_packages
from tdarena.versions.snapshot import FileEntry, Manifest, Snapshot, is_within
from tdarena.versions.unplayable import handling_files_of


def at_commit(
    path: Path, ref: str, describe: Callable[[Path], Bot], todays_sources: Sequence[str], place: str
) -> Bot:
    """The bot at `path` as of `ref`, with today's kept files. `describe` reads it from a path."""
    top, commit = git.resolve(path, ref, place)
    checkout = check_out(top, commit)
    inside = os.path.relpath(path.resolve(), top)
    if not _under(checkout.files, [inside]):
        raise InputError(f"{place}: {path} was not there at {ref}. Name a commit that has it.")
    home = inside if path.is_dir() else os.path.dirname(inside) or "."
    folder = str(path if path.is_dir() else path.parent)
    whole = Snapshot(files=checkout.files, home=home, hashes={}, top=str(top))
    with tempfile.TemporaryDirectory(prefix="tdarena-") as scratch:
        preview = _Preview(Path(scratch).resolve(), whole, commit, place)
        preview.show([home if path.name == "bot.toml" else inside])
        bot = _without_live_paths(describe(preview.folder / inside), whole)
        for name in bot.sources or ():
            is_kept = any(is_within(name, kept) for kept in bot.keep)
            if not is_kept and not _under(checkout.files, [whole.from_top(name)]):
                raise InputError(
                    f'{place}: sources names "{name}", which commit {commit[:10]} lacks. '
                    "Commit it, or list it under keep."
                )
        bot = _with_committed_parts(bot, folder, todays_sources, whole)
        preview.show([whole.from_top(name) for name in bot.other_paths])
        hashes, targets = preview.own_files(bot)
    own = [inside, *map(whole.from_top, bot.other_paths)]
    _refuse_gaps(checkout, [*own, *targets], bot, top, f"{place}: at {ref},")
    files = checkout.files
    if bot.sources is not None:
        linked = {name: it for name, it in files.items() if it.kind == "link" or name in targets}
        files = _under(files, [*own, *project_files.above(home, files)]) | linked
    snapshot = replace(whole, files=files, hashes=hashes)
    return _with_todays_kept_files(replace(bot, folder=folder, commit=commit), snapshot)


def _with_committed_parts(
    bot: Bot, folder: str, todays_sources: Sequence[str], whole: Snapshot
) -> Bot:
    """With the packages and the params' files that the commit has. `folder` is today's."""
    today = with_own_packages(replace(bot, folder=folder))
    # Without `sources` of its own, its copy has the whole repository anyway.
    later = set(map(os.path.normpath, todays_sources if bot.sources is not None else ()))
    found = sorted({*today.packages, *later} - set(bot.sources or ()))
    packages = [name for name in found if _under(whole.files, [whole.from_top(name)])]
    named = set(map(param_files.name_of, param_files.texts_in(bot.params)))
    committed = [
        name
        for name in sorted(named)
        if whole.files.get(whole.from_top(name), FileEntry("folder")).kind != "folder"
        and not patterns.fits(name, bot.ignore)
    ]
    return replace(
        bot, packages=tuple(packages), import_path=today.import_path, param_files=tuple(committed)
    )


def _under(files: Manifest, paths: Sequence[str]) -> Manifest:
    return {name: it for name, it in files.items() if any(is_within(name, at) for at in paths)}


class _Preview:
    """Enough of a commit in a folder to read a bot from it. Large files are only begun."""

    def __init__(self, scratch: Path, whole: Snapshot, commit: str, place: str) -> None:
        # Under its own name, after which a bot at the top is called.
        self.folder = scratch / (Path(whole.top).name or "top")
        self._whole, self._commit, self._place = whole, commit, place
        self._shown: set[str] = set()

    def show(self, paths: Sequence[str]) -> None:
        wanted = _under(self._whole.files, paths)
        if any(file.kind == "link" for file in wanted.values()):
            wanted = self._whole.files
        wanted = {name: file for name, file in wanted.items() if name not in self._shown}
        self._shown.update(wanted)
        small = {name: file for name, file in wanted.items() if file.size < LARGE}
        copies.write_files(
            replace(self._whole, files=small), self.folder, self._commit, self._place
        )
        for name in wanted.keys() - small.keys():
            start = b""
            stored = FileStore.of_cache().path(wanted[name].content)
            if not stored.exists():
                check_out(Path(self._whole.top), self._commit, afresh=True)
            with contextlib.suppress(FileNotFoundError), stored.open("rb") as file:
                start = file.read(4096)
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(start)

    def own_files(self, bot: Bot) -> tuple[dict[str, str], set[str]]:
        """The bot's hashes, and where in the commit those files really are."""
        listed = sources.list_files(bot).files
        hashes, targets = {}, set()
        for name in listed.keys() - sources.hand_built(bot, listed):
            real = os.path.realpath(os.path.join(bot.folder, name))
            if file := self._whole.files.get(target := os.path.relpath(real, self.folder)):
                hashes[name] = file.content
                targets.add(target)
            else:  # a link that leads out of the repository
                hashes[name] = hash_of(real, listed[name])
        return hashes, targets


def _without_live_paths(bot: Bot, whole: Snapshot) -> Bot:
    """A command or a param that gives a file's full path must get the commit's file."""

    def within_copy(word: str) -> str:
        if os.path.isabs(word) and (name := whole.from_top(word)) in whole.files:
            return f"./{os.path.relpath(name, whole.home)}"
        return word

    paths = {text: within_copy(text) for text in param_files.texts_in(bot.params)}
    params = param_files.with_texts(bot.params, paths)
    return replace(bot, run=tuple(map(within_copy, bot.run)), params=params)


def _refuse_gaps(checkout: Checkout, own: Sequence[str], bot: Bot, top: Path, place: str) -> None:
    for name, cause in checkout.gaps.items():
        is_own = any(is_within(name, it) or is_within(it, name) for it in own)
        if is_own or (bot.sources is None and not is_gap_today(top / name)):
            raise InputError(f"{place} {name} {cause}")


def _with_todays_kept_files(bot: Bot, snapshot: Snapshot) -> Bot:
    listing = sources.FileListing(bot.folder, (), bot)
    for name in bot.keep:
        if not is_within(snapshot.from_top(name), ".") or snapshot.from_top(name) == ".":
            raise InputError(
                f'{bot.place}: keep names "{name}", which is not inside {snapshot.top}. Put it '
                "there, or a link to it."
            )
        listing.add(name)
    with handling_files_of(bot.name, bot.place):
        kept = {
            name: file_of(hash_of(os.path.join(bot.folder, name), stamp), stamp)
            for name, stamp in listing.files.items()
        }
    beside = (*libraries.environments(bot), *libraries.node_modules(bot))
    own = [it.name for it in beside if it.parent == Path(bot.folder).resolve() and not bot.build]
    installed = map(snapshot.from_top, dict.fromkeys((*listing.installed, *own)))
    linked = [name for name in installed if not _under(snapshot.files, [name])]
    empty = {snapshot.from_top(name): FileEntry("folder") for name in listing.folders}
    snapshot = replace(
        snapshot, files=empty | snapshot.files, linked=tuple(linked), is_borrowed=True
    )
    return _with_untracked(bot, snapshot, kept)


def with_todays_param_files(bot: Bot) -> Bot:
    """A stored version, with those files too that its params name and it does not hold."""
    snapshot, found = bot.snapshot, param_files.with_param_files(bot)
    assert snapshot
    added = {}
    for name in found.param_files:
        path = os.path.normpath(os.path.join(snapshot.top, snapshot.home, name))
        if snapshot.from_top(name) not in snapshot.files and (stamp := stamp_of(path)):
            snapshot = snapshot.reaching(os.path.dirname(path))
            with handling_files_of(bot.name, bot.place):
                added[name] = file_of(hash_of(path, stamp), stamp)
    kept = {name: snapshot.files[snapshot.from_top(name)] for name in snapshot.untracked}
    return _with_untracked(found, snapshot, kept | added)


def _with_untracked(bot: Bot, snapshot: Snapshot, kept: Mapping[str, FileEntry]) -> Bot:
    old = set(map(snapshot.from_top, snapshot.untracked))
    files = {path: file for path, file in snapshot.files.items() if path not in old}
    hashes = {name: it for name, it in snapshot.hashes.items() if name not in snapshot.untracked}
    links = [path for path, file in files.items() if file.kind == "link"]
    untracked = []
    for name, file in kept.items():
        path = snapshot.from_top(name)
        if path not in files and not any(is_within(path, link) for link in links):
            files[path], hashes[name] = file, file.content
            untracked.append(name)
    snapshot = replace(snapshot, files=files, hashes=hashes, untracked=tuple(sorted(untracked)))
    return replace(bot, snapshot=snapshot)


def with_kept_files(bot: Bot, kept: Mapping[str, str], stores: Sequence[FileStore]) -> Bot:
    """A bot from git with the kept files that it once had, in place of today's.

    `kept` gives their hashes. Raises `FileNotFoundError` with the name of one that is nowhere.
    """
    snapshot = bot.snapshot
    assert snapshot
    cached, files = FileStore.of_cache(), {}
    for name, digest in kept.items():
        path = snapshot.from_top(name)
        if not is_within(path, ".") or (path in snapshot.files and name not in snapshot.untracked):
            continue
        if snapshot.hashes.get(name) == digest:
            files[name] = snapshot.files[path]
            continue
        if not any(cached.adopt(digest, store) for store in (cached, *stores)):
            raise FileNotFoundError(name)
        # The history does not say which had a run bit, and one too many does no harm.
        files[name] = FileEntry("program", digest, cached.path(digest).stat().st_size)
    return with_todays_param_files(
        _with_untracked(bot, replace(snapshot, is_borrowed=False), files)
    )


def refuse_missing_kept_files(bot: Bot, snapshot: Snapshot) -> None:
    for name in bot.keep:
        path = snapshot.from_top(name)
        # One that is there today may be newer than what the history says this commit had.
        is_there = os.path.exists(os.path.join(bot.folder, name))
        if not is_there and not any(is_within(it, path) for it in snapshot.files):
            raise InputError(
                f'{bot.place}: keep names "{name}", which is not in {bot.folder}. Put it there.'
            )
