"""Each misbehaving bot gets the right fault and hint, and the bot beside it gets none."""

import pytest

from tdarena.store.logs import MOST_BYTES
from tests.command import zoo
from tests.machine import linux_only, need

GOOD = f"good={zoo('first')}"
SHORT = ("--rule", "target=1")

FAULTY = {
    "never answers": (zoo("never_answers"), "timeout", "move_ms = 300"),
    "never greets": (zoo("never_greets"), "timeout", "start_ms = 1500"),
    "never flushes": (zoo("never_flushes"), "timeout", "Flush standard output"),
    "pretty-prints": (zoo("pretty_prints"), "timeout", "pretty-printed"),
    "prompts": (zoo("prompts"), "timeout", "A prompt"),
    "omits the newline": (zoo("omits_the_newline"), "timeout", "no newline"),
    "gives another id": (zoo("says", '{"id": 999, "move": "pass"}'), "timeout", "with id 999"),
    "quotes its id": (zoo("says", '{"id": "ID", "move": "pass"}'), "timeout", 'with id "1"'),
    "gives no id": (zoo("says", '{"move": "pass"}'), "timeout", "has no id"),
    "prints a dict": (zoo("says", "{'id': ID}"), "timeout", "json.dumps"),
    "thinks too long": (zoo("thinks", 900), "timeout", "thought for too long"),
    "thinks in threads": (zoo("thinks_in_threads", 900), "timeout", "thought for too long"),
    "thinks in a child": (zoo("thinks_in_a_child", 900), "timeout", "move_ms = 300"),
    "sleeps": (zoo("sleeps", 900), "timeout", "move_ms = 300"),
    "stops itself": (zoo("stops_itself"), "timeout", "move_ms = 300"),
    "logs without end": (zoo("logs_without_end"), "timeout", "move_ms = 300"),
    "invents a move": (zoo("says", '{"id": ID, "move": "fly"}'), "illegal", 'played "fly"'),
    "gives an index": (zoo("says", '{"id": ID, "move": 0}'), "illegal", "the number 0"),
    "gives a huge move": (zoo("says", f'{{"id": ID, "move": {"9" * 9000}}}'), "illegal", "number"),
    "gives no move": (zoo("says", '{"id": ID}'), "illegal", 'no "move"'),
    "floods one line": (zoo("floods_one_line"), "flood", "over 1 MiB"),
    "floods with lines": (zoo("floods_lines"), "flood", "over 4 MiB"),
    "dies at once": (zoo("dies_at_once"), "crash", "no model file"),
    "exits": (zoo("exits", 7), "crash", "status 7"),
    "exits well": (zoo("exits", 0), "crash", "reads lines in a loop"),
    "segfaults": (zoo("segfaults"), "crash", "SIGSEGV"),
    "closes its output": (zoo("closes", 1), "crash", "closed its standard output"),
    "closes its input": (zoo("closes", 0), "crash", "closed its standard input"),
    "leaves a child on its pipes": (zoo("exits_leaving_a_child"), "crash", "status 3"),
    "hogs memory": (zoo("hogs", 200), "memory", "memory_mb = 100"),
    "hogs memory in a child": (zoo("hogs", 200, "child"), "memory", "memory_mb = 100"),
}
HARMLESS = {
    "writes CRLF and a byte-order mark": zoo("writes_like_windows"),
    "chatters": zoo("chatters"),
    "answers twice": zoo("answers_twice"),
    "writes bytes that are not UTF-8": zoo("writes_bad_bytes"),
    "writes deep JSON and huge numbers": zoo("writes_monsters"),
    "closes its standard error": zoo("closes_stderr"),
    "leaves after each match": zoo("leaves_after_each_match"),
    "escapes its group and ignores SIGTERM": zoo("escapes"),
    "stops its parent": zoo("stops_its_parent"),
}


#: These wait long for their limit, or keep a core busy until then.
COSTLY = ("never greets", "thinks in threads", "thinks in a child", "logs without end")


