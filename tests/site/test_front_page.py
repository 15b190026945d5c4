"""The front page says who won, how surely, and by what way."""

import itertools
from collections import Counter

import pytest

from tdarena import api
from tdarena.store.run import Run
from tests.site.contests import CAMBRIDGE, CHINESE
from tests.site.looking import (
    DESKTOP,
    LAPTOP,
    PHONE,
    boxes,
    cells,
    overflowing,
    resize,
    text,
    texts,
    until,
    visit,
)
from tests.site.making import MARKUP, report, stored


def duels(**wins):
    """`ann_bob=3` is three deals that ann won against bob."""
    pairs = (pair.split("_") for pair, count in wins.items() for _ in range(count))
    return [(deal, *pair) for deal, pair in enumerate(pairs, 1)]


@pytest.mark.parametrize(
    ("results", "finished", "headline"),
    [
        (
            duels(ann_bob=40, bob_ann=5), True,
            "ann is first and bob is second, and the lead is clear: the chance that ann is truly "
            "stronger is >99%.",
        ),
        (
            duels(ann_bob=4, bob_ann=3), False,
            "ann is first so far and bob is second, but the order is not certain: the chance that "
            "ann is truly stronger is 63%.",
        ),
        (
            duels(**{f"ann_{it}": 3 for it in "wxyz"}, **{f"{it}_ann": 1 for it in "wxyz"}), True,
            "ann is first and w, x, y and z share second, but the order is not certain: the chance "
            "that ann is truly stronger than the nearest of them is 80%.",
        ),
        (
            duels(ann_bob=2, bob_ann=2), True,
            "ann and bob share first place, and the results do not say which is stronger.",
        ),
        ([], False, "Nobody leads yet, as no bot is rated."),
    ],
)  # fmt: skip
def test_there_is_always_a_sentence_on_first_and_second(
    page, tmp_path, results, finished, headline
):
    visit(page, report(stored(tmp_path / "run", results, finished=finished)))
    assert text(page, "#headline") == headline


def test_the_star_is_true_of_a_bot_that_won_half_its_matches(page, tmp_path):
    visit(page, report(stored(tmp_path / "run", duels(ann_bob=2, bob_cy=2))))
    _, name, elo, _, _, _, win_rate, *_ = cells(page, ".standings tbody tr")[1]
    assert (name, elo[0], win_rate) == ("bob", "*", "50.0%")
    assert text(page, "#standings .key").endswith(
        "* Alone or together with some others, it took every point from the rest of the field or "
        "lost every point to them, so the results only bound its rating."
    )


def test_a_bot_that_played_only_itself_is_not_said_to_have_beaten_anyone(page, tmp_path):
    api.match("tiger", ["builtin:random"], deals=1, seed=1, jobs=1, out=tmp_path / "run")
    visit(page, report(tmp_path / "run"))
    assert text(page, "#headline") == "random has played only itself, so there is nothing to rank."
    assert text(page, "#standings .key").endswith("* With no rival, its rating says nothing.")


def test_a_knockout_says_why_its_winner_is_not_ranked_first(page, contest):
    visit(page, contest("knockout") / "report")
    assert text(page, "#headline") == (
        "The final between Team Cambridge 1 and Team Cambridge 3 ended level, with 6 extra deals. "
        "Team Cambridge 1 wins as the better seed, but the order is not certain: the chance that "
        "Team Cambridge 1 is truly stronger is 56%."
    )
    assert text(page, "#by-rating") == (
        "These ranks are by rating, from the matches of every round, while the bracket alone "
        "decides who wins. That is how 虎与龙 can rank first here though Team Cambridge 1 won."
    )


def test_a_table_has_its_seeds_its_tally_and_a_match_that_its_winner_won(page, contest):
    visit(page, contest("knockout") / "report")
    cards = page.locator(".round").nth(0).locator(".table").all()
    assert len(cards) == 4
    with Run(contest("knockout")) as run:
        winners = {
            it.plan.number: it.plan.bots[it.places.index(1)]
            for it in run.outcomes(1)
            if it.places.count(1) == 1
        }
    wins, entered = Counter(winners.values()), CAMBRIDGE + CHINESE
    for card in cards:
        names = card.locator(".bot").all_inner_texts()
        assert card.locator(".seed").all_inner_texts() == [
            str(entered.index(it) + 1) for it in names
        ]
        assert card.locator(".wins").all_inner_texts() == [str(wins[it]) for it in names]
        assert winners[int(card.locator(".watch").inner_text().split()[-1])] == names[0]


def test_every_table_keeps_such_a_link_when_replays_are_few(page, contest, tmp_path):
    visit(page, report(contest("knockout"), out=tmp_path, replays=40))
    assert len(boxes(page, ".table .watch")) == len(boxes(page, ".table")) == 8


