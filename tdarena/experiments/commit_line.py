"""The commits that a bisection chooses from."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.experiments.history import Trial
from tdarena.support.errors import InputError
from tdarena.support.text import one_line
from tdarena.versions import git, specs
from tdarena.versions.bot import Bot

#: A commit that changes nothing in the bot's own folder may still matter. These are the most that
#: its prior odds can be against one that does, and those of all such commits against all that do.
_EACH_ELSEWHERE, _ALL_ELSEWHERE = 0.1, 0.25


class Commit(NamedTuple):
    hash: str
    subject: str
    #: For a merge, the range of the commits that it brought in.
    merged: str | None


class CommitLine:
    """A good commit, and then each first parent up to a bad one that could have changed the bot."""

    def __init__(self, spec: str, span: str) -> None:
        name, unnamed = specs.split_name(spec)
        bare = specs.without_protocol(unnamed)
        self._protocol = unnamed.removesuffix(bare)
        self.spec, _ = specs.split_params(bare, Path.cwd())
        self._params = bare.removeprefix(self.spec)
        self._path = Path(os.path.expanduser(self.spec)).absolute()
        if not os.path.exists(self._path):
            raise InputError(
                f"{spec}: there is no such path. Name the bot's folder or file in its repository, "
                "with no @REF."
            )
        self._top, good, bad = _ends(self._path, span)
        self.span = f"{good[:10]}..{bad[:10]}"
        self._name = name or one_line(self._path.name if self._path.is_dir() else self._path.stem)
        ends = [self.bot_at(good), self.bot_at(bad)]
        own = [os.path.relpath(self._path.resolve(), self._top)]
        folder = own[0] if self._path.is_dir() else os.path.dirname(own[0])
        own += [os.path.join(folder, it) for bot in ends for it in bot.sources or ()]
        near = self._changing(good, bad, own)
        is_declared = all(bot.sources is not None for bot in ends)
        suspects = near if is_declared else self._changing(good, bad, ["."])
        if not suspects:
            raise InputError(f"{span}: no commit there changes {self.spec}. Name a wider range.")
        self.commits = [good, *suspects]
        changes_own, others = set(near), max(1, len(suspects) - len(near))
        elsewhere = min(_EACH_ELSEWHERE, _ALL_ELSEWHERE * max(1, len(near)) / others)
        self.weights = tuple(1.0 if it in changes_own else elsewhere for it in suspects)

    def _changing(self, good: str, bad: str, paths: list[str]) -> list[str]:
        """Those of the line that differ from the one before in any of `paths`, oldest first."""
        inside = [it for it in map(os.path.normpath, paths) if it.split("/")[0] != ".."]
        line = _line(self._top, good, bad)
        if not line:
            return []
        only = ("--literal-pathspecs", "rev-list", "--first-parent", f"{line[0]}..{bad}")
        changing = set(git.run(self._top, *only, "--", *inside).split())
        # The first is compared with the good commit, which need not be its first parent.
        differ = ("--literal-pathspecs", "diff-tree", "-r", "--name-only", good, line[0])
        changing.update(line[:1] if git.run(self._top, *differ, "--", *inside) else ())
        return [commit for commit in line if commit in changing]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(self._name_at, self.commits))

    def _name_at(self, commit: str) -> str:
        return f"{self._name}@{commit[:10]}"

    def bot_at(self, commit: str) -> Bot:
        """Raises `InputError` if it is not a bot there."""
        place = f"{self.spec}@{commit[:10]}"
        spec = f"{self._protocol}{self.spec}@{commit}{self._params}"
        bot = specs.from_spec(spec, Path.cwd(), place=place)
        return replace(bot, name=self._name_at(commit))

    def describe(self, version: int) -> Commit:
        commit = self.commits[version]
        shown = git.run(self._top, "rev-list", "-1", "--format=%P%n%s", commit, "--")
        _, parents, subject = f"{shown}\n".split("\n")[:3]
        merged = None
        if len(sides := parents.split()) == 2:
            with contextlib.suppress(git.GitFailed):  # they may share no history
                merged = f"{git.run(self._top, 'merge-base', *sides)[:10]}..{sides[1][:10]}"
        return Commit(commit, subject, merged)


def _line(top: Path, good: str, bad: str) -> list[str]:
    """The first parents of `bad` that have `good` in them, oldest first, and then `bad`."""
    span = f"{good}..{bad}"
    descendants = set(git.run(top, "rev-list", "--ancestry-path", span, "--").split())
    parents = git.run(top, "rev-list", "--first-parent", "--reverse", span, "--").split()
    return [commit for commit in parents if commit in descendants]


def _ends(path: Path, span: str) -> tuple[Path, str, str]:
    good, dots, bad = span.partition("..")
    if not (good and dots) or bad.startswith("."):
        raise InputError(f'"{span}" is not a range of commits. Write GOOD..BAD, as in v1..HEAD.')
    (top, good), (_, bad) = (git.resolve(path, it or "HEAD", span) for it in (good, bad))
    try:
        base = git.run(top, "merge-base", good, bad)
    except git.GitFailed:
        raise InputError(f"{span}: the two share no history here. Fetch it all.") from None
    if base == bad != good:
        raise InputError(f"{span}: the bad commit is the older. Write the good one first.")
    if base != good:
        raise InputError(
            f"{span}: the good commit is on another branch. If the bot was still good where the "
            f"two part, use {base[:10]}..{bad[:10]}."
        )
    return top, good, bad


def span_of(trial: Trial, path: Path) -> tuple[str, int] | None:
    """A test's `GOOD..BAD` and its number of commits, if its bots are two of one line."""
    ours, theirs = trial.bots
    if not (ours.commit and theirs.commit) or ours.path != theirs.path:
        return None
    span = f"{theirs.commit[:10]}..{ours.commit[:10]}"
    try:
        return span, len(_line(*_ends(path, span)))
    except (InputError, git.GitFailed):
        return None
