"""What `tune` found, in words and as JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tdarena.experiments.lead import rounded_down
from tdarena.experiments.tuning import TunedParam, Tuning
from tdarena.replays import faults
from tdarena.report import lead
from tdarena.report.tables import table
from tdarena.support.text import counted

#: Past this share of the check's deals, repeats are worth a word.
_MANY_REPEATS = 0.1


def headline(tuning: Tuning) -> str:
    if tuning.is_unchanged:
        return f"No gain: {counted(tuning.searched, 'deal')} found no params better than the start."
    if not tuning.gain:
        return "No gain was measured, as no deal has checked these params."
    against = f" against {', '.join(tuning.against)}" if tuning.against else ""
    gain = lead.in_words(tuning.lead, over=f" on the start{against}")
    measured = f"{gain}, in {counted(tuning.checked, 'deal')} that the search never saw"
    if tuning.best_faults:
        return f"No gain to use: the best params found make the bot fault. They are {measured}."
    if tuning.is_best_short_of_time:
        return (
            "No gain to use: the best params found lose on time more often than chance explains. "
            f"They are {measured}."
        )
    if tuning.is_gain:
        return f"A gain: the best params are {measured}."
    if tuning.gain.high is not None and tuning.gain.high < 0:
        return f"No gain: the best params found are {measured}."
    return f"No gain is shown: the best params found are {measured}."


def tolerance(tuning: Tuning) -> str:
    return f"{tuning.tolerance:,.12g} {'in score' if tuning.searched_by == 'score' else 'Elo'}"


def headers(tuning: Tuning) -> tuple[str, ...]:
    return "Param", "Range", "Start", "Best", "Gain", f"Within {tolerance(tuning)}"


def legend(tuning: Tuning) -> str:
    return (
        "The last two columns are the search's rough estimates: each change's part of the measured "
        f"gain, and the values that lose at most {tolerance(tuning)}. The narrower those, the more "
        "the param matters."
    )


def row(tuning: Tuning, param: TunedParam) -> tuple[str, ...]:
    digits = tuning.lead.digits if tuning.rate_by == "score" else 0
    gain = None if param.gain is None else rounded_down(param.gain, digits)
    return (
        param.name,
        _span(param.range),
        "unset" if param.start is None else str(param.start),
        str(param.best),
        "" if gain is None else f"{gain:+,.{digits}f}" if gain else "0",
        "any" if param.good == param.range else _span(param.good),
    )


def _span(ends: Sequence[float]) -> str:
    return str(ends[0]) if ends[0] == ends[1] else f"{ends[0]}..{ends[1]}"


def remarks(tuning: Tuning) -> Iterator[str]:
    """What the user should know beyond the result. These name no file."""
    if tuning.searched_by != tuning.rate_by:
        yield (
            f"The search went by {tuning.searched_by}, and only its check is counted by "
            f"{tuning.rate_by} here. To search by {tuning.rate_by}, start a new run with "
            f"--rate-by {tuning.rate_by}."
        )
    if tuning.time_losses:
        best, start = tuning.checked_time_losses
        in_check = f" In the check the best params had {best:,}, and the start {start:,}."
        yield (
            f"The bot ran out of time {counted(tuning.time_losses, 'time')} in "
            f"{counted(tuning.searched + tuning.checked, 'deal')}. Under a bank that is a lost "
            f"game, and no fault.{in_check if tuning.checked else ''}"
        )
    if tuning.is_level and tuning.time_losses >= tuning.searched:
        yield "Every deal of the search was level, since the clock decided it. Give it more time."
    elif tuning.is_level and tuning.against:
        yield (
            "In every deal of the search both sets of params did alike against the rival. Either "
            "it is too weak or too strong to tell them apart, or the bot does not read these names."
        )
    elif tuning.is_level:
        yield (
            "Every deal of the search was level, so these params seem to change nothing. Check "
            "that the bot reads them, under these names."
        )
    elif tuning.gain and tuning.gain[0] > 0 and tuning.is_best_fit and not tuning.is_gain:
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
    rows = [row(tuning, param) for param in tuning.params]
    parts += [table(headers(tuning), rows, left={0}), legend(tuning)]
    parts.append("\n".join(remarks(tuning)))
    if found := tuning.best_faults or tuning.faults:
        parts.append(f"{fault_count(tuning)} {faults.first_fault_with_params(run, *found[0])}")
    return "\n\n".join(filter(None, [*parts, ending]))


def as_data(tuning: Tuning, run: Path, seed: int, written: Path | None) -> dict[str, object]:
    fields = ("range", "start", "gain", "good", "safe")
    return {
        "params": tuning.best,
        "rate_by": tuning.rate_by,
        **lead.as_data(tuning.lead),
        "deals": tuning.searched + tuning.checked,
        "checked": tuning.checked,
        "gained": tuning.is_gain,
        "faults": len(tuning.faults) + len(tuning.best_faults),
        "effects": {own.name: {key: getattr(own, key) for key in fields} for own in tuning.params},
        "tolerance": tuning.tolerance,
        "summary": headline(tuning),
        "remarks": list(remarks(tuning)),
        "seed": seed,
        "run": str(run),
        "written": written and str(written),
    }
