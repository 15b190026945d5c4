"""Writing to standard error."""

import contextlib
import sys

from tdarena.support.text import printable


def complain(text: str) -> None:
    """Progress, a warning or an error."""
    with contextlib.suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)


def warn(text: str) -> None:
    complain(f"Warning: {text}")
