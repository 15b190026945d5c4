"""`report`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from tdarena.config.options import refuse_unknown, take
from tdarena.store.run import Run
from tdarena.support.errors import InputError, MachineError


class _ReportOptions(Struct):
    out: str | None = None
    private: str | None = None
    replays: Annotated[int, Meta(ge=0, le=10**9)] | None = None
    logs: bool = False


class Report(NamedTuple):
    #: The site's first page, if one was written.
    page: Path | None
    #: Each entrant's private folder, by its name.
    folders: dict[str, Path]
    warnings: list[str]


def report(run: str | os.PathLike[str], **options: Any) -> Report:
    """Write a run's site, its private folders, or both. The keywords are those of the command."""
    from tdarena.report.private.entrants import write_private
    from tdarena.report.private.folders import check_apart

    refuse_unknown(options, _ReportOptions)
    own = take(_ReportOptions, options)
    if own.private == "":
        raise InputError("--private needs the name of a folder.")
    warnings: list[str] = []
    index, folders = None, {}
    try:
        with Run(Path(run)) as opened:
            private = Path(own.private) if own.private else None
            site = Path(own.out) if own.out else None if private else opened.folder / "report"
            if own.logs and not site:
                raise InputError("--logs is for the site. Add --out DIR, or leave it out.")
            check_apart(site, private)
            if site:
                index = _write_site(opened, site, own, warnings.append)
            if private:
                folders = write_private(opened, private, most=own.replays, warn=warnings.append)
    except OSError as error:
        raise MachineError.of(error) from error
    return Report(index, folders, warnings)


def warn_if_published(run: Path, site: Path, warn: Callable[[str], None]) -> None:
    if run.resolve().is_relative_to(site.resolve()):
        warn(
            f"Do not publish {site}: it holds the run's own files, with the seed and the bots' "
            "sources. Write the site to a folder of its own."
        )


def _write_site(run: Run, out: Path, options: _ReportOptions, warn: Callable[[str], None]) -> Path:
    from tdarena.report.site.run import SiteWriter
    from tdarena.report.site.tuning import write_tuning

    warn_if_published(run.folder, out, warn)
    if run.settings.kind == "tune":
        return write_tuning(run, out)
    return SiteWriter(out, replays=options.replays, logs=options.logs, warn=warn).write(run)
