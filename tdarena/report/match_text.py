"""One match for a reader, and as the lines that a seat was sent."""

import textwrap
from collections.abc import Iterator, Sequence

import msgspec

from tdarena.core.records import AT_START, Fault
from tdarena.core.replay import Frame, Replay, Step
from tdarena.core.seating import TimeBank
from tdarena.games import Event
from tdarena.games.notation import Notation
from tdarena.games.played import with_names
from tdarena.protocols.registry import CODECS
from tdarena.replays.faults import time_taken
from tdarena.report.explanation import Explainer, name_seats
from tdarena.report.figures import duration
from tdarena.report.narrator import Narrator, Passage
from tdarena.report.tables import table
from tdarena.store.run import Run
from tdarena.support.text import one_line, printable

#: The position is shown after a game's own events, and otherwise after this many moves.
_MOVES_BETWEEN_POSITIONS = 12
_WIDTH = 100
_MARGIN = " " * 7


def describe_event(event: Event) -> str:
    """Such as `score: seat 0, tile 7, points 6`."""
    fields = msgspec.to_builtins(event)
    kind = fields.pop("type", "event")
    return f"{kind}: {', '.join(f'{key} {_plain(value)}' for key, value in fields.items())}"


def _plain(value: object) -> str:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return " ".join(value)
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def passage_lines(passage: Passage, names: Sequence[str], margin: str) -> Iterator[str]:
    """Its sentences, and under them the words that are new."""
    yield from _wrapped(with_names(passage.text, names), margin)
    for word in passage.words:
        yield from _wrapped(f"({word})", margin + "  ")


def _wrapped(text: str, margin: str = "") -> list[str]:
    return textwrap.wrap(
        one_line(text), _WIDTH, initial_indent=margin, subsequent_indent=margin,
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip


def rules_text(rules: dict[str, object]) -> str:
    return ", ".join(f"{key} = {_plain(value)}" for key, value in rules.items())


def narrate(run: Run, replay: Replay, seat: int | None, *, every_move: bool) -> Iterator[str]:
    outcome, game = replay.outcome, replay.match.game
    plan = outcome.plan
    seen_as = "" if seat is None else f", as seat {seat} saw it"
    yield f"Match {plan.number} of {run.settings.game_name}, deal {plan.deal}{seen_as}"
    if plan.start:
        yield f"Start: {plan.start.name}"
    # A map is left to the picture of the position.
    own = plan.start.rules if plan.start else {}
    rules = run.settings.rules | own
    if rules := {key: it for key, it in rules.items() if key not in own or "\n" not in _plain(it)}:
        yield f"Rules: {rules_text(rules)}"
    notation = replay.call(game.notation)
    sides = [f" ({side})" for side in notation.sides] or [""] * len(plan.bots)
    yield "Seats: " + ", ".join(f"{at} {bot}{sides[at]}" for at, bot in enumerate(plan.bots))
    for number, params in enumerate(plan.params):
        if params:
            yield f"Params of seat {number}: {rules_text(params)}"
    faults = [(fault.move, _fault(plan.bots, fault, seat)) for fault in outcome.faults]
    yield from (line for move, line in faults if move == AT_START)
    width = max(map(len, plan.bots))
    unshown = 0
    explainer, narrator = Explainer(replay), Narrator(replay.match)
    names = [name_seats(plan.bots, [number]) for number in range(len(plan.bots))]
    for frame in explainer.frames():
        for step in frame.steps:
            if step.fault:
                yield _fault(plan.bots, step.fault, seat)
            if step.move is not None:
                yield _move_line(frame, step, f"{plan.bots[step.seat]:{width}}", seat, notation)
        news, passages = frame.news(seat), narrator.tell_frame(frame, seat)
        for passage in passages:
            yield from passage_lines(passage, names, _MARGIN)
        if not passages:
            yield from (f"{_MARGIN}* {one_line(describe_event(event))}" for event in news)
        unshown += len(frame.steps)
        is_due = unshown >= (4 if news else _MOVES_BETWEEN_POSITIONS)
        if every_move or is_due or not frame.steps or not replay.call(game.to_move):
            yield f"\n{textwrap.indent(printable(replay.call(game.render, seat)), _MARGIN)}\n"
            unshown = 0
    yield from (line for move, line in faults if move < AT_START)
    told = explainer.explanation(seat)
    yield from _wrapped(f"{told.written}  {told.sentence}".lstrip())
    kinds = {fault.seat: fault.kind for fault in outcome.faults}
    rows = [
        (outcome.places[number], number, bot, told.points[number], kinds.get(number, ""))
        for number, bot in enumerate(plan.bots)
    ]
    yield table(["Place", "Seat", "Bot", "Score", "Fault"], sorted(rows), left={2, 4})
    for name, parts in zip(names, told.scores, strict=True):
        yield from _wrapped(parts and f"{name}: {parts}")


def _move_line(frame: Frame, step: Step, bot: str, seat: int | None, notation: Notation) -> str:
    remark = ""
    # No seat is told how another came by its move: a forced pass would give its hand away.
    if seat in (None, step.seat):
        remark = step.source if step.time_us is None else duration(step.time_us)
        remark += f'  "{step.note}"' if step.note else ""
        remark += "" if step.eval is None else f"  eval {step.eval:+.6g}"
    move = frame.heard(step, seat) or ""
    if (label := notation.label(step.number)) != str(step.number):
        move = f"{label} {move}"
    return one_line(f"{step.number:5}  {step.seat} {bot}  {move:20} {remark}".rstrip())


def _fault(bots: tuple[str, ...], fault: Fault, seat: int | None) -> str:
    detail = f" It {fault.detail}{time_taken(fault)}." if seat in (None, fault.seat) else ""
    return one_line(f"       ! {bots[fault.seat]} in seat {fault.seat}: {fault.kind}.{detail}")


def wire(run: Run, replay: Replay, seat: int) -> Iterator[bytes]:
    """The handshake, then what the seat was sent in this match, as if to a new process."""
    match, outcome = replay.match, replay.outcome
    bot, own_params = outcome.plan.seat(seat)
    described = run.described(bot)
    params = described.get("params", {}) | own_params
    codec = CODECS[described.get("protocol", "json")](lambda _: None)
    codec.features = replay.transcript.features.get(seat, ())
    yield from codec.hello(run.settings.game_name, params)
    if seat in match.faulted:
        return
    banks = [TimeBank(run.limits_of(name)) for name in outcome.plan.bots]
    yield codec.start(match.seating(seat, params, banks))
    for step in replay:
        if step.asked:
            if step.seat == seat:
                yield bytes(replay.call(codec.act, step.events, step.legal))
            banks[step.seat].spend(step.time_us or 0)
    if seat not in match.faulted:
        yield codec.end(match.inboxes[seat], outcome.places, outcome.scores)
