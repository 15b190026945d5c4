"""Ending a match early: the rules alone, and then through the commands."""

import json
import sqlite3

import pytest

from tdarena.core.adjudication import Adjudicate, Draw, Resign
from tdarena.core.match import Match, Setup
from tdarena.games import Game, Result, Rules

#: A seat's move is forced where its evaluation is this.
FORCED = "forced"


class Scripted(Game):
    name = "scripted"
    view_type = str
    turns = ()
    made = 0

    def to_move(self):
        return [seat for seat, _ in self.turns[self.made : self.made + 1]]

    def legal(self, seat):
        return ["quiet"] if self.turns[self.made][1] == FORCED else ["quiet", "capture"]

    def is_progress(self, move):
        return move == "capture"

    def play(self, moves):
        self.made += 1

    def view(self, seat):
        return ""

    def result(self):
        return Result([1, 2], [0, 0])


def played(evals, seats=None, captures=(), opening=0, **terms):
    """How many moves were made, the ending and the places. By default the seats take turns."""
    setup = Setup(Scripted, Rules(), 2, opening)
    setup.adjudicate = Adjudicate(**terms)
    match = Match(setup, 1)
    match.game.turns = list(zip(seats or [0, 1] * len(evals), evals, strict=False))
    turns, move = match.turns(), None
    try:
        while True:
            seat, _, _ = turns.send(move)
            made = len(match.moves)
            if evals[made] is not None:
                match.evals[seat][made] = evals[made]
            move = "capture" if made + 1 in captures else "quiet"
    except StopIteration:
        return len(match.moves), match.ending(), match.result().places


ONE_SIDED, BOTH = Resign(moves=2, score=5), Resign(moves=2, score=5, both=True)


@pytest.mark.parametrize(
    ("resign", "evals", "moves", "places"),
    [
        (ONE_SIDED, [-5, 0, -9, 0, 0], 3, [2, 1]),
        (ONE_SIDED, [0, -5, None, -5, 0], 4, [1, 2]),
        (ONE_SIDED, [-5, 0, -4.9, 0, -5, 0, -5, 0], 7, [2, 1]),
        (ONE_SIDED, [-5, 0, None, 0, -5, 0, -5, 0], 7, [2, 1]),
        (ONE_SIDED, [-5, 0, FORCED, 0, -5, 0], 5, [2, 1]),
        (BOTH, [-5, 4, -5, 5, -5, 5, -5, 5], 7, [2, 1]),
        (BOTH, [-5, 5, -5, 5, -5, 5], 5, [2, 1]),
    ],
)
def test_a_side_resigns_by_its_own_evaluations(resign, evals, moves, places):
    assert played(evals, resign=resign) == (moves, "adjudication", places)


@pytest.mark.parametrize(
    ("evals", "terms"),
    [
        ([999, 0] * 9, {"resign": ONE_SIDED}),
        ([999, None] * 9, {"resign": BOTH}),
        ([-9, -9] * 9, {"resign": BOTH}),
        ([0, 50] * 9, {"draw": Draw()}),
        ([0, None] * 9, {"draw": Draw()}),
        ([0, FORCED] * 9, {"draw": Draw()}),
    ],
)
def test_no_bot_wins_or_draws_on_its_own_word(evals, terms):
    assert played(evals, **terms)[:2] == (18, "normal")


def test_a_side_that_keeps_the_turn_cannot_draw_alone():
    assert played([0] * 9, [0] * 9, draw=Draw(), draw_after=2)[1] == "normal"


@pytest.mark.parametrize(
    ("evals", "captures", "after", "moves"),
    [
        ([2, -2, 0, 1, 0], (), 0, 4),
        ([0, 0, 3, 0, 0, 0, 0, 0], (), 0, 7),
        ([0, 0, None, 0, 0, 0, 0, 0], (), 0, 7),
        ([0, 0, FORCED, 0, 0, 0], (), 0, 5),
        ([0] * 9, (3,), 0, 6),
        ([0] * 9, (), 4, 8),
    ],
)
def test_a_draw_needs_both_sides_to_be_level(evals, captures, after, moves):
    draw = Draw(after=after, moves=2, score=2)
    assert played(evals, captures=captures, draw=draw) == (moves, "adjudication", [1, 1])


def test_an_opening_counts_towards_after_but_not_towards_the_length():
    assert played([0] * 20, opening=4, draw=Draw(after=4))[0] == 8
    assert played([None] * 20, opening=4, draw_after=4) == (12, "adjudication", [1, 1])


def test_the_game_s_own_end_comes_first():
    assert played([-9, 0, -9], resign=ONE_SIDED, draw_after=9) == (3, "normal", [1, 2])


BOT = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        reply = {"id": message["id"], "move": message.get("legal", [0])[0], "eval": EVAL}
        print(json.dumps(reply), flush=True)
