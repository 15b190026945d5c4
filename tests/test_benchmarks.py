"""The simulations behind the manual's tables still run. Their figures need the full size."""

import subprocess
import sys

import pytest

from tests.machine import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("command", "rows"),
    [
        ("formats.py 1200 1", ["round-robin", "swiss", "gauntlet", "knockout"]),
        ("scores.py --fields 1 --deals 5", ["round-robin", "swiss", "gauntlet", "league"]),
        ("league.py --fields 1 --seats 2", ["League: in order", "Round robin: in order"]),
    ],
)
def test_a_simulation_with_its_own_store_prints_its_table(command, rows):
    done = subprocess.run(
        [sys.executable, *command.split()], cwd=ROOT / "benchmarks", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert [row for row in rows if row not in done.stdout] == []
