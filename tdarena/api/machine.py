"""Trying this machine."""

import os
from pathlib import Path

from tdarena.api.fields import Fields


def doctor(folder: str | os.PathLike[str] = "results") -> list[Fields]:
    """A row for each thing that was tried, with its `subject`, `state` and `detail`."""
    from tdarena.workbench.doctor import examine

    return [Fields(diagnosis._asdict()) for diagnosis in examine(Path(folder))]
