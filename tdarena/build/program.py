"""A bot on its way into a run: known by its content, then built, then ready to launch."""

import contextlib
import os
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from tdarena.build.command import in_sandbox
from tdarena.build.lookup import why_unstartable
from tdarena.build.slot import Slot
from tdarena.builtin import catalogue
from tdarena.core.match import Match, Setup, call_game
from tdarena.core.settings import Settings
from tdarena.games.registry import AnyGame, source_of
from tdarena.process.launch import Launch, Watched, python_command
from tdarena.process.sandbox import Sandbox, base_pythons
from tdarena.process.sandbox.probes import prove_toolchains
from tdarena.process.sandbox.pythons import Support, own_python, prove_own_python, sdk_support
from tdarena.protocols.registry import CODECS
from tdarena.store.writer import LOCK
from tdarena.support.errors import InputError, suggest
from tdarena.versions import cache, commits, repository, resuming, sources, stored
from tdarena.versions.bot import BUILTIN, Bot
from tdarena.versions.file_store import FileStore
from tdarena.versions.resuming import RunNotes
from tdarena.versions.unplayable import NoProgram, Unplayable, handling_files_of
from tdarena.versions.working_tree import Changes, WorkingTree, differing

#: Of a copy, whose files are lost all together or not at all.
_MOST_CHECKED = 200


class Builder(NamedTuple):
    """Where and how bots are made ready."""

    game: type[AnyGame]
    game_spec: str
    slot: Slot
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


def check_protocol(bot: Bot, settings: Settings) -> None:
    """Raise `Unplayable` if the bot's protocol cannot carry this game, or its params."""
    if bot.protocol != "json":
        setup, codec = Setup.of(settings), CODECS[bot.protocol]
        reason = call_game(
            setup.game,
            lambda: "its first deal",
            lambda: codec.why_unplayable(Match(setup, 0).game, bot.params),
        )
        if reason:
            raise Unplayable(bot.name, reason, place=bot.place)


