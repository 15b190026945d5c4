import csv
import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.ratings.imports import read_results
from tdarena.stats import comparisons
from tdarena.stats.fit import strengths
from tdarena.stats.graph import closure
from tdarena.stats.ratings import Interval, Rating, rate
from tdarena.stats.results import Results
from tdarena.support.errors import InputError
from tests.machine import reference_data

ELO = 400 / math.log(10)
WIN, LOSS, TIE = [1, 2], [2, 1], [1, 1]


def rated(matches, anchor=None):
    results = Results()
    for match in matches:
        results.add(*match)
    return rate(results, anchor)


def duel(bots, *deals, first=0):
    """Two bots' matches, given the places in each match of each deal."""
    return [(at, bots, places) for at, deal in enumerate(deals, first) for places in deal]


def by_name(ratings):
    return {rating.name: rating for rating in ratings.bots}


@pytest.mark.parametrize("name", ["baseball_1987", "nascar_2002"])
def test_public_results_get_their_known_ratings_and_errors(name):
    got = by_name(rated(match[:4] for match in read_results(reference_data(f"{name}.csv"))))
    expected = list(csv.DictReader(reference_data(f"{name}.expected.csv").read_text().splitlines()))
    assert set(got) == {row["bot"] for row in expected}
    for row in expected:
        rating = got[row["bot"]]
        assert rating.elo - 1500 == pytest.approx(float(row["elo"]), abs=0.01)
        if row["se"]:
            assert (rating.high - rating.elo) / 1.96 == pytest.approx(float(row["se"]), abs=0.01)
    only_ever_last = [rating for rating in got.values() if rating.outside]
    assert [rating.low for rating in only_ever_last] == [None] * (4 if "nascar" in name else 0)


PARTNERS = [(deal, "ABAB", [1, 3, 1, 3], [0, 1, 0, 1]) for deal in range(10)] + [
    (deal, "BABA", [3, 1, 3, 1] if deal < 5 else [1, 3, 1, 3], [0, 1, 0, 1]) for deal in range(10)
]
AGAINST_THREE = [
    (deal, "BBB"[: place - 1] + "A" + "BBB"[place - 1 :], [1, 2, 3, 4])
    for deal in range(5)
    for place in (1, 1, 2, 3)
]


@pytest.mark.parametrize(
    ("matches", "expected"),
    [
        (duel("AB", *[[WIN, WIN]] * 10), (645.1, 87.5, None)),
        (duel("AB", [WIN, WIN]), (279.6, -654.1, None)),
        (duel("AB", *[[WIN, LOSS]] * 10), (0.0, -85.8, 85.8)),
        (PARTNERS, (180.0, 12.8, 347.1)),
        (AGAINST_THREE, (180.0, 43.8, 316.2)),
    ],
)
def test_worked_examples(matches, expected):
    ratings = rated(matches, ("B", 0))
    assert by_name(ratings)["A"][1:4] == pytest.approx(expected, abs=0.06)
    assert by_name(ratings)["B"] == Rating("B", 0, 0, 0, group=0, outside=False)
    assert ratings.difference("A", "B") == by_name(ratings)["A"][1:4]


@pytest.mark.parametrize("seats", [2, 4])
def test_intervals_cover_the_truth_95_times_in_100(seats):
    rng = np.random.default_rng(seats)
    truth = np.linspace(-0.8, 0.8, 6)
    covered = []
    for _ in range(120):
        tables = rng.random((100, 6)).argsort()[:, :seats]
        # In half of the deals all rotations go alike, so that matches are not independent.
        noise = rng.gumbel(size=(100, seats, seats))
        noise[:50] = noise[:50, :1]
        places = (-truth[tables][:, None] - noise).argsort().argsort() + 1
        matches = [
            (deal, [str(bot) for bot in table], finish)
            for deal, table in enumerate(tables.tolist())
            for finish in places[deal].tolist()
        ]
        for bot in rated(matches).bots:
            covered.append(bot.low <= 1500 + ELO * truth[int(bot.name)] <= bot.high)
    assert 0.93 <= np.mean(covered) <= 0.98


def by_the_book(matches, names):
    """The method as the manual gives it, a comparison at a time, with nothing made fast."""
    rows = []
    for deal, bots, places, teams, weight in matches:
        sides = []
        for team in set(teams):
            held = [bot for bot, own in zip(bots, teams, strict=True) if own == team]
            vector = np.array([held.count(name) / len(held) for name in names])
            sides.append((vector, places[teams.index(team)]))
        for (a, ours), (b, theirs) in combinations(sides, 2):
            if (a - b).any():
                rows.append(
                    (deal, a - b, (1 + np.sign(theirs - ours)) / 2, weight / (len(sides) - 1))
                )
    deal, x, y, w = map(np.array, zip(*rows, strict=True))
    inside = x != 0
    totals = np.maximum(w @ inside, 1e-9)
    deals = np.array([len(set(deal[column])) or 1 for column in inside.T])
    v, u = (w * (inside / counts).sum(1) / inside.sum(1) for counts in (totals, deals / 3))
    theta = np.zeros(len(names))
    for _ in range(40):
        p = 1 / (1 + np.exp(-x @ theta))
        inverse = np.linalg.pinv(x.T * ((w + v) * p * (1 - p)) @ x, 1e-10)
        theta += inverse @ x.T @ (w * y + v / 2 - (w + v) * p)
    pulls = np.array([(w * (y - p) * (deal == each)) @ x for each in set(deal)])
    scatter = pulls.T @ pulls + x.T * (v * (p**2 + (1 - p) ** 2) / 2 + u * p * (1 - p)) @ x
    return theta, inverse @ scatter @ inverse


