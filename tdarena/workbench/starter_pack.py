"""A starter pack: a kit, with a contest's game, rules, limits and sandbox, and no more."""

import io
import json
import re
import zipfile
from pathlib import Path

import msgspec

from tdarena.config.tournament import Tournament
from tdarena.core.adjudication import as_table
from tdarena.core.settings import is_confined
from tdarena.games.registry import game_file, source_of
from tdarena.layouts.kits import CONTEST, KITS, Language, kit_files
from tdarena.support.errors import InputError
from tdarena.support.toml_text import document
from tdarena.workbench.game_page import game_pages
from tdarena.workbench.kits import is_executable
from tdarena.workbench.schema import schema_for

_README = """\
# {name}

This folder is a bot that already plays {game}, at random. Edit `choose` in `{main}`.
`GAME.md` has the game's rules, and shows a view and its moves.

`{contest}` has the contest's rules, limits and sandbox. This tries your bot under them, and so
does the same command on the zip that you hand in:

    tdarena check . --for {contest}

These play it against random moves, and show the matches in your browser:

    tdarena match --for {contest} . builtin:random --deals 10 --out ../trial --redo-changed
    tdarena report ../trial --open

To use another language, such as Go, start from its kit, in a new folder:

    tdarena new ../other --for {contest} --lang go
"""
_NO_SANDBOX = "\nThe sandbox needs Linux and bubblewrap. Elsewhere, add `--isolation fresh`.\n"


def pack_files(contest: Tournament, language: Language) -> dict[str, bytes | Path]:
    """Each file's content, or the file to copy."""
    settings, of_game = contest.settings, _files_of_game(contest)
    readme = _README.format(
        name=settings.name,
        game=settings.game_name,
        main=KITS[language][0],
        contest=CONTEST,
    )
    readme += _NO_SANDBOX * is_confined(settings.isolation)
    readme += "".join(_told_of(Path(folder)) for folder in contest.sandbox.read)
    # So that they are not taken for programs of the entrant's.
    names = ", ".join(json.dumps(name, ensure_ascii=False) for name in of_game)
    listing = f"# The game's own files: {names}\n" if names else ""
    ours: dict[str, bytes | Path] = {
        **kit_files(language),
        CONTEST: f"{listing}{_terms(contest)}\n".encode(),
        "README.md": readme.encode(),
        **game_pages(settings),
        "schema.json": json.dumps(schema_for([contest.game]), indent=2).encode() + b"\n",
    }
    if shared := of_game.keys() & {*kit_files(language), CONTEST}:
        raise InputError(f"The game and the pack both have a {min(shared)}. Rename the game's.")
    return {**ours, **of_game}


def pack_zip(contest: Tournament, language: Language) -> bytes:
    """The same files, at the top of a zip. The same pack gives the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in pack_files(contest, language).items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if is_executable(content) else 0o100644) << 16
            data = content if isinstance(content, bytes) else content.read_bytes()
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _files_of_game(contest: Tournament) -> dict[str, Path]:
    """Those that play it, and the script that draws it."""
    files, viewer = source_of(contest.settings.game).files(), contest.game.viewer
    if viewer and (module := game_file(contest.settings.game)):
        script = module.parent / viewer
        if script.is_file() and not Path(viewer).is_absolute() and ".." not in Path(viewer).parts:
            return {**files, viewer: script}
    return files


def _terms(contest: Tournament) -> str:
    settings = contest.settings
    # Chosen key by key, so that a secret which the file gains later stays out.
    keys = {
        "game": source_of(settings.game).published(),
        "name": settings.name,
        "players": settings.players,
        "opening": settings.opening or None,
        "isolation": settings.isolation,
        "rate_by": settings.overriding_measure,
    }
    sandbox = {
        "read": [Path(folder).name for folder in contest.sandbox.read] or None,
        "build_network": contest.sandbox.build_network,
        "build_memory_mb": contest.sandbox.build_memory_mb,
        "build_disk_mb": contest.sandbox.build_disk_mb,
    }
    limits = msgspec.structs.asdict(settings.limits)
    tables = {"rules": settings.rules, "limits": limits, "sandbox": sandbox}
    tables["adjudicate"] = as_table(settings.adjudicate)
    return document(keys, tables)


def _told_of(offered: Path) -> str:
    records = sorted(offered.glob("lib/python*/site-packages/*.dist-info"))
    stems = (record.stem for record in records if not record.stem.startswith("pip-"))
    packages = [re.sub(r"-(?=\d)", "==", stem) for stem in stems]
    holding = f", which has {' '.join(packages)}" if packages else ""
    return (
        f"\nBots may read the organiser's `{offered.name}`{holding}.\nTo check with your own copy, "
        f"put its path under `read` in `{CONTEST}`.\n"
    )
