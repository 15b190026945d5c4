"""Why a bot cannot play."""

import contextlib
import errno
from collections.abc import Iterator

from tdarena.support.errors import InputError
from tdarena.support.text import one_line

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
