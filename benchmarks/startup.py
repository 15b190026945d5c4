"""What it costs to start: the command, and a built-in bot.

python benchmarks/startup.py
"""

import statistics
import subprocess
import sys
import time

from rig import TDARENA, seconds, workplace

from tdarena.process.launch import python_command

ROUNDS = 11


def greeting() -> float:
    command = python_command("tdarena.builtin.main", "random", "tiger-dragon")
    hello = b'{"type":"hello","id":0,"protocol":1,"game":"tiger-dragon","params":{}}\n'
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as bot:
        assert bot.stdin
        assert bot.stdout
        bot.stdin.write(hello)
        bot.stdout.read(1)
        return time.perf_counter() - began


def main() -> None:
    with workplace():
        starts = {
            "python -c pass": lambda: seconds(sys.executable, "-c", "pass"),
            "python -c 'import click'": lambda: seconds(sys.executable, "-c", "import click"),
            "tdarena --help": lambda: seconds(TDARENA, "--help"),
            "builtin:random, until it answers hello": greeting,
        }
        rounds = [[measure() for measure in starts.values()] for _ in range(ROUNDS)]
        for name, times in zip(starts, zip(*rounds, strict=True), strict=True):
            print(f"{statistics.median(times) * 1000:7.1f} ms  {name}")


if __name__ == "__main__":
    main()
