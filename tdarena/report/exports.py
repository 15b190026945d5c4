"""A run's results, for other tools."""

import csv
from collections.abc import Iterator
from typing import Any

from tdarena.core.records import Transcript
from tdarena.core.replay import Replay, Step
from tdarena.core.settings import team_of_seats
from tdarena.replays.stored_game import replaying, setup_of
from tdarena.store.database import Damaged
from tdarena.store.run import Run
from tdarena.support.spreadsheet import spreadsheet_safe


class _Echo:
    """A file that makes `writerow` give its line."""

    write = str.encode


def csv_lines(run: Run) -> Iterator[bytes]:
    writer = csv.writer(_Echo, lineterminator="\n")
    yield writer.writerow(["match", "bot", "place", "deal", "seat", "team", "score", "fault"])
    teams = run.settings.team_of
    for outcome in run.outcomes():
        plan = outcome.plan
        kinds = {fault.seat: fault.kind for fault in outcome.faults}
        for seat, bot in enumerate(plan.bots):
            place, score = outcome.places[seat], outcome.scores[seat]
            name = spreadsheet_safe(bot)
            yield writer.writerow(
                [plan.number, name, place, plan.deal, seat, teams[seat], score, kinds.get(seat)]
            )


def matches(run: Run) -> Iterator[dict[str, Any]]:
    has_partners = len(run.settings.teams) < run.settings.players
    teams = {"teams": team_of_seats(run.settings.teams)} if has_partners else {}
    for record in run.records():
        outcome, start = record.outcome, record.outcome.plan.start
        try:
            transcript = Transcript.unpack(record.transcript)
        except ValueError as error:
            raise Damaged(run.path, f"match {outcome.plan.number}: {error}") from None
        faults = [{"seat": it.seat, "kind": it.kind, "detail": it.detail} for it in outcome.faults]
        yield (
            {
                "match": outcome.plan.number,
                "deal": outcome.plan.deal,
                "game": run.settings.game_name,
                "rules": run.settings.rules | (start.rules if start else {}),
                "start": start and start.name,
                **({"fen": start.fen} if start and start.fen else {}),
                "bots": outcome.plan.bots,
                **({"params": outcome.plan.params} if outcome.plan.params else {}),
                **teams,
                "places": outcome.places,
                "scores": outcome.scores,
                "faults": faults,
                "ending": outcome.shown_ending,
                "moves": list(zip(transcript.seats, transcript.moves, strict=False)),
            }
        )


def steps(run: Run) -> Iterator[dict[str, Any]]:
    setup = setup_of(run)
    for record in run.records():
        with replaying(run, record, setup) as replay:
            yield from (_step(replay, step) for step in replay if step.move is not None)


def _step(replay: Replay, step: Step) -> dict[str, Any]:
    outcome, plan, seat = replay.outcome, replay.outcome.plan, step.seat
    fields = {
        "match": plan.number,
        "seat": seat,
        "view": replay.call(replay.match.game.view, seat),
        "events": step.events,
        "legal": step.legal,
        "move": step.move,
        "source": step.source,
        "bot": plan.bots[seat],
        "place": outcome.places[seat],
        "score": outcome.scores[seat],
        "note": step.note,
        "eval": step.eval,
    }
    return fields | ({"params": plan.params[seat]} if plan.params else {})
