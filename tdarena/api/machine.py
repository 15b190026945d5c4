"""Trying this machine."""

from pathlib import Path

from tdarena.api.keywords import checked
from tdarena.api.result_types import Diagnosis
from tdarena.config.options import Spec
from tdarena.workbench.doctor import examine


@checked
def doctor(folder: Spec = "results") -> list[Diagnosis]:
    """A row for each thing that was tried."""
    return [Diagnosis(diagnosis._asdict()) for diagnosis in examine(Path(folder))]
