"""What chess players expect of clocks, forced moves and a PGN."""

import datetime
import io
import random

import pytest

from tdarena.core.seating import TimeBank
from tdarena.core.settings import Limits
from tdarena.core.time_control import as_tc, with_tc_spelled_out
from tdarena.games.registry import load_game
from tests.machine import need_openspiel

CHESS = "openspiel:chess"
ENGINE = """
import sys, time
for line in sys.stdin:
    print(line, end="", file=open("heard.log", "a"))
    command, *words = line.split()
    if command == "position":
        made = len(words[words.index("moves") + 1 :]) if "moves" in words else 0
    if command == "go" and made == len(MOVES):
        time.sleep(60)
    if command == "go":
        score = "mate -2" if made == 3 else "cp 34"
        print(f"info depth 7 score {score}\\ninfo depth 8 score cp 900 lowerbound")
        print("bestmove", MOVES[made], flush=True)
    if reply := {"uci": "uciok", "isready": "readyok"}.get(command):
        print(reply, flush=True)
"""


def play(arena, moves, book, *words):
    need_openspiel()
    import chess.pgn

    arena.write("engine.py", f"MOVES = {moves.split()}{ENGINE}")
    arena.write("book.epd", book)
    arena.match("a=uci:engine.py", "b=uci:engine.py", "--book", "book.epd", *words, game=CHESS)
    arena("verify", "run")
    return chess.pgn.read_game(io.StringIO(arena.export("run", "pgn")))


@pytest.mark.parametrize(
    ("tc", "clock", "tag"),
    [
        ("8+0.08", (8000, 80, None), "8+0.08"),
        ("40/60", (60_000, 0, 40), "40/60"),
        ("40/2:30+1", (150_000, 1000, 40), "40/150+1"),
        (" .3 + .003s", (300, 3, None), "0.3+0.003"),
        (60, (60_000, 0, None), "60"),
    ],
)
def test_a_time_control_is_read_and_written(tc, clock, tag):
    limits = Limits(**with_tc_spelled_out({"tc": tc}, str))
    assert (limits.move_ms, limits.bank_ms, limits.increment_ms, limits.bank_moves) == (0, *clock)
    assert as_tc(limits) == tag


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            "--tc 8+0,08",
            '--tc 8+0,08 is no time control. Write SECONDS+INCREMENT, such as "8+0.08", or '
            'MOVES/SECONDS, such as "40/60".',
        ),
        ("--tc 0+1", "--tc 0+1: give more than no time and no moves, and at most a day."),
        ("--tc 0/60", "--tc 0/60: give more than no time and no moves, and at most a day."),
        (
            "--tc 1+0.0001",
            "--tc 1+0.0001: times are kept in milliseconds. Give at most three decimals.",
        ),
        ("--tc 8 --move-ms 5", "--tc sets the whole clock, so leave out --move-ms."),
        (
            "--move-ms 0",
            "--move-ms: with no bank, a move needs time of its own. Give at least 1 ms.",
        ),
    ],
)
def test_a_bad_clock_is_refused(arena, words, message):
    refusal = arena.refusal("match", "tiger", "builtin:random", *words.split())
    assert refusal == f"Error: {message}\n"


def test_a_bank_is_renewed_and_keeps_what_was_left():
    bank, seen = TimeBank(Limits(move_ms=0, bank_ms=1000, bank_moves=2)), []
    for _ in range(4):
        seen.append((bank.ms, bank.moves_to_go))
        bank.spend(300_000)
    assert seen == [(1000, 2), (700, 1), (1400, 2), (1100, 1)]


def test_a_pgn_has_the_date_the_clock_the_opening_and_each_move_s_time_and_evaluation(arena):
    # Black's first move is its only one.
    book = 'k7/8/8/8/8/8/1R6/K6R w - - id "Ladder";'
    days = {datetime.datetime.now(datetime.UTC).strftime("%Y.%m.%d")}
    game = play(arena, "h1h8 a8a7 h8h7 a7a6", book, "--tc", "2/60+1", "--draw-after", 2)
    days.add(datetime.datetime.now(datetime.UTC).strftime("%Y.%m.%d"))
    tags, nodes = game.headers, list(game.mainline())
    assert tags["Date"] in days
    assert [tags[key] for key in ("Opening", "TimeControl", "Termination", "Result")] == [
        *("Ladder", "2/60+1", "adjudication", "1/2-1/2")
    ]
    assert [str(node.eval().white()) for node in nodes] == ["+34", "-34", "+34", "#+2"]
    left = [61, 61, 122 - nodes[0].emt(), 122 - nodes[1].emt()]
    assert [node.clock() + node.emt() for node in nodes] == pytest.approx(left, abs=0.003)
    heard = [line for line in arena.read("heard.log").splitlines() if line.startswith("go")]
    assert heard[0] == "go wtime 60000 btime 60000 winc 1000 binc 1000 movestogo 2"
    assert [line[-1] for line in heard] == list("22112211")
    wire = arena("replay", "run", 1, "--seat", 0, "--wire").stdout
    assert [line for line in wire.splitlines() if line.startswith("go")] == heard[1:4:2]


@pytest.mark.parametrize(("blacks", "result"), [("k7", "1/2-1/2"), ("k6r", "0-1")])
def test_a_loss_on_time_to_a_bare_king_is_a_draw_and_a_fault(arena, blacks, result):
    game = play(arena, "", f"{blacks}/8/8/8/8/8/1R6/K7 w - -", "--tc", "0.1")
    assert (game.headers["Result"], game.headers["Termination"]) == (result, "time forfeit")
    counts = [(row["faults"], row.get("draws", 0)) for row in arena.standings().values()]
    assert counts == [(1, 2 if result == "1/2-1/2" else 0)] * 2


def test_who_can_still_mate_is_as_python_chess_has_it():
    need_openspiel()
    import chess

    kind, dice, answers = load_game(CHESS), random.Random(1), set()
    for _ in range(400):
        board = chess.Board("k7/8/8/8/8/8/8/7K w - - 0 1")
        for square in dice.sample(range(16, 48), dice.randint(0, 3)):
            board.set_piece_at(square, chess.Piece.from_symbol(dice.choice("bbBBnnNNpPqQrR")))
        if board.is_valid():
            game = kind(kind.rules_type(), 2, 0)
            game.begin_at(board.fen())
            ours = game.can_win(game.WHITE), game.can_win(game.BLACK)
            assert ours == tuple(not board.has_insufficient_material(it) for it in chess.COLORS)
            answers.add(ours)
    assert len(answers) == 4
