"""The whole show, from its title to its podium."""

import itertools
from collections.abc import Sequence

import msgspec

from tdarena.core.records import Outcome, Round
from tdarena.ratings.standings import Standings
from tdarena.report.publisher import File
from tdarena.report.site import bracket
from tdarena.report.site.entrants import Entrants
from tdarena.report.site.frames import EncodedReplay
from tdarena.report.site.headline import headline, places, podium, still_in
from tdarena.report.site.pages import Pages, static
from tdarena.report.site.privacy import Censor
from tdarena.report.site.replays import SiteReplays
from tdarena.report.site.series import SeriesByRound
from tdarena.report.site.show.featured import closest, featured
from tdarena.report.site.show.rounds import RoundScenes, played_out
from tdarena.report.site.show.script import Script
from tdarena.report.site.survey import Survey
from tdarena.store.run import Run

SHOW_PAGE = "show.html"
_ENTRANTS_ON_A_SCREEN = 24
_COUNTDOWN_FROM = 10


def has_show(run: Run, standings: Standings) -> bool:
    """A league has one once it is closed, and a tournament if it is played in rounds."""
    if run.settings.is_league:
        return run.is_finished
    return run.settings.is_contest and bool(standings.rounds)


class Show:
    def __init__(
        self, run: Run, standings: Standings, entrants: Entrants, series: SeriesByRound
    ) -> None:
        self._run = run
        self._standings = standings
        self._entrants = entrants
        self._series = series
        self._rounds = played_out(standings.rounds, is_finished=run.is_finished)
        self._script = Script()

    def files(
        self, pages: Pages, survey: Survey, replays: SiteReplays, most: int, censor: Censor
    ) -> list[File]:
        """At most `most` matches are played, and `replays` is left holding them."""
        run, standings = self._run, self._standings
        tables = (it for drawn in self._rounds[::-1] for it in self._series[drawn.number].values())
        of_table = {table: match.plan.number for table in tables if (match := featured(table))}
        of_last_two = [match.plan.number for match in self._match_of_last_two(survey)]
        replays.update(run, [*of_table.values(), *of_last_two][:most], censor)
        encoded = replays.encoded
        self._add_opening(replays.rules if encoded else ())
        played = {table: encoded[number] for table, number in of_table.items() if number in encoded}
        rounds = RoundScenes(self._script, self._series, played)
        if run.settings.has_bracket:
            rounds.add_knockout(self._rounds, len(run.settings.teams))
        else:
            rounds.add_swiss(self._rounds, is_finished=run.is_finished)
        self._add_ending([encoded[number] for number in of_last_two if number in encoded])
        page = pages.page(
            SHOW_PAGE,
            "show.html",
            is_live=False,
            scenes=self._script.scenes,
            steps=msgspec.to_builtins(self._script.steps),
            has_matches=bool(encoded),
            viewer=bool(replays.viewer),
            seeds=bracket.seeds(run),
            links=bracket.links,
            headline=headline(standings, standings.rows),
            still_in=still_in(standings, run.playing),
        )
        return [static("show.css"), static("show.js"), page]

    def _add_opening(self, rules: Sequence[str]) -> None:
        script, names = self._script, self._introduced(self._standings.rounds)
        script.step(script.scene("title", count=len(names)))
        for start in range(0, len(names), _ENTRANTS_ON_A_SCREEN):
            page = names[start : start + _ENTRANTS_ON_A_SCREEN]
            script.step(script.scene("entrants", names=page), 0, len(page), tick_ms=350)
        if rules:
            script.step(script.scene("rules", rules=rules), is_landmark=True)

    def _introduced(self, rounds: Sequence[Round]) -> list[str]:
        """In an order that owes nothing to the results."""
        if self._run.settings.has_bracket:
            seeds = bracket.seeds(self._run)
            return sorted(rounds[0].entered, key=lambda bot: (seeds.get(bot, len(seeds) + 1), bot))
        names = {row.name for row in self._standings.rows}.union(*(it.entered for it in rounds))
        if not self._run.settings.is_league:
            names.update(self._run.playing)
        return sorted(names, key=lambda bot: self._entrants.label(bot).casefold())

    def _add_ending(self, of_last_two: Sequence[EncodedReplay]) -> None:
        script, standings = self._script, self._standings
        if not self._run.is_finished:
            script.step(script.scene("unfinished", rounds=len(self._rounds)), is_landmark=True)
            return
        if standings.notices.disqualified:
            script.step(script.scene("disqualified"))
        if not standings.has_bracket:
            self._add_countdown(of_last_two)
        medallists = podium(standings) if standings.has_bracket or self._counted_down else []
        if medallists:
            scene = script.scene("podium", medallists=medallists)
            script.step(scene, 0, 2, tick_ms=1400, is_landmark=True)
        else:
            script.step(script.scene("no-podium"), is_landmark=True)

    @property
    def _counted_down(self) -> list[tuple[int, str]]:
        """The first ten with their places, if all the bots are on one scale."""
        if self._standings.has_bracket or len({row.group for row in self._standings.rows}) > 1:
            return []
        return [it for it in places(self._standings) if it[0] <= _COUNTDOWN_FROM]

    @property
    def _last_two(self) -> list[str]:
        """Those left for first and second place, by name. Nothing if they are more or fewer."""
        names = sorted((name for place, name in self._counted_down if place < 3), key=str.casefold)
        return names if len(names) == 2 else []

    def _match_of_last_two(self, survey: Survey) -> list[Outcome]:
        """In a league, which has no tables to show."""
        deals = survey.early_meetings(*self._last_two) if self._last_two else []
        matches = [self._run.record(number).outcome for deal in deals for number in deal]
        return [match] if (match := closest(matches, self._standings.is_by_score)) else []

    def _add_countdown(self, of_last_two: Sequence[EncodedReplay]) -> None:
        script, placed = self._script, self._counted_down
        by_place = itertools.groupby(placed, key=lambda pair: pair[0])
        calls = [(place, [name for _, name in own]) for place, own in by_place if place >= 3][::-1]
        if calls:
            scene = script.scene("countdown", calls=calls, slots=min(len(placed), _COUNTDOWN_FROM))
            for tick in range(len(calls) + 1):
                script.step(scene, tick, is_landmark=tick == 0)
        if self._last_two:
            script.step(script.scene("last-two", names=self._last_two, has_match=bool(of_last_two)))
        for replay in of_last_two:
            script.step(
                script.scene("match", title="One of their matches", replay=replay, lines=[])
            )
