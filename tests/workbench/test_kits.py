import json
import re

import pytest

from tdarena.layouts.kits import KITS
from tests.machine import need, need_sandbox

LANGUAGES = sorted(KITS)


def make(arena, language):
    need(*KITS[language][1])
    folder = f"my böts/{language}"
    assert "tdarena check" in arena("new", folder, "--lang", language).stdout
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_new_kit_passes_every_check_at_every_game(arena, language):
    shown = arena("check", make(arena, language)).stdout
    assert shown.count("ok    the same play from the same seed") == 3
    assert "0 failures, 0 warnings" in shown


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["reuse", "sandbox", "sandbox-reuse"])
def test_all_kits_play_one_tournament_with_no_fault(arena, isolation):
    if isolation != "reuse":
        need_sandbox()
    bots = "\n".join(f"{it} = {json.dumps(make(arena, it))}" for it in LANGUAGES)
    arena.write("mixed.toml", f'game = "tiger-dragon"\ndeals = 1\n[bots]\n{bots}')
    arena("run", "mixed.toml", "--out", "run", "--isolation", isolation)
    assert {name: row["matches"] for name, row in arena.standings().items()} == dict.fromkeys(
        LANGUAGES, 2 * (len(LANGUAGES) - 1)
    )
    assert arena.faults() == []


@pytest.mark.slow
def test_kits_with_no_bot_toml_are_recognised_and_their_line_for_an_evaluation_works(arena):
    for language in LANGUAGES:
        main = arena.folder / make(arena, language) / KITS[language][0]
        main.with_name("bot.toml").unlink()
        main.write_text(re.sub(r"(send an evaluation.*\n\s*)(//|#) ", r"\1", main.read_text()))
    arena.write(
        "cup.toml", 'game = "tiger"\ndeals = 1\nisolation = "reuse"\nsubmissions = "my böts"'
    )
    arena("run", "cup.toml", "--out", "run")
    assert arena.faults() == []
    steps = map(json.loads, arena.export("run", "steps").splitlines())
    said = {(step["bot"], step["eval"]) for step in steps if step["source"] == "chosen"}
    assert said == {(language, 25) for language in LANGUAGES}


def test_new_never_overwrites(arena):
    arena.write("mine/bot.py", "precious")
    assert "already has bot.py" in arena.refusal("new", "mine", "--lang", "python")
    assert [path.read_text() for path in (arena.folder / "mine").iterdir()] == ["precious"]
