"""What a type checker sees of the API, and that the results are what it sees."""

import inspect
import os
import re
import subprocess
import sys
import textwrap
import zipfile
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, get_args, get_origin

import msgspec
import pytest

from tdarena import api
from tdarena.config.options import LimitOptions
from tdarena.core.settings import Limits
from tests.command import script
from tests.machine import ROOT

#: Each line of a user's script, with a right word in it and a slip for that.
LINES = [
    ('run = api.match("tiger", ["a", "b"], deals=2)', "deals", "deal"),
    ('api.match("tiger", ["a", "b"], move_ms=50)', "move_ms", "moves_ms"),
    ('api.match("tiger", ["a", "b"], jobs=2)', "=2", '="2"'),
    ('api.match("tiger", ["a", "b"], isolation="fresh")', "fresh", "fersh"),
    ("run.standings()[0].elo + 1", "elo", "ello"),
    ("next(run.matches()).faults[0].kind", "kind", "kinds"),
    ("next(run.steps()).legal", "legal", "legals"),
    ("run.amendments()[0].set_aside", "set_aside", "setaside"),
    ('api.run("cup.toml", max_matches=5).folder', "max_matches", "max_match"),
    ('api.run("cup.toml").findings[0].sentence', "findings", "ready"),
    ('api.run("cup.toml", dry_run=True, seed=1).ready', "seed", "sed"),
    ('api.run("cup.toml", dry_run=True).unplayable[0].reason', "unplayable", "findings"),
    ('api.regress("a", "b", game="tiger", max_deals=9)', "max_deals", "max_deal"),
    ('api.regress("a", "b", game="tiger").candidate.commit', "commit", "comit"),
    ('api.bisect("a", "x..y", game="tiger", least_loss=5)', "least_loss", "loss"),
    ('api.bisect("a", "x..y", game="tiger").step.elo', "step", "steps"),
    ('api.tune("a", game="tiger", param={"x": (1, 2)})', "param", "params"),
    ('api.tune("a", game="tiger", param="x=1..2").effects["x"].safe', "safe", "save"),
    ('api.standings(run, "b", anchor=("a", 0))', "anchor", "anker"),
    ("api.standings(run).bots[0].low", "bots", "rows"),
    ("api.verify(run).verified", "verified", "verifed"),
    ('api.check("a", for_="cup.toml")', "for_", "contest"),
    ('api.check("a").rows[0].grade', "grade", "mark"),
    ('api.check_positions("a", "b", junit="c")[0].passed', "passed", "past"),
    ('api.position(run, 1, move=2, avoid="pass")', "avoid", "avoids"),
    ('api.amend(run, 1, void=True, reason="A leak")', "void", "voided"),
    ('api.report(run, private="a").page', "page", "pages"),
    ("api.doctor()[0].state", "state", "status"),
    ('"".join(api.export(run, format="pgn"))', "pgn", "png"),
    ('"".join(api.replay(run, 1, every_move=True))', "every_move", "every"),
    ("api.history().trends[0].points[0].chain", "trends", "trend"),
    ('api.new("a", lang="rust").files', "lang", "language"),
    ("api.open_run(run)", "open_run", "open"),
]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with what the wheel holds."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.mark.slow
def test_the_wheel_says_that_it_is_typed(installed):
    assert (installed / "tdarena" / "py.typed").is_file()


@pytest.mark.slow
def test_mypy_passes_the_right_spelling_and_refuses_each_slip(installed, tmp_path):
    if not os.environ.get("CI"):
        pytest.importorskip("mypy")
    right = [line for line, _, _ in LINES]
    wrong = [line.replace(word, slip) for line, word, slip in LINES]
    for name, lines in (("right.py", right), ("wrong.py", wrong)):
        (tmp_path / name).write_text("\n".join(["from tdarena import api", *lines]))
    # On the path, mypy takes it for an installed package, and so reads it only if it has py.typed.
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "right.py", "wrong.py"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
    )
    refused = set(re.findall(r"^(.*):(\d+): error", done.stdout, re.MULTILINE))
    assert refused == {("wrong.py", str(2 + index)) for index in range(len(LINES))}, done.stdout


