import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdarena.arena.output import HALF, Output
from tdarena.protocols.codec import Reply
from tdarena.protocols.json_lines import JsonLines
from tdarena.protocols.lines import MAX_CHATTER, MAX_LINE, ProtocolError
from tests.protocols.transcript import seating

REPLY = b'{"id": 7, "move": "pass"}\n'
pieces = st.one_of(
    st.binary(max_size=30),
    st.sampled_from(
        [REPLY, b"\n", b"\r\n", b'"id"', b"{", b"}", b'{"id": 6}', b'{"id":7}', b"\xef\xbb\xbf"]
    ),
)


def awaiting(id, log=lambda _: None):
    codec = JsonLines(log)
    codec.start(seating())
    for _ in range(id):
        codec.act([], [])
    return codec


def read(chunks, awaited=7):
    """The reply, the chatter before it, and all that was left unjudged."""
    chatter = []
    codec = awaiting(awaited, chatter.append)
    for index, chunk in enumerate(chunks):
        if reply := codec.receive(chunk):
            return reply, b"".join(chatter), codec.lines.pending + b"".join(chunks[index + 1 :])
    return None, b"".join(chatter), codec.lines.pending


def plainly(data):
    """The same, by the protocol's words, one line at a time."""
    *lines, rest = data.split(b"\n")
    for index, line in enumerate(lines):
        try:
            value = json.loads(line.removeprefix(b"\xef\xbb\xbf").strip().decode(errors="replace"))
        except ValueError:
            continue
        if isinstance(value, dict) and value.get("id") == 7:
            before = b"".join(each + b"\n" for each in lines[:index])
            return Reply(value.get("move")), before, data[len(before) + len(line) + 1 :]
    return None, data[: len(data) - len(rest)], rest


@settings(max_examples=500)
@given(st.lists(pieces, max_size=20), st.lists(st.integers(0, 300), max_size=12))
def test_any_bytes_split_anywhere_are_read_as_if_whole(parts, cuts):
    data = b"".join(parts)
    edges = [0, *sorted(cuts), len(data) + 300]
    chunks = [data[start:end] for start, end in itertools.pairwise(edges)]
    assert read(chunks) == plainly(data)


@pytest.mark.parametrize("id", [b'"7"', b"true", b"[7]", b"null", b"8", b"7" * 100_000])
def test_only_the_awaited_number_is_an_id(id):
    assert read([b'{"id": %b}\n' % id], awaited=1 if id == b"true" else 7)[0] is None


@pytest.mark.parametrize("size", [4096, 65536, 10**7])
def test_a_line_may_be_a_mebibyte_and_no_more(size):
    def chunks(length):
        data = REPLY[:-2] + b" " * (length - len(REPLY) + 1) + b"}\n"
        return [data[at : at + size] for at in range(0, len(data), size)]

    assert read(chunks(MAX_LINE))[0].move == "pass"
    with pytest.raises(ProtocolError, match="line of over 1 MiB"):
        read(chunks(MAX_LINE + 1))


def test_chatter_is_counted_for_each_move():
    codec = awaiting(7)
    for _ in range(2):
        assert codec.receive(b"y\n" * (MAX_CHATTER // 2) + REPLY)
    with pytest.raises(ProtocolError, match="4 MiB"):
        codec.receive(b"y\n" * (MAX_CHATTER // 2 + 1) + REPLY)


def test_long_output_keeps_its_start_and_its_end():
    output = Output()
    for data in (b"first\n", b"x" * 10**6, b"y" * 5000, b"\nlast\n"):
        output.add(data)
    kept = output.take()
    assert kept.startswith(b"first\n")
    assert kept.endswith(b"\nlast\n")
    assert b"[%d bytes left out]" % (6 + 10**6 + 5000 + 6 - 2 * HALF) in kept
    assert output.last_lines(1) == "last"
