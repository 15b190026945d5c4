"""The show tells each result at its step, and none before."""

import re
import shutil
from collections import Counter

from tdarena import api
from tdarena.store.run import Run
from tdarena.store.shown import read_shown
from tests.command import script
from tests.prizes.cup import GAME, play, write_cup
from tests.site.contests import CAMBRIDGE, CHINESE
from tests.site.looking import DESKTOP, resize, text, texts, until, visit
from tests.site.making import MARKUP, interrupt, report, stored

#: All that a room can see, and what the tests ask of it.
SCREEN = """() => {
    const scene = document.querySelector("main .scene");
    const { scrollHeight, scrollWidth } = scene.parentNode;
    const all = (selector, within = scene) =>
        [...within.querySelectorAll(selector)].map(it => it.innerText.replace(/\\s+/g, " ").trim());
    const sizes = [], walker = document.createTreeWalker(scene, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const it = walker.currentNode.parentElement;
        if (!walker.currentNode.data.trim() || !it.getClientRects().length) continue;
        const scale = it.getScreenCTM?.().a ?? (it.closest(".stage > *")?.style.scale || 1);
        sizes.push(parseFloat(getComputedStyle(it).fontSize) * scale);
    }
    return {
        kind: scene.classList[1].replace("-scene", ""),
        address: location.hash, title: document.title, markup: scene.outerHTML,
        text: document.body.innerText.replace(/\\s+/g, " ").trim(),
        fits: !scene.style.zoom && scrollHeight <= innerHeight && scrollWidth <= innerWidth,
        smallest: Math.min(...sizes),
        names: all(".line bdi"), figures: all(".line strong"), verdict: all(".verdict").join(),
        said: all(".commentary").join(), called: all(".call .ordinal, .call h2"),
        ticked: all(".column:has(.next) .ahead bdi"),
        podium: ["gold", "silver", "bronze"].map(metal => all(`.${metal} bdi`)),
    };
}"""
#: Resolves when the show has done what a press asked of it.
SETTLED = """() => new Promise(done => {
    const look = () => document.querySelector("main .scene") && location.hash !== window.before
        ? done() : scheduler.postTask(look, { delay: 5 });
    look();
})"""


def walk(page, site, verdict=None):
    """Every screen that Space brings, to the last. No timer runs, so only the key moves it."""
    page.add_init_script("window.setTimeout = () => 0")
    page.emulate_media(reduced_motion="reduce")
    resize(page, DESKTOP)
    visit(page, site, "show.html")
    screens = []
    while True:
        page.evaluate(SETTLED)
        screens.append(page.evaluate(SCREEN))
        if "All the results" in screens[-1]["text"] or screens[-1]["kind"] == "unfinished":
            return screens
        if verdict and verdict in screens[-1]["verdict"]:
            return screens
        page.evaluate("window.before = location.hash")
        page.keyboard.press("Space")


def of_kind(screens, kind, key="text"):
    return [it[key] for it in screens if it["kind"] == kind]


def verdicts(screens):
    return [it for it in of_kind(screens, "table", "verdict") if it]


def assert_readable(screens):
    assert [it["text"] for it in screens if not it["fits"] or it["smallest"] < 24] == []


def finishers(run):
    rows = api.open_run(run).standings()
    return [sorted(it.name for it in rows if it.finish == place) for place in (1, 2, 3)]


