"""Play every OpenSpiel game that tdarena accepts, then verify each run and make its report.

python benchmarks/openspiel.py [NAME]...
"""

import contextlib
import io
import sys
from pathlib import Path

from rig import workplace

from tdarena import cli
from tdarena.games.openspiel.library import game_types
from tdarena.games.openspiel.loading import playable_names
from tdarena.store.run import Run


def failure_of(*words: str) -> str:
    """What the command said, if it failed."""
    said = io.TextIOWrapper(io.BytesIO(), write_through=True)
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        code = cli.run(words)
    return f"{words[0]}: exit {code}\n{said.buffer.getvalue().decode()}" if code else ""


def trouble_with(name: str) -> str:
    once = ("--deals", "1", "--seed", "1", "--jobs", "1", "--out", name)
    if failure := (
        failure_of("match", f"openspiel:{name}", "builtin:random", "kit", *once)
        or failure_of("verify", name)
        or failure_of("report", name, "--out", f"{name}-site")
    ):
        return failure
    with Run(Path(name)) as run:
        outcomes = list(run.outcomes())
    if any(outcome.faults or outcome.capped for outcome in outcomes):
        return "a match had a fault, or did not end"
    return "" if outcomes and Path(f"{name}-site/index.html").exists() else "nothing was written"


def main() -> None:
    names, failed = sys.argv[1:] or playable_names(), 0
    with workplace():
        failure_of("new", "kit")
        for name in names:
            trouble = trouble_with(name)
            failed += bool(trouble)
            print(f"{name:24} {trouble or 'ok'}", flush=True)
    print(f"{len(names) - failed} of {len(names)} pass. OpenSpiel has {len(game_types())} games.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
