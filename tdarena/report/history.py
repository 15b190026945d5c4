"""Past tests as a table with a trend, and as JSON."""

import itertools
from collections.abc import Iterator, Sequence

from tdarena.experiments.history import Trial, TrialBot
from tdarena.experiments.trend import Point, Trend
from tdarena.report.tables import markdown_text, table
from tdarena.support.text import counted, interval, one_line

_BARS = "▁▂▃▄▅▆▇█"
_GAP = "┆"
_MOST_BARS = 60
#: Of each kind of note, only the latest are shown.
_MOST_NOTES = 3


def label(bot: TrialBot) -> str:
    """Its commit if it has one, with a + for changes that the commit lacks."""
    if not bot.commit:
        return bot.name
    return f"{bot.name.partition('@')[0]}@{bot.commit[:7]}{'+' if bot.dirty else ''}"


def outcome(trial: Trial) -> str:
    if trial.reason in ("faults", "build"):
        return f"{trial.verdict} ({trial.reason})"
    return f"{trial.verdict} (rivals)" if trial.against else trial.verdict


def level(point: Point) -> str:
    """With a ? if a gap lies between it and the first baseline."""
    return f"{round(point.elo):+d}{'?' if point.chain else ''}"


def headline(trend: Trend) -> str:
    last, tests = trend.points[-1], counted(len(trend.tests), "test")
    said = f"{round(last.elo):+d} Elo on the first baseline, after {tests}"
    if trend.disagreement:
        return f"{said}, but the tests disagree."
    return f"{said}, if nothing changed where there is a gap." if last.chain else f"{said}."


def notes(trend: Trend) -> Iterator[str]:
    """What the figures are measured from, and what they leave unknown."""
    if trend.origin:
        yield (
            "Elo is a candidate's lead over its own baseline. Trend is its lead over the first "
            f"baseline, {label(trend.origin)}, from all the tests together."
        )
    if trend.disagreement:
        trial = trend.disagreement.trial
        yield (
            f"The tests disagree: {label(trial.candidate)} was measured at {trial.elo:+.0f} Elo "
            f"against {label(trial.baseline)}, where the other tests put it at "
            f"{trend.disagreement.implied:+.0f}. Each version may only counter the one before, and "
            "then no trend is true. To compare versions by how they do against other bots, test "
            "with --against BOT."
        )
    steps = list(itertools.pairwise(trend.points))
    gaps = [(old, new) for old, new in steps if old.chain != new.chain]
    for old, new in gaps[-_MOST_NOTES:]:
        yield (
            f"Gap: no test links {label(new.bot)} to {label(old.bot)}. "
            "Test one against the other to close it."
        )
    if len(gaps) > _MOST_NOTES:
        yield f"There are {len(gaps):,} gaps in all."
    leaps = [(old, new) for old, new in steps if new.has_moved and (new.commits or 0) > 1]
    for old, new in leaps[-_MOST_NOTES:]:
        yield (
            f"The change of {new.elo - old.elo:+.0f} Elo from {label(old.bot)} to "
            f"{label(new.bot)} spans {new.commits:,} commits. Its cause lies somewhere among "
            "them."
        )
    if trend.unordered:
        yield (
            f"The order of {counted(trend.unordered, 'commit')} is not known here, so that of the "
            "tests is used. To know it, run this in a repository that has every commit."
        )


def render(trends: Sequence[Trend], *, markdown: bool) -> Iterator[str]:
    safe = markdown_text if markdown else one_line
    headers = ["Date", "Candidate", "Baseline", "Verdict", "Elo", "95% interval", "Deals", "Trend"]
    for trend in trends:
        rows = [
            (
                trial.date[:16].replace("T", " "),
                label(trial.candidate),
                label(trial.baseline),
                outcome(trial),
                f"{trial.elo:+.1f}" if point else "",
                interval(trial.low, trial.high, "+.1f") if point else "",
                f"{trial.deals:,}",
                level(point) if point else "",
            )
            for trial, point in trend.tests
        ]
        yield safe(trend.title)
        yield table(headers, rows, left={0, 1, 2, 3}, markdown=markdown)
        if trend.points:
            yield safe(f"Trend: {_sparkline(trend)}  {headline(trend)}")
            yield ("\n\n" if markdown else "\n").join(map(safe, notes(trend)))


def _sparkline(trend: Trend) -> str:
    levels = [(point.chain, point.elo) for point in trend.points]
    if all(point.elo for point in trend.points):  # the first baseline is another bot
        levels.insert(0, (0, 0.0))
    levels = levels[-_MOST_BARS:]
    low, high = min(elo for _, elo in levels), max(elo for _, elo in levels)
    scale = (len(_BARS) - 1) / max(high - low, 1)
    return _GAP.join(
        "".join(_BARS[round((elo - low) * scale)] for _, elo in chain)
        for _, chain in itertools.groupby(levels, lambda bar: bar[0])
    )


def as_data(trials: Sequence[Trial], trends: Sequence[Trend]) -> dict[str, object]:
    def fields(point: Point) -> dict[str, object]:
        data = {key: getattr(point, key) for key in ("elo", "low", "high", "chain", "commits")}
        bot = point.bot
        return {"name": label(bot), "commit": bot.commit, "dirty": bot.dirty} | data

    lines = [
        {
            "title": trend.title,
            "origin": trend.origin and label(trend.origin),
            "points": list(map(fields, trend.points)),
            "tests_disagree": trend.disagreement is not None,
        }
        for trend in trends
    ]
    return {"tests": trials, "trends": lines}
