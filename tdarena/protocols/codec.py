"""What the arena needs of a protocol.

A codec is the arena's end of the conversation with one process. It does no I/O: its methods give
the bytes to send, and `receive` is fed the bytes that came back. They are called in this order:

    hello  (start  act*  end)*  quit

Each request that `hello` yields, each `act`, and `start` if `start_has_reply`, is answered before
the next is made. `replay --wire` makes the same calls with no process, and feeds in no reply.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from tdarena.core.seating import Seating
from tdarena.games import Event
from tdarena.games.registry import AnyGame
from tdarena.protocols.lines import LineReader
from tdarena.protocols.messages import Answer

NO_NEWLINE = "Its reply has no newline after it. End each reply with one, then flush."
ON_STDERR = "Its reply is on standard error. Write replies to standard output, and flush them."


class Reply(NamedTuple):
    """The answer to a request. All but `note` is whatever the bot gave, and is yet to be judged."""

    move: Any = None
    note: str | None = None
    eval: object = None
    evals: object = None


class Codec(ABC):
    #: What `check` plays, for a protocol of one game.
    only_game: ClassVar[str | None] = None
    #: Without one, a process has loaded once it has read its first request.
    has_handshake: ClassVar[bool] = True
    start_has_reply: ClassVar[bool] = False
    #: Whether a process can play another match after `end`.
    is_reusable: ClassVar[bool] = True
    #: Whether it is asked for a forced move, as other runners ask it. Its later moves may differ.
    is_always_asked: ClassVar[bool] = False
    #: How long a process has to exit after its input closes.
    exit_seconds: ClassVar[float] = 1
    #: Whether it is told a time to use up, with a margin that is ours to choose.
    is_told_when_to_stop: ClassVar[bool] = False
    #: Advice for a bot that made an illegal move, thought for too long, or plays unrepeatably.
    how_to_move: ClassVar[str]
    how_to_keep_time: ClassVar[str]
    how_to_repeat: ClassVar[str] = "Fix its seed, and its matches can be reproduced."

    def __init__(self, log: Callable[[bytes], None]) -> None:
        """`log` is given all output that is no part of a reply."""
        self.lines = LineReader(log)
        #: What the bot has said that it can do, as far as that changes what it is sent.
        self.features: tuple[str, ...] = ()
        #: The latest request's name, or "" if it asked for a move.
        self.request_name = ""
        #: A hint for a process that answers nothing at all, beyond the usual ones.
        self.if_never_greeted = ""

    @classmethod
    def why_unplayable(cls, game: AnyGame, params: dict[str, Any]) -> str | None:
        """Why a bot with these params cannot play a game that has just been dealt, if so."""
        return None

    @property
    def takes_new_params(self) -> bool:
        """Whether `start` can give the process other params than `hello` did."""
        return False

    @abstractmethod
    def hello(self, game: str, params: dict[str, Any]) -> Iterator[bytes]:
        """The requests of the handshake."""

    @abstractmethod
    def start(self, seating: Seating) -> bytes: ...

    @abstractmethod
    def act(self, events: Sequence[Event], legal: Sequence[str]) -> bytes | bytearray:
        """Ask for a move. The bytes hold only until the next call."""

    def end(self, events: Sequence[Event], places: Sequence[int], scores: Sequence[float]) -> bytes:
        return b""

    def quit(self) -> bytes:
        """What is sent just before the process's input is closed."""
        return b""

    @abstractmethod
    def receive(self, data: bytes) -> Reply | None:
        """Take in `data`, and give the awaited reply once it is whole. Raises `ProtocolError`."""

    def receive_early(self, data: bytes) -> None:
        """Take in what came before the whole request had gone, and so cannot be its reply."""
        self.lines.skip(data)

    def quick_answer(self, data: bytes) -> Answer | None:
        """A short cut for the hot path: the answer to `act`, if `data` is plainly that alone.

        On None it has taken nothing in, and `data` is fed to `receive`.
        """
        return None

    def why_silent(self, stderr: str) -> str | None:
        """What the bot's output shows about a reply that never came, if it shows anything.

        It is published, so it quotes none of that output, where a bot may print its author's name.
        """
        return None


def as_words(value: Any) -> str:
    """A param's value, for a protocol that has no JSON."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def unspellable(params: dict[str, Any]) -> str | None:
    """Why a param would not stay within one command of such a protocol, if one would not."""
    for key, value in params.items():
        is_plain = isinstance(value, str | int | float) and f"{key}{value}".isprintable()
        if not (is_plain and key.strip()):
            return f"params.{key} must be a number, true, false or one line of text."
    return None
