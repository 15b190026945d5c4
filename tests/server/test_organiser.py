"""Contests from their start to their end, each on a server of its own."""

import csv
import hashlib
import io
import re
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from tdarena.store.run import Run
from tests.command import wait_until
from tests.server.serving import FILE, Server, Visitor, saying

pytestmark = pytest.mark.slow


def receipt_in(answer):
    return answer.headers["location"].replace("/hand-ins", "/api/hand-ins")


def test_a_contest_is_ruled_from_the_organisers_page(arena):
    with Server(arena, server="spars_per_hour = 2").start() as server:
        organiser, ada, bob = server.organiser, server.join("ada"), server.join("bob")

        def rule(kind, entrant=ada, **fields):
            organiser.does("/organiser/rulings", kind=kind, id=entrant.id, **fields)

        assert [ada.hand_in(saying(it))["version"] for it in (3, 8)] == [1, 2]
        bob.hand_in(saying(5))
        organiser.does("/organiser/notes", text="Pizza at <six>")
        assert "Pizza at &lt;six&gt;" in bob.get("/me").text
        organiser.does("/organiser/notes", remove=1)
        assert "Pizza" not in bob.get("/me").text

        rule("freeze", reason="Marking")
        back = receipt_in(ada.does("/me/go-back", version=1))
        assert ada.outcome(back)["state"] == "held"
        assert "Marking" in ada.get("/me").text
        assert ada.spar("bob")["wins"] == 10
        rule("extend", until="2099-01-01T00:00")
        assert (ada.outcome(back)["version"], ada.get("/api/me").json["current"]) == (1, 1)
        rule("freeze", undo=1)
        rule("pin", version=2)
        server.wait_for_board(
            lambda rows: rows.get("ada", {}).get("version") == 2 and "bob" in rows
        )

        old_replay = ada.wait_for("/me/matches", r"/me/matches/(\d+)/\d")
        organiser.does("/organiser/appeals", match=old_replay[1], outcome="replay", reason="Storm")
        assert "Reason: Storm" in organiser.get("/organiser").text
        assert (
            organiser.post("/organiser/appeals", match=10**9, outcome="void", reason="x").status
            == 400
        )

        arena.write("cup.toml", f"{arena.read('cup.toml')}[limits]\nmove_ms = 777\n")
        organiser.does("/organiser/seasons", note="Less time")
        ada.wait_for("/rules", "777 ms a move")
        assert "Less time" in ada.get("/me").text
        assert ada.get(old_replay[0]).status == 200
        ada.wait_for("/me/matches?version=2", old_replay[0])
        assert ada.spar("dice")["replays"]
        assert ada.post("/api/spars", rival="dice").status == 429

        assert organiser.post("/organiser/close", matches=4).status == 400
        organiser.does("/organiser/close", matches=4, sure="on")
        with Run(server.run) as run:
            server.nobody.wait_for("/", str(run.settings.seed))
        assert bob.hand_in(saying(9))["state"] == "held"
        assert server.try_to_join("late").refusal == (409, "The contest is closed.")
        rule("disqualify", reason="A copy")
        server.wait_for_board(lambda rows: "ada" not in rows and "bob" in rows)
        assert "You are disqualified." in ada.get("/me").text
        assert server.nobody.get("/results.zip").body.startswith(b"PK")
    assert not (server.run / "run.sqlite-wal").exists()
    arena("verify", "run")
    with server.start():
        assert "The contest is closed." in bob.get("/me").text


def test_a_roster_gives_each_row_a_link_and_secrets_can_be_replaced(arena):
    arena.write("roster.csv", "id,name\n700101,ada\n700102,=bob\n")
    with Server(arena, keys='roster = "roster.csv"').start() as server:
        organiser = server.organiser

        def codes():
            rows = csv.DictReader(io.StringIO(organiser.get("/organiser/links.csv").text))
            return {(row["id"], row["name"]): row["link"].rpartition("/")[2] for row in rows}

        adas, bobs = (first := codes()).values()
        assert list(first) == [("700101", "ada"), ("700102", "'=bob")]
        assert server.told["link"] is None
        assert server.try_to_join("mallory").status == 403
        ada = server.join("Ada Lovelace", adas)
        assert (ada.id, ada.name) == ("700101", "ada")
        assert server.try_to_join("again", adas).status == 409
        ada.hand_in(saying(9))
        server.wait_for_board(lambda rows: "ada" in rows)
        for page in (server.run / "served").rglob("*.html"):
            assert not re.search("70010[12]|Lovelace", page.read_text())

        page = organiser.does("/organiser/tokens", replaces=1).text
        anew = Visitor(server, re.search(r"/sign-in#(\w+)", page)[1])
        assert (ada.get("/api/me").status, anew.get("/api/me").json["current"]) == (401, 1)

        organiser.does("/organiser/secrets", replace="invitation")
        assert server.try_to_join("bob", bobs).status == 403
        assert server.join("bob", *codes().values()).name == "=bob"
        organiser.does("/organiser/secrets", replace="organiser")
        assert [it.get("/organiser").status for it in (organiser, server.organiser)] == [401, 200]
        statuses = [server.try_to_join("x", "wrong").status for _ in range(62)]
        assert set(statuses) == {403, 429}


