"""Runs that have a book."""

import contextlib
import json
import shutil
import sqlite3
import zipfile
from collections import defaultdict

import pytest

from tdarena.books.starts import SMALL_BOOK
from tdarena.config.book import with_starts_of_deals
from tdarena.config.file import read_tournament
from tdarena.store.run import Run
from tests.books.files import GAME, MAPS, cup, write_files
from tests.command import script
from tests.machine import need_openspiel
from tests.referee_program.test_protocol import spec
from tests.runner.test_cluster import Cluster

ENDING = "4k3/8/8/8/8/8/4P3/4K3 b - - 3 40"


@pytest.fixture(autouse=True)
def files(arena):
    write_files(arena)


def run(arena, *words, file="cup.toml", out="run", **options):
    return arena("run", file, "--out", out, "--jobs", 1, *words, **options)


def starts_by_table(arena, out="run"):
    """In the order of the deals."""
    tables = defaultdict(dict)
    for match in sorted(arena.matches(out), key=lambda match: match["deal"]):
        deals = tables[frozenset(match["bots"])]
        assert deals.setdefault(match["deal"], match["start"]) == match["start"]
    return [list(deals.values()) for deals in tables.values()]


def assert_whole_laps(arena):
    tables = starts_by_table(arena)
    assert max(map(len, tables)) >= len(MAPS)
    for starts in tables:
        laps = (starts[at : at + len(MAPS)] for at in range(0, len(starts), len(MAPS)))
        assert all(len(set(lap)) == len(lap) for lap in laps), starts


@pytest.mark.parametrize(
    ("game", "keys"),
    [
        # With three tables, each is given every third deal, and there are three maps.
        ("hoard.py:Lucky", "deals = 4"),
        (GAME, 'format = "swiss"\nrounds = 6\ndeals = 2'),
    ],
)
def test_a_table_meets_every_start_before_any_twice(arena, game, keys):
    arena.write("cup.toml", cup(keys, game=game))
    run(arena)
    assert_whole_laps(arena)


def test_a_league_goes_on_through_its_book_from_call_to_call(arena):
    arena.write("cup.toml", cup('format = "league"\ndeals = 2\nseed = 3'))
    for _ in range(3):
        run(arena, "--max-matches", 8)
    assert_whole_laps(arena)
    with Run(arena.folder / "run") as league:
        assert league.settings.opening == 0


def test_a_run_verifies_with_no_book_and_shows_an_edited_start(arena):
    arena.write("a.jsonl", '{"name": "odd", "rules": {"map": "1 2 4 8 16 32"}, "moves": ["right"]}')
    arena.match("bots/left.py", "bots/greedy.py", "--book", "a.jsonl", "--opening", 1, game=GAME)
    (arena.folder / "a.jsonl").unlink()
    arena("verify", "run")
    steps = map(json.loads, arena.export(format="steps").splitlines()[:3])
    assert [(it["source"], len(it["view"]["piles"])) for it in steps] == [
        ("opening", 6), ("opening", 5), ("chosen", 4)
    ]  # fmt: skip
    assert all(match["moves"][0] == [0, "right"] for match in arena.matches())
    arena.write("odd.toml", arena("position", "run", 1, "--move", 3, "--expect", "left").stdout)
    arena("check", "bots/left.py", "--positions", "odd.toml")
    with contextlib.closing(sqlite3.connect(arena.folder / "run/run.sqlite")) as store, store:
        assert (
            store.execute("UPDATE starts SET start = replace(start, 'odd', 'even')").rowcount == 1
        )
    assert "it has been edited" in arena("verify", "run", code=1).stdout


def test_only_the_same_moves_on_the_same_map_are_a_repeat(arena):
    def warnings(deals):
        words = ("bots/left.py", "bots/right.py", "--book", "maps")
        return arena.match(*words, game=GAME, deals=deals).stderr

    write_files(arena, {"islands": "1 2 2 3\n", "plain": "1 3 3 4\n", "ridge": "1 4 4 5\n"})
    assert "repeat" not in warnings(3)
    assert "6 of 9 deals repeat another" in warnings(9)


