"""Write a bot as one function.

from tdarena import sdk

sdk.run(lambda turn: turn.rng.choice(turn.legal))
"""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, SupportsIndex, TypeVar

import msgspec
from msgspec import Raw, Struct

from tdarena.core.evaluations import as_eval, as_evals
from tdarena.games.registry import AnyGame, load_game
from tdarena.protocols.messages import Answer
from tdarena.support.errors import ArenaError

if TYPE_CHECKING:
    from tdarena.games.encoding import Encoding, Observation

__all__ = ["Choice", "Turn", "run"]

ViewT = TypeVar("ViewT")


class Turn(Struct, Generic[ViewT]):
    """All that a bot knows when it is asked for a move."""

    #: The game's `view_type`, or a plain dict if the game is not known here.
    view: ViewT
    legal: Sequence[str]
    #: What this seat has seen happen since its last turn, as plain dicts.
    events: Sequence[dict[str, Any]]
    seat: int
    players: int
    teams: Sequence[Sequence[int]]
    #: The game's `rules_type`, or a plain dict if the game is not known here.
    rules: Any
    params: dict[str, Any]
    #: The most that this move may take, and how much of that is bank.
    ms: int
    bank_ms: int
    #: Seeded anew for each match. A bot that has no other dice plays the same game every time.
    rng: Random
    game: type[AnyGame] | None = None
    #: The bot's own, empty at the start of each match.
    memory: dict[Any, Any] = {}
    #: Whether `legal` holds only examples, and the move may be whatever the game accepts.
    freeform: bool = False

    def simulate(self) -> AnyGame:
        """A game to try moves on: it fits the view, and what is hidden is drawn from `rng`."""
        return self._known_game().sample(self.rules, self.players, self.seat, self.view, self.rng)

    @property
    def observation(self) -> "Observation":
        """The view and the legal moves as arrays, just as `tdarena.envs` gives them."""
        return self._encoding().observe(self.seat, self.view, self.legal)

    def move_of(self, action: SupportsIndex) -> str:
        """The move that an action of `tdarena.envs` stands for."""
        return self._encoding().move_of(action)

    def _encoding(self) -> "Encoding":
        from tdarena.games.encoding import encoding_of  # and with it numpy, which few bots need

        return encoding_of(self._known_game(), self.rules, self.players)

    def _known_game(self) -> type[AnyGame]:
        if self.game is None:
            raise LookupError("The game is not known here. Name it: sdk.run(choose, game=...).")
        return self.game


class Choice(NamedTuple):
    """A move, with what the bot has to say of it."""

    move: Any
    note: str | None = None
    #: How the bot thinks that it stands, in its own units: 0 is level, and more is better for it.
    eval: float | None = None
    #: Such a number for each move that it weighed.
    evals: Mapping[str, float] | None = None


#: It gives a move, a move and a note, or a `Choice`. A freeform move is whatever JSON can carry.
Choose = Callable[[Turn[Any]], Any]


def run(
    choose: Choose, *, game: type[AnyGame] | str | None = None, live_params: bool = False
) -> None:
    """Play until the input ends. `choose` gives a move, a move and a note, or a `Choice`.

    Built-in and installed games are found by name. For another, pass its class or its
    `path/to/file.py:Class`. From here on, whatever is printed goes to standard error.
    `live_params` promises that nothing made from one match's `params` is kept for the next.
    """
    replies = _take_standard_output()
    try:
        bot = _Conversation(choose, load_game(game) if isinstance(game, str) else game, live_params)
    except ArenaError as error:
        sys.exit(str(error))
    # `str` also spells the string types of other libraries, such as numpy's.
    encode = msgspec.json.Encoder(enc_hook=str).encode
    for line in sys.stdin.buffer:
        if (reply := bot.hear(line)) is not None:
            data = encode(reply) + b"\n"
            try:
                while data:
                    data = data[os.write(replies, data) :]
            except BrokenPipeError:
                return


