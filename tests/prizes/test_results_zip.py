"""`results.zip`: what it holds, and reading one from a stranger."""

import json
import random
import sqlite3
import zipfile

import pytest

from tdarena import api
from tdarena.support import file_limits
from tests.command import script
from tests.prizes.cup import GAME, play, write_cup

pytestmark = pytest.mark.slow

ZIP = "site/results.zip"
CHATTY = """\
import json, os, sys
for line in sys.stdin:
    message = json.loads(line)
    print("secret_log", file=sys.stderr)
    if "id" in message:
        move = MOVE if "legal" in message else None
        reply = {"id": message["id"], "move": move, "note": "secret_note", "eval": 31337}
        print(json.dumps(reply), flush=True)
"""
CUP = """\
game = "tiger"
format = "knockout"
deals = 2
seed = 5
isolation = "reuse"
submissions = "secret_in"
roster = "secret_roster.csv"
book = "book.jsonl"
[bots.own]
dir = "secret_own"
env = { KEY = "secret_env" }
params = { key = "secret_param" }
"""


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def write_zip(path, texts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
    return path


def rated(arena, *words):
    standings = json.loads(arena("standings", *words, "--format", "json").stdout)
    for bot in standings.get("unplayable", ()):
        del bot["log"]
    return standings


def publish_cup(arena):
    legal = CHATTY.replace("MOVE", 'message["legal"][0]')
    arena.write("secret_own/bot.py", legal)
    arena.write("secret_in/secret_1/bot.py", CHATTY.replace("MOVE", '"secret_move"'))
    arena.write("secret_in/secret_2/bot.py", legal.replace("[0]", "[-1]"))
    arena.write("secret_in/secret_3/bot.py", legal + "# secret_code")
    arena.write("secret_in/secret_4/secret_name.pdf", "")
    arena.write(
        "secret_roster.csv", "id,name\n" + "".join(f"secret_{n},p{n}\n" for n in range(1, 5))
    )
    starts = ({"name": f"start-{arm}", "rules": {"arm": arm}} for arm in range(1, 41))
    arena.write("book.jsonl", "\n".join(map(json.dumps, starts)))
    arena.write("cup.toml", CUP)
    play(arena)
    last = arena.matches()[-1]["match"]
    arena("amend", "run", last, "--replay", "--reason", "A power cut")
    arena("contest", "disqualify", "run", "secret_3", "--reason", "Copied")
    arena("report", "run", "--out", "site", "--replays", 1)


def test_an_outsider_gets_the_same_results_and_nothing_private(arena):
    publish_cup(arena)
    assert 'href="results.zip"' in arena.read("site/index.html")
    texts = members(arena.folder / ZIP)
    whole = "".join(texts.values())
    assert [it for it in ("secret_", "31337", str(arena.folder)) if it in whole] == []
    played = {match["start"] for match in arena.matches()}
    assert {json.loads(line)["name"] for line in texts["starts.jsonl"].splitlines()} == played
    assert len(played) < 40
    assert arena("verify", ZIP).stdout == arena("verify", "run").stdout
    assert rated(arena, ZIP, "--by", "start") == rated(arena, "run", "--by", "start")
    assert rated(arena, ZIP)["disqualified"] == [{"name": "p3", "reason": "Copied"}]
    assert arena("matches", ZIP).stdout == arena("matches", "run").stdout
    assert "made an illegal move" in arena("replay", ZIP, 1).stdout + arena("replay", ZIP, 5).stdout
    assert "Log:" not in arena("standings", ZIP).stdout
    assert "only verify, standings, matches and replay take" in arena.refusal("export", ZIP)

    def verdict(name, old, new):
        assert old in texts[name]
        write_zip(arena.folder / "edited.zip", texts | {name: texts[name].replace(old, new)})
        return arena("verify", "edited.zip", code=1).stdout

    assert "but its moves give" in verdict("matches-1.jsonl", '"places":[1,2]', '"places":[2,1]')
    assert "it has been edited" in verdict("matches-1.jsonl", '"p2"', '"p3"')
    assert "have been edited" in verdict("results.json", "Copied", "Copies")
    assert "have been edited" in verdict("starts.jsonl", "start-", "other-")
    unfit = {"starts.jsonl": texts["starts.jsonl"].replace('"arm":', '"arm":-')}
    unfit = write_zip(arena.folder / "unfit.zip", texts | unfit)
    assert "tiger cannot begin at the start" in arena.refusal("verify", unfit)
    last_line = texts["matches-1.jsonl"].splitlines(keepends=True)[-1]
    assert "The run ended with" in verdict("matches-1.jsonl", last_line, "")

    # An edit of the store is not sealed afresh on its way out.
    with sqlite3.connect(arena.folder / "run/run.sqlite") as store:
        store.execute("UPDATE matches SET efforts = '[[1,1,1,1],[1,1,1,1]]' WHERE number = 1")
    store.close()
    arena("report", "run", "--out", "site", "--replays", 1)
    assert "Match 1: it has been edited" in arena("verify", ZIP, code=1).stdout
    arena("report", "run", "--out", "site", "--replays", 0)
    assert not (arena.folder / ZIP).exists()

    check_any_value_is_survived(arena, texts)


def check_any_value_is_survived(arena, texts):
    """Each value in turn is replaced by one that is odd. That is refused, or else is rated."""
    rng, odd = random.Random(1), [None, -1, 0, 2, 10**30, 1e308, "", "\x1b", [], {}, [[]], True]
    parsed = {
        name: list(map(json.loads, texts[name].splitlines())) for name in texts if "json" in name
    }

    def places(value):
        keys = value if isinstance(value, dict) else range(len(value[:2]))
        for key in keys:
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    for holder, key in rng.sample(list(places(parsed)), 60):
        if holder is parsed:
            continue
        kept, holder[key] = holder[key], rng.choice(odd)
        edited = {name: "\n".join(map(json.dumps, lines)) for name, lines in parsed.items()}
        holder[key] = kept
        write_zip(arena.folder / "odd.zip", edited)
        for command in (["verify"], ["standings", "--versus"]):
            assert "Traceback" not in arena(command[0], "odd.zip", *command[1:], code=None).stderr


def test_every_season_is_there_and_its_game_is_run_only_when_named(arena):
    write_cup(arena, 'format = "league"', ada=7, bob=5)
    play(arena)
    arena.write("old/high.py", GAME)
    arena.write("high.py", GAME + "\nopen('loaded', 'w').close()\n")
    arena("contest", "season", "cup.toml", "--out", "run", "--note", "A mended rule")
    play(arena, "--report", "site")
    assert not (arena.folder / ZIP).exists()
    play(arena, "--close", "--report", "site")
    (arena.folder / "loaded").unlink()
    for season in (1, 2):
        assert rated(arena, ZIP, "--season", season) == rated(arena, "run", "--season", season)
    for words in (["verify", ZIP], ["replay", ZIP, 1]):
        said = arena.refusal(*words, process=True)
        assert 'the game "high.py:High", whose hash is' in said
        assert "tdarena runs no game that a zip names." in said
    said = arena.refusal("replay", ZIP, 1, "--game", "high.py:High", process=True)
    assert "Season 1 of site/results.zip" in said
    assert not (arena.folder / "loaded").exists()
    games = "--game", "old/high.py:High", "--game", "high.py:High"
    assert "in 2 seasons" in arena("verify", ZIP, *games).stdout
    assert arena("replay", ZIP, 1, *games).stdout.startswith("Match 1")


@pytest.fixture
def plain(arena):
    arena.write("bot.py", script("legal[0]"))
    words = "tiger", "bot.py", "builtin:random", "--deals", 1, "--jobs", 1, "--out", "run"
    arena("match", *words)
    arena("report", "run", "--out", "site", "--replays", 1)
    return members(arena.folder / ZIP)


def test_a_strangers_zip_runs_nothing_and_is_read_within_limits(arena, plain, monkeypatch):
    def refusal(texts, command=api.verify):
        with pytest.raises(api.InputError) as caught:
            command(write_zip(arena.folder / "theirs.zip", texts))
        return str(caught.value)

    mark = arena.folder / "mark"
    trap = arena.write("trap.py", f"open({str(mark)!r}, 'w')")
    efg = f"openspiel:efg_game(filename={trap})"
    for game in (f"{trap}:Game", f"referee:touch {mark}", "installed", efg):
        contents = plain["results.json"].replace('"game":"tiger"', f'"game":{json.dumps(game)}')
        assert "runs no game that a zip names" in refusal(plain | {"results.json": contents})
        assert api.standings(arena.folder / "theirs.zip").bots
    assert not mark.exists()
    assert "it has no results.json" in refusal({"bot.py": ""}, api.standings)
    assert "a newer tdarena" in refusal({"results.json": '{"version": 2}'})
    twice = {"matches-1.jsonl": plain["matches-1.jsonl"] * 2}
    assert "a match or a round twice" in refusal(plain | twice)
    monkeypatch.setattr(file_limits, "RESULTS_LINE_BYTES", 1 << 20)
    assert "over 200 times its size" in refusal(plain | {"matches-1.jsonl": " " * (4 << 20)})
    long_line = random.Random(1).randbytes(1 << 20).hex()
    assert "a line is over 1 MB" in refusal(plain | {"matches-1.jsonl": long_line})
    (arena.folder / "cut.zip").write_bytes((arena.folder / ZIP).read_bytes()[:-40])
    assert "Download it again" in arena.refusal("verify", "cut.zip")


def test_an_adjudicated_run_verifies(arena):
    arena.write("bot.py", CHATTY.replace("MOVE", 'message["legal"][0]').replace("31337", "-900"))
    words = "--deals", 1, "--jobs", 1, "--out", "run", "--resign", "score=600", "--tc", "9+1"
    arena("match", "tiger-dragon", "bot.py", "builtin:random", *words)
    arena("report", "run", "--out", "site", "--replays", 1)
    assert rated(arena, ZIP)["endings"] == {"adjudication": 2}
    assert arena("verify", ZIP).stdout == arena("verify", "run").stdout
    wire = "1", "--seat", 0, "--wire"
    assert arena("replay", ZIP, *wire).stdout == arena("replay", "run", *wire).stdout


def test_results_that_pack_very_well_are_still_read(arena, plain, monkeypatch):
    monkeypatch.setattr(file_limits, "RESULTS_GROWTH", 2)
    monkeypatch.setattr(file_limits, "RESULTS_LINE_BYTES", 2000)
    arena("match", "tiger", "bot.py", "builtin:random", "--deals", 20, "--jobs", 1, "--out", "run")
    api.report(arena.folder / "run", out=arena.folder / "site", replays=1)
    assert "padding" in members(arena.folder / ZIP)
    assert api.verify(arena.folder / ZIP).matches == 40
