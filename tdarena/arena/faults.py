"""What a bot did wrong, in words that help its author."""

import json
import signal
import sys
from collections.abc import Sequence
from typing import Any

from tdarena.core.records import Fault, FaultKind, TimeSpent
from tdarena.support.problems import Problem
from tdarena.support.text import one_line

FLUSH = (
    "Flush standard output after every reply: print(..., flush=True) in Python, fflush(stdout) "
    "in C, std::endl in C++, --unbuffered for jq."
)
_SIGNALS = {
    "SIGSEGV": "It used memory that is not its own: often a buffer too small for a long line.",
    "SIGKILL": "Something killed it, perhaps the system for want of memory.",
    "SIGABRT": "It aborted: a failed assertion or an uncaught exception.",
}


class BotFault(Exception):
    """A fault, before it is tied to a seat and a move."""

    def __init__(
        self,
        kind: FaultKind,
        detail: str,
        hint: str,
        took_ms: int | None = None,
        spent: TimeSpent | None = None,
    ) -> None:
        self.kind = kind
        self.detail = detail
        self.hint = hint
        self.took_ms = took_ms
        self.spent = spent
        #: The last lines that the bot wrote.
        self.output = ""

    @classmethod
    def of(cls, fault: Fault) -> "BotFault":
        raised = cls(fault.kind, fault.detail, fault.hint, fault.took_ms, fault.spent)
        raised.output = fault.output
        return raised

    def at_start_up(self) -> Problem:
        return Problem("start-up", f"it {self.detail}.", f"it {self.detail}.")


class BrokenProtocol(BotFault):
    """Its detail may quote what the bot sent, or an option that it was given."""

    def at_start_up(self) -> Problem:
        return super().at_start_up()._replace(public="it did not start as the protocol asks.")


def illegal(move: Any, legal: Sequence[str], hint: str) -> BotFault:
    some = ", ".join(json.dumps(option, ensure_ascii=False) for option in legal[:6])
    choices = f"legal: {some}{f' and {len(legal) - 6:,} more' if len(legal) > 6 else ''}"
    if move is None:
        return BotFault("illegal", f'replied with no "move" ({choices})', hint)
    if isinstance(move, str):
        shown = f'"{one_line(move, 80)}"'
    elif isinstance(move, bool):
        shown = json.dumps(move)
    elif isinstance(move, int | float):
        shown = f"the number {move:g}"
    else:
        shown = "a list" if isinstance(move, list) else "an object"
    return BotFault("illegal", f"played {shown}, which is not legal ({choices})", hint)


def refused(move: str | None, why: str) -> BotFault:
    """For a freeform move. One that could not be read is not shown."""
    played = "sent a move that" if move is None else f"played `{one_line(move, 80)}`, which"
    hint = 'The turn is freeform: "legal" holds only an example of a move that the game accepts.'
    return BotFault("illegal", f"{played} is not legal: {one_line(why, 300).rstrip('.')}", hint)


def over_memory(memory_mb: int) -> BotFault:
    hint = "All its processes count together. Look for a table or a tree that is never emptied."
    return BotFault("memory", f"used more than memory_mb = {memory_mb}", hint)


def closed(stream: str) -> BotFault:
    hint = "Keep standard input and output open, and read lines until the input ends."
    return BotFault("crash", f"closed its standard {stream}", hint)


def exited(status: int, last_line: str, *, greeted: bool) -> BotFault:
    when = "" if greeted else " before its first reply"
    if status < 0:
        name = signal.Signals(-status).name if -status in set(signal.Signals) else str(-status)
        hint = _SIGNALS.get(name, "Its log may say why.")
        return BotFault("crash", f"was killed by signal {name}{when}", hint)
    hint = {
        0: "It ended by itself. A bot reads lines in a loop until its input closes.",
        126: "A program that it starts cannot be run. Check its run bit (chmod +x).",
        127: "A program that it starts was not found. Install that interpreter or tool.",
    }.get(status, "Look for an exception in its log, or for a place where it calls exit.")
    if last_line.endswith("No module named 'tdarena'"):
        hint = (
            f"Its Python lacks tdarena. Run it with {sys.executable}, which has it: put that "
            "first on the PATH, or name it in the bot's command."
        )
    return BotFault("crash", f"exited with status {status}{when}", hint)


def unstartable(error: OSError) -> BotFault:
    hint = "It must be built for this machine, or be a script that starts with a #! line."
    return BotFault("crash", f"could not be started ({error.strerror})", hint)
