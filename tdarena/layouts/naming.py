"""Naming an entry's files in a problem. Students put their own names in those of their files."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from tdarena.layouts.files import OTHER_LANGUAGES, RECOGNISED
from tdarena.support.problems import Detail
from tdarena.support.text import listed

#: Names and endings that say nothing of their author. No others are published.
_USUAL_STEMS = re.compile(
    r"bot|main|run|agent|player|program|report|readme|src|old|makefile|gnumakefile|cmakelists|"
    r"cargo|go|pom|requirements|package|notes",
    re.IGNORECASE,
)
_USUAL_SUFFIXES = {
    *RECOGNISED,
    *OTHER_LANGUAGES,
    *(".h", ".hpp", ".toml", ".mod", ".xml", ".json", ".class", ".exe"),
    *(".txt", ".md", ".pdf", ".doc", ".docx", ".odt", ".html", ".csv", ".png", ".jpg"),
    *(".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".rar", ".7z"),
}


def file_names(paths: Sequence[object]) -> Detail:
    """`Ada/bot.py, ada.pdf` is published as `…/bot.py, ….pdf`."""
    masked = ["/".join(map(_masked, str(path).split("/"))) for path in paths]
    return Detail(listed(paths), listed(masked))


def _masked(name: str) -> str:
    suffix = PurePath(name).suffix
    stem = name.removesuffix(suffix) if suffix.lower() in _USUAL_SUFFIXES else name
    return name if not name or _USUAL_STEMS.fullmatch(stem) else "…" + name.removeprefix(stem)
