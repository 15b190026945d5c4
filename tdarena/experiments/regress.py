"""Running one test, from the two specs to the recorded verdict."""

import datetime
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from tdarena.build import pins
from tdarena.config.options import as_list
from tdarena.core.measure import Measure
from tdarena.core.settings import RateBy, Settings
from tdarena.experiments import baseline, history, skipping
from tdarena.experiments.ancestry import ancestries
from tdarena.experiments.commit_line import span_of
from tdarena.experiments.driver import Experiment, against_rivals, lopsided_rivals
from tdarena.experiments.figures import with_figures
from tdarena.experiments.history import Trial, TrialBot
from tdarena.experiments.requests import RegressRequest
from tdarena.experiments.swings import Swing, worst_swings
from tdarena.formats.bisect import USUAL_LEAST_LOSS
from tdarena.formats.planner import Field
from tdarena.formats.sprt import SprtPlanner, scale_of
from tdarena.ratings.evidence import Evidence
from tdarena.replays import faults
from tdarena.runner.admission import Admission
from tdarena.runner.watcher import Watcher
from tdarena.store import database
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.text import command_line, counted
from tdarena.versions import git, specs
from tdarena.versions.bot import Bot
from tdarena.versions.cache import digest_of
from tdarena.versions.unplayable import BuildFailed
from tdarena.versions.version import Version, read_version

BEST = "@:best"


class Origin(NamedTuple):
    #: Where the bot lies in its working tree, if it has one.
    path: Path | None
    #: What its spec sets, and the end of the spec that does so.
    params: dict[str, Any]
    params_text: str
    #: The start of its spec, if that is `uci:` or the like.
    protocol_text: str


class Verdict(msgspec.Struct):
    trial: Trial
    run: Path | None = None
    #: Whether the trial is an earlier one, repeated.
    skipped: bool = False
    deals_to_go: int | None = None
    #: How many deals repeated another, with this many random moves to open each.
    repeats: int = 0
    opening: int = 0
    all_level: bool = False
    swings: list[Swing] = []
    #: What the failed build said, or the first fault with its hint.
    trouble: str = ""
    #: After a failure that spans several commits: how many, and the command that bisects them.
    commits: int = 0
    bisect: str | None = None


def measure_of(request: RegressRequest, settings: Settings) -> RateBy:
    """A test that is resumed keeps its own, and the question's model goes with it."""
    if not request.rate_by and request.out and Path(request.out, database.FILE).exists():
        with Run(Path(request.out)) as run:
            settings = run.settings if run.has_begun else settings
    return Measure.of(settings).rate_by


def find_bots(
    request: RegressRequest, settings: Settings, watcher: Watcher
) -> tuple[list[Bot], list[Origin]]:
    """The candidate, the baseline and any rivals, and where each of the first two comes from."""
    resolved, origins, best = [], [], None
    history_file = Path(request.history)
    trials = history.read_history(history_file)
    for word in as_list([request.candidate, request.baseline]):
        _, unnamed = specs.split_name(word)
        whole = specs.without_protocol(unnamed)
        spec, params = specs.split_params(whole, Path.cwd())
        pinned = None if os.path.exists(spec) else specs.split_ref(spec, Path.cwd())
        path = pinned[0] if pinned else Path(spec).absolute() if os.path.exists(spec) else None
        best = None
        if pinned and spec.endswith(BEST):
            in_repository = git.path_in_repository(pinned[0])
            best = history.best_bot(trials, in_repository, history.contest_of(settings))
            if not best:
                watcher.warn(f"{history_file} has no earlier test of this bot, so :best is HEAD~1.")
            at_best = f"{spec.removesuffix(BEST)}@{(best and best.commit) or 'HEAD~1'}"
            word = word.removesuffix(whole) + at_best + whole.removeprefix(spec)
        resolved.append(word)
        origins.append(Origin(path, params, whole.removeprefix(spec), unnamed.removesuffix(whole)))
    ours, theirs, *rivals = specs.from_command_line(
        [*resolved, *as_list(request.against)], single=2
    )
    if theirs.commit and path:
        in_repository = git.path_in_repository(path)
        theirs = baseline.as_it_was(theirs, in_repository, best, trials, history_file)
    return [ours, theirs, *rivals], origins


