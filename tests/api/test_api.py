import asyncio
import json
import re
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tdarena import api, formats
from tests.command import script, zoo
from tests.machine import ROOT

BOTS = ["builtin:greedy", "builtin:random"]
QUICK = {"deals": 2, "seed": 1, "jobs": 1}

LADDER = '''
"""The winner stays on: it meets each other bot in turn."""
from tdarena.formats.draws.seating import lineups
from tdarena.formats.planner import Deal, Options, Planner


class LadderOptions(Options, frozen=True):
    laps: int = 1


class Ladder(Planner):
    format = "ladder"
    options_type = LadderOptions

    def __init__(self, field, options, past):
        super().__init__(field, options, past)
        self.holder, *self.queue = field.bots
        self.given = self.seen = 0

    def next(self):
        if self.given > self.seen or self.given == self.options.laps * len(self.queue):
            return None
        self.given += 1
        return Deal(0, self.given, lineups([self.holder, self.queue[0]], self.field.teams, 0))

    def observe(self, played):
        self.seen += 1
        rival = self.queue.pop(0)
        if all(it.places[it.plan.bots.index(rival)] == 1 for it in played.outcomes):
            self.holder, rival = rival, self.holder
        self.queue.append(rival)

    @classmethod
    def count(cls, field, options, drawn):
        return 2 * options.laps * (len(field.bots) - 1)
'''

HOST = """
import logging, os, signal, subprocess, sys, threading
from tdarena import api

def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    root = logging.getLogger()
    hooks = sys.unraisablehook, sys.stdout, sys.stderr, os.getcwd(), dict(os.environ)
    logs = root.level, root.handlers[:], root.manager.disable
    return handlers, signal.set_wakeup_fd(-1), logs, hooks

signal.signal(signal.SIGINT, lambda *_: None)
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
ended = subprocess.Popen(["sh", "-c", "exit 7"], start_new_session=True)
before = state()
try:
    for _ in range(2):
        run = api.match("tiger-dragon", ["built", "builtin:random"], deals=1, jobs=1)
        assert len(list(run.matches())) == 2
    verdict = api.regress("built", "builtin:random", game="tiger-dragon", max_deals=1, jobs=1)
    assert verdict.verdict == "undecided"
    assert (child.poll(), ended.wait()) == (None, 7)
    assert state() == before
    # An orphan of the program's own must not fall to it, as it would to a subreaper.
    orphan = subprocess.check_output("sleep 1 >&- & echo $!", shell=True, text=True).strip()
    assert int(subprocess.check_output(["ps", "-o", "ppid=", "-p", orphan])) != os.getpid()
finally:
    child.kill()
"""


