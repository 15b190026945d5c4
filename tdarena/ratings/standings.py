"""Standings: ratings, counts and faults, from runs or from a results file."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tdarena.core.measure import Measure
from tdarena.core.records import Fault, Round
from tdarena.core.settings import RateBy
from tdarena.ratings.by_start import StartStandings
from tdarena.ratings.counts import Counts, Totals
from tdarena.ratings.evidence import Weighing, copies_warning
from tdarena.ratings.finishes import finishes
from tdarena.ratings.measures import measure_of
from tdarena.ratings.naming import Naming, names_in, on_the_board
from tdarena.ratings.notices import Notices
from tdarena.ratings.saved_counts import counts_of
from tdarena.ratings.scales import EloScale, Scale, ScoreScale
from tdarena.stats.estimate import Estimate
from tdarena.stats.results import Results
from tdarena.stats.score_sheet import ScoreSheet
from tdarena.store.amendments import Amendment
from tdarena.store.run import Entry, Run
from tdarena.support.errors import InputError
from tdarena.support.problems import Detail, Problem
from tdarena.support.text import counted

if TYPE_CHECKING:
    from tdarena.stats.ratings import Rating, Ratings

_CURES_FOR_UNRATED = {"round-robin": "Raise tables.", "swiss": "Raise rounds."}
_WHY_NO_RATINGS = {
    "tune": "its bot had other params from match to match",
    "self-play": "its bot met only itself",
}

Anchor = tuple[str, float] | None


@dataclass(slots=True)
class Row:
    rank: int
    name: str
    #: What `rank` goes by, on the standings' scale.
    rating: Estimate
    #: These count places, whatever the measure.
    elo: float
    low: float | None
    high: float | None
    group: int
    #: Whether it is outside its group's main block, so that its rating is only a bound.
    outside: bool
    #: The chance that it is stronger than the next row's bot.
    ahead: float | None
    tally: Totals
    #: In a league: whose version it is, and its number.
    entrant: str | None = None
    version: int | None = None
    is_house: bool = False
    #: Its place in a knockout's bracket, once that is known.
    finish: int | None = None


@dataclass(slots=True)
class FaultGroup:
    """One bot's faults of one kind, with the first as their example."""

    #: As its run and its log name it.
    bot: str
    #: The name of its row, which in a league may be its entrant's.
    rated_as: str
    run: Path
    match: int
    first: Fault
    count: int = 0


@dataclass(slots=True)
class Standings:
    rows: list[Row]
    #: By place, whatever the measure.
    ratings: Ratings
    scale: Scale
    matches: int
    faults: list[FaultGroup] = field(default_factory=list)
    unplayable: list[tuple[Path, Entry]] = field(default_factory=list)
    #: Those of a single run of a format that has rounds.
    rounds: list[Round] = field(default_factory=list)
    #: What casts doubt on the ratings of a run. A site shows the public parts of these.
    problems: list[Problem] = field(default_factory=list)
    #: Those in full, with what is said of a pool of runs or of a results file.
    warnings: list[str] = field(default_factory=list)
    #: A league's versions that are rated but off the board. They have no rank.
    retired: list[Row] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)
    #: How many of the rated matches ended in each way, the commonest first.
    endings: dict[str, int] = field(default_factory=dict)
    #: Those of a single run, as they are `on_the_board`.
    entries: list[Entry] = field(default_factory=list)
    notices: Notices = field(default_factory=Notices)
    has_bracket: bool = False
    #: Each bot's place in a bracket, also if it has no row.
    finishes: dict[str, int] = field(default_factory=dict)
    has_house: bool = False
    has_times: bool = True
    has_many_repeats: bool = False
    #: Of the deals played, the share that repeat no other.
    distinct_share: float = 1.0
    #: How a results file's columns were read.
    reading: str = ""
    #: Having seen all the results.
    measure: Measure = field(default_factory=Measure)
    #: In standings by place, for a threshold that asks for it.
    score_scale: Scale | None = None
    #: If that was asked for.
    by_start: StartStandings | None = None

    @property
    def is_by_score(self) -> bool:
        return self.scale.rate_by == "score"

    def groups(self) -> tuple[list[list[Row]], list[Row]]:
        """The rows that are ranked together; and those that met rivals all of their own."""
        groups = [list(rows) for _, rows in itertools.groupby(self.rows, lambda row: row.group)]
        if not self.scale.is_against_own_rivals:
            return groups, []
        return [rows for rows in groups if rows[1:]], [rows[0] for rows in groups if not rows[1:]]

    @property
    def has_draws(self) -> bool:
        return any(row.tally.draws for row in self.rows)

    @property
    def winner(self) -> str | None:
        """Of a bracket. If the bot that won it is disqualified, the next moves up."""
        won = self.rounds[-1].winner if self.rounds else None
        if all(won != notice.name for notice in self.notices.disqualified):
            return won
        first = [name for name, finish in self.finishes.items() if finish == 1]
        return first[0] if len(first) == 1 else None


