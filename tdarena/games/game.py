"""What the arena needs of a game."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

import msgspec

from tdarena.games.notation import Notation
from tdarena.games.played import Played

if TYPE_CHECKING:
    from random import Random


#: What counts in a match: who finished ahead, or the scores themselves.
PlayedFor = Literal["place", "score"]
#: The ending of a game that names none.
NORMAL = "normal"
#: The kind of a move whose spelling tells none.
ANY_MOVE = "any move"
ENDING_FORM = 'a word of up to 40 letters, digits, "-" or "_", such as "turn-limit"'
_ENDING = re.compile(r"[A-Za-z0-9_-]{1,40}")


class Rules(msgspec.Struct, forbid_unknown_fields=True):
    """A game's options. Give each field a type and a default."""


class View(msgspec.Struct):
    """What one seat can see: all that a bot needs to move well with no memory."""


class Event(msgspec.Struct, tag_field="type"):
    """Something that a seat saw happen. Name a subclass with `tag`: `Roll(Event, tag="roll")`."""


class Result(NamedTuple):
    """One entry a seat. Places count from 1, and ties share the better place."""

    places: Sequence[int]
    scores: Sequence[float]


class IllegalMove(ValueError):
    """A move that `legal` does not list, or that a `FreeformGame` refuses for this reason."""


def places_by(merits: Sequence[Any]) -> list[int]:
    """Places for things that compare, the highest first: `[5, 9, 9]` gives `[3, 1, 1]`."""
    return [1 + sum(other > merit for other in merits) for merit in merits]


def is_overridden(game: type[Game[Any, Any]], method: str) -> bool:
    return next(owner for owner in game.__mro__ if method in vars(owner)) is not Game


def can_sample(game: type[Game[Any, Any]]) -> bool:
    return is_overridden(game, "sample")


def playable(legal: Sequence[str], concessions: frozenset[str]) -> Sequence[str]:
    """The moves that do not give up, or all of them if there is no other."""
    return (concessions and [move for move in legal if move not in concessions]) or legal


def is_ending(word: object) -> bool:
    return isinstance(word, str) and bool(_ENDING.fullmatch(word))


RulesT = TypeVar("RulesT", bound=Rules)
ViewT = TypeVar("ViewT")


