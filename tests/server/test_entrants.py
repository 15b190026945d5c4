"""What an entrant can do and see, and the bounds on it."""

import base64
import gzip
import hashlib
import io
import itertools
import json
import re
import subprocess
import threading
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tdarena import api
from tdarena.server import bounds
from tdarena.store.run import Run
from tdarena.support.files import replacing
from tests.command import wait_until
from tests.server.conftest import ADAS_WORD, BOBS_WORD
from tests.server.serving import saying

pytestmark = pytest.mark.slow


def test_a_refused_hand_in_has_its_traceback_as_text(cup):
    assert (cup.refused["state"], cup.refused["version"]) == ("refused", None)
    assert "SyntaxError" in cup.refused["log"]
    page = f"/hand-ins/{cup.refused['receipt']}"
    assert "SyntaxError" in cup.ada.get(page).text
    log = cup.ada.get(f"{page}/log.txt")
    assert (log.text, log.headers.get_content_type()) == (cup.refused["log"], "text/plain")


def test_an_entrant_is_told_of_its_hand_ins_in_order(cup):
    me = cup.ada.get("/api/me").json
    assert (me["id"], me["name"], me["uploads_left"]) == (cup.ada.id, "ada", 3)
    assert [it["state"] for it in me["hand_ins"]] == ["accepted", "refused", "accepted"]
    assert me["hand_ins"][0]["sha256"] == hashlib.sha256(saying(2)).hexdigest()


def test_the_public_standings_are_the_commands(cup):
    def agree():
        served = cup.server.nobody.get("/api/standings").json
        return served["bots"] == json.loads(json.dumps(api.standings(cup.server.run)))["bots"]

    wait_until(agree)


def frames_in(page):
    data = re.search(r'<script id="frames".*?>(.*?)</script>', page)[1]
    return zlib.decompress(base64.b64decode(data)).decode()


@pytest.mark.parametrize("is_spar", [False, True])
def test_a_replay_has_one_seats_view_and_feeds_its_bot(cup, is_spar):
    link = cup.spar["replays"][0] if is_spar else cup.replay
    page, lines = cup.ada.get(link).text, cup.ada.get(f"{link}/input.txt").text
    # Each seat is dealt a word of its own.
    (own_word,) = set(re.findall(r"word\d+", lines))
    assert set(re.findall(r"word\d+", page + frames_in(page))) == {own_word}
    assert BOBS_WORD not in page + lines
    replies = subprocess.run(["sh", "-c", saying(9)], input=lines, capture_output=True, text=True)
    assert json.loads(replies.stdout.splitlines()[-1])["move"] == "9"
    other_seat = f"{link[:-1]}{1 - int(link[-1])}"
    assert cup.ada.get(other_seat).status == cup.ada.get(f"{link[:-1]}7").status == 404


def test_every_match_of_an_entrant_is_listed_once(cup):
    def listed():
        links, page = [], "/me/matches"
        while page:
            html = cup.ada.get(page).text
            links += re.findall(r'"/me/matches/(\d+)/(\d)"', html)
            older = re.search(r'href="(\?before=\d+)"', html)
            page = older and f"/me/matches{older[1]}"
        return [(int(match), int(seat)) for match, seat in links]

    def stored():
        with Run(cup.server.run) as run:
            plans = [outcome.plan for outcome in run.outcomes()][::-1]
        return [(it.number, at) for it in plans for at in (0, 1) if it.bots[at].startswith("ada.")]

    wait_until(lambda: listed() == stored())
    assert "There are none." in cup.ada.get("/me/matches?faults").text


def test_a_spar_is_unrated_confined_and_on_deals_of_its_own(cup):
    assert [cup.spar[key] for key in ("wins", "draws", "losses")] == [10, 0, 0]
    folder = cup.server.run / "spars" / cup.spar["spar"]
    with Run(folder) as spar, Run(cup.server.run) as league:
        assert spar.settings.seed != league.settings.seed
        assert spar.settings.isolation == "sandbox-reuse"
        assert spar.count() == len(cup.spar["replays"])
    assert ADAS_WORD in cup.ada.get(f"/me/spars/{cup.spar['spar']}/log.txt").text
    kept = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert BOBS_WORD.encode() not in kept


