"""Each way in which a bot can reach its code or data, under each command that compares versions.

The project's last commit ruins the bot. Every answer is the true one, or a refusal that names the
file. The answers with nothing watched are those that the manual lists.
"""

import pytest

from tests.bots import projects
from tests.bots.projects import GOOD, WEAK
from tests.machine import need_watching

TRUE, MISSED = "true", "missed"
#: What `regress` and `bisect` come to, and what a league does, with files watched and without.
#: Anything else is a refusal with those words.
WAYS = {
    projects.EditableInstall: [(TRUE, TRUE), (TRUE, TRUE)],
    projects.PythonPath: [(TRUE, TRUE), (TRUE, TRUE)],
    projects.LinkedNpmPackage: [(TRUE, TRUE), (TRUE, TRUE)],
    projects.FileOfAParam: [(TRUE, TRUE), (TRUE, TRUE)],
    projects.AbsolutePath: [("data/level.txt, which is in today's",) * 2, (MISSED, MISSED)],
    projects.SymbolicLink: [("data/level.txt, which is in today's", TRUE), ("leads to", TRUE)],
    projects.IgnoredFileByGlob: [('keep = ["net-0042.bin"]', TRUE), ('["net-0042.bin"]', TRUE)],
    projects.PackageInTheVenv: [("own project's package brain",) * 2, (MISSED, MISSED)],
}
OPTIONS = ("--game", "tiger-dragon", "--seed", 1, "--jobs", 1, "--format", "json")
LEAGUE = """
game = "tiger-dragon"
format = "league"
players = 2
seed = 1
deals = 40
[bots]
dev = "repo/bot"
random = "builtin:random"
"""


def regress(arena, project):
    project.set(GOOD)
    project.set(WEAK)
    done = arena("regress", "repo/bot", "repo/bot@HEAD~1", *OPTIONS, "--max-deals", 200, code=None)
    return done, done.returncode == 1 and '"reason": "strength"' in done.stdout


def bisect(arena, project):
    for sloppiness in (GOOD, GOOD, WEAK, WEAK):
        project.set(sloppiness)
    done = arena("bisect", "repo/bot", "HEAD~3..HEAD", *OPTIONS, "--max-deals", 400, code=None)
    return done, '"reason": "commit"' in done.stdout and project.commits[2] in done.stdout


def league(arena, project):
    arena.write("league.toml", LEAGUE)
    for sloppiness in (GOOD, WEAK):
        project.set(sloppiness)
        done = arena("run", "league.toml", "--out", "run", "--jobs", 1, code=None)
        if done.returncode:
            return done, False
    assert not arena.faults()
    between = [it for it in arena.matches() if set(it["bots"]) == {"dev.1", "dev.2"}]
    wins = sum(match["places"][match["bots"].index("dev.1")] == 1 for match in between)
    assert len(between) >= 10
    return done, wins > 0.8 * len(between)


def cases():
    for way in WAYS:
        for command in (regress, bisect, league):
            for mode in ("at once", "late", "unwatched"):
                is_quick = (command, mode) == (regress, "late")
                marks = () if is_quick else pytest.mark.slow
                name = f"{way.__name__}-{command.__name__}-{mode}"
                yield pytest.param(way, command, mode, marks=marks, id=name)


@pytest.mark.parametrize(("way", "command", "mode"), list(cases()))
def test_the_answer_is_true_or_refused(arena, way, command, mode):
    if mode == "unwatched":
        arena.env["TDARENA_WATCH"] = "off"
    else:
        need_watching()
    expected = WAYS[way][mode == "unwatched"][command is league]
    done, is_true = command(arena, way(arena, late=4 if mode == "late" else 0))
    if expected in (TRUE, MISSED):
        assert done.returncode != 2, done.stderr
        assert is_true == (expected == TRUE), done.stdout
    else:
        assert done.returncode == 2, done.stdout
        assert expected in done.stderr
        assert not (arena.folder / "results" / "history.jsonl").exists()
