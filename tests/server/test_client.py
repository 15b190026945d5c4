"""`join`, `submit` and `spar`: what they send, and where they keep the token."""

import contextlib
import http.server
import io
import json
import random
import threading
import zipfile

import pytest

from tdarena.client import joining, packing
from tdarena.support.errors import InputError
from tests.server.serving import saying


@pytest.fixture
def user(arena):
    arena.env["XDG_CONFIG_HOME"] = str(arena.folder / "config")
    return arena


def test_only_the_version_is_sent_and_no_secret(arena):
    sent = ["bot.py", "bot.toml", "data/weights.bin", "secrets.py", "web/node_modules/a/a.js"]
    secrets = [".ENV", ".env.local", ".ssh/id", "data/prod.env", "deploy.pem", "innocent.txt"]
    others = [".git/config", ".venv/pyvenv.cfg", ".venv/a.py", "__pycache__/a.pyc", "debug.log"]
    others += ["notes/a.md", "results/a/run.sqlite", "node_modules/a/a.js"]
    for name in (*sent, *secrets[:-1], *others):
        arena.write(name, "x")
    arena.write("bot.toml", 'run = "python3 bot.py"\nignore = ["notes"]')
    arena.write("web/package.json", '{"dependencies": {"a": "1"}}')
    (arena.folder / "innocent.txt").symlink_to(".ENV")
    assert packing.contents_of(arena.folder) == ([*sent, "web/package.json"], secrets)


def test_a_file_with_the_token_in_it_is_not_sent(arena):
    arena.write("deploy.sh", "TDARENA_TOKEN=tdarena_123 tdarena submit")
    with pytest.raises(InputError, match=r"deploy\.sh holds your token"):
        packing.write_zip(arena.folder, ["deploy.sh"], "tdarena_123", io.BytesIO())


@pytest.mark.parametrize(
    "text",
    [
        "https://A.test:443/join/c0de",
        " <https://a.test/join/c0de/>",
        "https://a.test/join/c0de?utm=1.",
    ],
)
def test_a_link_is_read_as_a_mail_leaves_it(text):
    assert joining.read_link(text) == ("https://a.test", "c0de", "")


@pytest.mark.slow
def test_two_entrants_on_one_machine_keep_their_folders_and_tokens_apart(user, cup):
    link, url = cup.server.told["link"], cup.server.told["url"]
    user.write("stray.sh", saying(3).decode())
    user.write("theirs/main.sh", saying(4).decode())
    assert user.json("join", link, "--name", "Eve Two", "theirs")["files"] == []
    assert user.json("join", link, "--name", "Eve One")["folder"] == "Eve-One"
    assert user.json("join", link, "--name", "eve one")["files"] == []
    assert "is taken" in user.refusal("join", link, "--name", "Eve One", "namesake")
    assert "with --name NAME" in user.refusal("join", link)
    file = user.folder / "config/tdarena/contests.json"
    two, one = json.loads(file.read_text())
    assert file.stat().st_mode & 0o777 == 0o600
    files = (path for path in user.folder.rglob("*") if path.is_file())
    assert [path for path in files if one["token"].encode() in path.read_bytes()] == [file]
    assert "several contests" in user.refusal("spar", "bob")

    receipt = user.json("submit", cwd=user.folder / "theirs")["receipt"]
    user.env |= {"TDARENA_SERVER": url, "TDARENA_TOKEN": two["token"]}
    assert "nothing was sent" in user.refusal("submit")
    user.write("Eve-One/weights.bin", "").write_bytes(random.randbytes(2 << 20))
    assert "weights.bin (2.0 MB)" in user.refusal("submit", "Eve-One")
    assert cup.server.organiser.get(f"/api/hand-ins/{receipt}").json["state"] == "accepted"

    user.env = {
        key: it for key, it in user.env.items() if key not in ("TDARENA_SERVER", "TDARENA_TOKEN")
    }
    file.unlink()
    assert user.json("join", f"{url}/sign-in#{two['token']}", "theirs")["name"] == "Eve Two"


@contextlib.contextmanager
def mock_server(answers):
    """It gives a status, headers and a body for each path, and lists the paths that are asked."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            status, headers, body = answers[self.path]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_): ...

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("answer", "code", "told"),
    [
        ((302, {"Location": "/elsewhere"}, b""), 2, "it leads on to /elsewhere"),
        ((200, {}, b"<html>"), 2, "is no contest's server"),
        ((200, {"Content-Length": "99"}, b"{"), 4, "does not answer"),
        ((502, {}, b"<html>"), 4, "is down (502)"),
        ((401, {}, b'{"error": "No.\\u001b[2J"}'), 2, "No.\\x1b[2J"),
    ],
)
def test_a_wrong_answer_is_explained_and_no_redirect_is_followed(user, answer, code, told):
    with mock_server({"/api/me": answer}) as (url, asked):
        assert told in user.refusal("join", f"{url}/sign-in#tdarena_1", code=code)
    assert asked == ["/api/me"]


def test_a_pack_writes_nothing_outside_its_folder_and_replaces_nothing(user):
    me = {"id": "e", "name": "e", "contest": "c", "current": None, "deadline": None}
    me |= {"upload_mb": 1, "uploads_left": 1}

    def join_with(*names, **options):
        with zipfile.ZipFile(pack := io.BytesIO(), "w") as archive:
            for name in names:
                archive.writestr(name, "theirs")
        answers = {"/api/me": json.dumps(me).encode(), "/starter-packs/python.zip": pack.getvalue()}
        with mock_server({path: (200, {}, it) for path, it in answers.items()}) as (url, _):
            user("join", f"{url}/sign-in#tdarena_1", "bot", **options)

    user.write("bot/README.md", "mine")
    join_with("../outside", code=2)
    join_with("bot.py", "README.md", ".envrc")
    written = {path.name: path.read_text() for path in (user.folder / "bot").iterdir()}
    assert written == {"README.md": "mine", "bot.py": "theirs"}
    assert not (user.folder / "outside").exists()
