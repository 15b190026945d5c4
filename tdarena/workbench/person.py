"""Helping a person at a terminal to find a move."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence

from tdarena.games import IllegalMove
from tdarena.games.freeform import Examples, Refused

HELP = """\
Type a move, or its number when they are numbered. The start of each word is enough ("att 7").
If several moves fit, they are listed; type more of the move, or its number in that list.
"?" lists the moves again, "all" lists every one, and "quit" leaves the game."""
FREEFORM_HELP = """\
Type a whole move on one line, in the form of the example. "example" plays the example, and "quit"
leaves the game."""
_MOST_NUMBERED = 30
_WAYS_TO_QUIT = ("quit", "exit", "q")


class Quit(Exception):
    pass


def fitting(typed: str, legal: Sequence[str]) -> list[str]:
    """The moves that `typed` could mean: by whole words if any fit so, else by their starts."""
    words = re.sub(r"\s*,\s*", ",", typed.casefold()).split()
    spelled = [(move, move.casefold().split()) for move in legal]
    tests: tuple[Callable[[list[str]], bool], ...] = (
        lambda parts: parts == words,
        lambda parts: parts[: len(words)] == words,
        lambda parts: len(words) <= len(parts) and all(map(str.startswith, parts, words)),
        lambda parts: all(any(part.startswith(word) for part in parts) for word in words),
    )
    for test in tests:
        if found := [move for move, parts in spelled if test(parts)]:
            return found
    return []


def listing(moves: Sequence[str], *, numbers: bool, in_full: bool = False) -> str:
    """Each move if there are few, else counted by the first word in which they differ."""
    if in_full or len(moves) <= _MOST_NUMBERED:
        cells = [f"{at}) {move}" if numbers else move for at, move in enumerate(moves, 1)]
    else:
        depth = 1
        while len(starts := _starts(moves, depth)) == 1:
            depth += 1
        cells = [start if count == 1 else f"{start} … ({count})" for start, count in starts.items()]
        if len(cells) > 2 * _MOST_NUMBERED:
            cells[2 * _MOST_NUMBERED :] = [f'and {len(cells) - 2 * _MOST_NUMBERED} more ("all")']
    unbroken = "   ".join(cell.replace(" ", "\0") for cell in cells)
    return textwrap.fill(
        unbroken, 98, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    ).replace("\0", " ")


def _starts(moves: Sequence[str], depth: int) -> Counter[str]:
    return Counter(" ".join(move.split(" ")[:depth]) for move in moves)


def choose(legal: Sequence[str], read: Callable[[], str], say: Callable[[str], None]) -> str:
    """Ask until a legal move is meant. Raises `Quit`."""
    if isinstance(legal, Examples):
        return _write(legal, read, say)
    shown = legal
    # Where a move is itself a number, its place in the list could be taken for another move.
    numbers = not any(map(str.isdecimal, legal))
    is_numbered = numbers and len(shown) <= _MOST_NUMBERED
    say(listing(shown, numbers=numbers))
    while True:
        typed = read().strip()
        if typed in legal:
            return typed
        if typed.casefold() in _WAYS_TO_QUIT:
            raise Quit
        if typed.isdecimal() and is_numbered and len(typed) < 9 and 0 < int(typed) <= len(shown):
            return shown[int(typed) - 1]
        if typed == "all":
            is_numbered = numbers
            say(listing(shown, numbers=numbers, in_full=True))
            continue
        found = legal if typed in ("", "?", "help") else fitting(typed, legal)
        if typed.isdecimal() and not numbers:
            found = []  # 1 is not the start of 12
        if len(found) == 1:
            return found[0]
        if typed in ("?", "help"):
            say(HELP)
        elif not found:
            say(f'No legal move fits "{typed}". "?" gives help.')
        shown = found or legal
        is_numbered = numbers and len(shown) <= _MOST_NUMBERED
        say(listing(shown, numbers=numbers))


def _write(examples: Examples, read: Callable[[], str], say: Callable[[str], None]) -> str:
    """Ask until a freeform move decodes. If the game refuses it, this is called again."""
    if isinstance(examples, Refused):
        say(f"That is not legal: {examples.why}")
    else:
        say(f"  For example: {examples[0]}")
    while True:
        typed = read().strip()
        if typed.casefold() in _WAYS_TO_QUIT:
            raise Quit
        if typed == "example":
            return examples[0]
        if typed in ("", "?", "help"):
            say(f"{FREEFORM_HELP}\n  For example: {examples[0]}")
            continue
        try:
            return examples.spell(typed)
        except IllegalMove as why:
            say(f"That is not legal: {why}")
