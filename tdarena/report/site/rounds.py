"""How the tables of a Swiss or a knockout went, match by match."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from tdarena.core.records import Round, Table
from tdarena.store.run import Run


@dataclass(slots=True)
class TableWins:
    table: Table
    matches: int = 0
    #: For each bot, the matches in which no other placed as well. Those with no fault come first.
    won: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    @property
    def drawn(self) -> int:
        return self.matches - sum(map(len, self.won.values()))

    @property
    def leaders_wins(self) -> list[int]:
        return self.won[self.table.order[0]] if self.table.order else []

    def example(self, replays: Container[int]) -> int | None:
        """A match that has a replay, and that the table's best bot won."""
        return next((number for number in self.leaders_wins if number in replays), None)


def count_wins(run: Run, rounds: Sequence[Round]) -> dict[int, dict[tuple[str, ...], TableWins]]:
    """By each round's number, and then by each table's bots."""
    counted = {}
    for drawn in rounds:
        tables = counted[drawn.number] = {table.bots: TableWins(table) for table in drawn.tables}
        table_of = {bot: wins for bots, wins in tables.items() for bot in bots}
        for outcome in sorted(run.outcomes(drawn.number), key=lambda match: bool(match.faults)):
            bots = outcome.plan.bots
            if wins := table_of.get(bots[0]):
                wins.matches += 1
                first = {bot for bot, place in zip(bots, outcome.places, strict=True) if place == 1}
                if len(first) == 1:
                    wins.won[first.pop()].append(outcome.plan.number)
    return counted
