import json

import pytest

from tdarena.core.match import deal_seed
from tests.command import JQ_BOT, script, zoo
from tests.machine import need


def heard(arena, name="heard.jsonl"):
    return [json.loads(line) for line in arena.read(name).splitlines()]


@pytest.mark.slow
def test_the_jq_bot_plays_a_thousand_matches_with_no_fault(arena):
    need("jq")
    arena.match(f"jq={JQ_BOT}", "builtin:random", deals=500, jobs=2)
    row = arena.standings()["jq"]
    assert (row["matches"], row["faults"]) == (1000, 0)


def test_a_process_is_greeted_once_and_then_plays_match_after_match(arena):
    arena.write(
        "cup.toml",
        f"""
        game = "tiger-dragon"
        deals = 2
        rules.card = "fog"
        limits = {{ move_ms = 700, bank_ms = 300 }}
        [bots]
        other = {json.dumps(zoo("seeded"))}
        spy = {{ run = {json.dumps(zoo("spy", "heard.jsonl"))}, params = {{ depth = 2 }} }}
        """,
    )
    arena("run", "cup.toml", "--jobs", 1, "--out", "run")
    hello, *messages = heard(arena)
    hellos = [hello, *(message for message in messages if message["type"] == "hello")]
    messages.sort(key=lambda message: message["pid"] != hello["pid"])
    assert len(hellos) == 2  # one process for each of its seats in a deal
    assert hello == {
        "pid": hello["pid"],
        "type": "hello",
        "id": 0,
        "protocol": 1,
        "game": "tiger-dragon",
        "params": {"depth": 2},
    }
    starts, acts, ends = ([m for m in messages if m["type"] == t] for t in ("start", "act", "end"))
    assert [start["match"] for start in starts] == [1, 4, 2, 3]
    assert starts[0]["rules"] == arena.matches()[0]["rules"]
    assert starts[0]["rules"]["target"] == 10
    assert (starts[0]["players"], starts[0]["teams"]) == (2, [[0], [1]])
    assert all(0 <= start["seed"] < 2**31 for start in starts)
    assert len({start["seed"] for start in starts}) == 4
    ids = [act["id"] for act in acts if act["pid"] == hello["pid"]]
    assert ids == list(range(1, len(ids) + 1))
    assert {(act["ms"], act["bank_ms"]) for act in acts} == {(1000, 300)}
    assert min(len(act["legal"]) for act in acts) > 1
    places = [arena.matches()[start["match"] - 1]["places"] for start in starts]
    assert [end["places"] for end in ends] == places


@pytest.mark.parametrize(
    ("game", "options"),
    [("tiger-dragon", ["--rule", "card=cliff"]), ("tiger", ["--opening", 2]), ("pai-sho", [])],
)
def test_the_wire_and_the_steps_are_what_the_bot_was_sent(arena, game, options):
    spy = f"spy={zoo('spy', 'heard.jsonl')}"
    arena.match(spy, zoo("seeded"), "--isolation", "fresh", *options, game=game)
    sent = heard(arena)
    pids = list(dict.fromkeys(message["pid"] for message in sent))
    steps = [json.loads(line) for line in arena.export(format="steps").splitlines()]
    for pid, match in zip(pids, arena.matches(), strict=True):
        seat = match["bots"].index("spy")
        own = [{k: v for k, v in it.items() if k != "pid"} for it in sent if it["pid"] == pid]
        wire = arena("replay", "run", match["match"], "--seat", seat, "--wire").stdout
        assert [json.loads(line) for line in wire.splitlines()] == own
        told = [it for message in own for it in message.get("events", []) if it["type"] == "move"]
        assert [it["seat"] for it in told] == [mover for mover, _ in match["moves"]]
        of_match = [step for step in steps if step["match"] == match["match"]]
        assert [[step["seat"], step["move"]] for step in of_match] == match["moves"]
        chosen = [it for it in of_match if it["seat"] == seat and it["source"] == "chosen"]
        assert [(it["view"], it["events"], it["legal"]) for it in chosen] == [
            (it["view"], it["events"], it["legal"]) for it in own if it["type"] == "act"
        ]


def test_a_bot_is_told_no_seed_but_its_own_and_no_other_hand(arena):
    seed = 918273645546372819
    arena("match", "tiger-dragon", f"spy={zoo('tells_all')}", zoo("first"), "--seed", seed,
          "--deals", 1, "--out", "run", "--rule", "target=1")  # fmt: skip
    log = arena.read("run/logs/spy/log.txt")
    assert str(seed) not in log
    assert str(deal_seed(seed, 1)) not in log
    steps = [json.loads(line) for line in arena.export(format="steps").splitlines()]
    for part in log.split("=== match ")[1:]:
        number, seat = int(part[0]), int(part.split("seat ")[1][0])
        hands = {it["seat"]: it["view"]["hand"] for it in steps[::-1] if it["match"] == number}
        assert json.dumps(hands[1 - seat]) not in part
    assert json.dumps(steps[0]["view"]["hand"]) in log


def test_a_note_is_kept_for_the_replay_cut_and_harmless(arena):
    arena.match(f"noter={zoo('notes', chr(27) + '[31m' + 'n' * 300)}", zoo("first"))
    seat = arena.matches()[0]["bots"].index("noter")
    shown = arena("replay", "run", 1).stdout
    assert f'"\\x1b[31m{"n" * 195}"' in shown
    assert "nnn" not in arena("replay", "run", 1, "--seat", 1 - seat).stdout


def test_a_seat_sees_neither_hidden_burials_nor_what_was_forced(arena):
    arena.match(zoo("first"), zoo("seeded"))
    whole, own = (arena("replay", "run", 1, *seat).stdout for seat in ([], ["--seat", 0]))

    def rivals(text):
        return [
            line.split()[3:]
            for line in text.splitlines()
            if line.split()[1:2] == ["1"] and line.split()[0].isdigit()
        ]

    assert ["pass", "forced"] in rivals(whole)
    assert ["bury"] in rivals(own)
    assert not any("forced" in words for words in rivals(own))


WIDE_GAME = """
from tdarena.games import Game, Result, View

class Wall(View):
    bricks: str

class Wide(Game):
    name = "wide"
    view_type = Wall
    left = 2
    def to_move(self): return [self.left % 2] if self.left else []
    def legal(self, seat): return [f"move {n}" for n in range(9000)] + ["pass"]
    def play(self, moves): self.left -= 1
    def view(self, seat): return Wall("#" * 150_000)
    def result(self): return Result([1, 1], [0, 0])
"""


def test_a_message_larger_than_a_pipe_reaches_a_slow_reader_whole(arena):
    arena.write("wide.py", WIDE_GAME)
    arena.match(zoo("reads_slowly"), zoo("reads_slowly"), game="wide.py:Wide")
    assert [match["moves"] for match in arena.matches()] == [[[0, "pass"], [1, "pass"]]] * 2


def test_writing_to_a_bot_that_never_reads_is_on_its_clock(arena):
    arena.write("wide.py", WIDE_GAME)
    deaf = f"deaf={zoo('never_reads')}"
    done = arena.match(deaf, zoo("first"), "--move-ms", 200, game="wide.py:Wide")
    assert arena.faults() == [("deaf", "timeout")] * 2
    assert "did not read its input" in done.stdout


def test_a_bot_has_a_second_to_finish_after_its_input_closes(arena):
    arena.write(
        "saver.py", script() + "import time; time.sleep(0.3); print('saved', file=sys.stderr)"
    )
    arena.match("saver.py", zoo("first"))
    assert "saved" in arena.read("run/logs/saver/log.txt")
