"""A folder in which each subfolder, zip or runnable file is an entrant."""

import os
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.bots import archives, copies
from tdarena.bots.bot import Bot, Unplayable, handling_files_of
from tdarena.bots.layouts import RECOGNISED, is_program, recognise
from tdarena.bots.sources import is_clutter, is_run_folder
from tdarena.bots.specs import BotKeys, folder_keys, in_folder
from tdarena.errors import InputError
from tdarena.text import one_line, plain, printable

_OTHER_ARCHIVES = (".tar", ".gz", ".tgz", ".bz2", ".xz", ".rar", ".7z", ".exe")
_SUFFIXES = (".zip", *RECOGNISED, *_OTHER_ARCHIVES)
_MOST_TOML_KB = 16


class Submission(NamedTuple):
    name: str
    path: Path


def find_submissions(folder: Path, taken: Collection[str]) -> tuple[list[Submission], list[str]]:
    """The entrants in name order, each under a name that is not `taken`; and warnings."""
    found, others, warnings = [], [], []
    holders = dict.fromkeys(map(plain, taken), "a bot of the tournament file")
    # Folders first: of `ada/` and `ada.zip`, the folder is `ada`.
    for path in sorted(folder.iterdir(), key=lambda path: (not path.is_dir(), path.name)):
        if path.name.startswith(".") or is_clutter(path.name) or _holds_runs(path):
            continue
        has_suffix = path.is_file() and path.suffix.lower() in _SUFFIXES
        if not (path.is_dir() or has_suffix or is_program(path)):
            others.append(path.name)
            continue
        name = _tidy(path.stem if has_suffix else path.name)
        if holder := holders.get(plain(name)):
            name = _tidy(path.name)
            while plain(name) in holders:
                name += " (submitted)"
            warnings.append(
                f'{path.name} has the name of {holder}, so it plays as "{name}". If the two are '
                "one entrant's, remove one."
            )
        holders[plain(name)] = path.name + "/" * path.is_dir()
        found.append(Submission(name, path))
    if others:
        warnings.append(f"Not entered, as not folders, zips or programs: {', '.join(others)}.")
    return sorted(found), warnings


def _holds_runs(path: Path) -> bool:
    return is_run_folder(path) or (
        path.name == "results" and any(map(is_run_folder, path.glob("*")))
    )


def _tidy(name: str) -> str:
    return one_line(unicodedata.normalize("NFC", name)).strip() if plain(name) else "unnamed"


def take_in(submission: Submission, staging: Path) -> Bot:
    """Unpack a submission into the new folder `staging`. Raises `Unplayable`."""
    name, path = submission
    try:
        if path.is_file() and path.suffix.lower() in _OTHER_ARCHIVES:
            raise archives.Refused(f"a {path.suffix} file is not taken. Hand in a zip of sources.")
        with handling_files_of(name):
            archives.unpack(path, staging)
            folder = _inside_wrappers(staging)
            bot = in_folder(folder, _keys(folder), place="")
            _restore_run_bits(bot)
    except (archives.Refused, InputError) as error:
        reason = error.reason if isinstance(error, Unplayable) else str(error).lstrip(": ")
        raise Unplayable(name, reason.replace(f"{staging}/", "")) from None
    return replace(bot, name=name, submitted_as=printable(str(path)))


def _keys(folder: Path) -> BotKeys:
    archives.refuse_links_out_of(folder)
    toml = folder / "bot.toml"
    if toml.is_file() and toml.stat().st_size > _MOST_TOML_KB << 10:
        raise archives.Refused(f"its bot.toml is over {_MOST_TOML_KB} KB. Put data in a file.")
    return folder_keys(folder, shown_as="bot.toml")


def _inside_wrappers(folder: Path) -> Path:
    """Go down through folders that hold one folder and no bot of their own."""
    entries = [path for path in folder.iterdir() if not path.name.startswith(".")]
    inner = [path for path in entries if path.is_dir() and not path.is_symlink()]
    if len(inner) != 1 or (folder / "bot.toml").exists() or recognise(folder):
        return folder
    return _inside_wrappers(inner[0])


def _restore_run_bits(bot: Bot) -> None:
    for path in copies.everything_in(Path(bot.folder)):
        if not path.is_symlink() and is_program(path):
            os.chmod(path, 0o755)
