import pytest

from tdarena.protocols.codec import Reply
from tdarena.protocols.gtp import Gtp
from tdarena.protocols.lines import ProtocolError
from tests.machine import need_openspiel
from tests.protocols.transcript import Conversation, dealt, seating

need_openspiel()

GO = "openspiel:go(board_size=9)"
DONE = "< =\n<\n"


def started(seat=0, known=(), more="", params=None, **limits):
    talk, game = Conversation(Gtp), dealt(GO)
    (request,) = talk.codec.hello("", {})
    listed = "".join(f"< {name}\n" for name in ("genmove", *known))
    assert talk(request, f"> list_commands\n< = play\n{listed}<") == Reply()
    seated = seating(seat, params, game, **limits)
    sent = f"> boardsize 9\n> clear_board\n> komi 7.5\n{more}"
    assert talk(talk.codec.start(seated), sent + DONE * sent.count(">")) == Reply()
    return talk, game, seated


def play(game, *moves):
    for move in moves:
        game.play({game.to_move()[0]: move})


def test_an_engine_is_played_every_move_but_those_that_it_chose():
    talk, game, _ = started()
    play(game, "B e5", "W c3")  # as an opening would
    reply = talk(
        talk.codec.act([], []),
        """
        > play B e5
        > play W c3
        > genmove B
        < =
        <
        < thinking
        < = \r
        < \r
        <
        < = J9
        <
        """,
    )
    assert (reply, talk.log) == (Reply("B j9"), [b"thinking\n"])
    play(game, "B j9", "W PASS")
    sent = f"> play W PASS\n> genmove B\n{DONE}"
    assert talk(talk.codec.act([], []), f"{sent}< = pass\n<") == Reply("B PASS")


def test_an_engine_may_resign():
    talk, _, _ = started()
    assert talk(talk.codec.act([], []), "> genmove B\n< = Resign\n<") == Reply("resign")


def test_an_engine_that_lists_them_is_given_a_seed_its_time_and_the_dead_stones_to_take():
    known = ["kgs-genmove_cleanup", "set_random_seed", "time_left", "time_settings"]
    more = "> set_random_seed 99\n> time_settings 60 2 1\n"
    talk, game, seated = started(1, known, more, move_ms=2500, bank_ms=60_000)
    play(game, "B e5")
    talk(talk.codec.act([], []), "> play B e5\n> time_left W 60 0\n> kgs-genmove_cleanup W")
    play(game, "W c3", "B c4")
    seated.banks[1].spend(62_000_000)
    talk(talk.codec.act([], []), "> play B c4\n> time_left W 2 1\n> kgs-genmove_cleanup W")


def test_a_handicap_is_placed_before_play():
    talk, game = Conversation(Gtp), dealt("openspiel:go(handicap=2,komi=0.5)")
    sent = "> boardsize 19\n> clear_board\n> komi 0.5\n> set_free_handicap q16 d4"
    talk(talk.codec.start(seating(1, {}, game)), sent)


def test_params_are_sent_as_commands_and_a_refusal_is_quoted():
    talk = Conversation(Gtp)
    requests = talk.codec.hello("", {"level": 1, "lvl": 2})
    assert talk(next(requests), "> list_commands\n< ? unknown command\n<") == Reply()
    assert talk(next(requests), f"> level 1\n{DONE}") == Reply()
    with pytest.raises(ProtocolError, match=r'^answered "lvl" with "\? unknown command"$'):
        talk(next(requests), "> lvl 2\n< ? unknown command\n<")


@pytest.mark.parametrize(
    ("responses", "detail"),
    [
        ("< ? illegal move\n<", 'answered "play B e5" with "? illegal move"'),
        (f"{DONE}< = E5\n<", 'played "E5", which is not legal'),
        (f"{DONE}< = I1\n<", 'played "I1", which is not legal'),
        (DONE * 2, 'played "", which is not legal'),
    ],
)
def test_a_move_that_either_side_refuses_is_a_fault(responses, detail):
    talk, game, _ = started(1)
    play(game, "B e5")
    with pytest.raises(ProtocolError) as raised:
        talk(talk.codec.act([], []), f"> play B e5\n> genmove W\n{responses}")
    assert (raised.value.kind, raised.value.detail) == ("illegal", detail)


def test_a_response_with_no_empty_line_is_named():
    talk, _, _ = started()
    assert talk(talk.codec.act([], []), "> genmove B\n< = D4") is None
    assert "no empty line" in talk.codec.why_silent("")


@pytest.mark.parametrize(
    ("limits", "spent_ms", "settings", "left"),
    [
        ({"move_ms": 1, "bank_ms": 1500}, 0, "1 1 1000", "1 0"),
        ({"move_ms": 1, "bank_ms": 1500}, 900, "1 1 1000", "1 1000"),
        ({"move_ms": 1, "bank_ms": 5000, "increment_ms": 249}, 0, "5 1 4", "5 0"),
        ({"move_ms": 1, "bank_ms": 5000, "increment_ms": 2000}, 0, "5 2 1", "5 0"),
        ({"move_ms": 300}, 0, "0 1 4", "1 4"),
    ],
)
def test_an_engine_is_told_the_time_that_it_has_before_every_move(limits, spent_ms, settings, left):
    known = ["time_left", "time_settings"]
    talk, _, seated = started(0, known, f"> time_settings {settings}\n", **limits)
    if spent_ms:
        seated.banks[0].spend(spent_ms * 1000)
    talk(talk.codec.act([], []), f"> time_left B {left}\n> genmove B")


def test_an_engine_with_a_level_is_told_no_clock():
    talk, _, _ = started(0, ["time_left", "time_settings"], params={"level": 10}, bank_ms=60_000)
    talk(talk.codec.act([], []), "> genmove B")
