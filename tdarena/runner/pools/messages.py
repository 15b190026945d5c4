"""What a runner and its workers say to each other. Each message is sent behind its length."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from tdarena.errors import ArenaError, InputError
from tdarena.launch import Launch
from tdarena.process.sandbox import Sandbox
from tdarena.records import LogEntry, MatchPlan, MatchRecord
from tdarena.settings import Settings

#: A worker is sent a `Brief` as JSON, then lists of plans as MessagePack. An empty list says that
#: the run is over; the pipe's closing says to stop at once.
Batch = Sequence[MatchPlan]


class Brief(Struct, frozen=True):
    settings: Settings
    launches: dict[str, Launch]
    sandbox: Sandbox | None
    pin: bool
    #: How many workers there are on the machine, and how many cores for them.
    jobs: int
    cores: int
    #: Only start each bot, report on that, and exit.
    is_start_up_check: bool = False


class Failure(Struct, frozen=True):
    """Why a worker cannot go on."""

    exit_code: int
    message: str

    def as_error(self) -> ArenaError:
        return (InputError if self.exit_code == InputError.exit_code else ArenaError)(self.message)


class Report(Struct):
    records: list[MatchRecord] = []
    logs: list[LogEntry] = []
    #: Whether this ends the worker's oldest batch, and if so how long that took for each match.
    ends_batch: bool = False
    seconds_each: float = 0
    #: Handed back, to be played later or elsewhere.
    unplayed: list[MatchPlan] = []
    #: Of those, the ones that a worker may have been playing when it was lost.
    broken: list[MatchPlan] = []
    failure: Failure | None = None
    #: After a roll call: the bots that did not start, with what each did.
    absent: dict[str, str] = {}


class Pool(Protocol):
    #: How long a batch should take for its hand-over to cost little.
    batch_seconds: float

    def loads(self) -> Sequence[int]:
        """For each worker, how many batches it has yet to finish."""

    def give(self, worker: int, batch: Batch) -> None: ...

    def collect(self, seconds: float) -> list[Report]:
        """The reports that have come, waiting at most `seconds` for the first."""

    def finish(self) -> list[Report]:
        """Let the bots exit in their own time, and give the last of their output."""

    def close(self) -> None:
        """End everything now."""


def framed(message: bytes) -> bytes:
    return len(message).to_bytes(4) + message


class Frames:
    """Cuts a stream of bytes back into messages."""

    def __init__(self) -> None:
        self._held = bytearray()

    def feed(self, data: bytes | bytearray) -> Iterator[bytes]:
        held = self._held
        held += data
        while len(held) >= 4 and len(held) >= (end := 4 + int.from_bytes(held[:4])):
            message = bytes(held[4:end])
            del held[:end]
            yield message
