"""`review`."""

import os
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from tdarena.api.call import Call, check_writable
from tdarena.api.keywords import takes
from tdarena.api.result_types import Review
from tdarena.books.chess import is_chess
from tdarena.builtin.catalogue import WHOLE_CLOCK, bots_for
from tdarena.config.options import IsolationOption, LimitOptions, Option, SeasonOption, Spec, flag
from tdarena.config.strangers import with_entrants
from tdarena.config.tournament import Surroundings, Tournament
from tdarena.core.settings import Limits
from tdarena.experiments.review.reviewer import Critique, Reviewer, Subject
from tdarena.experiments.review.turns import chosen_turns, worst_matches
from tdarena.replays.stored_game import game_as_played, replaying, setup_of
from tdarena.report import review as words
from tdarena.report.position import position_file
from tdarena.runner.options import MachineOptions
from tdarena.runner.watcher import Watcher
from tdarena.store.reviews import CostlyMove, note_review
from tdarena.store.run import Run
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.support.files import replacing
from tdarena.support.text import counted
from tdarena.support.toml_keys import fill
from tdarena.versions.bot import Bot
from tdarena.versions.specs import from_command_line

_SEARCH = "builtin:search"
#: For a critic that stops by its effort, so that a busy machine changes none of its answers.
_AMPLE_MS = 600_000


@dataclass
class ReviewRequest(IsolationOption, LimitOptions):
    run: Spec
    _: KW_ONLY
    bot: Annotated[str, Option("Whose moves to weigh.", "NAME")]
    by: Annotated[Spec, Option("The critic: any bot that gives evaluations.", "BOT")] = _SEARCH
    matches: Annotated[
        int, Option("How many of its matches, the worst first.", "N", Meta(ge=1, le=100_000))
    ] = 20
    moves: Annotated[int, Option("The most moves to name.", "N", Meta(ge=1, le=10_000))] = 10
    save: Annotated[Spec | None, Option("Keep those moves as positions for check.", "DIR")] = None
    season: SeasonOption = None
    jobs: Annotated[
        int | None,
        Option("Critics at once.  [default: one for each core]", "N", Meta(ge=1, le=4096), "-j"),
    ] = None
    #: True to show the progress on standard error.
    progress: bool | Watcher = False


@takes(ReviewRequest)
def review(request: ReviewRequest) -> Review:
    """Have a critic weigh a bot's moves in a stored run. The run's store is only read."""
    (critic,) = from_command_line([os.fspath(request.by)], single=1)
    options = MachineOptions(jobs=request.jobs, progress=request.progress)
    with Run(Path(request.run), request.season) as run, Call(options) as call:
        tournament, subject = _terms(run, critic, request), _subject(run, request)
        if request.save is not None:
            if os.path.isfile(request.save):
                raise InputError(f"--save: {request.save} is a file. Name a folder.")
            check_writable(Path(request.save, "position.toml"))
        if critic.kind == "builtin" and run.settings.rate_by == "score":
            call.watcher.warn(
                f"{critic.name} weighs a move by the place that it leads to, and this run counts "
                "scores. For costs in those, name a critic that plays for score with --by."
            )
        moves = counted(sum(len(turn.places) for turn in subject.turns), "move")
        matches = counted(len(subject.records), "match", "matches")
        call.watcher.say(f"{critic.name} weighs {moves} of {subject.bot}, in {matches}.")
        reviewer = Reviewer(tournament, subject, call.watcher)
        critique = run_blocking(reviewer.review, request.moves, call.machines)
        data = words.as_data(run, subject, critic, critique)
        if request.save is not None:
            data["saved"] = _save(run, critique, Path(request.save))
        _note(run, subject, critic, critique, call.watcher)
        text = words.as_text(run, critic, data | {"folder": request.save})
    return Review.told(data, text, call.watcher.warnings)


def _subject(run: Run, request: ReviewRequest) -> Subject:
    bot = run.bot_named(request.bot, "--bot").name
    records = worst_matches(run, bot, request.matches)
    if not (turns := chosen_turns(run, bot, records)):
        raise InputError(f"{bot} has chosen no move in {run.folder}, so there is none to weigh.")
    return Subject(bot, records, turns)


def _terms(run: Run, critic: Bot, request: ReviewRequest) -> Tournament:
    """The run's game and seed, with the critic's own limits and isolation."""
    game, usual = setup_of(run).game, {"game_ms": run.settings.limits.game_ms}
    if request.by == _SEARCH and "search" not in bots_for(game):
        raise InputError(
            f"{_SEARCH} cannot play {game.name}, so name a critic with --by. Any bot that gives "
            "evaluations will do: see docs/reference/review.md."
        )
    if request.by == _SEARCH and is_chess(game):
        raise InputError(
            f"{_SEARCH} is too weak at chess to judge a move, so name an engine as the critic: "
            "--by uci:stockfish:depth=12"
        )
    if critic.kind == "builtin" and critic.params.get("effort") != WHOLE_CLOCK:
        usual["move_ms"] = _AMPLE_MS
    settings = replace(
        run.settings,
        game=game_as_played(run),
        limits=fill(Limits, usual | request.limits, flag),
        isolation=request.isolation or "reuse",
    )
    around = Surroundings.of(run)
    private = (run.folder, *map(Path, around.private))
    tournament = Tournament(
        settings=settings, game=game, entrants=[], sandbox=around.sandbox, private=private
    )
    tournament = with_entrants(tournament, [critic], request.isolation)
    if not request.isolation and tournament.settings.isolation == "sandbox":
        # Each question is a match to the critic, and none is worth a process of its own.
        return replace(tournament, settings=replace(tournament.settings, isolation="sandbox-reuse"))
    return tournament


def _save(run: Run, critique: Critique, folder: Path) -> list[str]:
    """A position that is there already is left as it is, since its owner may have edited it."""
    setup, paths = setup_of(run), []
    for move in critique.moves:
        match, number = move.turn.places[0]
        record = run.record(match)
        path = folder / f"match-{match}-move-{number}-{record.outcome.digest.hex()[:6]}.toml"
        if not path.exists():
            with replaying(run, record, setup) as replay, replacing(path) as partial:
                text = position_file(run, replay, number, (), [move.turn.played])
                partial.write_text(text, "utf-8")
        paths.append(str(path))
    return paths


def _note(run: Run, subject: Subject, critic: Bot, critique: Critique, watcher: Watcher) -> None:
    """For `report` to mark."""
    digests = {it.outcome.plan.number: it.outcome.digest.hex() for it in subject.records}
    moves = [
        CostlyMove(match, number, turn.seat, turn.played, better, cost, critic.name, digests[match])
        for turn, better, cost in critique.moves
        for match, number in turn.places
    ]
    try:
        note_review(run, subject.seats, moves)
    except OSError as error:
        watcher.warn(
            f"{run.folder} cannot be written ({error.strerror}), so its report will not mark "
            "these moves."
        )
