"""The commands as functions. These names are public, and docs/reference/python.md describes them.

Keywords are the commands' options, with `_` for `-`. Nothing is printed unless `progress=True`.
Each name is imported when it is first used, so that a command loads only what it needs.
"""

import importlib
from typing import TYPE_CHECKING

from tdarena.support.errors import ArenaError as ArenaError
from tdarena.support.errors import GameError as GameError
from tdarena.support.errors import InputError as InputError
from tdarena.support.errors import MachineError as MachineError

if TYPE_CHECKING:
    from tdarena.api.appeals import amend as amend
    from tdarena.api.checks import Check as Check
    from tdarena.api.checks import check as check
    from tdarena.api.commits import bisect as bisect
    from tdarena.api.copying import similar as similar
    from tdarena.api.copying import sources as sources
    from tdarena.api.entering import Joining as Joining
    from tdarena.api.entering import Receipt as Receipt
    from tdarena.api.entering import Sparring as Sparring
    from tdarena.api.entering import join as join
    from tdarena.api.entering import spar as spar
    from tdarena.api.entering import submit as submit
    from tdarena.api.fields import Conclusion as Conclusion
    from tdarena.api.fields import Fields as Fields
    from tdarena.api.machine import doctor as doctor
    from tdarena.api.nightly import regress as regress
    from tdarena.api.past_tests import history as history
    from tdarena.api.positions import check_positions as check_positions
    from tdarena.api.positions import position as position
    from tdarena.api.publishing import Report as Report
    from tdarena.api.publishing import report as report
    from tdarena.api.ratings import standings as standings
    from tdarena.api.records import export as export
    from tdarena.api.records import replay as replay
    from tdarena.api.result_types import Amendment as Amendment
    from tdarena.api.result_types import Bisection as Bisection
    from tdarena.api.result_types import CheckRow as CheckRow
    from tdarena.api.result_types import Diagnosis as Diagnosis
    from tdarena.api.result_types import History as History
    from tdarena.api.result_types import Match as Match
    from tdarena.api.result_types import NewSeason as NewSeason
    from tdarena.api.result_types import PositionRow as PositionRow
    from tdarena.api.result_types import Review as Review
    from tdarena.api.result_types import Ruled as Ruled
    from tdarena.api.result_types import Similarity as Similarity
    from tdarena.api.result_types import Sources as Sources
    from tdarena.api.result_types import Standing as Standing
    from tdarena.api.result_types import Standings as Standings
    from tdarena.api.result_types import Step as Step
    from tdarena.api.result_types import Tuned as Tuned
    from tdarena.api.result_types import Verdict as Verdict
    from tdarena.api.result_types import Verification as Verification
    from tdarena.api.results import RunResults as RunResults
    from tdarena.api.results import open_run as open_run
    from tdarena.api.reviews import review as review
    from tdarena.api.rulings import disqualify as disqualify
    from tdarena.api.rulings import extend as extend
    from tdarena.api.rulings import freeze as freeze
    from tdarena.api.rulings import pin as pin
    from tdarena.api.seasons import season as season
    from tdarena.api.serving import Serving as Serving
    from tdarena.api.serving import serve as serve
    from tdarena.api.starters import Kit as Kit
    from tdarena.api.starters import new as new
    from tdarena.api.tournaments import match as match
    from tdarena.api.tournaments import run as run
    from tdarena.api.tuning import tune as tune
    from tdarena.api.verification import verify as verify
else:
    _NAMES_IN = {
        "appeals": ["amend"],
        "checks": ["Check", "check"],
        "commits": ["bisect"],
        "copying": ["similar", "sources"],
        "entering": ["Joining", "Receipt", "Sparring", "join", "spar", "submit"],
        "fields": ["Conclusion", "Fields"],
        "machine": ["doctor"],
        "nightly": ["regress"],
        "past_tests": ["history"],
        "positions": ["check_positions", "position"],
        "publishing": ["Report", "report"],
        "ratings": ["standings"],
        "records": ["export", "replay"],
        "result_types": [
            "Amendment",
            "Bisection",
            "CheckRow",
            "Diagnosis",
            "History",
            "Match",
            "NewSeason",
            "PositionRow",
            "Review",
            "Ruled",
            "Similarity",
            "Sources",
            "Standing",
            "Standings",
            "Step",
            "Tuned",
            "Verdict",
            "Verification",
        ],
        "results": ["RunResults", "open_run"],
        "rulings": ["disqualify", "extend", "freeze", "pin"],
        "reviews": ["review"],
        "seasons": ["season"],
        "serving": ["Serving", "serve"],
        "starters": ["Kit", "new"],
        "tournaments": ["match", "run"],
        "tuning": ["tune"],
        "verification": ["verify"],
    }
    _MODULE_OF = {name: module for module, names in _NAMES_IN.items() for name in names}
    __all__ = ["ArenaError", "GameError", "InputError", "MachineError", *_MODULE_OF]

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__():
        return __all__
