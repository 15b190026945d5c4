"""151910b's runs of OpenSpiel's games keep their rules, though these are now mended or refused."""

import json
import tarfile

import pytest

from tests.machine import need_openspiel
from tests.released.cases import empty_home
from tests.released.make_openspiel import ARCHIVE, GAMES, command
from tests.released.test_released import _FILTER, as_released

if need_openspiel().__version__ != "2.0.2":
    pytest.skip("The runs were played with OpenSpiel 2.0.2.", allow_module_level=True)

MENDED = (
    "has been mended since this run began, and the run keeps the old rules. "
    "To start afresh, name another folder with --out, or delete {}-short."
)
REFUSED = "is refused in new runs: {}. This run goes on as it began."
REASONS = {
    "go_fish": "a seat is told the cards that its rival draws",
    "coin_game": "it is cooperative: all its players get one score, so none can win",
    "wrapped": "it wraps kuhn_poker, which has secrets and has been checked only by itself",
}


@pytest.fixture
def home():
    with empty_home() as folder:
        with tarfile.open(ARCHIVE) as archive:
            archive.extractall(folder, **_FILTER)
        yield folder


def lines(text):
    return list(map(json.loads, text.splitlines()))


@pytest.mark.parametrize("name", GAMES)
def test_a_stored_run_reads_and_resumes_under_its_own_rules(arena, home, name):
    run = home / f"{name}-short"
    stored = (run / "run.sqlite").read_bytes()
    assert set(arena.standings(run)) == {"random", "dicer"}
    steps = lines((home / f"{name}.steps").read_text())
    assert as_released(lines(arena.export(run, "steps")), steps) == steps
    assert arena("verify", run).stdout.startswith("Verified")
    assert "dicer" in arena("replay", run, 1).stdout
    assert (run / "run.sqlite").read_bytes() == stored

    resumed = arena(*command(name, "long"), "--out", run.name, cwd=home)
    warning = REFUSED.format(REASONS[name]) if name in REASONS else MENDED.format(name)
    assert warning in " ".join(resumed.stderr.split())
    whole = lines((home / f"{name}.jsonl").read_text())
    assert as_released(lines(arena.export(run)), whole) == whole
    assert arena("verify", run).stdout.startswith(f"Verified {len(whole)} matches")


def test_the_stored_go_has_a_draw_that_today_s_rules_forbid(arena, home):
    # With a komi of a half, only a repeated position makes a draw.
    assert [1, 1] in [it["places"] for it in arena.matches(home / "go-short")]
    done = arena("report", home / "go-short", "--out", "site")
    assert "rules" not in done.stderr
    assert (arena.folder / "site/index.html").exists()
    assert arena("verify", "site/results.zip").stdout.startswith("Verified")


def test_a_saved_position_is_played_under_its_own_rules(arena, home):
    arena("check", "builtin:random", "--positions", home / "go.toml")
