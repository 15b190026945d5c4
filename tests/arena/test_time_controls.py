import html
import json

import pytest

from tests.command import zoo


def cup(arena, own, limits="move_ms = 5000"):
    arena.write(
        "cup.toml",
        f"""
        game = "tiger-dragon"
        deals = 1
        seed = 1
        rules.target = 1
        limits = {{ {limits} }}
        [bots]
        plain = {json.dumps(zoo("spy", "plain.log"))}
        odds = {{ run = {json.dumps(zoo("spy", "odds.log"))}, limits = {{ {own} }} }}
        """,
    )
    return "run", "cup.toml", "--jobs", 1, "--out", "run"


def clocks(lines):
    """For each match, `ms` and `bank_ms` of each move."""
    matches = []
    for message in map(json.loads, lines.splitlines()):
        if message["type"] == "start":
            matches.append([])
        if message["type"] == "act":
            matches[-1].append((message["ms"], message["bank_ms"]))
    return matches


def test_one_bot_has_limits_of_its_own_and_its_bank_grows_by_the_increment(arena):
    arena(*cup(arena, "move_ms = 3000, bank_ms = 100, increment_ms = 7"))
    assert {it for match in clocks(arena.read("plain.log")) for it in match} == {(5000, 0)}
    sent = clocks(arena.read("odds.log"))
    assert min(map(len, sent)) > 2
    for match, heard in zip(arena.matches(), sent, strict=True):
        assert heard == [(3100 + 7 * made, 100 + 7 * made) for made in range(len(heard))]
        seat = match["bots"].index("odds")
        wire = arena("replay", "run", match["match"], "--seat", seat, "--wire").stdout
        assert clocks(wire) == [heard]
    arena("report", "run")
    page = html.unescape(arena.read("run/report/index.html"))
    assert "3,000 ms a move, and a bank of 100 ms a match, which gains 7 ms a move" in page
    assert 'odds = { run = "PATH", limits = { move_ms = 3000, bank_ms = 100, incr' in page
    pages = [path.read_text() for path in (arena.folder / "run/report").rglob("*.html")]
    assert [sum(f"of {ms:,} ms allowed" in it for it in pages) for ms in (3000, 5000)] == [1, 1]
    # With other limits it is another version.
    assert "--redo odds" in arena.refusal(*cup(arena, "move_ms = 4000"))


def test_a_bot_times_out_by_its_own_limit(arena):
    words = cup(arena, "move_ms = 20, increment_ms = 1")
    slow = arena.read("cup.toml").replace("spy odds.log", "sleeps 2000")
    arena.write("cup.toml", slow)
    shown = arena(*words).stdout
    assert arena.faults() == [("odds", "timeout")] * 2
    assert "within move_ms = 20 and what was left of bank_ms = 0 with increment_ms = 1" in shown


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ("cores = 2", "[bots.odds] limits.cores is no limit that one bot can have. Choose from:"),
        ("move_ms = 0", "[bots.odds] limits.move_ms: with no bank, a move needs time"),
    ],
)
def test_a_limit_that_one_bot_cannot_have_is_refused(arena, own, words):
    assert words in arena.refusal(*cup(arena, own))


def test_a_bot_s_own_time_control_tells_it_the_moves_to_go(arena):
    arena(*cup(arena, 'tc = "3/50"', 'tc = "9+0.5"'))
    plain, odds = (
        [it for it in map(json.loads, arena.read(log).splitlines()) if it["type"] == "act"]
        for log in ("plain.log", "odds.log")
    )
    assert (plain[0]["ms"], plain[0]["bank_ms"], "moves_to_go" in plain[0]) == (9000, 9000, False)
    assert [(round(it["ms"], -4), it["moves_to_go"]) for it in odds[:4]] == [
        *((50_000, 3), (50_000, 2), (50_000, 1), (100_000, 3))
    ]
    arena("report", "run")
    page = html.unescape(arena.read("run/report/index.html"))
    assert "a bank of 50,000 ms for each 3 moves" in page
