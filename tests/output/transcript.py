"""All that some commands print and write, as one text to compare with a reviewed file."""

import re
import shlex
import sys
from pathlib import Path

from tests.machine import ROOT

REVIEWED = Path(__file__).parent / "reviewed"
#: What differs between two right runs, and what stands in its place.
MASKS = [
    (r"^stderr\| [\d,/]+ (matches|deals), [\d.,]+ a second.*\n", ""),  # only if the machine is slow
    (r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(Z| UTC))?)?", "<date>"),
    (r"\b\d{8}-\d{6}(-\d+)?\b", "<date>"),
    (r"(?<![\d.,])(?<! of )\d[\d.,]* m?s\b", "<time>"),  # "of 1,000 ms" is a limit
    (r'("(move_ms|slowest_ms|cpu_s)": (?=\d+\.)| time=")[\d.]+', r"\1<time>"),
    # A table's padding follows the width of its times.
    (r" {2,}<time>", "  <time>"),
    (r"\| +<time>", "| <time>"),
    (r"(Move time( \|)?) +CPU(.*\n.*[ |])-+(:\|)?$", r"\1  CPU\3---\4"),
    (r'("(fingerprint|contest|conditions|installed)": ")[0-9a-f]*', r"\1<digest>"),
    (r'("libraries": )\[[^]]*\]', r"\1<this machine's>"),
]
_CSV_TIMES = ("move_ms", "slowest_ms", "cpu_s")


class Transcript:
    """Runs commands in an arena's folder, and notes what each did."""

    def __init__(self, arena):
        self.arena = arena
        self.parts = []

    def __call__(self, line, input=""):
        done = self.arena(*shlex.split(line), code=None, input=input)
        errors = "".join(f"stderr| {it}".rstrip() + "\n" for it in done.stderr.splitlines())
        results = _ended(_without_csv_times(done.stdout))
        self.parts.append(f"$ tdarena {line}\n{errors}{results}[exit {done.returncode}]\n")
        return done

    def file(self, name):
        self.parts.append(f"$ cat {name}\n{_ended(self.arena.read(name))}")

    def text(self):
        text = "\n".join(self.parts)
        places = {self.arena.folder: "<folder>", sys.executable: "<python>", ROOT: "<project>"}
        for path, name in places.items():
            text = text.replace(str(path), name)
        for pattern, mask in MASKS:
            text = re.sub(pattern, mask, text, flags=re.MULTILINE)
        return text


def _ended(text):
    return f"{text}\n[no line end]\n" if text and not text.endswith("\n") else text


def _without_csv_times(text):
    header, *rows = (line.split(",") for line in text.split("\n"))
    for column in (header.index(name) for name in _CSV_TIMES if name in header):
        for row in rows:
            if len(row) == len(header):
                row[column] = re.sub(r"^[\d.]+$", "<time>", row[column])
    return "\n".join(map(",".join, [header, *rows]))
