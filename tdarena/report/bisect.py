"""What a bisection found, as text and as JSON."""

from collections.abc import Iterator

from tdarena.experiments.bisect import Bisected
from tdarena.experiments.commit_line import Commit
from tdarena.report import lead
from tdarena.report.figures import chance
from tdarena.report.swings import describe_swing
from tdarena.support.text import counted, one_line, printable

#: A step that is less likely than this is not worth naming.
_LIKELY = 0.5


def sentence(found: Bisected) -> str:
    (good, bad), deals = found.end_names, counted(found.deals, "deal")
    sure = f"with a chance of {chance(found.chance)} after {deals}"
    match found.reason:
        case "commit":
            return f"FOUND: {_named(found.among[0])} lost the strength, {sure}."
        case "skipped":
            return (
                f"NO SINGLE COMMIT: one of these {len(found.among)} lost the strength, {sure}. "
                "Only the last of them can play."
            )
        case "spread":
            return f"NO SINGLE COMMIT: the loss is spread over several, after {deals}."
        case "no loss":
            unit = "normalised Elo" if found.rate_by == "score" else "Elo"
            least = f"{found.least_loss:g} {unit}"
            return f"NO LOSS: {bad} is not {least} weaker than {good}, after {deals}."
        case "repeats":
            return (
                f"UNDECIDED after {deals}, since they repeat one another. Start a new run with a "
                "larger --opening."
            )
    return f"UNDECIDED after {deals}. To go on, give a larger budget and the same run as --out."


def as_text(found: Bisected) -> str:
    among = [f"  {_named(commit)}" for commit in found.among if found.reason == "skipped"]
    blocks = ["\n".join([sentence(found), *among]), "\n".join(_facts(found)), found.trouble]
    if found.swing:
        theirs, ours = found.step_names
        blocks.append(
            describe_swing(found.swing, ours, theirs, found.run, has_rivals=bool(found.rivals))
        )
    return printable("\n\n".join(filter(None, blocks)))


def _facts(found: Bisected) -> Iterator[str]:
    is_located = found.reason in ("commit", "skipped")
    is_likely = found.reason != "no loss" and found.chance >= _LIKELY
    if found.reason == "spread" and is_likely:
        yield f"A part of it came with {_named(found.among[-1])}. Bisect on each side for the rest."
    elif not is_located and is_likely:
        yield f"The likeliest is {_named(found.among[-1])}, at {chance(found.chance)}."
    if found.step.measured and is_likely and found.step_names != found.end_names:
        older, newer = found.step_names
        yield f"{newer} against {older}: {lead.in_words(found.step)}."
    if found.whole.measured:
        good, bad = found.end_names
        yield f"{bad} against {good}: {lead.in_words(found.whole)}."
    if found.reason == "budget" and found.deals < found.fewest_deals:
        yield (
            f"By score there is no answer before {counted(found.fewest_deals, 'deal')}, since a "
            "rare, large loss may not have shown yet. A larger --least-loss needs fewer."
        )
    for commit, why in found.skipped:
        yield one_line(f"Stepped over {commit.hash[:10]}: {why.rstrip('.')}.")
    if found.reason == "commit" and (merged := found.among[0].merged):
        yield f"It is a merge. To look within it, bisect {merged}."


def _named(commit: Commit) -> str:
    return f"{commit.hash[:10]} ({one_line(commit.subject, 72)})"


def as_data(found: Bisected) -> dict[str, object]:
    return {
        "commit": found.among[0].hash if found.reason == "commit" else None,
        "chance": min(round(found.chance, 4), 0.9999),
        "deals": found.deals,
        "reason": found.reason,
        "summary": sentence(found),
        "likeliest": [commit.hash for commit in found.among],
        "rate_by": found.rate_by,
        "step": lead.as_data(found.step),
        "range": lead.as_data(found.whole),
        "skipped": [{"commit": over.hash, "why": printable(why)} for over, why in found.skipped],
        "swing": found.swing,
        "trouble": printable(found.trouble),
        "seed": found.seed,
        "run": printable(str(found.run)),
    }
