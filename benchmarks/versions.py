"""What a bot with large weights costs: on the disk at ten commits, and at each run's start."""

import os
import resource
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from rig import ROOT, match, output, workplace

MB = 200
COMMITS = 10
REPEATS = 3


def commit(repository: str, number: int) -> None:
    with Path(repository, "bot.py").open("a") as source:
        source.write(f"# {number}\n")
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    for words in (("add", "-A"), (*identity, "commit", "-m", str(number))):
        output("git", "-C", repository, "-c", "core.compression=0", *words)


def cost(spec: str, out: str) -> tuple[float, float]:
    """The wall and the CPU seconds of a run of one deal."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output(*match("tiger-dragon", [spec, "builtin:random"], 1, "--jobs", 1, out=out))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - began, cpu


def main() -> None:
    with workplace() as folder:
        os.environ["TDARENA_CACHE"] = str(folder / "cache")
        for name, size in (("light", 1), ("heavy", MB << 20)):
            shutil.copytree(ROOT / "bots/kits/python", name)
            Path(name, "weights.bin").write_bytes(os.urandom(size))
            output("git", "init", name)
        added: dict[str, list[tuple[float, float]]] = {"@HEAD": [], "": []}
        for number in range(COMMITS):
            for name in ("light", "heavy"):
                commit(name, number)
            for ref in added if number <= REPEATS else ("@HEAD",):
                wall, cpu = cost(f"heavy{ref}", f"results/{number}{ref}")
                if 0 < number <= REPEATS:
                    light_wall, light_cpu = cost(f"light{ref}", "light-run")
                    added[ref].append((wall - light_wall, cpu - light_cpu))
        used = subprocess.check_output(["du", "-smc", "cache", "results"], text=True).split()[-2]
        print(f"{MB} MB of weights at {COMMITS} commits: the cache and all runs take {used} MB.")
        for ref, title in (("@HEAD", "at a new commit"), ("", "in the working tree")):
            wall, cpu = (statistics.median(each) for each in zip(*added[ref], strict=True))
            print(f"Unchanged weights {title} add {wall:.2f} s to a run ({cpu:.2f} s of CPU).")


if __name__ == "__main__":
    main()
