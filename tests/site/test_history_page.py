import pytest

from tdarena.experiments.trend import trends
from tdarena.report.site.history import write_history
from tests.experiments.test_history import GAINED, SCALE, WEAKER, at, lost, trial
from tests.site.looking import LAPTOP, cells, resize, texts


@pytest.mark.parametrize("width", [390, 1366])
def test_the_chart_follows_the_commits_and_says_what_it_does_not_know(page, tmp_path, width):
    tests = [trial(at(8), at(7), 10), trial(at(1), at(0), 200), trial(at(6), at(1), -80)]
    page.set_viewport_size({"width": width, "height": 720})
    page.goto(write_history(trends(tests), tmp_path / "plot").as_uri())
    assert page.locator(".trend title").all_text_contents() == [
        "bot@c0: baseline, +0 (+0 to +0)",
        "bot@c1: pass, +200 (+180 to +220)",
        "bot@c6: pass, +120 (+92 to +148)",
        "bot@c7: baseline, +120? (+120 to +120)",
        "bot@c8: pass, +130? (+110 to +150)",
    ]
    gap = page.locator(".trend .gap").bounding_box()["x"]
    joints = [it.bounding_box() for it in page.locator(".trend .joint").all()]
    assert [(it["x"] < gap, it["x"] + it["width"] < gap) for it in joints] == [
        (True, True),
        (True, True),
        (False, False),
    ]
    assert page.locator(".note").all_text_contents() == [
        SCALE,
        "Gap: no test links bot@c7 to bot@c6. Test one against the other to close it.",
        "The change of -80 Elo from bot@c1 to bot@c6 spans 5 commits. Its cause lies somewhere "
        "among them.",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_tests_sort_by_the_second_and_by_the_open_end_of_their_intervals(tab, tmp_path):
    tests = [
        trial(at(1), at(0), 10, date="2026-01-01T00:00:30Z"),
        trial(at(2), at(1), 20, date="2026-01-01T00:00:50Z", low=None),
        trial(at(3), at(2), 30, date="2026-01-01T00:00:10Z"),
    ]
    resize(tab, LAPTOP)
    tab.goto(write_history(trends(tests), tmp_path).as_uri())
    assert texts(tab, "th")[4] == "Elo on its baseline"
    for column, order in ((1, "213"), (6, "312")):
        tab.click(f"th:nth-child({column}) button")
        assert [row[1] for row in cells(tab, "tbody tr")] == [f"bot@c{it}" for it in order]


def test_the_page_leads_with_the_commit_that_made_the_bot_weaker(page, tmp_path):
    nights = [lost(at(2, subject="Prune harder"), at(1)), lost(at(3), at(1)), lost(at(4), at(1))]
    page.goto(write_history(trends([GAINED, *nights]), tmp_path).as_uri())
    assert texts(page, "section p")[0] == WEAKER
    assert page.text_content("text.since") == "weaker since c2"
    assert cells(page, "tbody tr")[2][1] == "bot@c2 Prune harder"
