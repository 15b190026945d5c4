import itertools
import json
import os
from urllib.parse import urldefrag

import msgspec
import pytest
from playwright.sync_api import expect

from tdarena.experiments.history import read_history, record
from tdarena.report.site.pages import bot_page
from tdarena.store.run import Entry, Run
from tests.site.looking import cells, visit
from tests.site.making import MARKUP, played, replays, stored, tdarena

SEARCHES = "\n".join(f"s{effort} = 'builtin:search:effort={effort}'" for effort in (1, 2, 3))
FIELD = f"""
    game = "tiger-dragon"
    deals = 2
    seed = 1
    rules = {{ target = 3 }}
    limits = {{ move_ms = 30000 }}
    [bots]
    greedy = "builtin:greedy"
    random = "builtin:random"
    {SEARCHES}
"""


def test_the_table_holds_the_standings_without_any_script(browser, rowdy):
    standings = json.loads(tdarena("standings", rowdy, "--format", "json", "--versus").stdout)
    with browser.new_page(java_script_enabled=False) as page:
        visit(page, rowdy / "report")
        table, heat = cells(page, ".standings tbody tr"), cells(page, ".heat tbody tr")
    assert [(row[1], row[2].lstrip("*"), row[7], row[8]) for row in table] == [
        (bot["name"], f"{bot['elo']:.0f}", str(bot["matches"]), str(bot["faults"]))
        for bot in standings["bots"]
    ]
    for name, *shares in heat:
        expected = [100 * share for share in standings["versus"][name].values()]
        assert [int(it.split()[0]) for it in shares if it] == pytest.approx(expected, abs=0.51)


def test_numbers_sort_by_their_value_and_blanks_go_last(page, rowdy):
    visit(page, rowdy / "report", "replays.html")
    page.get_by_role("button", name="Replay").click()
    listed = [row[0] for row in cells(page, "tbody tr")]
    assert listed == [f"Match {number}" for number in range(48, 0, -1)]
    visit(page, rowdy / "report")
    for _ in range(2):
        page.get_by_role("button", name="Beats next").click()
        assert [bool(row[5]) for row in cells(page, ".standings tbody tr")] == [1, 1, 1, 0]


