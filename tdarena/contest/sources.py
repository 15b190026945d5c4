"""Each entrant's current files in a folder of its own, for a tool that compares sources."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.config.played import current_versions
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.versions import copies, stored
from tdarena.versions.snapshot import Snapshot, is_within
from tdarena.versions.sources import SITE_MARK


class Sources(NamedTuple):
    #: Each entrant's folder, by its name.
    folders: dict[str, Path]
    #: Those of which the run holds no files, such as an entry that never built.
    missing: list[str]


def write_sources(run: Run, folder: Path) -> Sources:
    """All of them, or none."""
    _check_free(folder)
    folders: dict[str, Path] = {}
    fileless = set()  # a built-in bot, or a command
    try:
        for entry in current_versions(run):
            bot = stored.kept_in_run(run.folder.absolute(), entry.name, entry.fingerprint or "")
            files = _own_files(bot.snapshot) if bot and bot.snapshot else None
            if bot and files and files.files:
                folders[entry.owner] = own = _unused(folder, entry.owner)
                copies.write_files(files, own, bot.commit, entry.name)
            elif bot:
                fileless.add(entry.owner)
    except BaseException:
        for own in folders.values():
            copies.remove(own)
        raise
    present = {entry.owner for entry in run.entries if entry.status not in ("withdrawn", "retired")}
    return Sources(folders, sorted(present - fileless - folders.keys()))


def _check_free(folder: Path) -> None:
    for above in (folder.resolve(), *folder.resolve().parents):
        if os.path.exists(above / SITE_MARK):
            raise InputError(
                f"{folder} is within the site in {above}, and would be published with it. Name a "
                "folder elsewhere."
            )
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Remove it, or name a new one.")


def _unused(folder: Path, name: str) -> Path:
    """A name that needs no quotes, since MOSS takes its files as arguments and alters spaces."""
    tidy = re.sub(r"[^\w.+-]|^[.-]", "_", name)[:48]
    path, copy = folder / tidy, 1
    while os.path.lexists(path):
        copy += 1
        path = folder / f"{tidy}-{copy}"
    return path


def _own_files(snapshot: Snapshot) -> Snapshot:
    """Without the rest of its repository. They lie at the top, unless some are outside its home."""
    own = {snapshot.from_top(name) for name in snapshot.hashes}
    files = {name: file for name, file in snapshot.files.items() if name in own}
    home = snapshot.home if all(is_within(name, snapshot.home) for name in files) else "."
    return replace(
        snapshot,
        files={os.path.relpath(name, home): file for name, file in files.items()},
        top=os.path.normpath(os.path.join(snapshot.top, home)),
        repository=snapshot.repository or snapshot.top,
    )
