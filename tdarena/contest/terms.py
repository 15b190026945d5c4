"""The options of `run` that only a league has."""

import time
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from tdarena.config.options import Option, Spec, flag
from tdarena.support.errors import InputError
from tdarena.support.times import read_time


@dataclass(kw_only=True)
class LeagueTerms:
    max_matches: Annotated[
        int | None, Option("League: once all are placed, play N more.", "N", Meta(ge=0, le=10**12))
    ] = None
    max_minutes: Annotated[
        float | None, Option("League: play on, or watch, for so long.", "N", Meta(ge=0, le=10**7))
    ] = None
    until: Annotated[
        str | datetime | None,
        Option("League: the same, until a time such as 2027-01-15T23:59:00+01:00.", "TIME"),
    ] = None
    watch: Annotated[bool, Option("League: take changes in until stopped.")] = False
    report: Annotated[Spec | None, Option("League: keep a site fresh.", "DIR")] = None
    private: Annotated[
        Spec | None, Option("League: keep a private folder for each entrant fresh.", "DIR")
    ] = None
    close: Annotated[bool, Option("League: end it, and make its seed known.")] = False

    def check(self) -> None:
        if self.until is not None:
            read_time(self.until, "--until")
        if self.watch and self.close:
            raise InputError("--watch goes on until it is stopped. Use --close afterwards.")
        if self.watch and self.max_matches:
            raise InputError(
                "--watch plays until the podium is settled. Leave --max-matches out, or bound it "
                "with --max-minutes."
            )

    @property
    def plays_on(self) -> bool:
        return bool(self.max_matches or self.seconds_left or self.watch)

    @property
    def seconds_left(self) -> float | None:
        """How long to play on or watch from now, or None if no time is set. The sooner holds."""
        spans = [] if self.max_minutes is None else [60 * self.max_minutes]
        if self.until is not None:
            spans.append(max(0, read_time(self.until, "--until") - time.time()))
        return min(spans, default=None)

    def refuse(self, file: Path) -> None:
        """For a file that is no league."""
        for key in (field.name for field in fields(LeagueTerms)):
            if (value := getattr(self, key)) is not None and value is not False:
                raise InputError(
                    f'{flag(key)} is for format = "league". Set that in {file}, or leave it out.'
                )
