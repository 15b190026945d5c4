"""`review`, on games in which it is known what a blunder is."""

import functools
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from tdarena import api
from tdarena.store.reviews import CostlyMoves
from tdarena.store.run import Run
from tests.command import script
from tests.machine import need_engines, need_openspiel
from tests.test_docs import blocks, shell

HERE = Path(__file__).parent
PATIENT = {"move_ms": 30_000}


def nim_bot(way):
    return f"{way}={sys.executable} -S {HERE / 'nim_bot.py'} {way}"


@pytest.fixture(scope="module")
def nim(tmp_path_factory):
    """Gives a run of a bot that grabs too often against one that makes no mistake."""

    @functools.cache
    def play(game="Nim"):
        bots, out = map(nim_bot, ("greedy", "perfect")), tmp_path_factory.mktemp("nim") / "run"
        options = {"deals": 25, "opening": 3, "seed": 1, "jobs": 1, **PATIENT}
        return api.match(f"{HERE / 'nim.py'}:{game}", list(bots), out=out, **options)

    return play


def review(run, bot, by, **options):
    return api.review(run, bot=bot, by=nim_bot(by), **{"jobs": 1, **PATIENT, **options})


def blunders(run, bot):
    """Each distinct move that threw a win away, as the seat, the heap and the move."""
    return {
        (step.seat, step.view.heap, step.move)
        for step in run.steps()
        if (step.bot, step.source) == (bot, "chosen")
        and step.view.heap % 4 not in (0, int(step.move[-1]))
    }


@pytest.mark.parametrize(
    ("game", "critic"),
    [
        ("Nim", "evals"),
        ("Nim", "own-evals"),
        ("Nim", "own-eval"),
        ("BareNim", "own-eval"),
        ("SecretNim", "eval"),
    ],
)
def test_each_kind_of_critic_names_all_the_blunders_and_nothing_else(nim, game, critic):
    run = nim(game)
    found = review(run, "greedy", critic, matches=100, moves=100)
    named = [(move.seat, len(move.position), move.played) for move in found.moves]
    assert sorted(named) == sorted(blunders(run, "greedy"))
    assert {move.cost for move in found.moves} == {200}
    assert all(int(move.better[-1]) == len(move.position) % 4 for move in found.moves)
    assert [(kind.kind, kind.cost > 0) for kind in found.kinds] == [("grab", True), ("take", False)]


def test_a_noisy_critic_finds_no_habit_in_a_perfect_bot_at_any_number_of_jobs(nim):
    found = review(nim(), "perfect", "noisy", jobs=2)
    assert sum(kind.disputed for kind in found.kinds) > 20
    assert not any(kind.habit for kind in found.kinds)
    assert len(found.moves) <= 1  # of up to fifteen that are tried at 95%
    assert found == review(nim(), "perfect", "noisy")


def test_the_findings_become_positions_and_marks_and_the_store_stays(nim, tmp_path):
    run = Path(shutil.copytree(nim().folder, tmp_path / "run"))
    (run / "reviews.json").write_text("damaged")
    before = (run / "run.sqlite").read_bytes()
    found = review(run, "greedy", "evals", moves=2, save=tmp_path / "kept")
    assert (run / "run.sqlite").read_bytes() == before
    rows = api.check_positions(nim_bot("perfect"), tmp_path / "kept")
    assert [(row.path, row.passed) for row in rows] == [(it, True) for it in sorted(found.saved)]
    assert not any(row.passed for row in api.check_positions(nim_bot("greedy"), tmp_path / "kept"))

    Path(found.saved[0]).write_text("# edited")
    review(run, "greedy", "evals", moves=2, save=tmp_path / "kept")
    assert Path(found.saved[0]).read_text() == "# edited"
    review(run, "perfect", "evals")  # which leaves the other bot's marks alone
    with Run(run) as opened:
        costly = CostlyMoves.to_publish(opened)
        marks = [mark for outcome in opened.outcomes() for mark in costly.of(outcome).values()]
    assert len(marks) == sum(move.times for move in found.moves)
    assert {(move.match, move.move) for move in found.moves} <= {(m.match, m.move) for m in marks}


def test_a_league_takes_an_entrants_name_and_publishes_no_marks(arena):
    bots = (nim_bot(way).partition("=") for way in ("greedy", "perfect"))
    keys = f'game = "{HERE / "nim.py"}:Nim"\nformat = "league"\nseed = 1\n[bots]\n'
    arena.write("league.toml", keys + "".join(f'{name} = "{run}"\n' for name, _, run in bots))
    arena("run", "league.toml", "--max-matches", 10, "-j", 1, "--out", "run")
    found = review(arena.folder / "run", "greedy", "evals")
    assert (found.bot, bool(found.moves)) == ("greedy.1", True)
    with Run(arena.folder / "run") as run:
        assert not any(map(CostlyMoves.to_publish(run).of, run.outcomes()))


SPY = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    print(line, end="", file=open(sys.argv[1], "a"))
    if "id" in message:
        move = message.get("legal", [None])[0]
        print(json.dumps({"id": message["id"], "move": move, "eval": 1}), flush=True)
