"""Repeating an earlier verdict, where it is proven that nothing which matters has changed."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from tdarena.experiments.driver import Experiment
from tdarena.experiments.history import Trial, TrialBot
from tdarena.formats.sprt import SprtPlanner
from tdarena.runner.watcher import Watcher
from tdarena.support.text import printable
from tdarena.versions import libraries, sources
from tdarena.versions.copies import scratch_folder
from tdarena.versions.repository import MOST_FILES, MOST_MB, repository_of
from tdarena.versions.unplayable import Unplayable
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


async def without_play(
    experiment: Experiment, trials: Sequence[Trial], asked: Trial, versions: Sequence[Version]
) -> Trial | None:
    """The verdict, if no test is needed for it. `versions` are the candidate and the baseline."""
    if experiment.tournament.settings.limits.has_bank:
        # Such a line has no count of losses on time, since any one of them failed the candidate.
        trials = [it for it in trials if it.reason != "faults" or it.time_losses]
    if earlier := _earlier_verdict(trials, asked):
        # After a gain, both of today's sides are what was then the candidate.
        is_same_pair = earlier.baseline.proof == asked.baseline.proof
        sides = zip(earlier.bots if is_same_pair else earlier.bots[:1], versions, strict=False)
        installed = [(then.installed, _installed(now, then.libraries)) for then, now in sides]
        if all((then or "") == now for then, now in installed):
            return earlier
        # An older tdarena did not record them.
        is_unknown = all(then is None for then, _ in installed)
        return earlier if is_unknown and await _still_plays(experiment) else None
    if not _are_one_commit(asked, versions) or not await _still_plays(experiment):
        return None
    ours = asked.candidate
    for trial in reversed(_standing(trials, asked)):
        then = trial.candidate
        is_same = (then.commit, then.path, then.kept) == (ours.commit, ours.path, ours.kept)
        if trial.verdict == "pass" and is_same and not then.dirty:
            return trial
    return replace(asked, verdict="pass" if asked.question.elo0 < 0 else "fail", reason="same")


def _installed(version: Version, used: Sequence[str]) -> str:
    return libraries.digest_of(version.described, used) if version.stored.snapshot else ""


def with_libraries(bot: TrialBot, version: Version, used: Collection[str]) -> TrialBot:
    names = sorted(name for name in used if name == printable(name))
    return replace(bot, libraries=names, installed=_installed(version, names))


def _are_one_commit(asked: Trial, versions: Sequence[Version]) -> bool:
    commands = {sources.fingerprint(version.described, {}) for version in versions}
    return _is_own_baseline(asked) and not asked.baseline.borrowed and len(commands) == 1


async def _still_plays(experiment: Experiment) -> bool:
    """One deal, which is not kept, shows a broken library or a file that git does not hold."""
    tournament = experiment.tournament
    tournament = replace(tournament, settings=replace(tournament.settings, deals=1))
    with scratch_folder() as scratch:
        quiet = experiment._replace(
            tournament=tournament, folder=scratch / "run", watcher=Watcher()
        )
        try:
            async with quiet.played(SprtPlanner, "") as (_, sprt):
                return not sprt.faults.first
        except Unplayable:
            return False


def _standing(trials: Sequence[Trial], asked: Trial) -> list[Trial]:
    """The passes and the fails that answered the same question."""
    question = (asked.contest, asked.conditions, asked.question)
    return [
        trial
        for trial in trials
        # A failed build may have been the machine's doing, and is quick to try again.
        if trial.verdict != "undecided" and trial.reason != "build"
        if (trial.contest, trial.conditions, trial.question) == question
    ]


def _earlier_verdict(trials: Sequence[Trial], asked: Trial) -> Trial | None:
    """The pass or fail that stands for the same bots and the same question."""
    ours, theirs = asked.bots
    if not ours.proof or not theirs.proof:
        return None
    if theirs.borrowed and theirs.kept.items() & ours.kept.items():
        return None  # a repeated verdict would lack the warning that the two share those files
    for trial in reversed(_standing(trials, asked)):
        then = trial.candidate
        if trial.has_lost and trial.reason == "strength" and _is_own_baseline(trial):
            continue  # a commit can lose to itself only by chance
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


def _is_own_baseline(trial: Trial) -> bool:
    ours, theirs = trial.bots
    is_clean = bool(ours.commit) and not ours.dirty and not theirs.dirty
    return is_clean and (ours.commit, ours.path, ours.kept) == (
        theirs.commit,
        theirs.path,
        theirs.kept,
    )
