"""The starter kits, and telling when a kit would play in place of its user's own program.

The wheel carries the repository's `bots/kits` as `tdarena/kits`.
"""

import shlex
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import tdarena
from tdarena.layouts.files import OTHER_LANGUAGES, RECOGNISED, files_in, files_under, source_text
from tdarena.layouts.mains import Candidates, is_named_main, is_test
from tdarena.layouts.naming import file_names
from tdarena.process.launch import file_hash
from tdarena.support.problems import Problem

Language = Literal["python", "javascript", "c", "cpp", "go", "java", "rust", "shell"]
#: For each language, the file to edit and the programs that the kit needs.
KITS: dict[Language, tuple[str, tuple[str, ...]]] = {
    "python": ("bot.py", ("python3",)),
    "javascript": ("bot.js", ("node",)),
    "c": ("bot.c", ("cc",)),
    "cpp": ("bot.cpp", ("c++",)),
    "go": ("bot.go", ("go",)),
    "java": ("Bot.java", ("javac", "java")),
    "rust": ("bot.rs", ("rustc",)),
    "shell": ("bot.sh", ("jq",)),
}
#: A starter pack's tournament file. It names each of the game's files that the pack has.
CONTEST = "contest.toml"

_BUILT = ("bot", "classes", "__pycache__")
_CURE = "Remove the kit's file and its bot.toml, or make bot.toml build and run your own."


def kit_folder(language: Language) -> Path:
    package = Path(tdarena.__file__).parent
    kits = package / "kits" if (package / "kits").is_dir() else package.parent / "bots" / "kits"
    return kits / language


def kit_files(language: Language) -> dict[str, Path]:
    paths = sorted(kit_folder(language).iterdir())
    return {path.name: path for path in paths if path.name not in _BUILT}


def is_unchanged_kit(run: Sequence[str], hashes: Mapping[str, str]) -> bool:
    """Whether a bot's command, and the SHA-256 of its files, are those of a kit's program."""
    for language, (name, _) in KITS.items():
        kit = kit_files(language)
        if hashes.get(name) == file_hash(kit[name]):
            return list(run) == shlex.split(tomllib.loads(source_text(kit["bot.toml"]))["run"])
    return False


def kit_in_the_way(folder: Path, main: str | None = None) -> Problem | None:
    """The problem, if what would play is a kit's file and a program beside it is passed over.

    `main` is the file that would play, or None if the folder's bot.toml decides.
    """
    for language, (name, _) in KITS.items():
        kit = kit_files(language)
        runs_kit = main == name if main else _is_copy(folder / "bot.toml", kit["bot.toml"])
        if not (runs_kit and (folder / name).is_file()):
            continue
        is_unchanged = _is_copy(folder / name, kit[name])
        others = _sources(folder) if is_unchanged else _rival_mains(folder / name)
        paths = (path.relative_to(folder).as_posix() for path in others)
        given = source_text(folder / CONTEST)
        if passed_over := [path for path in paths if path not in kit and f'"{path}"' not in given]:
            state = ", which is unchanged and moves at random," if is_unchanged else ""
            wording = f"the starter kit's {name}{state} would play, and not {{}}."
            return Problem.of("layout", wording, file_names(passed_over), cure=_CURE)
    return None


def _is_copy(path: Path, original: Path) -> bool:
    """Whatever an editor has done to its line ends."""
    return path.is_file() and source_text(path).split() == source_text(original).split()


def _sources(folder: Path) -> Sequence[Path]:
    sources = files_under(folder, *RECOGNISED, *OTHER_LANGUAGES)
    return [path for path in sources if not is_test(path)]


def _rival_mains(main: Path) -> Sequence[Path]:
    """Main files in other languages. One that `main` names may be a part that it starts."""
    files, text = files_in(main.parent), source_text(main)
    unknown = [path for path in files if path.suffix.lower() in OTHER_LANGUAGES]
    return [
        path
        for path in (*Candidates(files).mains(), *unknown)
        if is_named_main(path) and path.suffix not in ("", main.suffix) and path.name not in text
    ]
