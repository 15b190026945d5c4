"""Playing a spar: a run of two versions on the league's terms, with a seed of its own."""

import math
import secrets
from collections.abc import Collection
from pathlib import Path

import trio
from msgspec.structs import replace

from tdarena.config.book import with_starts_of_deals
from tdarena.config.flags import with_varied_deals
from tdarena.config.played import tournament_to_show
from tdarena.config.tournament import Tournament
from tdarena.core.records import Outcome
from tdarena.formats.draws.seating import rotations
from tdarena.formats.registry import as_stored
from tdarena.formats.round_robin import RoundRobin
from tdarena.runner.active_run import Machines
from tdarena.runner.opening import open_run
from tdarena.runner.plans import planner_for
from tdarena.runner.watcher import Watcher
from tdarena.server.published import Published
from tdarena.server.spars import ASKER, SparMatch, SparResult, Spars, spar_folder
from tdarena.store import logs
from tdarena.store.contest_writer import writing_record
from tdarena.store.run import Run
from tdarena.support.nurseries import background
from tdarena.versions import copies

#: It has whole deals, and so may have a few more.
MATCHES = 10
#: After so long it ends early, once it has played as many matches as one deal has.
SECONDS = 60


async def play_spar(league: Path, id: str) -> None:
    folder = spar_folder(league, id)
    copies.remove(folder)  # of a try that was cut short
    with Run(league) as run:
        spar = Spars(run.contest.database).with_id(id)
        assert spar
        own = _name_of(run, spar.entrant, spar.version)
        rival = _name_of(run, spar.rival, spar.rivals_version)
        tournament, season = _tournament(run, (own, rival)), run.seasons
    try:
        outcomes = await _play(tournament, folder, own)
    finally:
        for needless in (folder / "versions", logs.bot_folder(folder, rival)):
            copies.remove(needless)
    with writing_record(league) as record:
        result = SparResult([_as_seen_by(own, outcome) for outcome in outcomes], season)
        Spars(record.database).finish(id, result)


def _tournament(run: Run, names: Collection[str]) -> Tournament:
    terms = tournament_to_show(run, names)
    settings = replace(
        terms.settings,
        format=RoundRobin.format,
        options=as_stored(RoundRobin.options_type()),
        deals=math.ceil(MATCHES / rotations(2, terms.settings.teams)),
        seed=secrets.randbits(128),
        secret=True,
        season=1,
        house=(),
        apart=(),
    )
    tournament = replace(
        terms,
        settings=settings,
        private=(*terms.private, run.folder.absolute()),
    )
    tournament = with_starts_of_deals(tournament, run, Published(run.folder).deals.read())
    if settings.book and not (tournament.book or settings.opening):
        return replace(tournament, settings=with_varied_deals(tournament.settings, None))
    return tournament


def _name_of(run: Run, entrant: str, version: int) -> str:
    name = run.contest.entrant_with_id(entrant).name
    return next(it.name for it in run.entries if (it.owner, it.version) == (name, version))


async def _play(tournament: Tournament, folder: Path, asker: str) -> list[Outcome]:
    async with open_run(tournament, folder, Watcher()) as active:
        active.run.save_note(ASKER, asker)
        planner = planner_for(active.run, RoundRobin)

        async def keep_time() -> None:
            await trio.sleep(SECONDS)
            while active.run.count() < rotations(2, tournament.settings.teams):
                await trio.sleep(1)
            planner.deadline = 0

        machines = Machines(jobs=1, pin=False)
        async with active.playing(planner, machines) as runner, background() as tasks:
            tasks.start_soon(keep_time)
            await runner.play()
        return list(active.run.outcomes())


def _as_seen_by(own: str, outcome: Outcome) -> SparMatch:
    bots = outcome.plan.bots
    ours, theirs = (
        min(place for bot, place in zip(bots, outcome.places, strict=True) if (bot == own) == side)
        for side in (True, False)
    )
    faults = {bots[fault.seat] == own: fault for fault in reversed(outcome.faults)}
    return SparMatch(
        number=outcome.plan.number,
        seat=faults[True].seat if True in faults else bots.index(own),
        result="win" if ours < theirs else "loss" if ours > theirs else "draw",
        fault=faults[True].kind if True in faults else "",
        rivals_fault=faults[False].kind if False in faults else "",
    )
