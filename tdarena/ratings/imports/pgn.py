"""The results in a PGN file. Moves are passed over, so any game that is written so will do."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tdarena.ratings.imports.cells import Names
from tdarena.ratings.imports.match import DUEL_PLACES, ImportedMatch, Remarks
from tdarena.support.errors import InputError
from tdarena.support.spreadsheet import BadCell
from tdarena.support.text import counted

_TAG = r'\[[ \t]*(?P<tag>\w+)[ \t]+"(?P<value>[^\n]{0,1000}?)(?<!\\)(?P<slashes>(?:\\\\)*)"[ \t]*\]'
_TOKEN = re.compile(
    rf"{_TAG}|\{{[^}}]*(?P<closed>\}})?|;[^\n]*|^%[^\n]*|(?P<moves>[^\s\[{{;][^\n\[{{;]*)",
    re.MULTILINE,
)
_SHARES = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "½-½": 0.5, "1/2": 0.5, "0.5-0.5": 0.5}


def is_pgn(path: Path, text: str) -> bool:
    return path.suffix.lower() == ".pgn" or bool(re.match(rf"\s*{_TAG}", text[:1000]))


def pgn_games(path: Path, text: str, remarks: Remarks) -> Iterator[ImportedMatch]:
    names, pairs, rated, unfinished, unnamed = Names(), _Pairs(), 0, 0, 0
    for start, tags, ending in _games(path, text):
        written, moves_say = _SHARES.get(tags.get("result", "")), _SHARES.get(ending)
        share = moves_say if "result" not in tags else written
        sides = [tags.get(side, "?") for side in ("white", "black")]
        if None not in (written, moves_say) and written != moves_say:
            problem = f"its Result is {tags['result']}, but its moves end in {ending}. Correct one."
            raise _error(path, text, start, problem)
        if share is None:
            unfinished += 1
        elif any(side in ("", "?") for side in sides):
            unnamed += 1
        else:
            try:
                bots = [names[side] for side in sides]
            except BadCell as problem:
                raise _error(path, text, start, str(problem)) from None
            yield ImportedMatch(
                pairs.deal_of(tags, *bots), bots, list(DUEL_PLACES[share]), None, [False, False]
            )
            rated += 1
    if not rated + unfinished + unnamed:
        raise InputError(f'{path}: it holds no game with tags such as [White "…"]. Is it PGN?')
    remarks.reading = f"Read {counted(rated, 'game')} of PGN, by White, Black and Result."
    if paired := rated - pairs.deals:
        remarks.reading += (
            " Two games of one Round with the colours swapped are one deal: "
            f"{counted(paired, 'pair')}."
        )
    if unfinished:
        remarks.warnings.append(f"Left out {counted(unfinished, 'unfinished game')}.")
    if unnamed:
        remarks.warnings.append(f"Left out {counted(unnamed, 'game')} with an unnamed player.")


class _Pairs:
    """Two games that began alike with the colours swapped share their luck."""

    def __init__(self) -> None:
        self.deals = 0
        #: The deals that have had one game, by what the second would have.
        self._waiting: dict[tuple[str, ...], list[int]] = {}

    def deal_of(self, tags: Mapping[str, str], white: str, black: str) -> int:
        # Round 3.2 is a part of round 3, and our own export numbers a deal's matches so.
        number = tags.get("round", "").partition(".")[0]
        start = (tags.get("event", ""), number, tags.get("fen", ""))
        if waiting := self._waiting.get((*start, white, black)):
            deal = waiting.pop()
            if not waiting:
                del self._waiting[(*start, white, black)]
            return deal
        if number not in ("", "?", "-"):
            self._waiting.setdefault((*start, black, white), []).append(self.deals)
        self.deals += 1
        return self.deals - 1


def _games(path: Path, text: str) -> Iterator[tuple[int, dict[str, str], str]]:
    """Where each game starts, its tags, and the last word of its moves."""
    start, tags, ending = 0, dict[str, str](), ""
    for token in _TOKEN.finditer(text):
        if token["tag"]:
            tag = token["tag"].lower()
            if tags and (ending or (tag in tags and tag in ("event", "white", "black", "result"))):
                yield start, tags, ending
                tags = {}
            start, ending = start if tags else token.start(), ""
            tags[tag] = re.sub(r'\\(["\\])', r"\1", token["value"] + token["slashes"]).strip()
        elif token["moves"]:
            ending = token["moves"].split()[-1]
        elif token[0][0] == "{" and (not token["closed"] or '\n[White "' in token[0]):
            raise _error(path, text, token.start(), "this comment is not closed. End it with }.")
    if tags:
        yield start, tags, ending


def _error(path: Path, text: str, at: int, message: str) -> InputError:
    line = text.count("\n", 0, at) + 1
    return InputError(f"{path}, line {line}: {message}")
