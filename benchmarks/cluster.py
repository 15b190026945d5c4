"""A local Dask cluster of two workers against two jobs, with bots that think for a millisecond.

python benchmarks/cluster.py [DEALS]
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from rig import compiled, decisions, match, seconds, workplace

LOCAL = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def dask(*words: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "dask", *words, *LOCAL], stderr=subprocess.DEVNULL
    )


def main(deals: int = 250) -> None:
    with workplace():
        bot = f"{compiled('instant')} --think"
        notice = Path("scheduler.json")
        processes = [dask("scheduler", "--port", "0", "--scheduler-file", str(notice))]
        try:
            while not (notice.exists() and notice.read_text().rstrip().endswith("}")):
                time.sleep(0.1)
            address = json.loads(notice.read_text())["address"]
            processes += [
                dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)
            ]
            time.sleep(5)
            places = {"local": ("--jobs", 2), "cluster": ("--cluster", address)}
            rates: dict[str, list[float]] = {name: [] for name in places}
            for _ in range(3):
                for name, options in places.items():
                    took = seconds(*match("tiger-dragon", [bot, bot], deals, *options))
                    rates[name].append(decisions() / took)
        finally:
            for process in processes:
                process.kill()
                process.wait()
    local, cluster = (statistics.median(each) for each in rates.values())
    print(
        f"Decisions a second: {local:,.0f} local, {cluster:,.0f} on Dask ({cluster / local:.0%})."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
