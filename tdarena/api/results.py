"""Reading a run."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tdarena.api.fields import Fields, fields_of
from tdarena.api.keywords import checked
from tdarena.config.options import Spec
from tdarena.ratings.expect import Finding
from tdarena.ratings.standings import no_ratings, read_anchor, standings_of
from tdarena.report import amendments, exports
from tdarena.report.standings import render
from tdarena.store.run import Run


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

    def standings(self, *, anchor: str | tuple[str, float] | None = None) -> list[Fields]:
        """The best first. `anchor` fixes one bot's rating: `"random=0"` or `("random", 0)`."""
        fixed = read_anchor(anchor) if isinstance(anchor, str) else anchor
        with Run(self._path) as run:
            standings = standings_of([run], fixed)
            standings.warnings += filter(None, [no_ratings(run)])
        self.warnings += [it for it in standings.warnings if it not in self.warnings]
        rows: list[Fields] = fields_of(render(standings, "json")).bots
        return rows

    def matches(self) -> Iterator[Fields]:
        """With the fields of `export --format jsonl`."""
        return self._lines(exports.match_lines)

    def steps(self) -> Iterator[Fields]:
        """With the fields of `export --format steps`."""
        return self._lines(exports.step_lines)

    def amendments(self) -> list[Fields]:
        """As in the standings' JSON, the oldest first."""
        with Run(self._path) as run:
            return [Fields(amendments.as_data(it)) for it in run.amendments()]

    def _lines(self, export: Callable[[Run], Iterator[bytes]]) -> Iterator[Fields]:
        with Run(self._path) as run:
            yield from map(fields_of, export(run))


@checked
def open_run(folder: Spec) -> RunResults:
    """A run that is finished, interrupted or still being played."""
    with Run(Path(folder)) as run:
        return RunResults(run.folder)
