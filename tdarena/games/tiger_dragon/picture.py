"""The table, as data for a viewer and as text. The text is drawn from the data."""

from typing import Any, NamedTuple

from tdarena.games.tiger_dragon.scoring import RoundEnd
from tdarena.games.tiger_dragon.tiles import HAND_SIZE, STAR
from tdarena.games.tiger_dragon.types import Attack, TigerDragonRules

_SHORT = {"dragon": "D", "tiger": "T", None: "?"}


class RoundState(NamedTuple):
    """The engine's fields of these names."""

    round: int
    starter: int
    scores: list[int]
    movers: tuple[int, ...]
    attack: Attack | None
    hands: list[list[str]]
    face_up: list[list[str]]
    buried: list[list[str]]
    burials: list[tuple[int, int]]


def scene(
    rules: TigerDragonRules, state: RoundState, viewer: int | None, finish: RoundEnd | None
) -> dict[str, Any]:
    """The table as `viewer` sees it, or with nothing hidden. It shares no list with the game."""
    attack, seats = state.attack, range(len(state.hands))
    return {
        "round": state.round,
        "card": rules.card,
        "target": rules.target,
        "partners": rules.partners,
        "hand_size": HAND_SIZE[len(seats)],
        "starter": state.starter,
        "to_move": list(state.movers),
        "attack": {"seat": attack.seat, "tile": attack.tile} if attack else None,
        "finish": finish and {"seat": finish.seat, "tile": finish.tile, "points": finish.points},
        "seats": [_board(state, seat, viewer in (None, seat)) for seat in seats],
    }


def _board(state: RoundState, seat: int, is_open: bool) -> dict[str, Any]:
    held = state.hands[seat]
    hand = [tile for tile in held if is_open or tile.endswith(STAR)]
    face_up, buried = iter(state.face_up[seat]), iter(state.buried[seat])
    opening = next(face_up, None) if seat == state.starter else None
    defend: list[str | None] = []
    attack: list[str] = []
    down: list[int] = []
    for left in reversed(range(len(held), HAND_SIZE[len(state.hands)])):
        if left % 2:
            attack.append(next(face_up))
        elif (seat, left) in state.burials:
            down.append(len(defend))
            defend.append(next(buried) if is_open else None)
        else:
            defend.append(next(face_up))
    return {
        "score": state.scores[seat],
        "hand": hand,
        "hidden": len(held) - len(hand),
        "opening": opening,
        "defend": defend,
        "attack": attack,
        "down": down,
    }


def render(table: dict[str, Any]) -> str:
    sides = ", seats 0 and 2 against 1 and 3" if table["partners"] else ""
    lines = [f"Round {table['round']}: {table['card']}, first to {table['target']}{sides}"]
    if finish := table["finish"]:
        lines.append("Seat {seat} went out on the {tile} and scored {points}.".format(**finish))
    for seat, board in enumerate(table["seats"]):
        mark = ">" if seat in table["to_move"] else " "
        hand = " ".join(board["hand"] + ["?"] * board["hidden"]) or "none"
        lines.append(f"{mark} seat {seat}  score {board['score']:<2}  hand {hand}")
        if board["opening"] or board["defend"]:
            lines += [f"{'':10}{row}".rstrip() for row in _rows(board)]
    if attack := table["attack"]:
        lines.append("Seat {seat} attacks with the {tile}.".format(**attack))
    return "\n".join(lines)


def _rows(board: dict[str, Any]) -> tuple[str, str]:
    """Each attack stands over the tile that earned it. Face-down tiles are in brackets."""

    def cell(tile: str | None, is_down: bool = False) -> str:
        letter = _SHORT.get(tile, tile)
        return f"[{letter}]" if is_down else f" {letter} "

    attacks = "".join(map(cell, [board["opening"] or " ", *board["attack"]]))
    defences = "".join(cell(tile, n in board["down"]) for n, tile in enumerate(board["defend"]))
    return f"attack {attacks}", f"defend    {defences}"
