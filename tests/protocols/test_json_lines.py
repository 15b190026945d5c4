import pytest

from tdarena.core.seating import Moved
from tdarena.protocols.codec import Reply
from tdarena.protocols.json_lines import JsonLines
from tdarena.protocols.messages import Answer
from tests.protocols.transcript import Conversation, seating, showing

START = (
    '> {"type":"start","match":7,"game":"nim","rules":{},"players":2,"seat":1,'
    '"teams":[[0],[1]],"seed":99%s}'
)


def greeted(greeting='{"id": 0}'):
    talk = Conversation(JsonLines)
    (hello,) = talk.codec.hello("nim", {"depth": 2})
    expected = '> {"type":"hello","id":0,"protocol":1,"game":"nim","params":{"depth":2}}'
    assert talk(hello, f"{expected}\n< {greeting}") is not None
    return talk


def asked():
    codec = greeted().codec
    codec.start(seating())
    codec.act([], ["a", "b"])
    return codec


def test_a_match():
    talk = greeted()
    codec = talk.codec
    seat = seating(1, {"depth": 2}, showing({"left": 3}), move_ms=50, bank_ms=200)
    talk(codec.start(seat), START % "")
    reply = talk(
        codec.act([Moved(0, "2")], ["1", "2"]),
        """
        > {"type":"act","id":1,"view":{"left":3},"events":[{"type":"move","seat":0,"move":"2"}],\
"legal":["1","2"],"ms":250,"bank_ms":200}
        < thinking
        < {"id": 0, "move": "2"}
        < {"id": 1, "move": "1", "note": "safe"}
        """,
    )
    assert reply == Reply("1", "safe")
    assert talk.log == [b"thinking\n", b'{"id": 0, "move": "2"}\n']
    seat.banks[1].spend(80_000)
    reply = talk(
        codec.act([], ["1", "2"]),
        """
        > {"type":"act","id":2,"view":{"left":3},"events":[],"legal":["1","2"],"ms":220,\
"bank_ms":170}
        < {"id": 2, "move": [1], "note": 5}
        """,
    )
    assert reply == Reply([1], None)
    end = '> {"type":"end","events":[],"places":[2,1],"scores":[0,1]}'
    talk(codec.end([], [2, 1], [0, 1]), end)


@pytest.mark.parametrize(("live", "sent"), [("true", ',"params":{"depth":3}'), ('"yes"', "")])
def test_only_a_bot_with_live_params_gets_them_in_start(live, sent):
    talk = greeted(f'{{"id": 0, "live_params": {live}}}')
    talk(talk.codec.start(seating(1, {"depth": 3})), START % sent)
    assert talk.codec.takes_new_params == bool(sent)


def test_the_short_cut_takes_only_a_whole_answer_that_stands_alone():
    line = b'{"id":1,"move":"a"}\n'
    assert asked().quick_answer(line) == Answer(1, "a")
    for data in (line[:-1], line * 2, b"hm\n" + line, line.replace(b"1", b"2"), b'{"id":1}\n'):
        assert asked().quick_answer(data) is None
    codec = asked()
    codec.receive(b"> ")
    assert codec.quick_answer(line) is None


@pytest.mark.parametrize(
    ("said", "stderr", "words"),
    [
        ("? unknown command\n\n", "", 'answered "? unknown command"'),
        ('Unknown command: \'{"type":"act","id":1}\'.\n', "", 'answered "Unknown command",'),
        ('{\n  "id": 1\n}\n', "", "pretty-printed"),
        ('> {"id": 1}\n', "", "other text comes"),
        ('{"id": 1, "move": "a"}', "", "no newline"),
        ("{'id': 1}\n", "", "double quotes"),
        ('{"id": 1, "move": a}\n', "", "not valid JSON"),
        ('{"id": 4}\n', "", "with id 4"),
        ('{"move": "a"}\n', "", "has no id"),
        ("", '{"id": 1, "move": "a"}', "on standard error"),
    ],
)
def test_what_a_bot_wrote_shows_why_it_gave_no_reply(said, stderr, words):
    codec = asked()
    assert codec.receive(said.encode()) is None
    assert words in codec.why_silent(stderr)


def test_chatter_and_an_echo_of_the_request_show_nothing():
    codec = asked()
    codec.receive(b"loading\n")
    assert codec.why_silent('{"type":"act","id":1}') is None
