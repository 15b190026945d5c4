"""Whether a bot's program can be started, and if not, the usual cause."""

import os
import re
import shutil
from pathlib import Path

from tdarena.layouts import first_line, is_native
from tdarena.process.sandbox import Sandbox
from tdarena.support.errors import nearest
from tdarena.versions.bot import Bot
from tdarena.versions.bot_keys import GAMES_FOLDER
from tdarena.versions.cache import cache_folder

_SHELLS = re.compile(r"(ba|da|z)?sh")
_INTERPRETERS = re.compile(r"python[\d.]*|pypy3?|node(js)?|ruby|perl|lua|php|(ba|da|z)?sh")
_CRLF = "has Windows line endings (CRLF), which break a script. Save it with LF, or run dos2unix."


def why_unstartable(bot: Bot, sandbox: Sandbox | None) -> str | None:
    program, *arguments = bot.run
    problem = _program_problem(bot, program, sandbox)
    return problem or _script_problem(Path(bot.folder), os.path.basename(program), arguments)


def _program_problem(bot: Bot, program: str, sandbox: Sandbox | None) -> str | None:
    folder = Path(bot.folder)
    if "/" not in program:
        if _is_installed(bot, program, sandbox):
            return None
        if program in ("cd", "exec", "source", "export", ".") or "=" in program:
            return f'"{program}" is for a shell, and no shell runs a command. Put it in a script.'
        if os.path.isfile(folder / program):
            return f'"{program}" is not on the PATH. For the file beside it, write "./{program}".'
        if shutil.which(program, path=GAMES_FOLDER):
            return (
                f'"{program}" is in {GAMES_FOLDER}, which is not on the PATH. If it is an engine, '
                'put "uci:" or "gtp:" before it. Otherwise give its whole path.'
            )
        if bot.kind == "command" and len(bot.run) == 1:
            return f'"{program}" is neither a file nor a program. {_path_cure(folder, program)}'
        return f'the interpreter or program "{program}" was not found on the PATH. Install it.'
    path = folder / program
    if not os.path.exists(path):
        return f"{program} does not exist. {_path_cure(folder, program)}"
    if sandbox and os.path.isabs(program) and not sandbox.shows(program):
        return f"{program} is outside the sandbox. Offer its folder with [sandbox] read."
    if not path.is_file():
        return f"{program} is not a file. Name the program itself."
    if not os.access(path, os.X_OK):
        return f'{program} has no run bit. Set it with "chmod +x", or name its interpreter.'
    line = first_line(path)
    if not line.startswith(b"#!"):
        cure = "Start a script with a line such as #!/bin/sh, or build it for this system."
        return None if is_native(path) else f"{program} is not a program. {cure}"
    if line.endswith(b"\r\n"):
        return f"{program} {_CRLF}"
    words = os.fsdecode(line[2:].replace(b"\0", b"")).split() or [""]
    through_env = words[0].endswith("/env") and len(words) > 1 and not words[1].startswith("-")
    interpreter = words[1] if through_env else words[0]
    if not _is_installed(bot, interpreter, sandbox):
        return f'the interpreter "{interpreter}" that {program} names was not found. Install it.'
    return None


def _is_installed(bot: Bot, program: str, sandbox: Sandbox | None) -> bool:
    if "/" in program:
        return os.path.isfile(Path(bot.folder, program))
    search = bot.env.get("PATH", sandbox.path if sandbox else os.environ.get("PATH", os.defpath))
    folders = [os.path.join(bot.folder, folder) for folder in search.split(":")]
    return shutil.which(program, path=":".join(folders)) is not None


def _script_problem(folder: Path, program: str, arguments: list[str]) -> str | None:
    if program == "java" and "-jar" in arguments[:-1]:
        script = arguments[arguments.index("-jar") + 1]
    elif program == "env" and arguments:
        return _script_problem(folder, arguments[0], arguments[1:])
    elif _INTERPRETERS.fullmatch(program):
        # Past any other option we cannot know which word is the script.
        words = [word for word in arguments if word not in ("-u", "-B", "-O", "-I", "-S", "-E")]
        if not words or words[0].startswith("-"):
            return None
        script = words[0]
    else:
        return None
    path = folder / script
    if not os.path.exists(path) and not (program == "node" and os.path.exists(f"{path}.js")):
        return f"{script} does not exist. {_path_cure(folder, script)}"
    if _SHELLS.fullmatch(program) and path.is_file() and first_line(path).endswith(b"\r\n"):
        return f"{script} {_CRLF}"
    return None


def _path_cure(folder: Path, written: str) -> str:
    """The path that was probably meant, by mending its first part that does not exist."""
    parts = Path(written).parts
    absent = [n for n in range(len(parts)) if not os.path.exists(folder.joinpath(*parts[: n + 1]))]
    if not absent:
        return "Check the path."
    missing = absent[0]
    try:
        siblings = sorted(os.listdir(folder.joinpath(*parts[:missing])))
    except OSError:
        siblings = []
    if written in ("random", "greedy", "search"):
        return f'Did you mean "builtin:{written}"?'
    if meant := nearest(parts[missing], siblings):
        return f'Did you mean "{Path(*parts[:missing], meant, *parts[missing + 1 :])}"?'
    # A copy in the cache is no place that its author knows.
    is_copy = folder.is_relative_to(cache_folder(""))
    return f"Check the path, which is taken from {'its own folder' if is_copy else folder}."
