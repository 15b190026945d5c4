"""The Universal Chess Interface, as Stefan Meyer-Kahlen described it in 2006."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from tdarena.core.evaluations import mate_in
from tdarena.core.seating import Seating
from tdarena.games import Event
from tdarena.games.registry import AnyGame
from tdarena.protocols.codec import NO_NEWLINE, ON_STDERR, Codec, Reply, as_words, unspellable
from tdarena.protocols.lines import ProtocolError
from tdarena.protocols.messages import Answer
from tdarena.support.errors import suggest
from tdarena.support.text import one_line

if TYPE_CHECKING:
    from tdarena.games.openspiel.chess import Chess

#: The params that bound a search. All others are the engine's options.
_BOUNDS = ("nodes", "depth")
_MOST_OPTIONS = 1000
_OPTION = re.compile(rb"^[ \t]*option[ \t]+name[ \t](.{1,200}?)[ \t]type[ \t]+(\w+)(.*)", re.M)
_SEARCH_INFO = re.compile(rb"^[ \t]*info[ \t]+(?!string\b).*\n", re.M)
#: With MultiPV, only the first line is that of the move.
_LATER_LINE = re.compile(rb"multipv\s+(?!1\b)\d")
_SCORE = re.compile(r"\bscore (cp|mate) (-?\d{1,9})\b")


class _EngineOption(NamedTuple):
    name: str
    kind: str
    #: The rest of its line, such as `default 1 min 1 max 1024`.
    details: str

    def wants(self, value: Any) -> str | None:
        """What it takes, if `value` is not that. An engine would ignore the value in silence."""
        if self.kind in ("check", "button"):
            return None if isinstance(value, bool) else "true or false"
        if self.kind == "combo":
            choices = self.details.split(" var ")[1:]
            is_known = as_words(value).casefold() in map(str.casefold, choices)
            return None if is_known else f"one of {', '.join(choices)}"
        bounds = re.search(r"\bmin (-?\d{1,20}) max (-?\d{1,20})\b", self.details)
        if self.kind != "spin" or not bounds:
            return None
        is_within = type(value) is int and int(bounds[1]) <= value <= int(bounds[2])
        return None if is_within else f"a whole number from {bounds[1]} to {bounds[2]}"


class Uci(Codec):
    only_game = "openspiel:chess"
    start_has_reply = is_told_when_to_stop = is_always_asked = True
    how_to_move = "Answer `go` with a legal move as UCI spells it: e2e4, e1g1 or e7e8q."
    how_to_keep_time = "Stop within the time in `go`, lower the nodes or depth param"
    how_to_repeat = "A search that runs to the clock varies. To reproduce matches, give nodes=N."

    def __init__(self, log: Callable[[bytes], None]) -> None:
        super().__init__(self._hear)
        self._log = log
        #: By their names without case, which UCI ignores.
        self._options: dict[str, _EngineOption] = {}
        self._awaited = b"uciok"
        #: The search's last report with an exact score, and its last with only a bound on one.
        self._score_line = self._bound_line = b""
        self._needs_chess960 = False
        #: No side can make the same move twice running, so a second one is a spare line.
        self._last_move = ""

    @classmethod
    def why_unplayable(cls, game: AnyGame, params: dict[str, Any]) -> str | None:
        if not hasattr(game, "from_uci"):
            return f"a UCI engine plays {cls.only_game}, and not {game.name}."
        for key in _BOUNDS:
            if key in params and not (type(params[key]) is int and params[key] > 0):
                return f"params.{key} must be a whole number above 0."
        return unspellable(params)

    def hello(self, game: str, params: dict[str, Any]) -> Iterator[bytes]:
        self._chosen = {key: value for key, value in params.items() if key not in _BOUNDS}
        self.request_name = "uci"
        yield b"uci\n"
        yield self._when_ready([line for pair in self._chosen.items() for line in self._set(*pair)])

    def _set(self, name: str, value: Any) -> list[str]:
        option = self._option(name) or _EngineOption(name, "string", "")
        if option.kind == "button":
            return [f"setoption name {option.name}"] if value else []
        return [f"setoption name {option.name} value {as_words(value)}"]

    def _option(self, name: str) -> _EngineOption | None:
        return self._options.get(name.casefold())

    def _when_ready(self, commands: list[str]) -> bytes:
        self.request_name, self._awaited = "isready", b"readyok"
        return "\n".join([*commands, "isready\n"]).encode()

    def start(self, seating: Seating) -> bytes:
        self._game = game = cast("Chess", seating.game)
        self._bank = seating.banks[seating.seat]
        self._white, self._black = seating.banks[game.WHITE], seating.banks[game.BLACK]
        start = "startpos" if game.has_standard_start else f"fen {game.start_fen}"
        self._position, self._last_move = f"position {start}", ""
        self._go = self._fixed_go(seating.params)
        self._needs_chess960 = game.is_chess960
        variant = self._set("UCI_Chess960", True) if game.is_chess960 else []
        return self._when_ready([*variant, "ucinewgame"])

    def _fixed_go(self, params: dict[str, Any]) -> str | None:
        """The `go` of every move, unless it must tell the clocks."""
        if bounds := [f"{key} {params[key]}" for key in _BOUNDS if key in params]:
            # With no time beside them, so that a busy machine cannot change the move.
            return f"go {' '.join(bounds)}"
        limits = self._bank.limits
        if limits.has_bank:
            return None
        # An engine stops only just after its movetime.
        margin = min(50, max(5, limits.move_ms // 5))
        return f"go movetime {max(1, limits.move_ms - margin)}"

    def _go_by_clocks(self) -> str:
        # Every move has move_ms anew, which UCI can only call an increment.
        white, black = self._white, self._black
        to_go = f" movestogo {self._bank.moves_to_go}" if self._bank.moves_to_go else ""
        return (
            f"go wtime {white.ms} btime {black.ms} "
            f"winc {white.limits.move_ms + white.limits.increment_ms} "
            f"binc {black.limits.move_ms + black.limits.increment_ms}{to_go}"
        )

    def act(self, events: Sequence[Event], legal: Sequence[str]) -> bytes:
        self.request_name, self._awaited = "", b"bestmove"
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
            self._check_options()
        elif self._needs_chess960 and not self._option("UCI_Chess960"):
            raise ProtocolError("crash", "has no option UCI_Chess960", "Play standard chess.")
        return Reply()

    def _parse(self, line: bytes) -> list[str] | None:
        words = line.decode("utf-8-sig", errors="replace").split()
        is_spare = words[:2] == ["bestmove", self._last_move]
        return words if words[:1] == [self._awaited.decode()] and not is_spare else None

    def _hear(self, chatter: bytes) -> None:
        """Log what the engine says, but for the reports of its search."""
        if self._awaited == b"uciok":
            for found in _OPTION.findall(chatter)[: _MOST_OPTIONS - len(self._options)]:
                parts = (" ".join(part.decode(errors="replace").split()) for part in found)
                option = _EngineOption(*parts)
                self._options[option.name.casefold()] = option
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

    def _check_options(self) -> None:
        for name, value in self._chosen.items():
            option = self._option(name)
            if option is None:
                names = [*_BOUNDS, *(known.name for known in self._options.values())]
                hint = one_line(suggest(name, names), 400)
                raise ProtocolError("crash", f'has no option "{one_line(name, 80)}"', hint)
            if wanted := option.wants(value):
                detail = f"does not take the value given for {one_line(name, 80)}"
                raise ProtocolError("crash", detail, f"Give {one_line(wanted, 200)}.")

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
        if any(line.startswith(awaited) for line in stderr.splitlines()):
            return ON_STDERR
        if awaited == "uciok" and self.lines.unanswered.strip():
            return 'It wrote other lines, but never "uciok". Is it a UCI engine?'
        return None
