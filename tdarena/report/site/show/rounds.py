"""The rounds of a knockout or a Swiss, one table at a time."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from tdarena.core.records import Round, Table, show_mean
from tdarena.formats.draws.bracket import table_sizes
from tdarena.report.site import bracket
from tdarena.report.site.frames import EncodedReplay
from tdarena.report.site.series import Series, SeriesByRound
from tdarena.report.site.show.script import Script
from tdarena.report.site.show.table import add_table

#: A screen has room for so many names one above another, in so many columns.
_LINES, _COLUMNS = 16, 4
_LEADERS = 10


def played_out(rounds: Sequence[Round], *, is_finished: bool) -> Sequence[Round]:
    """Without a last round that is still being played."""
    if is_finished or not rounds or all(it.order or it.advancing for it in rounds[-1].tables):
        return rounds
    return rounds[:-1]


class RoundScenes:
    def __init__(
        self, script: Script, series: SeriesByRound, replays: Mapping[Series, EncodedReplay]
    ) -> None:
        self._script = script
        self._series = series
        self._replays = replays

    def add_knockout(self, rounds: Sequence[Round], sides: int) -> None:
        """Each round is drawn anew by seed, so the bracket is laid out only as far as is known."""
        titles: list[str] = []
        for drawn in rounds:
            to_come = _tables_to_come(drawn, sides)
            titles[drawn.number - 1 :] = [
                _round_title(drawn.number + ahead, len(to_come) - ahead, sides)
                for ahead in range(len(to_come) + 1)
            ]
            columns = bracket.columns(rounds[: drawn.number])
            title, is_last = titles[drawn.number - 1], not to_come
            tables = sorted(drawn.tables, key=lambda table: not table.is_for_third)
            if not _fits(columns[-1]):
                self._add_in_pages(drawn, tables, title)
                continue
            # The latest that fit, with as many of those to come as there is then room for.
            shown = [at for at, column in enumerate(columns) if all(map(_fits, columns[at:]))]
            shown = shown[-max(2, _COLUMNS - len(to_come)) :]
            scene = self._script.scene(
                "bracket",
                title=title,
                round=drawn.number,
                columns=[(at + 1, titles[at], columns[at]) for at in shown],
                to_come=[*zip(titles[drawn.number :], to_come, strict=True)][
                    : _COLUMNS - len(shown)
                ],
                tables=tables,
            )
            self._add_tables(scene, drawn, tables, title.removesuffix("s"), is_last)
            if not is_last:
                self._script.step(scene, len(tables), is_landmark=True)

    def add_swiss(self, rounds: Sequence[Round], *, is_finished: bool) -> None:
        earned: defaultdict[str, list[Fraction]] = defaultdict(list)
        for drawn in rounds:
            title = f"Round {drawn.number}"
            # The leaders' table is drawn first, and shown last.
            self._add_in_pages(drawn, drawn.tables[::-1], title)
            is_by_score = False
            for series in self._series[drawn.number].values():
                is_by_score = series.measure.is_by_score
                for bot, score in series.scores(series.outcomes).items():
                    earned[bot].append(score.earned)
            if earned and not (is_finished and drawn is rounds[-1]):
                leaders = _leaders(earned, is_by_score)
                self._script.step(
                    self._script.scene("leaders", round=drawn.number, leaders=leaders)
                )

    def _add_in_pages(self, drawn: Round, tables: list[Table], title: str) -> None:
        cards = [*tables, *(Table((bot,), []) for bot in drawn.byes)]
        most = _COLUMNS * max(1, _LINES // max((len(it.bots) for it in cards), default=1))
        for start in range(0, len(cards), most):
            page = cards[start : start + most]
            own = [table for table in page if table.deals]
            scene = self._script.scene(
                "tables", title=title, round=drawn.number, cards=page, tables=own
            )
            self._add_tables(scene, drawn, own, title, is_last=False)
            self._script.step(scene, len(own), is_landmark=start + most >= len(cards))

    def _add_tables(
        self,
        scene: int,
        drawn: Round,
        tables: list[Table],
        title: str,
        is_last: bool,
    ) -> None:
        """Before each comes `scene`, whose tick is the number of tables that are over."""
        for over, table in enumerate(tables):
            self._script.step(scene, over)
            series = self._series[drawn.number][table.bots]
            add_table(
                self._script,
                series,
                self._replays.get(series),
                title="For third place" if table.is_for_third else title,
                is_final=is_last and not table.is_for_third,
            )


def _fits(column: Sequence[Table]) -> bool:
    return len(column) * max((len(table.bots) for table in column), default=0) <= _LINES


def _tables_to_come(drawn: Round, sides: int) -> list[list[int]]:
    """The sizes of the tables of each later round, as the draw alone tells them."""
    contested = (table for table in drawn.tables if not table.is_for_third)
    left, rounds = len(drawn.byes) + sum(len(table.bots) // 2 for table in contested), []
    while sizes := table_sizes(left, sides):
        rounds.append(sizes)
        left -= sum(size - size // 2 for size in sizes)
    return rounds


def _round_title(number: int, rounds_after: int, sides: int) -> str:
    titles = ["Final", "Semi-finals", "Quarter-finals"] if sides == 2 else ["Final"]
    return titles[rounds_after] if rounds_after < len(titles) else f"Round {number}"


def _leaders(earned: Mapping[str, list[Fraction]], is_by_score: bool) -> list[tuple[int, str, str]]:
    """Each with its place and its figure, by the mean from which the next round is drawn."""
    means = {bot: statistics.mean(own) for bot, own in earned.items()}
    return [
        (
            1 + sum(other > means[bot] for other in means.values()),
            bot,
            show_mean(float(means[bot]), True) if is_by_score else f"{float(means[bot]):.0%}",
        )
        for bot in sorted(means, key=lambda bot: (-means[bot], bot.casefold()))[:_LEADERS]
    ]
