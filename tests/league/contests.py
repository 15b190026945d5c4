"""What the tests of a contest's record share."""

import contextlib
import signal
import subprocess
import time
from datetime import UTC, datetime

from tdarena.store.contest_writer import reading_record
from tests.command import script, wait_until
from tests.prizes.cup import GAME
from tests.readable import text_of

#: It says a number in the game `High`, and writes `WORDS` to its log. A shell starts quickly.
_BOT = r"""#!/bin/sh
echo 'WORDS' >&2
while read -r line; do
  case $line in *'"id"'*)
    id=${line#*\"id\":}
    echo "{\"id\": ${id%%[,\}]*}, \"move\": \"NUMBER\"}"
  esac
done
"""


def faulty_after_its_trial(before=""):
    """A trial is in the first seat, and this bot faults in the second."""
    source = script("(legal[0] if seat == 0 else 'rubbish')", before)
    return source.replace("dice = ", "seat = message['seat']; dice = ")


def says(number, words=""):
    return _BOT.replace("WORDS", words).replace("NUMBER", str(number))


def in_seconds(seconds):
    """As a tournament file and `--until` take it."""
    return datetime.fromtimestamp(time.time() + seconds, UTC).isoformat(timespec="milliseconds")


class Cup:
    """A league of entries in the folder `in`. The higher number wins."""

    def __init__(self, arena):
        self.arena = arena
        self.folder = arena.folder / "run"
        arena.write("high.py", GAME)
        (arena.folder / "in").mkdir()
        self.set()

    def set(self, keys="", format="league"):
        top = 'game = "high.py:High"\nsubmissions = "in"\nisolation = "reuse"\n'
        deals = "" if "deals" in keys else "deals = 2\n"
        self.arena.write("cup.toml", f'{top}format = "{format}"\n{deals}{keys}\n')

    def hand_in(self, words="", **numbers):
        for name, number in numbers.items():
            self.arena.write(f"in/{name}.sh", says(number, words or f"log of {name}"))

    def roster(self, **names):
        rows = "".join(f"{id},{name}\n" for id, name in names.items())
        self.arena.write("roster.csv", f"id,name\n{rows}")

    def words(self, *words):
        return "run", "cup.toml", "--out", "run", "--jobs", 1, *words

    def run(self, *words, **options):
        return self.arena(*self.words(*words), **options)

    def rule(self, kind, *words, **options):
        return self.arena("contest", kind, "run", *words, **options)

    def standings(self, *words):
        return self.arena.json("standings", "run", *words)

    def board(self, *words):
        """Each row's version, by its name."""
        return {row["name"]: row.get("version") for row in self.standings(*words)["bots"]}

    def held(self):
        return [notice["name"] for notice in self.standings()["held"]]

    def states(self, entrant):
        with reading_record(self.folder) as record:
            return [hand_in.state for hand_in in record.hand_ins(record.entrant(entrant).id)]

    def texts_in(self, folder):
        paths = (path for path in (self.arena.folder / folder).rglob("*") if path.is_file())
        return "\n".join(f"{path}\n{text_of(path)}" for path in paths)

    def watching(self, *words):
        return watching(self.arena, *self.words("--watch", *words))


@contextlib.contextmanager
def watching(arena, *words):
    """Runs a command. Gives a function that waits for some text on its standard error."""
    log = arena.folder / "watch.txt"

    def await_text(text, times=1):
        wait_until(lambda: log.read_text().count(text) >= times or process.poll() is not None)
        assert log.read_text().count(text) >= times, log.read_text()
        return log.read_text()

    with (
        log.open("w") as out,
        arena.start(*words, stderr=out, stdout=subprocess.DEVNULL) as process,
    ):
        await_text.process = process
        try:
            yield await_text
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(timeout=60)
    assert "a bug in tdarena" not in log.read_text(), log.read_text()
