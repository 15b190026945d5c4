"""What every function that plays matches does around its own work."""

import contextlib
import itertools
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from tdarena.config.options import Spec
from tdarena.config.strangers import with_entrants
from tdarena.config.tournament import Tournament
from tdarena.experiments.driver import Experiment
from tdarena.experiments.requests import ExperimentRequest
from tdarena.report.progress import ProgressDisplay
from tdarena.runner.active_run import Machines
from tdarena.runner.options import MachineOptions
from tdarena.runner.watcher import Watcher
from tdarena.support.errors import InputError

RESULTS = Path("results")


class Call:
    """Use it in a `with`."""

    def __init__(self, options: MachineOptions, out: Spec | None = None) -> None:
        self.machines = Machines(options.jobs, not options.no_pin, options.cluster)
        self._out = None if out is None else Path(out)
        self._made: Path | None = None
        if isinstance(options.progress, Watcher):
            self.watcher = options.progress
        else:
            self.watcher = ProgressDisplay() if options.progress else Watcher()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.watcher.close()
        if self._made:
            with contextlib.suppress(OSError):
                self._made.rmdir()  # only if no run began in it

    def folder_named(self, name: str) -> Path:
        """`out`, or else the folder of that name under `results`."""
        self.watcher.folder = self._out or RESULTS / name
        return self.watcher.folder

    def new_folder(self, command: str, game: str) -> Path:
        """`out`, or else one that no other run has, even one that starts in the same second."""
        if not self._out:
            self._made = next(filter(_claim, _names(command, game)))
        return self.folder_named(self._made.name if self._made else "")

    def experiment(self, tournament: Tournament, request: ExperimentRequest) -> Experiment:
        tournament = with_entrants(tournament, tournament.entrants, request.isolation)
        tournament = replace(tournament, shares_libraries=request.shared_libraries)
        folder = self.new_folder(tournament.settings.format, tournament.settings.game_name)
        return Experiment(tournament, folder, self.watcher, self.machines, request.max_minutes)


def check_writable(path: Path) -> None:
    """Now, and not after a night of matches."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Name another.") from None
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f'"{path}" is not a file that can be written. Name one that is.')


def _names(command: str, game: str) -> Iterator[Path]:
    stem = f"{command}-{re.sub(r'[^A-Za-z0-9_-]', '_', game)}-{time.strftime('%Y%m%d-%H%M%S')}"
    return (RESULTS / (stem if copy == 1 else f"{stem}-{copy}") for copy in itertools.count(1))


def _claim(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True)
    except FileExistsError as error:
        if not folder.exists():  # it is `results` that is in the way
            raise InputError(f"{error.filename} is no folder. Name one with --out.") from None
        return False
    except (NotADirectoryError, PermissionError) as error:
        raise InputError(f"{folder}: {error.strerror}. Name a folder with --out.") from None
    return True
