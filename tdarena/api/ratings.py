"""`standings`."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from tdarena.api.fields import Conclusion
from tdarena.ratings.standings import (
    Anchor,
    Standings,
    no_ratings,
    read_anchor,
    standings_of,
    standings_of_file,
)
from tdarena.report.standings import render
from tdarena.store.database import FILE
from tdarena.store.run import Run
from tdarena.support.errors import InputError


def standings(
    *sources: str | os.PathLike[str],
    anchor: str | tuple[str, float] | None = None,
    column: Mapping[str, str] | None = None,
    versus: bool = False,
) -> Conclusion:
    """Rate a run, several runs of one game, or a results file. `column` maps roles to headers."""
    if not sources or not all(isinstance(it, str | os.PathLike) for it in sources):
        raise InputError('Name runs or a results file, each apart: standings("a", "b").')
    if not isinstance(column or {}, Mapping):
        raise InputError('column maps each role to its header, such as {"bot": "player"}.')
    fixed = read_anchor(anchor) if isinstance(anchor, str) else anchor
    rated = rate([Path(it) for it in sources], fixed, dict(column or {}))
    as_json, as_text = (render(rated, format, versus=versus) for format in ("json", "table"))
    conclusion = Conclusion.of(as_json, as_text, rated.warnings)
    if rated.reading:
        conclusion["reading"] = rated.reading
    return conclusion


def rate(sources: Sequence[Path], anchor: Anchor, columns: dict[str, str]) -> Standings:
    if files := list(filter(is_results_file, sources)):
        if len(sources) > 1:
            raise InputError(
                f"{files[0]}: a results file is rated alone. Name only runs, or only it."
            )
        return standings_of_file(files[0], anchor, columns)
    if columns:
        raise InputError("--column is for a results file, and a run has no columns. Leave it out.")
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(Run(folder)) for folder in sources]
        rated = standings_of(runs, anchor)
        rated.warnings += filter(None, map(no_ratings, runs))
    return rated


def is_results_file(path: Path) -> bool:
    is_file = path.exists() or path.suffix in (".csv", ".pgn")
    return is_file and path.name != FILE and not path.is_dir()
