"""The server's guide is run as it is printed, and its reference has the figures of the code."""

import shutil

import msgspec
import pytest

from tdarena.config.server import ServerKeys
from tdarena.server import bounds
from tests.machine import ROOT, need
from tests.server.serving import Server
from tests.test_docs import blocks, shell

GUIDE = "docs/guides/server.md"


@pytest.mark.slow
def test_the_guide_goes_from_nothing_to_a_rated_bot_and_a_backup_that_works(arena):
    need("rsync")
    serving, entering, backing_up, publishing = blocks(GUIDE, "sh")
    assert serving == "tdarena serve contest.toml --out cup\n"
    server = Server(arena, out="cup")
    (file,) = blocks(GUIDE, "toml")
    arena.write("cup.toml", f"deals = 2\npodium = 0\n{file}")
    with server.start():
        arena.env["LINK"] = server.told["link"]
        assert "Version 1 against greedy" in shell(arena, entering)
        server.wait_for_board(lambda rows: "ada" in rows)
        shell(arena, backing_up)
    shutil.rmtree(server.run)
    (arena.folder / "backup").rename(server.run)
    with server.start():
        assert "Version 1 against random" in arena("spar", "random", "mybot").stdout
    shell(arena, publishing)
    assert "ada" in arena.read("site/index.html")


def test_the_reference_has_the_bounds_of_the_code():
    page = (ROOT / "docs/reference/server.md").read_text()
    stated = [f"| `{key}` | {it} |" for key, it in msgspec.structs.asdict(ServerKeys()).items()]
    stated += [
        f"| Connections | {bounds.CONNECTIONS} |",
        f"| {bounds.HEADER_BYTES >> 10} KB, within {bounds.HEADER_SECONDS} seconds",
        f"no upload | {bounds.FORM_BYTES >> 10} KB",
        f"| {bounds.BODY_SECONDS // 60} minutes, and {bounds.SILENT_SECONDS} seconds",
        f"dropped for {bounds.LINGER_SECONDS} seconds",
        f"uploads | {bounds.UPLOADS_AT_ONCE} at once",
        f"logs | {bounds.REPLAYS_A_MINUTE} a minute",
        f"drawn | {bounds.REPLAYS_WAITING}, each within {bounds.REPLAY_SECONDS} seconds",
        f"links | {bounds.LINKS_A_MINUTE} a minute",
        f"address | {bounds.WRONG_INVITATIONS_A_MINUTE} a minute",
        f"wait | {bounds.SPARS_WAITING} |",
        f"replays | {bounds.SPARS_KEPT} |",
        f"| {bounds.NAME_LENGTH}, {bounds.FILE_NAME_LENGTH} and {bounds.NOTE_LENGTH:,} characters",
    ]
    assert [figure for figure in stated if figure not in page] == []
