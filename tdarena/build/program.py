"""Building a version, in its own folder or in a copy, into a program that can be started."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from tdarena.build.command import in_sandbox, run_build
from tdarena.build.lookup import why_unstartable
from tdarena.build.slot import Slot
from tdarena.builtin import catalogue
from tdarena.games.registry import AnyGame, source_of
from tdarena.process.launch import Launch, is_text, python_command
from tdarena.process.sandbox import Sandbox, base_pythons
from tdarena.process.sandbox.probes import prove_toolchains
from tdarena.process.sandbox.pythons import own_python, prove_own_python, sdk_support
from tdarena.support.problems import Problem
from tdarena.versions import sources, stored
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


class Builder(NamedTuple):
    """Where and how versions are built."""

    game: type[AnyGame]
    game_spec: str
    slot: Slot
    sandbox: Sandbox | None
    build_ms: int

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
            return Program(_launch(bot, _paths(bot.folder, version.hashes)), log)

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
        held, sandbox = version.stored, self.sandbox
        if sandbox:
            _refuse_bare_command(version)
            held = stored.self_contained(held, sandbox.hidden)
        top = self.slot.reserve(held, sandbox)
        try:
            bot = stored.in_copy(held, top)
            log = await self.slot.make_copy(held, top, self.build_ms, sandbox)
            present = tuple(filter(os.path.exists, _paths(bot.folder, version.hashes)))
            # Unconfined, a stranger could stop the run by deleting a file of its own.
            files = present[:_MOST_CHECKED] if sandbox or bot.is_trusted else (str(top.parent),)
            launch = _launch(bot, files)
            if sandbox:
                launch = await trio.to_thread.run_sync(self._confined, launch, bot, top, sandbox)
            self._look_up(bot, log)
        except Unplayable:
            self.slot.release(top)
            raise
        return Program(launch, log, top)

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
