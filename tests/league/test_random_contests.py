"""Random sequences of hand-ins, renames, namesakes, rulings and kills, against a simple model."""

import hashlib
import random
import re
import signal
import subprocess
import sys
import zipfile
from typing import NamedTuple

import pytest

from tdarena.store.run import Run
from tdarena.versions.stored import kept_in_run
from tests.command import wait_until
from tests.league.contests import in_seconds, says

#: By Moodle's numbers. The roster has these as its ids.
STUDENTS = {70101: "Ann Quill", 70102: "Ann Quill", 70103: "Bo Zither", 70104: "Bo Zither"}
PRIVATE = re.compile(r"(?i)quill|zither|\b7010\d\b")
NAMES = ["Owl", "Yak", "Elk", "Fox", "Ibis"]
#: The command, which is killed as it is about to rename a file or open the store for the Nth time.
KILLED = """
import itertools, os, sys
from tdarena.cli import main

fatal, events = int(sys.argv.pop(1)), itertools.count(1)

def count(event, arguments):
    is_ours = event in ("os.rename", "sqlite3.connect") and "__pycache__" not in str(arguments[0])
    if is_ours and next(events) == fatal:
        os.kill(os.getpid(), 9)

sys.addaudithook(count)
main()
"""


class Sent(NamedTuple):
    student: int
    source: str
    is_good: bool
    step: int


class Model:
    def __init__(self, cup, dice):
        self.cup, self.dice = cup, dice
        self.sent, self.step = [], 0
        self.names, self.has_roster = dict(zip(STUDENTS, NAMES, strict=False)), False
        #: The step of each ruling that stands, by its kind and its student.
        self.rulings = {}
        #: The student whose words each private folder has held.
        self.owners = {}

    def hand_in(self, student):
        is_good = self.step == 0 or self.dice.random() < 0.75
        move = self.dice.randint(1, 9) if is_good else "rubbish"
        source = says(move, f"words of {student} at {self.step}")
        folder = f"in/{STUDENTS[student]}_{student}_assignsubmission_file"
        self.cup.arena.write(f"{folder}/bot.sh", source)
        self.sent.append(Sent(student, source, is_good, self.step))

    def rename(self):
        self.names = dict(zip(STUDENTS, self.dice.sample(NAMES, 4), strict=True))
        rows = "".join(f"{id},{name},{STUDENTS[id]}\n" for id, name in self.names.items())
        self.cup.arena.write("roster.csv", f"id,name,real name\n{rows}")
        self.has_roster = True
        self.cup.set(HOUSE.replace("[bots]", 'roster = "roster.csv"\n[bots]'))

    def rule(self):
        kind = self.dice.choice(["freeze", "freeze", "extend", "extend", "disqualify"])
        student = None if kind == "freeze" else self.dice.choice(self.sent).student
        words = [] if student is None else [self.dice.choice([student, self.names[student]])]
        if self.rulings.pop((kind, student), None) is None:
            self.rulings[kind, student] = self.step
            words += ["--until", in_seconds(3600)] * (kind == "extend")
        else:
            words.append("--undo")
        self.cup.rule(kind, *words, "--reason", "Because")

    def is_held(self, sent):
        """In each step the ruling comes before the hand-ins."""
        never, freeze = 10**6, self.rulings.get(("freeze", None), 10**6)
        is_lifted = self.rulings.get(("extend", sent.student), -1) > freeze
        is_out = sent.step >= self.rulings.get(("disqualify", sent.student), never)
        return is_out or (sent.step >= freeze and not is_lifted)

    def check_private_folders(self):
        for folder in (self.cup.arena.folder / "own").glob("[!.]*"):
            for student in re.findall(r"words of (\d+)", self.cup.texts_in(folder)):
                assert self.owners.setdefault(folder.name, student) == student

    def check_ratings(self):
        by_hash = {hashlib.sha256(it.source.encode()).hexdigest(): it for it in self.sent}
        rated, current = set(), {}
        with Run(self.cup.folder) as run:
            for entry in run.entries:
                if entry.is_rated and entry.owner not in run.settings.house:
                    bot = kept_in_run(run.folder, entry.name, entry.fingerprint)
                    rated.add(sent := by_hash[bot.snapshot.hashes["bot.sh"]])
                    current |= {entry.owner: sent} if entry.is_current else {}
        due = [it for it in self.sent if it.is_good and not self.is_held(it)]
        due = [it for it in due if ("disqualify", it.student) not in self.rulings]
        assert rated == set(due)
        if self.has_roster:
            assert current == {self.names[sent.student]: sent for sent in due}
            assert self.cup.board().keys() - {"a", "b"} == current.keys()


HOUSE = 'deals = 1\nhouse = ["a", "b"]\n[bots]\na = "a.sh"\nb = "b.sh"'


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a killed runner's bots may linger")
@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_private_leaks_and_nothing_held_is_rated(arena, cup, seed):
    model, kills = Model(cup, dice := random.Random(seed)), 0
    cup.set(HOUSE)
    arena.write("a.sh", says(3))
    arena.write("b.sh", says(6))
    publishing = "--private", "own", "--report", "site"
    for model.step in range(12):
        if model.has_roster and dice.random() < 0.7:
            model.rule()
        if model.step == 2 or (model.step > 2 and dice.random() < 0.4):
            model.rename()
        for student in dice.sample(list(STUDENTS), dice.randint(1, 2)):
            model.hand_in(student)
        if model.step and dice.random() < 0.4:
            words = [sys.executable, "-c", KILLED, dice.randint(1, 40), *cup.words(*publishing)]
            done = subprocess.run(
                list(map(str, words)), cwd=arena.folder, env=arena.env, capture_output=True
            )
            assert done.returncode in (0, -signal.SIGKILL), done.stderr
            kills += bool(done.returncode)
            wait_until(lambda: not arena.processes())
            arena("report", "run", "--private", "own", "--replays", 0)
            model.check_private_folders()
        cup.run(*publishing)
        model.check_private_folders()
        model.check_ratings()
        if model.has_roster:
            assert not PRIVATE.findall(cup.texts_in("site"))
    assert (kills > 0, len(set(model.owners.values())), len(model.owners)) == (True, 4, 4)
    cup.run("--close", *publishing)
    with zipfile.ZipFile(arena.folder / "site/results.zip") as results:
        assert not PRIVATE.findall("".join(str(results.read(it)) for it in results.namelist()))
    arena("verify", "run")
