"""Whatever its author does, two contents of a bot never share a rating or a verdict in silence.

The bot notes with every move the content that it really read. For a longer search, set
TDARENA_SEQUENCES to a number of sequences.
"""

import collections
import json
import os
import random
import shutil

import pytest

from tdarena.core.records import Transcript
from tdarena.store.run import Run
from tests.bots.pausing import paused, pausing_bot
from tests.command import wait_until
from tests.experiments.repository import commit, git

#: What an edit may touch: the folder, a kept file, a neighbour, and what the build reads.
PLACES = ("bot/own.txt", "bot/model.bin", "common/beside.txt", "common/header.txt")
READS = (
    "content = '/'.join(open(it).read() if os.path.exists(it) else '-' for it in "
    "('own.txt', 'model.bin', '../common/beside.txt', 'built.txt', 'added.txt'))"
)
STEPS = {"edit": 5, "commit": 2, "clear": 1, "play": 5, "meddle": 2, "kill": 1, "test": 4}


class Author:
    def __init__(self, arena, seed):
        self.arena, self.dice = arena, random.Random(seed)
        self.cache = arena.folder / "cache"
        arena.env["TDARENA_CACHE"] = str(self.cache)
        keys = 'run = "python3 -S bot.py"\nkeep = ["model.bin"]\n'
        keys += 'build = "cp ../common/header.txt built.txt"\n'
        keys += 'sources = ["../common"]\n' if seed % 2 else ""
        writes = "; open('stats.txt', 'a').write('x')" if seed % 4 == 2 else ""
        bot = pausing_bot(arena, each_match=READS + writes, note="content")
        files = {"bot/bot.toml": keys, "bot/bot.py": bot, ".gitignore": "*.bin\nbuilt.txt"}
        commit(arena, dict.fromkeys(PLACES, "0") | files)
        #: The run that is being played, how far, and what was said since its last whole call.
        self.run, self.deals, self.said = 0, 0, ""
        self.known = {}
        self.tested = {}
        self.seen = collections.Counter()

    def edit(self):
        place = self.dice.choice([*PLACES, "bot/added.txt"])
        self.arena.write("new", self.dice.choice("012")).replace(self.arena.folder / "repo" / place)

    def commit(self):
        for words in (("add", "-A"), ("commit", "--allow-empty", "-m", "Go on")):
            git(self.arena.folder / "repo", *words)

    def clear(self):
        shutil.rmtree(self.cache, ignore_errors=True)

    def _on_disk(self):
        paths = (self.arena.folder / "repo" / it for it in (*PLACES, "bot/added.txt"))
        return "/".join(path.read_text() if path.exists() else "-" for path in paths)

    def _played(self, folder):
        """For each bot, the contents that it reported."""
        contents = collections.defaultdict(set)
        with Run(self.arena.folder / folder) as run:
            for record in run.records():
                assert not record.outcome.faults
                notes = Transcript.unpack(record.transcript).notes
                for bot, said in zip(record.outcome.plan.bots, notes, strict=True):
                    contents[bot].update(said.values())
        return contents

    def _match(self):
        self.deals += 2
        rival = "repo/bot@HEAD" if self.run % 2 else "builtin:random"
        bots = ("now=repo/bot", f"rival={rival}")
        return ("match", "tiger-dragon", *bots, "--seed", 1, "--deals", self.deals)

    def play(self):
        options = ("--out", f"run{self.run}", "--jobs", 1, "--move-ms", 60_000)
        done = self.arena(*self._match(), *options, code=None)
        if done.returncode == 0:
            assert self._on_disk() in self._played(f"run{self.run}")["now"]
        self._judge(done.returncode, done.stderr)

    def meddle(self, kill=False):
        self.run += self.run % 2  # only one of the two may count the matches
        with paused(self.arena, *self._match(), out=f"run{self.run}") as process:
            self.dice.choice([self.edit, self.edit, self.clear])()
            if kill:
                process.kill()
        wait_until(lambda: not self.arena.processes())
        self._judge(process.returncode, process.said)

    def kill(self):
        self.meddle(kill=True)

    def _judge(self, code, said):
        self.said += said
        if code == 2:
            assert "changed since playing" in said
            self.seen["refused"] += 1
            self.run, self.deals, self.said = self.run + 1, 0, ""
        elif code == 0:
            for bot, contents in self._played(f"run{self.run}").items():
                if len(contents) > self.known.get((self.run, bot), 1):
                    warnings = [it for it in self.said.splitlines() if "mix two versions" in it]
                    assert any(bot in it for it in warnings), (contents, self.said)
                    self.seen["mixed with a warning"] += 1
                self.known[self.run, bot] = max(1, len(contents))
            self.said = ""
        else:
            assert code == -9, said

    def test(self):
        words = ("regress", "now=repo/bot", "builtin:random", "--game", "tiger-dragon", "--jobs", 1)
        wide = ("--elo0", -900, "--elo1", -600, "--alpha", 0.4, "--beta", 0.4)
        done = self.arena(*words, *wide, "--skip-tested", "--format", "json", code=None)
        assert done.returncode in (0, 1), done.stderr
        result = json.loads(done.stdout)
        if result["skipped"]:
            self.seen["skipped"] += 1
        else:
            self.tested[result["seed"]] = self._played(result["run"])["now"]
        assert self.tested[result["seed"]] == {self._on_disk()}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("TDARENA_SEQUENCES", "3"))))
def test_two_contents_never_share_a_rating_or_a_skipped_verdict_in_silence(arena, seed):
    author = Author(arena, seed)
    steps = [step for step, count in STEPS.items() for _ in range(count)]
    author.dice.shuffle(steps)
    for step in [*steps, "play"]:
        getattr(author, step)()
    print(steps, author.seen)
    assert author.seen, "nothing was at stake in this sequence"
