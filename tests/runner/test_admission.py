"""A bot is admitted alike, whatever kind of run it joins."""

import pytest

from tests.bots.projects import BY_GLOB, python_bot
from tests.command import script
from tests.experiments.repository import GOOD, commit
from tests.machine import need_watching

GAME = ("--game", "tiger-dragon", "--players", 2)
PLAYING = ("--seed", 1, "--jobs", 1, "--out", "run")
BOT = "repo/bot@HEAD"
RUNS = 'run = "python3 bot.py"\n'


def from_file(format, *keys, flags=()):
    def words(arena):
        lines = ['game = "tiger-dragon"', "players = 2", "deals = 1", f'format = "{format}"', *keys]
        bots = ["[bots]", f'mine = "{BOT}"', 'random = "builtin:random"']
        return "run", arena.write("contest.toml", "\n".join(lines + bots)), *PLAYING, *flags

    return words


def command(*words):
    return lambda arena: words


KINDS = {
    "round robin": from_file("round-robin"),
    "gauntlet": from_file("gauntlet", 'challengers = ["mine"]'),
    "swiss": from_file("swiss"),
    "knockout": from_file("knockout"),
    "league": from_file("league"),
    "match": command("match", "tiger-dragon", BOT, "builtin:random", "--deals", 1, *PLAYING),
    "self-play": command("match", "tiger-dragon", BOT, "--deals", 1, *PLAYING),
    "regress": command("regress", "builtin:random", BOT, *GAME, "--max-deals", 1, *PLAYING),
    "bisect": command("bisect", "repo/bot", "HEAD~1..HEAD", *GAME, "--max-deals", 1, *PLAYING),
    "tune": command("tune", BOT, *GAME, "--param", "x=0..9", "--max-deals", 40, *PLAYING),
}
#: A bot's files, and what is said of it.
REFUSED = {
    "failed build": ({"bot.toml": RUNS + "build = 'echo no such header; false'"}, "no such header"),
    "no program": ({"bot.toml": 'run = "./engine"'}, "./engine does not exist."),
    "kept file is absent": ({"bot.toml": RUNS + "keep = ['net.bin']"}, 'keep names "net.bin"'),
    "protocol of another game": ({"bot.toml": RUNS + "protocol = 'uci'"}, "chess"),
    "untracked weights": ({"bot.py": python_bot(BY_GLOB), "w.bin": "0"}, 'keep = ["w.bin"]'),
}


def kinds():
    quick = ("round robin", "league", "bisect")
    marks = {name: () if name in quick else pytest.mark.slow for name in KINDS}
    return [pytest.param(KINDS[name], id=name, marks=marks[name]) for name in KINDS]


def commit_twice(arena, files):
    files = {"bot.py": GOOD, "bot.toml": RUNS, **files}
    commit(arena, {".gitignore": "*.bin", **{f"bot/{name}": text for name, text in files.items()}})
    commit(arena, {"bot/notes.md": "A second commit."})


@pytest.mark.parametrize("kind", kinds())
@pytest.mark.parametrize("flaw", REFUSED)
def test_a_bot_that_cannot_play_as_itself_is_refused_with_the_cause(arena, kind, flaw):
    if flaw == "untracked weights":
        need_watching()
    files, cause = REFUSED[flaw]
    commit_twice(arena, files)
    assert cause in arena.refusal(*kind(arena))
    assert not arena.stored()


@pytest.mark.parametrize("kind", kinds())
def test_with_nothing_watched_a_file_in_doubt_is_refused(arena, kind):
    commit_twice(arena, {"w.bin": "0"})
    arena.env["TDARENA_WATCH"] = "off"
    assert 'ignore = ["w.bin"]' in arena.refusal(*kind(arena))


@pytest.mark.parametrize("kind", kinds())
def test_a_bot_is_built_plays_with_its_kept_file_and_is_held_by_the_run(arena, kind):
    keys = RUNS + "keep = ['w.bin']\nbuild = 'echo built it; cp w.bin made.txt'"
    reads = script(before="assert open('made.txt').read() == 'weights'\n")
    commit_twice(arena, {"bot.py": reads, "bot.toml": keys, "w.bin": "weights"})
    assert arena(*kind(arena), code=None).returncode in (0, 3)
    assert arena.stored()
    assert not arena.faults()
    logs = list((arena.folder / "run" / "logs").glob("*/build.txt"))
    assert {log.read_text().strip() for log in logs} == {"built it"}
    kept = (arena.folder / "run" / "versions" / "files").glob("*/*")
    assert b"weights" in [path.read_bytes() for path in kept]
