"""A course's contest, from the download to the prizes."""

import csv
import io
import re

import pytest

from tests.command import script
from tests.machine import need, need_sandbox
from tests.readable import text_of
from tests.submissions.entries import PROJECTS, SHELL, C, commit, tar_of, under, write, zip_of

pytestmark = pytest.mark.slow

#: In every entry's source, on a line that tracebacks and compilers quote.
MARK = "my_own_source_line"
PYTHON = script(before=f"{MARK} = 1\n")
#: Public name: real name, and the files of the Moodle folder.
STUDENTS = {
    "Owl": ("Lovelace Augusta", {"hw.zip": zip_of({"hw/bot.py": PYTHON})}),
    "Yak": ("Müller Zoë", {"agent.py": PYTHON, "helpers.py": "", "old/bot.py": "exit(1)"}),
    "Elk": ("Okafor Chidi", {"okafor.tar.gz": tar_of(under("p", PROJECTS["make"]))}),
    "Eel": ("Nakamura Haruki", {"bot.sh": SHELL.replace("\n", "\r\n").encode("utf-8-sig")}),
    "Emu": ("Fernandez Lucia", {"bot.py": f"{PYTHON}# Fernandez".encode("utf-16")}),
    "Ant": ("Kowalski Marek", {"a.zip": zip_of({"b.tar": tar_of({"bot.sh": SHELL}, "")})}),
    "Bat": ("Haddad Samira", {"src/bot.sh": SHELL, "weights.json": "[]"}),
    "Cod": ("Lindqvist Elsa", {"player.c": C, "report.pdf": "%PDF"}),
    "Doe": ("Papadopoulos Nikos", {"bot.sh.txt": SHELL + "# 1"}),
    "Fox": ("Oyelaran Tunde", {"bot.toml": 'run = "sh go.sh"', "go.sh": SHELL}),
    "Gnu": ("Vasquez Renata", {"x.zip": zip_of({"run": SHELL, "__MACOSX/._run": "\0"})}),
    "Hen": ("Brennan Siobhan", {"bot.sh": SHELL + "# the same"}),
    "Jay": ("Whitfield Oscar", {"bot.sh": SHELL + "# the same"}),
    "Koi": ("Rasmussen Freja", {"bot.py": f"{MARK} = (\n"}),
    "Pug": ("Abernathy Colin", {"bot.py": f"import {MARK}\n", "requirements.txt": "torch"}),
    "Ram": ("Delacroix Margot", {"delacroix and underhill.pdf": "%PDF"}),
    "Rat": ("Goldberg Ezra", {"Goldberg.csproj": "", "Program.cs": MARK}),
    "Sow": ("Ivanova Darya", {"ivanova1.py": PYTHON, "ivanova2.py": PYTHON}),
    "Tit": ("Thackeray Edmund", {"bot.c": f"int main() {{ {MARK} }}"}),
    "Wasp": ("Quintero Ines", {"bot.toml": f"run = {MARK}"}),
}
ABSENT, FROM_GIT = ("Mole", "Underhill Bilbo"), ("Newt", "Zimmermann Greta")
CANNOT_PLAY = ["Ram", "Rat", "Sow", "Tit", "Wasp"]
CRASHING = ["Koi", "Pug"]
RUNS = ("results/qualifier", "results/final")
REASONS = ("The disk stalled", "The deal was posted")
GAME = """
game = "tiger-dragon"
roster = "roster.csv"
rules.target = 1
"""
QUALIFIER = f"""{GAME}
submissions = "download.zip"
deadline = 2020-01-15T23:59:00+01:00
house = ["easy"]
apart = [["Hen", "Jay"]]
tables = 30
deals = 1

[bots]
easy = "builtin:greedy"

[expect]
"*" = [{{ name = "plays", max_faults = 0 }}, {{ name = "wins", wins = 0.5, estimate = true }}]
"""
FINAL = f"""{GAME}
seeding = "results/qualifier"
top = 4
format = "knockout"
third_place = true
deals = 1
"""


def hand_in(arena):
    """Gives what must stay private."""
    people = [*((name, it[0]) for name, it in STUDENTS.items()), ABSENT, FROM_GIT]
    roster, download, private = ["Student ID;Full name;Name;Git"], {}, [MARK]
    for number, (name, real) in enumerate(people):
        student, participant = f"s77{number:05}", str(880_000 + number)
        roster.append(f"{student};{real};{name};{'repos/greta' * (name == FROM_GIT[0])}")
        if name in STUDENTS:
            download |= under(f"{real}_{participant}_assignsubmission_file", STUDENTS[name][1])
        private += [student, f"_{participant}", *real.split()]
    write(arena.folder, {"download.zip": zip_of(download), "qualifier.toml": QUALIFIER})
    write(arena.folder, {"roster.csv": "\r\n".join(roster).encode("cp1252"), "final.toml": FINAL})
    commit(arena.folder / "repos/greta", {"bot.sh": SHELL + "# in time"}, "2020-01-15T12:00:00Z")
    commit(arena.folder / "repos/greta", {"bot.sh": "exit 1"}, "2020-01-16T12:00:00Z")
    return private


