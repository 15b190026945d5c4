"""The rules, the result and the scores in words, for somebody who watches a match."""

from collections.abc import Iterator, Sequence

from tdarena.games.tiger_dragon.scoring import POINTS, RoundEnd
from tdarena.games.tiger_dragon.types import TigerDragonRules
from tdarena.support.text import in_words


def of_rules(rules: TigerDragonRules, players: int) -> list[str]:
    goal = f"Empty your hand first to score the round. The first to {rules.target} points wins."
    if rules.partners:
        goal += " Seats 0 and 2 share a score, as do 1 and 3."
    return [
        goal,
        f"The {rules.card} card is in play. {_card(rules.card)} Going out on the 1 pays 10, and on "
        f"a wild only 1.{_bonus(rules.card, players)}",
        "One player attacks with a tile. The others in turn pass, or defend with the same number "
        "and make the next attack. If all pass, the attacker buries a tile face down and attacks "
        "again.",
        "The dragon is wild for odd numbers and the tiger for even ones, in attack and defence.",
        "Tiger & Dragon is by Atsushi Hashimoto.",
    ]


def _card(card: str) -> str:
    if card == "market":
        return (
            "Going out pays the gap between your last attack and your last tile, or only 1 if "
            "they are equal or either is wild."
        )
    if card == "cliff":
        return "Each player first reveals a tile (★). Going out on it pays 6, and on another 3."
    tiles: dict[int, list[str]] = {}
    for tile, points in enumerate(POINTS[card], 2):
        tiles.setdefault(points, []).append(str(tile))
    paid = "; ".join(f"{points} for {_any_of(tiles[points])}" for points in sorted(tiles))
    return f"Your last tile pays {paid}."


def _any_of(tiles: list[str]) -> str:
    return f"{'an' if tiles[0] == '8' else 'a'} {in_words(tiles, 'or')}"


def _bonus(card: str, players: int) -> str:
    if players == 2:
        return ""
    whose = "anybody has" if card == "cave" else "you have"
    return f" Each tile that {whose} face down adds 1, except to a finish that pays only 1."


def of_result(
    rules: TigerDragonRules, last: RoundEnd, scores: Sequence[int], names: Sequence[str]
) -> str:
    return (
        f"{names[last.seat]} went out on the {last.tile} in round {last.round}, which made "
        f"{scores[last.seat]} in a race to {rules.target}"
    )


def of_score(
    rules: TigerDragonRules, finishes: Sequence[RoundEnd], seat: int
) -> Iterator[tuple[str, int]]:
    side = (seat, (seat + 2) % 4) if rules.partners else (seat,)
    for finish in finishes:
        if finish.seat in side:
            whose = "the" if finish.seat == seat else "its partner's"
            yield f"{whose} {finish.tile} in round {finish.round}", finish.points - finish.bonus
            if finish.bonus:
                yield f"face-down tiles in round {finish.round}", finish.bonus
