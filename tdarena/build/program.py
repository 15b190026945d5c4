"""Building a version, in its own folder or in a copy, into a program that can be started."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from tdarena.build.command import in_sandbox, run_build
from tdarena.build.copy_boundary import CopyBoundary
from tdarena.build.gaps import Gaps
from tdarena.build.loan import Loan
from tdarena.build.lookup import why_unstartable
from tdarena.build.pins import Pins, with_todays_install
from tdarena.build.slot import Recipe, Slot
from tdarena.builtin import catalogue
from tdarena.games.registry import AnyGame, source_of
from tdarena.process.launch import Launch, is_text, python_command
from tdarena.process.opens import can_watch
from tdarena.process.sandbox import Sandbox, base_pythons
from tdarena.process.sandbox.probes import prove_toolchains
from tdarena.process.sandbox.pythons import own_python, prove_own_python, sdk_support
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem
from tdarena.versions import libraries, sources, stored
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import Unplayable, handling_files_of
from tdarena.versions.version import Version

#: Of a copy, whose files are lost all together or not at all.
_MOST_CHECKED = 200


class Program(NamedTuple):
    launch: Launch
    #: What its build said.
    log: str = ""
    #: The top of the copy that it plays from, if it does.
    copy: Path | None = None
    #: For the user's own bots: what a copy may read, and the libraries that it asks for.
    boundary: CopyBoundary | None = None
    pins: Pins | None = None


class Builder(NamedTuple):
    """Where and how versions are built."""

    game: type[AnyGame]
    game_spec: str
    slot: Slot
    sandbox: Sandbox | None
    build_ms: int
    #: Whether this is the machine that the user's working trees are on.
    is_at_home: bool = True

    async def build(self, version: Version) -> Program:
        """Build it if need be, and look its program up. Raises `Unplayable`."""
        bot = version.described
        if bot.kind == "builtin":
            return await self._builtin(bot)
        with handling_files_of(bot.name, bot.place):
            if self.sandbox or not version.tree:
                return await self._in_copy(version)
            log = ""
            if bot.build:
                build = partial(run_build, bot, self.build_ms, None)
                log = await version.tree.build(build, force=bool(why_unstartable(bot, None)))
            self._look_up(bot, log)
            launch = _launch(bot, _paths(bot.folder, version.hashes))
            return Program(launch, log, pins=Pins(version.stored, None))

    def release(self, program: Program) -> None:
        """Delete its copy, once no process of it is left."""
        if program.copy:
            self.slot.release(program.copy)

    @property
    def _our_python(self) -> tuple[str, ...]:
        """What a built-in bot reads: this Python, its packages, and the game."""
        return (*own_python(), *source_of(self.game_spec).imported_from())

    async def _builtin(self, bot: Bot) -> Program:
        if self.sandbox:
            await trio.to_thread.run_sync(prove_own_python, self.sandbox, self._our_python)
        arguments = catalogue.arguments(bot.run[0], self.game, self.game_spec)
        argv = python_command("tdarena.builtin.main", *arguments)
        return Program(replace(_launch(bot), argv=argv, folder=None, needs=self._our_python))

    async def _in_copy(self, version: Version) -> Program:
        recipe, boundary, pins = self._recipe(version), None, None
        held, sandbox = recipe.bot, self.sandbox
        top = self.slot.reserve(recipe)
        try:
            built = await self.slot.make_copy(recipe, top)
            if held.is_trusted and self.is_at_home:
                boundary = CopyBoundary(version, Gaps(held, version.foreign), str(top))
                boundary.check_build(built.opened)
                pins = Pins(held, top)
            recipe.loan.lend(top, with_environments=True)
            bot = recipe.loan.borrowing(stored.in_copy(held, top))
            present = tuple(filter(os.path.exists, _paths(bot.folder, version.hashes)))
            # Unconfined, a stranger could stop the run by deleting a file of its own.
            files = present[:_MOST_CHECKED] if sandbox or bot.is_trusted else (str(top.parent),)
            launch = replace(_launch(bot, files), reports_opens=recipe.is_watched)
            if sandbox:
                launch = await trio.to_thread.run_sync(self._confined, launch, bot, top, sandbox)
            self._look_up(bot, built.log)
            if boundary:
                boundary.seal(is_watched=recipe.is_watched)
        except InputError:
            self.slot.release(top)
            raise
        return Program(launch, built.log, top, boundary, pins)

    def _recipe(self, version: Version) -> Recipe:
        held = version.stored
        if self.sandbox:
            _refuse_bare_command(version)
            held = stored.self_contained(held, self.sandbox.hidden)
        if self.sandbox or not held.is_trusted or not self.is_at_home:
            return Recipe(held, self.sandbox, Loan(None), False, self.build_ms)
        # With room above its folder for the project's libraries, and for placeholders.
        project = libraries.project_of(stored.in_working_tree(held))
        assert held.snapshot
        held = with_todays_install(replace(held, snapshot=held.snapshot.reaching(project)))
        return Recipe(held, None, Loan(held), can_watch(), self.build_ms)

    def _confined(self, launch: Launch, bot: Bot, top: Path, sandbox: Sandbox) -> Launch:
        prove_toolchains(sandbox, bot.folder, bot.run)
        support = sdk_support(sandbox, str(top), self._our_python)
        # A stranger must not choose what the sandbox shows.
        inner = os.listdir(bot.folder) if bot.is_trusted else []
        pythons = base_pythons([os.path.join(bot.folder, name) for name in inner])
        needs, env = (*pythons, *support.needs), support.under(bot.env)
        argv = in_sandbox(bot.run, bot.folder, str(top))
        return replace(launch, argv=argv, folder=str(top), env=env, needs=needs)

    def _look_up(self, bot: Bot, log: str) -> None:
        if reason := why_unstartable(bot, self.sandbox):
            # The reason names a command or a #! line, which may be /home/ada/bin/python.
            public = "the program that it names cannot be run. Its log says which, and why."
            raise Unplayable(bot.name, Problem("program", public, reason), log=log, place=bot.place)


def _refuse_bare_command(version: Version) -> None:
    """But not one such as `uci:stockfish`, which needs no file of the user's."""
    bot = version.described
    is_installed = all(sources.is_interpreter(bot, name) for name in version.hashes)
    if bot.kind == "command" and not (bot.protocol != "json" and is_installed):
        raise Unplayable(
            bot.name,
            "in the sandbox a command line needs a folder of its own. Name a file or a "
            'folder, or write a [bots.NAME] table with run = "…" and dir = "…".',
            place=bot.place,
        )


def _launch(bot: Bot, files: tuple[str, ...] = ()) -> Launch:
    launch = Launch(bot.name, bot.run, bot.folder, bot.env, bot.params, files=files)
    return replace(launch, protocol=bot.protocol, limits=bot.limits)


def _paths(folder: str, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(is_text, (os.path.normpath(os.path.join(folder, name)) for name in names)))
