"""The trend and the history's file, from tests that are written down and not played."""

import itertools
import random
import re
import resource
import signal
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from tdarena.core.settings import Limits, Settings
from tdarena.experiments import history
from tdarena.experiments.ancestry import ancestries
from tdarena.experiments.history import Trial, TrialBot, read_history, record
from tdarena.experiments.trend import trends
from tdarena.report.history import as_data, render
from tdarena.report.site.history import write_history
from tdarena.stats.differences import Difference, Levels
from tdarena.stats.sprt import Question
from tests.experiments.repository import commit, git

SEEDS = itertools.count()
SCALE = (
    "Elo is a candidate's lead over its own baseline. Trend is its lead over the first baseline, "
    "bot@c0, from all the tests together."
)


def at(number, content=None, **facts):
    """The bot at commit `number`. Unless `content` says so, no other commit has the same."""
    content = f"f{number if content is None else content}"
    return TrialBot("bot", content, "bot", f"c{number}", order=number, depth=number, **facts)


def trial(candidate, baseline, elo, margin=20, **facts):
    given = {"date": "2026-01-01T00:00:00Z", "verdict": "pass", "reason": "strength", "deals": 9}
    given |= {"elo": elo, "low": elo - margin, "high": elo + margin, "seed": next(SEEDS)}
    given |= {"game": "tiger", "players": 2, "contest": "", "conditions": ""}
    return Trial(candidate=candidate, baseline=baseline, question=Question(), **given | facts)


def line(*trials, near=()):
    (trend,) = trends(trials, near)
    return [(it.bot.commit, round(it.elo)) for it in trend.points]


def text(*trials):
    return "\n".join(render(trends(trials), markdown=False)).splitlines()


def test_gains_that_were_tested_before_they_were_committed_add_up():
    gains = enumerate((231, 58, 18))
    tests = [trial(at(n, n + 1, dirty=True), at(n), gain) for n, gain in gains]
    assert text(*tests) == [
        "bot at tiger, 2 seats",
        "Date              Candidate    Baseline    Verdict       Elo      95% interval    Deals    Trend",  # noqa: E501
        "----------------  -----------  ----------  ---------  ------  ----------------  -------  -------",  # noqa: E501
        "2026-01-01 00:00  bot@c0+      bot@c0      pass       +231.0  +211.0 to +251.0        9     +231",  # noqa: E501
        "2026-01-01 00:00  bot@c1+      bot@c1      pass        +58.0    +38.0 to +78.0        9     +289",  # noqa: E501
        "2026-01-01 00:00  bot@c2+      bot@c2      pass        +18.0     -2.0 to +38.0        9     +307",  # noqa: E501
        "Trend: ▁▆██  +307 Elo on the first baseline, after 3 tests.",
        SCALE,
    ]


def test_a_gap_is_shown_as_one_until_a_test_closes_it():
    tests = [trial(at(1), at(0), 200), trial(at(2), at(1), 80), trial(at(4), at(3), 0)]
    shown = text(*tests)
    assert shown[-4].endswith(" +280?")
    assert shown[-3:] == [
        "Trend: ▁▆█┆██  +280 Elo on the first baseline, after 3 tests, if nothing changed where "
        "there is a gap.",
        SCALE,
        "Gap: no test links bot@c3 to bot@c2. Test one against the other to close it.",
    ]
    points = as_data(tests, trends(tests))["trends"][0]["points"]
    assert [it["chain"] for it in points] == [0, 0, 0, 1, 1]
    assert text(*tests, trial(at(3), at(2), -40))[-2:] == [
        "Trend: ▁▆█▇▇  +240 Elo on the first baseline, after 4 tests.",
        SCALE,
    ]


def test_the_order_of_the_tests_does_not_matter():
    tests = [trial(at(n + 1), at(n), gain) for n, gain in enumerate((100, -30, 50))]
    for order in itertools.permutations(tests):
        assert line(*order) == [("c0", 0), ("c1", 100), ("c2", 70), ("c3", 120)]


