"""The one match of `play`, in which a person has a seat."""

from collections.abc import Sequence

from tdarena.core.records import Round
from tdarena.formats.planner import Deal, Field, Options, Schedule, Scheduled

#: The person's name in the run.
YOU = "you"


class PersonOptions(Options, frozen=True):
    seat: int = 0


class PersonMatch(Scheduled[PersonOptions]):
    """If there are more seats than bots, the bots take them in turn."""

    format = "play"
    options_type = PersonOptions

    def schedule(self) -> Schedule:
        bots, seats = self.field.bots, sum(map(len, self.field.teams))
        lineup = [bots[index % len(bots)] for index in range(seats - 1)]
        lineup.insert(self.options.seat, YOU)
        yield Deal(0, 1, [tuple(lineup)])

    @classmethod
    def count(cls, field: Field, options: PersonOptions, drawn: Sequence[Round]) -> int:
        return 1
