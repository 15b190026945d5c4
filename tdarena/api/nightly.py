"""`regress`."""

import os
import time
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from tdarena.api.call import RESULTS, Call, check_writable
from tdarena.api.fields import Conclusion
from tdarena.api.tournaments import Spec
from tdarena.config.flags import game_flags
from tdarena.config.options import GAME_OPTIONS, Count, Given, for_comparing, take, tournament_of
from tdarena.experiments.regress import (
    Terms,
    Verdict,
    find_bots,
    offer_bisect,
    try_candidate,
)
from tdarena.formats.registry import as_stored
from tdarena.formats.sprt import SprtOptions, SprtPlanner
from tdarena.report import verdict as report
from tdarena.stats.sprt import GAIN, Question
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import ArenaError


class _RegressOptions(Struct):
    gain: bool = False
    elo0: float | None = None
    elo1: float | None = None
    alpha: float = 0.05
    beta: float = 0.05
    max_deals: Count = 20_000
    max_minutes: Annotated[float, Meta(gt=0)] | None = None
    max_faults: Annotated[int, Meta(ge=0)] = 0
    skip_tested: bool = False
    against: str | list[str] = []
    history: str = str(RESULTS / "history.jsonl")
    junit: str | None = None
    markdown: str | None = None

    @property
    def written(self) -> tuple[Path, ...]:
        return tuple(Path(it) for it in (self.history, self.junit, self.markdown) if it is not None)

    def question(self) -> Question:
        usual = GAIN if self.gain else Question()
        question = Question(
            usual.elo0 if self.elo0 is None else self.elo0,
            usual.elo1 if self.elo1 is None else self.elo1,
            self.alpha,
            self.beta,
        )
        question.check()
        return question

    def publish(self, junit: str, markdown: str) -> None:
        for path, text in ((self.junit, junit), (self.markdown, markdown)):
            if path:
                Path(path).write_text(text, "utf-8")


def regress(candidate: Spec, baseline: Spec, *, game: str, **options: Any) -> Conclusion:
    """Test whether `candidate` is weaker. The keywords are the options of `tdarena regress`."""
    with Call(options, _RegressOptions, *GAME_OPTIONS) as call:
        began, own = time.monotonic(), take(_RegressOptions, options)
        for path in own.written:
            check_writable(path)
        # So that however this test ends, the last one's verdict is not taken for its own.
        own.publish(*report.no_verdict("The test did not finish."))
        try:
            verdict = _test([os.fspath(candidate), os.fspath(baseline)], game, own, options, call)
        except ArenaError as error:
            own.publish(*report.no_verdict(str(error)))
            raise
        own.publish(report.as_junit(verdict, time.monotonic() - began), report.as_markdown(verdict))
    return Conclusion.of(report.as_json(verdict), report.as_text(verdict), call.watcher.warnings)


def _test(specs: list[str], game: str, own: _RegressOptions, given: Given, call: Call) -> Verdict:
    question = own.question()
    rivals = [own.against] if isinstance(own.against, str) else own.against
    history = Path(own.history)
    terms = Terms(question, own.max_faults, history, own.skip_tested, rivals)
    tournament = tournament_of(game, given, format=SprtPlanner.format, deals=own.max_deals)
    settings = for_comparing(tournament.settings, given)
    bots, origins = find_bots(specs, settings, terms, call.watcher)
    ours, theirs, *others = (bot.name for bot in bots)
    asked = SprtOptions(ours, theirs, question, own.max_faults, tuple(others))
    settings = replace(settings, options=as_stored(asked))
    # The candidate last: if another fails to build too, that is no verdict on the candidate.
    tournament = replace(tournament, settings=settings, entrants=bots[::-1], private=own.written)
    experiment = call.experiment(tournament, own.max_minutes)
    verdict = run_blocking(try_candidate, experiment, bots, origins, terms)
    against = [word for rival in rivals for word in ("--against", rival)]
    offer_bisect(verdict, origins, ["--game", game, *against, *game_flags(given)])
    return verdict
