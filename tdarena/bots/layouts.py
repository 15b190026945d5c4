"""How to build and run what has no bot.toml."""

import os
import shlex
from pathlib import Path
from typing import Any

_INTERPRETERS = {
    ".py": ["python3"],
    ".js": ["node"],
    ".mjs": ["node"],
    ".sh": ["sh"],
    ".jar": ["java", "-jar"],
}
_JAVA = ["java", "-XX:+UseSerialGC", "-cp", "classes"]
COMPILED = (".c", ".cpp", ".cc", ".rs", ".java")
RECOGNISED = (*_INTERPRETERS, *COMPILED)
_MAIN_STEMS = ("bot", "main", "run")
_NATIVE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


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


def command_for(file: Path) -> list[str]:
    """The command that runs a lone file from its own folder."""
    interpreter = _INTERPRETERS.get(file.suffix.lower(), [])
    if interpreter == ["sh"] and (line := first_line(file)).startswith(b"#!"):
        interpreter = os.fsdecode(line[2:]).split() or interpreter  # it may need bash
    return [*interpreter, f"./{file.name}"]


def recognise(folder: Path) -> dict[str, Any] | None:
    """The keys that a bot.toml would hold, for a folder laid out like a starter kit."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")
    sources = [path for path in files if path.suffix.lower() in RECOGNISED]
    programs = [path for path in files if path not in sources and is_program(path)]
    for candidates in (sources, programs):
        for stem in _MAIN_STEMS:
            if mains := [path for path in candidates if path.stem.lower() == stem]:
                return _keys_for(mains[0])
    lone = sources or programs
    return _keys_for(lone[0]) if len(lone) == 1 else None


def _keys_for(main: Path) -> dict[str, Any]:
    suffix = main.suffix.lower()
    if suffix == ".java":
        return {"build": "javac -encoding UTF-8 -d classes *.java", "run": [*_JAVA, main.stem]}
    builds = {
        ".c": f"cc -O2 -o bot ./*{main.suffix} -lm",
        ".cpp": f"c++ -O2 -std=c++17 -o bot ./*{main.suffix}",
        ".cc": f"c++ -O2 -std=c++17 -o bot ./*{main.suffix}",
        ".rs": f"rustc -O --edition 2021 --crate-name bot -o bot {shlex.quote(f'./{main.name}')}",
    }
    if suffix in builds:
        return {"build": builds[suffix], "run": ["./bot"]}
    return {"run": command_for(main)}