def test_one_key_walks_a_knockout_of_sixteen_and_no_result_comes_early(page, contest, tmp_path):
    cup = contest("cup")
    screens = walk(page, cup / "report")
    assert_readable(screens)
    assert {it["title"] for it in screens} == {"The show · cup"}
    assert all(re.fullmatch(r"#\d+\.\d+", it["address"]) for it in screens)
    seeded = enumerate(CAMBRIDGE + CHINESE, 1)
    assert of_kind(screens, "entrants")[-1].endswith(" ".join(f"{n} {bot}" for n, bot in seeded))
    with Run(cup) as run:
        rounds, outcomes = run.rounds(), list(run.outcomes())
    due = [
        (drawn.number, table)
        for drawn in rounds
        for table in sorted(drawn.tables, key=lambda it: not it.is_for_third)
    ]
    told, played = [], set()
    for screen in screens[:-2]:
        round, table = due[min(len(told), len(due) - 1)]
        series = [
            it for it in outcomes if (it.plan.round, {*it.plan.bots}) == (round, {*table.bots})
        ]
        assert screen["podium"] == [[], [], []]
        if screen["kind"] == "bracket" and 'class="card next' in screen["markup"]:
            assert sorted(screen["ticked"]) == sorted(bot for at, bot in told if at == round)
        elif screen["kind"] == "match":
            played.add(len(told))
        elif screen["kind"] == "table":
            assert screen["names"] == list(table.bots)
            if (
                screen["verdict"].startswith(f"{table.advancing[0]} ")
                and "are " not in screen["verdict"]
            ):
                told.append((round, table.advancing[0]))
            elif not re.search("level|extra", screen["said"]):
                assert "ahead" not in screen["markup"]
                so_far = re.match(r"After (\d+)", screen["said"])
                series = series[: int(so_far[1]) if so_far else 0]
            else:
                continue
            wins = Counter(it.plan.bots[it.places.index(1)] for it in series if 2 in it.places)
            assert screen["figures"] == [str(wins[bot]) for bot in table.bots]
    assert len(told) == len(played) == len(due) == 16
    assert screens[-1]["podium"] == finishers(cup)
    assert any("crashed at move" in it for it in of_kind(screens, "match", "verdict"))

    # Until a round is played, the show is to the letter what it would be if it never were.
    interrupt(shutil.copytree(cup, tmp_path / "run"), 3)
    early = walk(page, report(tmp_path / "run", replays=48))
    assert early[-1]["text"] == "To be continued Round 3 is not over yet."
    assert len(verdicts(early)) >= 12
    for short, whole in zip(early[:-1], screens, strict=False):
        assert short == whole


def test_four_seats_go_by_mean_place(page, contest):
    screens = walk(page, contest("knockout") / "report", verdict="through")
    assert_readable(screens)
    with Run(contest("knockout")) as run:
        table = run.rounds()[0].tables[0]
    means = dict(zip(table.order, table.shown_means, strict=True))
    assert screens[-1]["figures"] == [means[bot] for bot in table.bots]
    assert screens[-1]["verdict"].startswith(f"{' and '.join(table.advancing)} go through")


def test_extra_deals_are_told_of_when_they_come_and_a_final_by_seed_says_so(arena, page):
    write_cup(arena, "format = 'knockout'\nplayers = 3", ann=2, bob=5, cy=5)
    play(arena)
    screens = walk(page, report(arena.folder / "run"))
    assert_readable(screens)
    extra = "Extra deals must part them, and only those count for them now."
    assert verdicts(screens) == [
        f"bob and cy are level {extra}",
        *[f"bob and cy are still level {extra}"] * 2,
        "bob takes the final by seed Still level after 6 extra deals, so the better seed is ahead.",
    ]
    assert next(it for it in screens if "xtra" in it["text"])["verdict"] == verdicts(screens)[0]
    assert screens[-1]["podium"] == [["bob"], ["cy"], ["ann"]] == finishers(arena.folder / "run")


def test_byes_the_house_and_a_winner_who_is_disqualified(arena, page):
    write_cup(arena, "format = 'knockout'\nhouse = ['home']", ann=9, bob=5, cy=6, home=7)
    play(arena)
    arena("contest", "disqualify", "run", "ann", "--reason", MARKUP)
    screens = walk(page, report(arena.folder / "run"))
    assert_readable(screens)
    assert of_kind(screens, "entrants")[-1] == "The entrants By seed 1 ann 2 bob 3 cy"
    assert of_kind(screens, "bracket")[0].endswith("2 bob 3 cy 1 ann bye FINAL")
    assert verdicts(screens) == ["cy goes through", "ann wins the final"]
    assert of_kind(screens, "disqualified") == [
        f"Disqualified ann {MARKUP} The others move up, and nothing is played again."
    ]
    assert screens[-1]["podium"] == [["cy"], ["bob"], []] == finishers(arena.folder / "run")
    assert "ann won the bracket, but is disqualified, so cy moves up" in screens[-1]["text"]
    assert not of_kind(screens, "match")


def test_a_bot_that_withdrew_gives_a_walkover(arena, page):
    write_cup(arena, "format = 'knockout'", ann=9, bob=5, cy=6, di=2)
    play(arena)
    interrupt(arena.folder / "run", 2)
    write_cup(arena, "format = 'knockout'", bob=5, cy=6, di=2)
    play(arena)
    screens = walk(page, report(arena.folder / "run", replays=9))
    assert_readable(screens)
    assert verdicts(screens)[-1] == "cy wins the final ann left the contest."
    assert screens[-1]["podium"] == [["cy"], ["bob", "di"], []]
    assert "Winner: cy\nSecond: bob, di" in arena("standings", "run").stdout