@pytest.fixture(autouse=True)
def here(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    monkeypatch.setenv("TEST_MARK", arena.mark)


def python(arena, code):
    done = subprocess.run([sys.executable, "-c", code], env=arena.env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode(), done.stderr.decode()


def test_a_run_has_the_fields_that_the_commands_print(arena, capfd):
    run = api.match("tiger-dragon", BOTS, rule=["target=3"], out=Path("run"), **QUICK)
    assert capfd.readouterr() == ("", "")
    assert (
        run.standings() == api.open_run("run").standings() == arena.json("standings", "run")["bots"]
    )
    assert [row.name for row in run.standings()] == ["greedy", "random"]
    assert (
        run.standings(anchor="random=0")[1].elo == run.standings(anchor=("greedy", 0))[0].elo == 0
    )
    for lines, format in (run.matches(), "jsonl"), (run.steps(), "steps"):
        assert list(lines) == [json.loads(it) for it in arena.export(format=format).splitlines()]
    assert next(run.matches()).rules.target == 3
    with pytest.raises(AttributeError, match="no field 'ello', only rank, name, elo"):
        _ = run.standings()[0].ello


def test_a_file_is_played_with_its_findings_and_its_warnings(arena):
    arena.write("bot.py", script())
    top = 'game = "tiger"\nexpect.a.max_faults = 0\n[bots]\na = "bot.py"\nb = "bot.py"\n'
    arena.write("cup.toml", top + 'c = "bot.py"')
    assert api.run("cup.toml", dry_run=True, deals=1).matches == 6
    api.run("cup.toml", deals=1, jobs=1)
    arena.write("cup.toml", top)
    run = api.run("cup.toml", deals=1, jobs=1)
    assert run.folder == Path("results/cup")
    assert run.findings == [("pass", "a had 0 faults, with at most 0 allowed.")]
    assert "c has withdrawn, so its matches leave the standings." in run.warnings


@pytest.mark.slow
def test_a_program_keeps_its_child_its_handlers_and_an_empty_output(arena):
    arena.write("built/source.txt", script())
    arena.write("built/bot.toml", 'build = "cp source.txt bot.py"\nrun = "python3 bot.py"')
    assert python(arena, HOST) == ("", "")


@pytest.mark.slow
def test_it_works_from_two_threads_at_once_and_under_a_running_asyncio_loop():
    def play(out):
        return list(api.match("tiger-dragon", BOTS, out=out, **QUICK).matches())

    async def notebook_cell():
        return play("looped")

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(play, ["a", "b"])
    assert len(first) == 4
    assert first == second == asyncio.run(notebook_cell())


@pytest.mark.slow
def test_an_interruption_ends_the_bots_and_reaches_the_caller(arena):
    code = f"""
        import os, signal, threading, time
        from tdarena import api

        def interrupt():
            while not os.path.exists("asked"):
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        try:
            api.match("tiger", [{zoo("escapes_and_hangs")!r}, "builtin:random"], move_ms=60_000)
        except KeyboardInterrupt:
            import psutil
            print(psutil.Process().children(recursive=True))
    """
    assert python(arena, textwrap.dedent(code)) == ("[]\n", "")


def test_progress_is_shown_on_standard_error_when_it_is_asked_for(capfd):
    api.match("tiger", BOTS, out="run", progress=True, **QUICK)
    out, err = capfd.readouterr()
    assert out == ""
    assert err.startswith("tiger: 4 matches of tiger among 2 bots, at 2 seats.\nRun: run\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"deal": 3}, '"deal" is not an option here. Did you mean "deals"?'),
        ({"deals": 0}, "--deals = 0 must be a whole number from 1 up to 1,000,000,000,000."),
        ({"jobs": "2"}, '--jobs = "2" must be a whole number from 1 up to 4,096.'),
        (
            {"isolation": "frsh"},
            '--isolation = "frsh" is not one of the choices. Did you mean "fresh"?',
        ),
        ({"seed": -1}, "--seed must be a whole number from 0, below 2^128."),
        ({"rules": {"arms": 2}}, '--rule arms is not a known key. Did you mean "arm"?'),
        ({"redo": "gredy"}, '--redo: "gredy" is not one of the bots. Did you mean "greedy"?'),
    ],
)
def test_a_wrong_keyword_is_refused_and_leaves_no_folder(options, message):
    with pytest.raises(api.InputError) as refusal:
        api.match("tiger", BOTS, **options)
    assert str(refusal.value) == message
    assert not list(Path().glob("results/*"))


def test_a_format_is_one_file(arena, monkeypatch):
    arena.write("more/ladder.py", LADDER)
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(arena.folder / "more")])
    bots = f"a = '{zoo('exits', 1)}'\nb = 'builtin:greedy'\nc = '{zoo('exits', 2)}'"
    arena.write("cup.toml", f'game = "tiger"\nformat = "ladder"\nlaps = 2\n[bots]\n{bots}')
    for _ in ("play", "resume"):
        run = api.run("cup.toml", jobs=1)
        assert ["".join(sorted(it.bots)) for it in run.matches()][::2] == ["ab", "bc", "ab", "bc"]
    assert run.standings()[0].name == "b"
    arena.write("cup.toml", arena.read("cup.toml").replace("laps = 2", "laps = 3"))
    with pytest.raises(api.InputError, match="laps was 2 and is now 3"):
        api.run("cup.toml")


@pytest.mark.slow
def test_the_manual_puts_the_standings_in_a_data_frame(arena):
    page = (ROOT / "docs/reference/python.md").read_text()
    shown, said = python(arena, re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    assert re.fullmatch(
        r" +name +elo +low +high\n0 +greedy .*\n1 +random .*\nMatch \d+ had \d+ moves.\nfail -.*\n",
        shown,
    )
    assert said == ""
    assert [name for name in api.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_importing_it_loads_no_heavy_library():
    heavy = {"numpy", "jinja2", "rich", "dask"}
    code = f"import sys; from tdarena.api import match; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
