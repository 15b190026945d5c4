"""What was handed in plays in the sandbox, whichever command names it."""

from collections.abc import Sequence

from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.core.settings import SANDBOX_MEMORY_MB, Isolation, is_confined
from tdarena.submissions.submission import Submission
from tdarena.versions.bot import Bot


def with_entrants(
    tournament: Tournament, entrants: Sequence[Bot | Submission], chosen: Isolation | None
) -> Tournament:
    """`chosen` is the user's own `--isolation`, which stands whoever plays."""
    settings = tournament.settings
    has_strangers = not all(entrant.is_trusted for entrant in entrants)
    if has_strangers and not chosen and not is_confined(settings.isolation):
        limits = replace(settings.limits, memory_mb=settings.limits.memory_mb or SANDBOX_MEMORY_MB)
        settings = replace(settings, isolation="sandbox", limits=limits)
    return replace(tournament, settings=settings, entrants=list(entrants))
