"""Members' tokens and teams' invitations. The store has only their hashes."""

import hashlib
import sqlite3
import time
from typing import NamedTuple

from tdarena.server.server_file import new_invitation, new_token


class Member(NamedTuple):
    """One holder of a token."""

    number: int
    #: The entrant's id.
    entrant: str
    #: Only the team and the organiser see it.
    name: str
    time: float
    revoked: float | None


def _hash(secret: str) -> bytes:
    """A secret is random and long, so it needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


class Tokens:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def _members(self, clause: str, *values: object) -> list[Member]:
        query = f"SELECT number, entrant, member, time, revoked FROM tokens {clause}"
        return [Member(*row) for row in self._execute(query, values)]

    def holder(self, token: str) -> Member | None:
        return next(iter(self._members("WHERE hash = ? AND revoked IS NULL", _hash(token))), None)

    def members(self, entrant: str | None = None) -> list[Member]:
        """Those who are revoked too."""
        if entrant is None:
            return self._members("ORDER BY number")
        return self._members("WHERE entrant = ? ORDER BY number", entrant)

    def count_of_teams(self) -> int:
        query = "SELECT count(DISTINCT entrant) FROM tokens WHERE revoked IS NULL"
        return int(self._execute(query).fetchone()[0])

    def issue(self, entrant: str, name: str) -> str:
        token = new_token()
        row = _hash(token), entrant, name, time.time()
        self._execute("INSERT INTO tokens (hash, entrant, member, time) VALUES (?,?,?,?)", row)
        return token

    def revoke(self, number: int) -> Member | None:
        """Its holder knows the team's invitation, so that goes too. None if it was not in use."""
        for member in self._members("WHERE number = ? AND revoked IS NULL", number):
            self._execute("UPDATE tokens SET revoked = ? WHERE number = ?", (time.time(), number))
            self._execute("DELETE FROM team_invitations WHERE entrant = ?", [member.entrant])
            return member
        return None

    def invite_to(self, entrant: str) -> str:
        """The team's invitation, in place of any earlier one."""
        code = new_invitation()
        self._execute("REPLACE INTO team_invitations VALUES (?,?)", (entrant, _hash(code)))
        return code

    def team_inviting(self, code: str) -> str | None:
        query = "SELECT entrant FROM team_invitations WHERE hash = ?"
        return next((entrant for (entrant,) in self._execute(query, [_hash(code)])), None)