def test_a_spar_needs_two_bots_and_has_its_rate(cup):
    cy = cup.server.join("cy")

    def refusal(visitor, rival):
        return visitor.post("/api/spars", rival=rival).refusal

    assert refusal(cy, "bob") == (409, "You have no version that plays yet. Hand one in first.")
    assert refusal(cup.bob, "cy") == (409, "cy has no version that plays yet.")
    assert refusal(cup.bob, "bob") == (400, "That is your own name. Choose a rival.")
    assert refusal(cup.bob, "adda") == (404, 'There is no rival "adda". Did you mean "ada"?')
    assert refusal(cup.bob, cup.ada.id)[0] == 404


def test_a_team_has_one_bot_and_a_token_each(cup):
    first = cup.server.join("Équipe <b>")
    mate = cup.server.join("ada", first.team_invitation)
    assert (mate.id, mate.name) == (first.id, "Équipe <b>")
    assert mate.token != first.token
    assert "Équipe &lt;b&gt;" in mate.get("/me").text
    full = cup.server.try_to_join("third", first.team_invitation)
    assert full.refusal == (409, "That team is full, with 2 members.")
    cup.server.revoke(mate)
    assert cup.server.try_to_join("ada", first.team_invitation).status == 403
    code = re.search(r"/join/(\w+)", first.does("/me/team").text)[1]
    assert cup.server.join("third", code).id == first.id


@pytest.mark.parametrize(
    ("name", "status"),
    [
        *((name, 409) for name in ("ada", " ADA ", "a\u200bda", "dice")),
        *((name, 400) for name in ("", "\u200b", "x" * 61, "a\x1b[0m", "a\u202eb", 7)),
    ],
)
def test_a_name_that_is_taken_or_no_plain_text_is_refused(cup, name, status):
    assert cup.server.try_to_join(name).status == status


@pytest.mark.parametrize("body", [b"[]", b"{", b"\xff", b'{"name": "x"}', b"[" * 9000])
def test_a_body_that_is_not_the_requests_json_is_refused(cup, body):
    assert cup.server.nobody.request("POST", "/api/join", body).status == 400


@pytest.mark.parametrize("name", ["", "../bot.sh", "a\\b", ".env", "-x", "a\nb", "é" * 101])
def test_a_file_needs_a_plain_name(cup, name):
    assert cup.bob.upload(saying(1), name).status == 400


def test_a_body_past_its_bound_is_refused_at_once_and_leaves_nothing(cup):
    header = "POST {} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n{}\r\n\r\n"
    endless = b"200000\r\n" + b"x" * (1 << 20 | 1)
    for path in ("/api/hand-ins?filename=a", "/api/spars", "/me/team"):
        for framing, body in (
            ("Content-Length: 9999999", b""),
            ("Transfer-Encoding: chunked", endless),
        ):
            with cup.server.connect() as connection:
                connection.sendall(header.format(path, cup.bob.token, framing).encode() + body)
                assert connection.recv(12) == b"HTTP/1.1 413"
    assert not any((cup.server.run / "incoming").iterdir())
    assert len(cup.bob.get("/api/me").json["hand_ins"]) == 1


def test_uploads_that_are_cut_off_get_no_receipt_and_are_bounded(cup):
    incoming = cup.server.run / "incoming"
    header = (
        "POST /api/hand-ins?filename=bot.sh HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n"
        f"Authorization: Bearer {cup.bob.token}\r\n\r\n"
    )
    connections = [cup.server.connect() for _ in range(bounds.UPLOADS_AT_ONCE)]
    for connection in connections:
        connection.sendall(header.encode() + saying(1))
    wait_until(lambda: len(list(incoming.iterdir())) == len(connections))
    assert cup.bob.upload(saying(1)).status == 429
    for connection in connections:
        connection.close()
    wait_until(lambda: not any(incoming.iterdir()))
    assert len(cup.bob.get("/api/me").json["hand_ins"]) == 1