def test_all_tests_are_fitted_together_each_by_its_error():
    steps = [trial(at(1), at(0), 100), trial(at(2), at(1), 100)]
    assert line(*steps, trial(at(2), at(0), 170)) == [("c0", 0), ("c1", 90), ("c2", 180)]
    assert line(*steps, trial(at(2), at(0), 170, 1)) == [("c0", 0), ("c1", 85), ("c2", 170)]
    (trend,) = trends([*steps, steps[1]])  # recorded twice, and counted once
    assert (trend.points[-1].low, trend.points[-1].high) == (171.72, 228.28)


def test_a_test_that_ended_on_a_fault_measures_nothing():
    fault = trial(at(2), at(1), -280, verdict="fail", reason="faults")
    shown = text(trial(at(1), at(0), 50), fault)
    assert shown[-4].split() == "2026-01-01 00:00 bot@c2 bot@c1 fail (faults) 9".split()  # noqa: SIM905
    assert shown[-2] == "Trend: ▁█  +50 Elo on the first baseline, after 2 tests."
    assert line(fault) == []


def test_a_change_over_several_commits_is_not_laid_on_the_last():
    assert text(trial(at(5), at(0), -60), trial(at(9), at(5), 3))[-2:] == [
        SCALE,
        "The change of -60 Elo from bot@c0 to bot@c5 spans 5 commits. Its cause lies somewhere "
        "among them.",
    ]


def test_one_commit_with_new_weights_is_two_versions_and_so_is_a_change_beside_the_folder():
    retrained = [trial(at(1, weights), at(0), elo) for weights, elo in (("a", 50), ("b", 90))]
    assert line(*retrained) == [("c0", 0), ("c1", 50), ("c1", 90)]
    header = [trial(at(n + 1, "same"), at(n, "same"), 50) for n in range(2)]
    assert line(*header) == [("c0", 0), ("c1", 50), ("c2", 100)]


def test_another_bot_as_the_baseline_is_the_origin_and_no_point():
    rival = TrialBot("greedy", "g")
    tests = [trial(at(2), rival, 30), trial(at(1), rival, -20)]
    assert line(*tests) == [("c1", -20), ("c2", 30)]


def test_clones_of_a_bot_that_is_its_whole_repository_share_a_trend():
    def clone(name, number):
        return replace(at(number), name=name, path=".")

    tests = [trial(clone(name, n + 1), clone(name, n), 10) for n, name in enumerate("ab")]
    assert line(*tests) == [("c0", 0), ("c1", 10), ("c2", 20)]


def test_git_orders_what_the_history_does_not_even_against_the_dates(arena, monkeypatch):
    hashes = []
    for day in (3, 2, 1):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-01-0{day}T00:00:00Z")
        hashes.append(commit(arena, {"bot/bot.py": str(day)}))
    a, b, c, gone = (TrialBot("bot", it, "bot", it) for it in (*hashes, "f" * 40))
    tests = [trial(c, b, 5), trial(b, a, 50), trial(gone, c, 7)]
    expected = list(zip([*hashes, "f" * 40], (0, 50, 55, 62), strict=True))
    assert line(*tests, near=[arena.folder, arena.folder / "repo"]) == expected
    assert text(*tests)[-1] == (
        "The order of 4 commits is not known here, so that of the tests is used. To know it, run "
        "this in a repository that has every commit."
    )
    git(arena.folder, "clone", "--depth", 2, (arena.folder / "repo").as_uri(), "shallow")
    assert [it.depth for it in ancestries(arena.folder / "repo", hashes).values()] == [0, 1, 2]
    assert [it.depth for it in ancestries(arena.folder / "shallow", hashes).values()] == [None] * 2
    subject = git(arena.folder / "repo", "log", "-1", "--format=%s")
    old_line = lost(TrialBot("bot", "c", "bot", hashes[2], order=9), b)
    assert trends([old_line], [arena.folder / "repo"])[0].tests[0][0].candidate.subject == subject