@pytest.mark.parametrize(
    "case", [pytest.param(it, marks=pytest.mark.slow) if it in COSTLY else it for it in FAULTY]
)
def test_a_bot_that(arena, case):
    command, kind, words = FAULTY[case]
    move_ms = 20_000 if kind in ("memory", "crash", "flood") else 300
    limits = ("--move-ms", move_ms, "--start-ms", 1500, "--memory-mb", 100)
    done = arena.match(f"bad={command}", GOOD, *limits, jobs=2)
    played = arena.matches()
    assert [[fault["kind"] for fault in it["faults"]] for it in played] == [[kind], [kind]]
    for match in played:
        assert match["bots"][match["faults"][0]["seat"]] == "bad"
        assert dict(zip(match["bots"], match["places"], strict=True)) == {"bad": 2, "good": 1}
    assert words in done.stdout
    assert "run/logs/bad/log.txt" in done.stdout
    assert words in arena.read("run/logs/bad/faults.txt")
    assert "\x1b" not in done.stdout + done.stderr + arena.read("run/logs/bad/log.txt")


@pytest.mark.parametrize("case", HARMLESS)
def test_it_is_no_fault_that_a_bot(arena, case):
    arena.match(f"odd={HARMLESS[case]}", GOOD, *SHORT, "--memory-mb", 150, deals=3)
    assert arena.faults() == []
    assert not arena.processes()


@linux_only
def test_memory_that_a_bot_shares_with_its_children_counts_once(arena):
    arena.match(zoo("shares_memory", 50), GOOD, "--memory-mb", 150)
    assert arena.faults() == []


def test_start_up_has_its_own_clock(arena):
    arena.match(zoo("loads_slowly", 1000), GOOD, "--move-ms", 100)
    assert arena.faults() == []


def test_a_slow_start_names_its_limit_and_the_time_taken(arena):
    done = arena.match(zoo("loads_slowly", 9000), GOOD, "--start-ms", 500)
    assert "within start_ms = 500 (it was stopped after " in done.stdout


def test_a_bot_still_on_the_start_of_a_match_that_its_rival_forfeited_is_told_so(arena):
    bots = f"a={zoo('slow_on_start', 'sleeps')}", f"b={zoo('dies_at_once')}", f"c={zoo('first')}"
    arena.match(*bots, *SHORT, "--players", 2, "--move-ms", 100)
    assert arena.read("run/logs/a/faults.txt").splitlines()[1] == (
        '  Hint: It was still busy with the "start" or the "end" of an earlier match, which this '
        'move pays for. Do slow work before answering "hello", or raise move_ms.'
    )


def test_a_late_line_is_one_timeout_and_never_a_later_answer(arena):
    arena.match(f"late={zoo('sleeps_in_match', 2, 250)}", GOOD, "--move-ms", 100, deals=3)
    assert arena.faults() == [("late", "timeout")]


def test_the_bank_pays_for_a_slow_move_until_it_is_empty(arena):
    slow = f"slow={zoo('sleeps', 150)}"
    arena.match(slow, GOOD, "--move-ms", 50, "--bank-ms", 350, jobs=2)
    assert arena.faults() == [("slow", "timeout")] * 2
    seat = arena.matches()[0]["bots"].index("slow")
    sent = arena("replay", "run", 1, "--seat", seat, "--wire").stdout
    banks = [int(part.split("}")[0]) for part in sent.split('"bank_ms":')[1:]]
    assert banks[0] == 350
    assert len(banks) >= 3
    assert banks == sorted(set(banks), reverse=True)


def test_an_illegal_move_names_the_bot_the_move_and_legal_ones(arena):
    bad = zoo("says", '{"id": ID, "move": "attack 9"}')
    done = arena.match(GOOD, f"wrong={bad}")
    assert "wrong: 2 illegal faults" in done.stdout
    assert 'played "attack 9", which is not legal (legal: "' in done.stdout


