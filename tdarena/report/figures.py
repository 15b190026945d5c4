"""Numbers as every report shows them."""

import msgspec

from tdarena.support.text import with_interval


def chance(probability: float | None) -> str:
    if probability is None:
        return ""
    return ">99%" if probability > 0.99 else f"{probability:.0%}"


def duration(microseconds: float) -> str:
    if microseconds >= 1e6:
        return f"{microseconds / 1e6:,.1f} s"
    return f"{microseconds / 1000:.{2 if microseconds < 9995 else 0}f} ms"


def elo_gap(elo: float, low: float | None, high: float | None, over: str = "") -> str:
    """Such as `+3.2 Elo (95% interval -1.0 to +7.4)`. `over` follows the word Elo."""
    return with_interval(f"{elo:+.1f} Elo{over}", low, high, "+.1f")


def rounded(figure: float | None, digits: int = 2) -> float | None:
    return None if figure is None else round(figure, digits)


def json_text(data: object) -> str:
    return msgspec.json.format(msgspec.json.encode(data)).decode()
