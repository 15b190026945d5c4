"""Asking git. Nothing here writes to a repository or its working tree."""

import os
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from tdarena.support.errors import InputError
from tdarena.support.text import one_line
from tdarena.versions.snapshot import is_within
from tdarena.versions.sources import is_leftover

_FETCH_ALL = 'Run "git fetch --unshallow", or give actions/checkout "fetch-depth: 0".'
# A hook that calls us has these set for its own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitFailed(Exception):
    pass


def run(folder: Path, *arguments: str, index: Path | None = None, feed: str = "") -> str:
    env = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    env |= {"GIT_OPTIONAL_LOCKS": "0"} | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=env, input=os.fsencode(feed), capture_output=True
        )
    except FileNotFoundError:
        raise GitFailed("git is not installed") from None
    if done.returncode:
        raise GitFailed(one_line(done.stderr.decode(errors="replace").strip(), 300))
    return os.fsdecode(done.stdout).removesuffix("\n")


def _folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def working_commit(
    path: Path, beside: Sequence[str] | None = None, foreign: Collection[str] = ()
) -> tuple[str, bool] | None:
    """The commit under `path`, and whether tracked files differ from it; None outside git.

    Those of `path` count, and those of the paths `beside` it, or with None of all the repository.
    """
    folder = _folder_of(path).resolve()
    try:
        top, commit = run(folder, "rev-parse", "--show-toplevel", "HEAD").rsplit("\n", 1)
        if not run(folder, "--literal-pathspecs", "ls-files", "--", str(path.resolve())):
            return None
        status = run(folder, "status", "--porcelain", "-z", "-uno", "--no-renames")
    except GitFailed:
        return None
    wanted = [str(path.resolve()), *(os.path.normpath(folder / it) for it in beside or ())]
    changed = [os.path.join(top, line[3:]) for line in status.split("\0") if line]
    return commit, any(
        (beside is None or any(is_within(it, own) or is_within(own, it) for own in wanted))
        and not is_leftover(os.path.basename(it))
        and not any(is_within(it, ours) for ours in foreign)
        for it in changed
    )


def is_tracked(path: Path) -> bool:
    try:
        return bool(run(path.parent, "--literal-pathspecs", "ls-files", "--", path.name))
    except GitFailed:
        return False


def untracked(top: Path, *, only_ignored: bool = False) -> list[str]:
    """What git does not hold, by paths from `top`. A folder that has nothing else ends in `/`."""
    which = ("--ignored", "--exclude-standard") if only_ignored else ()
    return run(top, "ls-files", "-z", "--others", "--directory", *which).split("\0")[:-1]


def path_in_repository(path: Path) -> str | None:
    """`path` from the top of its repository, which is the same in every clone."""
    try:
        top = run(_folder_of(path), "rev-parse", "--show-toplevel")
    except GitFailed:
        return None
    return os.path.relpath(path.resolve(), top)


def resolve(path: Path, ref: str, place: str) -> tuple[Path, str]:
    """The top of the repository that holds `path`, and the commit that `ref` names there."""
    folder = _folder_of(path)
    try:
        top = Path(run(folder, "rev-parse", "--show-toplevel"))
    except GitFailed as error:
        raise InputError(f"{place}: a ref needs a git repository at {folder} ({error}).") from None
    if ref == ":best":
        raise InputError(f"{place}: @:best is for the baseline of tdarena regress. Name a commit.")
    try:
        return top, run(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except GitFailed:
        if run(top, "rev-parse", "--is-shallow-repository") == "true":
            raise InputError(f'{place}: this shallow clone lacks "{ref}". {_FETCH_ALL}') from None
        raise InputError(
            f'{place}: "{ref}" is not a commit of {top}. Check it with "git log", or fetch it.'
        ) from None