def test_every_page_fits_a_phone_keeps_markup_as_text_and_links_to_what_exists(
    page, rowdy, tmp_path
):
    tdarena("report", rowdy, "--out", tmp_path, "--logs", "--replays", 3)
    page.set_viewport_size({"width": 360, "height": 700})
    pages = {path.as_uri() for path in tmp_path.rglob("*.html")}
    linked = set()
    for address in pages:
        page.goto(address)
        if "/matches/" in address:
            expect(page.locator("#link")).to_contain_text("Move")
        assert page.title().endswith("<i id=injected>Cup")
        assert page.locator("#injected, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
        linked.update(page.evaluate("[...document.links].map(link => link.href)"))
    assert {urldefrag(link).url for link in linked} == {*pages, (tmp_path / "results.zip").as_uri()}
    visit(page, tmp_path, bot_page(MARKUP))
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#faults")).to_contain_text(f'it played "{MARKUP}"')
    expect(page.locator("#faults")).to_contain_text("Hint: Reply with one of the strings")
    expect(page.locator("pre").last).to_contain_text(MARKUP)


def test_names_that_a_file_system_would_confuse_get_pages_of_their_own():
    names = ["ann", "Ann", "ann ", "ann?", "../ann", "é", "è", ".", "x" * 300, "x" * 301]
    pages = [bot_page(name) for name in names]
    assert len({page.casefold() for page in pages}) == len(names)
    assert all(page.count("/") == 1 and page.isascii() and len(page) < 70 for page in pages)


def test_a_worst_deal_is_one_that_the_others_won_from_the_same_seat(page, tmp_path):
    usual = [("ann", "bob"), ("ann", "cy"), ("bob", "cy")]
    upset = [("bob", "ann"), ("cy", "ann"), ("bob", "cy")]
    duels = [(deal, *pair) for deal in (1, 2, 3) for pair in (upset if deal == 2 else usual)]
    tdarena("report", stored(tmp_path / "run", duels), "--replays", 0)
    visit(page, tmp_path / "run" / "report", "bots/ann.html")
    ((deal, own, others),) = (map(str.split, row) for row in cells(page, "#worst tbody tr"))
    assert " ".join(deal).startswith("Deal 2")
    assert " ".join(own).startswith("0% Mean score 0.0 in 2 matches.")
    assert " ".join(others).startswith("75% Mean score 7.5 in 4 matches.")
    assert [row[1:3] for row in cells(page, "#opponents tbody tr")] == [
        ["bob", "67%"],
        ["cy", "67%"],
    ]


def test_unlinked_groups_open_intervals_and_absent_entrants_are_all_explained(page, tmp_path):
    duels = [(1, "ann", "bob"), (2, "bob", "ann"), (1, "cy", "di"), (1, "gone", "ann")]
    absent = [
        Entry("gone", "withdrawn", None),
        Entry("broken", "unplayable", None, reason="/srv/entries/broken/bot.c does not build."),
        Entry("late", "playing", None),
    ]
    tdarena("report", stored(tmp_path / "run", duels, others=absent), "--replays", 0)
    visit(page, tmp_path / "run" / "report")
    expect(page.locator(".standings")).to_have_count(2)
    expect(page.locator(".podium")).to_have_count(0)
    expect(page.locator(".standings .open")).to_have_count(2)
    expect(page.locator(".unrated li")).to_contain_text(
        ["Withdrawn", "Could not play: …/bot.c does not build.", "Has not completed a deal."]
    )
    page.get_by_role("link", name="broken").click()
    expect(page.locator(".lead")).to_contain_text("Could not play")


def test_a_run_with_no_results_says_so(page, tmp_path):
    run = stored(tmp_path / "run", [], others=[Entry("ann", "playing", None)], finished=False)
    assert tdarena("report", run).stderr == ""
    visit(page, run / "report")
    expect(page.locator("#standings")).to_contain_text("No results yet.")
    expect(page.locator(".notice")).to_contain_text("0 of 100 matches")


def test_a_knockout_shows_its_bracket_and_puts_its_final_first(page, tmp_path):
    run = played(tmp_path, f"format = 'knockout'\n{FIELD}")
    with Run(run) as store:
        rounds = store.rounds()
        final = {outcome.plan.number for outcome in store.outcomes(rounds[-1].number)}
    visit(page, run / "report")
    expect(page.locator(".podium .first .bot")).to_have_text(rounds[-1].winner)
    expect(page.locator(".round h3")).to_have_text(["Round 1", "Round 2", "Final"])
    columns = page.locator(".round").all()
    for column, following in itertools.pairwise(columns):
        through = column.locator(".through .bot").all_inner_texts()
        tables = [
            set(it.locator(".bot").all_inner_texts()) for it in following.locator(".table").all()
        ]
        assert [set(through[at : at + 2]) for at in range(0, len(through), 2)] == tables
    tdarena("report", run, "--replays", 2)
    assert len(replays(run / "report") & final) == 2


def test_a_swiss_shows_its_rounds_and_the_settings_that_play_it_again(page, tmp_path):
    run = played(tmp_path, f"format = 'swiss'\nrounds = 2\nopening = 1\n{FIELD}")
    visit(page, run / "report")
    with Run(run) as store:
        for shown, drawn in zip(page.locator("#rounds details").all(), store.rounds(), strict=True):
            bots = [*(bot for table in drawn.tables for bot in table.order), *drawn.byes]
            assert shown.locator(".bot").all_text_contents() == bots
    settings = page.text_content("#recipe").partition("[bots]")[0]
    (tmp_path / "again.toml").write_text(settings + "[bots]" + FIELD.partition("[bots]")[2])
    tdarena("run", tmp_path / "again.toml", "--out", tmp_path / "again", "--jobs", 1)
    with Run(run) as first, Run(tmp_path / "again") as second:
        assert first.settings.limits == second.settings.limits
        assert [it.digest for it in first.outcomes()] == [it.digest for it in second.outcomes()]


def test_a_regression_test_is_reported_and_its_history_plotted(page, tmp_path):
    history, run = tmp_path / "history.jsonl", tmp_path / "run"
    tdarena("history", "--history", history, "--html", tmp_path / "plot")
    visit(page, tmp_path / "plot")
    expect(page.locator(".lead")).to_have_text("No tests are recorded yet.")
    bots = ("builtin:greedy", "builtin:random")
    tdarena(
        "regress", *bots, "--game", "tiger-dragon", "--rule", "target=2", "--seed", 1, "--jobs", 1,
        "--elo0", -100, "--move-ms", 30000, "--history", history, "--out", run,
    )  # fmt: skip
    tdarena("report", run, "--replays", 1)
    visit(page, run / "report")
    command = page.text_content("#recipe")
    assert "--seed 1 " in command
    assert "--rule target=2 " in command

    (first,) = read_history(history)
    change = msgspec.structs.replace
    second = change(first, baseline=first.candidate, elo=-30.0, low=None, high=-5.0, verdict="fail")
    record(history, change(second, candidate=change(first.candidate, fingerprint="other")))
    record(history, change(second, elo=None, high=None, reason="build"))
    done = tdarena("history", "--history", history, "--html", tmp_path / "plot", "--format", "json")
    assert len(json.loads(done.stdout)["tests"]) == 3
    visit(page, tmp_path / "plot")
    titles = page.locator(".trend title").all_text_contents()
    assert titles[1].startswith(f"greedy: fail, {first.elo - 30:+.0f} (")
    passed, failed = (it.bounding_box() for it in page.locator(".trend .mark").all())
    assert passed["x"] < failed["x"]
    assert passed["y"] < failed["y"]
    assert [row[3] for row in cells(page, "tbody tr")] == ["fail", "fail (build)", "pass"]


def test_open_hands_the_first_page_to_the_browser(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "$1" > opened\n')
    browser.chmod(0o755)
    stored(tmp_path / "run", [])
    env = os.environ | {"BROWSER": str(browser)}
    done = tdarena("report", "run", "--open", env=env, cwd=tmp_path)
    assert done.stdout == "run/report/index.html\n"
    assert (tmp_path / "opened").read_text() == f"{(tmp_path / 'run/report/index.html').as_uri()}\n"