"""


def test_a_critic_that_plays_on_in_the_rivals_seat_never_sees_its_real_hand(arena):
    bots = "builtin:random", "builtin:greedy"
    arena.match(*bots, "--rule", "target=1", "--move-ms", 30_000)
    arena.write("spy.py", SPY)
    log = arena.folder.parent / f"{arena.mark}.log"
    spy = f"{sys.executable} -S spy.py {log}"
    arena("review", "run", "--bot", "random", "--by", spy, "--matches", 1, "-j", 1)
    sent = [json.loads(line) for line in log.read_text().splitlines()]
    steps = [
        it for it in api.open_run(arena.folder / "run").steps() if it.match == sent[1]["match"]
    ]
    (own,) = {step.seat for step in steps if step.bot == "random"}
    hands = {0: [], 1: []}
    for message in sent:
        if message["type"] == "start":
            seat = message["seat"]
        elif message["type"] == "act":
            hands[seat].append(message["view"]["hand"])
            deals = [event for event in message["events"] if event["type"] == "deal"]
            assert len(deals) == (seat == own)
    real = [step for step in steps if step.source == "chosen"]
    assert all(step.view.hand in hands[own] for step in real if step.seat == own)
    secrets = [step.view.hand for step in real if step.seat != own and len(step.view.hand) > 9]
    assert secrets
    assert any(len(hand) > 9 for hand in hands[1 - own])
    assert not any(hand in secrets for hand in hands[1 - own])


@functools.cache
def minimax(board, mover):
    """For the mover: 1, 0 or -1."""
    other = "xo"[mover == "x"]
    lines = [board[:3], board[3:6], board[6:], board[::3], board[1::3], board[2::3]]
    if other * 3 in (*lines, board[::4], board[2:7:2]):
        return -1
    free = [at for at, mark in enumerate(board) if mark == "."]
    return max((-minimax(board[:at] + mover + board[at + 1 :], other) for at in free), default=0)


@pytest.mark.slow
def test_the_ten_costliest_moves_of_tic_tac_toe_are_true_blunders(tmp_path):
    need_openspiel()
    bots = ["ann=builtin:random", "bob=builtin:random"]
    run = api.match("openspiel:tic_tac_toe", bots, deals=8, seed=1, jobs=1, out=tmp_path, **PATIENT)
    found = api.review(run, bot="ann", jobs=1)

    def worth(board, move):
        mark, row, column = re.fullmatch(r"(.)\((\d),(\d)\)", move).groups()
        at = 3 * int(row) + int(column)
        return -minimax(board[:at] + mark + board[at + 1 :], "xo"[mark == "x"])

    assert len(found.moves) == 10
    for move in found.moves:
        board = "".join(move.position.split())
        assert worth(board, move.better) > worth(board, move.played)


HABIT = """
from tdarena import sdk
from tdarena.builtin.main import chooser
from tdarena.games.tiger_dragon import TigerDragon
search = chooser("search", TigerDragon)
sdk.run(lambda turn: "pass" if "pass" in turn.legal and turn.rng.random() < 0.7 else search(turn))
"""


@pytest.mark.slow
def test_a_habit_that_is_planted_in_search_shows_and_search_itself_has_none(arena):
    arena.write("shy.py", HABIT)
    search = "builtin:search:effort=40"
    terms = "--rule", "target=4", "--deals", 10, "--seed", 1, "--move-ms", 30_000, "-j", 1
    arena(
        "match", "tiger-dragon", "shy=shy.py:effort=40", f"sound={search}", *terms, "--out", "run"
    )
    options = {"by": search, "matches": 30, "moves": 1, "jobs": 1}
    shy, sound = (api.review(arena.folder / "run", bot=bot, **options) for bot in ("shy", "sound"))
    assert (shy.kinds[0].kind, shy.kinds[0].habit) == ("pass", True)
    assert not any(kind.habit for kind in (*shy.kinds[1:], *sound.kinds))


@pytest.mark.slow
def test_stockfish_names_the_move_that_allows_a_mate(arena):
    need_engines("stockfish")
    stockfish = f"uci:{shutil.which('stockfish') or '/usr/games/stockfish'}:depth=4"
    arena.write("fools.jsonl", '{"moves": ["f3", "e5"]}\n')
    fool = '("g4" if "g4" in legal else "Qh4#" if "Qh4#" in legal else legal[0])'
    arena.write("fool.py", script(fool))
    terms = "--book", "fools.jsonl", "--deals", 1, "--move-ms", 30_000, "--out", "run"
    arena("match", "openspiel:chess", "fool.py", *terms)
    with pytest.raises(api.InputError, match=r"too weak at chess .* --by uci:stockfish:depth=12"):
        api.review(arena.folder / "run", bot="fool")
    review = api.review(arena.folder / "run", bot="fool", by=stockfish, jobs=1, **PATIENT)
    (move,) = review.moves
    assert (move.move, move.played, move.kind) == (3, "g4", "pawn move")
    assert (move.side, move.count) == ("White", 2)
    assert str(review).startswith("1. Match 1, move 3, as White at its move 2, cost ")
    assert 800 < move.cost <= 1100


@pytest.mark.slow
def test_the_manuals_example(arena):
    (commands,) = blocks("docs/reference/review.md", "sh")
    shown = shell(arena, commands.replace("--moves 3", "--moves 1 --matches 1"))
    assert re.search("Played: .*Better: .*Kind of move.*1 position in positions", shown, re.DOTALL)
