"""Where this machine's languages really live, behind their shims and proxies."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

#: Each command prints a path in the `bin` of its installation.
_WHERE_AM_I = (
    ("python3", "-I", "-S", "-c", "import sys; print(sys.base_prefix + '/bin/python3')"),
    ("node", "-p", "process.execPath"),
    ("rustup", "which", "rustc"),
)
_OTHERS = ("java", "javac", "rustc", "jq", "cc", "c++", "make", "go")


def find_toolchains() -> tuple[list[str], list[str]]:
    """What a sandbox must show, and the folders for its PATH, so that the usual languages run."""
    with ThreadPoolExecutor() as threads:
        asked = [path for path in threads.map(_ask, _WHERE_AM_I) if path]
    found = [Path(path).resolve() for path in map(shutil.which, _OTHERS) if path]
    shown: dict[str, None] = {}
    on_path: dict[str, None] = {}
    for program in asked + [path for path in found if path.name != "rustup"]:
        prefix = program.parent.parent
        if prefix in (Path("/usr"), Path("/usr/local"), Path("/")):
            continue
        # A program in ~/bin or ~/.local/bin must not bring its owner's files along.
        is_installation = program.parent.name == "bin" and not _is_personal(prefix)
        shown[str(prefix if is_installation else program)] = None
        on_path[str(program.parent)] = None
    return list(shown), list(on_path)


def _is_personal(folder: Path) -> bool:
    home = Path.home().resolve()
    return home.is_relative_to(folder) or folder in (home / ".local", home / ".cargo")


def _ask(command: tuple[str, ...]) -> Path | None:
    try:
        answer = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    path = Path(answer.stdout.strip())
    return path.resolve() if answer.returncode == 0 and path.is_file() else None
