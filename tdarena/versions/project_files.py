"""The files that tell Python's and Node's tools about a project, and what libraries they pin."""

import json
import os
import re
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from tdarena.versions.snapshot import is_within

_PYTHON = re.compile(r"pyproject\.toml|(uv|poetry|pdm)\.lock|(requirements|constraints).*\.txt")
_NODE = re.compile(r"package(-lock)?\.json|yarn\.lock")
#: Those that pin nothing, or only what the bot does not run with.
_OTHERS = re.compile(
    r"\.(python-version|nvmrc|node-version|tool-versions|npmrc|envrc|gitignore|gitattributes)"
    r"|uv\.toml|pnpm-lock\.yaml|Cargo\.lock|requirements.*\b(dev|tests?|docs?|lint)\b.*\.txt"
)


def is_project_file(name: str) -> bool:
    return any(kind.fullmatch(os.path.basename(name)) for kind in (_PYTHON, _NODE, _OTHERS))


def above(home: str, names: Iterable[str]) -> list[str]:
    """The project files among `names` that are in the folder `home`, or in one above it."""
    return [
        it for it in names if is_project_file(it) and is_within(home, os.path.dirname(it) or ".")
    ]


def language_of(name: str) -> str | None:
    """Whose libraries a file pins, if any."""
    base = os.path.basename(name)
    if _OTHERS.fullmatch(base):
        return None
    return "python" if _PYTHON.fullmatch(base) else "node" if _NODE.fullmatch(base) else None


def pins_in(name: str, text: str) -> dict[str, str]:
    """What a file asks of each library that the bot runs with."""
    base = os.path.basename(name)
    try:
        if base == "pyproject.toml":
            pins = _of_pyproject(tomllib.loads(text))
        elif base == "yarn.lock":
            pins = iter(re.findall(r'^"?(@?[^@\s"]+)@.*:\n +version:? "?([^"\n]+)', text, re.M))
        elif base.endswith(".lock"):
            pins = _of_python_lock(tomllib.loads(text).get("package", []))
        elif base.endswith(".json"):
            pins = _of_npm(json.loads(text))
        else:
            pins = map(
                _requirement, re.sub(r"\\\r?\n|(^|\s)#.*", " ", text, flags=re.M).split("\n")
            )
        asked: dict[str, set[str]] = {}
        for library, version in pins:
            asked.setdefault(library, set()).add(version)
        return {library: " and ".join(sorted(all)) for library, all in asked.items() if library}
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        # Such a file is the same as another only if its text is.
        return {"libraries": f"in a form that cannot be read ({zlib.crc32(text.encode()):x})"}


def _requirement(line: str) -> tuple[str, str]:
    line = re.sub(r"--hash\S+", "", line).strip()
    found = re.match(r"[A-Za-z0-9][\w.-]*(?![\w.+-]*://)", line)
    if not found:  # an option or an address, which stands for itself
        return line, "it"
    return _normal(found[0]), "".join(line[found.end() :].split()) or "any version"


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _of_pyproject(keys: Any) -> Iterator[tuple[str, str]]:
    yield from map(_requirement, keys.get("project", {}).get("dependencies", []))
    for name, wanted in keys.get("tool", {}).get("poetry", {}).get("dependencies", {}).items():
        yield _normal(name), str(wanted)


def _of_python_lock(packages: Any) -> Iterator[tuple[str, str]]:
    """Without the project's own packages, and those that only its developers' tools need."""
    own = [it for it in packages if {"editable", "virtual"} & it.get("source", {}).keys()]
    needed: set[str] = set()
    waiting = list(own)
    while waiting:
        package = waiting.pop()
        extras = [it for group in package.get("optional-dependencies", {}).values() for it in group]
        new = {it["name"] for it in (*package.get("dependencies", []), *extras)} - needed
        needed |= new
        waiting += [it for it in packages if it["name"] in new] if new else []
    for package in packages:
        is_needed = package["name"] in needed if own else "main" in package.get("groups", ["main"])
        if is_needed and package not in own:
            commit = package.get("source", {}).get("git", "")
            yield _normal(package["name"]), f"{package.get('version', '')} {commit}".strip()


def _of_npm(keys: Any) -> Iterator[tuple[str, str]]:
    for path, package in keys.get("packages", {}).items():
        if "node_modules/" in path and "version" in package and not package.get("dev"):
            yield path.rpartition("node_modules/")[2], package["version"]
    if "packages" not in keys:
        for name, wanted in keys.get("dependencies", {}).items():
            yield name, wanted if isinstance(wanted, str) else wanted["version"]
