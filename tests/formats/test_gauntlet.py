from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.support.errors import InputError
from tests.formats.simulation import FOUR, LAYOUTS, Run, field, finished, names


@given(st.integers(1, 3), st.integers(1, 6), st.sampled_from(LAYOUTS))
def test_each_challenger_meets_each_of_the_rest_on_deals_of_their_own(challengers, rest, teams):
    bots = names(challengers + rest)
    run = finished("gauntlet", field(bots, teams, deals=4, challengers=bots[:challengers]))
    played = {(deal, *sorted(set(lineup))) for deal, lineup in run.stored}
    tables = [(one, other) for other in bots[challengers:] for one in bots[:challengers]]
    assert played == {(deal, *table) for deal, table in enumerate(tables * 4, 1)}
    seats = Counter(bot in bots[:challengers] for _, lineup in run.stored for bot in lineup)
    assert seats[True] == seats[False]


def test_a_late_entrant_meets_only_the_challenger():
    run = finished("gauntlet", field("ABC", FOUR, challengers=("B",)))
    new = run.play(field("ZABC", FOUR, challengers=("B",)))
    assert {"".join(lineup) for _, lineup in new} == {"BZBZ", "ZBZB"}


@pytest.mark.parametrize(
    ("challengers", "words"), [("AB", "nobody to meet"), ("X", "no challenger")]
)
def test_a_gauntlet_needs_both_camps(challengers, words):
    with pytest.raises(InputError, match=words):
        Run("gauntlet").play(field("AB", FOUR, challengers=tuple(challengers)))