def test_sixty_who_upload_just_before_the_deadline_are_in_time(arena):
    keys = {"server": "max_entrants = 61", "keys": "podium = 0"}
    with Server(arena, **keys).start() as server:
        *early, late = (server.join(f"team {number}") for number in range(61))
        assert server.try_to_join("one more").refusal == (
            409,
            "The contest is full, with 61 entrants.",
        )
        deadline = int(time.time()) + 14
        keys["keys"] += f"\ndeadline = {datetime.fromtimestamp(deadline, UTC).isoformat()}"
        arena.write("cup.toml", FILE.format(**keys))
        wait_until(lambda: time.sleep(0.2) or late.get("/api/me").json["deadline"])
        # A trial costs half a second, so most send what is refused at once, which is no hold.
        files = [(saying(7), "bot.sh")] * 4 + [(b"junk", "bot.zip")] * 56
        # No build begins until the deadline has passed.
        (runner := server.runner()).suspend()
        try:
            time.sleep(max(0, deadline - 9 - time.time()))
            with ThreadPoolExecutor(60) as pool:
                answers = list(pool.map(lambda team, file: team.upload(*file).json, early, files))
            time.sleep(max(0, deadline + 1 - time.time()))
            held = late.upload(saying(9)).json
        finally:
            runner.resume()
        assert [answer["state"] for answer in answers] == ["waiting"] * 60
        assert (held["state"], "after the deadline" in held["reason"]) == ("held", True)
        paths = (f"/api/hand-ins/{answer['receipt']}" for answer in answers)
        verdicts = [verdict["state"] for verdict in map(Visitor.outcome, early, paths)]
        assert verdicts == ["accepted"] * 4 + ["refused"] * 56
        assert late.get("/api/me").json["current"] is None


def test_a_disk_that_takes_no_more_gives_no_receipt(arena):
    with Server(arena).start() as server:
        ada, process = server.join("ada"), psutil.Process(server.process.pid)
        before = process.rlimit(resource.RLIMIT_FSIZE)
        # The first does not fit in a file, and the second's row does not fit in the store.
        process.rlimit(resource.RLIMIT_FSIZE, (4000, before[1]))
        answers = [ada.upload(saying(9) + b"#" * size) for size in (100_000, 0)]
        process.rlimit(resource.RLIMIT_FSIZE, before)
        assert [answer.status for answer in answers] == [503, 503]
        assert all("so nothing was stored" in answer.json["error"] for answer in answers)
        assert [*server.run.glob("incoming/*"), *server.run.glob("hand-ins/*")] == []
        assert ada.get("/api/me").json["hand_ins"] == []

        # Nor does a league that cannot start again lose what comes meanwhile.
        file = arena.read("cup.toml")
        arena.write("cup.toml", "game = 1")
        server.runner().kill()
        server.organiser.wait_for("/organiser", r"The league has stopped.*cup\.toml")
        receipt = ada.upload(saying(9)).json["receipt"]
        arena.write("cup.toml", file)
        assert ada.outcome(f"/api/hand-ins/{receipt}")["version"] == 1


def test_memory_does_not_grow_with_an_uploads_size(arena):
    def peak_mb():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10

    with Server(arena).start() as server:
        ada, pieces = server.join("ada"), [bytes(1 << 20)] * 48
        start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.zip"\r\n\r\n'
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        headers["Authorization"] = f"Bearer {ada.token}"
        before = peak_mb()
        assert ada.upload(iter(pieces), "a.zip").status == 202
        form = iter([start, *pieces, b"\r\n--b--\r\n"])
        assert ada.request("POST", "/me/hand-ins", form, headers).status == 303
        assert peak_mb() - before < 12
        hashes = {it["sha256"] for it in ada.get("/api/me").json["hand_ins"]}
        assert hashes == {hashlib.sha256(b"".join(pieces)).hexdigest()}


def test_a_spar_begins_only_at_starts_that_the_site_has_shown(arena):
    arena.write("book.jsonl", "".join(f'{{"name": "start-{it}"}}\n' for it in range(500)))
    with Server(arena, keys='book = "book.jsonl"\npodium = 0').start() as server:
        ada = server.join("ada")
        ada.hand_in(saying(9))
        server.wait_for_board(lambda rows: "ada" in rows)
        replays = "".join(ada.get(link).text for link in ada.spar("dice")["replays"])
    site = "".join(page.read_text() for page in server.run.glob("served/site/matches/*"))
    sparred, shown = (set(re.findall(r"start-\d+", text)) for text in (replays, site))
    assert set() < sparred <= shown
