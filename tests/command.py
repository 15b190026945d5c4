"""Running the command in a folder of its own, as a user would."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import textwrap
import threading
import time
import uuid

import psutil

from tdarena import api
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tests.fork_server import READ_AT_START
from tests.in_process import run_in_process
from tests.machine import ROOT

_SECONDS = 240
ZOO = ROOT / "tests" / "bots" / "zoo.py"
JQ_BOT = "jq -c --unbuffered 'select(.id != null) | {id, move: .legal[0]}'"
#: A whole bot, for tests that need one in a file. `MOVE` is a Python expression.
SCRIPT = """\
import json, random, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        dice = random.Random(message["seed"])
    if "id" in message:
        legal, view = message.get("legal"), message.get("view")
        print(json.dumps({"id": message["id"], "move": legal and MOVE}), flush=True)
"""


def script(move="legal[0]", before=""):
    return textwrap.dedent(before) + SCRIPT.replace("MOVE", move)


def zoo(behaviour, *arguments):
    """The command line of a bot of the zoo."""
    return shlex.join([sys.executable, "-S", str(ZOO), behaviour, *map(str, arguments)])


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


class Arena:
    def __init__(self, folder):
        self.folder = folder
        # Every descendant inherits the mark, which is how survivors are told from other processes.
        self.mark = uuid.uuid4().hex
        self.env = {**os.environ, "TEST_MARK": self.mark}

    def start(self, *words, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [sys.executable, "-m", "tdarena", *map(str, words)],
            **{"cwd": self.folder, "env": self.env, "encoding": "utf-8", **pipes, **options},
        )

    def __call__(self, *words, code=0, input="", process=False, **options):
        """Run a command to its end: in this process, unless it needs one or `process` asks."""
        words = list(map(str, words))
        if process or self._needs_process(words, options):
            done = self._run_process(words, input, options)
        else:
            done = run_in_process(words, options.get("cwd", self.folder), self.env, input, _SECONDS)
        assert code in (None, done.returncode), (
            f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        )
        assert "a bug in tdarena" not in done.stderr.lower(), done.stderr
        return done

    def _needs_process(self, words, options):
        changed = {key for key, _ in self.env.items() ^ os.environ.items()}
        return (
            options.keys() - {"cwd"}
            or any(key.startswith(READ_AT_START) for key in changed)
            or "--cluster" in words  # Dask leaves threads and settings behind
            or threading.current_thread() is not threading.main_thread()
        )

    def _run_process(self, words, input, options):
        with self.start(*words, **options) as process:
            try:
                out, err = process.communicate(input, timeout=_SECONDS)
            finally:
                process.kill()
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def refusal(self, *words, code=2, **options):
        """The message of a command that must fail cleanly."""
        done = self(*words, code=code, **options)
        assert "Traceback" not in done.stderr
        assert not done.stdout
        return done.stderr

    def match(self, *words, game="tiger-dragon", deals=1, jobs=1, out="run", **options):
        fixed = ["--deals", deals, "--seed", 1, "--jobs", jobs, "--out", out]
        return self("match", game, *fixed, *words, **options)

    def write(self, name, text, executable=False):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).encode())
        if executable:
            path.chmod(0o755)
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def json(self, *words, **options):
        return strict_json(self(*words, "--format", "json", **options).stdout)

    def standings(self, run="run"):
        return {row["name"]: row for row in self.json("standings", run)["bots"]}

    def export(self, run="run", format="jsonl"):
        return self("export", run, "--format", format).stdout

    def matches(self, run="run"):
        """The lines of the jsonl export, without the cost of another command."""
        return list(map(strict_json, api.export(self.folder / run, format="jsonl")))

    def faults(self, run="run"):
        """(bot, kind) of every fault."""
        played = self.matches(run)
        return [
            (it["bots"][fault["seat"]], fault["kind"]) for it in played for fault in it["faults"]
        ]

    def stored(self, run="run"):
        """How many matches a run holds, which may be under way."""
        with contextlib.suppress(InputError), Run(self.folder / run) as opened:
            return opened.count()
        return 0

    def processes(self):
        """The living processes that this arena's commands started."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("TEST_MARK") == self.mark:
                    found.append(process)
        return found

    def fork_servers(self):
        found = []
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                is_forked = "pools.worker" in " ".join(process.parent().cmdline())
                if "pools.worker" in " ".join(process.cmdline()) and not is_forked:
                    found.append(process)
        return found

    def workers(self):
        """The supervisor of each."""
        found = []
        for server in self.fork_servers():
            with contextlib.suppress(psutil.Error):
                found += [it for it in server.children() if it.status() != psutil.STATUS_ZOMBIE]
        return found
