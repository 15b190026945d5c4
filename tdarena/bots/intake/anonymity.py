"""Making the reason why an entry cannot play fit for publishing."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from tdarena.bots.intake.file_names import stem_of

#: Names of files and folders that say nothing of their author.
_USUAL = re.compile(
    r"bot|main|run|agent|player|program|report|readme|src|old|makefile|gnumakefile|cmakelists|"
    r"cargo|go|pom|requirements|package|",
    re.IGNORECASE,
)
#: Around a name in one of our sentences.
_BEFORE = r'(?:(?<=[(/"])|(?<=, )|(?<=only )|(?<=in )|^)'
_AFTER = r'(?=[,)/"]|\.(?: |$)| and \d|$)'


def without_source(reason: str) -> str:
    """Without the line that an error in a TOML file quotes."""
    return re.sub(r" in `.*`\. ", ". ", reason)


def without_names(reason: str, files: Iterable[str], words: Iterable[str]) -> str:
    """Students name files after themselves and their partners, in any spelling.

    So each of the entry's `files` and folders goes, as do the `words` of its entrant's name.
    """
    for name in sorted(filter(reason.__contains__, set(files)), key=len, reverse=True):
        reason = re.sub(f"{_BEFORE}{re.escape(name)}{_AFTER}", lambda it: _masked(it[0]), reason)
    reason = re.sub(r'(?<=")[^"]+(?=" reaches outside)', "…", reason)
    # What is left is from its bot.toml, and may name a file that is not there.
    reason = re.sub(r"[^\s/\"(]+\.\w+(?= does not exist)", lambda it: _masked(it[0]), reason)
    if not (known := "|".join(map(re.escape, sorted(words, key=len, reverse=True)))):
        return reason
    return re.sub(
        r'"[^"]*"|\S*(?:\w[./_]\w|\d{3})\S*',
        lambda it: re.sub(known, "…", it[0], flags=re.IGNORECASE),
        reason,
    )


def _masked(name: str) -> str:
    stem = stem_of(name) if re.fullmatch(r"\.\w{1,6}", PurePath(name).suffix) else name
    return name if _USUAL.fullmatch(stem) else f"…{name.removeprefix(stem)}"
