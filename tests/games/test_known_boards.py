"""Chess, Go, Connect Four and poker, as their own players tell them and write them."""

import json
import re
from random import Random

import pytest

from tdarena.games.openspiel.chess_sentences import ChessNotation
from tests.games.telling import NAMES, recorded, story, told
from tests.games.test_openspiel import new, play
from tests.games.test_sentences import points_told

HOLDEM = (
    "universal_poker(betting=nolimit,numPlayers=3,numRounds=4,blind=100 50 0,firstPlayer=2 1 1 1,"
    "numSuits=4,numRanks=13,numHoleCards=2,numBoardCards=0 3 1 1,stack=2000 1000 3000)"
)
LIMIT = (
    "universal_poker(betting=limit,numPlayers=2,numRounds=3,blind=2 1,raiseSize=2 2 4,"
    "maxRaises=2 2 2,firstPlayer=2 1 1,numSuits=2,numRanks=9,numHoleCards=3,numBoardCards=1 1 2)"
)


def any_move(seed):
    rng = Random(seed)
    return lambda match, legal: rng.choice(legal)


def test_chess_tells_of_captures_castling_promotion_and_checks():
    moves = "e4,a6,e5,d5,exd6,a5,dxc7,a4,cxb8=Q,a3,Bb5+,Bd7,Nf3,axb2,O-O,Rxb8,Ne5,h6,Qf3,h5,Qxf7#"
    sentences = story("openspiel:chess", moves)
    assert [sentences[at] for at in (0, 1, 5, 9, 11, 15, 21)] == [
        "bob has White, and ann has Black.",
        "bob moves a pawn from e2 to e4.",
        "bob takes the pawn on d5 en passant.",
        "bob takes the knight on b8 with a pawn, and promotes to a queen.",
        "bob moves a bishop from f1 to b5: check.",
        "bob castles kingside.",
        "bob takes the pawn on f7 with the queen: checkmate.",
    ]


def test_a_king_is_marked_exactly_when_the_move_says_check():
    checks = 0
    for step in told(*recorded("openspiel:chess", 2, any_move(2))):
        is_check = any(made.move[-1] in "+#" for made in step.frame.steps)
        diagram = step.game.scene(None)
        assert [diagram.rows[y][x].lower() for x, y in diagram.marks] == ["k"] * is_check
        checks += is_check
    assert checks > 5


def test_chess960_is_told_from_the_position_that_was_drawn():
    start, first, *_ = (
        it.text() for it in told(*recorded("openspiel:chess(chess960=true)", 2, any_move(1)))
    )
    assert start == "{1} has White, and {0} has Black, from a set position."
    assert re.fullmatch(r"\{1\} moves a (pawn|knight) from .[12] to .[34]\.", first)


def test_chess_is_numbered_from_its_start_and_its_result_has_white_first():
    notation = ChessNotation("4k3/8/8/8/8/8/8/4K2R b K - 3 31")
    assert [notation.label(number) for number in (1, 2, 3)] == ["31…", "32.", "32…"]
    results = [notation.result(places, []) for places in ((2, 1), (1, 2), (1, 1))]
    assert results == ["1–0", "0–1", "½–½"]


@pytest.mark.parametrize(
    ("spec", "matches"),
    [("go(board_size=5,komi=0)", 25), ("go(board_size=5,komi=2.5)", 10), ("go(handicap=3)", 1)],
)
def test_the_count_of_go_gives_the_winner_that_openspiel_does(spec, matches):
    for seed in range(matches):
        game, rng = new(spec), Random(seed)
        while game.to_move():
            legal = game.legal(seat := game.to_move()[0])
            is_done = len(game.gtp_moves) > 60
            game.play({seat: legal[-1] if is_done else rng.choice(legal)})
            assert min(game._captures()) >= 0
        places, scores = game.result()
        black, white = map(float, game.notation().scores(places, scores))
        assert (black > white) - (black < white) == scores[0]
        written = f"{'B' if black > white else 'W'}+{abs(black - white):g}"
        assert game.notation().result(places, []) == (written if black != white else "Draw")


