"""What the server's benchmarks share: a server on 127.0.0.1, and requests to it."""

import contextlib
import http.client
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from rig import TDARENA

T = TypeVar("T")


def wait_until(condition: Callable[[], T], seconds: float = 600) -> T:
    until = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > until:
            raise TimeoutError(f"{condition} never held. See the server's errors.")
        time.sleep(0.05)
    return result


class Served:
    """Serves league.toml into `run`, on the same port each time."""

    def __init__(self, jobs: int) -> None:
        self._jobs, self.port = jobs, 0

    def start(self) -> None:
        words = ["serve", "league.toml", "--out", "run", "--jobs", self._jobs, "--port", self.port]
        with open("errors.txt", "a") as errors:
            self.process = subprocess.Popen(
                [TDARENA, *map(str, words)], stdout=subprocess.PIPE, stderr=errors, text=True
            )
        if not (line := self.process.stdout.readline()):
            raise RuntimeError(Path("errors.txt").read_text())
        self.port = int(line.rpartition(":")[2])

    def stop(self) -> None:
        with self.process:
            self.process.terminate()

    def ask(self, path: str, token: str = "", body: Any = None) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        with contextlib.closing(connection):
            headers = {"Authorization": f"Bearer {token}"}
            connection.request("GET" if body is None else "POST", path, body, headers)
            answer = connection.getresponse()
            return answer.status, answer.read()

    def json(self, path: str, token: str = "", body: Any = None) -> Any:
        status, data = self.ask(path, token, body)
        if status >= 400:
            raise RuntimeError(f"{path}: {status} {data!r}")
        return json.loads(data)

    def join(self, name: str) -> str:
        invitation = json.loads(Path("run/server.json").read_text())["invitation"]
        body = json.dumps({"invitation": invitation, "name": name})
        return self.json("/api/join", body=body)["token"]

    def verdict(self, token: str, receipt: str) -> dict[str, Any]:
        def look() -> Any:
            answer = self.json(f"/api/hand-ins/{receipt}", token)
            return answer["state"] != "waiting" and answer

        return wait_until(look)
