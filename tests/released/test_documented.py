"""What the docs of commit 151910b show is still there. No other name is promised."""

import importlib
import inspect
import re
from operator import attrgetter
from pathlib import Path

import pytest

from tdarena import api, games
from tests.command import script


def paragraphs(name):
    """Those of a list beside this file, less the comment at its top."""
    return Path(__file__).with_name(name).read_text().split("\n\n")[1:]


COMMANDS = {
    " ".join(it for it in words if it[0] != "-"): [it for it in words if it[0] == "-"]
    for words in map(str.split, paragraphs("commands.txt"))
}
MODULES = dict(it.split("\n", 1) for it in paragraphs("python.txt"))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_its_flags_and_choices(arena, command):
    words = command.split()[1:]
    flags = {it.partition("=")[0]: it.partition("=")[1:] for it in COMMANDS[command]}
    # An unknown flag is refused even beside --help, but values are not looked at.
    given = [word for flag, (has_value, _) in flags.items() for word in (flag, *has_value)]
    for ask in ("--help", "-h"):
        assert arena(*words, ask, *given).stdout.startswith("Usage: ")
    for flag, (_, choices) in flags.items():
        if choices:
            offered = re.findall(r"[\w-]+", arena.refusal(*words, flag, "?").partition("?")[2])
            assert set(choices.split("|")) <= set(offered), flag


@pytest.mark.parametrize("module", MODULES)
def test_a_module_has_its_names_and_they_take_the_same_calls(module):
    for name, call in re.findall(r"([\w.]+)(\(.*\))?", MODULES[module]):
        value = attrgetter(name)(importlib.import_module(module))
        if call:
            fullest = re.findall(r"\w+=?", call)
            shortest = re.findall(r"\w+=?", re.sub(r"\[.*?\]", "", call))
            for arguments in (fullest, shortest):
                by_place = [it for it in arguments if not it.endswith("=")]
                by_keyword = {it[:-1]: name for it in arguments if it.endswith("=")}
                inspect.signature(value).bind(*by_place, **by_keyword)


def test_a_game_keeps_its_arguments_and_the_errors_keep_their_kinds():
    class Idle(games.Game[games.Rules, games.View]):
        name, view_type = "idle", games.View
        to_move = legal = play = view = result = None

    game = Idle(rules := games.Rules(), 2, 7)
    assert (game.rules, game.players, game.seed) == (rules, 2, 7)
    assert issubclass(games.IllegalMove, ValueError)
    for error in (api.InputError, api.MachineError, api.GameError):
        assert issubclass(error, api.ArenaError)


@pytest.mark.slow
def test_the_functions_take_their_keywords_and_their_results_have_their_members(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    monkeypatch.setenv("PATH", arena.env["PATH"])
    arena.write("mine/bot.py", script())
    game, bots = "tiger-dragon", ["mine", "builtin:random"]
    terms = {"rules": {"target": 1}, "seed": 1, "move_ms": 5000, "no_pin": True, "jobs": 1}

    api.match(game, bots, deals=2, out="run", **terms)
    run = api.match(game, bots, deals=2, out="run", redo=["mine"], progress=True, **terms)
    assert (Path(run.folder).name, run.findings) == ("run", [])
    assert isinstance(run.warnings, list)
    api.amend("run", 1, replay=True, reason="A stall")
    amended = api.amend("run", 3, void=True, reason="A leak")
    assert [it.kind for it in amended.amendments()] == ["replay", "void"]

    verified = api.verify("run")
    assert (verified.verified, verified.matches, verified.seed) == (True, 2, 1)
    assert not verified.discrepancies
    assert verified.seed_hash
    assert not verified.warnings
    report = api.report("run", out="site", private="feedback", replays=1)
    assert report.page.is_file()
    assert report.folders["mine"].is_dir()
    assert isinstance(report.warnings, list)

    step = next(it for it in run.steps() if it.source == "chosen")
    position = api.position("run", step.match, move=1)
    arena.write("positions/first.toml", position)
    heard = []
    (row,) = api.check_positions("mine", "positions", on_result=heard.append)
    assert (heard, row.passed) == ([row], True)
    assert all(hasattr(row, it) for it in ("path", "move", "detail", "seconds"))

    arena.write(
        "cup.toml",
        f"""\
        game = "{game}"
        deals = 1
        rules.target = 1
        bots = {{ mine = "mine", random = "builtin:random" }}
        expect.mine.max_faults = 0
        """,
    )
    found = api.run("cup.toml", dry_run=True)
    assert (sorted(found.ready), found.unplayable, found.matches) == (["mine", "random"], [], 2)
    (finding,) = api.run("cup.toml", jobs=1).findings
    assert finding.verdict
    assert "mine" in finding.sentence
    check = api.check("mine", for_="cup.toml")
    assert check.passed
    assert all(hasattr(check, it) for it in ("warnings", "advice"))
    assert all(hasattr(check.rows[0], it) for it in ("game", "grade", "title", "detail"))

    tested = api.regress(*bots, game=game, rule=["target=1"], max_deals=2, seed=1, jobs=1)
    assert (tested.verdict, tested.deals) == ("undecided", 2)
    tuned = api.tune("mine", game=game, param={"wait": (-3.0, 3.0)}, max_deals=20, **terms)
    assert list(tuned.params) == ["wait"]
