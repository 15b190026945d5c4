"""A match as the frames that the browser shows, so that it needs to know no rule.

A frame holds the whole scene, once for each way to see it. One scene is much like the last, so
compression leaves little more than the changes.
"""

import sys
import zlib
from base64 import b64encode
from collections.abc import Callable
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
from tdarena.games.registry import AnyGame, game_file
from tdarena.report.explanation import Explainer, Explanation, name_seats
from tdarena.report.site.privacy import Censor
from tdarena.support.file_limits import GAME_BYTES
from tdarena.support.text import printable, read_bytes

_encode = msgspec.json.Encoder().encode


class EncodedReplay(NamedTuple):
    outcome: Outcome
    moves: int
    explanation: Explanation
    #: JSON, deflated and then in base 64.
    data: str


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
        self._seats = range(setup.players)

    def encode(self, record: MatchRecord) -> EncodedReplay:
        """Raises `Mismatch`."""
        replay, outcome = Replay(self._setup, self._seed, record), record.outcome
        game, explainer = replay.match.game, Explainer(replay)
        look = game.scene if self._has_viewer else partial(_plain_scene, game)
        frames = [replay.call(self._frame, frame, look) for frame in explainer.frames()]
        for frame_at, when in ((0, AT_START), (-1, AFTER_PLAY)):
            frames[frame_at]["faults"] += [self._fault(f) for f in outcome.faults if f.move == when]
        names = [printable(name_seats(outcome.plan.bots, [seat])) for seat in self._seats]
        data = _encode({"names": names, "stand_ins": explainer.stand_ins(), "frames": frames})
        packed = b64encode(zlib.compress(data)).decode()
        return EncodedReplay(outcome, len(replay.match.moves), explainer.explanation(), packed)

    def _frame(self, frame: Frame, look: Callable[[int | None], object]) -> dict[str, Any]:
        # Encoded at once, since a scene may share the game's lists.
        scene = _encode(look(None))
        seen = (_encode(look(seat)) for seat in self._seats)
        told = [{id(event) for event in own if not isinstance(event, Moved)} for own in frame.told]
        return {
            "scene": msgspec.Raw(scene),
            "seen": {seat: msgspec.Raw(own) for seat, own in enumerate(seen) if own != scene},
            "moves": [self._move(frame, step) for step in frame.steps if step.move is not None],
            "faults": [self._fault(step.fault) for step in frame.steps if step.fault],
            "news": [
                {
                    "event": msgspec.Raw(_encode(event)),
                    "to": [seat for seat in self._seats if id(event) in told[seat]],
                }
                for event in (frame.news(None) if any(told) else ())
            ],
        }

    def _move(self, frame: Frame, step: Step) -> dict[str, Any]:
        return {
            "number": step.number,
            "seat": step.seat,
            "move": step.move,
            # Every other seat hears the same.
            "heard": frame.heard(step, (step.seat + 1) % len(self._seats)),
            "source": step.source,
            "us": step.time_us,
            "note": step.note and printable(self._censor(step.note)),
        }

    def _fault(self, fault: Fault) -> dict[str, Any]:
        detail, hint = (printable(self._censor(text)) for text in (fault.detail, fault.hint))
        return {"seat": fault.seat, "kind": fault.kind, "detail": detail, "hint": hint}
