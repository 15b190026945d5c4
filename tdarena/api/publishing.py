"""`report`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta

from tdarena.api.keywords import checked
from tdarena.config.options import Option, RateByOption, SeasonOption, Spec
from tdarena.report.private.entrants import write_private
from tdarena.report.private.folders import check_apart
from tdarena.report.site.run import SiteWriter
from tdarena.report.site.show.page import SHOW_PAGE
from tdarena.report.site.tuning import write_tuning
from tdarena.store.run import Run
from tdarena.support.errors import InputError


class Report(NamedTuple):
    #: The site's first page, if one was written.
    page: Path | None
    #: Each entrant's private folder, by its name.
    folders: dict[str, Path]
    warnings: list[str]

    @property
    def show(self) -> Path | None:
        """The show's page, which a knockout, a Swiss and a closed league have."""
        path = self.page and self.page.with_name(SHOW_PAGE)
        return path if path and path.is_file() else None


@checked
def report(
    run: Spec,
    *,
    out: Annotated[Spec | None, Option("[default: RUN/report]", "DIR")] = None,
    replays: Annotated[
        int | None,
        Option(
            "Matches to include, faults and finals first.  [default: 500, or fewer if they are "
            "long]",
            "N",
            Meta(ge=0, le=10**9),
        ),
    ] = None,
    logs: Annotated[bool, Option("Also publish what the bots wrote to their logs.")] = False,
    private: Annotated[
        Spec | None,
        Option(
            "Write a folder to send to each entrant, with its 10 worst matches, or --replays. "
            "There is then no site, unless --out is given too.",
            "DIR",
        ),
    ] = None,
    rate_by: RateByOption = None,
    season: SeasonOption = None,
) -> Report:
    """Write a run's site, its private folders, or both."""
    if private == "":
        raise InputError("--private needs the name of a folder.")
    warnings: list[str] = []
    index, folders = None, {}
    with Run(Path(run), season) as opened:
        usual = opened.folder / (f"report-{season}" if opened.is_past_season else "report")
        site = Path(out) if out is not None else None if private else usual
        if logs and not site:
            raise InputError("--logs is for the site. Add --out DIR, or leave it out.")
        check_apart(site, Path(private) if private else None)
        if site:
            _warn_if_published(opened.folder, site, warnings.append)
            if opened.settings.kind == "tune":
                index = write_tuning(opened, site, rate_by)
            else:
                writer = SiteWriter(
                    site, replays=replays, logs=logs, warn=warnings.append, rate_by=rate_by
                )
                index = writer.write(opened)
        if private:
            folders = write_private(
                opened, Path(private), most=replays, warn=warnings.append, rate_by=rate_by
            )
    return Report(index, folders, warnings)


def live_publishers(
    run: Path, site: Spec | None, private: Spec | None, warn: Callable[[str], None]
) -> tuple[Callable[[], Path] | None, Callable[[], Path] | None]:
    """What keeps a league's site fresh, and what its private folders."""
    if private == "":
        raise InputError("--private needs the name of a folder.")
    pages, folders = (None if it is None else Path(it) for it in (site, private))
    check_apart(pages, folders)
    return (
        _site_publisher(run, pages, warn) if pages else None,
        _private_publisher(run, folders, warn) if folders else None,
    )


def _site_publisher(run: Path, site: Path, warn: Callable[[str], None]) -> Callable[[], Path]:
    _warn_if_published(run, site, warn)
    writer = SiteWriter(site, replays=None, logs=False, warn=warn)

    def publish() -> Path:
        with Run(run) as opened:
            return writer.write(opened)

    return publish


def _private_publisher(run: Path, out: Path, warn: Callable[[str], None]) -> Callable[[], Path]:
    def publish() -> Path:
        with Run(run) as opened:
            write_private(opened, out, most=None, warn=warn)
        return out

    return publish


def _warn_if_published(run: Path, site: Path, warn: Callable[[str], None]) -> None:
    if run.resolve().is_relative_to(site.resolve()):
        warn(
            f"Do not publish {site}: it holds the run's own files, with the seed and the bots' "
            "sources. Write the site to a folder of its own."
        )
