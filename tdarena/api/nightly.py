"""`regress`."""

import time
from pathlib import Path

from msgspec.structs import replace

from tdarena.api import result_types
from tdarena.api.call import Call, check_writable
from tdarena.api.keywords import takes
from tdarena.config.flags import for_comparing, game_flags, tournament_of
from tdarena.config.options import as_list
from tdarena.core.measure import Measure
from tdarena.experiments.regress import Verdict, find_bots, measure_of, offer_bisect, try_candidate
from tdarena.experiments.requests import RegressRequest
from tdarena.formats.registry import as_stored
from tdarena.formats.sprt import SprtOptions, SprtPlanner
from tdarena.report import verdict as report
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import ArenaError


@takes(RegressRequest)
def regress(request: RegressRequest) -> result_types.Verdict:
    """Test whether `candidate` is weaker than `baseline`."""
    began = time.monotonic()
    for path in _files_written(request):
        check_writable(path)
    # So that however this test ends, the last one's verdict is not taken for its own.
    _publish(request, *report.no_verdict("The test did not finish."))
    with Call(request, request.out) as call:
        try:
            verdict = _test(request, call)
        except ArenaError as error:
            _publish(request, *report.no_verdict(str(error)))
            raise
    junit = report.as_junit(verdict, time.monotonic() - began)
    _publish(request, junit, report.as_markdown(verdict))
    return result_types.Verdict.told(
        report.as_data(verdict), report.as_text(verdict), call.watcher.warnings
    )


def _files_written(request: RegressRequest) -> tuple[Path, ...]:
    paths = request.history, request.junit, request.markdown
    return tuple(Path(path) for path in paths if path is not None)


def _publish(request: RegressRequest, junit: str, markdown: str) -> None:
    for path, text in ((request.junit, junit), (request.markdown, markdown)):
        if path:
            Path(path).write_text(text, "utf-8")


def _test(request: RegressRequest, call: Call) -> Verdict:
    tournament = tournament_of(
        request.game, request, format=SprtPlanner.format, deals=request.max_deals
    )
    settings = for_comparing(tournament.settings, request)
    settings = replace(settings, rate_by=measure_of(request, settings))
    question = request.question(Measure.of(settings))
    bots, origins = find_bots(request, settings, call.watcher)
    ours, theirs, *rivals = (bot.name for bot in bots)
    asked = SprtOptions(ours, theirs, question, request.max_faults, tuple(rivals))
    settings = replace(settings, options=as_stored(asked))
    private = _files_written(request)
    # The candidate last: if another fails to build too, that is no verdict on the candidate.
    tournament = replace(tournament, settings=settings, entrants=bots[::-1], private=private)
    experiment = call.experiment(tournament, request)
    verdict = run_blocking(try_candidate, experiment, bots, origins, request)
    against = [word for rival in as_list(request.against) for word in ("--against", rival)]
    offer_bisect(verdict, origins, ["--game", request.game, *against, *game_flags(request)])
    return verdict
