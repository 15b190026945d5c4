"""Making the reason why an entry cannot play fit for publishing."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from tdarena.submissions.file_names import stem_of

#: Names of files and folders that say nothing of their author.
_USUAL = re.compile(
    r"bot|main|run|agent|player|program|report|readme|src|old|makefile|gnumakefile|cmakelists|"
    r"cargo|go|pom|requirements|package|",
    re.IGNORECASE,
)
#: Around a name in one of our sentences.
_BEFORE = r'(?:(?<=[(/"])|(?<=, )|(?<=only )|(?<=in )|^)'
_AFTER = r'(?=[,)/"]|\.(?: |$)| and \d|$)'
#: The faults at start-up that are told with no word of the bot's own.
_PLAIN_FAULT = re.compile(
    r"exited with status|was killed by signal|closed its standard|gave no reply|used more than|"
    r"could not be started"
)
#: The cause names a command or a #! line, which may hold anything: /home/ada/bin/python.
NO_PROGRAM = "the program that it names cannot be run. Its log says which, and why."


def without_source(reason: str) -> str:
    """Without the line, key or value that an error in a TOML file quotes."""
    reason = re.sub(r" in `.*`\. ", ". ", reason)
    reason = re.sub(r"(\.toml(?:, line \d+)?: ).*( is not a known key)", r"\1…\2", reason)
    reason = re.sub(r"(\.toml(?:, line \d+)?: \w+ = ).*( must be | is not one)", r"\1…\2", reason)
    reason = re.sub(r"^params\..*(?= is inf or nan)", "one of its params", reason)
    # Python's parser gives keys as 'key' or ('table', 'key').
    return re.sub(r"""\(['"].*['"],?\)|(?<=table key )['"].*['"]""", "…", reason)


def without_output(fault: str) -> str:
    """What a bot did at start-up, without anything that it sent or was configured with."""
    return fault if _PLAIN_FAULT.match(fault) else "did not start as the protocol asks"


def without_names(reason: str, files: Iterable[str], words: Iterable[str]) -> str:
    """Students name files after themselves and their partners, in any spelling.

    So each of the entry's `files` and folders goes, as do the `words` of its entrant's name.
    """
    for name in sorted(filter(reason.__contains__, set(files)), key=len, reverse=True):
        reason = re.sub(f"{_BEFORE}{re.escape(name)}{_AFTER}", lambda it: _masked(it[0]), reason)
    reason = re.sub(r'(?<=")[^"]+(?=" reaches outside)', "…", reason)
    reason = re.sub(r"(?<=requirements.txt asks for ).*(?=, and nothing is)", "libraries", reason)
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
