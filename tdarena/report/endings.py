"""How matches ended, in words."""

from collections.abc import Mapping, Sequence

from tdarena.core.match import Match
from tdarena.core.records import UNKNOWN_ENDING
from tdarena.games.game import NORMAL
from tdarena.support.text import counted, in_words, one_line

#: These say nothing that the rest of the standings do not.
_PLAIN = {NORMAL, UNKNOWN_ENDING, "fault"}


def endings_line(endings: Mapping[str, int]) -> str:
    """Nothing for a game that has only one way to end."""
    if endings.keys() <= _PLAIN:
        return ""
    counts = ", ".join(f"{word} {count:,}" for word, count in endings.items())
    return one_line(f"Endings: {counts}.")


def why_adjudicated(match: Match, names: Sequence[str]) -> str:
    """A clause with no full stop. `names` are what to call the seats."""
    terms, adjudication = match.setup.adjudicate, match.adjudication
    assert terms
    assert adjudication
    if terms.resign and adjudication.loser is not None:
        who = in_words(names[seat] for seat in match.setup.teams[adjudication.loser])
        said = f"{-terms.resign.score:.9g} or less for {counted(terms.resign.moves, 'move')}"
        agreed = ", and the winner agreed" * terms.resign.both
        return f"{who} resigned by adjudication, with an evaluation of {said}{agreed}"
    if terms.draw and adjudication.rule == "draw":
        said = f"within {terms.draw.score:.9g} of level for {counted(terms.draw.moves, 'move')}"
        return f"it was adjudicated, as both sides' evaluations stayed {said}"
    return f"it was adjudicated after {counted(terms.draw_after or 0, 'move')} of each side"
