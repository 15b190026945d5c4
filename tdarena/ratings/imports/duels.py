"""Results with a row for each game of two."""

import functools
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, count, pairwise

from tdarena.ratings.imports.cells import BLANK
from tdarena.ratings.imports.columns import Columns
from tdarena.ratings.imports.match import DUEL_PLACES, ImportedMatch, Remarks
from tdarena.ratings.imports.roles import SIDES
from tdarena.support.spreadsheet import (
    NOTHING,
    BadCell,
    label_in,
    name_in,
    quoted,
    squeezed,
    value_in,
)
from tdarena.support.text import counted, plain

MOST_COUNTED = 5_000_000
_DRAW = re.compile(r"(draw|drawn|tie|tied|remis|stalemate|level)\b.*|[dtx=]|0?[.,]50*|1[/⁄]2")
_UNPLAYED = NOTHING | {"*", "?", "tbd", "postponed", "cancelled", "canceled", "abandoned"}
_NUMBER = r"(1[/⁄]2|\d+(?:[.,]\d+)?)"
_TWO_SCORES = re.compile(rf"{_NUMBER} ?[-–—:] ?{_NUMBER}")
#: What a spreadsheet makes of 2-1: 02-Jan, 02. Jan, Feb-01, 2/1/2027 or 2027-02-01.
_DATE = re.compile(r"\d\d?[-. ]+[a-zä]{3,4}\.?|[a-zä]{3}[- ]\d\d|\d+([-./])\d\d?\1\d+")
_WON = r"(?:wins?|won|victory)"
#: From the first side's view.
_OWN_VIEW = {
    **dict.fromkeys(("w", "win", "won", "victory"), 1.0),
    **dict.fromkeys(("l", "loss", "lose", "lost", "defeat"), 0.0),
}


def duels(columns: Columns, remarks: Remarks) -> Iterator[ImportedMatch]:
    cells = columns.cells
    remarks.reading = f"Read a row for each game: {columns.roles.listed()}."
    counts = _counts(columns)
    if "winner" in cells:
        firsts, seconds = cells["winner"], cells["loser"]
        shares: list[float | None] = [0.5 if is_draw else 1.0 for is_draw in cells.get("draw", ())]
        shares = shares or [1.0] * len(firsts)
    else:
        firsts, seconds = cells["bot1"], cells["bot2"]
        shares = _shares(columns, remarks)
    if None in shares:
        remarks.warnings.append(
            f"Left out {counted(shares.count(None), 'game')} with no result, the first on line "
            f'{columns.line(shares.index(None))}. For a draw, write "draw" or equal scores.'
        )
    if columns.roles.sides == ("", "opponent|opp") and firsts:
        met = Counter(zip(firsts, seconds, strict=True))
        if all(met[second, first] == games for (first, second), games in met.items()):
            remarks.warnings.append(
                "Each game seems to have a row for each side, and so counts twice, which makes "
                "the intervals too narrow. If so, keep one row of each."
            )
    labels, deals, unlabelled = cells.get("deal"), dict[int, int](), count(BLANK - 1, -1)
    for row, (share, times) in enumerate(zip(shares, counts, strict=True)):
        if share is None:
            continue
        scores = _scores(columns, row)
        for _ in range(times):
            label = next(unlabelled) if not labels or labels[row] == BLANK else labels[row]
            deal = deals.setdefault(label, len(deals)) if labels else BLANK - 1 - label
            bots = [firsts[row], seconds[row]]
            yield ImportedMatch(deal, bots, list(DUEL_PLACES[share]), None, [False, False], scores)


def _scores(columns: Columns, row: int) -> list[float]:
    """Of both sides, or nothing."""
    cells = columns.cells
    scores = [cells[role][row] for role in ("score1", "score2") if role in cells]
    if len(scores) == 2 and None not in scores:
        return scores
    both = "result" in cells and _TWO_SCORES.fullmatch(value_in(cells["result"][row]))
    return list(map(_score_in, both.groups())) if both else []


