"""`contest similar` and `contest sources`: evidence of copying, for the organiser alone."""

import statistics
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from tdarena.api import result_types
from tdarena.api.call import Call
from tdarena.api.keywords import checked, takes
from tdarena.config.options import IsolationOption, Option, Spec
from tdarena.contest.sources import write_sources
from tdarena.report.similar import as_text
from tdarena.runner.options import MachineOptions
from tdarena.runner.watcher import Watcher
from tdarena.store.run import Run
from tdarena.support.blocking import run_blocking
from tdarena.support.text import counted, listed, one_line
from tdarena.workbench.similar import compare


@dataclass
class SimilarRequest(IsolationOption):
    run: Spec
    _: KW_ONLY
    positions: Annotated[
        int, Option("How many to ask each entrant about.", "N", Meta(ge=30, le=10_000))
    ] = 400
    top: Annotated[int, Option("How many pairs to list.", "N", Meta(ge=1))] = 20
    progress: bool | Watcher = False


@takes(SimilarRequest)
def similar(request: SimilarRequest) -> result_types.Similarity:
    """List the pairs of entrants that play alike."""
    with Call(MachineOptions(progress=request.progress)) as call:
        found = run_blocking(
            compare, Path(request.run), request.positions, request.isolation, call.watcher
        )
    agreements = [pair.agreement for pair in found.pairs]
    usual = round(statistics.median(agreements), 4) if agreements else None
    pairs = found.pairs[: request.top]
    fields = {
        "pairs": [pair._asdict() for pair in pairs],
        "usual": usual,
        "entrants": found.compared,
        "positions": found.positions,
        "left_out": [{"name": name, "reason": why} for name, why in found.left_out.items()],
    }
    text = as_text(pairs, usual, found.compared, found.left_out)
    return result_types.Similarity.told(fields, text)


@checked
def sources(run: Spec, folder: Spec) -> result_types.Sources:
    """Write each entrant's current files, in a folder each."""
    with Run(Path(run)) as opened:
        folders, missing = write_sources(opened, Path(folder))
    fields = {"folders": {name: str(path) for name, path in folders.items()}, "missing": missing}
    text = one_line(f"Wrote the files of {counted(len(folders), 'entrant')} in {folder}.")
    lacking = [f"The run holds no playing version of {listed(missing, 100)}."] if missing else []
    return result_types.Sources.told(fields, text, lacking)
