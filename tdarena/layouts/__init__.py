"""How to build and run what has no bot.toml."""

import shutil
from pathlib import Path
from typing import Any

from tdarena.layouts.files import (
    COMPILED,
    INTERPRETERS,
    OTHER_LANGUAGES,
    RECOGNISED,
    command_for,
    files_in,
    first_line,
    is_native,
    is_program,
)
from tdarena.layouts.layout import Layout, several_programs
from tdarena.layouts.mains import MAIN_STEMS, Candidates, is_named_main
from tdarena.layouts.naming import file_names
from tdarena.layouts.projects import made_layout, project_layout
from tdarena.layouts.sources import java_mains, source_layout
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem

__all__ = [
    "COMPILED",
    "RECOGNISED",
    "command_for",
    "first_line",
    "is_native",
    "is_program",
    "layout_of",
    "recognise",
]


def recognise(folder: Path) -> dict[str, Any] | None:
    """The keys that a bot.toml would hold, for a folder of the user's own."""
    try:
        layout = layout_of(folder, is_own=True) or layout_of(folder, "src", is_own=True)
    except InputError:
        return None
    return {"run": layout.run, "build": layout.build or None} if layout else None


def layout_of(folder: Path, inner: str = "", *, is_own: bool = False) -> Layout | None:
    """By the files in `folder`, or in its `inner` one; None if they are no program's.

    Raises `InputError` if they are not one program. Whoever runs a bot of their own sees what
    plays, so for them `bot` comes before `main`, and that before `run`.
    """
    files = files_in(folder / inner)
    candidates = Candidates(files)
    mains = candidates.mains()
    is_named = bool(mains) and all(map(is_named_main, mains))
    if is_own and is_named:
        stem = min((path.stem.lower() for path in mains), key=MAIN_STEMS.index)
        mains = [path for path in mains if path.stem.lower() == stem]
    scripts = [path for path in mains if path.suffix.lower() in INTERPRETERS or _has_shebang(path)]
    reading = filter(candidates.reads_input, scripts)
    rivals = [path.name for path in reading if path.suffix != ".jar"]
    # A script with a main file's name may be there to start what the project builds.
    is_settled = is_named and scripts and (is_own or not rivals)
    if not inner and not is_settled and (project := project_layout(folder)):
        if rivals:
            raise several_programs([project.main, *rivals])
        return project
    if inner and is_own and not is_settled and (project := made_layout(folder, inner)):
        return project
    if not inner and not any(map(candidates.reads_input, mains)) and not is_named:
        packaged = java_mains(folder)
        mains = [path for path in packaged if is_named_main(path)] or packaged or mains
    if len(mains) > 1:
        raise several_programs([path.relative_to(folder) for path in mains])
    if not (is_named or any(map(candidates.reads_input, mains))):
        _refuse_other_languages(files)
    if not mains:
        return None
    others = filter(candidates.reads_input, candidates.starts())
    names = tuple(path.name for path in others if path != mains[0])
    return source_layout(mains[0], folder)._replace(others=names)


def _has_shebang(path: Path) -> bool:
    return first_line(path).startswith(b"#!")


def _refuse_other_languages(files: list[Path]) -> None:
    for path in files:
        if kind := _language_of(path):
            language, tool = kind
            names = [file.name for file in files if _language_of(file) == kind]
            absent = "" if shutil.which(tool) else f", and {tool}, which is not installed here"
            wording = (
                f"it is {language} ({{}}), which needs a bot.toml that says how to build and run "
                f"it{absent}."
            )
            raise InputError(Problem.of("layout", wording, file_names(names)))


def _language_of(path: Path) -> tuple[str, str] | None:
    return OTHER_LANGUAGES.get(path.suffix.lower())
