"""Rows of text as a table, for a terminal, for Markdown or as CSV."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence

from tdarena.support.spreadsheet import spreadsheet_safe
from tdarena.support.text import one_line


def markdown_text(text: str) -> str:
    """`text`, escaped so that Markdown shows it as it is."""
    escaped = re.sub(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def table(
    headers: Sequence[str],
    rows: Sequence[Sequence[object]],
    *,
    left: Collection[int] = (),
    markdown: bool = False,
) -> str:
    """Columns are set to the right, but for those whose index is in `left`."""
    from tabulate import tabulate

    safe = markdown_text if markdown else one_line
    aligned = ["left" if index in left else "right" for index in range(len(headers))]
    return tabulate(
        [[safe(str(cell)) for cell in row] for row in rows],
        [safe(header) for header in headers],
        tablefmt="pipe" if markdown else "simple",
        colalign=aligned if rows else None,
        disable_numparse=True,
    )


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """No text in it can be taken for a spreadsheet's formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()