def test_go_tells_of_captures_and_the_count_and_writes_other_endings_by_letter():
    moves = "B b1,W a1,B a2,W PASS,B PASS"
    assert story("openspiel:go", moves, board_size=5)[3:] == [
        "ann plays A2, and captures 1 stone.",
        "bob passes.",
        "ann passes. ann counts 2 stones + 23 territory = 25. "
        "bob counts 0 stones + 0 territory + 7.5 komi = 7.5.",
    ]
    notation = play(new("go(board_size=5)"), "resign").notation()
    endings = [notation.result((2, 1), faults) for faults in ([], ["timeout"], ["crash"])]
    assert endings == ["W+R", "W+T", "W+F"]


def test_connect_four_tells_of_threats_blocks_and_the_winning_line():
    assert story("openspiel:connect_four", "x1,o1,x2,o2,x3,o4,x0")[5:] == [
        "ann drops a disc into column d, which threatens to win in a or e.",
        "bob drops a disc into column e, which blocks a line.",
        "ann drops a disc into column a, and makes a line of 4 across.",
    ]
    game = play(new("connect_four(x_in_row=3)"), "x0", "o1", "x1", "o2", "x3", "o2", "x2")
    assert game.explain_result(NAMES) == "ann made a line of 3 on a diagonal"
    assert game.scene(None).marks == [(0, 5), (1, 4), (2, 3)]


@pytest.mark.parametrize(
    ("spec", "players"),
    [
        ("kuhn_poker", 2), ("kuhn_poker", 4), ("leduc_poker", 3),
        ("leduc_poker(suit_isomorphism=true,starting_player=1)", 2),
        ("repeated_leduc_poker(num_hands=4)", 2), ("universal_poker", 2), (HOLDEM, 3), (LIMIT, 2),
    ],
)  # fmt: skip
def test_poker_accounts_for_every_chip_and_shows_a_seat_only_what_is_shown(spec, players):
    showdowns = 0
    for seed in range(15):
        totals = [0] * players
        for step in told(*recorded(f"openspiel:{spec}", players, any_move(seed), seed), seed):
            table = step.game.table()
            points = points_told(re.sub(r"(?<=\d),(?=\d)", "", step.text()))
            totals = [total + points[seat] for seat, total in enumerate(totals)]
            if table.winnings:
                # What OpenSpiel pays must be what was seen to be staked.
                assert all(table.winnings[seat] == -table.stakes[seat] for seat in table.folded)
                assert all(
                    -own <= won for own, won in zip(table.stakes, table.winnings, strict=True)
                )
                if "universal" not in spec and len(set(table.winnings)) > 1:
                    losers = (seat for seat, won in enumerate(table.winnings) if won < 0)
                    assert all(table.winnings[seat] == -table.stakes[seat] for seat in losers)
            showdowns += bool(table.shown_down)
            for seat in range(players):
                scene = json.dumps(step.game.scene(seat), ensure_ascii=False)
                shown = f"{step.text(seat)} {scene} {step.game.render(seat)}"
                for holder in set(range(players)) - {seat, *table.shown_down}:
                    assert not any(step.game.scene(seat)["players"][holder]["cards"])
                    assert f"{{{holder}}} is dealt" not in shown
                    # A card with no suit may be somebody else's too.
                    assert not [
                        it for it in table.cards[holder] if it[-1] in "♠♥♦♣" and it in shown
                    ]
        if all(score == int(score) for score in step.game.result().scores):
            assert totals == step.game.result().scores
        assert step.game.explain_result(NAMES[:players])
    assert showdowns


def test_a_hand_of_leduc_poker_in_full():
    assert story("openspiel:leduc_poker", "Call,Raise,Call,Raise,Raise,Call") == [
        "Each player puts 1 chip in the pot. ann is dealt Q♠ and bob is dealt J♥.",
        "ann checks.",
        "bob bets 2.",
        "ann calls 2. The board gets Q♥.",
        "ann bets 4.",
        "bob raises by 4.",
        "ann calls 4. It comes to a showdown. ann shows Q♠, for a pair of queens: +11. bob shows"
        " J♥, for jack high: −11.",
    ]
