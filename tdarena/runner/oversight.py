"""Making sure, for as long as they play, that a run's bots are the versions they claim to be."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence

from tdarena.build.boundary import Boundary
from tdarena.build.copy_boundary import CopyBoundary
from tdarena.build.folder_boundary import FolderBoundary
from tdarena.build.pins import refuse_other_pins
from tdarena.build.program import Program
from tdarena.core.settings import Settings, is_confined
from tdarena.process.opens import Opened, can_watch
from tdarena.support.errors import MachineError
from tdarena.versions.version import Version


class Oversight:
    """Its methods raise `NotItself`, or `MachineError` for a copy that is no longer whole."""

    def __init__(self, settings: Settings, programs: Mapping[str, Program]) -> None:
        """`programs` are those that are admitted, from now on."""
        self._settings = settings
        self._programs = programs
        self._boundaries: dict[str, Boundary] = {}
        self._written: set[str] = set()
        self._is_remote = False

    def admit(self, joining: Sequence[Version], *, shares_libraries: bool) -> None:
        for version in joining:
            program = self._programs[version.name]
            if program.boundary:
                self._boundaries[version.name] = program.boundary
                if self._is_remote or not program.launch.reports_opens:
                    self._refuse_doubts(program.boundary)
            elif version.tree and not program.copy and self._settings.kind != "tournament":
                boundary = FolderBoundary(version, version.tree, is_watched=can_watch())
                self._boundaries[version.name], boundary.written = boundary, self._written
        for admitted in self._boundaries.values():
            if isinstance(admitted, FolderBoundary):
                admitted.others = self._copies_of(admitted.version)
        if not shares_libraries:
            pins = [program.pins for program in self._programs.values() if program.pins]
            refuse_other_pins(pins, {version.name for version in joining})

    def _copies_of(self, version: Version) -> list[CopyBoundary]:
        folder = os.path.realpath(version.described.folder)
        copies = (program.boundary for program in self._programs.values())
        return [copy for copy in copies if copy and copy.gaps.folder == folder]

    def _refuse_doubts(self, boundary: CopyBoundary) -> None:
        boundary.refuse_doubts(only_own=is_confined(self._settings.isolation))

    def play_remotely(self) -> None:
        """From now on the bots play on other machines, where nothing is watched."""
        self._is_remote = True
        for program in self._programs.values():
            if program.boundary:
                self._refuse_doubts(program.boundary)

    def retire(self, name: str) -> None:
        self._boundaries.pop(name, None)

    def watches(self, name: str) -> bool:
        is_in_folder = isinstance(self._boundaries.get(name), FolderBoundary)
        return self._programs[name].launch.reports_opens or (is_in_folder and can_watch())

    def libraries_of(self, name: str) -> set[str]:
        return boundary.libraries if (boundary := self._boundaries.get(name)) else set()

    def check(self, opens: Iterable[Opened], played: Collection[str] = ()) -> None:
        """Call before the matches are stored in which the bots `played`."""
        for opened in opens:
            if boundary := self._boundaries.get(opened.bot):
                boundary.check(opened)
        self._check_whole(played, every_file=False)

    def check_at_end(self) -> None:
        self._check_whole(self._programs, every_file=True)

    def _check_whole(self, names: Iterable[str], *, every_file: bool) -> None:
        for name in () if self._is_remote else names:
            if boundary := self._boundaries.get(name):
                boundary.check_whole(every_file=every_file)
            elif (
                copy := name in self._programs and self._programs[name].copy
            ) and not copy.parent.exists():
                raise MachineError(
                    f"The cache was deleted while {name} played from it. Run the command again."
                )
