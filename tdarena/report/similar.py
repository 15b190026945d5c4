"""What `contest similar` prints."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tdarena.report.tables import table
from tdarena.stats.agreement import Pair
from tdarena.support.text import counted, one_line

_HEADERS = ("Entrant", "And", "Agreement", "Same move", "Only these two")


def as_text(
    pairs: Sequence[Pair], usual: float | None, entrants: int, left_out: Mapping[str, str]
) -> str:
    """`usual` is the median agreement of all pairs, of which these are the first."""
    rows = [
        (it.a, it.b, f"{it.agreement:.2f}", f"{it.same:,} of {it.positions:,}", f"{it.alone:,}")
        for it in pairs
    ]
    parts = ["Fewer than two entrants could be compared."]
    if usual is not None:
        parts = [
            table(_HEADERS, rows, left=(0, 1)),
            f"The usual pair among these {counted(entrants, 'entrant')} has {usual:.2f}. A move "
            "counts for more, the fewer others make it.\nLike play is a reason to read the two "
            "bots' sources, and is no proof of copying.",
        ]
    by_reason = defaultdict(list)
    for name, reason in left_out.items():
        by_reason[reason].append(name)
    lines = [one_line(f"Left out: {', '.join(it)} ({why}).") for why, it in by_reason.items()]
    return "\n\n".join(filter(None, [*parts, "\n".join(lines)]))
