"""What a league tells its organiser, its entrants and the public."""

import csv

import pytest

from tests.command import script
from tests.league.contests import faulty_after_its_trial

CONTEST = """\
game = "tiger"
format = "league"
submissions = "in"
roster = "roster.csv"
isolation = "reuse"
deals = 1
[bots]
random = "builtin:random"
"""
RUN = "run", "cup.toml", "--out", "run", "--jobs", 1


def test_a_grade_counts_the_faults_of_the_version_that_plays(arena):
    arena.write("cup.toml", CONTEST + '[expect]\n"*" = { name = "clean", max_faults = 0 }\n')
    arena.write("roster.csv", "id,name\nada,Owl\n")
    arena.write("in/ada.py", faulty_after_its_trial())
    arena(*RUN, code=1)
    arena.write("in/ada.py", "def broken(\n")
    arena(*RUN, code=1)
    (row,) = csv.DictReader((arena.folder / "run/grades.csv").read_text().splitlines())
    assert (row["status"], row["clean"], row["faults"]) == ("rated", "fail", "1")
    assert row["why"] == "Owl had 1 fault, with at most 0 allowed."


@pytest.mark.slow
def test_why_a_version_cannot_play_holds_nothing_that_its_entrant_wrote(arena):
    engine = "read line; echo uciok; cat >/dev/null\n"
    entries = [
        {"bot.toml": 'run = "./xyzzy"'},
        {"bot.toml": 'run = "xyzzy"'},
        {"bot.toml": 'run = "./bot"\nbuild = "touch bot1xyzzy"'},
        {"bot.toml": 'run = "./bot"', "bot": "#!/home/xyzzy/python\n"},
        {"bot.toml": "xyzzy = 1"},
        {"bot.toml": "run = { xyzzy = 1 }"},
        {"bot.toml": 'protocol = "xyzzy"'},
        {"bot.toml": "[xyzzy]\n[xyzzy]\n"},
        {"bot.toml": "params = { xyzzy = 1, xyzzy = 2 }\n"},
        {"bot.toml": 'run = "sh bot.sh"\nparams = { xyzzy = inf }', "bot.sh": engine},
        {"bot.toml": 'run = "true"\nbuild = "echo xyzzy; false"', "requirements.txt": "xyzzy"},
        {"bot.py": "import xyzzy"},
        {"bot.toml": 'run = "true"\nsources = ["/home/xyzzy"]'},
        {"bot.toml": 'run = "true"\nkeep = ["../xyzzy"]'},
    ]
    for number, files in enumerate(entries):
        for name, text in files.items():
            arena.write(f"in/s{number}/{name}", text)
    arena.write("in/good.py", script())
    rows = "".join(f"s{number},Team {number}\n" for number in range(len(entries)))
    arena.write("roster.csv", f"id,name\ngood,Owl\n{rows}")
    arena.write("cup.toml", CONTEST)
    arena(*RUN, "--report", "site")
    unplayable = arena.json("standings", "run")["unplayable"]
    assert len(unplayable) == len(entries)
    assert [it["reason"] for it in unplayable if "xyzzy" in it["reason"]] == []
    pages = (arena.folder / "site").rglob("*.html")
    assert [page.name for page in pages if "xyzzy" in page.read_text()] == []
    logs = [(arena.folder / it["log"]).read_text() for it in unplayable]
    (other,) = (log for log in logs if "xyzzy" not in log)
    assert "./bot does not exist. Check the path, which is taken from its own folder." in other


def test_how_a_version_broke_the_protocol_is_told_but_not_published(arena):
    arena.write("cup.toml", CONTEST)
    arena.write("roster.csv", "id,name\nada,Owl\nbob,Yak\n")
    arena.write("in/ada.py", "import sys\nwhile True: sys.stdout.write('x' * 100_000)")
    arena.write("in/bob.py", script())
    assert "Owl.1 cannot play: it wrote " in arena(*RUN).stderr
    (entry,) = arena.json("standings", "run")["unplayable"]
    assert entry["reason"] == "it did not start as the protocol asks."


def test_a_version_that_never_answers_is_told_the_cure(pool):
    pool.set("[limits]\nstart_ms = 200", 'greedy = "builtin:greedy"\n')
    pool.edit("legal[0]", "import sys; sys.stdin.read()\n")
    assert "  | Hint: Flush standard output" in pool.run("--deals", 1).stderr


def test_a_site_around_the_run_is_warned_of_and_an_open_league_seeds_nothing(arena, pool):
    warning = "Do not publish run: it holds the run's own files, with the seed"
    assert warning in pool.run("--deals", 1, "--report", "run").stderr
    assert warning in arena("report", "run", "--out", "run", "--replays", 0).stderr
    arena("report", "run", "--private", "feedback", "--replays", 0)
    assert "private folders" in arena.refusal(*pool.words("--report", "feedback"))
    arena.write("final.toml", 'game = "tiger-dragon"\nformat = "knockout"\nseeding = "run"\n')
    assert "Run its file with --close first." in arena.refusal("run", "final.toml")


def test_a_league_with_nothing_to_play_says_why(arena, pool):
    pool.set('apart = [["dev", "random"]]')
    assert "One that apart leaves no rival waits for more entrants." in pool.run().stderr
    pool.set()
    pool.run("--deals", 1, "--close")
    assert "is closed, and would play nothing" in arena.refusal(*pool.words("--dry-run"))
