"""A test's verdict: as a sentence with its evidence, as JSON, as Markdown and as JUnit XML."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from tdarena.experiments.history import Slowdown, Trial, decimals_for
from tdarena.experiments.regress import Verdict
from tdarena.report.figures import duration, elo_gap
from tdarena.report.junit import JunitCase, Problem, junit
from tdarena.report.swings import describe_swing
from tdarena.report.tables import fenced, markdown_text
from tdarena.support.text import counted, printable, with_interval

_BOT_FIELDS = ("name", "fingerprint", "path", "commit", "dirty")


def sentence(verdict: Verdict) -> str:
    trial = verdict.trial
    ours, theirs, deals = trial.candidate.name, trial.baseline.name, counted(trial.deals, "deal")
    rivals = ", ".join(trial.against) or theirs
    measured = f"{_lead(trial)} after {deals}"
    if trial.against:
        theirs += f", by how each did against {rivals}"
        theirs += "," if trial.verdict == "undecided" else ""
    if trial.reason == "same":
        said = f"{ours} and {trial.baseline.name} are one commit, so there is nothing to test"
    elif trial.reason == "build":
        said = f"{ours} does not build"
    elif (on_time := trial.time_losses) and on_time.are_too_many:
        said = (
            f"{ours} lost on time more often than chance explains: {on_time.candidate:,} times in "
            f"{deals}, against {on_time.baseline:,} for {trial.baseline.name}"
        )
    elif trial.reason == "faults":
        said = f"{ours} had {counted(trial.faults, 'fault')} in {deals} against {rivals}"
    elif trial.reason == "repeats":
        said = (
            f"{ours} against {theirs} is {measured}, of which {verdict.repeats:,} repeat another "
            f"move for move; to vary them, pass --opening {verdict.opening + 4}"
        )
    elif trial.verdict == "undecided":
        more = counted(_roughly(verdict.deals_to_go or 1), "more deal")
        said = f"{ours} against {theirs} is {measured}; a verdict would take about {more}"
    else:
        said = f"{ours} {_finding(trial)} {theirs}: {measured}"
        if verdict.all_level:
            said += ", every one of them level"
    if verdict.skipped and trial.reason != "same":
        said += f" (as tested on {trial.date[:10]}; nothing has changed since)"
    if trial.slowdown:
        said += (
            f". {'But' if trial.verdict == 'pass' else 'Also,'} {_slower(trial, trial.slowdown)}"
        )
    return printable(f"{trial.verdict.upper()}: {said}.")


def _lead(trial: Trial) -> str:
    value, low, high = trial.lead
    if value is None:
        return "not measured"
    if trial.rate_by == "place":
        return elo_gap(value, low, high)
    spec = f"+z,.{max(0, decimals_for([trial]))}f"
    return with_interval(f"{value:{spec}} in score a match", low, high, spec)


def _slower(trial: Trial, times: Slowdown) -> str:
    mean, slowest, before = (
        duration(1000 * ms) for ms in (times.move_ms, times.slowest_ms, times.baseline_move_ms)
    )
    limit = "" if times.has_bank else f", under a limit of {times.limit_ms:,} ms"
    return (
        f"{trial.candidate.name} is slower: it takes {mean} a move, where {trial.baseline.name} "
        f"takes {before}, and its slowest took {slowest}{limit}"
    )


def _finding(trial: Trial) -> str:
    """Only what the bounds that were tested bear out."""
    elo0, elo1 = trial.question.elo0, trial.question.elo1
    unit = "Elo" if trial.question.model == "logistic" else "nElo"
    if trial.verdict == "pass":
        if elo0 < 0:
            return f"is not {-elo0:g} {unit} weaker than"
        return f"is more than {elo0:g} {unit} stronger than" if elo0 else "is stronger than"
    if elo1 > 0:
        return f"is not {elo1:g} {unit} stronger than"
    return f"is more than {-elo1:g} {unit} weaker than" if elo1 else "is weaker than"


def figures(trial: Trial) -> Iterator[str]:
    """A line each. There are none if nothing was played."""
    if not trial.deals:
        return
    if trial.wins is not None:
        results = (trial.wins, "win"), (trial.draws, "draw"), (trial.losses, "loss")
        said = ", ".join(
            counted(count or 0, noun, "losses" if noun == "loss" else None)
            for count, noun in results
        )
        yield f"Matches{' against the rivals' if trial.against else ''}: {said}"
    if trial.pentanomial:
        yield f"Pentanomial: {trial.pentanomial}"
    if (on_time := trial.time_losses) and (on_time.candidate or on_time.baseline):
        yield printable(
            f"Lost on time: {trial.candidate.name} {on_time.candidate:,}, "
            f"{trial.baseline.name} {on_time.baseline:,}"
        )
    if trial.nelo is not None:
        yield with_interval(f"nElo: {trial.nelo:+.1f}", trial.nelo_low, trial.nelo_high, "+.1f")
    elif trial.wins is not None:
        yield "nElo: not measured, since no two deals scored differently"
    fails, passes = trial.question.bounds
    yield f"LLR: {trial.llr:+.2f} (fails at {fails:+.2f}, passes at {passes:+.2f})"


def _roughly(count: int) -> int:
    return int(float(f"{count:.2g}"))


def evidence(verdict: Verdict) -> Iterator[str]:
    if verdict.trouble:
        yield printable(verdict.trouble)
    trial, run = verdict.trial, verdict.run or Path()
    ours, theirs = trial.candidate.name, trial.baseline.name
    for swing in verdict.swings:
        yield describe_swing(swing, ours, theirs, run, has_rivals=bool(trial.against))
    if verdict.bisect:
        unless = ", unless it is in changes that no commit has" if trial.candidate.dirty else ""
        yield printable(
            f"The cause lies among {verdict.commits:,} commits{unless}. To find which:\n"
            f"  {verdict.bisect}"
        )


def as_text(verdict: Verdict) -> str:
    return "\n\n".join(
        ["\n  ".join([sentence(verdict), *figures(verdict.trial)]), *evidence(verdict)]
    )


def as_markdown(verdict: Verdict) -> str:
    trial = verdict.trial
    facts = [*figures(trial), f"Game: {trial.game}, {trial.players} seats, seed {trial.seed}"]
    listed = "\n".join(f"- {markdown_text(fact)}" for fact in facts)
    headline = f"**{markdown_text(sentence(verdict))}**"
    return "\n\n".join([headline, listed, *map(fenced, evidence(verdict))]) + "\n"


def as_data(verdict: Verdict) -> dict[str, object]:
    data = msgspec.structs.asdict(verdict.trial)
    for private in ("version", "contest", "conditions"):
        del data[private]
    for side in ("candidate", "baseline"):
        data[side] = {key: getattr(data[side], key) for key in _BOT_FIELDS}
    data |= {
        "summary": sentence(verdict),
        "run": verdict.run and printable(str(verdict.run)),
        "skipped": verdict.skipped,
        "deals_to_go": verdict.deals_to_go,
        "swings": verdict.swings,
        "bisect": verdict.bisect and printable(verdict.bisect),
        "trouble": printable(verdict.trouble),
    }
    return data


def as_junit(verdict: Verdict, seconds: float) -> str:
    trial = verdict.trial
    problems: dict[str, Problem] = {"fail": "failure", "undecided": "skipped"}
    name = f"{trial.candidate.name} against {trial.baseline.name} at {trial.game}"
    told = f"{as_text(verdict)}\n\nSeed: {trial.seed}"
    return junit("regress", [JunitCase(name, problems.get(trial.verdict), told, seconds)])


def no_verdict(why: str) -> tuple[str, str]:
    """The JUnit and the Markdown of a test that could not be made."""
    markdown = f"**ERROR: there is no verdict.**\n\n{fenced(printable(why))}\n"
    return junit("regress", [JunitCase("the test", "error", why)]), markdown
