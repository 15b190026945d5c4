"""One bot in every seat, for training data. A second rotation would only copy the first."""

from collections.abc import Sequence

from msgspec.structs import replace

from tdarena.planners.planner import Deal, Field, Options, Schedule, Scheduled
from tdarena.records import Round
from tdarena.settings import Settings


class SelfPlay(Scheduled[Options]):
    format = "self-play"
    is_for_files = False

    def schedule(self) -> Schedule:
        lineup = self.field.bots * sum(map(len, self.field.teams))
        return (Deal(0, number, [lineup]) for number in range(1, self.field.deals + 1))

    @classmethod
    def count(cls, field: Field, options: Options, drawn: Sequence[Round]) -> int:
        return field.deals

    @classmethod
    def command(cls, options: Options, deals: int) -> list[str]:
        return ["tdarena match GAME BOT", f"--deals {deals}"]

    @classmethod
    def lacking(cls, field: Field, options: Options) -> str | None:
        return None


def for_self_play(settings: Settings, opening: int | None) -> Settings:
    """With no chance and no opening, a bot without dice would play one match over and over."""
    if opening is None and not settings.has_chance:
        opening = 2 * settings.players
    return replace(settings, format=SelfPlay.format, opening=opening or 0)
