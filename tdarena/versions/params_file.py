"""Writing params into a bot.toml, and leaving all else in it as it was."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import tomlkit

from tdarena.layouts import recognise
from tdarena.support.errors import InputError
from tdarena.support.files import replacing
from tdarena.support.text import read_text
from tdarena.versions.bot import Bot
from tdarena.versions.bot_keys import folder_keys


def params_file(bot: Bot) -> Path:
    """The bot.toml that `write_params` could write for this bot. It need not exist yet."""
    if bot.kind != "folder" or bot.snapshot:
        raise InputError(
            f"--write: {bot.place} is not a bot's folder in the working tree, so it has no "
            "bot.toml to write. Name such a folder, or leave --write out."
        )
    path = Path(bot.folder, "bot.toml")
    if bot.params != folder_keys(path.parent).params:
        raise InputError(
            f"--write: {bot.place} sets params that its bot.toml does not have, so the gain would "
            "not hold for that file. Put them in it, or leave --write out."
        )
    real = path.resolve()
    if not os.access(real.parent, os.W_OK) or (real.exists() and not os.access(real, os.W_OK)):
        raise InputError(f"--write: {path} cannot be written. Allow that, or leave --write out.")
    return path


def write_params(path: Path, params: Mapping[str, float]) -> None:
    path = path.resolve()
    text = read_text(path) if path.exists() else _implied_toml(path.parent)
    try:
        document = tomlkit.parse(text if text.endswith("\n") else f"{text}\n")
        table = document.setdefault("params", tomlkit.table())
        for name, value in params.items():
            table[name] = value
    except (tomlkit.exceptions.TOMLKitError, TypeError) as error:
        raise InputError(f"{path} can no longer be read ({error}). Mend it.") from None
    has_crlf = path.exists() and b"\r\n" in path.read_bytes().replace(b"\0", b"")
    with replacing(path, sole_writer=True) as partial:
        partial.write_text(document.as_string(), "utf-8", newline="\r\n" if has_crlf else "\n")
        if path.exists():
            shutil.copymode(path, partial)


def _implied_toml(folder: Path) -> str:
    """A bot.toml takes the place of the folder's layout, so a new one must say all that it did."""
    return tomlkit.dumps({key: it for key, it in (recognise(folder) or {}).items() if it})
