"""A scene that the web report can draw for a game that has no viewer of its own."""

from typing import Literal

from msgspec import Struct


class Diagram(Struct):
    """A position of chess, Go or Connect Four."""

    board: Literal["chess", "go", "connect-four"]
    #: From the top, with `.` for an empty place. Chess has FEN's letters, White's in capitals and
    #: White at the bottom. Go has `X` for a black stone and `O` for a white one, and `x` and
    #: `o` for their territory. Connect Four has `x` for a red disc and `o` for a yellow one.
    rows: list[str]
    #: By seat, such as `["Black", "White"]`.
    sides: list[str]
    #: What the board does not show, such as `Komi 7.5`.
    caption: str = ""
    #: By seat, a few words to show under its name, such as its captures.
    notes: list[str] = []
    #: Places to pick out, as a column and a row from the top: a king in check, or a winning line.
    marks: list[tuple[int, int]] = []
