"""Running one bisection, from a line of commits to what it found."""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tdarena.core.settings import RateBy
from tdarena.experiments.commit_line import Commit, CommitLine
from tdarena.experiments.driver import Experiment, against_rivals, lopsided_rivals
from tdarena.experiments.lead import Leads
from tdarena.experiments.swings import Swing, gap_between, worst_swings
from tdarena.formats.bisect import BisectPlanner
from tdarena.replays.faults import first_fault_told
from tdarena.runner.watcher import Watcher
from tdarena.stats.bisection import Pair
from tdarena.store import database
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.text import counted
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import BuildFailed

#: Of the worst deals, so many are searched for a position in which the two chose differently.
_DEALS_SEARCHED = 20

Reason = Literal["commit", "skipped", "spread", "no loss", "repeats", "budget"]


class Bisected(Struct, kw_only=True):
    reason: Reason
    #: The commits of the likeliest step. There are several if all but the last were stepped over.
    among: list[Commit]
    chance: float
    rate_by: RateBy
    #: The newer's lead across that step, and the bad end's over the good one.
    step: Leads
    whole: Leads
    least_loss: float
    #: There is no answer before so many.
    fewest_deals: int
    rivals: tuple[str, ...]
    deals: int
    run: Path
    seed: int
    #: The older and the newer version of the step, and the two ends.
    step_names: tuple[str, str]
    end_names: tuple[str, str]
    skipped: list[tuple[Commit, str]]
    swing: Swing | None = None
    #: The first fault of the commit that is named or, if none is, of the bad end.
    trouble: str = ""


def _first_bots(line: CommitLine, folder: Path) -> list[Bot]:
    """The two ends, and on a resume the commits that have joined them."""
    known = []
    if (folder / database.FILE).exists():
        with Run(folder) as run:
            known = run.playing
    ends = (line.commits[0], line.commits[-1])
    named = zip(line.commits, line.names, strict=True)
    return [line.bot_at(commit) for commit, name in named if commit in ends or name in known]


async def bisect(experiment: Experiment, line: CommitLine) -> Bisected:
    """The experiment's entrants are the rivals, if there are any."""
    rivals = experiment.tournament.entrants
    entrants = [*_first_bots(line, experiment.folder), *rivals]
    commits = dict(zip(line.names, line.commits, strict=True))
    experiment = experiment._replace(
        tournament=replace(experiment.tournament, entrants=entrants),
        bot_named=lambda name: line.bot_at(commits[name]),
    )
    span = f"{counted(len(commits) - 1, 'commit')} from {line.names[0]} to {line.names[-1]}"
    heading = f"Bisecting {span}{against_rivals([rival.name for rival in rivals])}."
    try:
        async with experiment.played(BisectPlanner, heading) as (active, planner):
            _check_yardsticks(active.run, planner, experiment.watcher)
            return _conclude(active.run, line, planner)
    except BuildFailed as failure:
        if failure.bot not in commits:
            raise
        cure = "Both ends of the range must build. Choose a commit that does."
        raise InputError(f"{failure}\n{cure}") from None


def _check_yardsticks(run: Run, planner: BisectPlanner, watcher: Watcher) -> None:
    """Give no answer by a good commit or by rivals that are no measure."""
    if bot := planner.broken:
        who = "rival" if bot in planner.options.against else "good commit"
        raise InputError(
            f"The {who} {bot} keeps faulting, so it is no measure of anything. Choose another. "
            f"{first_fault_told(run.folder, *planner.faults.first[bot])}"
        )
    if planner.rivals.are_lopsided and not planner.answer:
        raise lopsided_rivals(planner.deals)
    skipped = {planner.names[version] for version in planner.skipped}
    for bot, count in planner.faults.spoilt_by.most_common():
        if bot not in skipped:
            watcher.warn(f"{bot} faulted in {counted(count, 'deal')}, which did not count.")


def _lead(run: Run, planner: BisectPlanner, pair: Pair) -> Leads:
    elo = gap_between(run, planner.matchup(pair), planner.deals_of[pair])
    return Leads(elo, planner.bisection.lead_of(pair) if planner.measure.is_by_score else None)


def _conclude(run: Run, line: CommitLine, planner: BisectPlanner) -> Bisected:
    names, ends = planner.names, planner.bisection.ends
    _, _, step, chance = planner.bisection.belief()
    reason: Reason = "commit" if step.newer - step.older == 1 else "skipped"
    found = Bisected(
        reason=reason if planner.answer == "step" else planner.answer or "budget",
        among=[line.describe(it + 1) for it in range(*step)],
        chance=chance,
        rate_by=planner.measure.rate_by,
        step=_lead(run, planner, step),
        whole=_lead(run, planner, ends),
        least_loss=planner.options.least_loss,
        fewest_deals=planner.bisection.fewest_deals,
        rivals=planner.options.against,
        deals=planner.deals,
        run=run.folder,
        seed=run.settings.seed,
        step_names=(names[step.older], names[step.newer]),
        end_names=(names[0], names[-1]),
        skipped=[(line.describe(it), why) for it, why in sorted(planner.skipped.items())],
    )
    if planner.answer == "step":
        swings = worst_swings(run, planner.matchup(step), planner.deals_of[step], _DEALS_SEARCHED)
        found.swing = next((it for it in swings if it.fork), None)
    suspect = names[step.newer if planner.answer == "step" else -1]
    if fault := planner.faults.first.get(suspect):
        found.trouble = f"{suspect} faulted. {first_fault_told(run.folder, *fault)}"
    return found
