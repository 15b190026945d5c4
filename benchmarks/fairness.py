"""False and true timeouts at a 20 ms limit, beside four busy processes for each core.

python benchmarks/fairness.py [--moves 5000]
"""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from rig import ROOT, match, output, workplace

from tdarena.process.cores import usable_cores
from tdarena.store.run import Run

LIMIT_MS = 20
#: It notes how long each move took it by the wall, which is the least a wall clock would charge.
HONEST = """
import json, sys, time
walls = open("walls.txt", "a", buffering=1)
for line in sys.stdin:
    message, began = json.loads(line), time.monotonic()
    if message["type"] == "act":
        until = time.thread_time() + 0.010
        while time.thread_time() < until:
            pass
        print(time.monotonic() - began, file=walls)
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": message.get("legal", [0])[0]}), flush=True)
"""


def play(bot: str, deals: int) -> tuple[int, int]:
    """The answers that counted, and the timeouts."""
    output(*match("tiger-dragon", [bot, bot], deals, "--move-ms", LIMIT_MS, "--rule", "target=1"))
    with Run(Path("run")) as run:
        outcomes = list(run.outcomes())
    faults = [fault for outcome in outcomes for fault in outcome.faults]
    assert all(fault.kind == "timeout" and fault.move > 0 for fault in faults)
    return sum(effort.asked for outcome in outcomes for effort in outcome.efforts), len(faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moves", type=int, default=5000)
    moves = parser.parse_args().moves
    # In sessions of their own, or the scheduler's autogroups would shield the bots from them.
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10000))"
    busy = [
        subprocess.Popen([sys.executable, "-c", spin], start_new_session=True)
        for _ in range(4 * usable_cores())
    ]
    try:
        with workplace():
            Path("honest.py").write_text(HONEST)
            answers, timeouts = play(shlex.join([sys.executable, "honest.py"]), moves // 45)
            late = sum(
                float(wall) > LIMIT_MS / 1000 for wall in Path("walls.txt").read_text().split()
            )
            print(
                f"10 ms of CPU: {timeouts} timeouts in {answers + timeouts:,} moves; "
                f"a wall clock would give at least {late:,}"
            )
            for behaviour in ("thinks", "thinks_in_threads", "sleeps"):
                zoo = [sys.executable, "-S", str(ROOT / "tests/bots/zoo.py"), behaviour, "40"]
                answers, timeouts = play(shlex.join(zoo), 100)
                print(f"40 ms, {behaviour}: {timeouts} timeouts in {answers + timeouts} moves")
    finally:
        for process in busy:
            process.kill()
            process.wait()


if __name__ == "__main__":
    main()
