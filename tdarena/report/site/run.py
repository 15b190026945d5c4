"""The site of a run."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tdarena.core.settings import RateBy, seed_hash
from tdarena.games.registry import source_of
from tdarena.ratings.counts import Counts
from tdarena.ratings.measures import measure_of
from tdarena.ratings.saved_counts import counts_of
from tdarena.ratings.standings import Standings, standings_of
from tdarena.replays.faults import what_happened
from tdarena.report import amendments, rulings, shown
from tdarena.report.endings import endings_line
from tdarena.report.publisher import File, publish_site
from tdarena.report.site import bracket, selection
from tdarena.report.site.entrants import Entrants, numbered, rating_axis
from tdarena.report.site.headline import headline, podium, still_in
from tdarena.report.site.live import with_digests
from tdarena.report.site.match_page import player_files
from tdarena.report.site.opponents import Opponents
from tdarena.report.site.pages import Pages, common_files, match_page, static
from tdarena.report.site.privacy import Censor, without_paths
from tdarena.report.site.recipe import recipe
from tdarena.report.site.replay_list import replay_list
from tdarena.report.site.replays import USUAL_REPLAYS, SiteReplays, Warn
from tdarena.report.site.results_zip import write_results
from tdarena.report.site.series import series_of
from tdarena.report.site.shading import MOST_IN_GRID, Shading
from tdarena.report.site.show.page import Show, has_show
from tdarena.report.site.starts import StartsPage
from tdarena.report.site.survey import TIME_CLASSES, Survey
from tdarena.report.standings import gap_of_two
from tdarena.store import logs as bot_logs
from tdarena.store.results_format import FILE as RESULTS
from tdarena.store.run import Entry, Run

#: Of a log, its end is published.
_LOG_BYTES = 64 << 10

_FORMAT_TITLES = {"regress": "regression test", "bisect": "bisection"}


class SiteWriter:
    """Writes a run's site, once or again and again as the run goes on. No warning is repeated."""

    def __init__(
        self,
        out: Path,
        *,
        replays: int | None,
        logs: bool,
        warn: Warn,
        rate_by: RateBy | None = None,
        is_served: bool = False,
    ) -> None:
        self._is_served = is_served
        #: As they were last written.
        self.standings: Standings | None = None
        self.deals_shown: set[int] = set()
        self._rate_by = rate_by
        self._out = out
        self._most = USUAL_REPLAYS if replays is None else replays
        self._logs = logs
        self._warn = functools.cache(warn)
        self._replays = SiteReplays(self._warn, is_bounded=replays is None)
        self._shown_matches = SiteReplays(self._warn, is_bounded=replays is None)
        # Kept, so that writing a league's site again reads only its new matches.
        self._counts: Counts | None = None
        self._survey: Survey | None = None
        self._starts = StartsPage()

    def write(self, run: Run) -> Path:
        """Gives the path of the first page."""
        has_results = run.is_finished and self._shows_seed(run)
        results = {RESULTS: functools.partial(write_results, run)} if has_results else {}
        return publish_site(self._out, "report", with_digests(self._files(run)), results)

    def _shows_seed(self, run: Run) -> bool:
        """With no replays it is to show no deal, and the seed gives them all."""
        return run.is_seed_public and (self._most > 0 or run.settings.is_league)

    def _read(self, run: Run) -> tuple[Standings, Survey]:
        self._counts = counts_of(run, measure_of([run], self._rate_by), self._counts)
        standings = standings_of(
            [run], naming="version", counted_runs=[self._counts], rate_by=self._rate_by
        )
        if not (self._survey and self._survey.cursor.can_go_on(run)):
            self._survey = Survey(run)
        self._survey.read(run, standings.measure)
        return standings, self._survey

    def _files(self, run: Run) -> Iterator[File]:
        """Each comes after those that it needs, as far as that can be."""
        shows_seed = self._shows_seed(run)
        standings, survey = self._read(run)
        self.standings = standings
        entrants = Entrants(run, standings)
        censor = Censor(run, shows_seed=shows_seed)
        series = series_of(run, standings.rounds)
        tables = [table for drawn in reversed(series.values()) for table in drawn.values()]
        chosen = selection.choose(run, standings, survey, tables, self._most)
        self._replays.update(run, chosen, censor)
        if self._replays.encoded and not (run.is_finished or run.settings.is_league):
            self._warn(
                f"{run.folder} is not finished, and its replays show deals that other tables may "
                "still play. To publish it now, use --replays 0."
            )
        # A start's name may be its position, which other tables may still play.
        shows_starts = bool(
            run.settings.book and (self._most or run.is_finished or run.settings.is_league)
        )
        pages = Pages(
            site=run.settings.name,
            is_live=not (run.is_finished or run.is_past_season),
            is_served=self._is_served,
            has_show=has_show(run, standings),
            run=run,
            settings=run.settings,
            standings=standings,
            side_names=source_of(run.settings.game).side_names(),
            scale=standings.scale,
            most_in_grid=MOST_IN_GRID,
            shading=Shading(standings),
            opponents=Opponents(standings, survey),
            rows={row.name: row for row in standings.rows},
            survey=survey,
            entrants=entrants,
            rating_axis=rating_axis,
            numbered=numbered,
            series=series,
            replays=self._replays.encoded,
            finals=set(selection.final_matches(run, standings) if standings.has_bracket else ()),
            censor=censor,
            logs=self._logs,
            shows_starts=shows_starts,
        )
        yield from (*common_files(), static("live.js"), static("filter.js"))
        if has_show(run, standings):
            most = self._most if self._replays.encoded else 0
            show = Show(run, standings, entrants, series)
            yield from show.files(pages, survey, self._shown_matches, most, censor)
        yield from self._match_pages(pages)
        yield from self._bot_pages(pages, run, entrants)
        yield replay_list(pages, [it.outcome for it in self._replays.encoded.values()], entrants)
        if shows_starts:
            replayed = (replay.outcome for replay in self._replays.encoded.values())
            yield self._starts.file(pages, run, standings, replayed)
        yield _front_page(pages, run, standings, entrants, censor, shows_seed)
        played = (*self._replays.encoded.values(), *self._shown_matches.encoded.values())
        deals = {replay.outcome.plan.deal for replay in played}
        self.deals_shown = deals
        shown.note(run, deals, self._warn, seed=shows_seed)

    def _match_pages(self, pages: Pages) -> Iterator[File]:
        encoded, viewer = self._replays.encoded, self._replays.viewer
        if encoded:
            yield from player_files(viewer)
        of_deal = defaultdict(list)
        for replay in encoded.values():
            of_deal[replay.outcome.plan.deal].append(replay)
        for number, replay in encoded.items():
            yield pages.page(
                match_page(number),
                "match.html",
                is_live=False,
                replay=replay,
                same_deal=of_deal[replay.outcome.plan.deal],
                viewer=bool(viewer),
            )

    def _bot_pages(self, pages: Pages, run: Run, entrants: Entrants) -> Iterator[File]:
        of_bot = defaultdict(list)
        for replay in self._replays.encoded.values():
            for bot in set(replay.outcome.plan.bots):
                of_bot[bot].append(replay)
        for entry in entrants.with_pages:
            yield pages.page(
                entrants.page(entry.name),
                "bot.html",
                entry=entry,
                own_replays=of_bot[entry.name],
                time_classes=TIME_CLASSES,
                what_happened=what_happened,
                written=_logs(run, entry, entrants) if self._logs else {},
            )


