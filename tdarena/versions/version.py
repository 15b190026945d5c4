"""A version: what plays, known by its content."""

import os
from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from tdarena.builtin import catalogue
from tdarena.versions import cache, commits, repository, sources, stored
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import Unplayable, handling_files_of
from tdarena.versions.working_tree import WorkingTree


class Version(Struct, frozen=True):
    described: Bot
    #: The same bot with a snapshot, from which it plays whatever becomes of its folder.
    stored: Bot
    #: Of its own files, by their paths from its folder.
    hashes: dict[str, str]
    fingerprint: str
    #: Whose it is. Only in a league is that not its own name.
    entrant: str
    #: Its folder, if it may be built and play there.
    tree: WorkingTree | None
    #: Real paths that are no part of any bot.
    foreign: Collection[str]

    @property
    def name(self) -> str:
        return self.described.name

    @property
    def is_trusted(self) -> bool:
        return self.described.is_trusted

    def hashes_beside(self) -> dict[str, str] | None:
        """Of what could matter and is no part of the version. None if that is unknown."""
        bot = self.described
        if self.tree:
            return self.tree.hashes_beside()
        if bot.snapshot and bot.commit and bot.sources is None:
            return repository.committed_beside(bot, bot.snapshot, self.foreign)
        return {}

    def proof(self) -> str | None:
        """Equal for two bots only if all that could matter is the same. None if that is unknown."""
        beside = self.hashes_beside() if self.hashes else None
        return None if beside is None else cache.digest_of(self.fingerprint, beside)


def read_version(bot: Bot, foreign: Collection[str] = (), entrant: str = "") -> Version:
    """Read the bot's files as they are now, and write none. Raises `Unplayable`."""
    tree, snapshot = None, bot.snapshot
    with handling_files_of(bot.name, bot.place):
        if snapshot and bot.commit:
            commits.refuse_missing_kept_files(bot, snapshot)
        elif not snapshot and not bot.is_trusted:
            snapshot = stored.of_submission(bot)
        elif not snapshot and bot.kind != "builtin":
            _refuse_missing_sources(bot)
            tree = WorkingTree(bot, foreign)
            snapshot = stored.of_working_tree(bot, tree.listing, tree.hashes)
    hashes = snapshot.hashes if snapshot else {"version": str(catalogue.VERSIONS.get(bot.run[0]))}
    held, fingerprint = replace(bot, snapshot=snapshot), sources.fingerprint(bot, hashes)
    return Version(bot, held, hashes, fingerprint, entrant or bot.name, tree, foreign)


def _refuse_missing_sources(bot: Bot) -> None:
    for name in bot.sources or ():
        if not os.path.exists(os.path.join(bot.folder, name)):
            reason = f'sources names "{name}", which is not there from {bot.folder}. Check it.'
            raise Unplayable(bot.name, reason, place=bot.place)