def _score_in(score: str) -> float:
    return float(re.sub("1[/⁄]2", ".5", score).replace(",", "."))


def _counts(columns: Columns) -> list[int]:
    """How many games each row stands for."""
    counts = columns.cells.get("count") or [1] * len(columns)
    if "count" not in columns.cells:
        return counts
    is_rising = len(counts) > 2 and all(b == a + 1 for a, b in pairwise(counts))
    if is_rising and "count" not in columns.roles.given:
        raise columns.error(
            columns.line(0),
            f"{quoted(columns.roles.title('count'))} may count each row's games, or number the "
            f"rows. Say which, with {columns.roles.option('count', in_place_of='count')} or with "
            "--column count=.",
        )
    for row, total in enumerate(accumulate(counts)):
        if total > MOST_COUNTED:
            raise columns.error(
                columns.line(row),
                f"the counts come to over {MOST_COUNTED:,} games. Rate fewer. If that column is "
                "no count of games, leave it out with --column count=.",
            )
    return counts


def _shares(columns: Columns, remarks: Remarks) -> list[float | None]:
    """The first side's share of each game. A column that says who won outranks the scores."""
    cells = columns.cells
    by_score: list[float | None] = []
    if "score1" in cells and "score2" in cells:
        by_score = [
            _by_scores(columns, row, first, second)
            for row, (first, second) in enumerate(
                zip(cells["score1"], cells["score2"], strict=True)
            )
        ]
        if "result" not in cells:
            remarks.reading += " The higher score wins, and equal scores are a draw."
    elif "result" not in cells:
        return _by_one_score(columns, "score1" if "score1" in cells else "score2")
    if "result" not in cells:
        return by_score
    results, shares = _WhoWon(columns), []
    for row, game in enumerate(zip(cells["result"], cells["bot1"], cells["bot2"], strict=True)):
        try:
            share = results.share(*game)
        except BadCell as problem:
            if not by_score:
                raise columns.error(columns.line(row), str(problem)) from None
            share = None
        shares.append(by_score[row] if share is None and by_score else share)
    remarks.reading += results.key()
    return shares


def _compared(first: float, second: float) -> float:
    return 0.5 if first == second else float(first > second)


def _by_scores(
    columns: Columns, row: int, first: float | None, second: float | None
) -> float | None:
    if first is not None and second is not None:
        return _compared(first, second)
    if first is not None or second is not None:
        raise columns.error(
            columns.line(row),
            "only one side has a score. Give both, or neither for a game that was not played.",
        )
    return None


def _by_one_score(columns: Columns, role: str) -> list[float | None]:
    scores = columns.cells[role]
    for row, score in enumerate(scores):
        if score not in (0, 0.5, 1, None):
            raise columns.error(
                columns.line(row),
                f"a lone score must be 1, 0.5 or 0, and {quoted(columns.roles.title(role))} is "
                f"{score:g}. Name both sides' with --column score1=HEADER --column score2=HEADER.",
            )
    return [score if score is None or role == "score1" else 1 - score for score in scores]


