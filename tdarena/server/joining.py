"""Invitations, and what joining by one does.

The open invitation makes a new entrant. With a roster there is none: each row has its own, which
works once. A team's invitation gives another token for an entrant that there is.
"""

from pathlib import Path
from typing import NamedTuple

from tdarena.server import bounds
from tdarena.server.errors import HttpError
from tdarena.server.server_file import derived, is_same
from tdarena.server.service import Service
from tdarena.server.tokens import Tokens
from tdarena.server.visits import Visit
from tdarena.store.contest import ContestRecord, Entrant
from tdarena.store.contest_writer import NameTaken, RecordWriter
from tdarena.store.logs import bot_folder
from tdarena.store.register import version_name
from tdarena.support.errors import InputError
from tdarena.support.text import counted, one_line, plain


class Invitation(NamedTuple):
    #: None for the open one.
    entrant: Entrant | None
    is_teams: bool = False


class Joined(NamedTuple):
    id: str
    name: str
    token: str
    #: A team-mate is given back the one that they came by.
    team_invitation: str


def roster_invitations(service: Service, record: ContestRecord) -> dict[str, Entrant]:
    """By code. It is empty if there is no roster."""
    key = service.server_file.secrets.roster_key
    rows = (entrant for entrant in record.entrants() if entrant.roster_id)
    return {derived(key, entrant.id): entrant for entrant in rows}


def invitation_by(visit: Visit, record: ContestRecord, code: str) -> Invitation:
    """Raises unless somebody could join by it now."""
    service, tokens, keys = visit.service, Tokens(record.database), visit.service.keys
    if team := tokens.team_inviting(code):
        if sum(not member.revoked for member in tokens.members(team)) >= keys.team_size:
            raise HttpError(409, f"That team is full, with {counted(keys.team_size, 'member')}.")
        return Invitation(record.entrant_with_id(team), is_teams=True)
    roster = roster_invitations(service, record)
    entrant = roster.get(code)
    is_open = not roster and is_same(code, service.server_file.secrets.invitation)
    if not (is_open or (entrant and not entrant.has_withdrawn)):
        client = visit.request.client
        service.rates.wrong_invitations.spend(client.host if client else "")
        whose = "your own link" if roster else "a new link"
        raise HttpError(403, f"That invitation is wrong, or is no longer in use. Ask for {whose}.")
    if entrant and tokens.members(entrant.id):
        raise HttpError(
            409,
            "That link has been used. Ask a team-mate for the team's link, or the organiser for a "
            "new token.",
        )
    if record.is_closed or record.closing:
        raise HttpError(409, "The contest is closed.")
    if is_open and tokens.count_of_teams() >= keys.max_entrants:
        raise HttpError(409, f"The contest is full, with {counted(keys.max_entrants, 'entrant')}.")
    return Invitation(entrant)


def join(visit: Visit, record: RecordWriter, code: str, name: str) -> Joined:
    """`name` is the new entrant's, or else only the member's own."""
    invitation, tokens = invitation_by(visit, record, code), Tokens(record.database)
    entrant = invitation.entrant or _enrol(record, name)
    token = tokens.issue(entrant.id, member_name(name or entrant.name))
    team_invitation = code if invitation.is_teams else tokens.invite_to(entrant.id)
    return Joined(entrant.id, entrant.name, token, team_invitation)


def member_name(given: str) -> str:
    name = " ".join(given.split())
    if not plain(name) or name != one_line(name, bounds.NAME_LENGTH):
        raise HttpError(400, f"A name is plain text of 1 to {bounds.NAME_LENGTH} characters.")
    return name


def _enrol(record: RecordWriter, name: str) -> Entrant:
    """It is undone with the transaction, if this raises."""
    others = {_log_folder(other) for other in record.names().values()}
    try:
        entrant = record.enrol(member_name(name))
    except InputError as error:
        raise HttpError(409 if isinstance(error, NameTaken) else 400, str(error)) from None
    # Two names could be made to share a folder, and so each other's logs.
    if _log_folder(entrant.name) in others:
        raise HttpError(409, "That name is too like another. Choose a different one.")
    return entrant


def _log_folder(name: str) -> Path:
    return bot_folder(Path(), version_name(name, 1))
