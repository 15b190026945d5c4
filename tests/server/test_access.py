"""Every route, crossed with everyone who could ask for it."""

import json
import re

import pytest

from tdarena.server.app import ENDPOINTS
from tests.server.conftest import ADAS_WORD
from tests.server.serving import Visitor

pytestmark = pytest.mark.slow

#: The statuses for nobody, a revoked token, another entrant, the owner and the organiser. Each POST
#: has an empty body, so that those who are let in change nothing, and mostly get 400.
PUBLIC = 200, 200, 200, 200, 200
SIGNED_IN = 401, 401, 200, 200, 200
ENTRANTS = 401, 401, 200, 200, 403
OWNERS = 401, 401, 404, 200, 403
OWNERS_AND_ORGANISERS = 401, 401, 404, 200, 200
ORGANISERS = 401, 401, 403, 403, 200
ENTRANTS_FORM = 401, 401, 400, 400, 403
ORGANISERS_FORM = 401, 401, 403, 403, 400
EXPECTED = {
    "GET /{path:path}": PUBLIC,
    "GET /api/standings": PUBLIC,
    "POST /api/join": (400,) * 5,
    "GET /api/me": ENTRANTS,
    "POST /api/hand-ins": ENTRANTS_FORM,
    "GET /api/hand-ins/{receipt}": OWNERS_AND_ORGANISERS,
    "POST /api/spars": ENTRANTS_FORM,
    "GET /api/spars/{spar}": OWNERS,
    "GET /join/{code}": PUBLIC,
    "POST /join/{code}": (400,) * 5,
    "GET /sign-in": PUBLIC,
    "POST /sign-in": (401,) * 5,
    "POST /sign-out": (401, 401, 303, 303, 303),
    "GET /rules": SIGNED_IN,
    "GET /starter-packs/{language}.zip": SIGNED_IN,
    "GET /hand-ins/{receipt}": OWNERS_AND_ORGANISERS,
    "GET /hand-ins/{receipt}/log.txt": OWNERS_AND_ORGANISERS,
    "GET /me": ENTRANTS,
    "GET /me/hand-ins": ENTRANTS,
    "POST /me/hand-ins": ENTRANTS_FORM,
    "POST /me/go-back": ENTRANTS_FORM,
    "GET /me/versions/{version}/log.txt": OWNERS,
    "GET /me/matches": ENTRANTS,
    "GET /me/matches/{match}/{seat}": OWNERS,
    "GET /me/matches/{match}/{seat}/input.txt": OWNERS,
    "GET /me/viewers/{season}.js": (401, 401, 404, 404, 403),  # this game has none
    "GET /me/spars": ENTRANTS,
    "POST /me/spars": (401, 401, 404, 404, 403),
    "GET /me/spars/{spar}": OWNERS,
    "GET /me/spars/{spar}/log.txt": OWNERS,
    "GET /me/spars/{spar}/{match}/{seat}": OWNERS,
    "GET /me/spars/{spar}/{match}/{seat}/input.txt": OWNERS,
    "GET /me/team": ENTRANTS,
    "POST /me/team": ENTRANTS,
    "GET /organiser": ORGANISERS,
    "GET /organiser/entrants": ORGANISERS,
    "GET /organiser/entrant": ORGANISERS,
    "GET /organiser/hand-ins": ORGANISERS,
    "GET /organiser/links.csv": ORGANISERS,
    "POST /organiser/rulings": ORGANISERS_FORM,
    "POST /organiser/tokens": ORGANISERS_FORM,
    "POST /organiser/revoke": ORGANISERS_FORM,
    "POST /organiser/notes": ORGANISERS_FORM,
    "POST /organiser/close": ORGANISERS_FORM,
    "POST /organiser/appeals": ORGANISERS_FORM,
    "POST /organiser/seasons": ORGANISERS_FORM,
    "POST /organiser/secrets": ORGANISERS_FORM,
}
FORMS = [
    route.removeprefix("POST ")
    for route, statuses in EXPECTED.items()
    if route.startswith("POST") and "/api/" not in route and statuses[0] != statuses[-1]
]


@pytest.fixture(scope="module")
def visitors(cup):
    """The revoked token was one of the owner's own team."""
    link = re.search(r"/join/(\w+)", cup.ada.does("/me/team").text)
    revoked = cup.server.join("a former member", link[1])
    cup.server.revoke(revoked)
    return Visitor(cup.server), revoked, cup.bob, cup.ada, cup.server.organiser


def path_of(route, cup):
    """With what is the owner's for each of its parts."""
    replay = cup.spar["replays"][0] if "{spar}" in route else cup.replay
    match, seat = replay.split("/")[-2:]
    parts = {"receipt": cup.refused["receipt"], "spar": cup.spar["spar"], "version": cup.current}
    parts |= {"code": cup.server.secrets["invitation"], "language": "c", "season": 1}
    path = route.replace("{path:path}", "").format(**parts, match=match, seat=seat)
    return path + f"?id={cup.ada.id}" * path.endswith("/entrant")