@pytest.mark.parametrize(("bots", "chunk"), [(4, 3), (9, 1 << 16), (70, 50)])
def test_mixed_teams_ties_weights_and_sizes_follow_the_method(bots, chunk, monkeypatch):
    monkeypatch.setattr(comparisons, "_CHUNK", chunk)
    monkeypatch.setattr("tdarena.stats.results._BLOCK", 4 * chunk)
    monkeypatch.setattr("tdarena.stats.fit.SLICE", 32)
    rng = np.random.default_rng(bots)
    names = [f"b{number:02}" for number in range(bots)]
    matches = []
    for _ in range(bots * 12):
        teams = [0, 1, *rng.integers(0, 4, rng.integers(0, 4)).tolist()]
        places = rng.integers(1, 4, 4)[teams].tolist()
        lineup = rng.choice(names, len(teams)).tolist()
        matches.append((int(rng.integers(bots * 6)), lineup, places, teams, rng.choice([1, 0.25])))
    theta, covariance = by_the_book(matches, names)
    ratings = by_name(rated(matches))
    for name, contrast in zip(names, np.eye(bots) - 1 / bots, strict=True):
        elo = 1500 + ELO * contrast @ theta
        margin = 1.96 * ELO * math.sqrt(contrast @ covariance @ contrast)
        assert ratings[name][1:4] == pytest.approx((elo, elo - margin, elo + margin), abs=1e-4)


def test_a_long_chain_with_very_unequal_links_follows_the_method():
    names = [f"v{number:03}" for number in range(150)]
    matches = [
        (3 * at + deal, pair, places, [0, 1], 1e4 if at % 7 else 1)
        for at, pair in enumerate(pairwise(names))
        for deal, places in enumerate([WIN, LOSS, LOSS])
    ]
    theta, covariance = by_the_book(matches, names)
    contrast = np.eye(150)[-1] - np.eye(150)[0]
    elo, margin = ELO * contrast @ theta, 1.96 * ELO * math.sqrt(contrast @ covariance @ contrast)
    gap = rated(matches).difference(names[-1], names[0])
    assert gap == pytest.approx((elo, elo - margin, elo + margin), rel=1e-6)


def test_summed_pairs_give_the_same_strengths():
    matches = [*duel("AB", [WIN] * 7, [LOSS] * 3), *duel("BC", [WIN, TIE])]
    sums = np.array([0, 1]), np.array([1, 2]), np.array([10.0, 2]), np.array([7, 1.5])
    tally = comparisons.Tally.of_pairs(*sums)
    theta = strengths(tally, 4)
    assert ELO * (theta[0] - theta[2]) == pytest.approx(rated(matches).difference("A", "C").elo)


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=25))
def test_a_bot_reaches_those_at_the_end_of_any_chain_of_arrows(pairs):
    arrows = np.zeros((12, 12), bool)
    for pair in pairs:
        arrows[pair] = True
    assert (closure(arrows) == (np.linalg.matrix_power(arrows + np.eye(12), 12) > 0)).all()


seats = st.lists(st.tuples(st.sampled_from("ABCDE"), st.integers(1, 3)), min_size=2, max_size=4)
any_matches = st.lists(
    st.builds(lambda deal, seats: (deal, *zip(*seats, strict=True)), st.integers(-2, 2), seats),
    max_size=12,
)


@given(any_matches, st.randoms())
def test_any_results_give_finite_ratings_whatever_their_order(matches, random):
    ratings = rated(matches).bots
    assert {rating.name for rating in ratings} == {bot for _, bots, _ in matches for bot in bots}
    assert all(math.isfinite(end) for each in ratings for end in each[1:4] if end is not None)
    assert ratings == sorted(ratings, key=lambda each: (each.group, -each.elo, each.name))
    assert rated(random.sample(matches, len(matches))).bots == ratings


@given(any_matches)
def test_two_bots_with_mirror_image_results_are_exactly_equal(matches):
    swap = {"A": "B", "B": "A"}
    mirrored = [(deal, [swap.get(bot, bot) for bot in bots], p) for deal, bots, p in matches]
    ratings = by_name(rated([*matches, *mirrored, (9, "AB", TIE)]))
    assert ratings["A"][1:] == ratings["B"][1:]