class _PooledCounts:
    """The counts of some runs together, under the names that their bots are rated by."""

    def __init__(self, measure: Measure) -> None:
        self.measure = measure
        self.results = Results()
        self.scores = ScoreSheet()
        self.totals_of: defaultdict[str, Totals] = defaultdict(Totals)
        self.faults: dict[tuple[str, str], FaultGroup] = {}
        self.endings: Counter[str] = Counter()

    def add(self, run: Path, counts: Counts, renamed: dict[str, str]) -> None:
        """All but its results."""
        self.endings.update(counts.endings)
        for bot, totals in counts.totals_of.items():
            self.totals_of[renamed.get(bot, bot)].add(totals)
        for (bot, kind), own in counts.faults.items():
            group = FaultGroup(bot, renamed.get(bot, bot), run, own.match, own.first)
            self.faults.setdefault((group.rated_as, kind), group).count += own.count

    def standings(
        self, anchor: Anchor, retired: Collection[str] = (), is_league: bool = False
    ) -> Standings:
        from tdarena.stats.ratings import rate  # late, so that numpy loads as the workers start

        ratings = rate(self.results, anchor if len(self.results) else None, is_league=is_league)
        scale: Scale = EloScale(ratings)
        rated = list(map(self._row, ratings.bots))
        if self.measure.is_by_score:
            if anchor:
                raise InputError(
                    "--anchor fixes an Elo, and these results are rated by score. Leave it out, "
                    "or add --rate-by place."
                )
            scale, rated = self._by_score(rated, is_league)
        rows = [row for row in rated if row.name not in retired]
        _rank(rows, scale)
        faults = [self.faults[key] for key in sorted(self.faults) if key[0] not in retired]
        off_board = [row for row in rated if row.name in retired]
        standings = Standings(rows, ratings, scale, len(self.results), faults, retired=off_board)
        standings.endings = dict(sorted(self.endings.items(), key=lambda it: (-it[1], it[0])))
        standings.measure = self.scores.informing(self.measure)
        standings.problems += self._price_of_a_fault()
        return standings

    def _row(self, rating: Rating) -> Row:
        elo, tally = Estimate(rating.elo, rating.low, rating.high), self.totals_of[rating.name]
        return Row(0, rating=elo, **rating._asdict(), ahead=None, tally=tally)

    def _by_score(self, rows: list[Row], is_league: bool) -> tuple[Scale, list[Row]]:
        from tdarena.stats.scores import ScoreRatings

        ratings = ScoreRatings(self.scores, self.measure, is_league)
        row_of = {row.name: row for row in rows}
        rows = [
            replace(row_of[name], rating=score, group=group, outside=False)
            for name, score, group in ratings.bots
        ]
        rows.sort(key=lambda row: (row.group, -row.rating.value, row.tally.faults))
        return ScoreScale(ratings), rows

    def _price_of_a_fault(self) -> Iterator[Problem]:
        if self.scores.has_faults and self.measure.worst_score is None:
            lowest = self.scores.informing(self.measure).lowest
            yield Problem.of(
                "ratings",
                f"No worst score is named, so a seat that faulted is given the lowest in the "
                f"results, which is {lowest:g}.",
            )


def _rank(rows: list[Row], scale: Scale) -> None:
    for _, group in itertools.groupby(rows, lambda row: row.group):
        first_with: dict[float, int] = {}
        for place, row in enumerate(group, 1):
            row.rank = first_with.setdefault(row.rating.value, place)
    for row, following in itertools.pairwise(rows):
        row.ahead = scale.chance_stronger(row.name, following.name)


def read_anchor(text: str) -> tuple[str, float]:
    name, _, elo = text.rpartition("=")
    with contextlib.suppress(ValueError):
        if name and abs(float(elo)) < 1e9:
            return name, float(elo)
    raise InputError("--anchor: write BOT=ELO, such as random=0.")


