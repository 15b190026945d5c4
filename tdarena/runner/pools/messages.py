"""What a runner and its workers say to each other. Each message is sent behind its length."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from tdarena.arena.critic import Question, Weighing
from tdarena.core.records import LogEntry, MatchPlan, MatchRecord
from tdarena.core.settings import Settings
from tdarena.process.launch import Launch
from tdarena.process.opens import Opened
from tdarena.process.sandbox import Sandbox
from tdarena.support.errors import ArenaError, GameError, InputError, MachineError
from tdarena.support.problems import Problem


class Brief(Struct, frozen=True, tag=True):
    """A worker's first order."""

    settings: Settings
    sandbox: Sandbox | None
    pin: bool
    #: How many workers there are on the machine, and how many cores for them.
    jobs: int
    cores: int
    #: On a cluster, the runner's `home_variables`.
    variables: dict[str, str] | None = None


class Admit(Struct, frozen=True, tag=True):
    """These bots may be named in the plans that follow, and the `retired` ones no longer."""

    launches: Sequence[Launch]
    retired: Sequence[str] = ()


class Play(Struct, frozen=True, tag=True):
    batch: Sequence[MatchPlan]


class Weigh(Struct, frozen=True, tag=True):
    """Put these questions on a stored match to the one bot, with `params` over its own."""

    record: MatchRecord
    questions: Sequence[Question]
    params: dict[str, Any]


class CheckStartUp(Struct, frozen=True, tag=True):
    """Start each bot once, and report those that fail to."""

    #: These must also play a trial match with no fault.
    on_trial: Sequence[str] = ()


class Finish(Struct, frozen=True, tag=True):
    """Drop what is being played, and let the bots exit. Closing the pipe ends them at once."""


#: Orders go as JSON, which can hold a seed of 128 bits. Reports go as MessagePack.
Order = Brief | Admit | Play | Weigh | CheckStartUp | Finish
_ERRORS = {kind.__name__: kind for kind in (InputError, MachineError, GameError)}


class Failure(Struct, frozen=True):
    """Why a worker cannot go on."""

    kind: str
    message: str

    @classmethod
    def of(cls, error: ArenaError) -> "Failure":
        kinds = (name for name, kind in _ERRORS.items() if isinstance(error, kind))
        return cls(next(kinds, ""), str(error))

    def as_error(self) -> ArenaError:
        return _ERRORS.get(self.kind, ArenaError)(self.message)


class WorkerReport(Struct):
    records: list[MatchRecord] = []
    logs: list[LogEntry] = []
    #: What the bots that are watched have opened, up to the end of these matches at least.
    opens: list[Opened] = []
    #: Whether this ends the worker's oldest batch, and if so how long that took for each match.
    ends_batch: bool = False
    seconds_each: float = 0
    #: Whether the worker has had to end idle processes for want of room.
    lacks_room: bool = False
    #: Handed back, to be played later or elsewhere.
    unplayed: list[MatchPlan] = []
    #: Of those, the ones that a worker may have been playing when it was lost.
    broken: list[MatchPlan] = []
    #: Set if the worker has gone, as a shell would give it.
    exit_status: int | None = None
    failure: Failure | None = None
    #: After a start-up check: the bots that did not start, with why, and their last output.
    absent: dict[str, tuple[Problem, str]] = {}
    #: The answers to a `Weigh`.
    weighings: list[Weighing] = []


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
