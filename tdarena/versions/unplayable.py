"""Why a bot cannot play."""

import contextlib
import errno
import os
from collections.abc import Iterator

from tdarena.support.errors import InputError
from tdarena.support.problems import Detail, Problem
from tdarena.support.text import one_line

_NOTHING_PUBLIC = "it cannot be used as it is. Its log says why."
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

    def __init__(self, bot: str, problem: Problem | str, *, log: str = "", place: str = "") -> None:
        super().__init__(problem)
        self.bot = bot
        #: What its build said, or its last output.
        self.log = log
        self._place = place or bot

    def __str__(self) -> str:
        return f"{self._place}: {self.problem}\n{self.log}".rstrip()

    @property
    def reason(self) -> str:
        """What a run's store holds of it, and so what its site and its standings say."""
        problem = self.problem._replace(public=self.problem.public or _NOTHING_PUBLIC)
        return one_line(problem.published, 600)

    @property
    def in_full(self) -> str:
        return one_line(str(self.problem), 600)

    @property
    def for_log(self) -> str:
        return f"{self.in_full}\n\n{self.log}"


class BuildFailed(Unplayable):
    pass


@contextlib.contextmanager
def handling_files_of(bot: str, place: str = "") -> Iterator[None]:
    """Whatever is odd about one bot's files is that bot's trouble, and never the whole run's."""
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        if isinstance(error, OSError) and errno.errorcode.get(error.errno or 0) in _MACHINES_OWN:
            raise
        why = str(error)
        if isinstance(error, OSError) and error.filename and not place:
            why = f"{error.strerror}: {os.path.basename(error.filename)}"  # it is in a copy of ours
        wording, cure = "its files cannot be used ({}).", "Keep to plain, readable files."
        problem = Problem.of("files", wording, Detail(why), cure=cure)
        raise Unplayable(bot, problem, place=place) from None
