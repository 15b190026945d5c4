"""A conversation with a codec, written down: `>` is what it must send, `<` what it is fed."""

import textwrap

from tdarena.games import Rules
from tdarena.protocols.codec import Seating, TimeBank
from tdarena.settings import Limits


class Conversation:
    def __init__(self, kind):
        self.log = []
        self.codec = kind(self.log.append)

    def __call__(self, sent, transcript):
        """Gives the reply, which must come with the last line and no sooner."""
        lines = textwrap.dedent(transcript).strip("\n").splitlines()
        assert bytes(sent).decode() == "".join(f"{it[2:]}\n" for it in lines if it[0] == ">")
        replies = [self.codec.receive(f"{it[2:]}\n".encode()) for it in lines if it[0] == "<"]
        assert replies[:-1] == [None] * len(replies[:-1])
        return replies[-1] if replies else None


def seating(seat=0, params=None, rules=None, view=None, game="nim", **limits):
    banks = [TimeBank(Limits(**limits)) for _ in range(2)]
    rules = rules or Rules()
    return Seating(7, game, rules, [[0], [1]], seat, 99, params or {}, banks, lambda _: view)
