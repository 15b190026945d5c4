"""Playing on a contest's terms away from the contest, as `--for FILE` does."""

import os
from pathlib import Path

from msgspec.structs import replace

from tdarena.config.adjudicating import adjudicating, table_of
from tdarena.config.file import read_contest
from tdarena.config.options import GameOptions, flag
from tdarena.config.tournament import Tournament
from tdarena.core.adjudication import as_table
from tdarena.core.settings import RateBy
from tdarena.formats.round_robin import RoundRobin


def match_for(file: Path, options: GameOptions, rate_by: RateBy | None, deals: int) -> Tournament:
    """A round robin with no entrants yet. The `options` that are given come before the file."""
    contest = as_offered_here(read_contest(file, options)[0])
    settings = contest.settings
    settings = replace(
        settings,
        format=RoundRobin.format,
        options={},
        deals=deals,
        opening=settings.opening if options.opening is None else options.opening,
        rate_by=rate_by or settings.rate_by,
    )
    settings = adjudicating(settings, as_table(settings.adjudicate) | table_of(options), flag)
    if options.seed is not None:
        settings = replace(settings, seed=options.seed, secret=False)
    return replace(contest, settings=settings, names_measure=True)


def as_offered_here(contest: Tournament) -> Tournament:
    """Without the folders that the organiser offers and this machine lacks."""
    present = tuple(filter(os.path.exists, contest.sandbox.read))
    warnings = contest.warnings + tuple(
        f"The contest offers its bots {os.path.basename(folder)}, which is not here. If yours "
        "needs it, give the path of your own copy under [sandbox] read."
        for folder in contest.sandbox.read
        if folder not in present
    )
    return replace(contest, sandbox=replace(contest.sandbox, read=present), warnings=warnings)
