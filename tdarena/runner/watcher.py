"""Whoever follows a run for the user."""

from collections.abc import Sequence
from pathlib import Path

from tdarena.core.records import Outcome
from tdarena.formats.registry import AnyPlanner


class Watcher:
    """This one shows nothing, and only keeps the warnings."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._said: set[str] = set()
        #: The run's folder, once it is chosen.
        self.folder: Path | None = None

    def say(self, message: str) -> None: ...

    def say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.say(message)

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    def warn_once(self, message: str) -> None:
        if message not in self.warnings:
            self.warn(message)

    def update(self, new: Sequence[Outcome], done: int, planned: int, planner: AnyPlanner) -> None:
        """Called several times a second, with or without news."""

    def advance(self, done: int, planned: int, what: str) -> None:
        """In place of `update`, for work that is not matches. Each stage begins with none done."""

    def conclude(self) -> None:
        """All is played and stored. The call has not ended until this returns."""

    def close(self) -> None: ...
