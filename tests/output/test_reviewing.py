"""`review`."""

import shutil
import sys

from tests.machine import ROOT


def test_review(tdarena):
    arena = tdarena.arena
    for name in ("nim.py", "nim_bot.py"):
        shutil.copy(ROOT / "tests/review" / name, arena.folder)
    for way in ("greedy", "perfect", "evals", "own-eval", "blind", "crash", "fragile"):
        source = f"#!/bin/sh\nexec {sys.executable} -S {arena.folder}/nim_bot.py {way}\n"
        arena.write(f"{way}.sh", source, executable=True)
    terms = "--deals", 25, "--opening", 2, "--seed", 1, "--move-ms", 30_000, "-j", 1
    arena("match", "nim.py:Nim", "greedy.sh", "perfect.sh", *terms, "--out", "run")
    arena(
        "match",
        "nim.py:SecretNim",
        "greedy.sh",
        "perfect.sh",
        *terms,
        "--opening",
        0,
        "--out",
        "bare",
    )
    tdarena("review run --bot greedy --by evals.sh --moves 2 --matches 40 --save kept -j 1")
    tdarena("review run --bot greedy --by evals.sh --moves 1 --format json -j 1")
    tdarena("review run --bot perfect --by evals.sh -j 1")
    tdarena("review run --bot gredy")
    tdarena("review run --bot greedy --save nim.py")
    tdarena("review run --bot greedy --by perfect.sh -j 1")
    tdarena("review run --bot greedy --by crash.sh -j 1")
    tdarena("review bare --bot greedy")
    tdarena("review bare --bot greedy --by own-eval.sh -j 1")
    tdarena("review bare --bot greedy --by blind.sh -j 1")
    tdarena("review bare --bot perfect --by fragile.sh -j 1")
