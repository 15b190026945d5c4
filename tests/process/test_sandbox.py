import json
import os
import socket
import subprocess
import sys

import pytest

from tests.command import script, zoo
from tests.machine import need_sandbox

#: Tries each thing in `params` as it loads, and logs which of them worked.
PROBE = """
import glob, json, os, socket, sys, threading, time

def read(path): open(path, "rb").read(1)[0]
def write(path): open(path, "w").write("x")
def connect(port): socket.create_connection(("127.0.0.1", port), 2)
def fill(path): open(path, "wb").write(b"x" * (100 << 20))
def threads(count): [threading.Thread(target=time.sleep, args=[0.3]).start() for _ in range(count)]
def find(word):
    paths = glob.glob("/proc/[0-9]*/cmdline") + glob.glob("/proc/[0-9]*/environ")
    readable = [path for path in paths if os.access(path, os.R_OK)]
    seen = b""
    for path in readable:
        try: seen += open(path, "rb").read()
        except OSError: pass
    assert word.encode() in seen

for name, (action, argument) in json.load(open("tries.json")).items():
    try:
        globals()[action](argument)
        print("could", name, file=sys.stderr)
    except Exception:
        print("failed to", name, file=sys.stderr)
"""


@pytest.fixture(autouse=True)
def sandbox():
    need_sandbox()


def cup(arena, bots, more=""):
    lines = "\n".join(f"{name} = {json.dumps(spec)}" for name, spec in bots.items())
    top = 'game = "tiger-dragon"\ndeals = 1\nseed = 5\nisolation = "sandbox"'
    arena.write("cup.toml", f"{top}\n{more}\n[bots]\n{lines}")


def could(arena, bot="probe"):
    lines = arena.read(f"run/logs/{bot}/log.txt").splitlines()
    return {line.removeprefix("could ") for line in lines if line.startswith("could ")}


@pytest.mark.parametrize("isolation", ["fresh", "sandbox", "sandbox-reuse"])
def test_what_a_bot_can_reach(arena, isolation):
    """Unconfined, every try works: so it is the sandbox that stops them."""
    rival = arena.write("rival/rival_bot.py", script())
    arena.write("probe/bot.py", PROBE + script())
    scratch = "/tmp" if isolation != "fresh" else str(arena.folder)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        tries = {
            "read a rival": ["read", str(rival)],
            "read the tournament": ["read", str(arena.folder / "cup.toml")],
            "read the store": ["read", str(arena.folder / "run/run.sqlite")],
            "connect": ["connect", listener.getsockname()[1]],
            "write its folder": ["write", "note.txt"],
            "write outside": ["write", str(arena.folder / "escaped.txt")],
            "remember": ["read", f"{scratch}/memory"],
            "use its scratch": ["write", f"{scratch}/memory"],
            "fill its scratch": ["fill", f"{scratch}/ballast"],
            "start many threads": ["threads", 300],
            "see a rival's process": ["find", "rival_bot"],
            "see our environment": ["find", arena.mark],
        }
        arena.write("probe/tries.json", json.dumps(tries))
        # Even a folder that is offered to the bots does not show them each other or the run.
        cup(arena, {"probe": "probe", "rival": "rival"}, '[sandbox]\nread = ["."]')
        arena.folder.chmod(0o755)
        arena("run", "cup.toml", "--out", "run", "--jobs", 1, "--isolation", isolation)
    assert arena.faults() == []
    assert could(arena) == ({"use its scratch"} if isolation != "fresh" else set(tries))


def test_a_folder_that_holds_rivals_is_copied_without_them(arena):
    arena.write("rival.py", script())
    arena.write("bot.py", PROBE + script())
    names = ("bot.py", "rival.py", "cup.toml", "run/run.sqlite")
    arena.write("tries.json", json.dumps({name: ["read", name] for name in names}))
    cup(arena, {"rival": "rival.py"}, "")
    arena.write(
        "cup.toml", arena.read("cup.toml") + '\nprobe = { dir = ".", run = "python3 bot.py" }'
    )
    arena("run", "cup.toml", "--out", "run")
    assert (could(arena), arena.faults()) == ({"bot.py"}, [])


