"""Which column of a table of results is which: by its title, or as `--column` says."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tdarena.support.errors import InputError, suggest
from tdarena.support.spreadsheet import Header, quoted, squeezed
from tdarena.support.text import command_line, plain

SEAT_ROLES = ("match", "round", "bot", "place", "score", "deal", "seat", "team", "fault")
DUEL_ROLES = ("bot1", "bot2", "score1", "score2", "result", "winner", "loser", "draw", "count")

_ENDING = "(?:e?s|id|no|nr|num|number|name)?"
_BOTS = "player|agent|engine|driver|entrant|competitor|participant|model|athlete|rider|user|name"
_POINTS = "score|points|pts|goals|runs|reward"
#: For each role, its titles from the surest down.
_TITLES = {
    "match": ("match", "game|race|episode|battle", "table|heat|board|hand", "round"),
    "bot": ("bot", _BOTS, "team"),
    "place": ("place", "rank|placing|placement|finish(ing)?(position|place)?", "position|pos"),
    "score": (_POINTS,),
    "result": ("winner|victor|whowon|wonby|winning(side|team|player)", "result|outcome|ftr|res"),
    "draw": ("(is)?(draw|drawn|tie|tied)",),
    **{role: (role,) for role in ("deal", "seat", "team", "fault")},
}
#: The titles of a column that says how many games a row stands for.
_COUNT = "counts?|n|times|freq(uency)?|(n|num|numberof|total)?(games|matches)"
#: The columns in each of whose values the numbers of matches may start again.
_STAGE = re.compile(
    "(?:round|stage|phase|season|year|week|day|matchday|date|event|tournament|league|division|"
    f"group|pool|session|leg|set|game|race|table|heat|board|hand){_ENDING}"
)
#: The words by which titles tell the two sides of a game apart.
SIDES = (
    ("white", "black"),
    ("home", "away|visitor|visiting|road"),
    ("0", "1"),
    ("1|one|first", "2|two|second"),
    ("a", "b"),
    ("left", "right"),
    ("red", "blue"),
    ("", "opponent|opp"),
    ("winner|winning|winnertie|w(?=team|player)", "loser|losing|losertie|l(?=team|player)"),
)
_NAMES = f"{_BOTS}|bot|team|side|club|fighter|p"
_MOST_TITLES_SHOWN = 20


class Roles(NamedTuple):
    header: Header
    #: Each role's column.
    at: dict[str, int]
    #: The roles that `--column` gave.
    given: frozenset[str]
    #: With a row for each seat: the columns that may tell matches of one number apart.
    stages: tuple[int, ...] = ()
    #: With a row for each game: the words for its two sides.
    sides: tuple[str, str] | None = None
    #: The roles whose columns we made up.
    unlisted: tuple[str, ...] = ()
    is_by_number: bool = False

    @property
    def is_duel(self) -> bool:
        return "bot" not in self.at

    def title(self, role: str) -> str:
        return self.header.titles[self.at[role]].strip()

    def option(self, role: str, *, in_place_of: str) -> str:
        """The `--column` that reads one role's column as another."""
        return command_line("--column", f"{role}={self.title(in_place_of)}")

    def listed(self) -> str:
        order = [*SEAT_ROLES[:4], *DUEL_ROLES, *SEAT_ROLES[4:]]
        shown = (role for role in order if role in self.at and role not in self.unlisted)
        start = f", from line {self.header.line + 1}" if self.is_by_number else ""
        return ", ".join(f"{role}={quoted(self.title(role))}" for role in shown) + start


class UnknownHeader(InputError):
    def __init__(self, message: str, header: Header) -> None:
        super().__init__(message)
        #: The line that is most like one.
        self.header = header


def find_roles(path: Path, headers: Iterable[Header], given: Mapping[str, str]) -> Roles:
    """By the first of these lines that is a header of either shape."""
    for role in given:
        if role not in (*SEAT_ROLES, *DUEL_ROLES):
            cure = suggest(role, (*SEAT_ROLES, *DUEL_ROLES))
            raise InputError(f"--column: {quoted(role)} is not a role. {cure}")
    if given.keys() & set(DUEL_ROLES) and (mixed := given.keys() & set(SEAT_ROLES) - {"deal"}):
        raise InputError(
            f"--column: {min(mixed)} is for a row for each seat, and "
            f"{min(given.keys() & set(DUEL_ROLES))} for a row for each game. Use roles of one kind."
        )
    candidates = [_Titles(path, header, given) for header in headers if len(header.titles) > 1]
    for titles in candidates:
        if roles := titles.roles():
            return roles
    if not candidates:
        raise InputError(f"{path}: there is no header with several columns. {_ADVICE}")
    likeliest = max(candidates, key=_Titles.likeness)
    raise UnknownHeader(likeliest.refusal(), likeliest.header)


