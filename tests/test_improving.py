"""docs/guides/improving.md, run as it is printed."""

import json
import re
import shutil

import pytest

from tests.machine import ROOT, need
from tests.test_docs import blocks, shell


@pytest.mark.slow
def test_a_bot_goes_through_the_whole_loop(arena):
    need("git")
    shutil.copytree(ROOT / "docs/examples", arena.folder / "docs/examples")
    for role in ("AUTHOR", "COMMITTER"):
        arena.env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    commands = "".join(blocks("docs/guides/improving.md", "sh"))
    # The person at `play` makes one move, and leaves.
    shown = shell(arena, f"echo 1 | {{\n{commands}}}")
    told = [
        "A gain: ",
        "PASS: mybot is stronger than mybot@HEAD: ",
        "PASS: mybot is stronger than mybot@HEAD~1, by how each did against greedy: ",
        "FAIL: mybot is weaker than mybot@good: ",
        "The cause lies among 3 commits. To find which:\n  tdarena bisect mybot ",
        " (Be more patient) lost the strength",
        'It played "pass", which is to be avoided. Its note was "worth ',
        "1 passed, 0 failed.",
        "tdarena replay results/by-hand 1",
        "moves of mybot, in 5 matches.",
        "mybot played 20 matches against itself.",
    ]
    assert re.search(".*".join(map(re.escape, told)), shown, re.DOTALL), shown
    assert 'failures="0" errors="0" tests="1"' in arena.read("positions.xml")
    assert (
        "In the match, you played " in arena("position", "results/by-hand", 1, "--move", 1).stdout
    )
    steps = [json.loads(line) for line in arena.read("steps.jsonl").splitlines()]
    assert {step["match"] for step in steps} == set(range(1, 21))
    assert all(step["note"].startswith("worth ") for step in steps if step["source"] == "chosen")
