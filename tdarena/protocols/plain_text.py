"""Plain text, as programming contests use it: the view goes in, and one line comes out."""

from collections.abc import Iterator, Sequence
from typing import Any

from tdarena.core.seating import Seating
from tdarena.games import Event
from tdarena.games.registry import AnyGame
from tdarena.protocols.codec import NO_NEWLINE, Codec, Reply
from tdarena.protocols.messages import Answer


class PlainText(Codec):
    has_handshake = False
    # Nothing tells it that a match is over, and many such bots never notice the end of input.
    is_reusable = False
    exit_seconds = 0.1
    how_to_move = (
        "Answer each view with one line that is a legal move, and write all else to standard error."
    )
    how_to_keep_time = "Answer sooner"

    @classmethod
    def why_unplayable(cls, game: AnyGame, params: dict[str, Any]) -> str | None:
        if not all(isinstance(game.view(seat), str) for seat in game.to_move()):
            return f"a text bot plays games whose view is a string, and that of {game.name} is not."
        if params:
            return "a text bot cannot be sent params. Give them in its command, or in env."
        return None

    def hello(self, game: str, params: dict[str, Any]) -> Iterator[bytes]:
        return iter(())

    def start(self, seating: Seating) -> bytes:
        self._seat, self._view = seating.seat, seating.game.view
        return b""

    def act(self, events: Sequence[Event], legal: Sequence[str]) -> bytes:
        view = self._view(self._seat)
        if not isinstance(view, str):
            raise TypeError(f"a text bot is playing, so each view must be a string: {view!r:.80}")
        return (view if view.endswith("\n") else f"{view}\n").encode()

    def quick_answer(self, data: bytes) -> Answer | None:
        if data.find(b"\n") != len(data) - 1 or self.lines.pending:
            return None
        return Answer(0, _move(data))

    def receive(self, data: bytes) -> Reply | None:
        return self.lines.feed(data, b"", lambda line: Reply(_move(line)))

    def receive_early(self, data: bytes) -> None:
        self.lines.hold(data)  # it may answer without reading the whole of a long view

    def why_silent(self, stderr: str) -> str | None:
        return NO_NEWLINE if self.lines.pending else None


def _move(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").strip()
