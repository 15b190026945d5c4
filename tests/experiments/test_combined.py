"""A run of `tune` as the other commands read it."""

from tdarena import api
from tests.command import script


def test_it_rates_nothing_and_its_steps_have_their_params(arena):
    arena.write("first.py", script())
    game = "--game tiger-dragon --rule target=1 --max-deals 10 --seed 1 --jobs 1 --out run"
    rival = "--against builtin:random"
    said = arena("tune", "first.py:nodes=1", "--param", "skill=1..9", *f"{game} {rival}".split())
    assert "the gain is over the bot without it.\n" in said.stderr
    assert "Either it is too weak or too strong to tell them apart, or the bot" in said.stdout

    why = "since its bot had other params from match to match."
    assert f"of run mean nothing, {why}" in arena("standings", "run", "--format", "json").stderr
    run = api.open_run(arena.folder / "run")
    run.standings()
    assert run.warnings[-1].endswith(why)
    arena("match", "tiger-dragon", "first.py", "builtin:random", "--deals", 1, "--out", "other")
    assert f"run cannot be pooled, {why}" in arena("standings", "other", "run", code=2).stderr

    params = {it.match: it.params for it in run.matches()}
    steps = list(run.steps())
    assert any(step.params for step in steps)
    assert all(step.params == params[step.match][step.seat] for step in steps)