def test_a_rare_exception_is_summed_up_with_its_match(arena):
    done = arena.match(f"rare={zoo('raises_in_match', 37)}", GOOD, *SHORT, deals=20)
    assert arena.faults() == [("rare", "crash")]
    for expected in ("status 1", "KeyError: 'a rare position'", "tdarena replay run 37 --seat"):
        assert expected in done.stdout
    assert "=== match 37, seat" in arena.read("run/logs/rare/log.txt")


def test_a_bot_that_never_starts_soon_forfeits_without_being_started(arena):
    arena.write("dead.sh", "echo started >> starts.txt; exit 1")
    done = arena.match("dead.sh", GOOD, deals=50)
    assert arena.faults() == [("dead", "crash")] * 100
    assert arena.read("starts.txt").count("started") == 3
    assert "100 crash faults" in done.stdout


@pytest.mark.slow
def test_a_megabyte_logged_before_every_move_is_no_fault_and_is_bounded(arena):
    arena.match(f"loud={zoo('logs_a_megabyte')}", GOOD, *SHORT, deals=20)
    assert arena.faults() == []
    sizes = [path.stat().st_size for path in (arena.folder / "run/logs/loud").iterdir()]
    assert len(sizes) == 2
    assert max(sizes) <= MOST_BYTES


def test_a_stand_in_plays_on_when_two_sides_are_left(arena):
    arena.match(f"bad={zoo('exits', 1)}", GOOD, f"other={zoo('seeded')}", deals=2)
    for match in arena.matches():
        bad = match["bots"].index("bad")
        assert match["places"][bad] == 3
        assert max(match["scores"]) >= 10
        assert [seat for seat, _ in match["moves"]].count(bad) > 3
    arena("verify", "run")


def test_a_fault_takes_the_partner_down_too(arena):
    arena.match(f"bad={zoo('exits', 1)}", GOOD, "--rule", "partners=true")
    for match in arena.matches():
        assert match["places"] == [3 if bot == "bad" else 1 for bot in match["bots"]]
        assert len(match["faults"]) == 1


def test_two_who_fault_at_once_tie(arena):
    arena.match(zoo("exits", 1), zoo("exits", 2), game="tiger")
    assert [(it["places"], len(it["faults"])) for it in arena.matches()] == [([1, 1], 2)] * 2
    arena("verify", "run")
    assert "crash" in arena("replay", "run", 1).stdout


def test_a_background_child_is_gone_when_the_bot_is(arena):
    arena.write("run.sh", f"sleep 600 &\nexec {zoo('first')}\n")
    arena.match("run.sh", GOOD)
    assert not arena.processes()


@pytest.mark.slow
def test_a_c_bot_that_never_flushes_is_told_to(arena):
    need("cc")
    arena.write(
        "lazy/bot.c",
        r"""#include <stdio.h>
        int main(void) { char line[99]; while (fgets(line, 99, stdin)) puts("{\"id\":0}"); }""",
    )
    assert "fflush(stdout)" in arena.match("lazy", GOOD, "--start-ms", 400).stdout


@linux_only
@pytest.mark.slow
def test_sleepers_do_not_time_out_on_a_crowded_machine(arena):
    sleeper = zoo("sleeps", 20)
    arena.match(sleeper, sleeper, *SHORT, "--move-ms", 100, deals=32, jobs=64)
    assert arena.faults() == []


@linux_only
@pytest.mark.slow
def test_a_spinning_bot_does_not_time_its_rival_out_and_its_cpu_time_shows(arena):
    bots = f"spinner={zoo('spins')}", f"thinker={zoo('thinks', 30)}"
    arena.match(*bots, *SHORT, "--move-ms", 45, deals=2)
    rows = arena.standings()
    assert arena.faults() == []
    assert rows["spinner"]["cpu_s"] > 0.2
    assert rows["thinker"]["cpu_s"] > 0.5
    assert rows["spinner"]["move_ms"] < rows["thinker"]["move_ms"]


def test_a_bot_that_kills_its_worker_stops_the_run_unscored(arena):
    said = arena.match(f"killer={zoo('kills_its_parent')}", GOOD, code=4).stderr
    assert "killer" in said
    assert "sandbox" in said
    assert arena.matches() == []
