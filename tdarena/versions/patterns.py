"""Patterns of paths, as git reads them in a .gitignore."""

import functools
import math
import re
from collections.abc import Iterable

#: In steps of matching, which is about a second's worth.
_MOST_EFFORT = 10**8


class Patterns:
    """Names are normalised paths from a bot's folder, which may begin with `../`."""

    def __init__(self, patterns: Iterable[str]) -> None:
        """Raises `ValueError` for what is no pattern."""
        from pathspec import GitIgnoreSpec

        lines = [re.sub(r"^(!?)(\./)+(?=\.\./)", r"\1", line) for line in patterns]
        lines = [re.sub(r"^(!?)(\./)+", r"\1/", line) for line in lines]
        leading_out = [line for line in lines if line.removeprefix("!").startswith("../")]
        at_any_depth = [line for line in lines if "/" not in line.replace("**/", "").rstrip("/")]
        try:
            self._inside = GitIgnoreSpec.from_lines(lines)
            self._leading_out = GitIgnoreSpec.from_lines(leading_out)
            self._at_any_depth = GitIgnoreSpec.from_lines(at_any_depth)
        except re.error as error:
            raise ValueError(error.msg) from None

    def fit(self, name: str, *, is_folder: bool = False, is_own: bool = True) -> bool:
        """Outside the bot's folder, a pattern such as `*.txt` fits only what `is_own`."""
        parts = name.split("/")
        above = parts.count("..")
        for depth in range(above + 1, len(parts) + 1):
            slash = "/" if is_folder or depth < len(parts) else ""
            patterns = self._leading_out if above else self._inside
            fits = patterns.check_file("/".join(parts[:depth]) + slash).include
            if fits is None and above and is_own:
                fits = self._at_any_depth.match_file("/".join(parts[above:depth]) + slash)
            # Nothing can be taken back out of a folder that is left out.
            if fits:
                return True
        return False


_compiled = functools.lru_cache(maxsize=256)(Patterns)


def fits(
    name: str, patterns: tuple[str, ...], *, is_folder: bool = False, is_own: bool = True
) -> bool:
    return bool(patterns) and _compiled(patterns).fit(name, is_folder=is_folder, is_own=is_own)


def exactly(name: str) -> str:
    """The pattern that fits just this path."""
    escaped = re.sub(r"([\\*?\[]| $)", r"\\\1", name)
    return escaped if name.startswith("../") else f"/{escaped}"


def are_too_slow(patterns: Iterable[str], names: Iterable[str]) -> bool:
    """Whether matching could take long. Each further wildcard multiplies the ways to try."""
    wildcards = [len(re.findall(r"\*+", pattern)) for pattern in patterns]
    effort = 0
    for name in names:
        longest, depth = max(map(len, name.split("/"))), name.count("/") + 1
        for count in wildcards:
            effort += depth * (100 + math.comb(longest + depth + count, count))
        if effort > _MOST_EFFORT:
            return True
    return False


def for_path(name: str) -> str:
    """The same, as a person would write it: a plain name needs no slash before it."""
    return exactly(name) if name.startswith(("!", "#")) else exactly(name).removeprefix("/")
