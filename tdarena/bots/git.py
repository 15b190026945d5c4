"""Bots as they were at a commit. Nothing here writes to the repository or its working tree."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tdarena.bots.cache import cache_folder, locked
from tdarena.errors import InputError, MachineError
from tdarena.text import one_line

_FETCH_ALL = 'Run "git fetch --unshallow", or give actions/checkout "fetch-depth: 0".'
# A hook that calls us has these set for its own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitFailed(Exception):
    pass


def run(folder: Path, *arguments: str, index: Path | None = None) -> str:
    env = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    env |= {"GIT_OPTIONAL_LOCKS": "0"} | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
    except FileNotFoundError:
        raise GitFailed("git is not installed") from None
    if done.returncode:
        raise GitFailed(one_line(done.stderr.decode(errors="replace").strip(), 300))
    return os.fsdecode(done.stdout).removesuffix("\n")


def _folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def working_commit(path: Path) -> tuple[str, bool] | None:
    """The commit under `path`, and whether its tracked files differ from it; None outside git."""
    folder = _folder_of(path)
    try:
        commit = run(folder, "rev-parse", "--verify", "HEAD")
        if not run(folder, "--literal-pathspecs", "ls-files", "--", str(path)):
            return None
        changes = run(folder, "--literal-pathspecs", "status", "-suno", "--", str(path))
    except GitFailed:
        return None
    return commit, bool(changes)


def path_in_repository(path: Path) -> str | None:
    """`path` from the top of its repository, which is the same in every clone."""
    try:
        top = run(_folder_of(path), "rev-parse", "--show-toplevel")
    except GitFailed:
        return None
    return os.path.relpath(path.resolve(), top)


def check_out(path: Path, ref: str, keep: Sequence[str], place: str) -> tuple[Path, str]:
    """`path` within a cached copy of its whole repository at `ref`, and the commit."""
    folder = _folder_of(path)
    try:
        top = Path(run(folder, "rev-parse", "--show-toplevel"))
    except GitFailed as error:
        raise InputError(f"{place}: a ref needs a git repository at {folder} ({error}).") from None
    commit = _resolve(top, ref, place)
    borrowed = sorted({_kept(folder.resolve(), top, each, place) for each in keep})
    lender = hashlib.sha256(repr((top, borrowed)).encode()).hexdigest()[:12]
    copy = cache_folder("git") / (f"{commit}-{lender}" if borrowed else commit)
    with locked(copy):
        if not copy.exists():
            _export(top, commit, borrowed, copy)
    inside = copy / path.resolve().relative_to(top)
    if not inside.exists():
        raise InputError(f"{place}: {path} was not there at {ref}. Name a commit that has it.")
    return inside, commit


def _resolve(top: Path, ref: str, place: str) -> str:
    if ref == ":best":
        raise InputError(f"{place}: @:best is for the baseline of tdarena regress. Name a commit.")
    try:
        return run(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except GitFailed:
        if run(top, "rev-parse", "--is-shallow-repository") == "true":
            raise InputError(f'{place}: this shallow clone lacks "{ref}". {_FETCH_ALL}') from None
        raise InputError(
            f'{place}: "{ref}" is not a commit of {top}. Check it with "git log", or fetch it.'
        ) from None


def _kept(folder: Path, top: Path, entry: str, place: str) -> Path:
    path = Path(os.path.normpath(folder / entry))
    if path == top or not path.is_relative_to(top) or not path.exists():
        raise InputError(f'{place}: keep names "{entry}", which is not in {folder}. Put it there.')
    return path.relative_to(top)


def _export(top: Path, commit: str, borrowed: Sequence[Path], copy: Path) -> None:
    scratch = Path(tempfile.mkdtemp(dir=copy.parent, prefix="partial-"))
    try:
        tree = scratch / "tree"
        _write_tree(top, commit, tree, scratch / "index")
        for path in borrowed:
            if not os.path.lexists(tree / path):
                (tree / path).parent.mkdir(parents=True, exist_ok=True)
                (tree / path).symlink_to(top / path)
        tree.rename(copy)
    except GitFailed as error:
        raise MachineError(f"git could not copy commit {commit[:10]} of {top}: {error}") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _write_tree(repository: Path, commit: str, target: Path, index: Path) -> None:
    # Through an index of our own: `git archive` would drop what is marked export-ignore.
    target.mkdir(exist_ok=True)
    index.unlink(missing_ok=True)
    whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
    run(repository, *whole, "read-tree", commit, index=index)
    run(repository, *whole, "checkout-index", "--all", f"--prefix={target}/", index=index)
    for entry in run(repository, "ls-tree", "-rz", commit).split("\0"):
        facts, _, path = entry.partition("\t")
        if facts.startswith("160000") and (repository / path / ".git").exists():
            _write_tree(repository / path, facts.split()[2], target / path, index)