def test_a_disk_that_fills_leaves_the_history_whole(tmp_path):
    path, first = tmp_path / "history.jsonl", trial(at(1), at(0), 5)
    record(path, first)
    before = path.read_bytes()

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 40,) * 2)

    again = "import pathlib; from tdarena.experiments.history import *\n"
    again += "path = pathlib.Path('history.jsonl'); record(path, read_history(path)[0])"
    done = subprocess.run(
        [sys.executable, "-Bc", again], cwd=tmp_path, preexec_fn=fill_the_disk, capture_output=True
    )
    assert done.stderr.decode().splitlines()[-1] == (
        "tdarena.support.errors.MachineError: "
        "The verdict, PASS, could not be added to history.jsonl (File "
        "too large). The earlier tests there are safe. Mend that, and test again."
    )
    assert path.read_bytes() == before


def test_half_a_line_at_the_end_is_passed_over_and_then_dropped(tmp_path):
    path, first = tmp_path / "history.jsonl", trial(replace(at(1), name="ход"), at(0), 5)
    whole = msgspec.json.encode(first) + b"\n"
    for length in range(len(whole) - 1):
        path.write_bytes(whole + whole[:length])
        assert read_history(path) == [first]
        record(path, first)
        assert path.read_bytes() == whole * 2


class LaterLimits(Limits, frozen=True):
    later: int = 0


@pytest.mark.parametrize(
    ("limits", "is_same"), [(Limits(), True), (LaterLimits(), True), (LaterLimits(later=1), False)]
)
def test_a_new_limit_at_its_default_leaves_the_conditions_as_they_were(limits, is_same):
    facts = {"name": "", "game": "", "game_name": "", "rules": {}, "players": 2, "teams": []}
    facts |= {"rules_version": 1, "has_chance": True, "seed": 0, "secret": False}
    assert (history.conditions_of(Settings(**facts, limits=limits), 0) == "c18bca31103b") == is_same


def test_new_weights_at_the_same_commit_become_the_best_only_by_a_gain():
    old, worse, better = (at(1, it, kept={"model.bin": it}) for it in "abc")
    tests = [trial(old, at(0), 50), trial(worse, old, -50, verdict="fail")]
    assert history.best_bot(tests, "bot", "") == old
    assert history.best_bot([*tests, trial(better, worse, 30)], "bot", "") == old
    assert history.best_bot([*tests, trial(better, old, 30)], "bot", "") == better


def test_commits_that_each_counter_the_last_are_said_to_disagree():
    circle = [trial(at(number), at(number - 1), 117) for number in (1, 2, 3)]
    assert not any("disagree" in said for said in text(*circle, trial(at(3), at(0), 300)))
    assert text(*circle, trial(at(3), at(0), -120))[-3:] == [
        "Trend: █▆▃▁  -2 Elo on the first baseline, after 4 tests, but the tests disagree.",
        SCALE,
        "The tests disagree: bot@c3 was measured at -120 Elo against bot@c0, where the other tests "
        "put it at +351. Each version may only counter the one before, and then no trend is true. "
        "To compare versions by how they do against other bots, test with --against BOT.",
    ]


def test_a_long_history_on_one_scale_does_not_disagree():
    dice = random.Random(1)
    pairs = [(new, max(0, new - back)) for new in range(1, 400) for back in (1, 7)]
    tests = [trial(at(new), at(old), dice.gauss(new - old, 20 / 1.96)) for new, old in pairs]
    assert not trends(tests)[0].disagreement


