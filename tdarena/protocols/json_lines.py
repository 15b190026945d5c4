"""tdarena's own protocol: a JSON object on each line, and replies that copy the request's id."""

import codecs
import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from tdarena.core.seating import Seating
from tdarena.games import Event
from tdarena.games.freeform import TOO_DEEP, Examples
from tdarena.games.moves import listed
from tdarena.protocols.codec import NO_NEWLINE, ON_STDERR, Codec, Reply
from tdarena.protocols.messages import VERSION, Act, Answer, End, Hello, Start, line_of
from tdarena.support.text import one_line

_ENGINES = {"openspiel:chess": "uci", "openspiel:go": "gtp"}
_REFUSAL = re.compile(r"^(\?\d{0,9} )?(unknown|invalid) command|^\?(?=\d* \w)", re.I | re.M)
_LIVE_PARAMS = "live_params"
_NEWLINE = ord("\n")
_encode_into = msgspec.json.Encoder(enc_hook=listed).encode_into
_decode_answer = msgspec.json.Decoder(Answer).decode


def _whole_number(digits: str) -> int | float:
    # Converting a huge one exactly takes quadratic time.
    return int(digits) if len(digits) < 100 else float(digits)


class JsonLines(Codec):
    how_to_move = 'Reply with one of the strings in "legal", exactly as it is spelled.'
    how_to_keep_time = 'Stop well inside the message\'s "ms"'
    how_to_repeat = (
        'Seed its dice from the "seed" in each start message, and its matches can be reproduced. '
        "(A search that runs to the clock varies too.)"
    )

    def __init__(self, log: Callable[[bytes], None]) -> None:
        super().__init__(log)
        self._id = 0
        self._freeform_id = -1
        self._line = bytearray()  # kept: growing a new one for each move costs as much as encoding

    @property
    def takes_new_params(self) -> bool:
        return _LIVE_PARAMS in self.features

    def hello(self, game: str, params: dict[str, Any]) -> Iterator[bytes]:
        self.request_name = "hello"
        # Most engines pass over a line that they do not know, and say nothing.
        if engine := _ENGINES.get(game.partition("(")[0]):
            self.if_never_greeted = (
                f'If it is a {engine.upper()} engine, put "{engine}:" before it, as you must for '
                "a commit whose bot.toml has no protocol."
            )
        yield line_of(Hello(0, VERSION, game, params))

    def start(self, seating: Seating) -> bytes:
        game, seat, banks = seating.game, seating.seat, seating.banks
        self._seat, self._bank, self._game = seat, banks[seat], game
        self.request_name = ""
        start = Start(
            seating.match, game.name, seating.rules, len(banks), seat, seating.teams, seating.seed
        )
        if self.features:
            start.params = seating.params
        return line_of(start)

    def act(self, events: Sequence[Event], legal: Sequence[str]) -> bytes | bytearray:
        self._id = asked = self._id + 1
        line, bank = self._line, self._bank
        act = Act(asked, self._game.view(self._seat), events, legal, bank.ms, bank.bank_ms)
        if type(legal) is Examples:
            act.freeform, self._freeform_id = True, asked
        if bank.moves_to_go:
            act.moves_to_go = bank.moves_to_go
        _encode_into(act, line)
        line.append(_NEWLINE)
        return line

    def end(self, events: Sequence[Event], places: Sequence[int], scores: Sequence[float]) -> bytes:
        return line_of(End(events, places, scores))

    def quick_answer(self, data: bytes) -> Answer | None:
        if data.find(_NEWLINE) != len(data) - 1 or self.lines.pending:
            return None
        try:
            answer = _decode_answer(data)
        except (ValueError, msgspec.DecodeError, RecursionError):
            return None
        return answer if answer.id == self._id else None

    def receive(self, data: bytes) -> Reply | None:
        return self.lines.feed(data, b'"id"', self._parse)

    def _parse(self, line: bytes) -> Reply | None:
        line = line.removeprefix(codecs.BOM_UTF8).strip()
        if not (line.startswith(b"{") and line.endswith(b"}")):
            return None
        try:
            reply = json.loads(line.decode(errors="replace"), parse_int=_whole_number)
        except ValueError:
            return None
        except RecursionError:
            is_move = re.search(rb'"id"\s*:\s*%d\b' % self._id, line)
            return Reply(TOO_DEEP) if is_move and self._id == self._freeform_id else None
        given, note = reply.get("id"), reply.get("note")
        if type(given) not in (int, float) or given != self._id:
            return None
        if self._id == 0 and reply.get(_LIVE_PARAMS) is True:
            self.features = (_LIVE_PARAMS,)
        note = note if isinstance(note, str) else None
        return Reply(reply.get("move"), note, reply.get("eval"), reply.get("evals"))

    def why_silent(self, stderr: str) -> str | None:
        said = self.lines.unanswered
        if refusal := _REFUSAL.search(said):
            other = "gtp" if refusal[0].startswith("?") else "uci"
            return (
                f'It answered "{refusal[0]}", so it speaks another protocol. '
                f'If that is {other.upper()}, name it as "{other}:COMMAND".'
            )
        if re.search(r'^\s*\{\s*$|^\s+"id"\s*:', said, re.MULTILINE) and '"id"' in said:
            return "Its reply is pretty-printed JSON. Write each reply on a single line."
        if re.search(r'^([^{\n]*[^{\s][^{\n]*)\{.*"id"', said, re.MULTILINE):
            return (
                "A prompt or other text comes before its reply on standard output. A reply needs a "
                "line to itself; send the rest to standard error."
            )
        if b'"id"' in self.lines.pending:
            return NO_NEWLINE
        if "'id'" in said:
            return "Its reply is not JSON: JSON has double quotes. In Python, use json.dumps."
        if given := re.findall(r'"id"\s*:\s*([^,}\s]{1,30})', said):
            if given[-1] == str(self._id):
                return "Its reply is not valid JSON, or is nested too deeply. Use a JSON library."
            return f"It replied with id {one_line(given[-1])}. Copy the number in the message's id."
        if '"move"' in said or "{}" in said:
            return "Its reply has no id. Copy the number in the message's id."
        # A line with a type is an echo of the request.
        reply = re.compile(rf'\{{.*"id"\s*:\s*{self._id}\s*[,}}]')
        if any(reply.match(line) and '"type"' not in line for line in stderr.splitlines()):
            return ON_STDERR
        return None
