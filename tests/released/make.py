"""Writes the archive of what commit 5de8849 stored and printed.

Install that commit in an environment of its own, and from this project's folder run:

    .venv/bin/python -m tests.released.make THAT_ENVIRONMENT/bin/python
"""

import os
import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.command import Arena, wait_until
from tests.machine import ROOT
from tests.regress.repository import git
from tests.released.cases import ARCHIVE, CASES, HOME, SLOW, STATES, command, regress

PYTHON = os.path.abspath(sys.argv[1])
ENV = {"PATH": "/usr/bin:/bin", "TDARENA_CACHE": str(HOME / "cache"), "LANG": "C.UTF-8"}
#: These are killed outright, and the others stopped as by Ctrl-C.
KILLED = ("round-robin", "swiss", "writer")


def start(folder, *words):
    words = [PYTHON, "-m", "tdarena", *map(str, words)]
    return subprocess.Popen(words, cwd=folder, env=ENV, stdout=subprocess.PIPE, text=True)


def tdarena(folder, *words, codes=(0,)):
    with start(folder, *words) as process:
        printed = process.stdout.read()
    assert process.returncode in codes, words
    return printed


def write_files(folder, files):
    for name, versions in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for text in versions if isinstance(versions, list) else [versions]:
            (folder / name).write_text(text)
            if isinstance(versions, list):
                for words in (("init", "--template="), ("add", name), ("commit", "-m", "Change")):
                    git(folder, *words)


def play(case, folder):
    def stored(state):
        words = ("export", f"results/{state}", "--format", "jsonl")
        return tdarena(folder, *words, codes=(0, 2)).count("\n")

    if case == "regress":
        words = regress("HEAD~2")
        words[1] = "mine@HEAD~1"
        tdarena(folder, *words, "--out", "results/earlier")
    printed = tdarena(folder, *command(case, "finished"), "--format", "json")
    (folder / "results" / "finished.json").write_text(printed)
    whole = stored("finished")
    SLOW.touch()
    with start(folder, *command(case, "interrupted"), "--jobs", 1 + (whole > 20)) as process:
        wait_until(lambda: Arena(folder).stored("results/interrupted") >= whole / 3)
        process.send_signal(signal.SIGKILL if case in KILLED else signal.SIGINT)
    SLOW.unlink()
    assert stored("interrupted") < whole


def note_what_it_prints(case, folder):
    results = folder / "results"
    for state in STATES:
        for name, format in (("standings", "json"), ("export", "jsonl")):
            printed = tdarena(folder, name, f"results/{state}", "--format", format)
            (results / f"{state}.{name}").write_text(printed)
    if case == "regress":
        (results / "history.json").write_text(tdarena(folder, "history", "--format", "json"))


def neutral(member):
    path = HOME / member.name
    if path.is_file():
        for private in (ROOT, Path(PYTHON).parents[1], Path.home()):
            assert os.fsencode(f"{private}/") not in path.read_bytes(), path
    # A bot's own writing is known by its time, to the nanosecond.
    seconds, nanoseconds = divmod(path.lstat().st_mtime_ns, 10**9)
    member.pax_headers = {"mtime": f"{seconds}.{nanoseconds:09}"}
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main():
    SLOW.parent.mkdir(parents=True)
    try:
        for case, files in CASES.items():
            write_files(HOME / case, files)
            play(case, HOME / case)
            note_what_it_prints(case, HOME / case)
        lister = [PYTHON, "-P", Path(__file__).with_name("interface.py")]
        (HOME / "interface.json").write_bytes(subprocess.check_output(lister, cwd=HOME))
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(HOME, ".", filter=neutral)
    finally:
        shutil.rmtree(HOME)


main()
