"""Warnings that a rating may stand for more than one content of a bot's files."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal

from tdarena.support.text import one_line
from tdarena.versions.version import Version

_MOST_NAMED = 3
_OWN_WRITING = (
    "so its results may mix two versions. If the bot writes there, list that under ignore in its "
    "bot.toml. If the change was yours, play its matches again."
)


def _listed(names: Collection[str]) -> str:
    shown = [one_line(name, 80) for name in sorted(names)[:_MOST_NAMED]]
    more = len(names) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def _path(version: Version, name: str) -> str:
    return os.path.normpath(os.path.join(os.path.realpath(version.described.folder), name))


class FileWarnings:
    def __init__(self, warn: Callable[[str], None]) -> None:
        #: The bots that may not have been one content throughout.
        self.unsteady: set[str] = set()
        self._warn = warn
        #: Files that a warning has named.
        self._named: set[str] = set()
        self._shared: set[str] = set()

    def since_last_run(self, version: Version, names: Collection[str]) -> None:
        self._own(version, names, f"has changed since this run began, {_OWN_WRITING}")

    def during_run(self, version: Version, names: Collection[str]) -> None:
        self._own(version, names, f"changed during the run, {_OWN_WRITING}")

    def in_build(self, version: Version, names: Collection[str]) -> None:
        cure = "If the build writes there, list that under ignore in its bot.toml."
        self._own(version, names, f"changed during its build, which may have missed that. {cure}")

    def _own(self, version: Version, names: Collection[str], what: str) -> None:
        if names:
            self.unsteady.add(version.name)
        if names := self._unnamed(version, names):
            self._warn(f"{_listed(names)} of {version.name} {what}")

    def beside(
        self,
        versions: Sequence[Version],
        changed: Mapping[str, Collection[str]],
        when: Literal["since", "during"],
    ) -> None:
        """`changed` has for each bot the files that are no part of its version, yet may matter."""
        bots = defaultdict[frozenset[str], list[str]](list)
        for version in versions:
            paths = {_path(version, name) for name in changed[version.name]}
            paths = {path for path in paths if not _is_a_bots_writing(path, versions)}
            if paths:
                self.unsteady.add(version.name)
            if paths := paths - self._named:
                bots[frozenset(paths)].append(version.name)
        time = "since this run began" if when == "since" else "during the run"
        for files, names in bots.items():
            self._warn(
                f"{_listed(list(map(os.path.relpath, files)))} changed {time}. If that matters to "
                f"{_listed(names)}, the results mix two versions. To be sure, say in bot.toml what "
                'else a bot is made of: sources = ["../common"], or [] for nothing else.'
            )

    def _unnamed(self, version: Version, names: Collection[str]) -> list[str]:
        """Those that no warning has named yet. From now on they count as named."""
        names = [name for name in names if _path(version, name) not in self._named]
        self._named.update(_path(version, name) for name in names)
        return names

    def shared_kept_files(self, versions: Sequence[Version]) -> None:
        """Warn of a bot from git that has today's untracked files, as one of its rivals has."""
        for version in versions:
            snapshot = version.stored.snapshot
            if not snapshot or not snapshot.is_borrowed:
                continue
            for rival in (it for it in versions if it is not version):
                if _path(rival, ".") != _path(version, ".") or not rival.described.folder:
                    continue
                shared = [n for n in snapshot.untracked if rival.hashes.get(n) == version.hashes[n]]
                if shared := [name for name in shared if _path(version, name) not in self._shared]:
                    self._shared.update(_path(version, name) for name in shared)
                    self._warn(
                        f"{version.name} and {rival.name} share {_listed(shared)}, as it is today, "
                        "since git does not hold it. So a change to it is not measured. Commit "
                        "it, or run tdarena regress at each commit before it changes: the "
                        "history then gives regress that commit's own."
                    )


def _is_a_bots_writing(path: str, versions: Sequence[Version]) -> bool:
    return any(
        it.described.leaves_out(os.path.relpath(path, _path(it, ".")), is_own=False)
        for it in versions
        if it.described.ignore
    )