class Game(ABC, Generic[RulesT, ViewT]):
    """One match's state and rules. It does no I/O, and takes all its chance from `seed`."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    player_counts: ClassVar[Sequence[int]] = (2,)
    rules_type: ClassVar[type[Rules]] = Rules
    #: A `View`, or `str` for a game that plain-text bots can play.
    view_type: ClassVar[type[Any]]
    event_types: ClassVar[Sequence[type[Event]]] = ()
    #: Raise it when a change of the rules could alter a stored match.
    rules_version: ClassVar[int] = 1
    has_chance: ClassVar[bool] = False
    #: "score" where the size of a win counts, as in poker. Bots are then rated by mean score.
    played_for: ClassVar[PlayedFor] = "place"
    #: Whether every seat knows the scores all along. A seat's replay then has their graph.
    has_open_scores: ClassVar[bool] = False
    #: Moves that give up. Openings, stand-ins and `builtin:random` never choose them.
    concessions: ClassVar[frozenset[str]] = frozenset()
    #: A match is stopped after this many moves, and placed as it then stands.
    max_moves: ClassVar[int] = 10_000
    #: A JavaScript file, beside the game's module, that draws `scene` in the web report.
    viewer: ClassVar[str | None] = None

    def __init__(self, rules: RulesT, players: int, seed: int) -> None:
        self.rules = rules
        self.players = players
        self.seed = seed
        #: Events that are yet to be delivered, each with its seat, or None for all.
        self.news: list[tuple[int | None, Event]] = []

    @classmethod
    def prepare(cls, limit_ms: int) -> object:
        """For a game that is a program: what to hold while matches are played, to keep it running.

        `limit_ms` is the most that one of its answers may take.
        """
        return None

    @classmethod
    def seats_for(cls, rules: RulesT) -> Sequence[int]:
        """The player counts that these rules allow."""
        return cls.player_counts

    @classmethod
    def teams(cls, rules: RulesT, players: int) -> Sequence[Sequence[int]]:
        """The seats of each side. By default everyone plays alone."""
        return [[seat] for seat in range(players)]

    @classmethod
    def played_for_under(cls, rules: RulesT) -> PlayedFor:
        """For a game in which a rule decides that, as the scoring of gammons does."""
        return cls.played_for

    @classmethod
    def worst_score(cls, rules: RulesT, players: int) -> float | None:
        """What a seat that faults is given, by score. None means the lowest in the results."""
        return None

    @abstractmethod
    def to_move(self) -> Sequence[int]:
        """The seats to move, in order. Several move at once; none means that the game is over."""

    @abstractmethod
    def legal(self, seat: int) -> Sequence[str]:
        """The moves of a seat that is to move: at least one, and none twice."""

    @abstractmethod
    def play(self, moves: Mapping[int, str]) -> None:
        """Make one legal move for each seat of `to_move`."""

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """What `seat` sees now. It may share the game's lists, so it holds until the next move."""

    @abstractmethod
    def result(self) -> Result:
        """How the seats stand. It is also asked in mid-game, since a fault can end a match."""

    def ending(self) -> str:
        """How the game, which is over, ended: a short fixed word, such as "checkmate"."""
        return NORMAL

    def can_win(self, seat: int) -> bool:
        """False if no moves at all could make `seat` win. Its rival then draws by a timeout."""
        return True

    def is_progress(self, move: str) -> bool:
        """Whether `move` starts the count for an adjudicated draw again, as a capture does."""
        return False

    def earlier_moves(self, seat: int) -> int:
        """How many moves `seat` had made before the position at which the match began."""
        return 0

    def announce(self, event: Event, to: int | None = None) -> None:
        """Tell one seat, or all, of `event`. Moves are told without this."""
        self.news.append((to, event))

    def told(self, seat: int, move: str) -> str:
        """What the other seats hear of `move`. It is asked just before the move is played."""
        return move

    @classmethod
    def sample(cls, rules: RulesT, players: int, seat: int, view: ViewT, rng: Random) -> Self:
        """A game that shows `view` to `seat`, who is to move, with all else drawn from `rng`.

        A game that has this gets `builtin:search`.
        """
        raise NotImplementedError(f"{cls.name} cannot sample a state from a view")

    @classmethod
    def actions(cls, rules: RulesT, players: int) -> Sequence[str]:
        """Every move that can ever be legal, in a fixed order. A learner knows them by number."""
        raise NotImplementedError(f"{cls.name} does not list its actions")

    @classmethod
    def encode_view(cls, rules: RulesT, players: int, seat: int, view: ViewT) -> Any:
        """A view as numbers from -1 to 1, always in one shape: lists, or any kind of array.

        A game that has this and `actions` gets `tdarena.envs`, and `turn.observation` in the SDK.
        """
        raise NotImplementedError(f"{cls.name} does not encode its views")

    def kind_of_move(self, move: str) -> str:
        """What `review` counts a move as, so that a habit shows. It is asked before the move."""
        word = move.partition(" ")[0]
        return word if word[1:] and word.isalpha() else ANY_MOVE

    def render(self, seat: int | None) -> str:
        """The position as text, as `seat` sees it or, for None, with nothing hidden."""
        if seat is None:
            return "\n".join(f"seat {each}: {self.render(each)}" for each in range(self.players))
        return msgspec.json.format(msgspec.json.encode(self.view(seat)), indent=0).decode()

    def scene(self, seat: int | None) -> object:
        """Data for `viewer` to draw, as `seat` sees it or, for None, with nothing hidden.

        A `Diagram` is drawn with no `viewer`.
        """
        return self.render(seat)

    @classmethod
    def explain_rules(cls, rules: RulesT, players: int) -> Sequence[str]:
        """The rules in play, as a few short paragraphs for somebody who watches a replay."""
        return [cls.summary] if cls.summary else []

    def explain_move(self, played: Played[Self]) -> str:
        """Who did what in the last call of `play`, and what came of it, in a sentence or a few.

        Say only what `played.seat` saw. It is also asked at the start, with no moves, and never
        in a match that is only played. What follows a blank line is shown as a step of its own.
        """
        return ""

    @classmethod
    def explain_words(cls, rules: RulesT, players: int) -> Mapping[str, str]:
        """A sentence for each word of the game, to show where `explain_move` first uses it."""
        return {}

    def notation(self) -> Notation:
        """For a game whose players have their own way to write moves and results."""
        return Notation()

    def explain_result(self, names: Sequence[str]) -> str:
        """Why the game, which is over, ended as it did. `names` are what to call the seats.

        It is a clause with no full stop, to follow "ann wins: ", such as "bob was checkmated".
        """
        return ""

    def explain_score(self, seat: int) -> Sequence[tuple[str, float]]:
        """The parts that add up to a seat's score as it stands: `[("3 wheels", -3), ...]`."""
        return ()
