"""`regress`."""

import os
import time
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from tdarena.api.call import RESULTS, Call
from tdarena.api.fields import Conclusion
from tdarena.api.tournaments import Spec
from tdarena.blocking import run_blocking
from tdarena.config.options import GAME_OPTIONS, Count, Given, for_comparing, take, tournament_of
from tdarena.errors import ArenaError, InputError
from tdarena.planners.registry import as_stored
from tdarena.planners.sprt import SprtOptions, SprtPlanner
from tdarena.regress.trial import Terms, Verdict, find_bots, try_candidate
from tdarena.report import verdict as report
from tdarena.runner.active_run import ActiveRun
from tdarena.stats.sprt import GAIN, Question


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
            _check_writable(path)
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
    terms = Terms(question, own.max_faults, own.max_minutes, Path(own.history), own.skip_tested)
    tournament = tournament_of(game, given, format=SprtPlanner.format, deals=own.max_deals)
    settings = for_comparing(tournament.settings, given)
    bots, origins = find_bots(specs, settings, terms, call.watcher)
    asked = SprtOptions(bots[0].name, bots[1].name, question, own.max_faults)
    settings = replace(settings, options=as_stored(asked))
    # The baseline first: if neither builds, that is no verdict on the candidate.
    tournament = replace(tournament, settings=settings, entrants=bots[::-1], private=own.written)
    active = ActiveRun(tournament, call.new_folder("regress", settings.game_name), call.watcher)
    return run_blocking(try_candidate, active, bots, origins, terms, call.machines)


def _check_writable(path: Path) -> None:
    """Now, and not after a night of matches."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Name another.") from None
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f'"{path}" is not a file that can be written. Name one that is.')
