"""`RUN/server.json`: the server's address, and the organiser's secrets."""

import hmac
import secrets
import threading
from base64 import urlsafe_b64encode
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tdarena.support.errors import InputError
from tdarena.support.files import replacing

FILE = "server.json"


def new_token() -> str:
    """Its start tells a person, or a scanner of repositories, what it is."""
    return f"tdarena_{secrets.token_hex(24)}"


def new_invitation() -> str:
    return secrets.token_hex(16)


def is_same(given: str, secret: str) -> bool:
    return bool(given) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def derived(secret: str, purpose: str) -> str:
    """Another secret, from which the first cannot be found."""
    digest = hmac.digest(secret.encode(), purpose.encode(), "sha256")
    return urlsafe_b64encode(digest[:18]).decode()


class Secrets(msgspec.Struct, frozen=True):
    url: str = ""
    invitation: str = msgspec.field(default_factory=new_invitation)
    organiser: str = msgspec.field(default_factory=new_token)
    #: Each row's link follows from this. The open invitation may have been public before.
    roster_key: str = msgspec.field(default_factory=new_invitation)


class ServerFile:
    def __init__(self, run: Path) -> None:
        self.path = run / FILE
        self._lock = threading.Lock()
        try:
            self.secrets = msgspec.json.decode(self.path.read_bytes(), type=Secrets)
        except FileNotFoundError:
            self.secrets = Secrets()
        except ValueError as error:
            raise InputError(
                f"{self.path} is damaged ({error}). Restore it, or delete it to get a new "
                "invitation and a new organiser's token."
            ) from None

    def save(self, **changes: str) -> None:
        with self._lock:
            changed = replace(self.secrets, **changes)
            with replacing(self.path, sole_writer=True) as partial:
                partial.touch(0o600)
                partial.write_bytes(msgspec.json.format(msgspec.json.encode(changed)) + b"\n")
            self.secrets = changed
