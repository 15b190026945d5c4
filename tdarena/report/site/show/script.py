"""The order of the show.

A scene is a template with a clock of its own, which counts ticks. A part of it that has
`data-from` or `data-until` is in the page only for those ticks. A step is what one press of the key
does: it runs one scene from one tick to another. So show.js knows nothing of contests, and whatever
is not due yet is not in the page at all.
"""

from typing import Any, NamedTuple

import msgspec


class Scene(NamedTuple):
    #: Its file in templates/show, less the suffix.
    template: str
    values: dict[str, Any]


class Step(msgspec.Struct):
    scene: int
    first: int
    #: In a scene that plays a match, show.js puts that match's last frame here.
    last: int
    tick_ms: int
    #: Whether skipping ahead stops here.
    is_landmark: bool


class Script:
    def __init__(self) -> None:
        self.scenes: list[Scene] = []
        self.steps: list[Step] = []

    def scene(self, template: str, **values: Any) -> int:
        self.scenes.append(Scene(template, values))
        return len(self.scenes) - 1

    def step(
        self,
        scene: int,
        first: int = 0,
        last: int | None = None,
        *,
        tick_ms: int = 0,
        is_landmark: bool = False,
    ) -> None:
        self.steps.append(Step(scene, first, first if last is None else last, tick_ms, is_landmark))
