"""What `legal` and `told` can give in place of a plain list and a plain string."""

from collections.abc import Sequence


class LazyMoves(Sequence[str]):
    """Legal moves that are spelled only when they are read. They hold until the next move.

    `len`, `in` and an index are cheap. An encoder must make a `list` of them.
    """

    __slots__ = ()


def listed(value: object) -> list[str]:
    """The `enc_hook` of an encoder that may meet `LazyMoves`."""
    if isinstance(value, LazyMoves):
        return list(value)
    raise TypeError(f"Encoding objects of type {type(value).__name__} is unsupported")


class _Untold(str):
    __slots__ = ()


#: What `told` gives for a move of which the other seats must not even hear that it was made.
UNTOLD = _Untold("?")