@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_at_four_seats_a_line_joins_each_table_to_those_that_it_feeds(tab, contest, size):
    resize(tab, size)
    visit(tab, contest("knockout") / "report")
    drawn = tab.evaluate(
        """() => [...document.querySelectorAll(".links path")].map(path =>
            [0, path.getTotalLength()].map(along => {
                const svg = path.parentNode.getBoundingClientRect();
                const point = path.getPointAtLength(along);
                const x = svg.left + point.x * svg.width / 100;
                const y = svg.top + point.y * svg.height / 100;
                return [...document.querySelectorAll(".table")].findIndex(table => {
                    const { left, right, top, bottom } = table.getBoundingClientRect();
                    return Math.abs((along ? left : right) - x) < 2 && top < y && y < bottom;
                });
            }))"""
    )
    seated = tab.evaluate(
        """[...document.querySelectorAll(".table")].map(table =>
            [...table.querySelectorAll(".bot")].map(it => it.textContent))"""
    )
    paths = ([at for at, table in enumerate(seated) if bot in table] for bot in CAMBRIDGE + CHINESE)
    assert set(map(tuple, drawn)) == {step for path in paths for step in itertools.pairwise(path)}


@pytest.mark.parametrize("name", ["knockout", "swiss"])
def test_no_name_is_cut_short_and_the_standings_fit_at_any_width(tab, contest, name):
    visit(tab, contest(name) / "report")
    for width in (320, 390, 520, 610, 866, 930, 1000, 1125, 1366, DESKTOP[0]):
        resize(tab, (width, 720))
        assert not overflowing(tab, "html, #standings .scroll, .bot, .table, .podium li"), width
    assert sorted(texts(tab, ".standings .bot")) == sorted(CAMBRIDGE + CHINESE)


def test_finishes_third_place_the_house_and_appeals_are_shown_and_fit(page, contest):
    visit(page, contest("prizes") / "report")
    finish = {it.name: it.finish for it in api.open_run(contest("prizes")).standings()}
    assert [finish[name] for name in texts(page, ".podium .bot")] == [1, 2, 3]
    assert [finish[name] for name in texts(page, "#third-place + div .bot")] == [3, 4]
    assert {row[1]: int(row[2]) for row in cells(page, ".standings tbody tr")} == finish
    assert "Draws" in texts(page, ".standings thead th")
    assert text(page, "#standings .unrated") == (
        "Team Cambridge 9 A house bot, which has no place in the bracket."
    )
    assert MARKUP in text(page, "#amendments li")
    assert sorted(set(texts(page, ".seed"))) == list("12345")
    assert text(page, "#by-rating").endswith("alone decides who wins.")  # all share first rank
    ticks = [it for it in boxes(page, ".scale text") if it["right"]]
    assert len(ticks) > 1
    assert all(a["right"] < b["left"] for a, b in itertools.pairwise(ticks))
    for width in (320, 390, 520, 610, 866, 1000, 1125, 1270):
        resize(page, (width, 720))
        assert not overflowing(page, "html, #standings .scroll, .bot, .podium li"), width


def test_the_winner_is_on_a_phones_first_screen_whatever_the_warnings(page, contest):
    resize(page, (360, 640))
    visit(page, contest("knockout") / "report")
    assert boxes(page, ".podium li")[0]["bottom"] < 320
    assert "are one bot" in text(page, ".notice")


def test_a_chinese_name_stands_upright_in_the_head_to_head_map(tab, contest):
    resize(tab, LAPTOP)
    visit(tab, contest("knockout") / "report")
    tops = tab.evaluate(
        """name => [...name].map((_, at) => {
            const heading = [...document.querySelectorAll(".heat thead bdi")]
                .find(it => it.textContent === name);
            const letter = new Range();
            letter.setStart(heading.firstChild, at);
            letter.setEnd(heading.firstChild, at + 1);
            return letter.getBoundingClientRect().top;
        })""",
        CHINESE[1],
    )
    assert tops == sorted(set(tops))
    assert max(it["right"] - it["left"] for it in boxes(tab, ".heat thead th")) < 50


def test_an_open_interval_sorts_by_its_open_end_and_back_keeps_the_order(tab, tmp_path):
    results = duels(ann_bob=3, bob_ann=2, ann_cy=3, bob_cy=3)
    resize(tab, LAPTOP)
    visit(tab, report(stored(tmp_path / "run", results)))
    for order in (["ann", "bob", "cy"], ["cy", "bob", "ann"]):
        tab.click(".standings th:nth-child(5) button")
        assert texts(tab, ".standings .bot") == order
    assert cells(tab, ".standings tbody tr")[0][4].startswith("open to")
    tab.click(".standings .bot")
    until(tab, "document.querySelector('h1')?.innerText === 'cy'")
    tab.go_back()
    until(tab, "document.querySelector('.standings button')")
    assert texts(tab, ".standings .bot") == ["cy", "bob", "ann"]
