"""Who plays whom. `schedule.py` says what a format is given and what it yields."""

from tdarena.planners import gauntlet, knockout, round_robin, swiss
from tdarena.planners.planner import Field, Format

__all__ = ["FORMATS", "count_matches"]

_MODULES = {"round-robin": round_robin, "gauntlet": gauntlet, "swiss": swiss, "knockout": knockout}
FORMATS: dict[str, Format] = {name: module.schedule for name, module in _MODULES.items()}


def count_matches(name: str, field: Field) -> int:
    """The matches of an unbroken run, leaving out a knockout's extra deals for ties."""
    matches: int = _MODULES[name].count_matches(field)
    return matches
