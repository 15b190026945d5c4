"""Each move of Tiger & Dragon in sentences, and the words that they use."""

from collections.abc import Iterator, Sequence

from tdarena.games.played import Played, signed
from tdarena.games.tiger_dragon.picture import RoundState
from tdarena.games.tiger_dragon.scoring import RoundEnd
from tdarena.games.tiger_dragon.tiles import FACE, HAND_SIZE, STAR, WILDS, answers
from tdarena.games.tiger_dragon.types import TigerDragonRules
from tdarena.support.text import counted, in_words


def words(rules: TigerDragonRules) -> dict[str, str]:
    return {
        "round": "A round lasts until somebody has played all their tiles.",
        "attack": "To attack is to play a tile, which the others in turn may match.",
        "defend": "To defend is to match the attack with a tile of the same number.",
        "pass, passes": "To pass is to let an attack go by.",
        "bury, buries, buried": "To bury is to be rid of any one tile, face down.",
        "dragon": "The dragon is wild: it matches any odd number.",
        "tiger": "The tiger is wild: it matches any even number.",
        "reveal, revealed": "A revealed tile (★) stays in the hand, and pays 6 if played last.",
        "goes out": "To go out is to play your last tile, which wins the round. The "
        f"{rules.card} card says what each tile pays.",
    }


def of_step(
    rules: TigerDragonRules,
    before: RoundState,
    after: RoundState,
    finish: RoundEnd | None,
    played: Played[object],
) -> str:
    """`finish` is the end of a round, if the step made one."""
    names = played.names
    if not played.moves:
        goal = f"The first to score {counted(rules.target, 'point')} wins."
        return f"{goal} {_new_round(after, names)}"
    if len(played.moves) > 1:
        shown = ((names[seat], move.split()[1]) for seat, move in played.moves.items())
        return f"{in_words(f'{name} reveals {_tile(tile)}' for name, tile in shown)}."
    if not finish:
        return _move(before, after, played)
    told = " ".join(_finish(rules, before, after, finish, played))
    return f"{told}\n\n{_new_round(after, names)}" if after.movers else told


def _tile(spelled: str) -> str:
    """Such as `an 8`, `the dragon` or `its revealed 5`."""
    if spelled.endswith(STAR):
        return f"its revealed {FACE[spelled]}"
    return f"{'the' if spelled in WILDS else 'an' if spelled == '8' else 'a'} {spelled}"


def _new_round(state: RoundState, names: Sequence[str]) -> str:
    return (
        f"Round {state.round} begins with {HAND_SIZE[len(names)]} new tiles each. "
        f"{names[state.starter]} gets one more, and attacks first."
    )


def _move(before: RoundState, after: RoundState, played: Played[object]) -> str:
    ((seat, move),) = played.moves.items()
    name, attack = played.names[seat], before.attack
    verb, _, tile = move.partition(" ")
    if verb == "attack":
        is_close = len(after.hands[seat]) == 1
        return f"{name} attacks with {_tile(tile)}{', and has one tile left' if is_close else ''}."
    if verb == "bury":  # the others hear no tile
        return f"{name} buries {_tile(tile) if tile else 'a tile'}, and will attack again."
    assert attack
    if verb == "defend":
        against = "" if FACE[tile] == attack.tile else f" against the {attack.tile}"
        return f"{name} defends{against} with {_tile(tile)}, and so attacks next."
    told = f"{name} passes on the {attack.tile}"
    if played.seat in (None, seat):
        could = any(answers(FACE[held], attack.tile) for held in after.hands[seat])
        told += ", though it could match it" if could else ", which it cannot match"
    if after.attack:
        return f"{told}."
    return f"{told}. Nobody has defended, so {played.names[attack.seat]} plays on."


def _finish(
    rules: TigerDragonRules,
    before: RoundState,
    after: RoundState,
    end: RoundEnd,
    played: Played[object],
) -> Iterator[str]:
    seat, names = end.seat, played.names
    verb, _, tile = played.moves[seat].partition(" ")
    worth = f"the {'revealed ' if tile.endswith(STAR) else ''}{end.tile}"
    if rules.card == "market" and end.tile not in ("1", *WILDS):
        worth += f" after attacking with the {before.face_up[seat][-1]}"
    gains = f"{signed(end.points - end.bonus)} for {worth}"
    if end.bonus:
        gains += f" and {signed(end.bonus)} for {counted(end.bonus, 'buried tile')}"
    how = "defends with" if verb == "defend" else "lays down"
    yield f"{names[seat]} {how} its last tile and goes out: {gains}."
    yield f"It now has {after.scores[seat]}."
    if rules.partners:
        yield f"{names[(seat + 2) % 4]} is its partner, and scores the same: {signed(end.points)}."
    if not after.movers:
        yield f"That reaches the target of {rules.target}."
