"""Where commits stand in their repository's history."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from tdarena.versions import git


class Ancestry(NamedTuple):
    #: Its date in seconds, raised to just after its parents' if a clock or a rebase says otherwise.
    order: int
    #: How many first parents lead back from it. None in a shallow clone, which cannot tell.
    depth: int | None


def ancestries(folder: Path, commits: Collection[str]) -> dict[str, Ancestry]:
    """Of those `commits` that the repository at `folder` has."""
    hashes = [it for it in commits if it.isalnum()]
    if not hashes:
        return {}
    walk = ("rev-list", "--ignore-missing", "--timestamp", "--parents", "--topo-order", "--reverse")
    try:
        is_shallow = git.run(folder, "rev-parse", "--is-shallow-repository") == "true"
        lines = git.run(folder, *walk, *hashes, "--").splitlines()
    except (git.GitFailed, OSError):
        return {}
    orders: dict[str, int] = {}
    depths: dict[str, int] = {}
    for date, commit, *parents in map(str.split, lines):
        orders[commit] = max([int(date), *(orders[parent] + 1 for parent in parents)])
        depths[commit] = depths[parents[0]] + 1 if parents else 0
    return {
        commit: Ancestry(orders[commit], None if is_shallow else depths[commit])
        for commit in hashes
        if commit in orders
    }
