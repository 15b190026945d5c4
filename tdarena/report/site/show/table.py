"""One table: who meets, the running score, a match, and who has won."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tdarena.core.records import Outcome, show_mean
from tdarena.report.site.frames import EncodedReplay
from tdarena.report.site.series import Series, sole_winner
from tdarena.report.site.show.script import Script

#: The score runs through a stretch of matches in at most so many ticks, each of this length.
_MOST_TICKS, _TICK_MS = 8, 600


class Line(NamedTuple):
    """One bot on the scoreboard."""

    #: What decides: its wins, or its mean.
    figure: str
    wins: int
    faults: int


class Tick(NamedTuple):
    """The scoreboard after some matches of a stage, which is 0 but for extra deals."""

    stage: int
    played: int
    lines: dict[str, Line]
    #: Of the stage's matches since the last tick, by their places in it: those that each bot won.
    newly_won: dict[str, list[int]]
    #: On the last tick of a stage that settled nothing: those who play on.
    level: Sequence[str] = ()


class Scoreboard:
    def __init__(self, series: Series) -> None:
        self._series = series
        self.ticks = [Tick(0, 0, self._lines(0, 0), {})]

    def run_on(self, stage: int, played: int) -> tuple[int, int]:
        """Gives the tick from which it ran, and that at which so many matches are played."""
        first, matches = len(self.ticks) - 1, self._series.stages[stage]
        done = self.ticks[-1].played if self.ticks[-1].stage == stage else 0
        stride = max(1, math.ceil((played - done) / _MOST_TICKS))
        for start in range(done, played, stride):
            end, newly_won = min(start + stride, played), defaultdict(list)
            for index in range(start, end):
                if winner := sole_winner(matches[index]):
                    newly_won[winner].append(index)
            self.ticks.append(Tick(stage, end, self._lines(stage, end), newly_won))
        return first, len(self.ticks) - 1

    def pause(self, level: Sequence[str] = ()) -> int:
        """Adds a tick with no more matches, for what is said of them."""
        self.ticks.append(self.ticks[-1]._replace(newly_won={}, level=level))
        return len(self.ticks) - 1

    def spans(self, bot: str) -> Iterator[tuple[Line, int, int]]:
        """Each of a bot's lines, with the first and the last tick for which it stands."""
        for line, own in itertools.groupby(enumerate(self.ticks), lambda it: it[1].lines[bot]):
            numbers = [number for number, _ in own]
            yield line, numbers[0], numbers[-1]

    def _lines(self, stage: int, played: int) -> dict[str, Line]:
        series = self._series
        stages = [*series.stages[:stage], series.stages[stage][:played]]
        matches = [outcome for own in stages for outcome in own]
        wins = Counter(map(sole_winner, matches))
        faults = Counter(it.plan.bots[fault.seat] for it in matches for fault in it.faults)
        figures = {bot: f"{wins[bot]:,}" for bot in series.table.bots}
        if not series.goes_by_wins:
            figures = dict.fromkeys(figures, "")
            for before, own in enumerate(stages):
                # Extra deals count only for those who were level, and count alone.
                for bot, score in series.scores(own).items():
                    if not before or bot in series.level_after(before):
                        figures[bot] = show_mean(float(score.mean), series.measure.is_by_score)
        return {bot: Line(figures[bot], wins[bot], faults[bot]) for bot in figures}


def add_table(
    script: Script, series: Series, replay: EncodedReplay | None, *, title: str, is_final: bool
) -> None:
    board = Scoreboard(series)
    scene = script.scene("table", title=title, series=series, board=board, is_final=is_final)
    script.step(scene)
    if replay:
        _add_match(script, scene, board, series.stages[0], replay)
    stages = series.stages if series.table.order else [[]]
    for stage, matches in enumerate(stages):
        first, _ = board.run_on(stage, len(matches))
        level = series.level_after(stage + 1) if stages[stage + 1 :] else ()
        # After a match, the room first sees the scoreboard with that match on it.
        first += bool(stage or not replay)
        script.step(scene, first, board.pause(level), tick_ms=_TICK_MS)


def _add_match(
    script: Script, scene: int, board: Scoreboard, matches: list[Outcome], replay: EncodedReplay
) -> None:
    if before := matches.index(replay.outcome):
        first, last = board.run_on(0, before)
        script.step(scene, first + 1, last, tick_ms=_TICK_MS)
    lines = [board.ticks[tick].lines for tick in board.run_on(0, before + 1)]
    title = f"Match {before + 1:,} of {len(matches):,}"
    script.step(script.scene("match", title=title, replay=replay, lines=lines))
