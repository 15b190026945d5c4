"""The options of `run` that only a league has."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from tdarena.config.options import flag
from tdarena.support.errors import InputError


class LeagueTerms(Struct):
    max_matches: Annotated[int, Meta(ge=0, le=10**12)] | None = None
    max_minutes: Annotated[float, Meta(ge=0, le=10**7)] | None = None
    watch: bool = False
    report: str | None = None
    close: bool = False

    def __post_init__(self) -> None:
        if self.watch and self.close:
            raise InputError("--watch goes on until it is stopped. Use --close afterwards.")
        if self.watch and self.max_matches:
            raise InputError(
                "--watch plays until the podium is settled. Leave --max-matches out, or bound it "
                "with --max-minutes."
            )

    @property
    def plays_on(self) -> bool:
        return bool(self.max_matches or self.max_minutes or self.watch)

    def refuse(self, file: Path) -> None:
        """For a file that is no league."""
        for key in self.__struct_fields__:
            if (value := getattr(self, key)) is not None and value is not False:
                raise InputError(
                    f'{flag(key)} is for format = "league". Set that in {file}, or leave it out.'
                )
