"""The Go Text Protocol, version 2, as Gunnar Farnebäck specified it.

A request is several commands, and is answered once each has its response. They carry no ids,
which the smallest engines do not read: responses come in the order of their commands.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

from tdarena.core.seating import Seating
from tdarena.games import Event
from tdarena.games.registry import AnyGame
from tdarena.protocols.codec import ON_STDERR, Codec, Reply, as_words, unspellable
from tdarena.protocols.lines import ProtocolError
from tdarena.support.text import one_line

if TYPE_CHECKING:
    from tdarena.games.openspiel.go import Go

#: The game counts every stone as alive, and this `genmove` takes the dead ones before it passes.
_CLEAN_UP = "kgs-genmove_cleanup"
#: Sent only to an engine that lists them.
_OPTIONAL = (_CLEAN_UP, "set_random_seed", "time_left", "time_settings")


class Gtp(Codec):
    only_game = "openspiel:go(board_size=9)"
    start_has_reply = True
    how_to_move = "Answer `genmove` with a legal vertex such as D4, or pass, or resign."
    how_to_keep_time = "Lower its level, since GTP tells it only whole seconds"
    how_to_repeat = (
        "Fix its seed, unless it has set_random_seed. A search that heeds the clock, or keeps "
        "what it found in the last match, varies too."
    )

    def __init__(self, log: Callable[[bytes], None]) -> None:
        super().__init__(lambda _: None)  # `_parse` logs what is no response
        self._log = log
        self._unanswered: deque[str] = deque()
        #: The lines of the response that is being read.
        self._response: list[str] = []

    @classmethod
    def why_unplayable(cls, game: AnyGame, params: dict[str, Any]) -> str | None:
        if not hasattr(game, "from_gtp"):
            return f"a GTP engine plays openspiel:go, and not {game.name}."
        return unspellable(params)

    def _request(self, name: str, commands: list[str]) -> bytes:
        self.request_name, self._unanswered = name, deque(commands)
        return "".join(f"{command}\n" for command in commands).encode()

    def hello(self, game: str, params: dict[str, Any]) -> Iterator[bytes]:
        yield self._request("list_commands", ["list_commands"])
        for key, value in params.items():
            yield self._request(key, [f"{key} {as_words(value)}"])

    def start(self, seating: Seating) -> bytes:
        self._game = game = cast("Go", seating.game)
        self._bank = seating.banks[seating.seat]
        # Told a clock, GNU Go sets its own level, and is no longer repeatable.
        self._tells_time = "level" not in seating.params
        self._colour = "B" if seating.seat == game.BLACK else "W"
        #: How many of the moves are on the engine's board.
        self._known = 0
        commands = [f"boardsize {game.board_size}", "clear_board", f"komi {game.komi:g}"]
        if game.handicap:
            commands.append(f"set_free_handicap {' '.join(game.handicap)}")
        if "set_random_seed" in self.features:
            commands.append(f"set_random_seed {seating.seed}")
        if "time_settings" in self.features and self._tells_time:
            commands.append(f"time_settings {self._bank.bank_ms // 1000} {self._period}")
        return self._request("boardsize", commands)

    @property
    def _period(self) -> str:
        """The time that each move brings, as byo-yomi: whole seconds, for so many stones."""
        limits = self._bank.limits
        each_ms = max(1, limits.move_ms + limits.increment_ms)
        return f"{each_ms // 1000} 1" if each_ms >= 1000 else f"1 {math.ceil(1000 / each_ms)}"

    def act(self, events: Sequence[Event], legal: Sequence[str]) -> bytes:
        moves = self._game.gtp_moves
        commands = [f"play {move}" for move in moves[self._known :]]
        self._known = len(moves) + 1  # it plays the move that it gives
        if "time_left" in self.features and self._tells_time:
            main = self._bank.bank_ms // 1000
            left = f"{main} 0" if main else self._period
            commands.append(f"time_left {self._colour} {left}")
        generate = _CLEAN_UP if _CLEAN_UP in self.features else "genmove"
        return self._request("", [*commands, f"{generate} {self._colour}"])

    def quit(self) -> bytes:
        return b"quit\n"

    def receive(self, data: bytes) -> Reply | None:
        return self.lines.feed(data, b"", self._parse)

    def receive_early(self, data: bytes) -> None:
        self.receive(data)  # the first commands are answered while the last are yet to be sent

    def _parse(self, line: bytes) -> Reply | None:
        text = line.decode("utf-8-sig", errors="replace").strip()
        if self._response and not text:
            response, self._response = self._response, []
            return self._judge(self._unanswered.popleft(), response)
        if self._response or (self._unanswered and text.startswith(("=", "?"))):
            self._response.append(text)
        elif text:
            self._log(line + b"\n")
        return None

    def _judge(self, command: str, response: list[str]) -> Reply | None:
        words = " ".join(response)[1:].split()
        if command == "list_commands":
            self.features = tuple(name for name in _OPTIONAL if name in words)
        elif response[0].startswith("?"):
            raise _refusal(command, " ".join(words))
        if self._unanswered:
            return None
        return Reply() if self.request_name else Reply(self._move(" ".join(words)))

    def _move(self, vertex: str) -> str:
        if move := self._game.from_gtp(vertex):
            return move
        detail = f'played "{one_line(vertex, 80)}", which is not legal'
        rules = (
            "Suicide is not allowed, nor is a move that repeats a position: "
            "GNU Go needs --positional-superko."
        )
        raise ProtocolError("illegal", detail, f"{self.how_to_move} {rules}")

    def why_silent(self, stderr: str) -> str | None:
        if self._response or self.lines.pending.lstrip().startswith((b"=", b"?")):
            return "Its response has no empty line after it. End each with two newlines, and flush."
        if any(line.startswith("=") for line in stderr.splitlines()):
            return ON_STDERR
        if self.request_name == "list_commands":
            return (
                "Does it speak GTP? Many engines need an argument for that, as GNU Go needs "
                "--mode gtp. If it does, flush after each response, or raise start_ms."
            )
        return None


def _refusal(command: str, why: str) -> ProtocolError:
    detail = f'answered "{one_line(command, 80)}" with "? {one_line(why, 80)}"'
    name = command.partition(" ")[0]
    if name == "play":
        hint = "The game allows that move. Give the engine area rules with positional superko."
        return ProtocolError("illegal", detail, hint)
    if name in ("boardsize", "komi", "set_free_handicap"):
        return ProtocolError("crash", detail, "Play under rules that the engine supports.")
    hint = "It must know the commands that GTP requires, and each param is sent as a command."
    # Without the command's arguments, since params are not published.
    detail = f'answered "{one_line(name, 80)}" with "? {one_line(why, 80)}"'
    return ProtocolError("crash", detail, hint)
