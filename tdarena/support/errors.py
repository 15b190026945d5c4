"""The errors that end a command, by whose fault they are."""

from collections.abc import Collection, Iterable

from tdarena.support.problems import Problem


class ArenaError(Exception):
    """A failure that is shown as a message, never as a traceback of ours."""

    exit_code = 4

    def __init__(self, problem: Problem | str) -> None:
        """Of a plain message, nothing is ever published."""
        super().__init__(str(problem))
        self.problem = problem if isinstance(problem, Problem) else Problem("other", "", problem)


class InputError(ArenaError):
    """A wrong call or a bad file. The message names the place and the cure."""

    exit_code = 2


class MachineError(ArenaError):
    """The machine failed us: a full disk, no sandbox, a lost cluster."""

    @classmethod
    def of(cls, error: OSError | MemoryError) -> "MachineError":
        return cls(f"the machine failed: {error}. Put that right, and run this again.")


class GameError(ArenaError):
    """A game's own code raised or broke its contract. It is never a bot's fault."""


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` may be a misspelling of."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or lists them if none is near."""
    if not (listed := list(dict.fromkeys(choices))):
        return "There are none to choose from."
    if meant := nearest(word, listed):
        return f'Did you mean "{meant}"?'
    return f"Choose from: {', '.join(listed[:20])}{', …' if len(listed) > 20 else ''}."


def check_is_bot(name: str, bots: Collection[str], place: str) -> None:
    if name not in bots:
        raise InputError(f'{place}: "{name}" is not one of the bots. {suggest(name, bots)}')