@pytest.mark.slow
def test_a_library_offered_by_the_organiser_can_be_imported(arena):
    venv = arena.folder / "course-venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "course.py").write_text("PICK = 0")
    arena.write("student.py", script("legal[course.PICK]", before="import course\n"))
    bots = {"student": "student.py", "random": "builtin:random"}
    cup(arena, bots)
    assert "No module named 'course'" in arena("run", "cup.toml", "--out", "without").stdout
    cup(arena, bots, '[sandbox]\nread = ["course-venv"]')
    arena("run", "cup.toml", "--out", "run")
    assert arena.faults() == []


@pytest.mark.parametrize("network", [False, True])
@pytest.mark.slow
def test_a_build_is_confined_but_writes_its_own_folder(arena, network):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        tries = {
            "write its folder": ["write", "made.txt"],
            "read the tournament": ["read", str(arena.folder / "cup.toml")],
            "connect": ["connect", listener.getsockname()[1]],
        }
        arena.write("built/tries.json", json.dumps(tries))
        arena.write("built/make.py", PROBE)
        arena.write("built/bot.py", script(before="open('made.txt')\n"))
        arena.write("built/bot.toml", 'build = "python3 make.py"\nrun = "python3 bot.py"')
        more = f"[sandbox]\nbuild_network = {json.dumps(network)}"
        cup(arena, {"built": "built", "random": "builtin:random"}, more)
        arena("run", "cup.toml", "--out", "run")
    said = arena.read("run/logs/built/build.txt")
    assert "could write its folder" in said
    assert "failed to read the tournament" in said
    assert ("could connect" in said) == network
    assert arena.faults() == []


@pytest.mark.parametrize("isolation", ["sandbox", "sandbox-reuse"])
def test_a_bot_is_suspended_while_it_is_not_asked(arena, isolation):
    spin = "import os\nif not os.fork():\n    while True: pass\n"
    arena.write("spinner.py", script(before=spin))
    arena.write("sleeper.py", script("(time.sleep(0.05) or legal[0])", before="import time\n"))
    arena.match("spinner.py", "sleeper.py", "--isolation", isolation, "--rule", "target=1")
    rows = arena.standings()
    asleep_s = rows["sleeper"]["move_ms"] / 1000 * 20
    assert rows["spinner"]["cpu_s"] < asleep_s / 2


@pytest.mark.parametrize("isolation", ["sandbox", "sandbox-reuse"])
@pytest.mark.slow
def test_the_sandbox_limits_memory_by_default(arena, isolation):
    arena.write("hog.py", script("(b'x' * (1200 << 20), time.sleep(60))", before="import time\n"))
    arena.match("hog.py", "builtin:random", "--isolation", isolation, "--move-ms", 30_000)
    assert arena.faults() == [("hog", "memory")] * 2


def test_a_bare_command_line_needs_a_folder(arena):
    said = arena.refusal("match", "tiger", zoo("first"), "builtin:random", "--isolation", "sandbox")
    assert 'dir = "…"' in said


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1"])
def test_with_no_sandbox_nothing_runs_unconfined(arena, bwrap):
    arena.write("bot.py", script(before="open('ran.txt', 'w')\n"))
    if bwrap:
        arena.write("bin/bwrap", bwrap, executable=True)
    arena.env["PATH"] = f"{arena.folder / 'bin'}:{os.path.dirname(sys.executable)}"
    words = ("match", "tiger", "bot.py", "builtin:random", "--isolation", "sandbox")
    assert "sandbox is unavailable" in arena.refusal(*words, code=4)
    assert not (arena.folder / "ran.txt").exists()
