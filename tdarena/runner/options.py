"""The options of every command that plays matches."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from tdarena.config.options import Option, Spec
from tdarena.runner.watcher import Watcher


@dataclass(kw_only=True)
class MachineOptions:
    jobs: Annotated[
        int | None,
        Option("Matches at once.  [default: one for each core]", "N", Meta(ge=1, le=4096), "-j"),
    ] = None
    no_pin: Annotated[bool, Option("Do not keep each worker on its own cores.")] = False
    cluster: Annotated[
        str | None, Option("Play on the workers of a Dask scheduler.", "ADDRESS")
    ] = None
    #: True to show the run on standard error. The commands pass a `Watcher` of their own.
    progress: bool | Watcher = False


@dataclass(kw_only=True)
class RunOptions(MachineOptions):
    out: Annotated[Spec | None, Option("The run's folder; resumed if it exists.", "RUN")] = None
    shared_libraries: Annotated[
        bool, Option("Let versions that pin different libraries all play on today's.")
    ] = False
