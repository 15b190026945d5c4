import random
from collections import Counter

import pytest

from tdarena.protocols.codec import Reply
from tdarena.protocols.lines import ProtocolError
from tdarena.protocols.uci import Uci
from tests.machine import need_openspiel
from tests.protocols.transcript import Conversation, dealt, seating

need_openspiel()

WHITE, BLACK = 1, 0
OPTIONS = """
    > uci
    < Fish 1 by its authors
    < id name Fish
    < option name Hash type spin default 16 min 1 max 1024
    <   option  name Skill   Level type spin default 20 min 0 max 20\r
    < option name Clear Hash type button
    < option name Ponder type check default false
    < option name Style type combo default Normal var Solid var Normal var Very Risky
    < option name Book File type string default <empty>
    < uciok\r
"""


def started(seat=WHITE, params=None, **limits):
    talk, game = Conversation(Uci), dealt("openspiel:chess")
    for request, reply in zip(talk.codec.hello("", {}), (b"uciok\n", b"readyok\n"), strict=True):
        assert request
        assert talk.codec.receive(reply)
    seated = seating(seat, params, game, **limits)
    assert talk(talk.codec.start(seated), "> ucinewgame\n> isready\n< readyok") == Reply()
    return talk, game, seated


def play(game, *moves):
    for move in moves:
        game.play({game.to_move()[0]: move})


def test_the_handshake_sets_options_by_the_engine_s_own_spelling():
    talk = Conversation(Uci)
    params = {"nodes": 5, "skill level": 3, "Clear Hash": True, "Ponder": False}
    requests = talk.codec.hello("", params | {"Style": "very risky", "Book File": "my book.bin"})
    assert talk(next(requests), OPTIONS) == Reply()
    expected = """
        > setoption name Skill Level value 3
        > setoption name Clear Hash
        > setoption name Ponder value false
        > setoption name Style value very risky
        > setoption name Book File value my book.bin
        > isready
        < readyok
    """
    assert talk(next(requests), expected) == Reply()
    assert list(requests) == []


@pytest.mark.parametrize(
    ("params", "detail", "hint"),
    [
        ({"Hsh": 1}, 'has no option "Hsh"', 'Did you mean "Hash"?'),
        ({"node": 1}, 'has no option "node"', 'Did you mean "nodes"?'),
        (
            {"Hash": 0},
            "does not take the value given for Hash",
            "Give a whole number from 1 to 1024.",
        ),
        (
            {"Hash": 1.5},
            "does not take the value given for Hash",
            "Give a whole number from 1 to 1024.",
        ),
        ({"Ponder": 1}, "does not take the value given for Ponder", "Give true or false."),
        (
            {"Style": "x"},
            "does not take the value given for Style",
            "Give one of Solid, Normal, Very Risky.",
        ),
    ],
)
def test_a_param_that_the_engine_would_ignore_is_refused(params, detail, hint):
    talk = Conversation(Uci)
    with pytest.raises(ProtocolError) as raised:
        talk(next(talk.codec.hello("", params)), OPTIONS)
    assert (raised.value.detail, raised.value.hint) == (detail, hint)


def test_a_search_gives_a_move_in_san_with_its_score_and_logs_only_what_is_said():
    talk, game, _ = started(params={"nodes": 1000, "depth": 9})
    reply = talk(
        talk.codec.act([], []),
        """
        > position startpos
        > go nodes 1000 depth 9
        < info string bestmove is coming
        < info depth 1 score cp 5 pv e2e4
        < info depth 7 seldepth 9 multipv 1 score cp -34 nodes 900 pv g1f3
        < info depth 7 multipv 2 score cp -90 pv a2a3
        < info currmove g1f3
        < bestmove   g1f3 ponder d7d5\r
        """,
    )
    assert reply == Reply("Nf3", "-0.34/7", -34)
    assert talk.log == [b"info string bestmove is coming\n"]
    play(game, "Nf3", "d5", "g3", "e5", "Bg2", "e4")
    reply = talk(
        talk.codec.act([], []),
        """
        > position startpos moves g1f3 d7d5 g2g3 e7e5 f1g2 e5e4
        > go nodes 1000 depth 9
        < info depth 20 score mate -3
        < bestmove e1g1
        """,
    )
    assert reply == Reply("O-O", "-M3/20", -99_997)
    talk.codec.act([], [])
    assert talk.codec.quick_answer(b"bestmove e1g1\n").move == "O-O"
    assert talk.codec.quick_answer(b"bestmove e1g1\nbestmove a2a3\n") is None
    assert talk.codec.quit() == b"quit\n"


@pytest.mark.parametrize(("move_ms", "movetime"), [(1000, 950), (100, 80), (10, 5), (1, 1)])
def test_a_fixed_time_leaves_a_margin(move_ms, movetime):
    talk, _, _ = started(move_ms=move_ms)
    talk(talk.codec.act([], []), f"> position startpos\n> go movetime {movetime}")


