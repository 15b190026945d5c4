"""Moments by the calendar, as seconds since 1970."""

import contextlib
from datetime import UTC, datetime

from tdarena.support.errors import InputError


def read_time(given: str | datetime, place: str) -> float:
    """It must have its offset, since entrants and machines are in many zones."""
    with contextlib.suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(given.strip()) if isinstance(given, str) else given
        if moment.tzinfo:
            return moment.astimezone(UTC).timestamp()
    raise InputError(
        f"{place} must be a date and time with its offset from UTC, such as "
        "2027-01-15T23:59:00+01:00."
    )


def in_utc(time: float) -> str:
    """Such as `2027-01-15 22:59:00 UTC`."""
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"


def in_iso(time: float) -> str:
    """Such as `2027-01-15T22:59:00Z`, for JSON."""
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"
