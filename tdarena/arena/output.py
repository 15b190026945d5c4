"""What a bot has written to standard error, and its chatter, within a bound."""

HALF = 32 << 10
_LAST_BYTES = 1500


class Output:
    """Keeps the start and the end, which say the most, and counts what lay between."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self._dropped = 0
        #: The latest bytes, which outlast a `take`.
        self._last = b""
        #: Those of standard error alone.
        self._last_error = b""

    def add_error(self, data: bytes) -> None:
        self._last_error = (self._last_error + data[-_LAST_BYTES:])[-_LAST_BYTES:]
        self.add(data)

    def add(self, data: bytes) -> None:
        self.kept += data[:HALF] + data[-HALF:] if len(data) > 2 * HALF else data
        self._dropped += max(0, len(data) - 2 * HALF)
        self._last = (self._last + data[-_LAST_BYTES:])[-_LAST_BYTES:]
        if (excess := len(self.kept) - 2 * HALF) > 0:
            del self.kept[HALF : HALF + excess]
            self._dropped += excess

    def take(self) -> bytes:
        """All that was kept since the last call."""
        if self._dropped:
            self.kept[HALF:HALF] = b"\n[%d bytes left out]\n" % self._dropped
        taken = bytes(self.kept)
        self.kept.clear()
        self._dropped = 0
        return taken

    def last_lines(self, count: int = 10) -> str:
        return "\n".join(_lines(self._last)[-count:])

    def last_words(self, count: int = 10) -> str:
        """As `last_lines`, but chatter that was flushed as the bot died cannot hide a traceback."""
        last, errors = _lines(self._last)[-count:], _lines(self._last_error)[-count:]
        return "\n".join(last if set(errors) <= set(last) else errors)


def _lines(data: bytes) -> list[str]:
    return data.decode(errors="replace").rstrip().splitlines()
