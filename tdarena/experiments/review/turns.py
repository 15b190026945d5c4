"""Which of a bot's matches a review reads, and the choices that the bot made in them."""

from collections.abc import Sequence
from hashlib import blake2b
from statistics import fmean

import msgspec
from msgspec import Struct

from tdarena.core.measure import Measure
from tdarena.core.records import MatchRecord, Outcome
from tdarena.replays.stored_game import replaying, setup_of
from tdarena.store.run import Run


class ReviewedTurn(Struct):
    """A move that the bot chose. One that it chose again from the same view is weighed once."""

    seat: int
    played: str
    kind: str
    #: Each time that it was made: the match's number and the move's.
    places: list[tuple[int, int]]


def seats_of(bot: str, outcome: Outcome) -> list[int]:
    return [seat for seat, name in enumerate(outcome.plan.bots) if name == bot]


def worst_matches(run: Run, bot: str, most: int) -> list[MatchRecord]:
    """Those that went worst for it, in the order of their numbers. A fault's result comes last."""
    measure = Measure.of(run.settings)
    #: By what makes a match the same as another: how it ranks, and its number.
    kept: dict[object, tuple[bool, float, int]] = {}
    for outcome in run.outcomes():
        if seats := seats_of(bot, outcome):
            worth, plan = measure.worth(outcome), outcome.plan
            same = outcome.digest, tuple(seats), run.settings.has_chance and plan.deal
            own = fmean(worth[seat] for seat in seats)
            kept.setdefault(same, (bool(outcome.faults), own, plan.number))
            if len(kept) > 2 * most:
                kept = dict(sorted(kept.items(), key=lambda item: item[1])[:most])
    numbers = sorted(number for _, _, number in sorted(kept.values())[:most])
    return list(map(run.record, numbers))


def chosen_turns(run: Run, bot: str, records: Sequence[MatchRecord]) -> list[ReviewedTurn]:
    setup, turns = setup_of(run), dict[bytes, ReviewedTurn]()
    for record in records:
        plan = record.outcome.plan
        with replaying(run, record, setup) as replay:
            game = replay.match.game
            for step in replay:
                if step.source == "chosen" and step.move and plan.bots[step.seat] == bot:
                    seen = replay.match.rules, step.seat, replay.call(game.view, step.seat)
                    key = blake2b(msgspec.json.encode((seen, step.move)), digest_size=16).digest()
                    if key not in turns:
                        kind = str(replay.call(game.kind_of_move, step.move))
                        turns[key] = ReviewedTurn(step.seat, step.move, kind, [])
                    turns[key].places.append((plan.number, step.number))
    return list(turns.values())
