"""Chess, with what an engine and a picture need. Its moves are in SAN."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, Self

from pyspiel import chess

from tdarena.games import IllegalMove, Played, Rules
from tdarena.games.diagram import Diagram
from tdarena.games.notation import Notation
from tdarena.games.openspiel import chess_sentences
from tdarena.games.openspiel.engine import OpenSpielView, PerfectInformation, state_after
from tdarena.games.openspiel.words import Meanings, Words, find_action

_STANDARD_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_GAPS = str.maketrans({str(count): "." * count for count in range(1, 9)})
_DRAWS = {
    "stalemate": "stalemate",
    "repetition": "a position came up for the third time",
    "fifty-moves": "fifty moves went by with no capture and no pawn's move",
    "material": "neither side has the pieces to mate",
}
_PIECE_NAMES = {"K": "king", "Q": "queen", "R": "rook", "B": "bishop", "N": "knight"}
_uci_meanings: Meanings = {}
#: By seat and action. Only a move to a back rank, which may promote or castle, needs the board.
_uci_spellings: dict[tuple[int, int], str] = {}
#: The same the other way round, for each seat.
_uci_actions: tuple[dict[str, int], ...] = ({}, {})
_ALONE = ([0], [1])
_UNANSWERED: tuple[str | None, str, int] = None, "", 0


class ChessView(OpenSpielView):
    #: The FEN that `history` begins at. Null where that begins with Chess960's draw of a position.
    start: str | None = None


class Chess(PerfectInformation):
    view_type = ChessView
    #: The seats, which are OpenSpiel's players.
    BLACK, WHITE = 0, 1
    is_lazy = True

    def __init__(self, rules: Rules, players: int, seed: int, state: Any = None) -> None:
        super().__init__(rules, players, seed, state)
        self.is_chess960: bool = self.state.get_game().is_chess960()
        self.start_fen = str(self.state)
        self.has_standard_start = self.start_fen == _STANDARD_START
        #: The moves since `start_fen`, as UCI spells them.
        self.uci_moves: list[str] = []
        #: The move that an engine has just given: its SAN, its UCI and its action.
        self._answered = _UNANSWERED
        #: As the view has it. A sample's history begins before its own `start_fen`.
        self._history_start = None if self.is_chess960 and state is None else self.start_fen

    def begin_at(self, fen: str) -> None:
        """In place of the usual position, before any move. The FEN must be a sound one."""
        state = self.state.get_game().new_initial_state(fen)
        Chess.__init__(self, self.rules, self.players, self.seed, state)

    def view(self, seat: int) -> ChessView:
        return ChessView(self.observation(seat), None, self.state.history(), self._history_start)

    @classmethod
    def sample(
        cls, rules: Rules, players: int, seat: int, view: OpenSpielView, rng: Random
    ) -> Self:
        start = view.start if isinstance(view, ChessView) else None
        state = state_after(cls, rules, players, view, start)
        game = cls(rules, players, rng.getrandbits(64), state)
        game._history_start = start
        return game

    def _settle(self) -> None:
        # Past Chess960's draw of a position there is no chance, and one seat moves at a time.
        if (seat := self.state.current_player()) < 0:
            super()._settle()
            if not self._movers:
                return
            seat = self._movers[0]
        self._movers, self._is_simultaneous = _ALONE[seat], False
        self._legal = Words(self.state, seat, self.meanings)

    def legal(self, seat: int) -> Sequence[str]:
        return self._legal if seat in self._movers else ()

    def action(self, seat: int, move: str) -> int:
        if move not in self.legal(seat):
            raise IllegalMove(move)
        return self._legal.spelled[move]

    def _uci(self, action: int) -> str:
        if known := _uci_spellings.get(key := (self._movers[0], action)):
            return known
        board = self.state.board()
        move: str = chess.action_to_move(action, board).to_lan(self.is_chess960, board)
        if move[3] not in "18":
            _uci_spellings[key] = move
            _uci_actions[key[0]][move] = action
        return move

    def from_uci(self, move: str) -> str | None:
        """The SAN of a move such as `e7e8q`, or None if it is not legal."""
        seat, legal = self._movers[0], self._legal
        action = _uci_actions[seat].get(move)
        if action is None:
            action = find_action(move, seat, legal.actions, self._uci, _uci_meanings)
        if action is None or action not in legal.actions:
            return None
        self._answered = (san := legal.spell(action)), move, action
        return san

    def play(self, moves: Mapping[int, str]) -> None:
        seat, (san, uci, action) = self._movers[0], self._answered
        if moves[seat] != san:
            uci = self._uci(action := self.action(seat, moves[seat]))
        self._answered = _UNANSWERED
        self._legal.expire()
        self.state.apply_action(action)
        self.uci_moves.append(uci)
        self._settle()

    def kind_of_move(self, move: str) -> str:
        if move.startswith("O-O"):
            return "castling"
        return f"{_PIECE_NAMES.get(move[0], 'pawn')} {'capture' if 'x' in move else 'move'}"

    def _ranks(self) -> list[str]:
        """From the eighth down, with FEN's letters, and a dot for an empty square."""
        return str(self.state).partition(" ")[0].translate(_GAPS).split("/")

    def render(self, seat: int | None) -> str:
        rows = [f"{8 - index} {' '.join(rank)}" for index, rank in enumerate(self._ranks())]
        return "\n".join([*rows, "  a b c d e f g h", str(self.state)])

    def scene(self, seat: int | None) -> Diagram:
        ranks = self._ranks()
        marks = chess_sentences.kings_in_check(tuple(ranks))
        notes = chess_sentences.material(ranks)
        return Diagram("chess", ranks, ["Black", "White"], notes=notes, marks=marks)

    def notation(self) -> Notation:
        return chess_sentences.ChessNotation(self.start_fen)

    def explain_move(self, played: Played["Chess"]) -> str:
        names = played.names
        if not played.moves:
            start = "" if self.has_standard_start else ", from a set position"
            return f"{names[self.WHITE]} has White, and {names[self.BLACK]} has Black{start}."
        ((seat, san),) = played.moves.items()
        return chess_sentences.of_move(names[seat], san, self.uci_moves[-1], played.before._ranks())

    @classmethod
    def explain_words(cls, rules: Rules, players: int) -> Mapping[str, str]:
        return chess_sentences.WORDS

    @classmethod
    def explain_rules(cls, rules: Rules, players: int) -> Sequence[str]:
        return [
            "White moves first. Win by checkmate: attack the other king so that no move saves it.",
            "It is a draw if the side to move has no move and is not in check, if a position comes "
            "up three times, after fifty moves each with no capture and no pawn's move, or if "
            "neither side has the pieces to mate.",
            *super().explain_rules(rules, players),
        ]

    def is_progress(self, move: str) -> bool:
        return "x" in move or move[0].islower()

    def earlier_moves(self, seat: int) -> int:
        _, side, *_, number = self.start_fen.split()
        return int(number) - 1 + (seat == self.WHITE and side == "b")

    def can_win(self, seat: int) -> bool:
        """By the pieces alone, and even if the other side helps by hemming its own king in."""
        own, others, shades = "", "", set()
        for row, rank in enumerate(self._ranks()):
            for column, piece in enumerate(rank):
                if piece in ".kK":
                    continue
                if piece in "bB":
                    shades.add((row + column) % 2)
                if piece.isupper() == (seat == self.WHITE):
                    own += piece.lower()
                else:
                    others += piece.lower()
        if own == "n":
            return bool(set(others) - {"q"})
        if set(own) == {"b"}:
            return len(shades) == 2 or bool(set(others) & {"p", "n"})
        return bool(own)

    def ending(self) -> str:
        if any(self.state.returns()):
            return "checkmate"
        if not self.state.board().has_legal_moves():
            return "stalemate"
        if self.state.is_repetition_draw():
            return "repetition"
        return "fifty-moves" if int(str(self.state).split()[4]) >= 100 else "material"

    def explain_result(self, names: Sequence[str]) -> str:
        if (ending := self.ending()) != "checkmate":
            return _DRAWS[ending]
        scores = self.state.returns()
        return f"{names[scores.index(min(scores))]} was checkmated"
