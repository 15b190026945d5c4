"""`standings`."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from tdarena.api import result_types
from tdarena.api.keywords import checked
from tdarena.config.options import (
    Option,
    OwnGamesOption,
    RateByOption,
    SeasonOption,
    Several,
    Spec,
    as_list,
)
from tdarena.contest.published import open_season
from tdarena.core.settings import RateBy
from tdarena.ratings.by_start import standings_by_start
from tdarena.ratings.standings import (
    Anchor,
    Standings,
    no_ratings,
    read_anchor,
    standings_of,
    standings_of_file,
)
from tdarena.report import self_play
from tdarena.report.standings import as_data, render
from tdarena.store.database import FILE
from tdarena.store.run import Run, is_results_zip
from tdarena.support.errors import InputError


@checked
def standings(
    *sources: Spec,
    anchor: Annotated[
        str | tuple[str, float] | None, Option("Fix one bot's rating.", "BOT=ELO")
    ] = None,
    column: Annotated[
        Several | Mapping[str, str], Option("Say which column of a file is which.", "ROLE=HEADER")
    ] = (),
    versus: Annotated[bool, Option("Add the head-to-head table.")] = False,
    by: Annotated[
        Literal["start"] | None, Option("Add the results at each start of the book.")
    ] = None,
    rate_by: RateByOption = None,
    season: SeasonOption = None,
    game: OwnGamesOption = (),
) -> result_types.Standings:
    """Rate a run, several runs of one game, or a results file."""
    rated = rate(sources, anchor, column, rate_by, season, by, game)
    text = render(rated, "table", versus=versus)
    conclusion = result_types.Standings.told(as_data(rated, versus), text, rated.warnings)
    if rated.reading:
        conclusion["reading"] = rated.reading
    return conclusion


def rate(
    named: Sequence[Spec],
    anchor: str | Anchor = None,
    column: Several | Mapping[str, str] = (),
    rate_by: RateBy | None = None,
    season: int | None = None,
    by: Literal["start"] | None = None,
    game: Several = (),
) -> Standings:
    if not named or not all(isinstance(source, str | os.PathLike) for source in named):
        raise InputError('Name runs or a results file, each apart: standings("a", "b").')
    sources, columns = list(map(Path, named)), _columns(column)
    anchor = read_anchor(anchor) if isinstance(anchor, str) else anchor
    if files := list(filter(is_results_file, sources)):
        if len(sources) > 1:
            raise InputError(
                f"{files[0]}: a results file is rated alone. Name only runs, or only it."
            )
        if by:
            raise InputError("--by start is for a run with a book, and not a file. Leave it out.")
        if game:
            raise InputError("--game is for a results.zip, and not for this file. Leave it out.")
        if season:
            raise InputError("--season is for a league, and not a results file. Leave it out.")
        return standings_of_file(files[0], anchor, columns, rate_by)
    if columns:
        raise InputError("--column is for a results file, and a run has no columns. Leave it out.")
    with contextlib.ExitStack() as stack:
        runs = [
            stack.enter_context(open_season(folder, season, as_list(game))) for folder in sources
        ]
        rated = standings_of(runs, anchor, rate_by=rate_by)
        rated.warnings += filter(None, map(no_ratings, runs))
        if by:
            bots = [row.name for row in rated.rows]
            rated.by_start = standings_by_start(runs, bots, rated.measure)
    return rated


def summary_in_place_of_ratings(sources: Sequence[Path], rate_by: RateBy | None) -> str | None:
    """Of a run in which a bot met only itself."""
    if len(sources) > 1 or is_results_file(sources[0]) or is_results_zip(sources[0]):
        return None
    with Run(sources[0]) as run:
        if run.settings.kind == "self-play" and run.is_finished:
            return self_play.summary(run)
        if run.settings.kind != "tune":
            return None
        from tdarena.experiments.tuning import stored_tuning
        from tdarena.report.tuning import as_text

        ending = "" if run.is_finished else "The run is not finished, so all this may change."
        return as_text(stored_tuning(run, rate_by), run.folder, ending)


def _columns(given: Several | Mapping[str, str]) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    columns = {}
    for role, equals, header in (pair.partition("=") for pair in as_list(given)):
        if not equals or role in columns:
            raise InputError("--column: write ROLE=HEADER, such as bot=player, once for each role.")
        columns[role] = header
    return columns


def is_results_file(path: Path) -> bool:
    is_file = path.exists() or path.suffix in (".csv", ".pgn", ".jsonl")
    return is_file and path.name != FILE and not (path.is_dir() or is_results_zip(path))