def test_a_resume_needs_the_starts_that_it_has_played(arena):
    arena.write("cup.toml", cup("deals = 1\nseed = 1", bots=["left", "right"]))
    run(arena)
    ((played,),) = starts_by_table(arena)
    arena.write(f"maps/{played}.txt", "1 1 1")
    assert f"maps/{played}.txt: run has played another start" in run(arena, code=2).stderr
    write_files(arena, {**dict.fromkeys(MAPS, "5 6 7"), played: MAPS[played]})
    shutil.move(arena.folder / "maps", arena.folder / "moved")
    run(arena, "--book", "moved", "--deals", 3)
    assert_whole_laps(arena)
    arena.write("moved/more.txt", "1 1 1")
    said = run(arena, "--book", "moved", code=2).stderr
    assert "the book was moved with 3 starts and is now moved with 4 starts" in said


def test_a_bad_line_of_a_large_book_stops_the_run_until_it_is_mended(arena):
    def write(last):
        starts = [{"rules": {"map": f"{number} 1"}} for number in range(SMALL_BOOK)]
        arena.write("a.jsonl", "\n".join(map(json.dumps, [*starts, last])))

    place = f"a.jsonl, line {SMALL_BOOK + 1}: "
    arena.write("cup.toml", cup(f"deals = {SMALL_BOOK + 1}", ["left", "right"], book="a.jsonl"))
    write({"moves": ["up"]})
    assert place in run(arena, "--dry-run", "--deals", 1, code=2).stderr
    run(arena, "--dry-run", "--deals", 1, "--seed", 1)
    run(arena, "--deals", 2, "--seed", 1)
    assert place in run(arena, "--seed", 1, code=2).stderr
    assert arena.stored() >= 4
    write({})
    run(arena, "--seed", 1)
    assert len({match["start"] for match in arena.matches()}) == SMALL_BOOK + 1


def test_a_small_book_is_refused_before_the_run_begins(arena):
    arena.write("maps/swamp.txt", "1 x")
    arena.write("cup.toml", cup("deals = 1"))
    assert "maps/swamp.txt: hoard fails on this start" in run(arena, code=2).stderr
    assert not (arena.folder / "run").exists()


