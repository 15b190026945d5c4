"""A real server on 127.0.0.1, and those who visit it."""

import contextlib
import http.client
import json
import re
import socket
import time
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import psutil

from tests.command import wait_until
from tests.machine import need_sandbox
from tests.prizes.cup import GAME

FILE = """\
name = "Cup"
game = "high.py:High"
format = "league"
deals = 2
house = ["dice"]
{keys}
[bots]
dice = "builtin:random"
[server]
{server}
"""
BROKEN = b"def choose(:\n"


def saying(number, before=""):
    """A shell script, which starts much sooner than Python. The higher number wins."""
    return f"""\
#!/bin/sh
{before}
while read -r line; do
  case $line in *'"id":'*)
    id=${{line#*'"id":'}}
    echo "{{\\"id\\": ${{id%%[,\\}}]*}}, \\"move\\": \\"{number}\\"}}"
  esac
done
""".encode()


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        return self.status, self.json["error"]


class Visitor:
    """One who has a token, or none."""

    def __init__(self, server, token=None, **known):
        self.server, self.token = server, token
        vars(self).update(known)

    def request(self, method, path, body=None, headers=None):
        """With the token as a program sends it, unless there are other `headers`."""
        if headers is None:
            headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=60)
        with contextlib.closing(connection):
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read())

    def get(self, path):
        return self.request("GET", urlsplit(path)._replace(scheme="", netloc="").geturl())

    def post(self, path, **fields):
        return self.request("POST", path, (json.dumps if "/api/" in path else urlencode)(fields))

    def does(self, path, **fields):
        answer = self.post(path, **fields)
        assert answer.status < 400, answer.text
        return answer

    @property
    def cookie(self):
        return {"Cookie": f"tdarena-{self.server.port}={self.token}"}

    def form_key(self):
        page = "/organiser" if self.token == self.server.organiser.token else "/me/team"
        html = self.request("GET", page, headers=self.cookie).text
        return re.search(r'name="key" value="(.*?)"', html)[1]

    def upload(self, data, name="bot.sh"):
        return self.request("POST", f"/api/hand-ins?{urlencode({'filename': name})}", data)

    def outcome(self, path):
        """What comes of a hand-in or a spar."""

        def look():
            answer = self.get(path).json
            return answer["state"] != "waiting" and answer

        return wait_until(_slowly(look))

    def hand_in(self, data, name="bot.sh"):
        answer = self.upload(data, name)
        assert answer.status == 202, answer.text
        return self.outcome(f"/api/hand-ins/{answer.json['receipt']}")

    def spar(self, rival):
        return self.outcome(f"/api/spars/{self.does('/api/spars', rival=rival).json['spar']}")

    def wait_for(self, path, pattern):
        return wait_until(_slowly(lambda: re.search(pattern, self.get(path).text)))


def _slowly(look):
    """Each look costs the server CPU."""
    return lambda: look() or time.sleep(0.1)


class Server:
    def __init__(self, arena, keys="", server="", out="run"):
        need_sandbox()
        self.arena, self.run, self.port = arena, arena.folder / out, 0
        self.nobody = Visitor(self)
        arena.env["XDG_CONFIG_HOME"] = str(arena.folder / "config")
        arena.write("high.py", GAME)
        arena.write("cup.toml", FILE.format(keys=keys, server=server))

    def start(self, *more):
        words = "serve", "cup.toml", "--out", self.run.name, "--jobs", 1, "--port", self.port
        with (self.arena.folder / "errors.txt").open("a") as errors:
            self.process = self.arena.start(*words, "--format", "json", *more, stderr=errors)
        lines = []
        while (line := self.process.stdout.readline()) != "}\n":
            assert line, self.errors
            lines.append(line)
        self.told = json.loads("".join(lines) + "}")
        sockets = psutil.Process(self.process.pid).net_connections()
        ((host, self.port),) = (it.laddr for it in sockets if it.status == psutil.CONN_LISTEN)
        assert host == "127.0.0.1"
        return self

    def stop(self):
        with self.process:
            self.process.terminate()
        assert "a bug in tdarena" not in self.errors, self.errors
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def errors(self):
        return self.arena.read("errors.txt")

    @property
    def secrets(self):
        return json.loads((self.run / "server.json").read_text())

    @property
    def organiser(self):
        return Visitor(self, self.secrets["organiser"])

    def try_to_join(self, name, invitation=None):
        code = self.secrets["invitation"] if invitation is None else invitation
        return self.nobody.post("/api/join", invitation=code, name=name)

    def join(self, name, invitation=None):
        answer = self.try_to_join(name, invitation)
        assert answer.status == 201, answer.text
        return Visitor(self, **answer.json)

    def revoke(self, entrant):
        """Its latest token."""
        page = self.organiser.get(f"/organiser/entrant?id={entrant.id}").text
        number = re.findall(r'name="token" value="(\d+)"', page)[-1]
        self.organiser.does("/organiser/revoke", token=number)

    def board(self):
        """The standings' rows, by entrant."""
        return {row["entrant"]: row for row in self.nobody.get("/api/standings").json["bots"]}

    def wait_for_board(self, condition):
        wait_until(_slowly(lambda: condition(self.board())))

    def runner(self):
        children = psutil.Process(self.process.pid).children()
        (only,) = (child for child in children if "PlayLeague" in child.cmdline())
        return only

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)
