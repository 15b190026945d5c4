"""Kills the server and its runner during uploads, and checks every receipt that was given.

Each entrant sends one bot after another, in pieces, so that a kill nearly always cuts some off.
It exits with 1 if anything is wrong.

python benchmarks/server_kills.py [--kills 20] [--entrants 2]
"""

import argparse
import hashlib
import http.client
import itertools
import os
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import psutil
from rig import TDARENA, output, workplace
from served import Served, wait_until

FILE = """\
game = "tiger-dragon"
format = "league"
deals = 1
podium = 0
[bots]
random = "builtin:random"
[server]
uploads_per_day = 10000
"""
BOT = """\
#!/bin/sh
# {}
exec jq -c --unbuffered 'select(.id != null) | {{id, move: .legal[0]}}'
"""
_PIECES, _PAUSE = 10, 0.1


class Uploader(threading.Thread):
    def __init__(self, server: Served, name: str, stopping: threading.Event) -> None:
        super().__init__(name=name)
        self._server, self._stopping = server, stopping
        self.token = server.join(name)
        #: The hashes of the files that were sent whole, and of those that got each receipt.
        self.sent: set[str] = set()
        self.receipts: dict[str, str] = {}
        self.cut_off = 0

    def run(self) -> None:
        for number in itertools.takewhile(lambda _: not self._stopping.is_set(), itertools.count()):
            bot = BOT.format(f"{self.name} {number}").encode()
            try:
                answer = self._server.json(
                    "/api/hand-ins?filename=bot.sh", self.token, self._slowly(bot)
                )
                self.receipts[answer["receipt"]] = hashlib.sha256(bot).hexdigest()
            except ConnectionRefusedError:
                time.sleep(_PAUSE)
            except (OSError, http.client.HTTPException):
                self.cut_off += 1

    def _slowly(self, bot: bytes) -> Iterator[bytes]:
        size = len(bot) // _PIECES + 1
        for start in range(0, len(bot), size):
            time.sleep(random.uniform(0, 2 * _PAUSE))
            yield bot[start : start + size]
        self.sent.add(hashlib.sha256(bot).hexdigest())

    def wrongs(self) -> Iterator[str]:
        """A hand-in may lack a receipt, if the server was killed before it could answer."""
        for receipt, sha256 in self.receipts.items():
            verdict = self._server.verdict(self.token, receipt)
            if (verdict["state"], verdict["sha256"]) != ("accepted", sha256):
                yield f"A receipt was not honoured: {verdict}"
        listed = self._server.json("/api/me", self.token)["hand_ins"]
        verdicts = [self._server.verdict(self.token, it["receipt"]) for it in listed]
        if [it["version"] for it in verdicts] != [*range(1, len(verdicts) + 1)]:
            yield f"Its hand-ins did not become one version each, in order: {verdicts}"
        for sha256, count in Counter(it["sha256"] for it in verdicts).items():
            if count > 1 or sha256 not in self.sent:
                yield f"{count} hand-ins have {sha256}, which was sent whole once at most."


def runner_of(server: Served) -> psutil.Process:
    children = psutil.Process(server.process.pid).children()
    return next(child for child in children if "PlayLeague" in child.cmdline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=20, help="of each of the two")
    parser.add_argument("--entrants", type=int, default=2)
    given, dice, stopping = parser.parse_args(), random.Random(1), threading.Event()
    with workplace() as folder:
        os.environ["TDARENA_CACHE"] = str(folder / "cache")
        Path("league.toml").write_text(FILE)
        (server := Served(jobs=1)).start()
        try:
            uploaders = [Uploader(server, f"e{it}", stopping) for it in range(given.entrants)]
            for uploader in uploaders:
                uploader.start()
            for _ in range(given.kills):
                time.sleep(dice.uniform(0.2, 2))
                server.process.kill()
                server.stop()
                server.start()
                time.sleep(dice.uniform(0, 2))
                runner_of(server).kill()
            wait_until(lambda: all(uploader.receipts for uploader in uploaders))
            stopping.set()
            for uploader in uploaders:
                uploader.join()
            wrongs = [wrong for uploader in uploaders for wrong in uploader.wrongs()]
            wrongs += (f"{path} is left over." for path in Path("run/incoming").iterdir())
        finally:
            stopping.set()
            server.stop()
        output(TDARENA, "verify", "run")
    receipts, cut_off = (
        sum(len(it.receipts) for it in uploaders),
        sum(it.cut_off for it in uploaders),
    )
    print(f"Kills of each: {given.kills}. Receipts: {receipts}. Uploads cut off: {cut_off}.")
    print("\n".join(wrongs) or "Every receipt was honoured exactly once.")
    sys.exit(bool(wrongs))


if __name__ == "__main__":
    main()
