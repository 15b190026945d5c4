"""Where commits stand in their repository's history."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from tdarena.support.text import one_line
from tdarena.versions import git

_SUBJECT_WIDTH = 100


class Ancestry(NamedTuple):
    #: Its date in seconds, raised to just after its parents' if a clock or a rebase says otherwise.
    order: int
    #: How many first parents lead back from it. None in a shallow clone, which cannot tell.
    depth: int | None
    #: The first line of its message.
    subject: str


def ancestries(folder: Path, commits: Collection[str]) -> dict[str, Ancestry]:
    """Of those `commits` that the repository at `folder` has."""
    hashes = [it for it in commits if it.isalnum()]
    if not hashes:
        return {}
    walk = ("rev-list", "--ignore-missing", "--timestamp", "--parents", "--topo-order", "--reverse")
    titles = ("rev-list", "--ignore-missing", "--no-walk", "--pretty=oneline", "--no-abbrev-commit")
    try:
        is_shallow = git.run(folder, "rev-parse", "--is-shallow-repository") == "true"
        lines = git.run(folder, *walk, *hashes, "--").splitlines()
        named = git.run(folder, *titles, *hashes, "--").split("\n")
    except (git.GitFailed, OSError):
        return {}
    orders: dict[str, int] = {}
    depths: dict[str, int] = {}
    for date, commit, *parents in map(str.split, lines):
        orders[commit] = max([int(date), *(orders[parent] + 1 for parent in parents)])
        depths[commit] = depths[parents[0]] + 1 if parents else 0
    subjects = {line.partition(" ")[0]: line.partition(" ")[2] for line in named}
    return {
        commit: Ancestry(
            orders[commit],
            None if is_shallow else depths[commit],
            one_line(subjects[commit], _SUBJECT_WIDTH),
        )
        for commit in hashes
        if commit in orders
    }
