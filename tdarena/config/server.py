"""The table `[server]` of a tournament file."""

from typing import Annotated

from msgspec import Meta, Struct

from tdarena.submissions.archives import MOST_MB


class ServerKeys(Struct, frozen=True):
    #: For each entrant, in any 24 hours.
    uploads_per_day: Annotated[int, Meta(ge=1, le=10_000)] = 20
    #: For each entrant. 0 turns sparring off.
    spars_per_hour: Annotated[int, Meta(ge=0, le=10_000)] = 20
    upload_mb: Annotated[float, Meta(gt=0, le=MOST_MB)] = 50
    team_size: Annotated[int, Meta(ge=1, le=100)] = 4
    max_entrants: Annotated[int, Meta(ge=1, le=10_000)] = 500