def _front_page(
    pages: Pages,
    run: Run,
    standings: Standings,
    entrants: Entrants,
    censor: Censor,
    shows_seed: bool,
) -> File:
    # The page has its own words for an unfinished run.
    problems = (problem for problem in standings.problems if problem.kind != "unfinished")
    notices = standings.notices
    earlier = (season for season in run.contest.seasons() if season.number < run.settings.season)
    return pages.page(
        "index.html",
        "index.html",
        format=_FORMAT_TITLES.get(run.settings.format, run.settings.format),
        is_bracket=run.settings.has_bracket,
        warnings=[problem.published for problem in problems],
        amendments=[censor(amendments.describe(change)) for change in standings.amendments],
        held=rulings.held_lines(notices),
        rulings=[censor(rulings.describe(ruling)) for ruling in notices.rulings],
        season=notices.season and censor(rulings.describe_season(notices.season)),
        earlier_seasons=[censor(rulings.describe_season(season)) for season in earlier],
        hand_ins_until=rulings.hand_ins_until(run.contest),
        medallists=podium(standings),
        headline=headline(standings, standings.rows),
        still_in=still_in(standings, run.playing),
        gap_of_two=gap_of_two(standings, entrants.label),
        bracket=bracket.columns(standings.rounds),
        links=bracket.links,
        seeds=bracket.seeds(run),
        has_endings=bool(endings_line(standings.endings)),
        recipe=without_paths(recipe(run, shows_seed=shows_seed)),
        seed=run.settings.seed if shows_seed else None,
        seed_hash=seed_hash(run.settings.seed),
    )


def _logs(run: Run, entry: Entry, entrants: Entrants) -> dict[str, str]:
    """The ends of the logs for a bot's page that are not empty, by their titles."""
    paths = {
        "Build log": bot_logs.build_log(run.folder, entry.name),
        "Log": bot_logs.bot_folder(run.folder, entry.name) / bot_logs.LOG,
    }
    for name in entrants.unplayable_versions(entry):
        paths[f"Build log of {name}"] = bot_logs.build_log(run.folder, name)
        paths[f"Log of {name}"] = bot_logs.bot_folder(run.folder, name) / bot_logs.LOG
    found = {}
    for title, path in paths.items():
        if path.is_file() and (data := path.read_bytes()):
            if len(data) > _LOG_BYTES:
                # From a line's start, or half a path could slip past the censor.
                data = b"[...]\n" + data[-_LOG_BYTES:].partition(b"\n")[2]
            found[title] = data.decode(errors="replace")
    return found
