import pytest

from tdarena.protocols.codec import Reply
from tdarena.protocols.lines import MAX_CHATTER, ProtocolError
from tdarena.protocols.plain_text import PlainText
from tests.protocols.transcript import Conversation, dealt, seating, showing


@pytest.mark.parametrize("view", ["3 4\n#..", "3 4\n#..\n"])
def test_it_is_sent_its_views_and_nothing_else(view):
    talk = Conversation(PlainText)
    codec = talk.codec
    assert (list(codec.hello("", {})), codec.start(seating(game=showing(view)))) == ([], b"")
    assert talk(codec.act([], []), "> 3 4\n> #..\n< \ufeffgo  north \r") == Reply("go  north")
    assert talk(codec.act([], []), "> 3 4\n> #..\n<") == Reply("")
    assert codec.quick_answer(b"wait\r\n").move == "wait"
    assert codec.end([], [1, 2], [0, 0]) + codec.quit() == b""


def test_lines_written_ahead_are_answers_in_their_order_up_to_a_bound():
    codec = PlainText(print)
    codec.receive_early(b"a\n")
    assert codec.quick_answer(b"b\n") is None
    assert [codec.receive(b"b\n"), codec.receive(b""), codec.receive(b"")] == [
        Reply("a"),
        Reply("b"),
        None,
    ]
    with pytest.raises(ProtocolError, match="before it was asked"):
        codec.receive(b"a\n" * MAX_CHATTER)


def test_it_needs_a_view_that_is_a_string_and_no_params():
    assert PlainText.why_unplayable(showing("x"), {}) is None
    assert "cannot be sent params" in PlainText.why_unplayable(showing("x"), {"a": 1})
    assert "that of tiger is not" in PlainText.why_unplayable(dealt("tiger"), {})