def standings_of(
    runs: Sequence[Run],
    anchor: Anchor = None,
    naming: Naming = None,
    counted_runs: Sequence[Counts] = (),
    rate_by: RateBy | None = None,
) -> Standings:
    """Of one run, or of several runs of one game pooled. Pass their counts if you have them."""
    warnings, problems = _check_pool(runs), list[Problem]()
    pool = _PooledCounts(measure := measure_of(runs, rate_by))
    counted_runs = counted_runs or [counts_of(run, measure) for run in runs]
    boards = list(map(on_the_board, runs, counted_runs))
    names = names_in(runs, naming, warnings, boards[0])
    has_many_repeats, distinct_share, capped = False, 1.0, 0
    for index, run in enumerate(runs):
        counts = counted_runs[index]
        results, weighing, renamed = counts.results, counts.courses.weigh(), names[index]
        if weighing.repeats:
            results = results.reweighed(counts.courses.matches, weighing.joins, weighing.weights)
        pool.results.pool(results, renamed, index, len(runs))
        if counts.scores is not None:
            deals = weighing.deal_of_matches(counts.courses) or counts.scores.deals
            pool.scores.pool(counts.scores, renamed, [deal * len(runs) + index for deal in deals])
        pool.add(run.folder, counts, renamed)
        unrated = [bot for bot in run.playing if renamed.get(bot, bot) not in pool.totals_of]
        problems += _problems(run, counts, weighing, unrated)
        distinct_share = min(distinct_share, 1 - weighing.repeats / max(1, weighing.compared))
        has_many_repeats |= weighing.has_many_repeats
        capped += counts.capped
    entries = [
        (renamed.get(entry.name, entry.name), entry)
        for board, renamed in zip(boards, names, strict=True)
        for entry in board
    ]
    retired = {name for name, entry in entries if entry.status == "retired"}
    retired -= {name for name, entry in entries if entry.status == "playing"}
    is_league = any(run.settings.is_league for run in runs)
    standings = pool.standings(_as_rated(anchor, entries), retired, is_league)
    versions = {name: entry for name, entry in entries if entry.entrant}
    for row in (*standings.rows, *standings.retired):
        if entry := versions.get(row.name):
            row.entrant, row.version = entry.entrant, entry.version
    standings.notices = Notices.of(runs)
    standings.has_many_repeats = has_many_repeats
    standings.distinct_share = distinct_share
    if capped:
        stopped = f"The game's max_moves stopped {counted(capped, 'match')}"
        problems.append(Problem.of("ratings", f"{stopped}, each placed as it then stood."))
    standings.problems[:0] = problems
    standings.unplayable = [
        (run.folder, entry) for run in runs for entry in run.entries if entry.status == "unplayable"
    ]
    if len(runs) == 1:
        standings.entries = boards[0]
        standings.rounds = [drawn for drawn in runs[0].rounds() if drawn.number]
        if standings.rounds and not runs[0].is_finished:
            standings.rounds[-1].winner = None
        standings.amendments = runs[0].amendments()
        if runs[0].settings.has_bracket:
            _add_finishes(standings, runs[0])
    house = {entrant for run in runs for entrant in run.settings.house}
    in_house = {name for name, entry in entries if entry.owner in house}
    for row in standings.rows:
        row.is_house = row.name in in_house
    standings.has_house = bool(in_house)
    standings.warnings = [*warnings, *map(str, standings.problems)]
    return standings


def _add_finishes(standings: Standings, run: Run) -> None:
    standings.has_bracket = True
    places = finishes(standings.rounds, run.playing)
    for row in standings.rows:
        row.finish = places.get(row.name)
    standings.finishes = {row.name: row.finish for row in standings.rows if row.finish} | places
    for drawn in standings.rounds:
        for table, group in itertools.product(drawn.tables, run.settings.apart):
            if len(met := [bot for bot in group if bot in table.bots]) > 1:
                wording = (
                    f"{' and '.join(met)} are to be kept apart, but the bracket had to seat them "
                    f"together in round {drawn.number}."
                )
                standings.problems.append(Problem.of("ratings", wording))


def _as_rated(anchor: Anchor, entries: Sequence[tuple[str, Entry]]) -> Anchor:
    """In a league, an entrant's name stands for its current version."""
    if not anchor or any(name == anchor[0] for name, _ in entries):
        return anchor
    current = ((name, entry) for name, entry in entries if entry.is_current)
    names = (name for name, entry in current if anchor[0] in (entry.name, entry.entrant))
    return next(names, anchor[0]), anchor[1]


