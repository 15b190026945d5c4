"""Finding the line that holds a reply in whatever a bot writes."""

from collections.abc import Callable
from typing import TypeVar

from tdarena.core.records import FaultKind

MAX_LINE = 1 << 20
MAX_CHATTER = 4 << 20

T = TypeVar("T")


class ProtocolError(Exception):
    """A bot wrote what its protocol does not allow. The fields are those of the fault."""

    def __init__(self, kind: FaultKind, detail: str, hint: str) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.hint = hint


class LineReader:
    """Holds at most one unfinished line, and what came after the last reply."""

    def __init__(self, on_chatter: Callable[[bytes], None]) -> None:
        self._on_chatter = on_chatter
        self.pending = b""
        #: Bytes of chatter since the last reply.
        self._chatter = 0
        #: The end of that chatter, from which a hint is drawn.
        self._last_chatter = b""
        self.first_chatter = b""

    @property
    def unanswered(self) -> str:
        """The end of what has been written since the last reply."""
        return (self._last_chatter + self.pending).decode(errors="replace")

    @property
    def is_in_chatter(self) -> bool:
        """Whether it has written other lines since the last reply, as a searching engine does."""
        return self._chatter > 0

    def feed(self, data: bytes, mark: bytes, parse: Callable[[bytes], T | None]) -> T | None:
        """Take in `data`, and give what `parse` makes of the first line that it accepts.

        Only lines with `mark` in them are tried, so that a flood of others stays cheap.
        """
        held = self.pending + data
        # `line` is where the next unjudged line starts. All before it is chatter.
        line = 0
        reply = None
        while (end := held.find(b"\n", line)) >= 0:
            if end - line > MAX_LINE:
                break
            found = held.find(mark, line, line + MAX_LINE)
            if found < 0 or found > end:
                stop = max(end + 1, line + MAX_LINE if found < 0 else found)
                line = held.rfind(b"\n", end, stop) + 1
            elif (reply := parse(held[line:end])) is not None:
                break
            else:
                line = end + 1
        if line:
            self._note_chatter(held[:line])
        self.pending = held[line:] if reply is None else held[end + 1 :]
        if self._chatter > MAX_CHATTER:
            raise _flood("wrote over 4 MiB of chatter in one move")
        if reply is not None:
            self._chatter, self._last_chatter = 0, b""
            self.hold(b"")
        elif len(self.pending) > MAX_LINE:
            raise _flood("wrote a line of over 1 MiB")
        return reply

    def skip(self, data: bytes) -> None:
        """Take in `data` as chatter, since no reply can be due yet."""
        self.feed(data, b"\0\0\0\0", lambda _: None)

    def hold(self, data: bytes) -> None:
        """Keep `data` for the next `feed`."""
        self.pending += data
        if len(self.pending) > MAX_CHATTER:
            raise _flood("wrote over 4 MiB before it was asked")

    def _note_chatter(self, lines: bytes) -> None:
        self._on_chatter(lines)
        self._chatter += len(lines)
        self.first_chatter = self.first_chatter or lines[:200].strip()
        self._last_chatter = (self._last_chatter + lines[-2000:])[-2000:]


def _flood(detail: str) -> ProtocolError:
    hint = "Standard output is for replies, one a line. Send everything else to standard error."
    return ProtocolError("flood", detail, hint)
