"""What must hold of a game's `actions` and `encode_view`."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b

import msgspec

from tdarena.games import FreeformGame, Rules
from tdarena.games.game import is_overridden
from tdarena.games.registry import AnyGame
from tdarena.testing.contract import Broken, expect, over_the_wire


def has_encoding(game: type[AnyGame]) -> bool:
    return is_overridden(game, "actions") or is_overridden(game, "encode_view")


class EncodingCheck:
    """For the matches of one set of rules and seats. Its methods raise `Broken`."""

    def __init__(self, game: type[AnyGame], rules: Rules, players: int) -> None:
        self._table = game, rules, players
        self._actions: frozenset[str] = frozenset()
        self._shape: tuple[int, ...] | None = None

    def _listed_actions(self) -> frozenset[str]:
        game, rules, players = self._table
        for method in ("actions", "encode_view"):
            expect(is_overridden(game, method), "it has half of an encoding. Add {}().", method)
        is_listable = not issubclass(game, FreeformGame)
        expect(is_listable, "freeform moves cannot be numbered. Remove actions().")
        actions = game.actions(rules, players)
        expect(
            isinstance(actions, list | tuple) and all(isinstance(move, str) for move in actions),
            "actions() gave {!r:.200}. Return a list or tuple of strings, in a fixed order.",
            actions,
        )
        seen: set[str] = set()
        for move in actions:
            expect(move not in seen, "actions() lists {!r} twice. List each move once.", move)
            seen.add(move)
        return frozenset(seen)

    def check_position(self, game: AnyGame, options: Mapping[int, Sequence[str]]) -> None:
        self._actions = self._actions or self._listed_actions()
        for legal in options.values():
            for move in legal:
                cure = "List every move that can ever be legal."
                expect(move in self._actions, "actions() lacks the move {!r}. {}", move, cure)
        for seat in range(game.players):
            self._check_view(game, seat)

    def _check_view(self, game: AnyGame, seat: int) -> None:
        view = game.view(seat)
        sent = over_the_wire(view, game.view_type, f"view({seat})")
        shown = msgspec.json.encode(view)
        values = self._encoded(seat, view)
        is_intact = msgspec.json.encode(view) == shown
        expect(is_intact, "encode_view() changed the view. Leave it as it is.")
        expect(
            self._encoded(seat, sent) == values,
            "encode_view() gives seat {} other numbers for its view as a bot is sent it. Read "
            "only the view's own fields, and use no chance.",
            seat,
        )

    def _encoded(self, seat: int, view: object) -> bytes:
        import numpy as np

        game, rules, players = self._table
        given = game.encode_view(rules, players, seat, view)
        try:
            values = np.array(given, np.float32)
        except (TypeError, ValueError) as error:
            raise Broken(f"encode_view() gave no array ({error}). Return numbers.") from None
        expect(values.ndim and values.size, "encode_view() gave {!r:.80}. Return a list.", given)
        self._shape = self._shape or values.shape
        expect(
            values.shape == self._shape,
            "encode_view() gave the shape {}, and earlier {}. Keep to one, for every seat.",
            values.shape,
            self._shape,
        )
        if (outside := np.argwhere(~(abs(values) <= 1))).size:
            at = outside[0].tolist()
            raise Broken(
                f"encode_view() gave {values[tuple(at)]:g} at {at} for seat {seat}. "
                "Scale each number to lie from -1 to 1."
            )
        return values.tobytes()


def digest_of_encoding(game: AnyGame) -> bytes:
    """The numbering of the moves and the seats' observations, to compare between processes."""
    import numpy as np

    rules, players = game.rules, game.players
    views = [game.encode_view(rules, players, seat, game.view(seat)) for seat in range(players)]
    actions = msgspec.json.encode(game.actions(rules, players))
    return blake2b(actions + np.array(views, np.float32).tobytes(), digest_size=8).digest()
