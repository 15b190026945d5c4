"""A position of Tiger for people: as text, and as data to draw. Every seat sees it all."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tdarena.games.tiger.board import COLOURS, distance
from tdarena.games.tiger.types import Cause, TigerView

_ENDINGS = {
    "eaten": "the tiger has eaten",
    "supply": "a supply is empty",
    "retired": "all have retired",
    "turns": "the last turn is played",
}


class TigerState(NamedTuple):
    """The view, and the little that it leaves out."""

    view: TigerView
    arm: int
    movers: Sequence[int]
    eaten: Sequence[int]
    cause: Cause | None


def scene(state: TigerState) -> dict[str, Any]:
    """Plain data of one shape for both variants.

    A pile maps colours to counts and leaves out the zeros; treasure with no colour is `gold`.
    A key that does not apply is left out. `towers` go clockwise, and `arm` is the length of the
    track from the centre to each.
    """
    view = state.view
    drawn = {
        "caption": _caption(state),
        "turn": view.turn,
        "phase": view.phase,
        "cause": state.cause,
        "arm": state.arm,
        "speed": view.speed,
        "top_speed": 2 * state.arm,
        "tiger": {"arm": view.tiger.arm, "steps": view.tiger.steps},
        "towers": [{"colour": tower, "treasure": _pile(view.towers[tower])} for tower in COLOURS],
        "players": [_player(state, seat) for seat in range(len(view.claimed))],
    }
    return drawn | {"bank": _pile(view.bank)} if view.bank else drawn


def render(state: TigerState) -> str:
    view, tiger, arm = state.view, state.view.tiger, state.arm
    where = f"{tiger.steps} of {arm} steps up {tiger.arm}" if tiger.arm else "at the centre"
    lines = [_caption(state), f"Tiger: {where}, speed {view.speed}"]
    for tower in COLOURS:
        steps = distance(tiger, tower, arm)
        reach = ", in reach" if steps <= view.speed and not state.cause else ""
        lines.append(
            f"  {tower:<5} tower: {_words(view.towers[tower])} (tiger {steps} away{reach})"
        )
    if view.bank:
        lines.append(f"Bank: {_words(view.bank)}")
    for seat in range(len(view.claimed)):
        player = _player(state, seat)
        facts = [f"claimed {player['claimed']}"]
        if at := player.get("at"):
            facts.append("hiding" if at == "hide" else f"on {at}")
        if bid := player.get("bid"):
            facts.append(f"bid {bid}")
        facts += [flag for flag in ("marker", "retired", "eaten") if flag in player]
        lines.append(f"Seat {seat} ({COLOURS[seat]}): {', '.join(facts)}")
        if view.supply:
            lines.append(f"  supply: {_words(view.supply[seat])}")
        if "retired" not in player:
            lines.append(f"  cards:  {_words(view.cards[seat])}")
    return "\n".join(lines)


def _caption(state: TigerState) -> str:
    view = state.view
    if state.cause:
        return f"Over in turn {view.turn}: {_ENDINGS[state.cause]}"
    if isinstance(view.thief, int):
        return f"Turn {view.turn}: seat {state.movers[0]} gives to seat {view.thief}"
    return f"Turn {view.turn}: {view.phase}"


def _player(state: TigerState, seat: int) -> dict[str, Any]:
    view = state.view
    player: dict[str, Any] = {"colour": COLOURS[seat], "claimed": view.claimed[seat]}
    optional: dict[str, Any] = {"at": view.at[seat], "eaten": seat in state.eaten}
    if view.supply:
        player["supply"] = _pile(view.supply[seat])
    if view.bids:
        optional["bid"] = view.bids[seat]
        optional["marker"] = seat == view.marker
        optional["retired"] = seat in (view.retired or ())
    player["cards"] = _pile(view.cards[seat])
    return player | {key: value for key, value in optional.items() if value}


def _pile(held: Mapping[Any, int] | int) -> dict[str, int]:
    counts = {"gold": held} if isinstance(held, int) else held
    return {kind: count for kind, count in counts.items() if count}


def _words(held: Mapping[Any, int] | int) -> str:
    if isinstance(held, int):
        return str(held)
    return ", ".join(f"{count} {kind}" for kind, count in _pile(held).items()) or "none"
