"""Warnings that a rating may stand for more than one content of a bot's files."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from tdarena.build.program import Entrant
from tdarena.support.text import one_line
from tdarena.versions.repository import is_ignored_beside
from tdarena.versions.untracked import left_behind

_MOST_NAMED = 3
_OWN_WRITING = (
    "so its results may mix two versions. If the bot writes there, list that under ignore in its "
    "bot.toml. If the change was yours, play its matches again."
)


def _listed(names: Collection[str]) -> str:
    shown = [one_line(name, 80) for name in sorted(names)[:_MOST_NAMED]]
    more = len(names) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def _path(entrant: Entrant, name: str) -> str:
    return os.path.normpath(os.path.join(os.path.realpath(entrant.described.folder), name))


class Doubts:
    def __init__(self) -> None:
        #: The bots that may not have been one content throughout.
        self.unsteady: set[str] = set()
        self._warnings: list[str] = []
        #: Files that a warning has named.
        self._named: set[str] = set()

    def take(self) -> list[str]:
        taken, self._warnings = self._warnings, []
        return taken

    def since_last_run(self, entrant: Entrant, names: Collection[str]) -> None:
        self._own(entrant, names, f"has changed since this run began, {_OWN_WRITING}")

    def during_run(self, entrant: Entrant, names: Collection[str]) -> None:
        self._own(entrant, names, f"changed during the run, {_OWN_WRITING}")

    def in_build(self, entrant: Entrant, names: Collection[str]) -> None:
        cure = "If the build writes there, list that under ignore in its bot.toml."
        self._own(entrant, names, f"changed during its build, which may have missed that. {cure}")

    def _own(self, entrant: Entrant, names: Collection[str], what: str) -> None:
        if names:
            self.unsteady.add(entrant.name)
        if names := [name for name in names if _path(entrant, name) not in self._named]:
            self._named.update(_path(entrant, name) for name in names)
            self._warnings.append(f"{_listed(names)} of {entrant.name} {what}")

    def beside(
        self,
        entrants: Sequence[Entrant],
        changed: Mapping[str, Collection[str]],
        when: Literal["since", "during"],
    ) -> None:
        """`changed` has for each bot the files that are no part of its version, yet may matter."""
        bots = defaultdict[frozenset[str], list[str]](list)
        for entrant in entrants:
            paths = {_path(entrant, name) for name in changed[entrant.name]}
            paths = {path for path in paths if not _is_a_bots_writing(path, entrants)}
            if paths:
                self.unsteady.add(entrant.name)
            if paths := paths - self._named:
                bots[frozenset(paths)].append(entrant.name)
        time = "since this run began" if when == "since" else "during the run"
        for files, names in bots.items():
            self._warnings.append(
                f"{_listed(list(map(os.path.relpath, files)))} changed {time}. If that matters to "
                f"{_listed(names)}, the results mix two versions. To be sure, say in bot.toml what "
                'else a bot is made of: sources = ["../common"], or [] for nothing else.'
            )

    def lacking_files(self, entrants: Sequence[Entrant]) -> None:
        """Warn of a bot from git that may play weakly, or not at all, for want of its weights."""
        told: set[str] = set()
        for entrant in (it for it in entrants if not it.bot.submitted_as):
            names = left_behind(entrant.described, entrant.bot.folder)
            if names := [name for name in names if _path(entrant, name) not in told]:
                told.update(_path(entrant, name) for name in names)
                self._warnings.append(
                    f"{entrant.name} plays without {_listed(names)}, which its files name and git "
                    "does not hold. If it reads that, list it under keep in its bot.toml; if not, "
                    "under ignore."
                )

    def shared_kept_files(self, entrants: Sequence[Entrant]) -> None:
        """Warn of a bot from git that has today's untracked files, as one of its rivals has."""
        told: set[str] = set()
        for entrant in entrants:
            snapshot = entrant.version.snapshot
            if not snapshot or not snapshot.is_borrowed:
                continue
            for rival in (it for it in entrants if it is not entrant):
                if _path(rival, ".") != _path(entrant, ".") or not rival.described.folder:
                    continue
                shared = [n for n in snapshot.untracked if rival.hashes.get(n) == entrant.hashes[n]]
                if shared := [name for name in shared if _path(entrant, name) not in told]:
                    told.update(_path(entrant, name) for name in shared)
                    self._warnings.append(
                        f"{entrant.name} and {rival.name} share {_listed(shared)}, as it is today, "
                        "since git does not hold it. So a change to it is not measured. Commit "
                        "it, or run tdarena regress at each commit before it changes: the "
                        "history then gives regress that commit's own."
                    )


def _is_a_bots_writing(path: str, entrants: Sequence[Entrant]) -> bool:
    return any(
        is_ignored_beside(it.described, os.path.relpath(path, _path(it, ".")))
        for it in entrants
        if it.described.ignore
    )
