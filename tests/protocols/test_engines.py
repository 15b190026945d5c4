"""UCI, GTP and text bots through the commands."""

import io
import os
import re
import sys

import pytest

from tests.machine import need_engines, need_openspiel, need_sandbox
from tests.runner.test_cluster import cluster  # noqa: F401

CHESS, GO = "openspiel:chess", "openspiel:go(board_size=9)"
#: Both sides castle, White takes en passant and promotes to a knight, and then Black is stuck.
SCRIPTED = """
import sys, time
GAME = "e2e4 g8f6 e4e5 d7d5 e5d6 b8c6 d6c7 e7e6 g1f3 f8e7 f1e2 e8g8 c7d8n f8d8 e1g1".split()
for line in sys.stdin:
    print(line, end="", file=open("heard", "a"))
    command, *words = line.split()
    if command == "position":
        made = len(words[2:])
    if command == "go" and made == len(GAME):
        STUCK
    if command == "go":
        print("info depth 1 score cp 12\\nbestmove", [*GAME, "a1a1"][made], flush=True)
    if reply := {"uci": "uciok", "isready": "readyok"}.get(command):
        print(reply, flush=True)
"""
NIM = """
from tdarena.games import Game, Result

class Nim(Game):
    name = "nim"
    view_type = str
    left, mover = 7, 0
    def to_move(self): return [self.mover] if self.left > 0 else []
    def legal(self, seat): return ["take 1", "take 2"]
    def view(self, seat): return f"left\\n{self.left}"
    def play(self, moves):
        self.left -= int(moves[self.mover][-1])
        self.mover = 1 - self.mover
    def result(self): return Result([2, 1] if self.mover == 0 else [1, 2], [0, 0])
"""
NIM_BOT = """
import os, sys, time
print(os.getpid(), file=open("starts.log", "a"))
BEFORE
while input() == "left":
    left = int(input())
    DURING
    print("take", left % 3 or 1, flush=True)
"""


def comment_of(node):
    comments = node.comments if hasattr(node, "comments") else [node.comment]  # before 2.0
    return " ".join(" ".join(comments).split())


def read_pgn(arena, run="run"):
    """Each game as python-chess reads it, which must agree with the run on moves and result."""
    import chess.pgn

    text, games = io.StringIO(arena.export(run, "pgn")), []
    for match in arena.matches(run):
        game = chess.pgn.read_game(text)
        assert not game.errors
        assert [node.san() for node in game.mainline()] == [move for _, move in match["moves"]]
        assert [game.headers["Black"], game.headers["White"]] == match["bots"]
        result = {(2, 1): "1-0", (1, 2): "0-1", (1, 1): "1/2-1/2"}[tuple(match["places"])]
        assert game.headers["Result"] == result
        if not match["faults"]:
            assert game.end().board().result(claim_draw=True) == result
        games.append(game)
    assert chess.pgn.read_game(text) is None
    return games


@pytest.mark.slow
def test_stockfish_with_more_nodes_wins_and_its_games_are_read_back(arena):
    need_engines("stockfish")
    strong, weak = "strong=uci:stockfish:nodes=1000", "weak=uci:stockfish:nodes=20,Hash=1"
    arena.match(strong, weak, "--opening", 4, game=CHESS, deals=3)
    rows = arena.standings()
    assert (arena.faults(), rows["strong"]["rank"]) == ([], 1)
    assert rows["strong"]["wins"] >= 5
    assert re.match(
        r"[+-][\d.]+/\d+ \d\.\d{3}s ", comment_of(list(read_pgn(arena)[0].mainline())[5])
    )
    arena("verify", "run")
    arena("report", "run")
    assert "strong" in arena.read("run/report/index.html")
    question = ("--game", CHESS, "--seed", 1, "--jobs", 1, "--elo0", -200, "--elo1", 0)
    verdict = arena.json("regress", weak, strong, *question, code=1)
    assert (verdict["verdict"], verdict["reason"]) == ("fail", "strength")


@pytest.mark.slow
def test_an_installed_engine_passes_check_in_the_sandbox(arena):
    need_engines("stockfish")
    need_sandbox()
    shown = arena("check", "uci:stockfish:nodes=20", "--isolation", "sandbox").stdout
    assert shown.startswith("stockfish:nodes=20 at openspiel:chess\n")
    assert shown.endswith("0 failures, 0 warnings.\n")


def test_an_engine_plays_alike_when_kept_by_a_run_and_confined_on_a_cluster(arena, cluster):  # noqa: F811
    need_engines("stockfish")
    need_sandbox()
    cluster.worker()
    bots = ("a=uci:stockfish:nodes=200,Hash=1", "b=uci:stockfish:depth=1,Hash=1")
    arena.match(*bots, "--opening", 4, game=CHESS, out="local")
    elsewhere = ("--isolation", "sandbox-reuse", "--cluster", cluster.address)
    arena.match("a=local::a", bots[1], "--opening", 4, *elsewhere, game=CHESS)
    assert (arena.export("run"), arena.faults()) == (arena.export("local"), [])


@pytest.mark.slow
def test_gnu_go_beats_random_moves_from_both_seats(arena):
    need_engines("gnugo")
    arena.match("gtp:gnugo --mode gtp:level=0", "builtin:random", "--move-ms", 10_000, game=GO)
    assert (arena.faults(), arena.standings()["gnugo:level=0"]["wins"]) == ([], 2)
    arena("verify", "run")


