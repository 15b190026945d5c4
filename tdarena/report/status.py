"""How far a run has come, if it stops when it knows enough and so has no time left to show."""

from tdarena.formats.bisect import BisectPlanner
from tdarena.formats.league import League
from tdarena.formats.registry import AnyPlanner
from tdarena.formats.sprt import SprtPlanner
from tdarena.formats.tune import CHECK, SEARCH, TunePlanner
from tdarena.support.text import counted

_SHOWN_PARAMS = 4


def status_of(planner: AnyPlanner) -> str | None:
    match planner:
        case League() if planner.unplaced:
            return f"placing {counted(planner.unplaced, 'version')}"
        case League():
            return "settling the podium" if planner.options.podium else "settling the order"
        case SprtPlanner():
            low, high = planner.test.question.bounds
            return f"LLR {planner.test.llr:+.2f} ({low:+.2f} to {high:+.2f})"
        case BisectPlanner():
            belief = planner.bisection.belief()
            if belief.no_loss > belief.chance:
                return "measuring the loss"
            return f"{planner.names[belief.step.newer]} leads, at {min(belief.chance, 0.99):.0%}"
        case TunePlanner():
            return _tuning(planner)
    return None


def _tuning(tuner: TunePlanner) -> str:
    if tuner.best is not None:
        return f"checking the best params, deal {len(tuner.checks):,} of {tuner.lengths[CHECK]:,}"
    values = [f"{name} {value}" for name, value in tuner.course[-1][1].items()]
    shown = ", ".join(values[:_SHOWN_PARAMS]) + (", …" if len(values) > _SHOWN_PARAMS else "")
    of_all = "" if tuner.is_timed else f" of {tuner.lengths[SEARCH]:,}"
    return f"searching, deal {tuner.searched:,}{of_all}, now at {shown}"
