"""Bots and games for machines that share no disk with the runner. Each file is sent once."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

import tdarena
from tdarena.config.tournament import SandboxKeys
from tdarena.core.settings import Settings
from tdarena.games.registry import source_of
from tdarena.process.sandbox import Sandbox
from tdarena.support.errors import MachineError
from tdarena.versions import copies, stored
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import FileStore, copy_checked
from tdarena.versions.version import Version

_BUNDLE_BYTES = 32 << 20


class GameFile(Struct, frozen=True):
    name: str
    digest: str
    mode: int


class Shipment(Struct, frozen=True):
    """All that a machine needs to play a run, with each file given as its hash."""

    settings: Settings
    game_files: list[GameFile]
    bots: list[Bot]
    sandbox: SandboxKeys
    pin: bool
    #: Bots that do not start on the runner's machine either, so that it is their own fault.
    non_starters: tuple[str, ...]
    #: The runner's `home_variables`.
    variables: dict[str, str]
    #: Bots of earlier shipments that play no more.
    retired: tuple[str, ...]


def build_id() -> str:
    """The version and a digest of the code: two checkouts can share a version and play apart."""
    digest = hashlib.sha256()
    package = Path(tdarena.__file__).parent
    for path in sorted(package.rglob("*.py")):
        if "kits" not in path.relative_to(package).parts:
            digest.update(path.read_bytes())
    return f"{tdarena.__version__}+{digest.hexdigest()[:8]}"


def pack_bots(
    versions: Sequence[Version], files: dict[str, Path], sandbox: Sandbox | None
) -> list[Bot]:
    """The bots as they are shipped. `files` is told where each of their files is, by its hash."""
    cached, shipped = FileStore.of_cache(), []
    for version in versions:
        bot = version.stored
        if bot.snapshot:
            bot = stored.self_contained(bot, sandbox.hidden if sandbox else None)
            for name in stored.store_files(bot, cached, even_from_git=True):
                raise copies.lost(name, bot.place or bot.name)
            assert bot.snapshot
            digests = (file.content for file in bot.snapshot.files.values() if file.has_bytes)
            files.update({digest: cached.path(digest) for digest in digests})
            bot = replace(bot, commit=None, snapshot=replace(bot.snapshot, stores=()))
        shipped.append(replace(bot, place=bot.name))
    return shipped


def pack_game(spec: str, files: dict[str, Path]) -> list[GameFile]:
    cached, packed = FileStore.of_cache(), []
    with tempfile.TemporaryDirectory(prefix="tdarena-") as scratch:
        source_of(spec).copy_to(Path(scratch))
        for path in sorted(it for it in Path(scratch).rglob("*") if it.is_file()):
            digest = cached.add_bytes(path.read_bytes())
            files[digest] = cached.path(digest)
            packed.append(GameFile(str(path.relative_to(scratch)), digest, path.stat().st_mode))
    return packed


def unpack_game(shipment: Shipment, folder: Path) -> str:
    """Lay out the game's files in `folder`, and give the spec that loads it on this machine."""
    for file in shipment.game_files:
        copy = folder / file.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy_checked(FileStore.of_cache().path(file.digest), copy, file.digest):
            raise MachineError("its cache has lost a file of the game's")
        copy.chmod(file.mode)
    if shipment.game_files:
        copies.open_up(folder)
    return source_of(shipment.settings.game).in_copy(folder)


def bundled(files: Mapping[str, Path]) -> Iterator[list[bytes]]:
    """The files' contents, in bundles that are each sent as one message."""
    bundle, size = [], 0
    for digest, path in files.items():
        try:
            bundle.append(path.read_bytes())
        except FileNotFoundError:
            raise MachineError(
                f"The cache lost a file ({digest[:12]}) before it was sent to the cluster. Run the "
                "command again."
            ) from None
        size += len(bundle[-1])
        if size >= _BUNDLE_BYTES:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle
