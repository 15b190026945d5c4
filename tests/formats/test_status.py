"""What the progress line says of a run that has no fixed length."""

from types import SimpleNamespace

from tdarena.formats.bisect import BisectOptions, BisectPlanner
from tdarena.formats.league import League, LeagueOptions
from tdarena.formats.planner import Field
from tdarena.formats.round_robin import RoundRobin, RoundRobinOptions
from tdarena.formats.sprt import SprtOptions, SprtPlanner
from tdarena.formats.tune import TuneOptions, TunePlanner
from tdarena.report.status import status_of
from tdarena.stats.ranges import ParamRange
from tdarena.stats.sprt import Question

FIELD = Field(("old", "new"), [[0], [1]], 100, 1)
NO_PAST = SimpleNamespace(rounds=list, note=lambda *_: None, outcomes_of_deals=lambda *_: [])


def test_a_tournament_has_no_status_and_so_shows_its_time_left():
    assert status_of(RoundRobin(FIELD, RoundRobinOptions(), NO_PAST)) is None


def test_a_league_counts_the_versions_that_it_is_placing():
    assert status_of(League(FIELD, LeagueOptions(), NO_PAST)) == "placing 2 versions"


def test_a_test_shows_its_ratio_between_the_bounds():
    planner = SprtPlanner(FIELD, SprtOptions("new", "old", Question()), NO_PAST)
    assert status_of(planner) == "LLR +0.00 (-2.94 to +2.94)"


def test_a_bisection_names_the_likeliest_version():
    planner = BisectPlanner(FIELD, BisectOptions("a..b", FIELD.bots, (1.0,)), NO_PAST)
    assert status_of(planner) == "new leads, at 75%"


def test_a_tuner_with_a_time_limit_promises_no_number_of_deals():
    options = TuneOptions.of("new", [ParamRange("depth", 1, 9, 4)], ())
    planner = TunePlanner(FIELD, options, NO_PAST)
    assert status_of(planner) == "searching, deal 0 of 80, now at depth 4"
    planner.limit_time(1)
    assert status_of(planner) == "searching, deal 0, now at depth 4"
