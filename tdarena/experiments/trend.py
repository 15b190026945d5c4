"""A bot's strength from commit to commit, fitted to all its tests together.

Tests compare versions. Those that tests link, directly or through others, are a chain, and have
one scale. Nothing is known across the gap between two chains, so a later one is drawn from where
the trend stood before it, and is marked.

A trend is by one measure. By score, what is called `elo` here is a lead in the game's own units.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tdarena.core.settings import RateBy
from tdarena.experiments.ancestry import ancestries
from tdarena.experiments.history import Trial, TrialBot, decimals_for
from tdarena.stats.differences import Difference, Levels

#: The standard error of a result whose interval is open at both ends, and the least margin of any
#: result. Both are in units of the trend's last decimal.
_VAGUE, _LEAST_MARGIN = 1000.0, 0.1
#: The chance that a history whose versions do lie on one scale is said to disagree. It is kept low
#: since a test that stopped early overstates its result a little.
_FALSE_ALARMS = 0.001


class Point(Struct, frozen=True):
    """One commit, or one set of changes that no commit has."""

    bot: TrialBot
    #: Above the origin. The interval holds the error within its chain only.
    elo: float
    low: float
    high: float
    #: From 0, the origin's.
    chain: int
    #: Commits since the point before, if that is known, and whether the strength clearly moved.
    commits: int | None
    has_moved: bool


class Disagreement(Struct, frozen=True):
    """A test whose result the other tests rule out."""

    trial: Trial
    #: The candidate's lead over its baseline, by those others.
    implied: float


class Trend(Struct, frozen=True):
    title: str
    #: In the order of the commits, as are the `tests`, each with its candidate's point.
    points: list[Point]
    tests: list[tuple[Trial, Point | None]]
    #: The first baseline, which stands at 0.
    origin: TrialBot | None
    #: How many commits could not be put in order.
    unordered: int
    #: The latest, if there is one.
    disagreement: Disagreement | None
    rate_by: RateBy
    #: How many decimals its figures deserve.
    decimals: int


class _Sighting(NamedTuple):
    """What tells two bots of the tests apart, whatever they were called."""

    path: str | None
    commit: str | None
    dirty: bool
    kept: frozenset[tuple[str, str]]
    fingerprint: str
    proof: str | None

    @property
    def source(self) -> Hashable:
        return self.path, self.commit, self.dirty, self.kept


def trends(trials: Sequence[Trial], near: Iterable[Path] = ()) -> list[Trend]:
    """One for each bot, game, set of rules and measure. Commits are also sought `near`."""
    for folder in near:
        trials = _with_ancestry(trials, folder)
    return [_trend(title, tests) for title, tests in _series(trials).items()]


def _with_ancestry(trials: Sequence[Trial], folder: Path) -> list[Trial]:
    lacking = {it.commit for trial in trials for it in trial.bots if it.commit and it.order is None}
    # A line from before subjects were recorded has none, and that of a failed commit is shown.
    failed = (trial.candidate for trial in trials if trial.verdict == "fail")
    lacking |= {it.commit for it in failed if it.commit and not it.subject}
    found = ancestries(folder, lacking)

    def filled(bot: TrialBot) -> TrialBot:
        if bot.commit not in found:
            return bot
        if bot.order is None:
            return replace(bot, **found[bot.commit]._asdict())
        return replace(bot, subject=found[bot.commit].subject)

    return [
        replace(it, candidate=filled(it.candidate), baseline=filled(it.baseline)) for it in trials
    ]


def _series(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    grouped: defaultdict[tuple[str, str, str], list[Trial]] = defaultdict(list)
    name_at: dict[str, str] = {}
    for trial in trials:
        bot = trial.candidate.path
        if bot in (None, "."):
            # A whole repository is named after its folder, which each clone may call otherwise.
            commits = [it.commit for it in trial.bots if it.commit and it.path == bot]
            own_name = trial.candidate.name.partition("@")[0]
            bot = next((name_at[it] for it in commits if it in name_at), own_name)
            name_at |= dict.fromkeys(commits, bot)
        grouped[str(bot), trial.contest, _by_score(trial)].append(trial)
    titled: dict[str, list[Trial]] = {}
    for (bot, contest, by_score), tests in grouped.items():
        title = f"{bot} at {tests[0].game}, {tests[0].players} seats{by_score}"
        titled[f"{title}, rules {contest[:6]}" if title in titled else title] = tests
    return titled


def _by_score(trial: Trial) -> str:
    """The end of a title. A lead in score has another scale head to head, and with each field."""
    if trial.rate_by == "place":
        return ""
    return (
        f", by score against {', '.join(sorted(trial.against))}" if trial.against else ", by score"
    )


def _trend(title: str, trials: list[Trial]) -> Trend:
    bots = {_sighting(bot): bot for trial in trials for bot in trial.bots}
    ranks, version_of = _ranks(trials), _versions(trials)
    # A test that was resumed, or recorded again with its commit, is one piece of evidence.
    measured = {
        (it.seed, it.conditions, tuple(version_of[_sighting(bot)] for bot in it.bots)): it
        for it in trials
        if it.is_measured
    }
    rate_by = trials[0].rate_by
    decimals = decimals_for(trials) if rate_by == "score" else 0
    differences = [_difference(a, b, trial, decimals) for (_, _, (a, b)), trial in measured.items()]
    chain_of = _groups((it.a, it.b) for it in differences)
    own = {_sighting(it.candidate) for it in trials}
    paths = {it.path for it in own if it.path}
    own |= {it for it in bots if it.path in paths}
    line = sorted((it for it in own if version_of[it] in chain_of), key=ranks.__getitem__)
    shown_as = _shown_as(line, version_of)
    line = [it for it in line if shown_as[it] == it]
    origin, points, disagreement = None, {}, None
    if line:
        baselines = (_sighting(it.baseline) for it in trials if it.is_measured)
        first_chain = chain_of[version_of[line[0]]]
        origin = min(
            (it for it in baselines if chain_of[version_of[it]] == first_chain),
            key=ranks.__getitem__,
        )
        versions = [(bots[it], version_of[it]) for it in line]
        levels = _fit([version_of[origin], *(it for _, it in versions)], differences, chain_of)
        points = dict(
            zip(
                line, _points(versions, version_of[origin], levels, chain_of, decimals), strict=True
            )
        )
        disagreement = _disagreement(levels, list(zip(measured.values(), differences, strict=True)))
    tests = [
        (it, points[shown_as[_sighting(it.candidate)]] if it.is_measured else None)
        for it in sorted(trials, key=lambda it: ranks[_sighting(it.candidate)])
    ]
    unordered = {it.commit for it in own if it.commit and bots[it].order is None}
    first = origin and bots[origin]
    return Trend(
        title, [*points.values()], tests, first, len(unordered), disagreement, rate_by, decimals
    )


def _fit(line: list[int], differences: list[Difference], chain_of: dict[Hashable, int]) -> Levels:
    """Each chain is measured from its first version in `line`."""
    anchors: dict[int, int] = {}
    for version in (*line, *(difference.a for difference in differences)):
        anchors.setdefault(chain_of[version], version)
    steps = (pair for pair in pairwise(line) if chain_of[pair[0]] == chain_of[pair[1]])
    return Levels(differences, set(anchors.values()), steps)


def _disagreement(levels: Levels, tests: list[tuple[Trial, Difference]]) -> Disagreement | None:
    checked = [
        (trial, measured, implied)
        for trial, measured in tests
        if (implied := levels.by_the_others(measured))
    ]
    most = NormalDist().inv_cdf(1 - _FALSE_ALARMS / 2 / max(1, len(checked)))
    for trial, measured, implied in reversed(checked):
        if abs(measured.elo - implied.elo) > most * math.hypot(measured.error, implied.error):
            return Disagreement(trial, implied.elo)
    return None


def _points(
    line: list[tuple[TrialBot, int]],
    origin: int,
    levels: Levels,
    chain_of: dict[Hashable, int],
    decimals: int,
) -> list[Point]:
    # For each chain: its number, its first version, and where that stands.
    starts = {chain_of[origin]: (0, origin, 0.0)}
    points: list[Point] = []
    for (bot, version), (last_bot, last) in zip(line, [line[0], *line], strict=False):
        here = (len(starts), version, points[-1].elo if points else 0.0)
        chain, start, base = starts.setdefault(chain_of[version], here)
        _, _, above, error = levels.between(version, start)
        elo, low, high = (
            round(base + above + z * error, decimals + 2) + 0.0 for z in (0, -1.96, 1.96)
        )
        step = levels.between(version, last) if chain_of[last] == chain_of[version] else None
        commits = None
        if points and bot.depth is not None and last_bot.depth is not None:
            commits = max(0, bot.depth - last_bot.depth)
        has_moved = step is not None and abs(step.elo) > 1.96 * step.error
        points.append(Point(bot, elo, low, high, chain, commits, has_moved))
    return points


def _difference(a: int, b: int, trial: Trial, decimals: int) -> Difference:
    value, low, high = trial.lead
    lead, unit = value or 0.0, 10.0**-decimals
    margins = [abs(end - lead) for end in (low, high) if end is not None]
    error = max(*margins, _LEAST_MARGIN * unit) / 1.96 if margins else math.inf
    return Difference(a, b, lead, min(error, _VAGUE * unit))


def _sighting(bot: TrialBot) -> _Sighting:
    kept = frozenset(bot.kept.items())
    return _Sighting(bot.path, bot.commit, bot.dirty, kept, bot.fingerprint, bot.proof)


def _ranks(trials: list[Trial]) -> dict[_Sighting, tuple[float, bool, int]]:
    """Keys that sort by commit. What has no known commit stays where its first test was."""
    ranks: dict[_Sighting, tuple[float, bool, int]] = {}
    last: tuple[float, bool] = (-math.inf, False)

    def rank(bot: TrialBot, otherwise: tuple[float, bool]) -> tuple[float, bool]:
        order, dirty = otherwise if bot.order is None else (bot.order, bot.dirty)
        return ranks.setdefault(_sighting(bot), (order, dirty, len(ranks)))[:2]

    for trial in trials:
        order = trial.candidate.order
        base = rank(trial.baseline, last if order is None else min(last, (order, False)))
        last = rank(trial.candidate, max(last, base))
    return ranks


def _versions(trials: list[Trial]) -> dict[_Sighting, int]:
    """A number for each, shared by those with one content or of one commit."""
    # Where a fingerprint has clearly beaten itself, the bot is made of more than it covers.
    partial = {
        it.candidate.fingerprint
        for it in trials
        if it.candidate.fingerprint == it.baseline.fingerprint and it.is_clear
    }

    def content(it: _Sighting) -> Hashable:
        return (it.fingerprint, it.proof or it) if it.fingerprint in partial else it.fingerprint

    # A commit that was tested with several contents, as with new weights, is no one version.
    tested: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
    for trial in trials:
        ours, theirs = map(_sighting, trial.bots)
        tested[ours.source] |= {content(it) for it in (ours, theirs) if it.source == ours.source}
    sightings = list(dict.fromkeys(_sighting(bot) for trial in trials for bot in trial.bots))
    links: list[tuple[Hashable, Hashable]] = [(it, content(it)) for it in sightings]
    links += [
        (it, it.source)
        for it in sightings
        if it.commit and not it.dirty and len(tested[it.source]) < 2
    ]
    groups = _groups(links)
    return {it: groups[it] for it in sightings}


def _shown_as(
    line: list[_Sighting], version_of: dict[_Sighting, int]
) -> dict[_Sighting, _Sighting]:
    """One point a version and commit. Changes that were committed later are shown as that."""
    shown_as = {}
    later: dict[int, _Sighting] = {}
    for it in reversed(line):
        same = later.get(version_of[it])
        if not same or not (it.dirty or it.commit in (None, same.commit)):
            later[version_of[it]] = same = it
        shown_as[it] = same
    return shown_as


def _groups(links: Iterable[tuple[Hashable, Hashable]]) -> dict[Hashable, int]:
    """A number for each end of a link, shared by all that links connect."""
    neighbours = defaultdict(list)
    for a, b in links:
        neighbours[a].append(b)
        neighbours[b].append(a)
    groups: dict[Hashable, int] = {}
    for number, first in enumerate(neighbours):
        waiting = [first]
        while waiting:
            if (it := waiting.pop()) not in groups:
                groups[it] = number
                waiting += neighbours[it]
    return groups
