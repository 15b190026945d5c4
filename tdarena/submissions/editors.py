"""Mending sources as Windows editors save them, wherever a tool here would reject them."""

import codecs
import re
from pathlib import Path

from tdarena.layouts.files import RECOGNISED, files_under, first_line, source_text
from tdarena.layouts.projects import MAKEFILES
from tdarena.support.text import decoded

_NOT_UNICODE = ("cp1252", "latin_1")
_SOURCES = {*RECOGNISED, ".h", ".hpp", ".mod", ".mk"} - {".jar"}
_BUILD_FILES = (*MAKEFILES, "CMakeLists.txt", "Cargo.toml", "requirements.txt")
_ONLY_UTF8 = (".py", ".java", ".rs", ".go")
_CODING = re.compile(rb"(?:[^\n]*\n)?[ \t]*#[^\n]*coding[:=]")
_MOST_BYTES = 16 << 20


def mend_sources(folder: Path) -> list[str]:
    """Gives a phrase for each file that was changed. What already works is left as it is."""
    mended = []
    for path in files_under(folder):
        if path.is_symlink():
            continue
        name, done = path.relative_to(folder), []
        meant = path.with_suffix("")
        is_misnamed = meant.suffix.lower() in RECOGNISED or meant.name in ("bot.toml", *MAKEFILES)
        # Notepad adds .txt, and Explorer hides it. Beside code, such a file is rather an old copy.
        if path.suffix == ".txt" and is_misnamed and _stands_alone(meant):
            path = path.rename(meant)
            done.append(f"renamed {meant.name}")
        is_script = first_line(path).removeprefix(codecs.BOM_UTF8).startswith(b"#!")
        is_source = path.suffix.lower() in _SOURCES or path.name in _BUILD_FILES
        if (is_script or is_source) and path.stat().st_size <= _MOST_BYTES:
            done += _mend(path, is_script)
        if done:
            mended.append(f"{name} ({', '.join(done)})")
    return mended


def _stands_alone(meant: Path) -> bool:
    rivals = f"*{meant.suffix}" if meant.suffix.lower() in RECOGNISED else meant.name
    return not any(meant.parent.glob(rivals)) and not meant.is_symlink()


def _mend(path: Path, is_script: bool) -> list[str]:
    data, suffix, done = path.read_bytes(), path.suffix.lower(), []
    text, encoding = decoded(data, "latin_1")  # which takes any byte
    if encoding == "utf_16":
        data = text.encode()
        done.append("from UTF-16")
    elif encoding in _NOT_UNICODE and suffix in _ONLY_UTF8 and not _CODING.match(data[:500]):
        data = text.encode()
        done.append("from Windows-1252")
    # An interpreter that is named on the command line reads these well enough.
    is_strict = suffix in (".sh", ".mk") or path.name in MAKEFILES
    is_strict |= is_script and (suffix not in RECOGNISED or _is_run_directly(path))
    if data.startswith(codecs.BOM_UTF8) and (is_strict or suffix in (".java", ".mod")):
        data = data.removeprefix(codecs.BOM_UTF8)
        done.append("byte-order mark")
    if is_strict and b"\r" in data.partition(b"\n")[0] and b"\0" not in data:
        data = data.replace(b"\r\n" if b"\n" in data else b"\r", b"\n")
        done.append("line endings")
    if done:
        path.chmod(path.stat().st_mode | 0o200)
        path.write_bytes(data)
    return done


def _is_run_directly(path: Path) -> bool:
    toml = path.with_name("bot.toml")
    pattern = rf"""run[ \t]*=[ \t\[]*["']\./{re.escape(path.name)}"""
    return toml.is_file() and bool(re.search(pattern, source_text(toml)))