def test_no_results_give_no_ratings():
    ratings = rate(Results())
    assert ratings.bots == []
    assert ratings.difference("A", "B") is ratings.versus("A", "B") is None


def test_a_bot_that_only_met_itself_is_unmeasured():
    assert rated([(1, "AA", WIN)]).bots == [Rating("A", 1500, None, None, 0, True)]


def test_all_ties_are_level_with_an_honest_interval():
    ratings = rated(duel("BA", *[[TIE, TIE]] * 10))
    assert [(each.name, each.elo) for each in ratings.bots] == [("A", 1500), ("B", 1500)]
    assert ratings.difference("A", "B") == pytest.approx(Interval(0, -85.8, 85.8), abs=0.05)
    assert ratings.chance_stronger("A", "B") == 0.5


def test_one_match_bounds_each_bot_on_one_side():
    winner, loser = rated([(1, "AB", WIN)]).bots
    assert (winner.high, loser.low, winner.outside, loser.outside) == (None, None, True, True)
    assert winner.low < 1500 < loser.high


def test_a_bot_that_loses_everything_is_last_and_hardly_moves_the_others():
    field = duel("AB", *[[WIN, LOSS], [WIN, WIN]] * 50)
    crashes = [*duel("AZ", *[[WIN, WIN]] * 100), *duel("BZ", *[[WIN, WIN]] * 100)]
    a, b, z = rated(field + crashes).bots
    assert (z.name, z.low, z.outside) == ("Z", None, True)
    for rating, without in zip((a, b), rated(field).bots, strict=True):
        assert rating[1:4] == pytest.approx(without[1:4], abs=1)


def test_bots_that_no_result_links_are_ranked_apart():
    ratings = rated(
        [*duel("AB", [WIN, WIN, LOSS]), *duel("XY", [WIN, LOSS]), *duel("YZ", [TIE])], ("A", 0)
    )
    assert [(each.name, each.group) for each in ratings.bots] == list(
        zip("XYZAB", [0, 0, 0, 1, 1], strict=True)
    )
    assert (ratings.bots[0].elo, ratings.bots[3].elo) == (1500, 0)
    assert ratings.difference("A", "X") is ratings.chance_stronger("A", "X") is None


def test_two_bots_that_only_lost_to_a_third_cannot_be_compared():
    ratings = rated([*duel("CA", [WIN] * 9), *duel("CB", [WIN])])
    assert ratings.difference("A", "B")[1:] == (None, None)
    assert ratings.chance_stronger("A", "B") is None


def test_partners_who_never_played_apart_cannot_be_compared():
    ratings = rated(
        (deal, "ACBD", [1, 2, 1, 2] if deal % 3 else [2, 1, 2, 1], [0, 1, 0, 1])
        for deal in range(9)
    )
    assert ratings.difference("A", "B") == Interval(0, None, None)


def test_the_chance_of_being_stronger_comes_from_the_difference():
    ratings = rated(PARTNERS)
    assert ratings.chance_stronger("A", "B") == pytest.approx(0.9826, abs=1e-4)
    assert ratings.chance_stronger("B", "A") == pytest.approx(0.0174, abs=1e-4)


def test_head_to_head_counts_each_comparison():
    ratings = rated([*AGAINST_THREE, (1, "BC", TIE)])
    assert (ratings.versus("A", "B"), ratings.versus("B", "A")) == ((0.75, 60), (0.25, 60))
    assert ratings.versus("A", "C") is None


def test_repeats_that_are_discounted_do_not_narrow_the_interval():
    once = duel("AB", [WIN, LOSS, WIN])
    repeated = [(*match, None, 1 / 100) for match in once] * 100
    assert rated(repeated).bots == rated(once).bots


def test_any_whole_number_labels_a_deal():
    matches = duel("AB", [WIN, WIN], [LOSS, LOSS], [WIN, LOSS], first=-1)
    huge = [(deal << 64, bots, places) for deal, bots, places in matches]
    assert rated(huge).bots == rated(matches).bots


def test_results_can_grow_after_they_were_rated():
    results = Results()
    results.add(1, "AB", WIN)
    before = rate(results)
    results.add(2, "AB", LOSS)
    assert (len(results), before.versus("A", "B")) == (2, (1, 1))
    assert rate(results).versus("A", "B") == (0.5, 2)


@pytest.mark.parametrize(
    ("anchor", "words"),
    [(("gredy", 0), 'Did you mean "greedy"'), (("greedy", math.nan), "not a rating")],
)
def test_a_bad_anchor_is_refused(anchor, words):
    with pytest.raises(InputError, match=words):
        rated([(1, ["greedy", "random"], WIN)], anchor)


def test_more_bots_than_the_fit_can_hold_are_refused():
    with pytest.raises(InputError, match="4,002 bots"):
        rated((deal, [f"a{deal}", f"b{deal}"], WIN) for deal in range(2001))
