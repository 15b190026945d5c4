"""What keeps a server from starting. No test here opens a socket beyond 127.0.0.1."""

import asyncio
import socket
import subprocess
import sys
import time

import pytest

from tdarena.server import bounds
from tdarena.server.address import AddressOptions, check_is_safe, listen
from tdarena.server.connections import answering
from tdarena.support.errors import InputError
from tests.machine import need, need_sandbox
from tests.server.serving import Server, saying

LEAGUE = 'game = "tiger"\nformat = "league"\n'


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        *(({"host": host}, "--trusted-network") for host in ("0.0.0.0", "::", "", "arena.test")),
        ({"url": "http://arena.test"}, "--trusted-network"),
        ({"host": "0.0.0.0", "behind_proxy": True}, "--url https://"),
        ({"behind_proxy": True, "url": "http://arena.test"}, "--url https://"),
        ({"host": "0.0.0.0", "cert": "missing.pem"}, "No such file"),
        ({"host": "0.0.0.0", "cert": __file__}, "certificates in PEM"),
        ({"key": "key.pem"}, "--key needs --cert"),
        ({"url": "https://arena.test/cup"}, "no path"),
        ({"url": "arena.test"}, "Write it whole"),
    ],
)
def test_an_address_that_is_not_safe_is_refused(options, cure):
    with pytest.raises(InputError, match=cure):
        check_is_safe(AddressOptions(**options))


def test_a_port_that_is_in_use_is_refused(arena):
    need_sandbox()
    arena.write("cup.toml", LEAGUE)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "it is in use" in arena.refusal(
            "serve", "cup.toml", "--port", taken.getsockname()[1]
        )
    assert not (arena.folder / "results").exists()


def test_it_does_not_start_without_the_sandbox(arena):
    arena.write("cup.toml", LEAGUE)
    arena.env["PATH"] = str(arena.folder)
    told = arena.refusal("serve", "cup.toml", "--port", 0, code=4)
    assert "A server does not start without it." in told
    assert "--isolation" not in told


@pytest.mark.slow
def test_the_client_needs_no_extra_and_the_server_names_its_own(arena):
    arena.write("cup.toml", LEAGUE)
    plain = "import sys; sys.modules.update(starlette=None, uvicorn=None, python_multipart=None)"
    commands = '["serve", "cup.toml"], ["submit"], ["join", "x"], ["spar", "x"]'
    code = f"{plain}\nfrom tdarena import cli\nprint([*map(cli.run, [{commands}])])"
    env = arena.env | {"XDG_CONFIG_HOME": str(arena.folder)}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=arena.folder, env=env, capture_output=True, text=True
    )
    assert done.stdout == "[2, 2, 2, 2]\n", done.stderr
    assert 'pip install ".[server]"' in done.stderr


@pytest.mark.slow
def test_it_speaks_tls_and_only_one_serves_a_run(arena):
    need("openssl")
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cup"
    making += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(making.split(), cwd=arena.folder, check=True, capture_output=True)
    with Server(arena).start("--cert", "cert.pem", "--key", "key.pem") as server:
        assert server.told["url"] == f"https://127.0.0.1:{server.port}"
        joining = "join", server.told["link"], "--name", "ada", "bot"
        assert "is not trusted" in arena.refusal(*joining)
        arena.env["SSL_CERT_FILE"] = str(arena.folder / "cert.pem")
        arena.write("bot/bot.sh", saying(9).decode())
        arena(*joining)
        assert arena.json("submit", "bot")["version"] == 1
        again = arena.refusal("serve", "cup.toml", "--out", "run", "--port", 0)
        assert "run is being served already" in again
    assert server.process.returncode == 143


@pytest.mark.slow
def test_a_connection_that_idles_or_stalls_is_closed(monkeypatch):
    monkeypatch.setattr(bounds, "HEADER_SECONDS", 0.2)
    monkeypatch.setattr(bounds, "SILENT_SECONDS", 0.2)

    async def app(scope, _, send):
        await asyncio.sleep(0.5)  # its own time is not the visitor's
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": b"x" * int(scope["path"][1:])})

    def heard_after(request, pause=0):
        with socket.create_connection(listener.getsockname(), timeout=30) as connection:
            connection.sendall(request)
            time.sleep(pause)
            return len(connection.makefile("rb").read())

    listener, _ = listen(options := AddressOptions(port=0))
    with listener, answering(app, listener, options):
        assert heard_after(b"") == heard_after(b"GET /1 HTTP/1.1\r\nHost") == 0
        assert heard_after(b"POST /1 HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\nx") > 0
        assert heard_after(b"GET /30000000 HTTP/1.1\r\nHost: a\r\n\r\n", pause=2) < 30_000_000
