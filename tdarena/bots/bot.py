"""A bot as the user described it, before it is built."""

import contextlib
import errno
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct, structs, to_builtins

from tdarena.bots.snapshot import Snapshot
from tdarena.errors import InputError
from tdarena.launch import ProtocolName
from tdarena.text import one_line

BUILTIN = "builtin:"
_MACHINES_OWN = (
    "ENOSPC",
    "EDQUOT",
    "EFBIG",
    "EROFS",
    "EIO",
    "EMFILE",
    "ENFILE",
    "ENOMEM",
    "EAGAIN",
)


class Bot(Struct, frozen=True, kw_only=True):
    name: str
    #: Which files are its own: all in its `folder`, a lone `file`, or those its `command` names.
    kind: Literal["builtin", "folder", "file", "command"]
    #: For a built-in bot, just its name.
    run: tuple[str, ...]
    #: Where the user has it; empty for a built-in bot.
    folder: str = ""
    build: tuple[str, ...] = ()
    env: dict[str, str] = {}
    params: dict[str, Any] = {}
    protocol: ProtocolName = "json"
    #: Its own, in place of the run's, as for time odds.
    limits: dict[str, int] = {}
    #: What else it is made of. None if it has not said, so that its whole repository may matter.
    sources: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    #: With this it is a stored version, and plays from a copy. Without, it plays in `folder`.
    snapshot: Snapshot | None = None
    #: The commit that `snapshot` was taken from.
    commit: str | None = None
    #: Set for a submission, whose `folder` is already a copy of ours.
    submitted_as: str | None = None
    #: Where the user named it, for messages.
    place: str = ""

    def description(self) -> dict[str, Any]:
        """What a run's store says of it. Its files are listed beside the store."""
        described: dict[str, Any] = to_builtins(structs.replace(self, snapshot=None))
        del described["snapshot"]
        return described


class Unplayable(InputError):
    """A bot that does not build, or whose program cannot be found or run."""

    def __init__(self, bot: str, reason: str, *, log: str = "", place: str = "") -> None:
        super().__init__(f"{place or bot}: {reason}" + (f"\n{log.rstrip()}" if log else ""))
        self.bot = bot
        self.reason = one_line(reason, 600)
        self.log = log


class BuildFailed(Unplayable):
    pass


class NoProgram(Unplayable):
    """What its command names cannot be run."""


@contextlib.contextmanager
def handling_files_of(bot: str, place: str = "") -> Iterator[None]:
    """Whatever is odd about one bot's files is that bot's trouble, and never the whole run's."""
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        if isinstance(error, OSError) and errno.errorcode.get(error.errno or 0) in _MACHINES_OWN:
            raise
        reason = f"its files cannot be used ({error}). Keep to plain, readable files."
        raise Unplayable(bot, reason, place=place) from None