def standings_of_file(
    path: Path,
    anchor: Anchor = None,
    columns: dict[str, str] | None = None,
    rate_by: RateBy | None = None,
) -> Standings:
    from tdarena.ratings.imports import Remarks, read_results

    counts, remarks = Counts(), Remarks()
    pool = _PooledCounts(measure := Measure(rate_by or "place"))
    for match in read_results(path, columns or {}, remarks, with_scores=measure.is_by_score):
        out = [seat for seat, faulted in enumerate(match.faulted) if faulted]
        counts.add(match.deal, match.bots, match.places, match.teams, out)
        if measure.is_by_score:
            pool.scores.add(match.deal, match.bots, match.scores, match.teams, out)
        if any(match.faulted):
            for bot, faulted in zip(match.bots, match.faulted, strict=True):
                counts.totals_of[bot].faults += faulted
    pool.results = counts.results
    pool.add(path, counts, {})
    standings = pool.standings(anchor)
    standings.has_times = False
    standings.reading, standings.warnings = remarks.reading, remarks.warnings
    standings.warnings += map(str, standings.problems)
    spellings: dict[str, str] = {}
    for name in pool.totals_of:
        first = spellings.setdefault(re.sub(r"<.*?>|&\w+;|^\W+|\W+$", "", name) or name, name)
        if first != name:
            standings.warnings.append(
                f'"{first}" and "{name}" are rated as two bots. Are they one?'
            )
    return standings


def _problems(
    run: Run, counts: Counts, weighing: Weighing, unrated: list[str]
) -> Iterator[Problem]:
    folder = Detail(str(run.folder), "the run")
    if counts.absent:
        yield Problem.of(
            "ratings",
            f"No bot started in {counted(counts.unstarted, 'match')} among "
            f"{', '.join(sorted(counts.absent))}. Such a match is not rated.",
        )
    unrated = [bot for bot in unrated if bot not in counts.absent]
    if run.settings.has_bracket:
        unrated = [bot for bot in unrated if bot not in run.settings.house]
    if run.settings.is_league:
        needed, deals = run.settings.deals, counts.deals_of
        if unplaced := [f"{bot} ({deals[bot]:,})" for bot in run.playing if deals[bot] < needed]:
            told = f"Not placed yet, with under {counted(needed, 'deal')}: {', '.join(unplaced)}."
            cure = "One that apart leaves no rival waits for more entrants."
            yield Problem.of("ratings", told, cure=cure if run.settings.apart else "")
    elif not run.is_finished:
        done = f"{run.count():,} of {run.progress.planned:,} matches"
        yield Problem.of("unfinished", f"{{}} is not finished: it holds {done}.", folder)
    elif unrated:
        wording = "Not rated, having met none of the bots still in {}: {}."
        names, cure = ", ".join(unrated), _CURES_FOR_UNRATED.get(run.settings.format, "")
        yield Problem.of("ratings", wording, folder, Detail(names, names), cure=cure)
    if weighing.has_many_repeats:
        yield Problem.of("ratings", weighing.warning(run))
    # Finding copies takes every match, which a league's standings must not need.
    if not run.settings.is_league and (copies := copies_warning(run)):
        yield Problem.of("ratings", copies)


def no_ratings(run: Run) -> str | None:
    """What to say beside rows that are asked for of a run that rates nothing."""
    why = _WHY_NO_RATINGS.get(run.settings.kind)
    return f"The ratings and wins of {run.folder} mean nothing, since {why}." if why else None


def _check_pool(runs: Sequence[Run]) -> list[str]:
    first, warnings = runs[0], []
    for run in runs if runs[1:] else ():
        if why := _WHY_NO_RATINGS.get(run.settings.kind):
            raise InputError(f"{run.folder} cannot be pooled, since {why}. Leave it out.")
    for index, run in enumerate(runs[1:], 1):
        if run.settings.game_name != first.settings.game_name:
            raise InputError(
                f"{first.folder} is of {first.settings.game_name} and {run.folder} of "
                f"{run.settings.game_name}. Only runs of one game can be pooled."
            )
        if any(run.path.samefile(other.path) for other in runs[:index]):
            raise InputError(f"{run.folder} is named twice, and would count double. Name it once.")
        if run.settings.rules != first.settings.rules:
            warnings.append(f"{first.folder} and {run.folder} were played under different rules.")
        if any(run.settings.seed == other.settings.seed for other in runs[:index]):
            warnings.append(
                f"{run.folder} has the seed of another of these runs. Matches that they share "
                "count twice, which makes the intervals too narrow."
            )
    return warnings
