"""A large served contest under many readers, while its ladder plays.

The entrants join and hand in for real, a bot that thinks for a millisecond and has 20 ms a move.
The store is then filled with drawn results. Each reader asks for its next page as soon as it has
the last, on a connection of its own, and from this machine's own cores.

python benchmarks/server.py [--entrants 200] [--matches 1000000] [--readers 50] [--seconds 60]
"""

import argparse
import asyncio
import io
import os
import random
import re
import statistics
import subprocess
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psutil
from msgspec.structs import replace
from rig import TDARENA, compiled, workplace
from served import Served, wait_until
from tabulate import tabulate

from tdarena.core.records import MatchPlan, MatchRecord
from tdarena.formats.league import Batch
from tdarena.ratings.saved_counts import save_counts
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter

FILE = """\
game = "tiger-dragon"
format = "league"
deals = {deals}
podium = 0
[limits]
move_ms = 20
[server]
upload_mb = 256
"""
#: How often each kind of page is asked for.
SHARES = {
    "Standings": 20,
    "A bot's public page": 10,
    "/api/standings": 10,
    "/me": 25,
    "/me/matches": 15,
    "A hand-in": 10,
    "/api/me": 9,
    "An own replay": 1,
}


def enter(server: Served, name: str, program: Path) -> tuple[str, str]:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.write(program, "instant")
        archive.writestr("bot.toml", f'run = "./instant --think {name}"')
    token = server.join(name)
    return token, server.json("/api/hand-ins?filename=bot.zip", token, packed.getvalue())["receipt"]


def fill(matches: int) -> None:
    dice = random.Random(1)
    with RunWriter(Path("run")) as run:
        names, model = run.playing, next(run.outcomes())
        strength = {name: dice.gauss(0, 1) for name in names}
        first_deal, first_number = run.last_deal() + 1, run.count() + 1000

        def records() -> Iterator[MatchRecord]:
            for index in range((matches - run.count()) // 2):
                table = tuple(dice.sample(names, 2))
                for turn, bots in enumerate((table, table[::-1])):
                    first, second = (strength[bot] + dice.gauss(0, 1.2) for bot in bots)
                    number = first_number + 2 * index + turn
                    plan = MatchPlan(number, 0, first_deal + index, bots, 2)
                    places = (1, 2) if first > second else (2, 1)
                    yield MatchRecord(replace(model, plan=plan, places=places), b"")

        drawn = records()
        while batch := list(islice(drawn, 5000)):
            run.add(batch)
        run.save_note(Batch.note, Batch(first_deal=run.last_deal() + 1))


def pages_of(server: Served, token: str, receipt: str) -> dict[str, str]:
    replay = wait_until(
        lambda: re.search(rb"/me/matches/\d+/\d", server.ask("/me/matches", token)[1])
    )
    return {
        "Standings": "/",
        "A bot's public page": re.search(rb"/bots/[\w.-]+", server.ask("/me", token)[1])[
            0
        ].decode(),
        "A hand-in": f"/hand-ins/{receipt}",
        "An own replay": replay[0].decode(),
    }


async def read_pages(
    port: int, token: str, pages: dict[str, str], until: float, times: dict[str, list[float]]
) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 22)
    dice = random.Random(pages["A bot's public page"])
    while (began := time.perf_counter()) < until:
        (kind,) = dice.choices([*SHARES], [*SHARES.values()])
        lines = (
            f"GET {pages.get(kind, kind)} HTTP/1.1",
            "Host: localhost",
            "Accept-Encoding: gzip",
            f"Authorization: Bearer {token}",
        )
        writer.write("\r\n".join([*lines, "", ""]).encode())
        header = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", header)[1]))
        is_fine = header.startswith(b"HTTP/1.1 200")
        times[kind if is_fine else f"Failed: {kind}"].append(time.perf_counter() - began)
    writer.close()


def seconds_to_traceback(server: Served, token: str, attempt: int) -> float:
    Path("broken").mkdir(exist_ok=True)
    Path("broken/bot.py").write_text(f"def choose(:  # {attempt}\n")
    env = os.environ | {"TDARENA_SERVER": f"http://127.0.0.1:{server.port}", "TDARENA_TOKEN": token}
    began = time.perf_counter()
    done = subprocess.run([TDARENA, "submit", "broken"], env=env, capture_output=True, text=True)
    assert "SyntaxError" in done.stdout, done
    return time.perf_counter() - began


