"""Repeating an earlier verdict, where it is proven that nothing which matters has changed."""

from collections.abc import Sequence

from tdarena.experiments.history import Trial, TrialBot
from tdarena.versions.repository import MOST_FILES, MOST_MB, repository_of
from tdarena.versions.version import Version


def why_unproven(version: Version) -> str:
    """For a bot that has no proof."""
    if not version.hashes:
        return f"The command of {version.name} names no file, so it is always tested."
    where = "is in no git repository"
    if repository_of(version.described):
        where = f"is in a repository of over {MOST_FILES:,} files or {MOST_MB:,} MB"
    return (
        f"{version.name} {where} and has not declared its sources, so it is always tested. If its "
        "folder is all that it is made of, add sources = [] to its bot.toml."
    )


def earlier_verdict(trials: Sequence[Trial], asked: Trial) -> Trial | None:
    """The pass or fail that stands for the same bots and the same question."""
    ours, theirs = asked.bots
    if not ours.proof or not theirs.proof:
        return None
    if theirs.borrowed and theirs.kept.items() & ours.kept.items():
        return None  # a repeated verdict would lack the warning that the two share those files
    question = (asked.contest, asked.conditions, asked.question)
    for trial in reversed(trials):
        then = trial.candidate
        # A failed build may have been the machine's doing, and is quick to try again.
        stands = trial.verdict != "undecided" and trial.reason != "build"
        if not stands or (trial.contest, trial.conditions, trial.question) != question:
            continue
        # The night after a gain, the best commit is the candidate itself.
        has_become_baseline = trial.verdict == "pass" and _is_same_bot(then, theirs)
        if then.proof == ours.proof and (
            trial.baseline.proof == theirs.proof or has_become_baseline
        ):
            return trial
    return None


def _is_same_bot(a: TrialBot, b: TrialBot) -> bool:
    if a.proof == b.proof:
        return True
    is_clean = bool(a.commit) and not a.dirty and not b.dirty
    return is_clean and (a.commit, a.path, a.fingerprint) == (b.commit, b.path, b.fingerprint)
