"""Handing a bot in, and asking for a spar. Each waits for what comes of it."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, TypeVar
from urllib.parse import quote, urlencode

from tdarena.client import memberships, packing
from tdarena.client.answers import HandInAnswer, Me, SparAnswer, SparAsked
from tdarena.client.connection import Connection, Unreachable
from tdarena.support.errors import InputError, MachineError
from tdarena.support.file_limits import MB
from tdarena.support.text import counted, listed

Answer = TypeVar("Answer", HandInAnswer, SparAnswer)
Say = Callable[[str], None]

#: Between two looks: a tenth of the wait so far, within these bounds.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.1, 2
#: A server that is being restarted is waited for so long.
_DOWN_SECONDS = 60


def usual_bot() -> Path | None:
    """This folder, if it is surely meant; or else the one just below it that `join` wrote."""
    here = Path().resolve()
    known = [Path(folder) for joined in memberships.joined() for folder in joined.folders]
    if here in known or packing.is_plainly_bot(here):
        return Path()
    below = [Path(folder.name) for folder in known if folder.parent == here and folder.is_dir()]
    return below[0] if len(below) == 1 else None


def submit(path: Path, connection: Connection, token: str, say: Say) -> HandInAnswer:
    if path.is_file():
        if packing.is_secret(path.name):
            raise InputError(f"{path} looks like a secret, and was not sent. Name the bot.")
        with path.open("rb") as file:
            receipt = _upload(connection, file, path.name, "")
    else:
        names, secrets = packing.contents_of(path)
        if secrets:
            say(f"Left out, as secrets: {listed(secrets)}")
        with tempfile.TemporaryFile() as file:
            packing.write_zip(path, names, token, file)
            say(f"Sending {counted(len(names), 'file')}: {listed(names)}")
            receipt = _upload(connection, file, "bot.zip", packing.largest(path, names))
    say(f"Receipt: {receipt}")
    return _wait_for(connection, f"/api/hand-ins/{quote(receipt)}", HandInAnswer)


def _upload(connection: Connection, file: IO[bytes], name: str, if_too_large: str) -> str:
    file.seek(0)
    me, size = connection.get("/api/me", Me), os.fstat(file.fileno()).st_size
    if not me.uploads_left:
        raise InputError("You have used all the hand-ins that 24 hours allow. Try again later.")
    if size > me.upload_mb * MB:
        raise InputError(
            f"It is {size / MB:,.1f} MB, and a hand-in may have at most {me.upload_mb:g}. "
            f"{if_too_large}".strip()
        )
    digest = hashlib.sha256()
    while piece := file.read(MB):
        digest.update(piece)
    file.seek(0)
    try:
        path = f"/api/hand-ins?{urlencode({'filename': name}, errors='replace')}"
        answer = connection.upload(path, file, HandInAnswer)
    except Unreachable as error:
        raise MachineError(f"No receipt was given, so hand it in again. {error}") from None
    if answer.sha256 != digest.hexdigest():
        raise MachineError("The server got other bytes than were sent. Hand it in again.")
    return answer.receipt


def spar(connection: Connection, rival: str, say: Say) -> SparAnswer:
    id = quote(connection.post("/api/spars", {"rival": rival}, SparAsked).spar)
    say(f"Waiting for {connection.url}/me/spars/{id}")
    answer = _wait_for(connection, f"/api/spars/{id}", SparAnswer)
    if answer.reason:
        raise MachineError(f"The spar has no matches. {answer.reason}")
    return answer


def _wait_for(connection: Connection, path: str, kind: type[Answer]) -> Answer:
    began = heard = time.monotonic()
    while True:
        try:
            if (answer := connection.get(path, kind)).state != "waiting":
                return answer
            heard = time.monotonic()
        except Unreachable as error:
            if time.monotonic() - heard > _DOWN_SECONDS:
                raise MachineError(
                    f"The server has taken it, and its result will be on your page. {error}"
                ) from None
        time.sleep(min(max(_SHORTEST_PAUSE, (time.monotonic() - began) / 10), _LONGEST_PAUSE))
