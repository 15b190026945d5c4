"""What `new --for` adds to a kit: a contest's game, rules, limits and sandbox, and no more."""

import re
from pathlib import Path

import msgspec

from tdarena.config.tournament import Tournament
from tdarena.core.settings import is_confined
from tdarena.games.registry import source_of
from tdarena.support.toml_text import document

CONTEST = "contest.toml"

_README = """\
# {name}

This folder is a bot that already plays {game}, at random. Edit `choose` in `{main}`.

`{contest}` has the contest's rules, limits and sandbox. This tries your bot under them, and so
does the same command on the zip that you hand in:

    tdarena check . --for {contest}
"""
_NO_SANDBOX = "\nThe sandbox needs Linux and bubblewrap. Elsewhere, add `--isolation fresh`.\n"


def contest_files(contest: Tournament, main: str) -> dict[str, bytes | Path]:
    """Each file's content, or the file to copy. `main` is the kit's file to edit."""
    settings, source = contest.settings, source_of(contest.settings.game)
    # Chosen key by key, so that a secret which the file gains later stays out.
    keys = {
        "game": source.published(),
        "name": settings.name,
        "players": settings.players,
        "opening": settings.opening or None,
        "isolation": settings.isolation,
        "rate_by": settings.overriding_measure,
    }
    offered = [Path(folder) for folder in contest.sandbox.read]
    sandbox = {
        "read": [folder.name for folder in offered] or None,
        "build_network": contest.sandbox.build_network,
        "build_memory_mb": contest.sandbox.build_memory_mb,
        "build_disk_mb": contest.sandbox.build_disk_mb,
    }
    limits = msgspec.structs.asdict(settings.limits)
    tables = {"rules": settings.rules, "limits": limits, "sandbox": sandbox}
    readme = _README.format(name=settings.name, game=settings.game_name, main=main, contest=CONTEST)
    readme += _NO_SANDBOX * is_confined(settings.isolation)
    return {
        **source.files(),
        CONTEST: f"{document(keys, tables)}\n".encode(),
        "README.md": "".join([readme, *map(_told_of, offered)]).encode(),
    }


def _told_of(offered: Path) -> str:
    records = sorted(offered.glob("lib/python*/site-packages/*.dist-info"))
    stems = (record.stem for record in records if not record.stem.startswith("pip-"))
    packages = [re.sub(r"-(?=\d)", "==", stem) for stem in stems]
    holding = f", which has {' '.join(packages)}" if packages else ""
    return (
        f"\nBots may read the organiser's `{offered.name}`{holding}.\nTo check with your own copy, "
        f"put its path under `read` in `{CONTEST}`.\n"
    )
