"""`join`, `submit` and `spar`."""

from pathlib import Path
from typing import Annotated, Literal

from tdarena.api.fields import Conclusion
from tdarena.api.keywords import checked
from tdarena.client import asking, joining, memberships
from tdarena.client.connection import Connection
from tdarena.config.options import Option, Spec
from tdarena.layouts.kits import KITS, Language
from tdarena.report.terminal import complain
from tdarena.support.errors import InputError
from tdarena.support.text import command_line, counted, quoted_lines
from tdarena.workbench.kits import missing_programs


class Joining(Conclusion):
    server: str
    id: str
    name: str
    folder: str
    #: Those of the starter pack that were written.
    files: list[str]
    #: For team-mates. It is told only to the first of a team.
    team_link: str | None
    #: Where the token is kept.
    token_file: str


class Receipt(Conclusion):
    receipt: str
    sha256: str
    time: str
    state: Literal["accepted", "refused", "held"]
    version: int | None
    reason: str
    log: str


class Sparring(Conclusion):
    spar: str
    version: int
    rival: str
    rivals_version: int
    wins: int
    draws: int
    losses: int
    #: For each match, its link and how it ended.
    replays: list[str]
    results: list[str]


@checked
def join(
    link: str,
    folder: Spec | None = None,
    *,
    name: Annotated[
        str | None, Option("Your team's public name; or, if it has one already, your own.", "NAME")
    ] = None,
    lang: Annotated[Language, Option("Of the starter pack.")] = "python",
) -> Joining:
    """Register with a contest's server, keep the token, and write the starter pack."""
    given = None if folder is None else Path(folder)
    connection, me, home, team_link = joining.join(joining.read_link(link), name or "", given)
    files = joining.write_pack(connection, lang, home)
    submit = command_line("tdarena", "submit", *([] if home == Path() else [home]))
    lines = [f"You are in {me.contest}, as {me.name}."]
    if me.deadline:
        lines.append(f"The deadline is {me.deadline}.")
    if files:
        edit = home / KITS[lang][0]
        lines.append(f"Wrote a bot that already plays. Edit choose in {edit}, and hand it in with:")
    else:
        lines.append(f"{home.resolve()} has a bot already. Hand it in with:")
    lines.append(f"  {submit}")
    lines.append(f"Your pages are at {connection.url}/me, and your token in {memberships.file()}.")
    if team_link:
        lines.append(f"Team-mates join with {team_link}")
    warnings = _exposure(connection) + [
        f"To try this kit here you need {program}, which is not on the PATH."
        for program in (missing_programs(lang) if files else ())
    ]
    fields = {
        "server": connection.url,
        "id": me.id,
        "name": me.name,
        "folder": str(home),
        "files": files,
        "team_link": team_link or None,
        "token_file": str(memberships.file()),
    }
    return Joining.told(fields, "\n".join(lines), warnings)


def _exposure(connection: Connection) -> list[str]:
    told = (
        f"{connection.url} has no TLS, so others on the network can read your token and your bot."
    )
    return [told] if connection.is_exposed else []


@checked
def submit(folder: Spec | None = None, *, progress: bool = False) -> Receipt:
    """Hand a bot in, and wait for the verdict."""
    path = _named(folder) or asking.usual_bot()
    member = memberships.membership_for(path or Path())
    if not path:
        raise InputError(
            "This folder has no bot.toml, and no file such as bot.py or main.c, so nothing was "
            'sent. Name the bot\'s folder. To send all of this one, use "tdarena submit ."'
        )
    connection = Connection(member.server, member.token)
    answer = asking.submit(path, connection, member.token, complain if progress else _keep_quiet)
    if answer.state == "accepted":
        text = f"Accepted: it plays as version {answer.version}. See {connection.url}/me"
    elif answer.state == "held":
        text = f"Held: {answer.reason} The organiser can admit it until the contest closes."
    else:
        text = f"Refused: {answer.reason}{quoted_lines(answer.log.splitlines())}"
    return Receipt.told(answer, text)


@checked
def spar(rival: str, folder: Spec | None = None, *, progress: bool = False) -> Sparring:
    """Have the server play unrated matches between your current version and a rival's."""
    member = memberships.membership_for(_named(folder) or asking.usual_bot() or Path())
    connection = Connection(member.server, member.token)
    answer = asking.spar(connection, rival, complain if progress else _keep_quiet)
    tally = counted(answer.wins, "win"), counted(answer.draws, "draw")
    lines = [
        f"Version {answer.version} against {answer.rival} (version {answer.rivals_version}): "
        f"{', '.join(tally)}, {counted(answer.losses, 'loss', 'losses')}."
    ]
    matches = zip(answer.replays, answer.results, strict=False)
    width = max(map(len, answer.replays), default=0)
    lines += [f"  {link:{width}}  {result}" for link, result in matches]
    return Sparring.told(answer, "\n".join(lines))


def _named(folder: Spec | None) -> Path | None:
    if folder is not None and not Path(folder).exists():
        raise InputError(f"{folder} does not exist. Name the bot's folder.")
    return None if folder is None else Path(folder)


def _keep_quiet(_: str) -> None: ...
