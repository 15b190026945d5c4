"""Reading a run."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from tdarena.api.keywords import checked
from tdarena.api.result_types import Amendment, Match, Standing, Step
from tdarena.config.options import Spec
from tdarena.core.settings import RateBy
from tdarena.ratings.expect import Finding
from tdarena.ratings.standings import no_ratings, read_anchor, standings_of
from tdarena.report import amendments, exports
from tdarena.report.standings import as_data
from tdarena.store.run import Run
from tdarena.support.errors import InputError


class RunResults:
    """A run's folder. It holds nothing open: each method reads the run as it then stands."""

    def __init__(
        self, folder: Path, warnings: Sequence[str] = (), findings: Sequence[Finding] = ()
    ) -> None:
        self.folder = folder
        #: What the command would have warned of, as it played and in `standings`.
        self.warnings = list(warnings)
        #: What `[expect]` came to, each with a `verdict` and a `sentence`.
        self.findings = list(findings)
        self._path = folder.absolute()

    def __repr__(self) -> str:
        return f"RunResults({str(self.folder)!r})"

    def __fspath__(self) -> str:
        return str(self.folder)

    def standings(
        self, *, anchor: str | tuple[str, float] | None = None, rate_by: RateBy | None = None
    ) -> list[Standing]:
        """The best first. `anchor` fixes one bot's rating: `"random=0"` or `("random", 0)`."""
        if rate_by not in (None, *get_args(RateBy)):
            raise InputError('rate_by must be "place" or "score".')
        fixed = read_anchor(anchor) if isinstance(anchor, str) else anchor
        with Run(self._path) as run:
            standings = standings_of([run], fixed, rate_by=rate_by)
            standings.warnings += filter(None, [no_ratings(run)])
        self.warnings += [warning for warning in standings.warnings if warning not in self.warnings]
        return [Standing.of(row) for row in as_data(standings, versus=False)["bots"]]

    def matches(self) -> Iterator[Match]:
        """With the fields of `export --format jsonl`."""
        with Run(self._path) as run:
            yield from map(Match.of, exports.matches(run))

    def steps(self) -> Iterator[Step]:
        """With the fields of `export --format steps`."""
        with Run(self._path) as run:
            yield from map(Step.of, exports.steps(run))

    def amendments(self) -> list[Amendment]:
        """As in the standings' JSON, the oldest first."""
        with Run(self._path) as run:
            return list(map(Amendment.of, map(amendments.as_data, run.amendments())))


@checked
def open_run(folder: Spec) -> RunResults:
    """A run that is finished, interrupted or still being played."""
    with Run(Path(folder)) as run:
        return RunResults(run.folder)
