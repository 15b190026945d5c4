"""Bots and games, packed for machines that share no disk with the runner."""

import hashlib
import io
import os
import shutil
import tarfile
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

import tdarena
from tdarena.bots import copies
from tdarena.bots.bot import Bot
from tdarena.bots.entrant import Entrant
from tdarena.bots.layouts import is_native
from tdarena.config.tournament import SandboxKeys
from tdarena.games.registry import game_file
from tdarena.runner.entrants import scratch_folder
from tdarena.settings import Settings


class Shipment(Struct, frozen=True):
    """All that a machine needs to play a run, with each folder given as the hash of a bundle."""

    settings: Settings
    game_bundle: str | None
    #: Their `folder` is a bundle's hash.
    bots: list[Bot]
    sandbox: SandboxKeys
    pin: bool
    #: Bots that do not start on the runner's machine either, so that it is their own fault.
    non_starters: tuple[str, ...]


def build_id() -> str:
    """The version and a digest of the code: two checkouts can share a version and play apart."""
    digest = hashlib.sha256()
    package = Path(tdarena.__file__).parent
    for path in sorted(package.rglob("*.py")):
        if "kits" not in path.relative_to(package).parts:
            digest.update(path.read_bytes())
    return f"{tdarena.__version__}+{digest.hexdigest()[:8]}"


def pack_bots(entrants: Sequence[Entrant], bundles: dict[str, bytes]) -> list[Bot]:
    """The bots as they are shipped. Their sources are added to `bundles`."""
    shipped = []
    for entrant in entrants:
        bot = entrant.described
        if bot.kind != "builtin":
            with scratch_folder() as scratch:
                if bot.kind == "command":
                    bot = _gather(bot, scratch / "bot")
                else:
                    entrant.copy_to(scratch / "bot")
                bot = replace(
                    bot, folder=_pack(scratch / "bot", bundles), submitted_as="the runner"
                )
        shipped.append(bot)
    return shipped


def pack_game(spec: str, bundles: dict[str, bytes]) -> str | None:
    if not (file := game_file(spec)):
        return None
    with scratch_folder() as scratch:
        shutil.copyfile(file, scratch / file.name)
        return _pack(scratch, bundles)


def _gather(bot: Bot, target: Path) -> Bot:
    """A command line's files in a folder of their own, and the command that finds them there."""
    target.mkdir()
    words = list(bot.run)
    for index, word in enumerate(bot.run):
        source = Path(bot.folder, word)
        is_installed = index == 0 and (
            "/" not in word or (os.path.isabs(word) and is_native(source))
        )
        if os.path.isfile(source) and not is_installed:
            if os.path.isabs(word) or ".." in Path(word).parts:
                words[index] = f"./argument-{index}/{source.name}"
            (target / words[index]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target / words[index])
    return replace(bot, kind="folder", run=tuple(words))


def _pack(folder: Path, bundles: dict[str, bytes]) -> str:
    def timeless(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.mtime = member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    copies.open_up(folder)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(folder, ".", filter=timeless)
    name = hashlib.sha256(packed.getbuffer()).hexdigest()
    bundles[name] = packed.getvalue()
    return name


def unpack(bundle: Path, target: Path) -> None:
    with tarfile.open(bundle) as archive:
        # The runner made it from a checked copy, and may run any code here as it is.
        archive.extraction_filter = lambda member, _: member
        archive.extractall(target)
