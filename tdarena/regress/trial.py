"""Running one test, from the two specs to the recorded verdict."""

import datetime
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tdarena.bots import git, specs
from tdarena.bots.bot import Bot, BuildFailed
from tdarena.bots.entrant import Entrant
from tdarena.errors import InputError
from tdarena.planners.sprt import SprtPlanner
from tdarena.regress import history
from tdarena.regress.commits import ancestries
from tdarena.regress.history import Trial, TrialBot
from tdarena.regress.swings import Swing, worst_swings
from tdarena.results import faults
from tdarena.results.evidence import Evidence
from tdarena.runner.active_run import ActiveRun, Machines
from tdarena.runner.watcher import Watcher
from tdarena.settings import Settings
from tdarena.stats.results import Results
from tdarena.stats.sprt import Question
from tdarena.store.run import Run

BEST = "@:best"


class Terms(NamedTuple):
    question: Question
    max_faults: int
    max_minutes: float | None
    history: Path
    skip_tested: bool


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


def find_bots(
    words: Sequence[str], settings: Settings, terms: Terms, watcher: Watcher
) -> tuple[list[Bot], list[Path | None]]:
    """The candidate and the baseline, and where each lies in its working tree."""
    resolved, paths = [], []
    for word in words:
        spec = specs.split_name(word)[1]
        pinned = None if os.path.exists(spec) else specs.split_ref(spec, Path.cwd())
        path = pinned[0] if pinned else Path(spec).absolute() if os.path.exists(spec) else None
        if pinned and word.endswith(BEST):
            trials = history.read_history(terms.history)
            best = history.best_bot(
                trials, git.path_in_repository(pinned[0]), history.contest_of(settings)
            )
            if not best:
                watcher.warn(
                    f"{terms.history} has no earlier test of this bot, so :best is HEAD~1."
                )
            word = f"{word.removesuffix(BEST)}@{(best and best.commit) or 'HEAD~1'}"
        resolved.append(word)
        paths.append(path)
    return specs.from_command_line(resolved), paths


async def try_candidate(
    active: ActiveRun, bots: Sequence[Bot], paths: Sequence[Path | None], terms: Terms, on: Machines
) -> Verdict:
    settings = active.settings
    foreign = {os.path.realpath(path) for path in (*active.tournament.private, active.folder)}
    entrants = [Entrant(bot, foreign) for bot in bots]
    candidate, baseline = map(_version, entrants, paths)
    trial = Trial(
        date=datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        verdict="undecided",
        reason="budget",
        seed=settings.seed,
        game=settings.game_name,
        players=settings.players,
        candidate=candidate,
        baseline=baseline,
        question=terms.question,
        contest=history.contest_of(settings),
        conditions=history.conditions_of(settings, terms.max_faults),
    )
    past = history.read_history(terms.history)
    if terms.skip_tested and (unknown := [it.name for it in entrants if not it.has_sources]):
        active.watcher.warn(f"The command of {unknown[0]} names no file, so it is always tested.")
    elif terms.skip_tested and (earlier := history.earlier_verdict(past, trial)):
        was_uncommitted = earlier.candidate.dirty or not earlier.candidate.commit
        if was_uncommitted and candidate.commit and not candidate.dirty:
            # Tested first and committed since: only with its commit can it become the best.
            history.record(terms.history, replace(earlier, candidate=candidate))
        return Verdict(earlier, skipped=True)
    try:
        verdict, is_news = await _play(active, trial, terms, on)
    except BuildFailed as failure:
        if failure.bot != candidate.name:
            raise
        failed = replace(trial, verdict="fail", reason="build")
        verdict, is_news = Verdict(failed, trouble=str(failure)), True
    if is_news or not any(replace(it, date=trial.date) == verdict.trial for it in past):
        history.record(terms.history, verdict.trial)
    return verdict


async def _play(
    active: ActiveRun, trial: Trial, terms: Terms, machines: Machines
) -> tuple[Verdict, bool]:
    """The verdict, and whether any match was played for it."""
    async with active.opened() as run:
        names = trial.candidate.name, trial.baseline.name
        sprt, stored = SprtPlanner(active.field, active.options, run), run.count()
        active.watcher.say(f"Testing {names[0]} against {names[1]} at {trial.game}.")
        active.watcher.say(f"Run: {active.folder}")
        active.watcher.say(f"Seed: {run.settings.seed}")
        async with active.playing(run, sprt, machines) as runner:
            await runner.play(terms.max_minutes)
        run.finish()
        return _conclude(run, sprt, trial, active.watcher), run.count() > stored


def _conclude(run: Run, sprt: SprtPlanner, trial: Trial, watcher: Watcher) -> Verdict:
    from tdarena.stats.ratings import rate

    spoilt = f"{sprt.baseline} faulted in {len(sprt.spoilt):,} of {sprt.deals:,} deals"
    if sprt.stop == "baseline" or (sprt.stop != "faults" and sprt.spoilt and not sprt.test.deals):
        raise InputError(
            f"The baseline {spoilt}, so it is no measure of anything. Mend it, or choose another. "
            f"{_first_fault(run, sprt, sprt.baseline)}"
        )
    if sprt.spoilt:
        watcher.warn(f"The baseline {spoilt}, which are left out.")
    results, evidence, teams = Results(), Evidence(run), run.settings.team_of
    for outcomes, deal, weight in evidence:
        if outcomes[0].plan.deal <= sprt.deals and outcomes[0].plan.deal not in sprt.spoilt:
            for outcome in outcomes:
                results.add(deal, outcome.plan.bots, outcome.places, teams, weight)
    if sprt.stop != "repeats" and evidence.has_many_repeats:
        watcher.warn(evidence.repeats_warning())
    is_measured = len(results) and sprt.stop != "faults"
    if is_measured and (gap := rate(results).difference(sprt.candidate, sprt.baseline)):
        elo, low, high = (None if it is None else round(it, 2) for it in gap)
        trial = replace(trial, elo=elo, low=low, high=high)
    test = sprt.test
    trial = replace(
        trial,
        verdict="fail" if sprt.stop == "faults" else test.verdict or "undecided",
        reason=sprt.stop or "budget",
        llr=round(test.llr, 4),
        deals=sprt.deals,
        faults=sprt.faults,
        seed=run.settings.seed,
    )
    return Verdict(
        trial,
        run.folder,
        deals_to_go=test.deals_to_go() if trial.reason == "budget" else None,
        repeats=sprt.repeats.count,
        opening=run.settings.opening,
        all_level=set(test.counts) == {0.5},
        swings=worst_swings(run, sprt) if test.verdict == "fail" else [],
        trouble=_first_fault(run, sprt, sprt.candidate) if sprt.faults else "",
    )


def _first_fault(run: Run, sprt: SprtPlanner, bot: str) -> str:
    match, fault = sprt.first_fault[bot]
    return (
        f"The first fault ({fault.kind}) was {faults.what_happened(match, fault)}.\n"
        f"{faults.explain(run.folder, match, fault)}\n{faults.log_line(run.folder, bot)}"
    )


def _version(entrant: Entrant, path: Path | None) -> TrialBot:
    bot, fingerprint = entrant.bot, entrant.fingerprint
    state = (bot.commit, False) if bot.commit else git.working_commit(path) if path else None
    if not (path and state):
        return TrialBot(bot.name, fingerprint)
    ancestry = ancestries(path if path.is_dir() else path.parent, state[:1]).get(state[0])
    order, depth = ancestry or (None, None)
    return TrialBot(bot.name, fingerprint, git.path_in_repository(path), *state, order, depth)
