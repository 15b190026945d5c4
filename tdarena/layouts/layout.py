"""How a folder with no bot.toml is built and run."""

from collections.abc import Sequence
from typing import NamedTuple

from tdarena.layouts.naming import file_names
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem


class Layout(NamedTuple):
    #: The file that settled it, from the bot's folder.
    main: str
    run: list[str]
    #: For `sh`.
    build: str = ""
    #: In place of a `build` that is too long to show.
    build_in_brief: str = ""
    #: The programs that the build needs.
    tools: tuple[str, ...] = ()
    #: The libraries that it asks for, and what the organiser must offer for them.
    lacks: str = ""
    #: Other programs beside it, which are not run.
    others: tuple[str, ...] = ()


def several_programs(paths: Sequence[object]) -> InputError:
    wording = "it holds several programs ({}), and nothing says which plays."
    cure = 'Keep one, or add a bot.toml with run = "…".'
    return InputError(Problem.of("layout", wording, file_names(paths), cure=cure))
