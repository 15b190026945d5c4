"""The Universal Chess Interface, as Stefan Meyer-Kahlen described it in 2006."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

from tdarena.core.evaluations import mate_in
from tdarena.core.seating import Seating, TimeBank
from tdarena.games import Event
from tdarena.games.registry import AnyGame
from tdarena.protocols.codec import NO_NEWLINE, ON_STDERR, Codec, Reply, unspellable
from tdarena.protocols.lines import ProtocolError
from tdarena.protocols.messages import Answer
from tdarena.protocols.uci_options import BOUNDS, MARGIN, OUR_PARAMS, EngineOptions
from tdarena.support.text import one_line

if TYPE_CHECKING:
    from tdarena.games.openspiel.chess import Chess

_SEARCH_INFO = re.compile(rb"^[ \t]*info[ \t]+(?!string\b).*\n", re.M)
#: With MultiPV, only the first line is that of the move.
_LATER_LINE = re.compile(rb"multipv\s+(?!1\b)\d")
_SCORE = re.compile(r"\bscore (cp|mate) (-?\d{1,9})\b")


class Uci(Codec):
    only_game = "openspiel:chess"
    start_has_reply = is_told_when_to_stop = is_always_asked = True
    how_to_move = "Answer `go` with a legal move as UCI spells it: e2e4, e1g1 or e7e8q."
    how_to_keep_time = "Raise its margin_ms param, lower its nodes or depth"
    how_to_repeat = "A search that runs to the clock varies. To reproduce matches, give nodes=N."

    def __init__(self, log: Callable[[bytes], None]) -> None:
        super().__init__(self._hear)
        self._log = log
        self.options = EngineOptions()
        self._awaited = b"uciok"
        #: The search's last report with an exact score, and its last with only a bound on one.
        self._score_line = self._bound_line = b""
        self._needs_chess960 = False
        #: Its last move, and whether it has sent that again since it was last asked.
        self._last_move, self._has_repeated = "", False

    @classmethod
    def why_unplayable(cls, game: AnyGame, params: dict[str, Any]) -> str | None:
        if not hasattr(game, "from_uci"):
            return f"a UCI engine plays {cls.only_game}, and not {game.name}."
        for key in BOUNDS:
            if key in params and not (type(params[key]) is int and params[key] > 0):
                return f"params.{key} must be a whole number above 0."
        if MARGIN in params and not (type(params[MARGIN]) is int and params[MARGIN] >= 0):
            return f"params.{MARGIN} must be a whole number of milliseconds, from 0."
        return unspellable(params)

    def hello(self, game: str, params: dict[str, Any]) -> Iterator[bytes]:
        self._chosen = {key: value for key, value in params.items() if key not in OUR_PARAMS}
        self.options.recall(self.features)  # for `replay --wire`, which hears no engine
        self.request_name = "uci"
        yield b"uci\n"
        yield self._when_ready(list(self.options.commands(self._chosen)))

    def _when_ready(self, commands: list[str]) -> bytes:
        self.request_name, self._awaited = "isready", b"readyok"
        return "\n".join([*commands, "isready\n"]).encode()

    def start(self, seating: Seating) -> bytes:
        self._game = game = cast("Chess", seating.game)
        self._bank = seating.banks[seating.seat]
        self._white, self._black = seating.banks[game.WHITE], seating.banks[game.BLACK]
        start = "startpos" if game.has_standard_start else f"fen {game.start_fen}"
        self._position, self._last_move = f"position {start}", ""
        self._margin: int | None = seating.params.get(MARGIN)
        self._go = self._fixed_go(seating.params)
        self._needs_chess960 = game.is_chess960
        variant = self.options.commands({"UCI_Chess960": True}) if game.is_chess960 else []
        return self._when_ready([*variant, "ucinewgame"])

    def _fixed_go(self, params: dict[str, Any]) -> str | None:
        """The `go` of every move, unless it must tell the clocks."""
        if bounds := [f"{key} {params[key]}" for key in BOUNDS if key in params]:
            # With no time beside them, so that a busy machine cannot change the move.
            return f"go {' '.join(bounds)}"
        limits = self._bank.limits
        if limits.has_bank:
            return None
        # An engine stops only just after its movetime.
        margin = min(50, max(5, limits.move_ms // 5)) if self._margin is None else self._margin
        return f"go movetime {max(1, limits.move_ms - margin)}"

    def _go_by_clocks(self) -> str:
        # Every move has move_ms anew, which UCI can only call an increment.
        white, black = self._white, self._black
        to_go = f" movestogo {self._bank.moves_to_go}" if self._bank.moves_to_go else ""
        return (
            f"go wtime {self._told_ms(white)} btime {self._told_ms(black)} "
            f"winc {white.limits.move_ms + white.limits.increment_ms} "
            f"binc {black.limits.move_ms + black.limits.increment_ms}{to_go}"
        )

    def _told_ms(self, bank: TimeBank) -> int:
        return max(1, bank.ms - self._margin) if self._margin and bank is self._bank else bank.ms

    def act(self, events: Sequence[Event], legal: Sequence[str]) -> bytes:
        self.request_name, self._awaited, self._has_repeated = "", b"bestmove", False
        self._score_line = self._bound_line = b""
        go = self._go or self._go_by_clocks()
        if moves := self._game.uci_moves:
            return f"{self._position} moves {' '.join(moves)}\n{go}\n".encode()
        return f"{self._position}\n{go}\n".encode()

    def quit(self) -> bytes:
        return b"quit\n"

    def quick_answer(self, data: bytes) -> Answer | None:
        if data.find(b"\n") != len(data) - 1 or self.lines.pending:
            return None
        words = data.decode(errors="replace").split()
        if len(words) > 1 and words[0] == "bestmove" and (move := self._game.from_uci(words[1])):
            self._last_move = words[1]
            return Answer(0, move)
        return None

    def receive(self, data: bytes) -> Reply | None:
        words = self.lines.feed(data, self._awaited, self._parse)
        if words is None:
            return None
        if self._awaited == b"bestmove":
            return Reply(self._move(words[1] if len(words) > 1 else ""), *self._score())
        if self._awaited == b"uciok":
            self.options.check(self._chosen)
            self.features = self.options.features(self._chosen)
        elif self._needs_chess960 and not self.options.get("UCI_Chess960"):
            raise ProtocolError("crash", "has no option UCI_Chess960", "Play standard chess.")
        return Reply()

    def _parse(self, line: bytes) -> list[str] | None:
        words = line.decode("utf-8-sig", errors="replace").split()
        if words[:1] != [self._awaited.decode()]:
            return None
        # It is a spare line, unless it is legal again: in Chess960, g1h1 castles and is then Kh1.
        if words[:2] == ["bestmove", self._last_move] and not self._game.from_uci(words[1].lower()):
            self._has_repeated = True
            return None
        return words

    def _hear(self, chatter: bytes) -> None:
        """Log what the engine says, but for the reports of its search."""
        if self._awaited == b"uciok":
            self.options.hear(chatter)
        has_bound = False
        for line in reversed(_SEARCH_INFO.findall(chatter)):
            if b"score" not in line or _LATER_LINE.search(line):
                continue
            if b"bound" not in line:
                self._score_line = line
                break
            self._bound_line = self._bound_line if has_bound else line
            has_bound = True
        if rest := _SEARCH_INFO.sub(b"", chatter):
            self._log(rest)

    def _move(self, spelled: str) -> str:
        if move := self._game.from_uci(spelled.lower()):
            self._last_move = spelled
            return move
        detail = f'played "{one_line(spelled, 80)}", which is not legal in {self._game.state}'
        raise ProtocolError("illegal", detail, self.how_to_move)

    def _score(self) -> tuple[str | None, int | None]:
        """Its last score: as a note with the depth, `+0.34/12` or `-M3/20`, and as a number."""
        info = " ".join((self._score_line or self._bound_line).decode(errors="replace").split())
        if not (score := _SCORE.search(info)):
            return None, None
        value, depth = int(score[2]), re.search(r"\bdepth (\d{1,9})\b", info)
        if score[1] == "cp":
            shown = f"{value / 100:+.2f}"
        else:
            shown = f"{'+' if value > 0 else '-'}M{abs(value)}"
            value = mate_in(value)
        return f"{shown}/{depth[1]}" if depth else shown, value

    def why_silent(self, stderr: str) -> str | None:
        awaited = self._awaited.decode()
        if self.lines.pending.lstrip().startswith(self._awaited):
            return NO_NEWLINE
        if self._has_repeated and awaited == "bestmove":
            return f"It sent only its last move again, and {self._last_move} is not legal now."
        if any(line.startswith(awaited) for line in stderr.splitlines()):
            return ON_STDERR
        if awaited == "uciok" and self.lines.unanswered.strip():
            return 'It wrote other lines, but never "uciok". Is it a UCI engine?'
        return None
