"""The commands as functions.

The names in `__all__` are public, and docs/reference/python.md describes them.

Keywords are the commands' options, with `_` for `-`. Nothing is printed unless `progress=True`.
"""

from tdarena.api.appeals import amend
from tdarena.api.checks import Check, check
from tdarena.api.commits import bisect
from tdarena.api.fields import Conclusion, Fields
from tdarena.api.machine import doctor
from tdarena.api.nightly import regress
from tdarena.api.positions import check_positions, position
from tdarena.api.publishing import Report, report
from tdarena.api.ratings import standings
from tdarena.api.results import RunResults, open_run
from tdarena.api.tournaments import match, run
from tdarena.api.tuning import tune
from tdarena.api.verification import verify
from tdarena.support.errors import ArenaError, GameError, InputError, MachineError

__all__ = [
    "ArenaError",
    "Check",
    "Conclusion",
    "Fields",
    "GameError",
    "InputError",
    "MachineError",
    "Report",
    "RunResults",
    "amend",
    "bisect",
    "check",
    "check_positions",
    "doctor",
    "match",
    "open_run",
    "position",
    "regress",
    "report",
    "run",
    "standings",
    "tune",
    "verify",
]
