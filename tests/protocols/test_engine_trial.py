"""UCI engines are tried before they play. The stand-ins have the habits of real ones."""

import sys

import pytest

from tdarena.formats.registry import options_of
from tdarena.stats.ranges import ParamRange
from tdarena.store.run import Run
from tests.machine import need_openspiel
from tests.submissions.entries import write

CHESS = "openspiel:chess"
#: It answers each `go` with one of two moves of a knight, which draws by repetition.
ENGINE = """\
import sys
for line in sys.stdin:
    print(line, end="", file=open(sys.argv[2], "a"))
    command, *words = line.split()
    if command == "uci":
        print("option name Skill Level type spin default 20 min 0 max 20")
        print("option name Clear Hash type button\\nuciok")
    elif command == "isready":
        print("readyok")
    elif command == "position":
        made = len(words[2:])
    elif command == "go":
        asked, habit = int(words[1]), sys.argv[1]
        counts = {"exact": asked, "stops-at-once": 6, "runs-on": 10**6, "coarse": asked + 4096}
        # The nodes of the last whole iteration, where each has thirty times those of the last.
        counts["whole-iterations"] = max(n for n in (1, 30, 900, 27_000) if n <= asked)
        if habit in counts:
            print("info depth 1 nodes", counts[habit])
        if habit not in ("runs-on", "hangs"):
            moves = ["(none)"] * 4 if habit == "no-move" else ["g1f3", "g8f6", "f3g1", "f6g8"]
            print("bestmove", moves[made % 4])
    sys.stdout.flush()
"""


@pytest.fixture
def engine(arena):
    need_openspiel()
    arena.write("engine/engine.py", ENGINE)

    def spec(habit="exact", params=""):
        command = f"uci:{sys.executable} -S engine/engine.py {habit} {arena.folder / 'heard'}"
        return f"{command}:{params}" if params else command

    return spec


def match(arena, engine, first, *words, **options):
    return arena.match(f"a={first}", f"b={engine('mute')}", *words, game=CHESS, **options)


@pytest.mark.parametrize(
    ("habit", "params", "said"),
    [
        ("stops-at-once", "nodes=1", "ignores nodes: told 1 and then 384, it searched 6 and 6."),
        ("stops-at-once", "nodes=1000000", "told 250 and then 16,000, it searched 6 and 6."),
        ("runs-on", "nodes=1000", "told 250, it searched over 200,000. Give it depth"),
        ("hangs", "nodes=1000", "it gave no move within start_ms = 500. Give it depth"),
        ("no-move", "nodes=1", "it has no move after nodes = 1. Raise nodes, or give it depth"),
        ("exact", "Skil Level=3", 'it has no option "Skil Level". Did you mean "Skill Level"?'),
        ("exact", "Skill Level=21", "Give a whole number from 0 to 20."),
    ],
)
def test_an_engine_that_would_ignore_a_param_is_refused(arena, engine, habit, params, said):
    assert said in match(arena, engine, engine(habit, params), "--start-ms", 500, code=2).stderr
    assert not (arena.folder / "run").exists()


def test_engines_that_count_nodes_in_their_own_ways_all_play(arena, engine):
    habits = ("exact", "coarse", "whole-iterations", "mute")
    bots = [f'{it}-{n} = "{engine(it, f"nodes={n}")}"' for it in habits for n in (1, 1000)]
    arena.write("cup.toml", "\n".join([f'game = "{CHESS}"', "[bots]", *bots]))
    assert arena("run", "cup.toml", "--dry-run").stdout.startswith("8 bots ready")


def test_an_entry_with_a_mistyped_option_is_set_aside(arena, engine):
    for name, params in (("ann", ""), ("bob", ""), ("cy", "Hsh = 1")):
        keys = 'run = "python3 -S engine.py mute /dev/null"\nprotocol = "uci"\n[params]\n'
        write(arena.folder / "entries" / name, {"engine.py": ENGINE, "bot.toml": keys + params})
    keys = 'submissions = "entries"\nisolation = "fresh"\ndeals = 1'
    arena.write("cup.toml", f'game = "{CHESS}"\n{keys}')
    said = arena("run", "cup.toml", "--out", "run", "--jobs", 1).stderr
    assert 'cy does not play: it has no option "Hsh".' in said
    assert set(arena.standings()) == {"ann", "bob"}


def test_the_wire_has_options_and_a_margin_as_they_were_sent(arena, engine):
    params = "skill level=3,Clear Hash=true,margin_ms=400"
    arena.write(
        "engine/engine.py", ENGINE.replace("open(sys.argv[2]", "open(sys.argv[2] + sys.argv[1]")
    )
    match(arena, engine, engine("exact", params))
    seat = arena.matches()[0]["bots"].index("a")
    wire = arena("replay", "run", 1, "--seat", seat, "--wire").stdout
    assert "setoption name Skill Level value 3\nsetoption name Clear Hash\n" in wire
    assert "go movetime 600\n" in wire
    assert wire in arena.read("heardexact")


def tune(arena, engine, param, **options):
    budget = ("--max-deals", 40, "--jobs", 1, "--opening", 0, "--seed", 1, "--out", "run")
    return arena("tune", engine(), "--game", CHESS, "--param", param, *budget, **options)


@pytest.mark.slow
def test_tune_takes_an_engines_own_default_and_range(arena, engine):
    assert (
        "takes a whole number from 0 to 20"
        in tune(arena, engine, "Skill Level=0..30", code=2).stderr
    )
    assert 'Did you mean "Skill Level"?' in tune(arena, engine, "Skil Level", code=2).stderr
    assert "that option is a button" in tune(arena, engine, "Clear Hash", code=2).stderr
    said = tune(arena, engine, "skill level", code=None)
    assert "sets no param" not in said.stderr
    with Run(arena.folder / "run") as run:
        (tuned,) = options_of(run.settings).ranges
    assert tuned == ParamRange("Skill Level", 0, 20, 20)


def test_a_silent_bot_in_chess_is_asked_whether_it_is_an_engine(arena, engine):
    as_json = engine().removeprefix("uci:")
    said = match(arena, engine, as_json, "--start-ms", 300).stdout
    assert 'Hint: If it is a UCI engine, put "uci:" before it' in said
