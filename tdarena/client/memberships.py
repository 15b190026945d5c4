"""The contests that this user has joined, with their tokens. They lie in the config folder."""

import json
import os
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tdarena.support.errors import InputError
from tdarena.support.files import locked, replacing
from tdarena.support.hosts import origin_of
from tdarena.support.text import listed

SERVER, TOKEN = "TDARENA_SERVER", "TDARENA_TOKEN"


class Membership(msgspec.Struct, frozen=True):
    server: str
    token: str
    name: str = ""
    #: The real paths of the bots' folders that it was joined from.
    folders: tuple[str, ...] = ()


def file() -> Path:
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return Path(base, "tdarena", "contests.json")


def joined() -> list[Membership]:
    try:
        return msgspec.convert(json.loads(file().read_bytes()), list[Membership])
    except FileNotFoundError:
        return []
    except ValueError as error:
        raise InputError(
            f"{file()} is damaged ({error}). Mend it, or move it away and join again."
        ) from None


def check_can_keep() -> None:
    """Before joining, since a token is given only once."""
    try:
        file().parent.mkdir(parents=True, exist_ok=True)
        with locked(file().with_suffix(".lock")):
            joined()
    except OSError as error:
        raise InputError(
            f"A token cannot be kept in {file().parent} ({error.strerror}), so you have not "
            "joined. Set XDG_CONFIG_HOME to a folder that can be written."
        ) from None


def keep(new: Membership) -> None:
    """It takes the place of any under the same name, and its folders are its alone."""
    with locked(file().with_suffix(".lock")):
        kept = []
        for old in joined():
            folders = tuple(folder for folder in old.folders if folder not in new.folders)
            if (old.server, old.name) == (new.server, new.name):
                new = replace(new, folders=folders + new.folders)
            else:
                kept.append(replace(old, folders=folders))
        with replacing(file(), sole_writer=True) as partial:
            partial.touch(0o600)
            partial.write_text(json.dumps(msgspec.to_builtins([*kept, new]), indent=2) + "\n")


def membership_for(path: Path) -> Membership:
    """The environment's, or the one that was joined nearest above `path`, or the only one."""
    server, token = (os.environ.get(name, "").strip() for name in (SERVER, TOKEN))
    if server and token:
        return Membership(origin_of(server), token)
    if server or token:
        given, lacking = (SERVER, TOKEN) if server else (TOKEN, SERVER)
        raise InputError(f"{given} is set, and {lacking} is not. Set both, or neither.")
    memberships, real = joined(), path.resolve()
    by_folder = {folder: member for member in memberships for folder in member.folders}
    for above in (real, *real.parents):
        if str(above) in by_folder:
            return by_folder[str(above)]
    if len(memberships) == 1:
        return memberships[0]
    if not memberships:
        raise InputError(
            'You have joined no contest. Run "tdarena join LINK --name NAME" with the link that '
            f"you were sent, or set {SERVER} and {TOKEN}."
        )
    raise InputError(
        f"You have joined several contests, and none of them from {path}. Name one of these "
        f"folders, or set {SERVER} and {TOKEN}: {listed(list(by_folder))}"
    )