_ADVICE = (
    "Say which is which. With a row for each seat: --column match=HEADER --column bot=HEADER "
    "--column place=HEADER, or score in place of place. With a row for each game: --column "
    "bot1=HEADER --column bot2=HEADER and either result, or score1 and score2; or winner and loser."
)


def with_score(path: Path, roles: Roles, given: Mapping[str, str]) -> Roles:
    """With the column of scores, if there is one beside that of the places."""
    if roles.is_duel or "score" in roles.at:
        return roles
    if roles.is_by_number:
        at = int(given["score"]) - 1 if given.get("score") else None
    else:
        at = _Titles(path, roles.header, given).score_beside(roles.at)
    return roles if at is None else roles._replace(at={**roles.at, "score": at})


class _Titles:
    """One line, tried as the header."""

    def __init__(self, path: Path, header: Header, given: Mapping[str, str]) -> None:
        self._place = f"{path}, line {header.line}"
        self.header = header
        self._wanted = given
        self._words = [squeezed(title[:100]) for title in header.titles]
        self._given = {
            role: found[0] for role, title in given.items() if len(found := self._named(title)) == 1
        }

    def _named(self, title: str) -> list[int]:
        cells = list(enumerate(self.header.titles))
        exact = [at for at, cell in cells if title and cell.strip() == title.strip()]
        return exact or [at for at, cell in cells if title and plain(cell) == plain(title)]

    def roles(self) -> Roles | None:
        if any(title and role not in self._given for role, title in self._wanted.items()):
            return None
        if self._given.keys() & set(DUEL_ROLES):
            return self._duel()
        if self._given.keys() - {"deal"}:
            by_score = "score" in self._given and "place" not in self._given
            return (None if by_score else self._seats("place")) or self._seats("score")
        return self._seats("place") or self._duel() or self._seats("score")

    def score_beside(self, taken: Mapping[str, int]) -> int | None:
        options = self._options("score", taken)
        return self._one("score", options) if options else None

    def _fitting(self, pattern: str, taken: Mapping[str, int]) -> list[int]:
        used = {*taken.values(), *self._given.values()}
        fits = re.compile(pattern).fullmatch
        return [at for at, word in enumerate(self._words) if word and fits(word) and at not in used]

    def _options(self, role: str, taken: Mapping[str, int]) -> list[int]:
        if role in self._wanted:
            return [self._given[role]] if role in self._given else []
        tiers = (self._fitting(f"(?:{words}){_ENDING}", taken) for words in _TITLES[role])
        return next(filter(None, tiers), [])

    def _one(self, role: str, options: list[int]) -> int:
        titles, words = self.header.titles, self._words
        options = [at for at in options if plain(titles[at]) == role] or options
        if role.startswith(("bot", "winner", "loser")):  # a name reads better than an id
            options = [at for at in options if not words[at].endswith("id")] or options
        if len(options) > 1:
            named = " and ".join(quoted(titles[at]) for at in options[:5])
            raise InputError(
                f"{self._place}: {named} could each be the {role}. Rename or remove one, or "
                f"choose with --column {role}=HEADER."
            )
        return options[0]

    def _seats(self, order: str) -> Roles | None:
        needed = ("match", "bot", order)
        if not all(self._options(role, {}) for role in needed):
            return None
        at: dict[str, int] = {}
        for role in (*needed, "deal", "seat", "team", "fault"):
            if options := self._options(role, at):
                at[role] = self._one(role, options)
        stages = [] if "round" in self._wanted else self._fitting(_STAGE.pattern, at)
        at |= {role: column for role, column in self._given.items() if role == "round"}
        return Roles(self.header, at, frozenset(self._given), stages=tuple(stages))

    def _sided(self, side: str, nouns: str, ending: str = "") -> str:
        """A pattern for `home_team`, `TeamHome` and `home_team_name`."""
        return f"(?:(?:{side})(?:{nouns})|(?:{nouns})(?:{side})){ending}"

    def _pairs(self) -> Iterator[tuple[tuple[str, str] | None, dict[str, list[int]]]]:
        """The columns that could hold the two names, with the words for their sides."""
        for first, second in (("bot1", "bot2"), ("winner", "loser")):
            if first in self._given and second in self._given:
                yield None, {role: [self._given[role]] for role in (first, second)}
        for sides in SIDES:
            # A bare number is no title, or a row of results could pass for the header.
            names = [rf"(?!\d$){self._sided(side, f'{_NAMES}|', '(?:name|id)?')}" for side in sides]
            roles = ("winner", "loser") if sides == SIDES[-1] else ("bot1", "bot2")
            found = {
                role: [self._given[role]] if role in self._given else self._fitting(pattern, {})
                for role, pattern in zip(roles, names, strict=True)
            }
            if all(found.values()):
                yield sides, found
        # Beside a column that says who won, two that mean nothing else can only be the names.
        known = f"id|no|index|time|notes?|deal|match{_ENDING}|{_STAGE.pattern}|winner|result"
        known += f"|{_COUNT}"
        others = self._fitting(f"(?!(?:{known})$).*", {})
        if len(others) == 2 and ("result" in self._given or self._fitting("winner|result", {})):
            yield None, {"bot1": others[:1], "bot2": others[1:]}

    def _duel(self) -> Roles | None:
        for sides, names in self._pairs():
            at = {role: self._one(role, options) for role, options in names.items()}
            if "winner" in at:
                decided = {"draw": self._options("draw", at)}
            elif not (decided := self._outcome(sides, at)):
                continue
            if sides and (third := self._third_side(sides, at)):
                raise InputError(
                    f"{self._place}: {quoted(third)} shows that a game has more than two bots. "
                    "Give each seat a row, with the columns match, bot and place."
                )
            decided |= {"deal": self._options("deal", at), "count": self._count(at)}
            for role, options in decided.items():
                if options:
                    at[role] = self._one(role, options)
            return Roles(self.header, at, frozenset(self._given), sides=sides)
        return None

    def _count(self, at: Mapping[str, int]) -> list[int]:
        if "count" in self._wanted:
            return self._options("count", at)
        return self._fitting(f"{_COUNT}|wins" if "winner" in at else _COUNT, at)

    def _outcome(self, sides: tuple[str, str] | None, at: dict[str, int]) -> dict[str, list[int]]:
        """The columns that could say how a game ended."""
        if given := self._given.keys() & {"result", "score1", "score2"}:
            return {role: [self._given[role]] for role in given}
        found = {"result": self._options("result", at)}
        whose = f"(?:{_NAMES})?"
        for nouns in (_POINTS, "result|winner|wins?|won"):
            patterns = [self._sided(f"{whose}(?:{side}){whose}", nouns) for side in sides or ()]
            if sides == SIDES[1]:  # as football's tables have it
                patterns = [f"{patterns[0]}|(ft)?hg", f"{patterns[1]}|(ft)?ag"]
            for role, pattern in zip(("score1", "score2"), patterns, strict=False):
                if role not in self._wanted and not found.get(role):
                    fitting = self._fitting(pattern, at)
                    found[role] = [column for column in fitting if column not in found["result"]]
        if found["result"] and not (found.get("score1") and found.get("score2")):
            return {"result": found["result"]}
        if not any(found.values()) and "result" not in self._wanted:
            found["result"] = self._fitting("score|ft|final|finalscore", at)
        return {role: options for role, options in found.items() if options}

    def _third_side(self, sides: tuple[str, str], at: Mapping[str, int]) -> str | None:
        if third := {"1": "2", "2|two|second": "3|three|third", "b": "c"}.get(sides[1]):
            for column in self._fitting(self._sided(third, f"{_NAMES}", "(?:name|id)?"), at):
                return self.header.titles[column]
        return None

    def likeness(self) -> tuple[int, int, int]:
        """How much this looks like a header, to choose the line that a refusal shows."""
        known = sum(bool(self._options(role, {})) for role in ("match", "bot", "place"))
        return len(self._given), known if known > 1 else 0, sum(map(bool, self.header.titles))

    def refusal(self) -> str:
        titles = [title.strip() for title in self.header.titles if title.strip()]
        more = len(titles) - _MOST_TITLES_SHOWN
        seen = ", ".join(map(quoted, titles[:_MOST_TITLES_SHOWN]))
        seen += f" and {more:,} more" if more > 0 else ""
        for role, title in self._wanted.items():
            if title and role not in self._given:
                problem = "several columns" if self._named(title) else "no column"
                cure = "Rename one." if self._named(title) else suggest(title, titles)
                return f"{self._place}: {problem} called {quoted(title)}. {cure}"
        lacking = [role for role in ("match", "bot", "place") if not self._options(role, {})]
        if len(lacking) == 1 and not self._given.keys() & set(DUEL_ROLES):
            return (
                f'{self._place}: the header has no column "{lacking[0]}" among {seen}. Name it '
                f"with --column {lacking[0]}=HEADER."
            )
        return f"{self._place}: the headers {seen} do not say who won what. {_ADVICE}"
