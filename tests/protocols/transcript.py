"""A conversation with a codec, written down: `>` is what it must send, `<` what it is fed."""

import textwrap
from types import SimpleNamespace

from tdarena.core.seating import Seating, TimeBank
from tdarena.core.settings import Limits
from tdarena.games import Rules
from tdarena.games.registry import load_game


class Conversation:
    def __init__(self, kind):
        self.log = []
        self.codec = kind(self.log.append)

    def __call__(self, sent, transcript):
        """Gives the reply, which must come with the last line and no sooner."""
        lines = textwrap.dedent(transcript).strip("\n").split("\n")
        assert bytes(sent).decode() == "".join(f"{it[2:]}\n" for it in lines if it[:1] == ">")
        replies = [self.codec.receive(f"{it[2:]}\n".encode()) for it in lines if it[:1] == "<"]
        assert replies[:-1] == [None] * len(replies[:-1])
        return replies[-1] if replies else None


def dealt(spec):
    game = load_game(spec)
    return game(game.rules_type(), 2, 0)


def showing(view):
    """As much of a game as a codec that sends views reads."""
    return SimpleNamespace(name="nim", view=lambda _: view, to_move=lambda: [0])


def seating(seat=0, params=None, game=None, **limits):
    banks = [TimeBank(Limits(**limits)) for _ in range(2)]
    return Seating(7, game or showing(None), Rules(), [[0], [1]], seat, 99, params or {}, banks)
