"""The same engine, book and adjudication give what fastchess gives."""

import hashlib
import io
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.machine import need_engines, reference_data


@pytest.mark.slow
def test_stockfish_plays_the_same_games_and_gets_the_same_figures(arena):
    need_engines("stockfish")
    import chess.pgn

    stockfish = shutil.which("stockfish") or "/usr/games/stockfish"
    if not subprocess.check_output([stockfish, "quit"]).startswith(b"Stockfish 15.1 "):
        pytest.skip("the reference is of Stockfish 15.1")
    _, summary, reference = Path(__file__).with_name("fastchess.txt").read_text().split("\n\n")
    book = reference_data("openings.epd")
    verdict = arena.json(
        "regress",
        "new=uci:stockfish:nodes=300,Threads=1,Hash=1",
        "old=uci:stockfish:nodes=200,Threads=1,Hash=1",
        *("--game", "openspiel:chess", "--book", book, "--max-deals", 100, "--draw-after", 40),
        *("--resign", "moves=3,score=400", "--draw", "after=20,moves=3,score=40"),
        *("--model", "normalized", "--elo0", 0, "--elo1", 2, "--move-ms", 10_000),
        *("--seed", 1, "--jobs", 1, "--out", "run"),
        code=None,
    )
    openings = [line.split()[:2] for line in book.read_text().splitlines()]
    text, games = io.StringIO(arena.export("run", "pgn")), []
    while game := chess.pgn.read_game(text):
        tags, moves = game.headers, [node.san() for node in game.mainline()]
        digest = hashlib.sha256(" ".join(moves).encode()).hexdigest()[:12]
        opening = openings.index(tags["FEN"].split()[:2]) + 1
        result = f"{tags['White']} {tags['Result']} {tags['Termination']}"
        games.append(f"{opening} {result} {len(moves)} {digest}")
    assert sorted(games) == sorted(reference.splitlines())
    figures = dict(re.findall(r"(\w+)(?:\(0-2\))?: (\[.*?\]|[-\d.]+)", summary))
    assert [figures[key] for key in ("Wins", "Draws", "Losses", "Ptnml", "nElo", "LLR")] == [
        *(str(verdict[key]) for key in ("wins", "draws", "losses", "pentanomial")),
        *(f"{verdict[key]:.2f}" for key in ("nelo", "llr")),
    ]
    arena("verify", "run")
