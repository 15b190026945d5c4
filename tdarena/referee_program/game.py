"""A referee's matches as a `Game`."""

import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from tdarena.games import Dice, IllegalMove, Played, Result, Rules
from tdarena.games.freeform import CheckedGame, Examples
from tdarena.games.played import with_names
from tdarena.referee_program.messages import SEED_BOUND, VERSION, Facts, Ruling, request
from tdarena.referee_program.process import RefereeProcess


class RefereedGame(CheckedGame[Rules, Any]):
    """`game_class` makes a subclass for each command.

    The matches of a class share one process, which knows one match at a time. So a match keeps
    its own position, and tells the process its moves again if another has had it meanwhile.
    """

    view_type = Any
    command: ClassVar[Sequence[str]]
    folder: ClassVar[Path]
    facts: ClassVar[Facts]
    _shared: ClassVar[weakref.ref[RefereeProcess] | None] = None

    def __init__(self, rules: Rules, players: int, seed: int) -> None:
        super().__init__(rules, players, seed)
        self._process = self._shared_process()
        self._start = _start_fields(rules, players, seed)
        self._steps: list[Mapping[int, str]] = []
        #: The last view that each seat was given.
        self._views: dict[int, Any] = {}
        #: Moves that the referee has taken but that are not played yet, and where they lead.
        self._taken: tuple[Mapping[int, str], Ruling] | None = None
        with self._process.lock:
            self._enter(self._send(None))

    @classmethod
    def _shared_process(cls) -> RefereeProcess:
        process = cls._shared() if cls._shared else None
        if process is None:
            process = RefereeProcess(cls.command, cls.folder)
            cls._shared = weakref.ref(process)
        return process

    @classmethod
    def prepare(cls, limit_ms: int) -> object:
        process = cls._shared_process()
        process.limit_ms = limit_ms
        return process

    @classmethod
    def stop(cls) -> None:
        if cls._shared and (process := cls._shared()):
            with process.lock:
                process.close()

    @classmethod
    def teams(cls, rules: Rules, players: int) -> Sequence[Sequence[int]]:
        return cls.facts.teams_by_count.get(players) or super().teams(rules, players)

    @classmethod
    def worst_score(cls, rules: Rules, players: int) -> float | None:
        return cls.facts.worst_score

    @staticmethod
    def requests(
        rules: Rules, players: int, seed: int, steps: Sequence[Mapping[int, str]]
    ) -> list[str]:
        """The lines that bring a new process to the end of `steps`."""
        sent = [("hello", {"protocol": VERSION}), ("start", _start_fields(rules, players, seed))]
        sent += [("play", _play_fields(moves)) for moves in steps]
        return [request(kind, number, body).decode() for number, (kind, body) in enumerate(sent)]

    def _send(self, moves: Mapping[int, str] | None) -> Ruling:
        """`start`, or `play` with `moves`."""
        kind, fields = ("start", self._start) if moves is None else ("play", _play_fields(moves))
        ruling = self._process.ask(
            kind, fields, Ruling, lambda reply: reply.validate(self.players, moves or {})
        )
        if not ruling.illegal:
            self._process.mark = ruling
        return ruling

    def _enter(self, position: Ruling) -> None:
        self._position = position
        self._turns = {turn.seat: turn for turn in position.turns or ()}
        self._views |= {seat: turn.view for seat, turn in self._turns.items()}
        self.news += [(news.to, news.event) for news in position.events or ()]  # type: ignore[misc]

    def _resume(self) -> None:
        ruling = self._send(None)
        for moves in self._steps:
            ruling = ruling if ruling.illegal else self._send(moves)
        if ruling != self._position:
            raise self._process.failure(
                "is not deterministic: the same seed and moves led to another position. Take all "
                "chance from the seed, and keep nothing from one match to the next."
            )
        self._process.mark = self._position

    def objections(self, moves: Mapping[int, str]) -> Mapping[int, str]:
        with self._process.lock:
            if self._process.mark is not self._position:
                self._resume()
            ruling = self._send(moves)
            refused = {objection.seat: objection.why for objection in ruling.illegal or ()}
            for seat, why in refused.items():
                if moves[seat] in self._turns[seat].legal:
                    raise self._process.failure(f'refused a move of its own "legal": {why!r:.200}.')
        self._taken = None if refused else (dict(moves), ruling)
        return refused

    def told(self, seat: int, move: str) -> str:
        told = self._taken[1].told if self._taken else None
        return told.get(seat, move) if isinstance(told, dict) else move

    def play(self, moves: Mapping[int, str]) -> None:
        if not (self._taken and self._taken[0] == moves) and (refused := self.objections(moves)):
            raise IllegalMove(next(iter(refused.values())))
        assert self._taken
        (step, position), self._taken = self._taken, None
        self._steps.append(step)
        self._enter(position)

    def to_move(self) -> Sequence[int]:
        return list(self._turns)

    def legal(self, seat: int) -> Sequence[str]:
        turn = self._turns[seat]
        return Examples(turn.legal, None) if turn.freeform else turn.legal

    def view(self, seat: int) -> Any:
        return self._views.get(seat)

    def result(self) -> Result:
        return Result(self._position.places, self._position.scores)

    def ending(self) -> str:
        return self._position.ending or super().ending()

    def explain_move(self, played: Played[object]) -> str:
        return with_names(self._position.sentence_for(played.seat), played.names)

    @classmethod
    def explain_words(cls, rules: Rules, players: int) -> Mapping[str, str]:
        return cls.facts.words

    def render(self, seat: int | None) -> str:
        if seat is None:
            return self._position.text or super().render(None)
        if seat not in self._views:
            return "(it has had no turn yet)"
        view = self._views[seat]
        shown = view.rstrip() if isinstance(view, str) else super().render(seat)
        return shown if seat in self._turns else f"{shown}\n(as of its last turn)"


def _start_fields(rules: Rules, players: int, seed: int) -> dict[str, Any]:
    return {"players": players, "rules": rules, "seed": Dice(seed, "referee").below(SEED_BOUND)}


def _play_fields(moves: Mapping[int, str]) -> dict[str, Any]:
    return {"moves": [{"seat": seat, "move": move} for seat, move in moves.items()]}


def game_class(command: Sequence[str], folder: Path, facts: Facts) -> type[RefereedGame]:
    options = {f"option_{index}": key for index, key in enumerate(facts.rules)}
    fields = [(field, *_type_and_default(facts.rules[key])) for field, key in options.items()]
    members = {
        "command": command,
        "folder": folder,
        "facts": facts,
        "name": facts.name,
        "summary": facts.summary,
        "player_counts": tuple(sorted(set(facts.players))),
        "rules_type": msgspec.defstruct("RefereeRules", fields, bases=(Rules,), rename=options),
        "has_chance": facts.has_chance,
        "has_open_scores": facts.has_open_scores,
        "played_for": facts.played_for,
        "concessions": frozenset(facts.concessions),
        "max_moves": facts.max_moves,
    }
    return type(facts.name, (RefereedGame,), {"__module__": __name__, **members})


def _type_and_default(default: Any) -> tuple[Any, Any]:
    # JavaScript cannot write 1.0, so a whole default does not rule out a fraction.
    kinds = {bool: bool, str: str, int: int | float, float: int | float, list: list, dict: dict}
    return kinds.get(type(default), Any), msgspec.field(default_factory=lambda: default)
