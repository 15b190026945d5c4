"""`new`."""

from pathlib import Path
from typing import Annotated, NamedTuple

from tdarena.api.keywords import checked
from tdarena.config.file import read_contest
from tdarena.config.options import Option, Spec, TermOptions
from tdarena.games.registry import BUILT_IN
from tdarena.layouts.kits import CONTEST, KITS, Language, kit_files
from tdarena.support.text import command_line
from tdarena.workbench.kits import missing_programs, write_files
from tdarena.workbench.starter_pack import pack_files


class Kit(NamedTuple):
    #: The names of the files that were written, and the one that chooses the moves.
    files: list[str]
    source: Path
    #: The command lines to try next.
    next_steps: list[str]
    warnings: list[str]


@checked
def new(
    folder: Spec,
    *,
    lang: Annotated[Language, Option()] = "python",
    for_: Annotated[
        Spec | None, Option("Add this contest's game, rules and limits.", "FILE")
    ] = None,
) -> Kit:
    """Start a bot from a kit that already plays."""
    folder, source = Path(folder), KITS[lang][0]
    warnings: list[str] = []
    steps: list[tuple[Spec, ...]]
    if for_ is not None:
        contest, _ = read_contest(Path(for_), TermOptions())
        warnings += contest.warnings
        files = write_files(pack_files(contest, lang), folder)
        steps = [("check", folder, "--for", folder / CONTEST)]
    else:
        files = write_files(kit_files(lang), folder)
        steps = [("check", folder), ("match", next(iter(BUILT_IN)), folder, "builtin:random")]
    warnings += [
        f"This kit needs {program}, which is not on the PATH. Install it first."
        for program in missing_programs(lang)
    ]
    return Kit(files, folder / source, [command_line("tdarena", *step) for step in steps], warnings)
