"""Each kit, and the SDK, reads the params of each match in the way that its comment shows."""

import re

import pytest

from tdarena.core.records import Transcript
from tdarena.layouts.kits import KITS
from tdarena.store.run import Run
from tests.experiments.archer import GAME, tune
from tests.machine import need

#: In each kit's `choose`: the line before which to return, and how to play the move `VALUE`.
EDITS = {
    "python": ("    moves =", "return legal[int(VALUE)]"),
    "javascript": ("  const moves =", "return legal[Math.floor(VALUE)];"),
    "c": ("    const char \\*move;", "return json_at(legal, (size_t)VALUE)->text;"),
    "cpp": ("    std::vector<std::string> moves;", "return legal[(size_t)VALUE];"),
    "go": ("\tvar moves ", "if len(legal) > 0 { return legal[int(VALUE)] }"),
    "java": (
        "        List<String> moves =",
        "if (legal.size() > 0) return legal.get((int) VALUE);",
    ),
    "rust": ("    let moves:", "if !legal.is_empty() { return legal[VALUE as usize]; }"),
    "shell": ("  \\(\\$legal - ", "[$legal[VALUE]] as $legal |"),
}
SDK_BOT = """
from tdarena import sdk
sdk.run(lambda turn: turn.legal[turn.params.get("risk", 0)], live_params=True)
"""


def assert_plays_its_params(arena):
    arena(*tune(deals=10, param="risk=1..20"))
    with Run(arena.folder / "run") as run:
        for record in run.records():
            transcript, params = Transcript.unpack(record.transcript), record.outcome.plan.params
            assert transcript.moves == [str(own.get("risk", 0)) for own in params]
            assert [transcript.features[seat] for seat in (0, 1)] == [("live_params",)] * 2
        assert run.count() == 20


@pytest.mark.slow
@pytest.mark.parametrize("language", KITS)
def test_a_kit_has_live_params(arena, language):
    need(*KITS[language][1])
    arena.write("aim.py", GAME)
    arena("new", "archer", "--lang", language)
    main = arena.folder / "archer" / KITS[language][0]
    source = main.read_text()
    shown = re.search(r"for this match:[\s*]+(?:`|\{@code )?(.*0\.5\)?)", source)[1]
    line, statement = EDITS[language]
    statement = statement.replace(
        "VALUE", f"({shown} | floor)" if language == "shell" else f"({shown})"
    )
    main.write_text(re.sub(f"^(?={line})", f"    {statement}\n", source, count=1, flags=re.M))
    assert_plays_its_params(arena)


def test_the_sdk_has_live_params_if_asked(arena):
    arena.write("aim.py", GAME)
    arena.write("archer/bot.py", SDK_BOT)
    assert_plays_its_params(arena)