@pytest.mark.parametrize("links", [0, 30, 1500])
def test_the_sparse_fit_is_the_least_squares_one(links):
    dice, size = random.Random(links), 60
    pairs = [(new, dice.randrange(new)) for new in range(1, size)]
    pairs += [tuple(dice.sample(range(size), 2)) for _ in range(links)]
    measured = [Difference(a, b, dice.gauss(0, 50), dice.uniform(1, 30)) for a, b in pairs]
    design = np.array([(np.eye(size)[a] - np.eye(size)[b]) / error for a, b, _, error in measured])
    covariance = np.linalg.pinv(design.T @ design, hermitian=True)
    fitted = covariance @ design.T @ [it.elo / it.error for it in measured]
    asked = [(number, number - 1) for number in range(1, size)]
    levels = Levels(measured, {5}, asked)
    for a, b in (*asked, *pairs, (40, 5)):
        error = np.sqrt(covariance[a, a] - 2 * covariance[a, b] + covariance[b, b])
        assert levels.between(a, b)[2:] == pytest.approx((fitted[a] - fitted[b], error), abs=1e-5)


def by_score(candidate, baseline, score, margin):
    """Its Elo, which counts places, points the other way."""
    figures = {"score": score, "score_low": score - margin, "score_high": score + margin}
    return trial(candidate, baseline, -80, rate_by="score", contest="chips", **figures)


@pytest.mark.parametrize(("unit", "shown"), [(0.001, "+0.050"), (1, "+50"), (1e6, "+50000000")])
def test_tests_by_score_have_a_trend_of_their_own_in_the_games_units(unit, shown, tmp_path):
    tests = [by_score(at(n + 1), at(n), gain * unit, 15 * unit) for n, gain in enumerate((30, 20))]
    tests.append(trial(at(1), at(0), 100))
    found = trends(tests)
    assert [it.title for it in found] == [
        "bot at tiger, 2 seats, by score",
        "bot at tiger, 2 seats",
    ]
    headline = f"{shown} in score a match on the first baseline, after 2 tests."
    assert f"Trend: ▁▅█  {headline}" in text(*tests)
    last = as_data(tests, found)["trends"][0]["points"][-1]
    assert (last["elo"], last["score"]) == (None, pytest.approx(50 * unit))
    assert last["score_high"] == pytest.approx((50 + 15 * 2**0.5) * unit, rel=1e-3)
    page = write_history(found, tmp_path / "plot").read_text()
    assert headline in page
    # The points fill the chart's height, however small the units are.
    heights = [float(it) for it in re.findall(r'<svg x="[^"]*" y="([\d.]+)%"', page)[:3]]
    assert heights[0] - heights[2] > 50


def lost(candidate, baseline, elo=-60, **facts):
    return trial(candidate, baseline, elo, verdict="fail", **facts)


GAINED = trial(at(1), at(0), 380)
WEAKER = (
    'Weaker since bot@c2, "Prune harder": it measured -60 Elo against bot@c1, and no later commit '
    "has made that good."
)


@pytest.mark.parametrize(
    ("later", "is_weaker"),
    [
        ([], True),
        ([lost(at(3), at(1)), lost(at(4), at(1))], True),
        ([trial(at(3), at(2), 5)], True),
        ([lost(at(3), at(1), reason="faults")], True),
        ([trial(at(3), at(2), 55)], False),
        ([lost(at(3), at(1)), trial(at(4), at(1), -2)], False),
    ],
)
def test_a_loss_is_told_of_until_a_later_commit_makes_it_good(later, is_weaker):
    tests = [GAINED, lost(at(2, subject="Prune harder"), at(1)), *later]
    assert [it for it in text(*tests) if " since " in it] == [WEAKER] * is_weaker
    assert as_data(tests, trends(tests))["trends"][0]["weaker_since"] == (
        "c2" if is_weaker else None
    )


def test_a_fault_is_told_of_until_a_pass_and_a_change_that_was_thrown_away_never():
    broken = lost(at(2), at(1), reason="faults")
    assert "Failing since bot@c2: it faulted, and no later commit has passed." in text(
        GAINED, broken
    )
    for later in ([broken, trial(at(3), at(1), 0)], [lost(at(1, 9, dirty=True), at(1))]):
        assert not [it for it in text(GAINED, *later) if " since " in it]
