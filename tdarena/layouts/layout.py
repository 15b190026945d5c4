"""How a folder with no bot.toml is built and run."""

from collections.abc import Sequence
from typing import NamedTuple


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


class Unclear(Exception):
    """What was found in a folder, why that is not one program, and the cure."""


def several_programs(names: Sequence[object]) -> Unclear:
    return Unclear(
        f"it holds several programs ({listed(names)}), and nothing says which plays. Keep one, or "
        'add a bot.toml with run = "…".'
    )


def listed(names: Sequence[object], most: int = 6) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more
