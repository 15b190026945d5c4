"""`history`."""

from pathlib import Path
from typing import Annotated

from tdarena.api.keywords import checked
from tdarena.api.result_types import History
from tdarena.config.options import Option, Spec
from tdarena.experiments.history import read_history
from tdarena.experiments.requests import HISTORY, HistoryFile
from tdarena.experiments.trend import trends
from tdarena.report.history import as_data, render


@checked
def history(
    *,
    history: HistoryFile = HISTORY,
    html: Annotated[Spec | None, Option("Also plot it, as a web page.", "DIR")] = None,
) -> History:
    """The past tests, and the trend."""
    file = Path(history)
    trials = read_history(file)
    lines = trends(trials, near=(Path.cwd(), file.parent))
    nothing = f'No tests are recorded in {file} yet. "tdarena regress" adds them.'
    found = History.told(
        as_data(trials, lines), "\n\n".join(render(lines, markdown=False)) or nothing
    )
    found.markdown = "\n\n".join(render(lines, markdown=True)) or nothing
    if html is not None:
        from tdarena.report.site.history import write_history

        found.page = write_history(lines, Path(html))
    return found
