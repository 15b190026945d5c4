"""Writing the site and the rest of what is `published`. A process of its own does."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import trio

from tdarena.config.played import tournament_to_show
from tdarena.contest.pacing import PacedWork
from tdarena.core.match import call_game
from tdarena.layouts.kits import KITS
from tdarena.ratings.standings import Standings
from tdarena.replays.stored_game import setup_of
from tdarena.report.match_text import rules_text
from tdarena.report.site.entrants import Entrants, VersionHistory
from tdarena.report.site.privacy import Censor
from tdarena.report.site.run import SiteWriter
from tdarena.report.standings import as_data
from tdarena.server.published import Briefing, Placing, Published, RatedVersion, Scoreboard
from tdarena.store import database
from tdarena.store.contest_writer import reading_record
from tdarena.store.run import Run
from tdarena.support.files import replacing
from tdarena.workbench.starter_pack import pack_zip

_PUBLISH_SECONDS = 1
#: Of the standings' JSON. They are named, so that a field which it gains later stays private.
_PUBLIC_FIELDS = (
    "bots",
    "rate_by",
    "amendments",
    "endings",
    "held",
    "disqualified",
    "rulings",
    "season",
)


async def keep_publishing(
    folder: Path, warn: Callable[[str], None], on_ready: Callable[[], None]
) -> None:
    """Write it all again whenever the store has changed, but with a small share of a core."""
    site, pace = _ServedSite(folder, warn), PacedWork(_PUBLISH_SECONDS)
    with reading_record(folder) as record:
        record.database.rollback()  # or it would never see a change

        def changes() -> object:
            with database.explained(folder / database.FILE):
                return record.database.execute("PRAGMA data_version").fetchone()

        shown = changes()
        # The first reads every match, which is no measure of the later ones.
        await trio.to_thread.run_sync(site.publish, abandon_on_cancel=True)
        on_ready()
        while True:
            await pace.pause()
            if shown != (shown := changes()):
                await pace.do(site.publish, may_abandon=True)


class _ServedSite:
    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self._folder = folder
        self._published = Published(folder)
        self._site = SiteWriter(
            self._published.site, replays=None, logs=False, warn=warn, is_served=True
        )
        self._briefed_season = 0

    def publish(self) -> None:
        with Run(self._folder) as run:
            if self._briefed_season != run.seasons:
                self._brief(run)
                self._briefed_season = run.seasons
            self._site.write(run)
            standings = self._site.standings
            assert standings
            public = msgspec.json.encode(_public_standings(run, standings))
            self._published.standings.write(msgspec.Raw(public))
            self._published.deals.write(self._site.deals_shown)
            self._published.scoreboard.write(_scoreboard(run, standings))

    def _brief(self, run: Run) -> None:
        """From the run, since its file may already hold the secrets of the next season."""
        terms, setup, settings = tournament_to_show(run, ()), setup_of(run), run.settings
        for language in KITS:
            with replacing(self._published.starter_pack(language), sole_writer=True) as partial:
                partial.write_bytes(pack_zip(terms, language))
        explanation = call_game(
            setup.game,
            lambda: "explaining its rules",
            lambda: list(setup.game.explain_rules(setup.rules, setup.players)),
        )
        briefing = Briefing(
            contest=settings.name,
            game=settings.game_name,
            players=settings.players,
            rules=rules_text(settings.rules),
            explanation=explanation,
            limits=settings.limits,
        )
        self._published.briefing.write(briefing)


def _public_standings(run: Run, standings: Standings) -> dict[str, Any]:
    data = as_data(standings, versus=False)
    public = {name: data[name] for name in _PUBLIC_FIELDS if name in data}
    if run.settings.plays_only_latest:  # the site's rows go by their versions' names
        public["bots"] = [row | {"name": row["entrant"]} for row in public["bots"]]
    censor = Censor(run, shows_seed=False)
    for amendment in public.get("amendments", ()):
        amendment["reason"] = censor(amendment["reason"])
    return public


def _scoreboard(run: Run, standings: Standings) -> Scoreboard:
    ids = {name: id for id, name in run.contest.names().items()}
    entrants = Entrants(run, standings)
    ranks = {row.entrant: row.rank for row in reversed(standings.rows)}
    placings = {}
    for name, history in entrants.histories.items():
        entry = history.current.entry
        placings[ids[name]] = Placing(
            versions=_versions(history, standings),
            rank=ranks.get(name),
            page=entrants.page(entry.name) if name in ranks else "",
            can_play=entry.is_current and entry.status == "playing",
            is_house=name in run.settings.house,
        )
    return Scoreboard(
        title=standings.scale.title,
        ranked=len(standings.rows),
        matches=standings.matches,
        entrants=placings,
    )


def _versions(history: VersionHistory, standings: Standings) -> dict[int, RatedVersion]:
    scale = standings.scale
    return {
        entry.version: RatedVersion(
            format(row.rating.value, scale.spec),
            scale.ends(row.rating),
            row.tally.matches,
            row.tally.faults,
        )
        for entry, row in history.versions
        if entry.version and row
    }