class Entrant:
    def __init__(self, bot: Bot, foreign: Collection[str] = ()) -> None:
        """Read the bot's files, and write none. `foreign` are real paths that are not its own."""
        #: As the user described it, and as it is run, which may be from a copy.
        self.described = self.bot = bot
        self.name = bot.name
        self.build_log = ""
        self._foreign = foreign
        self._tree: WorkingTree | None = None
        self._copy: Path | None = None
        self._notes: RunNotes | None = None
        self._beside_then: Path | None = None
        self._run: Path | None = None
        self._is_watching = False
        self._support = Support({}, ())
        with handling_files_of(bot.name, bot.place):
            #: The bot as a stored version, which plays from a copy whatever becomes of its folder.
            self.version = self._as_version(bot)
        snapshot = self.version.snapshot
        builtin = {"version": str(catalogue.VERSIONS.get(bot.run[0]))}
        self.hashes = snapshot.hashes if snapshot else builtin
        self.fingerprint = sources.fingerprint(bot, self.hashes)

    def _as_version(self, bot: Bot) -> Bot:
        if bot.snapshot and bot.commit:
            commits.refuse_missing_kept_files(bot, bot.snapshot)
        if bot.snapshot or bot.kind == "builtin":
            return bot
        if bot.submitted_as:
            return replace(bot, snapshot=stored.of_submission(bot))
        for name in bot.sources or ():
            if not os.path.exists(os.path.join(bot.folder, name)):
                reason = f'sources names "{name}", which is not there from {bot.folder}. Check it.'
                raise Unplayable(bot.name, reason, place=bot.place)
        self._tree = tree = WorkingTree(bot, self._foreign)
        return replace(bot, snapshot=stored.of_working_tree(bot, tree.listing, tree.hashes))

    def _beside(self) -> dict[str, str] | None:
        """The hashes of what could matter and is no part of the version. None if unknown."""
        bot = self.described
        if self._tree:
            return self._tree.hashes_beside()
        if bot.snapshot and bot.commit and bot.sources is None:
            return repository.committed_beside(bot, bot.snapshot, self._foreign)
        return {}

    def proof(self) -> str | None:
        """Equal for two bots only if all that could matter is the same. None if that is unknown."""
        beside = self._beside() if self.hashes else None
        return None if beside is None else cache.digest_of(self.fingerprint, beside)

    def resume(self, run: Path, played_as: str) -> list[str]:
        """Go on under the fingerprint that it has in `run`, if it is still that version.

        Gives the files that may have changed even so.
        """
        bot, tree = self.described, self._tree
        notes = cache.read_record(resuming.notes_path(run, self.name, played_as), RunNotes)
        if not notes and not bot.submitted_as:
            on_disk = tree.on_disk if tree else self.hashes
            made = on_disk.keys() - self.hashes.keys()
            notes = resuming.notes_of_format_1(run, bot, played_as, on_disk, made)
        if not notes or notes.command != sources.fingerprint(bot, {}):
            return []
        touched = resuming.settle_killed_run(notes, tree, run / LOCK) if tree else []
        written = resuming.own_writing(notes, tree) if tree else []
        if written is None or (not tree and notes.hashes != self.hashes):
            return []
        self.fingerprint, self._notes = played_as, notes
        self._beside_then = FileStore.of_run(run).path(notes.beside) if notes.beside else None
        return sorted({*touched, *written})

    def changed_beside(self) -> list[str]:
        """Once a resumed bot is built: what has changed that is no part of its version."""
        if not self._notes:
            return []
        outputs = self._tree.outputs if self._tree else {}
        rebuilt = [
            name for name, was in self._notes.outputs.items() if outputs.get(name, was) != was
        ]
        then = cache.read_record(self._beside_then, dict[str, str]) if self._beside_then else None
        now = self._beside()
        return (differing(then, now) if then is not None and now is not None else []) or rebuilt

    async def prepare(self, builder: Builder) -> None:
        """Build it if need be, and look its program up. Raises `Unplayable`."""
        if self.bot.kind == "builtin":
            if builder.sandbox:
                await trio.to_thread.run_sync(
                    prove_own_python, builder.sandbox, _our_python(builder)
                )
            return
        with handling_files_of(self.name, self.bot.place):
            if not self._tree or builder.sandbox:
                await self._prepare_copy(builder)
            elif self.bot.build:
                is_unbuilt = bool(why_unstartable(self.bot, None))
                self.build_log = await self._tree.build(builder.build_ms, force=is_unbuilt)
            if builder.sandbox:
                await trio.to_thread.run_sync(self._try_toolchains, builder, builder.sandbox)
            if reason := why_unstartable(self.bot, builder.sandbox):
                raise NoProgram(self.name, reason, log=self.build_log, place=self.bot.place)

    def _try_toolchains(self, builder: Builder, sandbox: Sandbox) -> None:
        prove_toolchains(sandbox, self.bot.folder, self.bot.run)
        self._support = sdk_support(sandbox, str(self._copy), _our_python(builder))

    async def _prepare_copy(self, builder: Builder) -> None:
        version, sandbox = self.version, builder.sandbox
        if sandbox and version.kind == "command" and not self._is_installed_engine:
            raise Unplayable(
                self.name,
                "in the sandbox a command line needs a folder of its own. Name a file or a "
                'folder, or write a [bots.NAME] table with run = "…" and dir = "…".',
                place=version.place,
            )
        if sandbox:
            version = stored.self_contained(version, sandbox.hidden)
        self._copy = builder.slot.reserve(version, sandbox)
        self.bot = stored.in_copy(version, self._copy)
        self.build_log = await builder.slot.make_copy(
            version, self._copy, builder.build_ms, sandbox
        )

    @property
    def _is_installed_engine(self) -> bool:
        """Whether it is a command such as `uci:stockfish`, which needs no file of the user's."""
        bot = self.described
        return bot.protocol != "json" and all(sources.is_interpreter(bot, it) for it in self.hashes)

    def release(self, builder: Builder) -> None:
        """Delete its copy, once no process of it is left."""
        if self._copy:
            builder.slot.release(self._copy)
            self._copy = None

    def check_own_build(self) -> list[str]:
        """Call when all are built. Gives the version's files that changed during its build."""
        if not self._tree:
            return []
        # Two bots of one folder must not end up as one program.
        for name in self._tree.overwritten():
            reason = f"another bot's build overwrote its {name}. Give each build its own output."
            raise Unplayable(self.name, reason, place=self.bot.place)
        return self._tree.rewritten_by_build()

    def keep_in(self, run: Path) -> None:
        """Let `run` hold this version, and notes for a resume."""
        self._run = run
        if self._notes and stored.kept_in_run(run, self.name, self.fingerprint):
            return
        self.version = stored.keep_in_run(run, self.version, self.fingerprint)
        notes = self._notes or RunNotes(sources.fingerprint(self.described, {}), self.hashes)
        if beside := None if self.bot.kind == "builtin" else self._beside():
            notes.beside = FileStore.of_run(run).add_bytes(cache.encode(beside))
        notes.outputs |= self._tree.outputs if self._tree else {}
        self._notes = notes
        self._save_notes()

    def _save_notes(self) -> None:
        if self._run and self._notes and self._run.is_dir():
            path = resuming.notes_path(self._run, self.name, self.fingerprint)
            cache.write_record(path, self._notes)

    def launch(self, builder: Builder) -> Launch:
        """How to start it. From here until `leave`, a folder that it plays in is watched."""
        return replace(self._launch(builder), protocol=self.bot.protocol, limits=self.bot.limits)

    def _launch(self, builder: Builder) -> Launch:
        bot = self.bot
        if bot.kind == "builtin":
            arguments = catalogue.arguments(bot.run[0], builder.game, builder.game_spec)
            argv = python_command("tdarena.builtin.main", *arguments)
            return Launch(bot.name, argv, None, bot.env, bot.params, _our_python(builder))
        if self._copy:
            return self._launch_copy(self._copy, builder.sandbox)
        watched = tuple(it for it in self._watch() if _is_text(it.path))
        files = _paths(bot.folder, self.hashes)
        return Launch(bot.name, bot.run, bot.folder, bot.env, bot.params, (), watched, files)

    def _watch(self) -> tuple[Watched, ...]:
        assert self._tree
        self._is_watching = True
        if self._notes:
            self._notes.began_ns = time.time_ns()
            self._save_notes()
        return self._tree.watch(self._run.absolute() / LOCK if self._run else None)

    def _launch_copy(self, top: Path, sandbox: Sandbox | None) -> Launch:
        bot = self.bot
        # Unconfined, a stranger could stop the run by deleting a file of its own.
        can_be_trusted = sandbox or not bot.submitted_as
        present = (it for it in _paths(bot.folder, self.hashes) if os.path.exists(it))
        files = tuple(present)[:_MOST_CHECKED] if can_be_trusted else (str(top.parent),)
        if not sandbox:
            return Launch(bot.name, bot.run, bot.folder, bot.env, bot.params, files=files)
        # A stranger must not choose what the sandbox shows.
        inner = [] if bot.submitted_as else os.listdir(bot.folder)
        pythons = base_pythons([os.path.join(bot.folder, name) for name in inner])
        needs, env = (*pythons, *self._support.needs), self._support.under(bot.env)
        argv = in_sandbox(bot.run, bot.folder, str(top))
        return Launch(bot.name, argv, str(top), env, bot.params, needs, files=files)

    def leave(self) -> Changes:
        """Stop watching its folder, and say what changed there while it played."""
        was_watching, self._is_watching = self._is_watching, False
        changes = Changes({}, [], [])
        if self._tree and was_watching:
            with contextlib.suppress(OSError):  # the next run takes it for one that was killed
                changes = self._tree.unwatch()
                if self._notes:
                    self._notes.left |= changes.written
                    self._notes.began_ns = None
                    self._save_notes()
        return changes


def _paths(folder: str, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(_is_text, (os.path.normpath(os.path.join(folder, it)) for it in names)))


def _is_text(path: str) -> bool:
    """A name that is not UTF-8 cannot be sent to a worker."""
    return path == path.encode(errors="replace").decode()


def _our_python(builder: Builder) -> tuple[str, ...]:
    """What a built-in bot reads: this Python, its packages, and the game."""
    return (*own_python(), *source_of(builder.game_spec).imported_from())