async def try_candidate(
    experiment: Experiment, bots: Sequence[Bot], origins: Sequence[Origin], request: RegressRequest
) -> Verdict:
    settings = experiment.tournament.settings
    measure = Measure.of(settings)
    question = request.question(measure)
    foreign = experiment.tournament.surroundings.foreign(experiment.folder)
    versions = [read_version(bot, foreign) for bot in bots]
    rivals = {rival.name: rival.proof() for rival in versions[2:]}
    # A gain that comes from params on the command line is not the commit's.
    is_retuned = origins[0].params != origins[1].params
    candidate, theirs = (
        _trial_bot(version, origin, is_retuned and bool(origin.params))
        for version, origin in zip(versions[:2], origins, strict=True)
    )
    trial = Trial(
        date=datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        verdict="undecided",
        reason="budget",
        rate_by=measure.rate_by,
        wins=0,
        draws=0,
        losses=0,
        pentanomial=[0] * 5 if len(settings.teams) == 2 and not measure.is_by_score else None,
        seed=settings.seed,
        game=settings.game_name,
        players=settings.players,
        candidate=candidate,
        baseline=theirs,
        against=list(rivals),
        question=question,
        shared_libraries=request.shared_libraries,
        contest=history.contest_of(settings),
        conditions=history.conditions_of(
            settings, request.max_faults, [*rivals.values()], question.model
        ),
    )
    history_file = Path(request.history)
    past = history.read_history(history_file)
    if candidate.pins != theirs.pins and history.allows_sharing(past, trial):
        trial = replace(trial, shared_libraries=True)
        tournament = replace(experiment.tournament, shares_libraries=True)
        experiment = experiment._replace(tournament=tournament)
    proofs = [candidate.proof, theirs.proof, *rivals.values()]
    unproven = [version for version, proof in zip(versions, proofs, strict=True) if not proof]
    if request.skip_tested and unproven:
        experiment.watcher.warn(skipping.why_unproven(unproven[0]))
    elif request.skip_tested and (
        earlier := await skipping.without_play(experiment, past, trial, versions[:2])
    ):
        was_uncommitted = earlier.candidate.dirty or not earlier.candidate.commit
        if was_uncommitted and candidate.commit and not candidate.dirty:
            # Tested first and committed since: only with its commit can it become the best.
            then = earlier.candidate
            committed = replace(candidate, libraries=then.libraries, installed=then.installed)
            history.record(history_file, replace(earlier, candidate=committed))
        baseline.keep_for_later(history_file, trial, None)
        return Verdict(earlier, skipped=True)
    try:
        verdict, is_news = await _play(experiment, trial)
    except BuildFailed as failure:
        if failure.bot != candidate.name:
            raise
        failed = replace(trial, verdict="fail", reason="build")
        verdict, is_news = Verdict(failed, trouble=str(failure)), True
    if is_news or not any(_is_recorded_as(it, verdict.trial) for it in past):
        history.record(history_file, verdict.trial)
    baseline.keep_for_later(history_file, trial, verdict.run)
    return verdict


def _is_recorded_as(line: Trial, trial: Trial) -> bool:
    """Whether a line, which an earlier release may have written, is of this very test."""
    keys = (
        "verdict",
        "reason",
        "deals",
        "llr",
        "seed",
        "bots",
        "question",
        "contest",
        "conditions",
    )
    return all(getattr(line, key) == getattr(trial, key) for key in (*keys, "shared_libraries"))


async def _play(experiment: Experiment, trial: Trial) -> tuple[Verdict, bool]:
    """The verdict, and whether any match was played for it."""
    ours, theirs = (bot.name for bot in trial.bots)
    heading = f"Testing {ours} against {theirs} at {trial.game}{against_rivals(trial.against)}."
    _warn_of_floor(experiment, trial)
    async with experiment.played(SprtPlanner, heading) as ((run, admission), sprt):
        candidate, baseline = (_as_played(bot, admission) for bot in trial.bots)
        if not admission.file_warnings.unsteady.isdisjoint(trial.against):
            candidate = replace(candidate, proof=None)
        trial = replace(trial, candidate=candidate, baseline=baseline)
        return _conclude(run, sprt, trial, experiment.watcher), run.added > 0


def _warn_of_floor(experiment: Experiment, trial: Trial) -> None:
    settings, question = experiment.tournament.settings, trial.question
    scale = scale_of(Field.of(settings, ()))
    fewest = scale.fewest_deals(question.elo1 - question.elo0, question.alpha)
    if settings.deals < fewest:
        experiment.watcher.warn(
            f"By score, this question has no verdict before {counted(fewest, 'deal')}, since a "
            "rare, large loss may not have shown yet. Raise --max-deals, or move --elo0 and "
            "--elo1 further apart."
        )


