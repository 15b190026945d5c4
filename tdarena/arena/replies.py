"""Finding the awaited reply in whatever a bot writes. No I/O."""

import codecs
import json
from collections.abc import Callable
from typing import Any

from tdarena.protocols.messages import MAX_CHATTER, MAX_LINE


class Flood(Exception):
    """A bot wrote more than the protocol allows."""


class ReplyReader:
    """Holds at most one unfinished line, and what came after the last reply."""

    def __init__(self, on_chatter: Callable[[bytes], None]) -> None:
        self._on_chatter = on_chatter
        self.pending = b""
        #: Bytes of chatter since the last reply.
        self.chatter = 0
        #: The end of that chatter, from which a hint is drawn.
        self.last_chatter = b""
        self.first_chatter = b""

    def feed(self, data: bytes, awaited: int | None) -> dict[str, Any] | None:
        """Take in `data`, and give the reply with the `awaited` id if it is now complete."""
        held = self.pending + data
        # `line` is where the next unjudged line starts. All before it is chatter.
        line = 0
        reply = None
        while (end := held.find(b"\n", line)) >= 0:
            if end - line > MAX_LINE:
                break
            # Leap over lines that cannot be a reply, so that a flood of short ones stays cheap.
            mark = held.find(b'"id"', line, line + MAX_LINE)
            if mark < 0 or mark > end:
                line = held.rfind(b"\n", end, max(end + 1, line + MAX_LINE if mark < 0 else mark))
                line += 1
            elif reply := _reply_in(held[line:end], awaited):
                break
            else:
                line = end + 1
        if line:
            self._on_chatter(held[:line])
            self.chatter += line
            self.first_chatter = self.first_chatter or held[: min(line, 200)].strip()
            self.last_chatter = (self.last_chatter + held[max(0, line - 2000) : line])[-2000:]
        self.pending = held[end + 1 :] if reply else held[line:]
        if self.chatter > MAX_CHATTER:
            raise Flood("wrote over 4 MiB of chatter in one move")
        if reply:
            self.chatter, self.last_chatter = 0, b""
        elif len(self.pending) > MAX_LINE:
            raise Flood("wrote a line of over 1 MiB")
        return reply


def _reply_in(line: bytes, awaited: int | None) -> dict[str, Any] | None:
    line = line.removeprefix(codecs.BOM_UTF8).strip()
    if not (line.startswith(b"{") and line.endswith(b"}")):
        return None
    try:
        # As floats, since converting a huge whole number takes quadratic time.
        reply: dict[str, Any] = json.loads(line.decode(errors="replace"), parse_int=float)
    except (ValueError, RecursionError):
        return None
    given = reply.get("id")
    return reply if isinstance(given, float) and given == awaited else None
