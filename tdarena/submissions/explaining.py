"""What the organiser is told of a run's submissions."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tdarena.process.sandbox import Sandbox
from tdarena.submissions.search import is_document
from tdarena.submissions.submission import Taken
from tdarena.support.problems import Problem
from tdarena.support.text import listed
from tdarena.versions.unplayable import Unplayable
from tdarena.versions.version import Version


def explained(error: Unplayable, taken: Taken, sandbox: Sandbox | None) -> Unplayable:
    """A submission's failure to build, with what the organiser must offer for it."""
    problem = error.problem._replace(private=f"{error.problem.private} {taken.lacks}".strip())
    for tool in taken.tools:
        if not shutil.which(tool, path=sandbox.path if sandbox else None):
            offer = ", or offer its folder with [sandbox] read" if sandbox else ""
            wording = f"its build needs {tool}, which was not found."
            problem = Problem.of("build", wording, cure=f"Install it{offer}.")
    return Unplayable(error.bot, problem, log=error.log)


def warnings_about(
    ready: Sequence[Version], taken: Mapping[str, Taken], has_libraries: bool
) -> Iterator[str]:
    by_content = defaultdict(list)
    for version in (version for version in ready if version.entrant in taken):
        # The files may have been renamed, and each entrant writes a report of their own.
        files = sorted(digest for name, digest in version.hashes.items() if not is_document(name))
        by_content[tuple(files)].append(version.name)
        if not_run := taken[version.entrant].not_run:
            yield (
                f"{version.name} plays the file that is named as the main one, and not "
                f"{listed(not_run)}. If that is wrong, remove it or add a bot.toml."
            )
        # A build that has worked has found what it needs.
        if (lacks := taken[version.entrant].lacks) and not (
            has_libraries or version.described.build
        ):
            yield f"{version.name} may not start. {lacks}"
    for *others, last in by_content.values():
        if others:
            yield f"{', '.join(others)} and {last} handed in the same files, byte for byte."