@pytest.mark.slow
def test_random_games_of_chess_and_chess960_are_read_back_with_their_draws(arena):
    need_openspiel()
    bots = ("builtin:random", "builtin:random")
    arena.match(*bots, game=CHESS, deals=3)
    draws = sum(game.headers["Result"] == "1/2-1/2" for game in read_pgn(arena))
    assert [row["draws"] for row in arena.standings().values()] == [draws, draws]
    arena.match(*bots, game="openspiel:chess(chess960=True)", out="960")
    assert all(game.board().chess960 for game in read_pgn(arena, "960"))


@pytest.mark.parametrize(
    ("stuck", "termination", "ending"),
    [
        ("pass", "rules infraction", 'Black played "a1a1", which is not legal in r1br2k1/'),
        ("sys.exit(3)", "abandoned", "Black exited with status 3"),
        ("time.sleep(60)", "time forfeit", "Black gave no reply within move_ms = 300"),
    ],
)
@pytest.mark.slow
def test_special_moves_and_a_fault_reach_the_pgn(arena, stuck, termination, ending):
    need_openspiel()
    arena.write("engine.py", SCRIPTED.replace("STUCK", stuck))
    arena.match("a=uci:engine.py", "b=uci:engine.py:depth=1", "--move-ms", 300, game=CHESS)
    game = read_pgn(arena)[0]
    assert {"exd6", "O-O", "cxd8=N"} <= {node.san() for node in game.mainline()}
    assert game.headers["Termination"] == termination
    assert f"[%eval 0.12] {ending}" in comment_of(game.end())


@pytest.mark.slow
def test_the_wire_of_an_engine_is_what_it_was_sent(arena):
    need_openspiel()
    arena.write("mine/bot.py", SCRIPTED.replace("STUCK", "pass"))
    arena.write("mine/bot.toml", 'run = "python3 bot.py"\nprotocol = "uci"\nignore = ["heard"]')
    arena.write("other.py", SCRIPTED.replace("STUCK", "pass"))
    clock = ("--move-ms", 500, "--bank-ms", 1000, "--increment-ms", 7, "--isolation", "fresh")
    arena.match("mine", "uci:other.py", *clock, game=CHESS)
    seats = [match["bots"].index("mine") for match in arena.matches()]
    wires = [arena("replay", "run", n, "--seat", seats[n - 1], "--wire").stdout for n in (1, 2)]
    assert "".join(wires) == arena.read("mine/heard").replace("quit\n", "")
    assert "\ngo wtime 1514 btime 1514 winc 507 binc 507\n" in wires[seats.index(1)]


def nim(arena, *words, before="", during="", **options):
    arena.write("nim.py", NIM)
    arena.write("bot.py", NIM_BOT.replace("BEFORE", before).replace("DURING", during))
    return arena.match("text:bot.py", "builtin:random", *words, game="nim.py:Nim", **options)


def test_a_text_bot_gets_a_new_process_for_each_match_and_time_to_load(arena):
    slow = "time.sleep(0.4)" if sys.platform == "linux" else ""
    nim(arena, "--move-ms", 200, before=slow)
    assert (arena.faults(), len(set(arena.read("starts.log").split()))) == ([], 2)
    first = next(it for it in arena.matches() if it["bots"][0] == "bot")
    assert first["places"] == [1, 2]
    wire = arena("replay", "run", first["match"], "--seat", 0, "--wire").stdout
    assert re.fullmatch(r"left\n7\nleft\n[45]\nleft\n[12]\n", wire)
    shown = arena("check", "text:bot.py", "--game", "nim.py:Nim").stdout
    assert shown.endswith("0 failures, 0 warnings.\n")


@pytest.mark.parametrize(
    ("edit", "kind", "words"),
    [
        ({"during": "time.sleep(9)"}, "timeout", "gave no reply within move_ms = 200"),
        ({"before": "time.sleep(9)"}, "timeout", "only slow to load, raise start_ms"),
        ({"before": "print('ready', flush=True)"}, "illegal", 'played "ready"'),
    ],
)
@pytest.mark.slow
def test_a_text_bot_s_fault_is_explained(arena, edit, kind, words):
    shown = nim(arena, "--move-ms", 200, "--start-ms", 700, **edit).stdout
    assert arena.faults() == [("bot", kind)] * 2
    assert words in shown


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("uci:cat", "uci:cat: a UCI engine plays openspiel:chess, and not tiger."),
        ("gtp:cat", "gtp:cat: a GTP engine plays openspiel:go, and not tiger."),
        ("text:cat", "text:cat: a text bot plays games whose view is a string"),
        ("uci:builtin:random", "a built-in bot does not speak uci"),
        ("uci:", "this names no bot"),
    ],
)
def test_a_bot_whose_protocol_does_not_fit_is_refused_before_any_match(arena, spec, words):
    assert words in arena.refusal("match", "tiger", spec, "builtin:random")


def test_a_text_bot_is_not_tuned_since_it_would_never_get_its_params(arena):
    arena.write("nim.py", NIM)
    said = arena.refusal("tune", "text:cat", "--game", "nim.py:Nim", "--param", "x=0..9")
    assert "a text bot cannot be sent params" in said


def test_a_text_bot_is_checked_only_at_a_game_that_is_named(arena):
    assert "Name its game with --game" in arena.refusal("check", "text:cat")


def test_an_engine_with_no_prefix_is_told_of_it(arena):
    if not os.path.exists("/usr/games/stockfish"):
        pytest.skip("it is about Debian's folder of games")
    arena.env["PATH"] = "/usr/bin:/bin"
    said = arena.refusal("match", "tiger", "stockfish", "builtin:random")
    assert 'put "uci:" or "gtp:" before it' in said


def test_pgn_is_refused_for_another_game(arena):
    arena.match("builtin:random", "builtin:random", game="tiger")
    assert "PGN is for openspiel:chess" in arena.refusal("export", "run", "--format", "pgn")