def test_a_form_that_lacks_its_end_gets_no_receipt(cup):
    body = (
        b'--b\r\nContent-Disposition: form-data; name="file"; filename="bot.sh"\r\n\r\n' + saying(1)
    )
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    headers["Authorization"] = f"Bearer {cup.bob.token}"
    answer = cup.bob.request("POST", "/me/hand-ins", body, headers)
    assert answer.refusal == (400, "The form did not come whole. Send it again.")


def test_hand_ins_have_their_rate(cup):
    dee = cup.server.join("dee")
    assert [dee.upload(b"junk", "bot.zip").status for _ in range(6)] == [202] * 6
    answer = dee.upload(b"junk", "bot.zip")
    assert answer.refusal == (429, "The limit is 6 hand-ins in 24 hours. Try again in 24 hours.")
    assert 86_000 < int(answer.headers["retry-after"]) <= 86_400
    assert dee.post("/me/go-back", version=1).status == 429


def test_the_starter_pack_has_the_game_and_no_secret(cup):
    pack = zipfile.ZipFile(io.BytesIO(cup.ada.get("/starter-packs/python.zip").body))
    assert {"bot.py", "contest.toml", "GAME.md", "high.py"} <= set(pack.namelist())
    with Run(cup.server.run) as run:
        secrets = str(run.settings.seed), "private place", cup.server.secrets["invitation"]
    text = b"".join(map(pack.read, pack.namelist())).decode()
    assert [secret for secret in secrets if secret in text] == []


def test_a_client_that_sends_all_before_it_reads_is_told_why(cup):
    headers = {"Authorization": f"Bearer {cup.bob.token}", "Connection": "close"}
    answer = cup.bob.request("POST", "/api/hand-ins?filename=a.zip", bytes(20 << 20), headers)
    assert answer.refusal == (413, "A hand-in may have at most 1 MB.")


def test_no_name_shares_anothers_folder_of_logs(cup):
    # The folder has the start of a long name, and its CRC-32, which these two share.
    first, second = ("x" * 48 + end for end in ("plumless", "buckeroo"))
    cup.server.join(first)
    assert cup.server.try_to_join(second).status == 409


@pytest.mark.parametrize("size", [1000, 3 << 20])
def test_a_file_of_the_site_comes_whole_while_it_is_replaced(cup, size):
    path, stopping = cup.server.run / "served/site/changing.txt", threading.Event()
    versions = b"a" * size, b"b" * (size + 1)

    def replace(data):
        with replacing(path) as partial:
            partial.write_bytes(data)

    def keep_replacing():
        for data in itertools.cycle(versions):
            if stopping.wait(0.001):
                return
            replace(data)

    replace(versions[0])
    with ThreadPoolExecutor() as pool:
        pool.submit(keep_replacing)
        try:
            assert all(cup.server.nobody.get("/changing.txt").body in versions for _ in range(20))
        finally:
            stopping.set()
    headers = {"If-None-Match": cup.server.nobody.get("/changing.txt").headers["etag"]}
    assert cup.server.nobody.request("GET", "/changing.txt", headers=headers).status == 304
    for data in versions:
        replace(data)
        packed = cup.server.nobody.request(
            "GET", "/changing.txt", headers={"Accept-Encoding": "gzip"}
        )
        assert (gzip.decompress(packed.body) if size > 1000 else packed.body) == data
    replace(b"new")
    assert cup.server.nobody.request("GET", "/changing.txt", headers=headers).body == b"new"
    path.unlink()


@pytest.mark.parametrize("waiting", ["", "read -r hello; echo '{\"id\": 0}'; read -r start"])
def test_an_error_that_is_named_above_a_long_stack_is_in_the_log(cup, waiting):
    crash = f"#!/bin/sh\n{waiting}\necho 'TypeError: no hand' >&2; seq 40 >&2; exit 1\n"
    verdict = cup.server.join(f"crasher {len(waiting)}").hand_in(crash.encode())
    assert ("trial match" in verdict["reason"]) == bool(waiting)
    assert "TypeError: no hand\n1\n2\n" in verdict["log"]