def test_every_function_has_named_and_typed_keywords():
    functions = list(filter(inspect.isfunction, (getattr(api, name) for name in api.__all__)))
    assert {api.match, api.export, api.replay, api.history, api.new} <= set(functions)
    for signature in map(inspect.signature, functions):
        assert signature.return_annotation not in (signature.empty, Any)
        for parameter in signature.parameters.values():
            assert parameter.kind != parameter.VAR_KEYWORD
            assert parameter.annotation not in (parameter.empty, Any)


def test_a_type_checker_is_given_the_names_that_a_program_is():
    assert sorted(re.findall(r"import \w+ as (\w+)", inspect.getsource(api))) == sorted(api.__all__)


def test_every_limit_is_an_option():
    assert {field.name for field in fields(LimitOptions)} == {*Limits.__struct_fields__, "tc"}


def check_is_as_declared(value, declared, undeclared=()):
    inner = get_args(declared)
    if type(None) in inner:
        if value is not None:
            check_is_as_declared(value, inner[0])
    elif get_origin(declared) in (list, Sequence, dict):
        for item in value.values() if get_origin(declared) is dict else value:
            check_is_as_declared(item, inner[-1], undeclared)
    elif inspect.isclass(declared) and issubclass(declared, api.Fields):
        assert isinstance(value, declared)
        assert value.keys() - declared._types.keys() <= set(undeclared)
        for name, kind in declared._types.items():
            check_is_as_declared(getattr(value, name), kind, undeclared)
    else:
        msgspec.convert(value, declared)


@pytest.mark.slow
def test_each_result_has_just_the_fields_that_it_declares(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    monkeypatch.setenv("PATH", arena.env["PATH"])
    game, quick = "tiger-dragon", {"rules": {"target": 1}, "seed": 1, "jobs": 1}
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for move in ("legal[-1]", "dice.choice(legal)", "legal[0]"):
        arena.write("mine/bot.py", script(move))
        for words in (["init", "-q"], ["add", "mine"], ["commit", "-qm", move]):
            subprocess.run([*git, *words], check=True)
    arena.write("crash.py", script("exit(1)"))
    cup = f"""
        game = "{game}"
        format = "knockout"
        deals = 1
        rules.target = 1
        bots = {{ mine = "mine", crash = "crash.py", random = "builtin:random" }}
    """
    arena.write("cup.toml", textwrap.dedent(cup))
    run = api.run("cup.toml", seed=1, jobs=1)
    api.amend(run, 1, replay=True, reason="A stall")
    step = next(step for step in run.steps() if step.source == "chosen")
    arena.write("first.toml", api.position(run, step.match, move=1))
    lost = api.regress("builtin:random", "builtin:greedy", game=game, **quick)
    assert lost.swings[0].fork
    results = [
        (api.standings(run, versus=True), api.Standings),
        (run.standings(), list[api.Standing]),
        (run.amendments(), list[api.Amendment]),
        (list(run.matches()), list[api.Match]),
        (list(run.steps()), list[api.Step]),
        (api.verify(run), api.Verification),
        (api.check("crash.py", game=game).rows, list[api.CheckRow]),
        (api.check_positions("mine", "first.toml"), list[api.PositionRow]),
        (api.doctor(), list[api.Diagnosis]),
        (lost, api.Verdict),
        (api.bisect("mine", "HEAD~2..HEAD", game=game, max_deals=20, **quick), api.Bisection),
        (api.tune("mine", game=game, param="x=1..9", max_deals=20, **quick), api.Tuned),
    ]
    for result, declared in results:
        assert result
        check_is_as_declared(result, declared)
    history = api.history()
    assert history.trends[0].points
    stored = {*history.tests[0], *history.tests[0].candidate}  # a stored line has private keys too
    check_is_as_declared(history, api.History, undeclared=stored)
