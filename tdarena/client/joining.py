"""Joining a contest by a link, and beginning a bot from its starter pack."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tdarena.client import memberships
from tdarena.client.answers import Admitted, Me
from tdarena.client.connection import Connection, ServerRefusal
from tdarena.client.memberships import Membership
from tdarena.client.packing import is_bot, is_plainly_bot
from tdarena.layouts.kits import Language
from tdarena.submissions import archives
from tdarena.support.errors import InputError
from tdarena.support.hosts import origin_of
from tdarena.support.text import plain
from tdarena.versions.copies import scratch_folder
from tdarena.workbench.kits import write_files


class Link(NamedTuple):
    server: str
    #: It has one of these: an invitation, or the token of a sign-in link.
    invitation: str = ""
    token: str = ""


class Welcome(NamedTuple):
    connection: Connection
    me: Me
    folder: Path
    #: Empty unless this made the team.
    team_link: str


def read_link(text: str) -> Link:
    text = text.strip().strip("<>\"'").rstrip(".,;)")  # as a mail or a chat leaves it
    server, parts = origin_of(text), urlsplit(text)
    if found := re.fullmatch(r"/+join/([\w-]+)/?", parts.path):
        return Link(server, invitation=found[1])
    if parts.path == "/sign-in" and parts.fragment:
        return Link(server, token=parts.fragment)
    raise InputError(
        f"That is no invitation. Give the whole link that you were sent, as in {server}/join/CODE."
    )


def join(link: Link, name: str, folder: Path | None) -> Welcome:
    """The token is kept before anything else can fail, and the same call again goes on with it."""
    if folder and os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is no folder, so you have not joined. Name one for the bot.")
    memberships.check_can_keep()
    token, team_link = link.token or _earlier_token(link.server, name, folder), ""
    if not token:
        admitted = _register(link, name)
        token = admitted.token
        _keep(link.server, token, admitted.name, folder)
        if admitted.team_invitation != link.invitation:
            team_link = f"{link.server}/join/{admitted.team_invitation}"
    connection = Connection(link.server, token)
    me = connection.get("/api/me", Me)
    return Welcome(connection, me, _keep(link.server, token, me.name, folder), team_link)


def _register(link: Link, name: str) -> Admitted:
    try:
        fields = {"invitation": link.invitation, "name": name}
        return Connection(link.server).post("/api/join", fields, Admitted)
    except ServerRefusal as refusal:
        if refusal.status == 400 and not name:
            raise InputError("Give a name for you or your team, with --name NAME.") from None
        raise


def _keep(server: str, token: str, name: str, folder: Path | None) -> Path:
    folder = folder or _usual_folder(name)
    memberships.keep(Membership(server, token, name, (str(folder.resolve()),)))
    return folder


def _earlier_token(server: str, name: str, folder: Path | None) -> str:
    """From another folder it may be a namesake, who shares this account."""
    for earlier in memberships.joined():
        is_here = str((folder or _usual_folder(earlier.name)).resolve()) in earlier.folders
        if is_here and (earlier.server, plain(earlier.name)) == (server, plain(name)):
            try:
                Connection(server, earlier.token).get("/api/me", Me)
            except ServerRefusal:
                return ""  # it is revoked, or another contest now has that address
            return earlier.token
    return ""


def _usual_folder(name: str) -> Path:
    """This one, unless it has other things in it than a bot."""
    here = Path()
    if is_plainly_bot(here) or all(path.name.startswith(".") for path in here.iterdir()):
        return here
    return Path(re.sub(r"\W+", "-", name).strip("-") or "bot")


def write_pack(connection: Connection, language: Language, folder: Path) -> list[str]:
    """Gives the files that were written. None that is there is replaced, and no bot is added to."""
    if is_bot(folder):
        return []
    with scratch_folder() as scratch:
        (scratch / "pack.zip").write_bytes(connection.download(f"/starter-packs/{language}.zip"))
        archives.unpack(scratch / "pack.zip", pack := scratch / "pack", archives.Budget())
        archives.refuse_links_out_of(pack)
        files = {str(it.relative_to(pack)): it for it in sorted(pack.rglob("*")) if it.is_file()}
        # A stranger's server must not plant what git, a shell or an editor would run by itself.
        plain_files = {name: path for name, path in files.items() if "/." not in f"/{name}"}
        new = {name: it for name, it in plain_files.items() if not os.path.lexists(folder / name)}
        return write_files(new, folder)