"""


def bots(arena, **evals):
    for name, said in evals.items():
        arena.write(f"{name}.py", BOT.replace("EVAL", said))
    return [f"{name}.py" for name in evals]


def test_an_adjudicated_match_is_stored_told_and_verified(arena):
    pair = bots(arena, sad="-float('inf')", glad="0.5")
    shown = arena.match(*pair, "--resign", "moves=3,score=600").stdout
    assert "\nEndings: adjudication 2.\n" in shown
    assert arena.json("standings", "run")["endings"] == {"adjudication": 2}
    assert arena.standings()["glad"]["wins"] == 2
    assert [match["ending"] for match in arena.matches()] == ["adjudication"] * 2
    steps = [json.loads(line) for line in arena.export("run", "steps").splitlines()]
    said = {(step["bot"], step["eval"]) for step in steps if step["source"] == "chosen"}
    assert said == {("sad", -1_000_000_000), ("glad", 0.5)}
    assert (
        "2           1  sad #2 (0)  |  glad #1 (0)  [adjudication]"
        in arena("matches", "run").stdout
    )
    why = "sad resigned by adjudication, with an evaluation of -600 or less for 3 moves"
    assert why in arena("replay", "run", 1).stdout
    arena("report", "run")
    assert "resign = { moves = 3, score = 600 }" in arena.read("run/report/index.html")
    arena("verify", "run")

    fixed = ("--seed", 1, "--deals", 1, "--out", "run")
    refusal = arena.refusal("match", "tiger-dragon", *pair, *fixed)
    assert '[adjudicate] resign was {"moves": 3, "score": 600} and is now unset' in refusal
    assert arena.refusal("standings", "run", "--rate-by", "score") == (
        "Error: run cannot be rated by score, since an adjudicated match has no final score. "
        "Leave out --rate-by, or play it again with no adjudication.\n"
    )
    with sqlite3.connect(arena.folder / "run/run.sqlite") as store:
        store.execute("UPDATE matches SET ending = 'normal' WHERE number = 2")
    store.close()
    told = arena("verify", "run", code=1).stdout
    assert 'Match 2: its ending is "normal", but its moves give "adjudication".' in told


@pytest.mark.parametrize("said", ["'0'", "float('nan')", "False", "[0]"])
def test_what_is_no_number_is_no_evaluation_and_no_fault(arena, said):
    arena.match(*bots(arena, odd=said, level="0"), "--draw", "score=10", "--rule", "target=1")
    assert (arena.faults(), arena.json("standings", "run")["endings"]) == ([], {"normal": 2})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--resign", "600"], "--resign 600: write each key once, as in moves=3,score=600."),
        (["--resign", "moves=3"], "--resign: score is missing. Add it."),
        (
            ["--resign", "movecount=3 score=600"],
            '--resign: "movecount" is called "moves" here. Rename it.',
        ),
        (
            ["--resign", "score=-600"],
            "--resign: score = -600 must be a number above 0 up to 1,000,000,000.",
        ),
        (["--draw", "scor=1"], '--draw: scor is not a known key. Did you mean "score"?'),
        (["--draw-after", "0"], "--draw-after = 0 must be a whole number from 1 up to 1,000,000."),
        (
            ["--draw-after", "9", "builtin:random"],
            "--draw-after is for two sides, and this match has 3. Leave it out.",
        ),
        (
            ["--draw-after", "9", "--rate-by", "score"],
            "--draw-after: an adjudicated match has no final score, and this run is rated by "
            "score. Leave it out, or rate by place.",
        ),
    ],
)
def test_bad_terms_are_refused(arena, words, message):
    pair = ("builtin:random", "builtin:greedy")
    assert arena.refusal("match", "tiger-dragon", *pair, *words) == f"Error: {message}\n"


def test_a_file_s_table_adjudicates_partners(arena):
    bots(arena, a="3", b="-3")
    arena.write(
        "cup.toml",
        """
        game = "tiger-dragon"
        deals = 1
        rules.partners = true
        bots = { a = "a.py", b = "b.py" }
        [adjudicate]
        draw = { after = 2, moves = 2, score = 3 }
        """,
    )
    arena("run", "cup.toml", "--out", "run", "--jobs", 1)
    assert {(it["ending"], *it["places"]) for it in arena.matches()} == {
        ("adjudication", 1, 1, 1, 1)
    }
    arena.write("cup.toml", arena.read("cup.toml").replace("moves = 2", "moves = 0"))
    assert arena.refusal("run", "cup.toml") == (
        "Error: cup.toml, line 7: [adjudicate] draw: moves = 0 must be a whole number from 1 up to "
        "1,000,000.\n"
    )


def test_an_ending_that_is_no_short_word_is_the_game_s_failure():
    match = Match(Setup(Scripted, Rules(), 2), 1)
    match.game.ending = lambda: "<b>it ended</b>"
    with pytest.raises(ValueError, match=r"ending\(\) must give a word of up to 40 letters"):
        match.ending()