def all_bytes(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    for archive in (zipfile.ZipFile(path) for path in files if path.suffix == ".zip"):
        with archive:
            yield from map(archive.read, archive.namelist())
    yield from (path.read_bytes() for path in files)


def test_nothing_of_a_league_shows_the_maps_of_its_final(arena):
    write_files(arena, {"volcano": "70707 1 2\n", "glacier": "80808 1 2\n"}, "secret")
    arena.write("league.toml", cup('format = "league"\ndeals = 3'))
    final = 'format = "knockout"\ndeals = 1\nseeding = "public/league"\ntop = 2'
    arena.write("final.toml", cup(final, bots=[], book="secret"))
    run(arena, "--close", file="league.toml", out="public/league")
    arena("report", "public/league", "--out", "public/site", "--private", "public/private")
    for stage in ("league", "final"):
        arena("new", f"public/{stage}-pack", "--for", f"{stage}.toml")
    assert "islands" in arena.read("public/site/starts.html")
    secrets = [b"volcano", b"70707", b"glacier", b"80808"]
    assert not any(it in data for data in all_bytes(arena.folder / "public") for it in secrets)
    assert not any(b"1 5 2 9" in data for data in all_bytes(arena.folder / "public/league-pack"))

    run(arena, file="final.toml", out="final")
    assert {match["start"] for match in arena.matches("final")} <= {"volcano", "glacier"}
    arena("verify", "final")


def test_a_game_that_needs_a_map_tries_its_entries_on_none(arena):
    game = arena.read("hoard.py").replace('map: str = "1 2 3 4"', 'map: str = ""')
    arena.write(
        "hoard.py",
        game.replace(
            "self.turn = [0] * players, 0", "self.turn = [0] * players, 0 * self.piles[0]"
        ),
    )
    arena.write("bots/broken.py", "raise SystemExit(3)")
    keys = 'format = "league"\ndeals = 1\nsubmissions = "bots"\nisolation = "fresh"'
    arena.write("cup.toml", cup(keys, bots=[]))
    run(arena)
    assert set(arena.standings()) == {"greedy", "left", "right"}
    assert "at start-up it exited with status 3" in run(arena, "--dry-run", code=None).stdout
    said = arena.refusal("new", "pack", "--for", "cup.toml")
    assert "hoard cannot begin without it (IndexError" in said


def test_a_season_may_have_another_book(arena):
    write_files(arena, {"dunes": "4 1 8 2\n"}, "next")
    for book in ("maps", "next"):
        arena.write("cup.toml", cup('format = "league"\ndeals = 3', ["left", "right"], book=book))
        if book == "next":
            assert "the book was maps" in run(arena, code=2).stderr
            arena("contest", "season", "cup.toml", "--out", "run", "--note", "new maps")
        run(arena)
    starts = arena.json("standings", "run", "--by", "start")["starts"]
    assert [start["start"] for start in starts] == ["dunes"]
    arena("verify", "run")


def test_a_run_keeps_only_the_starts_that_it_has_played(arena):
    arena.write("cup.toml", cup("deals = 1", bots=["left", "right"]))
    run(arena)
    arena("report", "run")
    ((played,),) = starts_by_table(arena)
    kept = list(all_bytes(arena.folder / "run"))
    for name, text in MAPS.items():
        assert any(text.strip().encode() in data for data in kept) == (name == played)
    with Run(arena.folder / "run") as stored:
        apart = with_starts_of_deals(read_tournament(arena.folder / "cup.toml"), stored, [1])
    assert (apart.settings.book.size, apart.book.book.written(1).name) == (1, played)


def test_a_large_field_has_a_row_for_each_bot_at_each_start(arena):
    bots = "".join(f'"<b>{n}" = "builtin:random"\n' for n in range(9))
    arena.write("cup.toml", cup('format = "swiss"\nrounds = 2\ndeals = 3', bots=[]) + bots)
    run(arena)
    starts = arena.json("standings", "run", "--by", "start")["starts"]
    assert [(it["start"], it["matches"], len(it["bots"])) for it in starts] == [
        (name, 16, 9) for name in MAPS
    ]
    for bot, row in arena.standings().items():
        own = [it for start in starts for it in start["bots"] if it["name"] == bot]
        for key in ("matches", "wins", "draws"):
            assert sum(it[key] for it in own) == row[key]
    assert arena("standings", "run", "--by", "start").stdout.count("\nridge ") == 1 + 9
    arena("report", "run")
    page = arena.read("run/report/starts.html")
    assert (page.count("&lt;b&gt;3</bdi>"), page.count("<b>3")) == (3, 0)


def test_an_appeal_is_played_at_the_same_start_with_no_book(arena):
    arena.write("cup.toml", cup('format = "knockout"\ndeals = 3', bots=["greedy", "left"]))
    run(arena)
    before = arena.matches()
    shutil.rmtree(arena.folder / "maps")
    arena("amend", "run", 3, "--replay", "--reason", "a power cut")
    assert arena.matches() == before
    arena("verify", "run")


def test_an_appeal_that_needs_more_deals_opens_the_book_again(arena):
    write_files(arena, dict.fromkeys(MAPS, "1 1 1 9\n"))
    arena.write("cup.toml", cup('format = "knockout"\ndeals = 1', bots=["greedy", "left"]))
    run(arena)
    (voided,) = {match["start"] for match in arena.matches()}
    arena("amend", "run", 1, "--void", "--reason", "a leak")
    assert starts_by_table(arena)[0][0] in MAPS.keys() - {voided}
    arena("verify", "run")


def test_a_referee_is_given_the_rules_and_the_moves_of_a_start(arena):
    arena.write("a.jsonl", '{"rules": {"rounds": 2}, "moves": ["9", "1"]}')
    arena.match("a=builtin:random", "b=builtin:random", "--book", "a.jsonl", game=spec())
    for match in arena.matches():
        assert (len(match["moves"]), match["moves"][:2]) == (4, [[0, "9"], [1, "1"]])
    arena.write("a.jsonl", '{"moves": ["9", "ten"]}')
    said = arena("check", "--game", spec(), "--book", "a.jsonl", code=2).stderr
    assert "a.jsonl, line 1: the game refuses the move ten (name one digit)." in said


def test_a_game_that_fails_in_a_match_names_the_start(arena):
    arena.write("hoard.py", arena.read("hoard.py").replace("self.turn += 1", "1 / self.piles[0]"))
    arena.write("swamps/swamp.txt", "1 0 0 1")
    said = arena.match(
        "bots/left.py", "bots/right.py", "--book", "swamps", game=GAME, code=4
    ).stderr
    assert 'failed in match 1, move 1, from the start "swamp".' in said


def test_experiments_and_a_person_take_a_book(arena):
    arena.write("tuned/bot.py", script("legal[0]"))
    arena.write("tuned/bot.toml", 'run = "python3 -S bot.py"\n[params]\nx = 1')
    shared = ("--game", GAME, "--book", "maps", "--jobs", 1)
    rival = ("--against", "bots/right.py", "--max-deals", 4)
    arena("regress", "bots/greedy.py", "bots/left.py", *shared, *rival, "--out", "a", code=3)
    first, second = starts_by_table(arena, "a")
    assert first == second
    assert set(first) == set(MAPS)
    arena("tune", "tuned", "--param", "x=0..3", *shared, "--max-deals", 40, "--out", "b", code=None)
    assert {match["start"] for match in arena.matches("b")} == set(MAPS)
    arena("verify", "b")
    said = arena("play", GAME, "bots/left.py", "--book", "maps", "--out", "c", input="left\n" * 3)
    assert f"Start: {arena.matches('c')[0]['start']}" in said.stdout


def test_an_entrant_plays_a_book_only_by_naming_it(arena):
    arena.write("cup.toml", cup())
    arena.write("small.py", script("('up' if 9 in view['piles'] else legal[0])"))
    arena("check", "small.py", "--for", "cup.toml")
    assert (
        '"up"' in arena("check", "small.py", "--for", "cup.toml", "--book", "maps", code=1).stdout
    )
    words = ("match", "--for", "cup.toml", "bots/left.py", "bots/right.py", "--deals", 3, "-j", 1)
    arena(*words, "--out", "plain")
    assert starts_by_table(arena, "plain") == [[None] * 3]
    arena(*words, "--out", "run", "--book", "maps")
    assert_whole_laps(arena)


def test_chess_tells_a_bot_where_its_history_begins(arena):
    need_openspiel()
    arena.write("a.epd", ENDING)
    bots = ("builtin:search:effort=5", "builtin:random")
    arena.match(*bots, "--book", "a.epd", "--draw-after", 3, game="openspiel:chess")
    assert "Matches    Black    White" in arena("standings", "run", "--by", "start").stdout
    assert arena("matches", "run").stdout.startswith("Match    Deal  Black, then White: the bot")
    arena("report", "run", "--replays", 0)
    assert ">White</th>" in arena.read("run/report/index.html")
    assert not arena.faults()
    first = json.loads(arena.export(format="steps").splitlines()[0])
    assert (first["seat"], first["view"]["start"], first["view"]["history"]) == (0, ENDING, [])
    assert arena.matches()[0]["fen"] == ENDING
    assert f'[FEN "{ENDING}"]' in arena.export(format="pgn")
    arena.write("a.toml", arena("position", "run", 1, "--move", 2).stdout)
    arena("check", "builtin:random", "--positions", "a.toml")


@pytest.mark.slow
def test_a_cluster_needs_no_book(arena):
    bots = 'a = "builtin:random"\nb = "bots/left.py"'
    arena.write("cup.toml", cup("deals = 3\nseed = 1", bots=[]) + bots)
    run(arena)
    with contextlib.closing(Cluster(arena)) as cluster:
        cluster.worker()
        arena("run", "cup.toml", "--out", "remote", "--cluster", cluster.address)
    assert arena.matches("remote") == arena.matches()