def _take_standard_output() -> int:
    """Point descriptor 1 at standard error, and give the only way left to the arena."""
    replies = os.dup(1)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return replies


class _ReceivedAct(Struct, gc=False):
    """The one message that is frequent enough to deserve a decoder of its own."""

    type: str
    id: int
    view: Raw
    legal: list[str]
    events: list[dict[str, Any]]
    ms: int
    bank_ms: int
    freeform: bool = False


_decode_act = msgspec.json.Decoder(_ReceivedAct).decode


class _Conversation:
    """The protocol with no I/O: a line in, and a reply or None out."""

    def __init__(self, choose: Choose, game: type[AnyGame] | None, live_params: bool) -> None:
        self.choose = choose
        self.live_params = live_params
        self.game = game
        self.params: dict[str, Any] = {}
        self.decode_view: Callable[[Raw], Any] = msgspec.json.decode
        self.seat: int | None = None

    def hear(self, line: bytes) -> object:
        try:
            act = _decode_act(line)
        except msgspec.DecodeError:
            return self._hear_other(line)
        return self._answer(act) if act.type == "act" else {"id": act.id}

    def _hear_other(self, line: bytes) -> object:
        if not line.strip():
            return None
        try:
            message = msgspec.json.decode(line, type=dict)
            match message.get("type"):
                case "hello":
                    self._greet(message)
                    if self.live_params:
                        return {"id": message["id"], "live_params": True}
                case "start":
                    self._start(message)
                case "act":
                    _decode_act(line)  # raises, and says what is wrong with it
        except (msgspec.DecodeError, KeyError) as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else error
            sys.exit(f"This is no message of the arena's ({why}): {line[:200]!r}")
        return None if message.get("id") is None else {"id": message["id"]}

    def _greet(self, hello: dict[str, Any]) -> None:
        self.params = hello.get("params") or {}
        name = hello["game"]
        if self.game is None:
            try:
                self.game = load_game(name)
            except ArenaError:
                return
        elif self.game.name != name:
            sys.exit(f'This bot plays "{self.game.name}", but was asked to play "{name}".')
        try:
            self.decode_view = msgspec.json.Decoder(self.game.view_type).decode
        except TypeError as error:
            self._use_plain_views(error)

    def _start(self, start: dict[str, Any]) -> None:
        self.seat, self.players, self.teams = start["seat"], start["players"], start["teams"]
        self.rules = start["rules"]
        self.params = start.get("params", self.params)
        if self.game is not None:
            rules_type = self.game.rules_type
            known = rules_type.__struct_encode_fields__
            options = {key: value for key, value in self.rules.items() if key in known}
            self.rules = msgspec.convert(options, rules_type, str_keys=True)
        self.rng = Random(start["seed"])
        self.memory: dict[Any, Any] = {}

    def _answer(self, act: _ReceivedAct) -> Answer:
        if self.seat is None:
            sys.exit('An "act" came before any "start". Send the whole match, from "hello" on.')
        try:
            view = self.decode_view(act.view)
        except msgspec.ValidationError as error:
            self._use_plain_views(error)
            view = self.decode_view(act.view)
        turn = Turn(
            view, act.legal, act.events, self.seat, self.players, self.teams, self.rules,
            self.params, act.ms, act.bank_ms, self.rng, self.game, self.memory, act.freeform,
        )  # fmt: skip
        chosen = self.choose(turn)
        if not isinstance(chosen, tuple):
            return Answer(act.id, chosen)
        move, note, number, weighed = Choice(*chosen)
        # `float` also reads the number types of other libraries, such as numpy's.
        evals = weighed and as_evals({str(key): float(value) for key, value in weighed.items()})
        number = None if number is None else as_eval(float(number))
        return Answer(act.id, move, note, number, dict(evals) if evals else None)

    def _use_plain_views(self, error: Exception) -> None:
        print(f"Views are plain dicts, as the game's view_type cannot read them: {error}")
        self.decode_view = msgspec.json.decode