def rehearse(arena):
    dry = arena("run", "qualifier.toml", "--dry-run")
    assert sorted(re.findall(r"^(\w+) cannot play", dry.stdout, re.M)) == CRASHING + CANNOT_PLAY
    assert "SyntaxError" in dry.stdout
    assert "asks for torch" in dry.stdout
    assert "15 bots ready" in dry.stdout
    assert "Handed in nothing: Mole" in dry.stderr
    assert "Hen and Jay handed in the same" in dry.stderr
    assert "which an entrant can forge, for Newt" in dry.stderr


def qualify(arena):
    """Gives the announcement. Exit 1 says that somebody missed a threshold."""
    return arena("run", "qualifier.toml", "--format", "markdown", code=1).stdout


def appeal(arena):
    """Has one match played again, and one deal of Owl's struck out."""
    before = arena.matches(RUNS[0])
    crashed = next(it["match"] for it in before if it["faults"] and "Owl" not in it["bots"])
    voided = next(it["match"] for it in before if "Owl" in it["bots"])
    arena("amend", RUNS[0], crashed, "--replay", "--reason", REASONS[0])
    arena("amend", RUNS[0], voided, "--void", "--reason", REASONS[1])
    assert len(arena.matches(RUNS[0])) == len(before) - 2


def check_grades(arena, rows):
    sheet = csv.DictReader(io.StringIO(arena.read(f"{RUNS[0]}/grades.csv")))
    grades = {row["name"]: row for row in sheet}
    assert [row["id"] for row in grades.values()] == [f"s77{number:05}" for number in range(22)]
    assert grades["Mole"]["status"] == "handed in nothing"
    assert [it for it in grades if grades[it]["status"] == "could not play"] == CANNOT_PLAY
    failed = [name for name, row in grades.items() if row["plays"] == "fail"]
    assert failed == [*CRASHING, *CANNOT_PLAY, "Mole"]
    for name in rows.keys() - {"easy"}:
        wins, matches = rows[name]["wins"], rows[name]["matches"]
        assert int(grades[name]["matches"]) == matches
        assert (grades[name]["grade"] == "wins") == (wins * 2 >= matches)


def texts_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [f"{it.relative_to(folder)} {text_of(it)}" for it in files]


def found(words, texts):
    everything = "\n".join(texts).casefold()
    return [it for it in words if re.search(rf"(?<![a-z]){it.casefold()}", everything)]


def test_a_contest_goes_from_the_download_to_the_prizes_and_publishes_nothing_private(arena):
    need_sandbox()
    need("cc", "make", "git")
    private = hand_in(arena)
    rehearse(arena)

    public = [qualify(arena)]
    first = arena.standings(RUNS[0])
    assert set(first) == {*STUDENTS, "Newt", "easy"} - set(CANNOT_PLAY)
    assert sorted(name for name, row in first.items() if row["faults"]) == CRASHING
    assert not any({"Hen", "Jay"} <= set(it["bots"]) for it in arena.matches(RUNS[0]))

    appeal(arena)
    public.append(qualify(arena))
    rows = arena.standings(RUNS[0])
    assert rows["Owl"]["matches"] == first["Owl"]["matches"] - 2
    check_grades(arena, rows)

    (arena.folder / "download.zip").unlink()  # the final plays the versions that qualified
    public.append(arena("run", "final.toml", "--format", "markdown").stdout)
    finalists = arena.standings(RUNS[1])
    assert set(finalists) == set([name for name in rows if name != "easy"][:4])
    assert sorted(row["finish"] for row in finalists.values()) == [1, 2, 3, 4]

    arena("report", RUNS[0], "--private", "feedback")
    folders = {it.name: texts_in(it) for it in (arena.folder / "feedback").iterdir() if it.is_dir()}
    assert set(folders) == {*STUDENTS, "Newt"}
    assert [name for name in sorted(folders) if found([MARK], folders[name])] == [
        *CRASHING,
        "Tit",
        "Wasp",
    ]
    for name, texts in folders.items():
        others = [
            it for other, (real, _) in STUDENTS.items() if other != name for it in real.split()
        ]
        assert found(others, texts) == [], name

    for run in RUNS:
        arena("report", run, "--out", f"site/{run}")
        public += [arena("standings", run, "--format", it).stdout for it in ("markdown", "csv")]
        public += [arena.export(run, format) for format in ("csv", "jsonl")]
        public.append(arena("verify", run).stdout)
    site = texts_in(arena.folder / "site")
    assert found([*REASONS, *CANNOT_PLAY], site) == [*REASONS, *CANNOT_PLAY]
    assert found(private, [*public, *site]) == []
