"""Writes the archive of what a released commit stored and printed.

Install that commit, with OpenSpiel, in an environment of its own. From this project's folder run:

    .venv/bin/python -m tests.released.make COMMIT THAT_ENVIRONMENT/bin/python
"""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.command import wait_until
from tests.experiments.repository import git
from tests.machine import ROOT
from tests.released.cases import HOME, RELEASES, SLOW, archive_of, empty_home, spelled

RELEASE, PYTHON = sys.argv[1], os.path.abspath(sys.argv[2])
ENV = {"PATH": "/usr/bin:/bin", "TDARENA_CACHE": str(HOME / "cache"), "LANG": "C.UTF-8"}


def start(folder, *words):
    words = [PYTHON, "-m", "tdarena", *map(str, words)]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    return subprocess.Popen(words, cwd=folder, env=ENV, text=True, **pipes)


def tdarena(folder, *words, typed=""):
    with start(folder, *words) as process:
        printed, _ = process.communicate(typed)
    assert process.returncode == 0, words
    return printed


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.write_text(git(ROOT, "show", f"{RELEASE}:{content}") + "\n")
        elif isinstance(content, list):
            top = folder / "repo" if name.startswith("repo/") else folder
            for text in content:
                path.write_text(text)
                for words in (("init", "--template="), ("add", path), ("commit", "-m", "Change")):
                    git(top, *words)
        else:
            path.write_text(content)


def take_steps(steps, folder, state):
    for step in steps:
        if isinstance(step, dict):
            write_files(folder, step)
        else:
            tdarena(folder, *spelled(step, state))


def stored(run):
    """How many matches a run holds, which may be under way."""
    with contextlib.suppress(sqlite3.OperationalError):
        store = sqlite3.connect(f"file:{run}/run.sqlite?mode=ro", uri=True)
        with contextlib.closing(store):
            return store.execute("SELECT count(*) FROM matches").fetchone()[0]
    return 0


def play(case, folder):
    results = folder / "results"
    take_steps(case.once, folder, None)
    take_steps(case.before, folder, "finished")
    if case.typed:
        tdarena(folder, *case.command("finished"), typed=case.typed)
        return
    printed = tdarena(folder, *case.command("finished"), "--format", "json")
    whole = stored(results / "finished")
    if case.after:
        take_steps(case.after, folder, "finished")
        printed = tdarena(folder, *case.command("finished"), "--format", "json")
    (results / "finished.json").write_text(printed)

    take_steps(case.before, folder, "interrupted")
    earlier = stored(results / "interrupted")
    enough = earlier + (whole - earlier) / 3
    SLOW.touch()
    with start(folder, *case.command("interrupted"), "--jobs", 1 + (whole > 20)) as process:
        wait_until(lambda: stored(results / "interrupted") >= enough)
        process.send_signal(signal.SIGKILL if case.killed else signal.SIGINT)
    SLOW.unlink()
    assert stored(results / "interrupted") < whole
    take_steps(case.after, folder, "interrupted")


def note_what_it_prints(case, folder):
    results = folder / "results"
    for state in case.states:
        for name, format in (("standings", "json"), ("export", "jsonl")):
            printed = tdarena(folder, name, f"results/{state}", "--format", format)
            (results / f"{state}.{name}").write_text(printed)
    if case.words[0] == "regress":
        (results / "history.json").write_text(tdarena(folder, "history", "--format", "json"))


def neutral(member):
    path = HOME / member.name
    content = path.read_bytes() if path.is_file() else os.fsencode(member.linkname)
    for private in (ROOT, Path(PYTHON).parents[1], Path.home()):
        assert os.fsencode(f"{private}/") not in content, path
    # A bot's own writing is known by its time, to the nanosecond.
    seconds, nanoseconds = divmod(path.lstat().st_mtime_ns, 10**9)
    member.pax_headers = {"mtime": f"{seconds}.{nanoseconds:09}"}
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main():
    with empty_home():
        SLOW.parent.mkdir()
        for name, case in RELEASES[RELEASE].items():
            write_files(HOME / name, case.files)
            play(case, HOME / name)
            note_what_it_prints(case, HOME / name)
        with tarfile.open(archive_of(RELEASE), "w:xz") as archive:
            archive.add(HOME, ".", filter=neutral)


if __name__ == "__main__":
    main()
