"""The benchmark of kills, with fewer of them."""

import subprocess
import sys

import pytest

from tests.machine import ROOT, need, need_sandbox


@pytest.mark.slow
def test_every_receipt_is_honoured_through_kills_of_the_server_and_its_runner():
    need_sandbox()
    need("jq")
    command = [sys.executable, "server_kills.py", "--kills", "2", "--entrants", "1"]
    done = subprocess.run(command, cwd=ROOT / "benchmarks", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
