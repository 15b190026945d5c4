"""What kind of file a file is, by its name and its first bytes."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

INTERPRETERS = {
    ".py": ["python3"],
    ".js": ["node"],
    ".mjs": ["node"],
    ".sh": ["sh"],
    ".jar": ["java", "-jar"],
}
COMPILED = (".c", ".cpp", ".cc", ".cxx", ".rs", ".java", ".go")
RECOGNISED = (*INTERPRETERS, *COMPILED)
#: Code that runs only as a bot.toml says: its language, and the program that it needs.
OTHER_LANGUAGES = {
    ".cs": ("C#", "dotnet"),
    ".csproj": ("C#", "dotnet"),
    ".fs": ("F#", "dotnet"),
    ".kt": ("Kotlin", "kotlinc"),
    ".scala": ("Scala", "scalac"),
    ".ts": ("TypeScript", "tsc"),
    ".rb": ("Ruby", "ruby"),
    ".pl": ("Perl", "perl"),
    ".lua": ("Lua", "lua"),
    ".php": ("PHP", "php"),
    ".hs": ("Haskell", "ghc"),
    ".ml": ("OCaml", "ocamlopt"),
    ".swift": ("Swift", "swiftc"),
    ".zig": ("Zig", "zig"),
    ".jl": ("Julia", "julia"),
    ".r": ("R", "Rscript"),
    ".ipynb": ("a Jupyter notebook", "jupyter"),
}
#: Where the builds of projects put what they make.
BUILD_FOLDER = "tdarena-build"

_NATIVE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_NOT_ITS_OWN = frozenset({"node_modules", "vendor", "target", "CMakeFiles", BUILD_FOLDER})
_MOST_FILES = 20_000
_MOST_SOURCE_BYTES = 1 << 20


def first_line(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.readline(256)
    except OSError:
        return b""


def is_native(path: Path) -> bool:
    return path.is_file() and first_line(path).startswith(_NATIVE)


def is_program(path: Path) -> bool:
    """Whether the system could run this file, given a run bit."""
    return path.is_file() and first_line(path).startswith((b"#!", *_NATIVE))


def command_for(file: Path, folder: Path | None = None) -> list[str]:
    """The command that runs a lone file from `folder`, or else from its own."""
    interpreter = INTERPRETERS.get(file.suffix.lower(), [])
    if interpreter == ["sh"] and (line := first_line(file)).startswith(b"#!"):
        interpreter = os.fsdecode(line[2:]).split() or interpreter  # it may need bash
    return [*interpreter, f"./{file.relative_to(folder or file.parent)}"]


def source_text(path: Path) -> str:
    """Enough of a file to see what it is."""
    try:
        with path.open("rb") as file:
            return file.read(_MOST_SOURCE_BYTES).decode("utf-8-sig", errors="replace")
    except OSError:
        return ""


def files_in(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in paths if path.name[0] != "." and path.is_file()]


def files_under(folder: Path, *suffixes: str) -> list[Path]:
    """At any depth, less hidden folders, dependencies and what builds made."""

    def walk() -> Iterator[Path]:
        for parent, folders, files in os.walk(folder):
            folders[:] = sorted(name for name in set(folders) - _NOT_ITS_OWN if name[0] != ".")
            yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")

    found = filter(Path.is_file, islice(walk(), _MOST_FILES))
    return [path for path in found if not suffixes or path.suffix.lower() in suffixes]
