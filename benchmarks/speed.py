"""Decisions a second through the real command, beside the floor and other referees.

    python benchmarks/speed.py [--rounds 3] [--no-peers] [--fastchess PATH]

Each round measures every row once, so that a slow spell of the machine falls on all alike.
"""

import argparse
import importlib.util
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from beside_fastchess import CHESS, compare, instant_engine
from rig import PROGRAMS, ROOT, TDARENA, compiled, decisions, match, output, seconds, workplace
from tabulate import tabulate

from tdarena.process.cores import usable_cores

#: For each job: enough for start-up and the closing standings to be a small part of a run.
DEALS = {"tiger-dragon": 4000, "tiger": 10_000, "pai-sho": 60}
CHESS_DEALS = 1000
PEER_SECONDS = 1.5
PEERS = ROOT / ".venv-peers"
FLOOR, TRIO, KAGGLE = "C ping-pong (the floor)", "plain trio loop", "kaggle-environments, connectx"
UCI = "tdarena, chess by UCI, --jobs 1"


def ours(game: str, bot: str, jobs: int) -> float:
    deals = CHESS_DEALS if game == CHESS else DEALS[game]
    took = seconds(*match(game, [bot, bot], deals * jobs, "--jobs", jobs))
    return decisions() / took


def printed(*command: object) -> float:
    return float(output(*command).split()[-1])


def request_bytes(bot: str) -> int:
    output(*match("tiger-dragon", [bot, bot], 5))
    wires = (output(TDARENA, "replay", "run", n, "--seat", 0, "--wire") for n in range(1, 11))
    lines = [line for wire in wires for line in wire.splitlines(True) if '"act"' in line]
    return round(statistics.mean(map(len, lines)))


def install_peers() -> bool:
    """In an environment of their own. connectx needs few of its package's many dependencies."""
    pip = [PEERS / "bin/python", "-m", "pip", "install", "--quiet", "--no-warn-conflicts"]
    steps = [
        [sys.executable, "-m", "venv", PEERS],
        [*pip, "chess", "jsonschema", "numpy", "pydantic", "requests"],
        [*pip, "--no-deps", "kaggle-environments"],
        ["touch", PEERS / "ready"],
    ]
    return (PEERS / "ready").exists() or not any(subprocess.run(it).returncode for it in steps)


def contestants(engine: list[str] | None, with_peers: bool) -> dict[str, Callable[[], float]]:
    bot = compiled("instant")
    size = request_bytes(bot)
    print(f"A request is {size} bytes on average.")
    rows = {FLOOR: partial(printed, compiled("pingpong"), size, PEER_SECONDS)}
    for game in DEALS:
        for jobs in sorted({1, usable_cores()}):
            rows[f"tdarena, {game}, --jobs {jobs}"] = partial(ours, game, bot, jobs)
    if engine:
        rows[UCI] = partial(ours, CHESS, f"uci:{' '.join(engine)}", 1)
    else:
        print("OpenSpiel is not installed, so chess is left out.")
    rows[TRIO] = partial(printed, sys.executable, PROGRAMS / "plain_trio.py", bot, PEER_SECONDS)
    if with_peers and install_peers():
        peer = (PEERS / "bin/python", PROGRAMS / "peers.py")
        rows[KAGGLE] = partial(printed, *peer, "kaggle", PEER_SECONDS)
        rows["python-chess, UCI"] = partial(
            printed, *peer, "chess", PEER_SECONDS, compiled("knights")
        )
    elif with_peers:
        print("The peers could not be installed, and are left out.")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--fastchess", type=lambda path: Path(path).absolute())
    arguments = parser.parse_args()
    with workplace():
        engine = instant_engine() if importlib.util.find_spec("pyspiel") else None
        if engine and arguments.fastchess:
            compare(arguments.fastchess, engine, arguments.rounds)
        rows = contestants(engine, not arguments.no_peers)
        rates: dict[str, list[float]] = {name: [] for name in rows}
        for number in range(1, arguments.rounds + 1):
            print(f"Round {number} of {arguments.rounds}", file=sys.stderr, flush=True)
            for name, measure in rows.items():
                rates[name].append(measure())
    median = {name: statistics.median(each) for name, each in rates.items()}
    table = [
        (name, rate, min(rates[name]), max(rates[name]), 1e6 / rate)
        for name, rate in median.items()
    ]
    headers = ["", "Decisions a second", "Least", "Most", "µs each"]
    print(tabulate(table, headers, floatfmt=["", ",.0f", ",.0f", ",.0f", ",.1f"]), end="\n\n")
    one, every = (f"tdarena, tiger-dragon, --jobs {jobs}" for jobs in (1, usable_cores()))
    for top, bottom in ((one, FLOOR), (UCI, FLOOR), (one, TRIO), (one, KAGGLE), (every, one)):
        if top in median and bottom in median:
            print(f"{median[top] / median[bottom]:6.2f}  {top} over {bottom}")


if __name__ == "__main__":
    main()
