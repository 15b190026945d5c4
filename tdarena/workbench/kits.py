"""Starter kits. The wheel carries the repository's `bots/kits` as `tdarena/kits`."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import tdarena
from tdarena.support.errors import InputError

Language = Literal["python", "javascript", "c", "cpp", "java", "rust", "shell"]
#: For each language, the file to edit and the programs that the kit needs.
KITS: dict[Language, tuple[str, tuple[str, ...]]] = {
    "python": ("bot.py", ("python3",)),
    "javascript": ("bot.js", ("node",)),
    "c": ("bot.c", ("cc",)),
    "cpp": ("bot.cpp", ("c++",)),
    "java": ("Bot.java", ("javac", "java")),
    "rust": ("bot.rs", ("rustc",)),
    "shell": ("bot.sh", ("jq",)),
}
_BUILT = ("bot", "classes", "__pycache__")


def write_kit(language: Language, folder: Path, more: Mapping[str, bytes | Path] = {}) -> list[str]:
    """Copy a kit into `folder`, with `more` files or copies, and give the names of all."""
    package = Path(tdarena.__file__).parent
    kits = package / "kits" if (package / "kits").is_dir() else package.parent / "bots" / "kits"
    kit = {path.name: path for path in sorted((kits / language).iterdir())}
    if shared := kit.keys() & more.keys():
        raise InputError(f"The game and the kit both have a {min(shared)}. Rename the game's.")
    files = {name: content for name, content in {**kit, **more}.items() if name not in _BUILT}
    if in_the_way := [name for name in files if (folder / name).exists()]:
        raise InputError(
            f"{folder} already has {', '.join(in_the_way)}, and nothing was written. "
            "Name a new folder."
        )
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                file.write(content if isinstance(content, bytes) else content.read_bytes())
            if isinstance(content, Path) and name in more:
                shutil.copymode(content, folder / name)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{error.filename}: {error.strerror}. Name another folder.") from None
    return list(files)


def missing_programs(language: Language) -> list[str]:
    return [program for program in KITS[language][1] if not shutil.which(program)]