def test_a_swiss_has_its_rounds_and_then_counts_down(arena, page):
    write_cup(
        arena, "format = 'swiss'\nrounds = 3\nhouse = ['top']", ann=2, bob=5, cy=5, di=6, top=9
    )
    play(arena)
    screens = walk(page, report(arena.folder / "run", replays=2))
    assert_readable(screens)
    assert of_kind(screens, "entrants")[-1].endswith("ann bob cy di top house")
    assert len(verdicts(screens)) == 6
    assert all(" bye" in it for it in of_kind(screens, "tables"))
    assert [it[:13] for it in of_kind(screens, "leaders")] == ["After round 1", "After round 2"]
    ranked = [it.name for it in api.open_run(arena.folder / "run").standings() if not it.house]
    assert of_kind(screens, "countdown", "called") == [[], ["4th", ranked[3]], ["3rd", ranked[2]]]
    assert screens[-1]["podium"] == [[name] for name in ranked[:3]]


def test_a_league_has_a_show_once_it_is_closed_and_counts_down_from_tenth(arena, page):
    arena.write("high.py", GAME)
    for number in range(12):
        arena.write(
            f"{number}.py", script(f"str(dice.randint({1 + number // 2}, {4 + number // 2}))")
        )
    bots = "\n".join(f"bot{number} = '{number}.py'" for number in range(12))
    arena.write(
        "cup.toml", f"game = 'high.py:High'\nformat = 'league'\ndeals = 8\nseed = 1\n[bots]\n{bots}"
    )
    play(arena)
    assert "run has no show" in arena("report", "run", "--show", "--replays", 0, code=2).stderr
    play(arena, "--close")
    assert arena("report", "run", "--show", "--replays", 1).stdout == "run/report/show.html\n"
    screens = walk(page, arena.folder / "run" / "report")
    assert_readable(screens)
    rows = api.open_run(arena.folder / "run").standings()
    called = [it[1] for it in of_kind(screens, "countdown", "called")[1:]]
    assert called == [it.name for it in rows[2:10]][::-1]
    for screen in of_kind(screens, "countdown"):
        assert not {rows[0].name, rows[1].name} & set(screen.split())
    assert " and ".join(sorted(it.name for it in rows[:2])) in of_kind(screens, "last-two")[0]
    assert of_kind(screens, "match", "verdict")[-1]
    assert screens[-1]["podium"] == [[it.name] for it in rows[:3]]


def test_the_deals_of_its_matches_are_noted_as_shown(contest, tmp_path):
    folder = shutil.copytree(contest("cup"), tmp_path / "run", ignore=lambda *_: ["shown.json"])
    report(folder, replays=1)
    with Run(folder) as run:
        assert len(read_shown(run).deals) == 2


def test_a_round_robin_has_none(tmp_path):
    assert api.report(stored(tmp_path / "run", [(1, "ann", "bob")]), replays=0).show is None


def test_a_match_plays_by_itself_outlasts_a_reload_and_can_be_gone_back_to(tab, contest):
    def press(key):
        before = tab.evaluate("location.hash")
        tab.keyboard.press(key)
        until(tab, f"location.hash !== '{before}'")

    resize(tab, (1280, 720))
    visit(tab, contest("cup") / "report", "show.html")
    until(tab, "document.querySelector('main .scene')")
    while not texts(tab, ".stage"):
        press("Space")
    step = int(tab.evaluate("location.hash")[1:].partition(".")[0])
    for _ in range(4):
        tab.keyboard.press("+")
    until(tab, "location.hash.split('.')[1] >= 2")
    tab.keyboard.press("p")
    until(tab, "document.getElementById('pace').innerText === 'Paused'")
    address, sentence = tab.evaluate("location.hash"), text(tab, ".sentence")
    tab.evaluate("sessionStorage.setItem('tdarena show speed', 0.5)")
    tab.reload()
    until(tab, "document.querySelector('.stage > *')")
    assert (tab.evaluate("location.hash"), text(tab, ".sentence")) == (address, sentence)
    press("ArrowLeft")
    assert tab.evaluate("location.hash").startswith(f"#{step - 1}.")
    assert texts(tab, ".line bdi") == [CAMBRIDGE[0], CHINESE[1]]
    press("s")
    assert len(texts(tab, ".card .ahead")) == 8


def test_a_key_that_is_held_counts_once(page, contest):
    visit(page, contest("cup") / "report", "show.html")
    until(page, "location.hash")
    for _ in range(9):
        page.keyboard.down("Space")
    until(page, "location.hash.startsWith('#1.16')")
