"""A match as the frames that the browser shows, so that it needs to know no rule.

A frame holds the whole scene, once for each way to see it. One scene is much like the last, so
compression leaves little more than the changes.
"""

import sys
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tdarena.core.match import Setup
from tdarena.core.records import AFTER_PLAY, AT_START, Fault, MatchRecord, Outcome
from tdarena.core.replay import Frame, Replay, Step
from tdarena.core.seating import Moved
from tdarena.core.settings import Settings
from tdarena.games.diagram import Diagram
from tdarena.games.game import Game
from tdarena.games.notation import Notation
from tdarena.games.registry import AnyGame, game_file
from tdarena.report.explanation import Explainer, Explanation, name_seats
from tdarena.report.narrator import Narrator, Passage
from tdarena.report.site.privacy import Censor
from tdarena.store.reviews import CostlyMove
from tdarena.support.file_limits import GAME_BYTES
from tdarena.support.text import printable, read_bytes

_encode = msgspec.json.Encoder().encode


class EncodedReplay(NamedTuple):
    outcome: Outcome
    moves: int
    explanation: Explanation
    #: In short, with those of its own start.
    rules: Sequence[str]
    #: JSON, deflated and then in base 64.
    data: str
    #: The one seat whose view `data` holds, or None if it holds everything.
    seat: int | None
    #: The moves that are marked in it, by their numbers.
    costly: Mapping[int, CostlyMove]


def find_viewer(game: type[AnyGame], settings: Settings) -> bytes | None:
    """The game's script. A run copies only a game's module, so its first home is tried too."""
    if not game.viewer:
        return None
    owner = next(kind for kind in game.__mro__ if "viewer" in vars(kind))
    module = getattr(sys.modules.get(owner.__module__), "__file__", None)
    for beside in filter(None, (module, game_file(settings.game))):
        if (script := Path(beside).parent / game.viewer).is_file():
            return read_bytes(script, GAME_BYTES)
    return None


def _plain_scene(game: AnyGame, seat: int | None) -> dict[str, object]:
    """What plain.js draws, for a game that has no viewer."""
    scene = None if type(game).scene is Game.scene else game.scene(seat)
    movers = list(game.to_move())
    return {
        "picture": scene if isinstance(scene, Diagram) else printable(game.render(seat)),
        "movers": movers,
        # A game may keep the scores from its players until the end.
        "scores": None if movers and seat is not None else list(map(float, game.result().scores)),
    }


class ReplayEncoder:
    def __init__(self, setup: Setup, seed: int, censor: Censor, *, has_viewer: bool) -> None:
        self._setup = setup
        self._seed = seed
        self._censor = censor
        self._has_viewer = has_viewer

    def encode(
        self,
        record: MatchRecord,
        *,
        seat: int | None = None,
        costly: Mapping[int, CostlyMove] | None = None,
    ) -> EncodedReplay:
        """With a `seat`, nothing but what it saw. Raises `Mismatch`."""
        replay, outcome, costly = (
            Replay(self._setup, self._seed, record),
            record.outcome,
            costly or {},
        )
        game, explainer = replay.match.game, Explainer(replay)
        look = game.scene if self._has_viewer else partial(_plain_scene, game)
        writer = _FrameWriter(replay, look, seat, self._censor, costly)
        frames = [each for frame in explainer.frames() for each in writer.write(frame)]
        for frame_at, when in ((0, AT_START), (-1, AFTER_PLAY)):
            faults = (fault for fault in outcome.faults if fault.move == when)
            frames[frame_at]["faults"] += map(writer.fault, faults)
        bots, explanation = outcome.plan.bots, explainer.explanation(seat)
        data = {
            "names": [printable(name_seats(bots, [each])) for each in range(len(bots))],
            "sides": explanation.sides,
            "first_seat": writer.notation.first,
            "only_seat": seat,
            "has_open_scores": game.has_open_scores,
            "scores": explanation.points,
            "stand_ins": explainer.stand_ins(),
            "frames": frames,
        }
        packed = b64encode(zlib.compress(_encode(data))).decode()
        rules = replay.call(lambda: list(game.explain_rules(game.rules, game.players)))
        moves = len(replay.match.moves)
        return EncodedReplay(outcome, moves, explanation, rules, packed, seat, costly)


