"""Whether time, memory, open files and logs keep in step as a run grows.

python benchmarks/scale.py [MATCHES]
"""

import contextlib
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
from rig import compiled, match, workplace

from tdarena.store.run import Run
from tdarena.support.errors import InputError


def watch(command: list[str], matches: int) -> float:
    """Gives the runner's CPU seconds until play ended."""
    began = time.perf_counter()
    runner = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    playing, peak, files, worker_peak, runner_cpu = [], 0, 0, 0, 0.0
    while runner.poll() is None:
        with contextlib.suppress(psutil.Error):
            resident = runner.memory_info().rss
            peak = max(peak, resident)
            for worker in (it for supervisor in runner.children() for it in supervisor.children()):
                playing.append(resident)
                worker_peak = max(worker_peak, worker.memory_info().rss)
                files = max(files, runner.num_fds() + worker.num_fds())
                runner_cpu = sum(runner.cpu_times()[:2])
        time.sleep(0.05)
    assert runner.returncode == 0
    logs = sum(path.stat().st_size for path in Path("run/logs").rglob("*.*"))
    print(
        f"{matches:>7,} matches: {time.perf_counter() - began:6.1f} s; "
        f"runner {statistics.median(playing[-20:]) / 2**20:.0f} MB as play ends and "
        f"{peak >> 20} MB at most, worker {worker_peak >> 20} MB; {files} open "
        f"files; logs {logs / 2**20:.1f} MiB; {Path('run/run.sqlite').stat().st_size // matches} "
        f"bytes stored a match"
    )
    return runner_cpu


def first_match(command: list[str]) -> float:
    began = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as runner:
        while runner.poll() is None:
            with contextlib.suppress(InputError), Run(Path("run")) as run:
                if run.count():
                    took = time.perf_counter() - began
                    runner.terminate()
                    return took
            time.sleep(0.01)
    raise SystemExit("The run ended with no match.")


def main(most: int = 100_000) -> None:
    with workplace():
        bot = compiled("instant")
        loud = f"loud={bot} --log"
        short, long = (
            watch(match("tiger-dragon", [bot, loud], matches // 2, "--jobs", 1), matches)
            for matches in (most // 10, most)
        )
        each = (long - short) / (most - most // 10)
        print(f"Each match more took {each * 1e6:.0f} µs of the runner's CPU.")
        took = first_match(match("tiger-dragon", [bot, bot], 5_000_000))
        print(f"The first match of ten million is stored after {took:.2f} s.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
