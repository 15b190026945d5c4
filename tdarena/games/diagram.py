"""A scene that the web report can draw for a game that has no viewer of its own."""

from typing import Literal

from msgspec import Struct


class Diagram(Struct):
    """A position of chess or Go."""

    board: Literal["chess", "go"]
    #: From the top, with `.` for an empty place. Chess has FEN's letters, White's in capitals and
    #: White at the bottom. Go has `X` for a black stone and `O` for a white one.
    rows: list[str]
    #: By seat, such as `["Black", "White"]`.
    sides: list[str]
    #: What the board does not show, such as `Komi 7.5`.
    caption: str = ""
