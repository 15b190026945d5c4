"""Keeping the entrants' private folders out of a site."""

import os
from pathlib import Path

from tdarena.report.publisher import PRIVATE_MARK
from tdarena.support.errors import InputError
from tdarena.versions.sources import SITE_MARK


def check_apart(site: Path | None, private: Path | None) -> None:
    """Refuse to write either where private folders would be uploaded with a site."""
    if private:
        for above in (private.resolve(), *private.resolve().parents):
            if os.path.exists(above / SITE_MARK) or (site and above == site.resolve()):
                raise InputError(
                    f"{private} is within the site in {above}, and would be published with it. "
                    "Name a folder elsewhere for --private."
                )
    for found in (*site.glob(PRIVATE_MARK), *site.glob(f"*/{PRIVATE_MARK}")) if site else ():
        raise InputError(
            f"{found.parent} holds the entrants' private folders, which would be published with "
            "the site. Move them, or name another folder for the site."
        )