class _FrameWriter:
    """Each frame as `only_seat` saw it or, for None, whole and with what each seat saw of it."""

    def __init__(
        self,
        replay: Replay,
        look: Callable[[int | None], object],
        only_seat: int | None,
        censor: Censor,
        costly: Mapping[int, CostlyMove],
    ) -> None:
        self._replay, self._game = replay, replay.match.game
        self._look, self._censor, self._costly = look, censor, costly
        self._only_seat = only_seat
        self._other_views = range(self._game.players if only_seat is None else 0)
        self._narrator = Narrator(replay.match)
        self.notation: Notation = replay.call(self._game.notation)

    def write(self, frame: Frame) -> Iterator[dict[str, Any]]:
        """One for each passage of the game's sentences."""
        tell = partial(self._narrator.tell_frame, frame)
        passages = tell(self._only_seat)
        heard = {seat: tell(seat) for seat in self._other_views}
        position = self._replay.call(self._position, frame)
        for part in range(max([1, len(passages), *map(len, heard.values())])):
            said = _passage(passages, part)
            said_to = {seat: _passage(own, part) for seat, own in heard.items()}
            happened = frame if part == 0 else Frame([], [[] for _ in frame.told])
            yield position | {
                "part": part,
                "said": said,
                "said_to": {seat: own for seat, own in said_to.items() if own != said},
                "moves": [self._move(frame, it) for it in happened.steps if it.move is not None],
                "faults": [self.fault(step.fault) for step in happened.steps if step.fault],
                # Sentences take the place of the events that they tell of.
                "news": [] if passages else self._news(happened),
            }

    def _position(self, frame: Frame) -> dict[str, Any]:
        # Encoded at once, since a scene may share the game's lists.
        scene = _encode(self._look(self._only_seat))
        seen = {seat: _encode(self._look(seat)) for seat in self._other_views}
        # A step that a fault cut short has the number that it awaited.
        move = len(self._replay.match.moves) + any(step.move is None for step in frame.steps)
        knows_scores = self._only_seat is None or self._game.has_open_scores
        return {
            "move": move,
            "count": move and self.notation.count(move),
            "scene": msgspec.Raw(scene),
            "seen": {seat: msgspec.Raw(own) for seat, own in seen.items() if own != scene},
            "scores": list(map(float, self._game.result()[1])) if knows_scores else None,
        }

    def _news(self, frame: Frame) -> list[dict[str, Any]]:
        told = [{id(event) for event in own if not isinstance(event, Moved)} for own in frame.told]
        seats = self._other_views if self._only_seat is None else [self._only_seat]
        return [
            {
                "event": msgspec.Raw(self._replay.call(_encode, event)),
                "to": [seat for seat in seats if id(event) in told[seat]],
            }
            for event in (frame.news(self._only_seat) if any(told) else ())
        ]

    def _move(self, frame: Frame, step: Step) -> dict[str, Any]:
        # Every other seat hears the same.
        heard = frame.heard(step, (step.seat + 1) % self._game.players) or ""
        public = {
            "number": step.number,
            "label": self.notation.label(step.number),
            "seat": step.seat,
            "heard": self.notation.move(heard),
        }
        if self._only_seat not in (None, step.seat):
            return public
        costly = self._costly.get(step.number)
        return public | {
            "move": self.notation.move(step.move or ""),
            "source": step.source,
            "us": step.time_us,
            "note": step.note and printable(self._censor(step.note)),
            "eval": step.eval,
            "costly": costly and self._cost(costly),
        }

    def _cost(self, costly: CostlyMove) -> dict[str, Any]:
        better, critic = self.notation.move(costly.better), self._censor(costly.critic)
        return {"better": printable(better), "cost": costly.cost, "critic": printable(critic)}

    def fault(self, fault: Fault) -> dict[str, Any]:
        public = {"seat": fault.seat, "kind": fault.kind}
        if self._only_seat not in (None, fault.seat):
            return public
        detail, hint = (printable(self._censor(text)) for text in (fault.detail, fault.hint))
        return public | {"detail": detail, "hint": hint}


def _passage(passages: list[Passage], part: int) -> dict[str, Any] | None:
    return passages[part]._asdict() if part < len(passages) else None
