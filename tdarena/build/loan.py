"""Lending a copy the libraries that are installed in its working tree."""

import contextlib
import os
from pathlib import Path

from msgspec.structs import replace

from tdarena.versions import cache, libraries
from tdarena.versions.bot import Bot
from tdarena.versions.libraries import NODE_MODULES
from tdarena.versions.snapshot import is_within
from tdarena.versions.stored import in_working_tree


class Loan:
    """A build may install libraries of its own, so none of this lets it change those that we lend.

    A virtual environment is lent after the build, unless that fails without one. A node_modules is
    lent as a folder of links, which npm replaces and does not follow.
    """

    def __init__(self, bot: Bot | None) -> None:
        """`bot` is a stored version, or None for a loan of nothing."""
        #: By their paths from the top of a copy.
        self.environments: list[str] = []
        self._modules: list[str] = []
        self._others: list[str] = []
        self._lender = ""
        #: Whether the copy uses one of `environments`.
        self.has_lent_environment = False
        if bot and (snapshot := bot.snapshot):
            self._lender = snapshot.top
            today = in_working_tree(bot)
            found = [*libraries.environments(today), *libraries.node_modules(today)]
            inner = (Path(today.folder, name, NODE_MODULES) for name in bot.other_paths)
            paths = [os.path.relpath(it, snapshot.top) for it in (*found, *inner) if it.is_dir()]
            for name in dict.fromkeys((*snapshot.linked, *paths)):
                if is_within(name, ".") and not any(is_within(it, name) for it in snapshot.files):
                    self._list_for(name).append(name)

    def _list_for(self, name: str) -> list[str]:
        if libraries.is_environment(os.path.join(self._lender, name)):
            return self.environments
        return self._modules if os.path.basename(name) == NODE_MODULES else self._others

    def digest(self) -> str | None:
        """Of what a build could take from the loan."""
        lent = [*self.environments, *self._modules, *self._others]
        folders = [Path(self._lender, name) for name in self._modules]
        for name in self.environments:
            folders += libraries.sites_in(Path(self._lender, name))
        return cache.digest_of(self._lender, lent, libraries.listed(folders)) if lent else None

    def lend(self, top: Path, *, with_environments: bool) -> None:
        """Lend whatever the copy does not have."""
        for name in self._others:
            _link(top, name, Path(self._lender, name))
        for name in self.environments if with_environments else ():
            self.has_lent_environment |= _link(top, name, Path(self._lender, name))
        for name in self._modules:
            for path, goal in self._links_in(top, name).items():
                _link(top, path, goal)

    def borrowing(self, bot: Bot) -> Bot:
        """`uv run` would install the copy into a lent environment, in place of the working tree."""
        is_shared = self.has_lent_environment or "UV_PROJECT_ENVIRONMENT" in os.environ | bot.env
        return replace(bot, env={"UV_NO_SYNC": "1", **bot.env}) if is_shared else bot

    def _links_in(self, top: Path, name: str) -> dict[str, Path]:
        modules, links = Path(self._lender, name), {}
        for package in (*libraries.node_packages(modules), *modules.glob(".bin/*")):
            goal = package.resolve()
            # A linked package of the project's own must be the copy's.
            if goal.is_relative_to(self._lender) and NODE_MODULES not in goal.parts:
                goal = top / goal.relative_to(self._lender)
            links[f"{name}/{package.relative_to(modules)}"] = goal
        return links

    def take_back(self, top: Path) -> None:
        """Leave only what the build made."""
        lent = {name: Path(self._lender, name) for name in (*self.environments, *self._others)}
        for name in self._modules:
            lent |= self._links_in(top, name)
        for name, goal in lent.items():
            with contextlib.suppress(OSError):
                if (top / name).readlink() == goal and _is_inside(top, name):
                    (top / name).unlink()
        self.has_lent_environment = False


def _is_inside(top: Path, name: str) -> bool:
    return (top / name).parent.resolve().is_relative_to(top.resolve())


def _link(top: Path, name: str, goal: Path) -> bool:
    if os.path.lexists(top / name) or not _is_inside(top, name):
        return False
    (top / name).parent.mkdir(parents=True, exist_ok=True)
    (top / name).symlink_to(goal)
    return True
