"""A bot on its way into a run: known by a fingerprint, then built, then ready to launch."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

import tdarena
from tdarena.bots import copies, sources
from tdarena.bots.bot import BUILTIN, Bot, Unplayable, handling_files_of
from tdarena.bots.build import run_build
from tdarena.bots.ledger import Ledger
from tdarena.bots.lookup import why_unstartable
from tdarena.builtin import catalogue
from tdarena.errors import InputError, suggest
from tdarena.games.registry import AnyGame, game_file
from tdarena.launch import Launch, Watched, file_hash, python_command
from tdarena.process.sandbox import NOBODY, Sandbox, base_pythons


class Builder(NamedTuple):
    """Where and how bots are made ready."""

    game: type[AnyGame]
    game_spec: str
    #: For the bots that run from a copy.
    copies: Path
    sandbox: Sandbox | None
    build_ms: int


def check_builtin(bot: Bot, game: type[AnyGame]) -> None:
    offered = catalogue.bots_for(game)
    if bot.run[0] not in offered:
        cure = suggest(BUILTIN + bot.run[0], [BUILTIN + name for name in offered])
        if bot.run[0] == "search":
            cure = "It needs the game to have a sample method."
        raise InputError(f"{bot.place}: {game.name} has no such built-in bot. {cure}")
    try:
        catalogue.check_params(bot.run[0], game, bot.params)
    except InputError as error:
        raise InputError(f"{bot.place}: {error}") from None


class Entrant:
    def __init__(self, bot: Bot, foreign: Collection[str] = (), notes: Path | None = None) -> None:
        """`foreign` are real paths that are not the bot's; `notes` is where a run keeps its own."""
        #: As the user described it, and as it is run, which may be from a copy.
        self.described = self.bot = bot
        self.name = bot.name
        self.build_log = ""
        self._foreign = foreign
        self._ledger: Ledger | None = None
        self._is_watching = False
        if bot.kind == "builtin":
            hashes = {"version": str(catalogue.VERSIONS.get(bot.run[0]))}
        elif bot.submitted_as:
            folder = Path(bot.folder)
            files = (path for path in copies.everything_in(folder) if path.is_file())
            hashes = {str(path.relative_to(folder)): file_hash(path) for path in files}
        else:
            self._ledger = Ledger(bot, foreign, notes)
            hashes = self._ledger.source_hashes()
        self.has_sources = bool(hashes)
        self.fingerprint = sources.fingerprint(bot, hashes)

    async def prepare(self, builder: Builder) -> None:
        """Build it if need be, and look its program up. Raises `Unplayable`."""
        if self.bot.kind == "builtin":
            return
        with handling_files_of(self.name, self.bot.place):
            await self._prepare(builder)

    async def _prepare(self, builder: Builder) -> None:
        if self._ledger is None or builder.sandbox:
            await self._prepare_copy(builder)
        elif self.bot.build:
            with self._ledger.building(force=bool(why_unstartable(self.bot, None))) as needed:
                if needed:
                    self.build_log = await run_build(self.bot, builder.build_ms, None)
        if reason := why_unstartable(self.bot, builder.sandbox):
            raise Unplayable(self.name, reason, log=self.build_log, place=self.bot.place)

    def check_own_build(self) -> None:
        """Call when all are built. Two bots of one folder must not end up as one program."""
        built_in_place = self._ledger if self.bot.build and self.bot is self.described else None
        for name in built_in_place.overwritten() if built_in_place else ():
            reason = f"another bot's build overwrote its {name}. Give each build its own output."
            raise Unplayable(self.name, reason, place=self.bot.place)

    def copy_to(self, target: Path, hidden: Collection[str] = ()) -> None:
        """Copy its sources, without what a build made of them or the `hidden` paths among them."""
        made = self._ledger.products() if self._ledger and self.bot.build else ()
        top = os.path.realpath(self.described.folder)
        own = [Path(os.path.normpath(Path(top, word))) for word in self.bot.run]
        rivals = (path for path in hidden if not any(it.is_relative_to(path) for it in own))
        left_out = {*self._foreign, *rivals, *(f"{top}/{name}" for name in made)}
        copies.copy_bot(self.described, target, left_out)

    async def _prepare_copy(self, builder: Builder) -> None:
        if self.bot.kind == "command":
            raise Unplayable(
                self.name,
                "in the sandbox a command line needs a folder of its own. Name a file or a "
                'folder, or write a [bots.NAME] table with run = "…" and dir = "…".',
                place=self.bot.place,
            )
        # Named for its content, so that a new version never lands on a built old one.
        label = sources.fingerprint(self.bot, {self.name: self.fingerprint})[:16]
        copy = builder.copies / f"{''.join(filter(str.isalnum, self.name))[:40]}-{label}"
        done = Path(f"{copy}.built")
        if not (done.exists() and copy.exists()):
            builder.copies.mkdir(parents=True, exist_ok=True)
            done.unlink(missing_ok=True)
            copies.remove(copy)
            self.copy_to(copy, builder.sandbox.hidden if builder.sandbox else ())
            copies.open_up(copy, NOBODY if builder.sandbox and os.geteuid() == 0 else None)
            if self.bot.build:
                in_copy = replace(self.bot, folder=str(copy))
                self.build_log = await run_build(in_copy, builder.build_ms, builder.sandbox)
            done.touch()
        self.bot = replace(self.bot, folder=str(copy))

    def launch(self, builder: Builder, heartbeat: Path | None = None) -> Launch:
        """How to start it. From here until `leave`, what appears in its folder is its own doing."""
        bot = self.bot
        if bot.kind == "builtin":
            argv = python_command("tdarena.builtin.main", bot.run[0], builder.game_spec)
            return Launch(bot.name, argv, None, bot.env, bot.params, _our_python(builder))
        watched: tuple[Watched, ...] = ()
        if self._ledger and bot is self.described:
            watched, self._is_watching = self._ledger.begin_run(heartbeat), True
        # A stranger must not choose what the sandbox shows.
        inner = os.listdir(bot.folder) if builder.sandbox and not bot.submitted_as else []
        needs = tuple(base_pythons([os.path.join(bot.folder, name) for name in inner]))
        return Launch(bot.name, bot.run, bot.folder, bot.env, bot.params, needs, watched)

    def leave(self) -> list[str]:
        """Stop watching its folder. Gives the sources that changed while it played."""
        was_watching, self._is_watching = self._is_watching, False
        return self._ledger.end_run() if self._ledger and was_watching else []


def _our_python(builder: Builder) -> tuple[str, ...]:
    """What a built-in bot reads: this Python, its packages, and the game."""
    home = sys.modules[builder.game.__module__.partition(".")[0]]
    game_files = getattr(home, "__path__", [str(game_file(builder.game_spec) or home.__file__)])
    packages = os.path.dirname(msgspec.__path__[0])
    paths = (sys.prefix, sys.base_prefix, packages, *tdarena.__path__, *game_files)
    return tuple({path: None for path in paths if path.strip("/")})