def test_with_a_bank_it_is_told_both_clocks():
    talk, game, seat = started(BLACK, move_ms=10, bank_ms=5000, increment_ms=50)
    play(game, "e4")
    seat.banks[WHITE].spend(1_010_000)
    sent = "> position startpos moves e2e4\n> go wtime 4060 btime 5010 winc 60 binc 60"
    talk(talk.codec.act([], []), sent)


@pytest.mark.parametrize("move", ["e2e5", "e4", "(none)", "0000", ""])
def test_an_illegal_move_is_quoted_with_its_position(move):
    talk, _, _ = started()
    talk.codec.act([], [])
    assert talk.codec.quick_answer(f"bestmove {move}\n".encode()) is None
    with pytest.raises(ProtocolError) as raised:
        talk.codec.receive(f"bestmove {move}\n".encode())
    assert (raised.value.kind, raised.value.detail) == (
        "illegal",
        f'played "{move}", which is not legal in '
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    )


def test_what_cannot_be_sent_is_refused_before_any_match():
    chess = dealt("openspiel:chess")
    assert Uci.why_unplayable(chess, {"nodes": 1, "Hash": 2}) is None
    assert "above 0" in Uci.why_unplayable(chess, {"depth": True})
    assert "one line" in Uci.why_unplayable(chess, {"Book": "a\nquit"})
    assert "one line" in Uci.why_unplayable(chess, {"Book": [1]})
    assert Uci.why_unplayable(dealt("tiger"), {}) == (
        "a UCI engine plays openspiel:chess, and not tiger."
    )


def test_a_program_that_is_no_engine_is_asked_if_it_is_one():
    talk = Conversation(Uci)
    talk(next(talk.codec.hello("", {})), "> uci\n< ? unknown command")
    assert talk.codec.why_silent("") == (
        'It wrote other lines, but never "uciok". Is it a UCI engine?'
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_960", [False, True])
def test_moves_are_spelled_and_read_as_python_chess_has_them(is_960):
    import chess

    dice, kinds = random.Random(1), Counter()
    for _ in range(12):
        game = dealt(f"openspiel:chess(chess960={is_960})")
        board = chess.Board(game.start_fen, chess960=is_960)
        while game.to_move() and len(game.uci_moves) < 150:
            moves = list(board.legal_moves)
            rare = [it for it in moves if board.is_castling(it) or board.is_en_passant(it)]
            move = dice.choice(rare or moves)
            kinds.update(castle=board.is_castling(move), passant=board.is_en_passant(move))
            kinds.update(promotion=bool(move.promotion))
            assert game.from_uci(move.uci()) == board.san(move)
            play(game, board.san(move))
            board.push(move)
        assert game.uci_moves == [move.uci() for move in board.move_stack]
    assert min(kinds.values()) > 0


def test_a_promotion_may_be_in_capitals():
    talk, game, _ = started()
    play(game, "a4", "b5", "axb5", "h6", "b6", "h5", "bxc7", "h4")
    talk.codec.act([], [])
    assert talk.codec.receive(b"bestmove c7b8Q\n") == Reply("cxb8=Q")


@pytest.mark.parametrize("is_quick", [True, False])
def test_a_move_that_is_printed_twice_is_not_taken_for_the_next(is_quick):
    talk, game, _ = started()
    talk.codec.act([], [])
    assert (talk.codec.quick_answer if is_quick else talk.codec.receive)(b"bestmove e2e4\n")
    play(game, "e4", "e5")
    talk.codec.act([], [])
    assert talk.codec.quick_answer(b"bestmove e2e4\n") is None
    assert talk.codec.receive(b"bestmove e2e4\n") is None
    assert talk.codec.receive(b"bestmove e2e4\nbestmove g1f3\n") == Reply("Nf3")


def test_an_engine_that_only_repeats_its_move_is_told_so():
    talk, game, _ = started()
    talk.codec.act([], [])
    assert talk.codec.receive(b"bestmove e2e4\n") == Reply("e4")
    play(game, "e4", "e5")
    talk.codec.act([], [])
    assert talk.codec.receive(b"bestmove e2e4\n") is None
    assert talk.codec.why_silent("bestmove e2e4\n") == (
        "It sent only its last move again, and e2e4 is not legal now."
    )


def test_in_chess960_castling_and_the_king_s_next_move_may_be_spelled_alike():
    talk, _, _ = started()
    game = dealt("openspiel:chess(chess960=true)")
    game.begin_at("6kr/pppppppp/8/8/8/8/PPPPPPPP/6KR w Hh - 0 1")
    talk.codec.start(seating(WHITE, None, game))
    for move in ("O-O", "Kh1"):
        talk.codec.act([], [])
        assert talk.codec.receive(b"info depth 1\nbestmove g1h1\n") == Reply(move)
        play(game, move, "a6" if move == "O-O" else "a5")
