"""A bot's folder as the zip that is handed in: its version's files, less any secret."""

import json
import os
import zipfile
from pathlib import Path
from typing import IO, NamedTuple

from tdarena.layouts.files import files_in
from tdarena.layouts.mains import is_named_main
from tdarena.submissions.archives import MOST_FILES, MOST_MB
from tdarena.support.errors import InputError
from tdarena.support.file_limits import MB
from tdarena.support.text import listed, one_line
from tdarena.versions import patterns, sources
from tdarena.versions.bot import Bot
from tdarena.versions.bot_keys import folder_keys, in_folder
from tdarena.versions.snapshot import is_within

_SECRETS = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials"),
    *(".ssh", ".aws", ".gnupg", ".docker", ".kube", "id_rsa*", "id_ecdsa*", "id_ed25519*"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "credentials", "credentials.json", "credentials.toml"),
    *("secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "**/tdarena/contests.*"),
)
_CURE = "List what the bot does not need under ignore, in its bot.toml."


class Contents(NamedTuple):
    #: Paths from the bot's folder.
    files: list[str]
    secrets: list[str]


def is_bot(folder: Path) -> bool:
    return (folder / "bot.toml").is_file() or (folder.is_dir() and bool(folder_keys(folder).run))


def is_plainly_bot(folder: Path) -> bool:
    """A stray script makes any folder a bot, so one that nobody has named needs more than that."""
    is_named = folder.is_dir() and any(map(is_named_main, files_in(folder)))
    return (folder / "bot.toml").is_file() or (is_named and is_bot(folder))


def is_secret(name: str) -> bool:
    return patterns.fits(name.lower(), _SECRETS)


def contents_of(folder: Path) -> Contents:
    folder = folder.resolve()
    bot = in_folder(folder, folder_keys(folder), place=str(folder))
    names = _own_files(bot)
    # A link with an innocent name may lead to one.
    real = {name: os.path.relpath((folder / name).resolve(), folder) for name in names}
    secrets = [name for name in names if is_secret(name) or is_secret(real[name])]
    return Contents(sorted(names.difference(secrets)), sorted(secrets))


def _own_files(bot: Bot) -> set[str]:
    listing = sources.list_files(bot)
    if outside := [name for name in listing.files if not is_within(name, ".")]:
        raise InputError(
            f"The bot is also made of {listed(outside)}, outside {bot.folder}. A hand-in is one "
            "folder, so move them into it."
        )
    names = set(listing.files) - sources.hand_built(bot, listing.files)
    for installed in filter(lambda name: _is_needed(Path(bot.folder, name)), listing.installed):
        found = Path(bot.folder, installed).rglob("*")
        names |= {os.path.relpath(path, bot.folder) for path in found if path.is_file()}
    return names


def _is_needed(installed: Path) -> bool:
    """A build in the sandbox has no network, so a bot's npm packages must come with it."""
    try:
        package = json.loads((installed.parent / "package.json").read_bytes())
        return installed.name == "node_modules" and bool(package["dependencies"])
    except (OSError, ValueError, LookupError, TypeError):
        return False


def write_zip(folder: Path, names: list[str], token: str, target: IO[bytes]) -> None:
    sizes = {name: (folder / name).stat().st_size for name in names}
    if len(names) > MOST_FILES or sum(sizes.values()) > MOST_MB * MB:
        raise InputError(
            f"{folder} is over {MOST_MB} MB or {MOST_FILES:,} files, the limit for a hand-in. "
            f"{largest(folder, names)}"
        )
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            if one_line(name) != name:
                raise InputError(f"The name of {one_line(name)} is not plain text. Rename it.")
            if sizes[name] < MB and token.encode() in (folder / name).read_bytes():
                raise InputError(
                    f"{folder / name} holds your token, so nothing was sent. Take it out of the "
                    "file, or list the file under ignore, in bot.toml."
                )
            archive.write(folder / name, name)


def largest(folder: Path, names: list[str]) -> str:
    """What to tell the author of a bot that is too large."""
    sizes = sorted((((folder / name).stat().st_size, name) for name in names), reverse=True)
    told = ", ".join(f"{name} ({size / MB:,.1f} MB)" for size, name in sizes[:3])
    return f"The largest files are {told}. {_CURE}"