class _WhoWon:
    """A column that holds the winner's name, its side, a score such as 1-0, or a number."""

    def __init__(self, columns: Columns) -> None:
        self._roles = roles = columns.roles
        self._spelled = functools.cache(self._by_spelling)
        self._plain = functools.cache(lambda name: plain(name_in(name)))
        self._numbers = self._number_code({_number(cell) for cell in set(columns.cells["result"])})
        self._used: dict[str, float] = {}
        sides = roles.sides or next(filter(self._are_the_titles, SIDES[:2]), None)
        self._is_chess = sides == SIDES[0]
        self._sides = []
        for index, words in enumerate(("1|one|first", "2|two|second")):
            if sides and sides[index]:
                words = sides[index] + (f"|{sides[index][0]}" if sides in SIDES[:2] else "")
            title = re.escape(squeezed(roles.title(f"bot{index + 1}")))
            noun = "(?:player|team|bot|side|model|p)?"
            self._sides.append(re.compile(f"(?:{title}|{noun}(?:{words}){noun}){_WON}?"))

    def _are_the_titles(self, sides: tuple[str, str]) -> bool:
        titles = (squeezed(self._roles.title(role)) for role in ("bot1", "bot2"))
        return all(re.search(side, title) for side, title in zip(sides, titles, strict=True))

    def _number_code(self, numbers: set[str | None]) -> dict[str, float]:
        """What the numbers in the column stand for. Nothing, if that cannot be known."""
        names_a_side = squeezed(self._roles.title("result")).startswith(("win", "w", "victor"))
        if self._roles.sides == ("0", "1") and names_a_side:
            return {"0": 1.0, "1": 0.0, "-1": 0.5}
        if "2" in numbers:
            return {"1": 1.0, "2": 0.0, "0": 0.5} if names_a_side or "0" not in numbers else {}
        if "-1" in numbers:
            return {} if names_a_side and "0" in numbers else {"1": 1.0, "-1": 0.0, "0": 0.5}
        return {} if names_a_side and "0" in numbers else {"1": 1.0, "0": 0.0}

    def share(self, cell: str, first: str, second: str) -> float | None:
        name = self._plain(cell)
        is_first, is_second = name == self._plain(first), name == self._plain(second)
        if is_first or is_second:
            return float(is_first)
        try:
            return self._spelled(cell)
        except BadCell:
            name = re.sub(f" {_WON}$", "", name)
            if name not in (self._plain(first), self._plain(second)):
                raise
            return float(name == self._plain(first))

    def _by_spelling(self, cell: str) -> float | None:
        text, roles = value_in(cell), self._roles
        if text in _UNPLAYED:
            return None
        if _DRAW.fullmatch(text):
            return 0.5
        if scores := _TWO_SCORES.fullmatch(text):
            return self._by_two_scores(cell, scores[1], scores[2])
        if (number := _number(cell)) in self._numbers:
            return self._used.setdefault(number, self._numbers[number])
        if number is None:
            for side, share in zip(self._sides, (1.0, 0.0), strict=True):
                if side.fullmatch(squeezed(text)):
                    return share
            if text in _OWN_VIEW:
                return self._used.setdefault(text, _OWN_VIEW[text])
        if _DATE.fullmatch(text):
            raise BadCell(
                f"{quoted(cell)} looks like a score that a spreadsheet took for a date. Format the "
                "column as text and enter the scores again, or give each side's score a column."
            )
        raise BadCell(
            f'{quoted(cell)} does not say who won. Write the winner\'s name or "draw"; or if 1 '
            f"means that {quoted(roles.title('bot1'))} won and 0 that it lost, use "
            f"{roles.option('score1', in_place_of='result')}, and score2 for the reverse."
        )

    def _by_two_scores(self, cell: str, *scores: str) -> float:
        at = self._roles.at
        if at["bot1"] > at["bot2"] and not self._is_chess and "bot1" not in self._roles.given:
            raise BadCell(
                f"whose score is first in {quoted(cell)}? Name that side's column with --column "
                "bot1=HEADER, and the other with --column bot2=HEADER."
            )
        first, second = map(_score_in, scores)
        return _compared(first, second)

    def key(self) -> str:
        """How the cells that could mean something else were read."""
        titles = {1.0: self._roles.title("bot1"), 0.0: self._roles.title("bot2")}
        meanings = [
            f"{text} is {f'a win for {quoted(titles[share])}' if share in titles else 'a draw'}"
            for text, share in sorted(self._used.items())
        ]
        return f" In the result, {', '.join(meanings)}." if meanings else ""


def _number(cell: str) -> str | None:
    text = value_in(cell).replace("−", "-").removeprefix("+")
    found = re.fullmatch(r"(-?)([\d.,]+)", text)
    return found and found[1] + label_in(found[2], "result")
