"""Writing the entrants' folders, in place of the files that we wrote last and of no other."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tdarena.report.staging import staging_in
from tdarena.support.errors import InputError
from tdarena.versions.sources import SITE_MARK

#: Lists the files that we wrote.
LIST = ".tdarena-private.json"


def check_apart(site: Path | None, private: Path | None) -> None:
    """Refuse to write either where private folders would be uploaded with a site."""
    if private:
        for above in (private.resolve(), *private.resolve().parents):
            if os.path.exists(above / SITE_MARK) or (site and above == site.resolve()):
                raise InputError(
                    f"{private} is within the site in {above}, and would be published with it. "
                    "Name a folder elsewhere for --private."
                )
    for found in (*site.glob(LIST), *site.glob(f"*/{LIST}")) if site else ():
        raise InputError(
            f"{found.parent} holds the entrants' private folders, which would be published with "
            "the site. Move them, or name another folder for the site."
        )


@contextlib.contextmanager
def replacing_folders(out: Path) -> Iterator[Path]:
    """A place to write folders, whose files are moved into `out` once all are whole."""
    with staging_in(
        out, lambda why: f"{out} cannot be written ({why}). Name another folder for --private."
    ) as staging:
        yield staging
        _move_in(staging, out)


def _move_in(staging: Path, out: Path) -> None:
    new = {path.relative_to(staging) for path in staging.rglob("*") if path.is_file()}
    ours = _ours(out)
    # One that we did not make may be the entry itself, which our files would change.
    for own in sorted({it.parts[0] for it in new} - {it.parts[0] for it in ours}):
        if os.path.lexists(out / own):
            raise _in_the_way(out / own)
    for name in sorted(new - ours):
        blocked = (
            it for it in name.parents if os.path.lexists(out / it) and not (out / it).is_dir()
        )
        if in_way := name if os.path.lexists(out / name) else next(blocked, None):
            raise _in_the_way(out / in_way)
    # Both are listed first, so that an interruption leaves no file of ours looking foreign.
    _write_list(staging, out, ours | new)
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(out / name)
    for name in ours - new:
        (out / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # it is not empty
            for folder in name.parents[:-1]:
                (out / folder).rmdir()
    _write_list(staging, out, new)


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path} was not written by tdarena, and is in the way. Move it, or name another folder "
        "for --private."
    )


def _ours(out: Path) -> set[Path]:
    try:
        listed = map(Path, msgspec.json.decode((out / LIST).read_bytes(), type=list[str]))
    except (FileNotFoundError, ValueError):
        return set()
    return {
        name for name in listed if name.parts and not name.is_absolute() and ".." not in name.parts
    }


def _write_list(staging: Path, out: Path, names: set[Path]) -> None:
    (staging / LIST).write_bytes(msgspec.json.encode(sorted(map(str, names))))
    (staging / LIST).replace(out / LIST)