def memory_mb(server: Served, field: str) -> int:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) >> 10


def peak_during_upload(server: Served, token: str, megabytes: int) -> int:
    Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # forgets the peak so far
    pieces = (bytes(1 << 20) for _ in range(megabytes))
    server.json("/api/hand-ins?filename=bot.zip", token, pieces)
    return memory_mb(server, "VmHWM")


def played_and_timeouts() -> tuple[int, int]:
    with Run(Path("run")) as run:
        faults = (fault for outcome in run.faulted_outcomes() for fault in outcome.faults)
        return run.count(), sum(fault.kind == "timeout" for fault in faults)


def row(title: str, times: list[float]) -> list[str]:
    times = sorted(times)
    figures = statistics.median(times), times[int(0.95 * len(times))], times[-1]
    return [title, f"{len(times):,}", *(f"{1000 * it:,.0f} ms" for it in figures)]


def shown_matches(server: Served) -> int:
    return sum(row["matches"] for row in server.json("/api/standings")["bots"]) // 2


def measure(
    server: Served, visitors: list[tuple[str, dict[str, str]]], matches: int, seconds: float
) -> None:
    token, times = visitors[0][0], defaultdict(list)
    wait_until(lambda: b"still listing" not in server.ask("/me/matches", token)[1])
    # The site's first writing reads every match, and the standings then have them all.
    wait_until(lambda: time.sleep(1) or shown_matches(server) >= matches * 0.99)
    started_with = played_and_timeouts()[0]
    wait_until(lambda: time.sleep(1) or played_and_timeouts()[0] > started_with)

    async def load() -> None:
        until = time.perf_counter() + seconds
        await asyncio.gather(*(read_pages(server.port, *it, until, times) for it in visitors))

    before = played_and_timeouts()
    process = psutil.Process(server.process.pid)
    cpu = -sum(process.cpu_times()[:2])
    asyncio.run(load())
    cpu += sum(process.cpu_times()[:2])
    played, timeouts = (now - then for now, then in zip(played_and_timeouts(), before, strict=True))
    rows = [row(kind, own) for kind, own in sorted(times.items())]
    rows.append(row("All", [each for own in times.values() for each in own]))
    print(tabulate(rows, ["Page", "Requests", "Median", "95%", "Slowest"], "github"))
    print(f"A request cost the server {1000 * cpu / sum(map(len, times.values())):.2f} ms of CPU.")
    print(f"Meanwhile the ladder played {played:,} matches, with {timeouts} timeouts.")
    waits = sorted(seconds_to_traceback(server, token, attempt) for attempt in range(5))
    print(f"From submit to a traceback, 5 times: {waits[0]:.1f} to {waits[-1]:.1f} s.")
    small, large = (peak_during_upload(server, token, size) for size in (1, 250))
    print(f"The server's peak memory: {small} MB in an upload of 1 MB, {large} MB in one of 250.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--entrants", type=int, default=200)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--readers", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    with workplace() as folder:
        os.environ["TDARENA_CACHE"] = str(folder / "cache")
        program, server = Path(compiled("instant")), Served(given.jobs)
        Path("league.toml").write_text(FILE.format(deals=1))
        server.start()
        try:
            entered = [enter(server, f"e{number}", program) for number in range(given.entrants)]
            wait_until(
                lambda: time.sleep(1) or len(server.json("/api/standings")["bots"]) == len(entered)
            )
            readers = (entered[number % len(entered)] for number in range(given.readers))
            visitors = [(token, pages_of(server, token, receipt)) for token, receipt in readers]
            server.stop()
            fill(given.matches)
            save_counts(Path("run"))  # as the league would have, along the way
            Path("league.toml").write_text(FILE.format(deals=given.matches))  # it never rests
            began = time.perf_counter()
            server.start()
            print(
                f"The filled league took {time.perf_counter() - began:.0f} s to start.", flush=True
            )
            measure(server, visitors, given.matches, given.seconds)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
