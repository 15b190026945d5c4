"""Writing a starter kit into a folder."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from tdarena.layouts.kits import KITS, Language
from tdarena.support.errors import InputError

#: By their names in the folder: each file's content, or the file to copy.
Files = Mapping[str, bytes | Path]


def write_files(files: Files, folder: Path) -> list[str]:
    """Write them all, or none if one is there already. Gives their names."""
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
            if is_executable(content):
                (folder / name).chmod(0o755)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{error.filename}: {error.strerror}. Name another folder.") from None
    return list(files)


def is_executable(content: bytes | Path) -> bool:
    return isinstance(content, Path) and bool(content.stat().st_mode & 0o100)


def missing_programs(language: Language) -> list[str]:
    return [program for program in KITS[language][1] if not shutil.which(program)]
