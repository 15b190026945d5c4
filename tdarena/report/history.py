"""Past tests as a table with a trend, and as JSON."""

import itertools
from collections.abc import Iterator, Sequence

from tdarena.experiments.history import Trial, TrialBot
from tdarena.experiments.setback import Setback, setback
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


def lead_name(trend: Trend) -> str:
    return "Score" if trend.rate_by == "score" else "Elo"


def trend_spec(trend: Trend) -> str:
    """The format of a point of the trend."""
    return f"+z.{max(0, trend.decimals)}f"


def lead_spec(trend: Trend) -> str:
    """The format of one test's lead."""
    return trend_spec(trend) if trend.rate_by == "score" else "+.1f"


def _amount(trend: Trend, lead: float | None) -> str:
    return f"{lead:{trend_spec(trend)}} {'in score a match' if trend.rate_by == 'score' else 'Elo'}"


def level(trend: Trend, point: Point) -> str:
    """With a ? if a gap lies between it and the first baseline."""
    return f"{point.elo:{trend_spec(trend)}}{'?' if point.chain else ''}"


def headline(trend: Trend) -> str:
    last, tests = trend.points[-1], counted(len(trend.tests), "test")
    said = f"{_amount(trend, last.elo)} on the first baseline, after {tests}"
    if trend.disagreement:
        return f"{said}, but the tests disagree."
    return f"{said}, if nothing changed where there is a gap." if last.chain else f"{said}."


def alarm(trend: Trend, since: Setback) -> str:
    """What a reader must know before the trend's figure, which may still be well above 0."""
    trial, bot = since.trial, since.trial.candidate
    commit = f'{label(bot)}, "{bot.subject}"' if bot.subject else label(bot)
    if not since.point:
        how = "did not build" if trial.reason == "build" else "faulted"
        return f"Failing since {commit}: it {how}, and no later commit has passed."
    return (
        f"Weaker since {commit}: it measured {_amount(trend, trial.lead.value)} against "
        f"{label(trial.baseline)}, and no later commit has made that good."
    )


def notes(trend: Trend) -> Iterator[str]:
    """What the figures are measured from, and what they leave unknown."""
    if trend.origin:
        yield (
            f"{lead_name(trend)} is a candidate's lead over its own baseline. Trend is its lead "
            f"over the first baseline, {label(trend.origin)}, from all the tests together."
        )
    if trend.disagreement:
        trial = trend.disagreement.trial
        yield (
            f"The tests disagree: {label(trial.candidate)} was measured at "
            f"{_amount(trend, trial.lead.value)} against {label(trial.baseline)}, where the other "
            f"tests put it at {trend.disagreement.implied:{trend_spec(trend)}}. Each version may "
            "only counter the one before, and then no trend is true. To compare versions by how "
            "they do against other bots, test with --against BOT."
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
            f"The change of {_amount(trend, new.elo - old.elo)} from {label(old.bot)} to "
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
    for trend in trends:
        name, spec = lead_name(trend), lead_spec(trend)
        headers = [
            "Date",
            "Candidate",
            "Baseline",
            "Verdict",
            name,
            "95% interval",
            "Deals",
            "Trend",
        ]
        rows = [
            (
                trial.date[:16].replace("T", " "),
                label(trial.candidate),
                label(trial.baseline),
                outcome(trial),
                format(trial.lead.value, spec) if point else "",
                interval(trial.lead.low, trial.lead.high, spec) if point else "",
                f"{trial.deals:,}",
                level(trend, point) if point else "",
            )
            for trial, point in trend.tests
        ]
        yield safe(trend.title)
        yield table(headers, rows, left={0, 1, 2, 3}, markdown=markdown)
        if since := setback(trend):
            yield safe(alarm(trend, since))
        if trend.points:
            yield safe(f"Trend: {_sparkline(trend)}  {headline(trend)}")
            yield ("\n\n" if markdown else "\n").join(map(safe, notes(trend)))


def _sparkline(trend: Trend) -> str:
    levels = [(point.chain, point.elo) for point in trend.points]
    if all(point.elo for point in trend.points):  # the first baseline is another bot
        levels.insert(0, (0, 0.0))
    levels = levels[-_MOST_BARS:]
    low, high = min(elo for _, elo in levels), max(elo for _, elo in levels)
    scale = (len(_BARS) - 1) / max(high - low, 10.0**-trend.decimals)
    return _GAP.join(
        "".join(_BARS[round((elo - low) * scale)] for _, elo in chain)
        for _, chain in itertools.groupby(levels, lambda bar: bar[0])
    )


def as_data(trials: Sequence[Trial], trends: Sequence[Trend]) -> dict[str, object]:
    def fields(trend: Trend, point: Point) -> dict[str, object]:
        in_elo, in_score = ("elo", "low", "high"), ("score", "score_low", "score_high")
        keys = in_score if trend.rate_by == "score" else in_elo
        bot = point.bot
        return {
            "name": label(bot),
            "commit": bot.commit,
            "dirty": bot.dirty,
            **dict.fromkeys(in_elo + in_score),
            **dict(zip(keys, (point.elo, point.low, point.high), strict=True)),
            "chain": point.chain,
            "commits": point.commits,
        }

    lines = [
        {
            "title": trend.title,
            "rate_by": trend.rate_by,
            "origin": trend.origin and label(trend.origin),
            "points": [fields(trend, point) for point in trend.points],
            "tests_disagree": trend.disagreement is not None,
            "weaker_since": since.trial.candidate.commit if (since := setback(trend)) else None,
        }
        for trend in trends
    ]
    return {"tests": trials, "trends": lines}
