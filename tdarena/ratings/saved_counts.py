"""A league's counts, kept beside its store so that its standings need read only the new matches.

The file only saves time. One that is missing, damaged or out of date is passed over.
"""

import contextlib
from hashlib import blake2b
from pathlib import Path
from typing import Any

import msgspec

import tdarena
from tdarena.core.measure import Measure
from tdarena.ratings.counts import Counts
from tdarena.ratings.evidence import IntColumn
from tdarena.ratings.measures import measure_of
from tdarena.stats.results import Results
from tdarena.stats.score_sheet import ScoreSheet
from tdarena.store.run import Run
from tdarena.support.files import replacing

FILE = "counts.cache"
#: So many matches are read in less time than the standings take to start.
MOST_BEHIND = 20_000
_DIGEST_BYTES = 16


def counts_of(run: Run, measure: Measure, earlier: Counts | None = None) -> Counts:
    """Of all its matches. `earlier` counts are brought up to date, if they can be."""
    counts = earlier if earlier and earlier.serves(run, measure) else _load(run, measure)
    counts.read(run)
    return counts


def save_counts(folder: Path) -> None:
    """Bring the file up to date, if it is far behind. Only the league's runner does."""
    with Run(folder) as run:
        counts = _load(run, measure_of([run]))
        if run.count() - counts.cursor.matches < MOST_BEHIND:
            return
        counts.read(run)
    data = msgspec.msgpack.encode(counts, enc_hook=_encode)
    with contextlib.suppress(OSError), replacing(folder / FILE, sole_writer=True) as partial:
        partial.write_bytes(_digest(data) + data)


def _load(run: Run, measure: Measure) -> Counts:
    if run.settings.is_league:
        with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
            whole = memoryview((run.folder / FILE).read_bytes())
            if whole[:_DIGEST_BYTES] == _digest(data := whole[_DIGEST_BYTES:]):
                counts = msgspec.msgpack.decode(data, type=Counts, dec_hook=_decode)
                if counts.serves(run, measure):
                    return counts
    return Counts.by(measure)


def _digest(data: bytes | memoryview) -> bytes:
    """Another version of tdarena may count differently."""
    return blake2b(data, digest_size=_DIGEST_BYTES, key=tdarena.__version__.encode()).digest()


def _encode(value: Results | ScoreSheet | IntColumn) -> bytes:
    return value.tobytes()


def _decode(kind: type, data: bytes) -> Any:
    if kind is IntColumn:
        return IntColumn(data)
    return Results.frombytes(data) if kind is Results else ScoreSheet.frombytes(data)
