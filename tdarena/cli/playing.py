"""What the commands that play matches do around their function of `tdarena.api`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdarena.cli import console
from tdarena.support.text import command_line

if TYPE_CHECKING:
    from tdarena.api import Conclusion

#: Done once they have been given, and a second time would undo the work since.
_ONCE_WITH_A_VALUE = ("--redo",)


@contextlib.contextmanager
def shown(
    given: dict[str, Any], *, is_named: bool = False, conclude: Callable[[Path], None] | None = None
) -> Iterator[dict[str, Any]]:
    """The function's keywords, with progress shown. An interruption says how to resume.

    `is_named`: the same command finds the run's folder again, even with no `--out`.
    `conclude` is given that folder once all is played.
    """
    from tdarena.report.progress import ProgressDisplay

    if given.get("cluster"):
        import logging

        # Dask logs a lost peer with a traceback; we say it in a sentence.
        logging.disable()
        logging.captureWarnings(True)
    display = ProgressDisplay(conclude)
    try:
        yield {**given, "progress": display}
    except console.Interrupted as interruption:
        if display.folder:
            out = [] if is_named or given.get("out") else ["--out", display.folder]
            again = command_line("tdarena", *_arguments_to_resume(), *out)
            interruption.message += f" What was finished is stored. To resume:\n  {again}"
        raise


def _arguments_to_resume() -> Iterator[str]:
    arguments = iter(click.get_current_context().find_root().obj)
    for word in arguments:
        if word in _ONCE_WITH_A_VALUE:
            next(arguments, None)
        elif word.partition("=")[0] not in _ONCE_WITH_A_VALUE:
            yield word


def show_conclusion(conclusion: Conclusion, format: str) -> None:
    from tdarena.report.figures import json_text

    if format == "json":
        console.show_lines([f"{json_text(conclusion)}\n"])
    else:
        console.show(str(conclusion))
