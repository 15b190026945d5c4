from types import SimpleNamespace

import pytest

from tests.command import Arena, wait_until
from tests.server.serving import BROKEN, Server, saying
from tests.site.conftest import browser  # noqa: F401

LIMITS = "uploads_per_day = 6\nspars_per_hour = 3\nupload_mb = 1\nteam_size = 2"
#: What each writes to its own log, for no other entrant to see.
ADAS_WORD, BOBS_WORD = "ada-private-word", "bob-private-word"


@pytest.fixture(scope="package")
def cup(tmp_path_factory):
    """One server for many tests. They may add entrants, but leave ada and bob as they are."""
    arena = Arena(tmp_path_factory.mktemp("private place"))
    with Server(arena, server=LIMITS).start() as server:
        ada, bob = server.join("ada"), server.join("bob")
        assert bob.hand_in(saying(5, f"echo {BOBS_WORD} >&2"))["version"] == 1
        assert ada.hand_in(saying(2))["version"] == 1
        refused = ada.hand_in(BROKEN + b"# <script>alert(1)</script>", "bot.py")
        assert ada.hand_in(saying(9, f"echo {ADAS_WORD} >&2"))["version"]
        current = ada.get("/api/me").json["current"]
        spar = ada.spar("bob")
        server.wait_for_board(lambda rows: rows.get("ada", {}).get("version") == current)
        replay = ada.wait_for("/me/matches", r"/me/matches/\d+/\d")[0]
        yield SimpleNamespace(**locals())
    wait_until(lambda: not arena.processes(), seconds=10)
