"""A place to write files until all are whole, within the folder that they are then moved into."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from tdarena.support.errors import InputError


@contextlib.contextmanager
def staging_in(folder: Path, refusal: Callable[[str | None], str]) -> Iterator[Path]:
    """`refusal` words the error, given the system's reason why `folder` cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
    except (FileExistsError, NotADirectoryError, PermissionError, FileNotFoundError) as error:
        raise InputError(refusal(error.strerror)) from None
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
