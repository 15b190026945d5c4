"""The keys `house` and `apart`."""

from collections.abc import Collection, Sequence

from tdarena.support.errors import InputError, check_is_bot
from tdarena.support.toml_keys import Place


def check_names(
    house: Sequence[str],
    apart: Sequence[Sequence[str]],
    known: Collection[str],
    place: Place,
    *,
    may_come_later: bool,
) -> list[str]:
    """Gives warnings. With `may_come_later`, an entrant to keep apart need not be `known` yet."""
    for name in house:
        check_is_bot(name, known, place("house"))
    warnings = []
    for group in apart:
        if len(set(group)) < 2:
            raise InputError(
                f'{place("apart")}: each group needs two names or more, as in [["ada", "bob"]].'
            )
        for name in group:
            try:
                check_is_bot(name, known, place("apart"))
            except InputError as error:
                if not may_come_later:
                    raise
                warnings.append(f"{error} If it enters later, it is kept apart then.")
    return warnings