def test_every_route_is_listed():
    assert sorted(f"{it.method} {it.path}" for it in ENDPOINTS) == sorted(EXPECTED)


@pytest.mark.parametrize("route", EXPECTED)
def test_a_route_lets_in_only_those_whose_it_is(cup, visitors, route):
    method, path = route.split()
    answers = [visitor.request(method, path_of(path, cup), b"") for visitor in visitors]
    assert tuple(answer.status for answer in answers) == EXPECTED[route]
    for visitor, answer in zip(visitors, answers, strict=True):
        assert answer.headers["x-content-type-options"] == "nosniff"
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
        if answer.status >= 400 and "/api/" in path:
            assert list(answer.json) == ["error"]
        if visitor is not visitors[-1]:
            assert visitors[-1].token.encode() not in answer.body
            assert b"private place" not in answer.body
        if visitor in visitors[:3]:
            for private in (ADAS_WORD, cup.ada.id, cup.ada.token, cup.refused["sha256"]):
                assert private.encode() not in answer.body


@pytest.mark.parametrize("route", [it for it in EXPECTED if it.startswith("GET")])
def test_a_cookie_opens_the_same_pages_and_none_of_the_api(cup, visitors, route):
    path = path_of(route.split()[1], cup)
    expected = EXPECTED[route][:1] * 5 if "/api/" in path else EXPECTED[route]
    assert tuple(it.request("GET", path, headers=it.cookie).status for it in visitors) == expected


@pytest.mark.parametrize("path", FORMS)
def test_a_form_cannot_be_forged(cup, path):
    visitor = cup.server.organiser if "organiser" in path else cup.bob
    own, anothers = visitor.form_key(), cup.ada.form_key()

    def status(key, **headers):
        body, kind = f"key={key}", "application/x-www-form-urlencoded"
        if path == "/me/hand-ins":
            part = '--b\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}\r\n'
            body = part.format("key", "", key) + part.format("file", '; filename="a"', "") + "--b--"
            kind = "multipart/form-data; boundary=b"
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return visitor.request(
            "POST", path, body, visitor.cookie | headers | {"Content-Type": kind}
        ).status

    here = cup.server.secrets["url"]
    assert (
        status(own, Origin=here, Sec_Fetch_Site="same-origin")
        == EXPECTED[f"POST {path}"][4 if "organiser" in path else 2]
    )
    assert status("", Origin=here) == status(anothers, Origin=here) == 403
    assert status(own, Origin="http://127.0.0.1:1") == status(own, Origin="null") == 403
    assert status(own, Sec_Fetch_Site="same-site") == 403


@pytest.mark.parametrize("path", ["/sign-in", "/join/{code}", "/api/join"])
def test_another_site_cannot_sign_a_browser_in(cup, path):
    body = json.dumps({"invitation": cup.server.secrets["invitation"], "name": "forged"})
    body = body if "api" in path else f"name=forged&token={cup.bob.token}"
    headers = {"Origin": "http://127.0.0.1:1"}
    answer = cup.server.nobody.request("POST", path_of(path, cup), body, headers)
    assert answer.refusal == (403, "That form was sent from another site.")


def test_signing_in_leads_only_to_ones_own_pages(cup):
    for wanted, given in [
        ("/me/team", "/me/team"),
        ("//example.org", "/me"),
        ("/organiser", "/me"),
    ]:
        answer = cup.server.nobody.post("/sign-in", token=f' "{cup.bob.token}",', page=wanted)
        assert answer.headers["location"] == given
    assert re.search("HttpOnly.*SameSite=lax", answer.headers["set-cookie"])


def test_the_server_has_no_name_that_another_site_could_give_it(cup):
    def status(host):
        return cup.server.nobody.request("GET", "/", headers={"Host": host}).status

    assert [*map(status, ["localhost:1", "[::1]", "rebound.example", "[", ""])] == [
        *(200, 200),
        *(400, 400, 400),
    ]


@pytest.mark.parametrize(
    "path",
    [
        *("/server.json", "/run.sqlite", "/.tdarena-site.json", "/%00", "/" + "x" * 300, "/bots"),
        *(
            "/../../server.json",
            "/%2e%2e/%2e%2e/server.json",
            "/..%2fscoreboard.json",
            "//etc/hosts",
        ),
        *("/static/../app.py", "/static/%2e%2e/templates/home.html", "/api/nothing"),
    ],
)
def test_nothing_but_the_site_is_public(cup, path):
    assert cup.server.nobody.request("GET", path).status == 404


def test_no_token_is_kept_or_logged_but_the_organisers(cup, visitors):
    secrets = [it.token for it in visitors[1:]] + [cup.ada.team_invitation, cup.bob.team_invitation]
    files = (path for path in cup.arena.folder.rglob("*") if path.is_file())
    holding = [it for it in files if any(secret.encode() in it.read_bytes() for secret in secrets)]
    holding = [path for path in holding if "config" not in path.parts]
    assert holding == [cup.server.run / "server.json"]
    assert holding[0].stat().st_mode & 0o777 == 0o600
    assert not any(secret in holding[0].read_text() for secret in secrets if secret != secrets[3])
