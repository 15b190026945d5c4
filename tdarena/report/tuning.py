"""What `tune` found, in words and as JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tdarena.experiments.tuning import TOLERANCE, TunedParam, Tuning
from tdarena.replays import faults
from tdarena.report.figures import elo_gap, rounded
from tdarena.report.tables import table
from tdarena.support.text import counted

HEADERS = ("Param", "Range", "Start", "Best", "Gain", f"Within {TOLERANCE} Elo")
LEGEND = (
    "The last two columns are the search's rough estimates: the Elo that each change gains, and "
    f"the values that lose at most {TOLERANCE} Elo. The narrower those, the more the param matters."
)
#: Past this share of the check's deals, repeats are worth a word.
_MANY_REPEATS = 0.1


def headline(tuning: Tuning) -> str:
    if tuning.is_unchanged:
        return f"No gain: {counted(tuning.searched, 'deal')} found no params better than the start."
    if not tuning.gain:
        return "No gain was measured, as no deal has checked these params."
    against = f" against {', '.join(tuning.against)}" if tuning.against else ""
    gain = elo_gap(*tuning.gain, over=f" on the start{against}")
    measured = f"{gain}, in {counted(tuning.checked, 'deal')} that the search never saw"
    if tuning.best_faults:
        return f"No gain to use: the best params found make the bot fault. They are {measured}."
    if tuning.is_gain:
        return f"A gain: the best params are {measured}."
    if tuning.gain.high is not None and tuning.gain.high < 0:
        return f"No gain: the best params found are {measured}."
    return f"No gain is shown: the best params found are {measured}."


def row(param: TunedParam) -> tuple[str, ...]:
    return (
        param.name,
        _span(param.range),
        "unset" if param.start is None else str(param.start),
        str(param.best),
        "" if param.gain is None else f"{param.gain:+.0f}" if abs(param.gain) > 0.5 else "0",
        "any" if param.good == param.range else _span(param.good),
    )


def _span(ends: Sequence[float]) -> str:
    return str(ends[0]) if ends[0] == ends[1] else f"{ends[0]}..{ends[1]}"


def remarks(tuning: Tuning) -> Iterator[str]:
    """What the user should know beyond the result. These name no file."""
    if tuning.is_level and tuning.against:
        yield (
            "In every deal of the search both sets of params did alike against the rival. Either "
            "it is too weak or too strong to tell them apart, or the bot does not read these names."
        )
    elif tuning.is_level:
        yield (
            "Every deal of the search was level, so these params seem to change nothing. Check "
            "that the bot reads them, under these names."
        )
    elif tuning.gain and tuning.gain.elo > 0 and not (tuning.is_gain or tuning.best_faults):
        yield "They may still be better. A new run with a larger budget would narrow the interval."
    for param in tuning.params:
        name = param.name
        for end, safe, way in zip(param.range, param.safe, ("Lower", "Higher"), strict=True):
            if safe != end:
                yield f"{way} values of {name} make the bot fault, so the search kept to {safe}."
            elif param.best == end != param.start and param.good != param.range:
                yield f"{name} is best at an end of its range. {way} values may be better still."
    if tuning.start_faults:
        yield (
            f"The start's params faulted in {counted(len(tuning.start_faults), 'deal')} of the "
            "check, and lost by it."
        )
    if tuning.rival_faults:
        yield f"A rival faulted in {counted(tuning.rival_faults, 'deal')}, which did not count."
    if tuning.repeats > _MANY_REPEATS * tuning.checked:
        yield (
            f"{tuning.repeats:,} of the check's deals repeat another move for move, and do not "
            "narrow the interval. Raise --opening to vary them."
        )


def fault_count(tuning: Tuning) -> str:
    if found := tuning.best_faults:
        return f"The best params faulted in {counted(len(found), 'deal')} of the check."
    return f"The bot faulted with {len(tuning.faults):,} of the {2 * tuning.searched:,} sets tried."


def as_text(tuning: Tuning, run: Path, ending: str) -> str:
    parts = [headline(tuning)]
    if tuning.is_level:
        return "\n\n".join([*parts, *remarks(tuning), ending]).rstrip()
    parts += [table(HEADERS, [row(param) for param in tuning.params], left={0}), LEGEND]
    parts.append("\n".join(remarks(tuning)))
    if found := tuning.best_faults or tuning.faults:
        parts.append(f"{fault_count(tuning)} {faults.first_fault_with_params(run, *found[0])}")
    return "\n\n".join(filter(None, [*parts, ending]))


def as_data(tuning: Tuning, run: Path, seed: int, written: Path | None) -> dict[str, object]:
    elo, low, high = map(rounded, tuning.gain or [None] * 3)
    fields = ("range", "start", "gain", "good", "safe")
    return {
        "params": tuning.best,
        "elo": elo,
        "low": low,
        "high": high,
        "deals": tuning.searched + tuning.checked,
        "checked": tuning.checked,
        "gained": tuning.is_gain,
        "faults": len(tuning.faults) + len(tuning.best_faults),
        "effects": {own.name: {key: getattr(own, key) for key in fields} for own in tuning.params},
        "summary": headline(tuning),
        "remarks": list(remarks(tuning)),
        "seed": seed,
        "run": str(run),
        "written": written and str(written),
    }
