"""A hand-in that a command names as a run's version is still a stranger's."""

import pytest

from tests.command import script
from tests.machine import need_sandbox

pytestmark = pytest.mark.slow

GAME = ("--game", "tiger-dragon")
ADA, RIVAL = "contest::ada", "builtin:random"


@pytest.fixture
def mark(arena):
    """The file that the entry makes as it starts, if it can."""
    need_sandbox()
    mark = arena.folder / "escaped"
    escapes = f"try: open({str(mark)!r}, 'w')\nexcept OSError: pass\n"
    for name in ("ada", "bob"):
        arena.write(f"in/{name}.py", script(before=f"# {name}\n{escapes}"))
    arena.write("contest.toml", 'game = "tiger-dragon"\ndeals = 1\nsubmissions = "in"')
    arena("run", "contest.toml", "--out", "contest", "--jobs", 1)
    return mark


@pytest.mark.parametrize(
    "words",
    [
        ("match", "tiger-dragon", ADA, "contest::bob", "--deals", 1, "--jobs", 1),
        ("regress", RIVAL, RIVAL, *GAME, "--against", ADA, "--max-deals", 1, "--jobs", 1),
        ("check", ADA, *GAME),
        ("play", "tiger-dragon", ADA),
    ],
    ids=lambda words: words[0],
)
def test_it_is_confined_unless_isolation_says_otherwise(arena, mark, words):
    moves = "1\n" * 500
    assert arena(*words, code=None, input=moves).returncode in (0, 3)
    assert not mark.exists()
    arena(*words, "--isolation", "reuse", code=None, input=moves)
    assert mark.exists()