def _conclude(run: Run, sprt: SprtPlanner, trial: Trial, watcher: Watcher) -> Verdict:
    _check_others(run, sprt, watcher)
    if sprt.stop != "repeats" and (weighing := Evidence(run).weighing).has_many_repeats:
        watcher.warn(weighing.warning(run))

    judged = set(range(1, sprt.deals + 1)) - sprt.spoilt
    test = sprt.test
    trial = replace(
        with_figures(trial, run, sprt, judged),
        verdict="fail" if sprt.stop == "faults" else test.verdict or "undecided",
        reason=sprt.stop or "budget",
        seed=run.settings.seed,
    )
    return Verdict(
        trial,
        run.folder,
        deals_to_go=test.deals_to_go() if trial.reason == "budget" else None,
        repeats=sprt.repeats.count,
        opening=run.settings.opening,
        all_level=set(test.counts) == {test.scale.level},
        swings=list(worst_swings(run, sprt.matchup, judged)) if test.verdict == "fail" else [],
        trouble=_trouble(run, sprt),
    )


def _check_others(run: Run, sprt: SprtPlanner, watcher: Watcher) -> None:
    """Give no verdict by a baseline or by rivals that are no measure."""
    is_spoilt = sprt.stop == "spoilt" or (sprt.stop != "faults" and not sprt.test.deals)
    for bot, count in sprt.faults.spoilt_by.most_common():
        who = f"The {'baseline' if bot == sprt.baseline else 'rival'} {bot}"
        spoilt = f"{who} faulted in {count:,} of {sprt.deals:,} deals"
        if is_spoilt:
            raise InputError(
                f"{spoilt}, so it is no measure of anything. Mend it, or choose another. "
                f"{_first_fault(run, sprt, bot)}"
            )
        watcher.warn(f"{spoilt}, which are left out.")
    if sprt.is_short_of_time(sprt.baseline):
        watcher.warn(
            f"The baseline {sprt.baseline} lost on time more often than chance explains, and "
            "those losses count. To compare how the two play, give them more time."
        )
    if sprt.stop == "rivals":
        raise lopsided_rivals(sprt.deals)


def _trouble(run: Run, sprt: SprtPlanner) -> str:
    if sprt.is_short_of_time(sprt.candidate):
        return faults.first_fault_told(run.folder, *sprt.faults.first_loss_on_time[sprt.candidate])
    return _first_fault(run, sprt, sprt.candidate) if sprt.candidate in sprt.faults.first else ""


def _first_fault(run: Run, sprt: SprtPlanner, bot: str) -> str:
    return faults.first_fault_told(run.folder, *sprt.faults.first[bot])


def _trial_bot(version: Version, origin: Origin, is_retuned: bool) -> TrialBot:
    bot, path = version.described, origin.path
    kept = baseline.kept_hashes(version, origin.params)
    borrowed = bool(bot.snapshot and bot.snapshot.is_borrowed and bot.snapshot.untracked)
    known = TrialBot(bot.name, version.fingerprint, kept=kept, borrowed=borrowed)
    asked = sorted(pins.asked_by(version.stored).items())
    known = replace(known, proof=version.proof(), pins=digest_of(asked)[:16] if asked else None)
    if not path:
        return known
    state = (
        (bot.commit, False)
        if bot.commit
        else git.working_commit(
            path, None if bot.sources is None else bot.other_paths, version.foreign
        )
    )
    if not state:
        return known
    commit, dirty = state
    ancestry = ancestries(path if path.is_dir() else path.parent, [commit]).get(commit)
    order, depth, subject = ancestry or (None, None, "")
    known = replace(known, path=git.path_in_repository(path), commit=commit)
    return replace(known, dirty=dirty or is_retuned, order=order, depth=depth, subject=subject)


def _as_played(bot: TrialBot, admission: Admission) -> TrialBot:
    """A verdict on files that changed meanwhile is never repeated."""
    version = admission.version(bot.name)
    bot = skipping.with_libraries(bot, version, admission.oversight.libraries_of(bot.name))
    is_same = version.fingerprint == bot.fingerprint
    is_steady = bot.name not in admission.file_warnings.unsteady
    return bot if is_same and is_steady else replace(bot, proof=None)


def offer_bisect(verdict: Verdict, origins: Sequence[Origin], flags: list[object]) -> None:
    trial, (ours, theirs) = verdict.trial, origins
    # With other params on each side, the loss may lie in no commit.
    if not (trial.has_lost and ours.path and ours.params == theirs.params):
        return
    span, commits = span_of(trial, ours.path) or ("", 0)
    if commits > 1:
        bot = Path(ours.protocol_text + os.path.relpath(ours.path) + ours.params_text)
        flags = [*flags, "--shared-libraries"] if trial.shared_libraries else flags
        # `bisect` counts in logistic Elo by place, and in normalised Elo by score.
        is_same_unit = (trial.question.model == "normalized") == (trial.rate_by == "score")
        if is_same_unit and 0 < (sought := -trial.question.elo0) < USUAL_LEAST_LOSS:
            flags = [*flags, "--least-loss", f"{max(1, sought):g}"]
        verdict.commits, verdict.bisect = (
            commits,
            command_line("tdarena", "bisect", bot, span, *flags),
        )
