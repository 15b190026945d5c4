"""The rules, the result and the scores in words, for somebody who watches a match."""

from collections import Counter
from collections.abc import Sequence

from tdarena.games.tiger.board import LAST_TURN
from tdarena.games.tiger.display import TigerState
from tdarena.games.tiger.types import Claimed, Robbed, TigerRules

_SOURCES = {"tower": "towers", "sneak": "sneaking", "bid": "its bid", "marker": "the marker"}


def of_rules(rules: TigerRules) -> list[str]:
    if rules.variant == "classic":
        variant = (
            "These are the classic rules. You claim loot of your own colour, and the rest joins "
            "your supply, from which you pay thieves and may bait a tower. Alone on a tower that "
            "nobody robs, you may also claim one from your supply. An empty supply ends the game "
            "too."
        )
    else:
        variant = (
            "This is the retire variant. You claim all that you loot, and one more if nobody robs "
            "your tower. You may retire to safety, and are paid if the tiger then has the speed "
            "that you bid. The marker goes round, and pays its holder one. The game also ends "
            f"when all have retired, or after turn {LAST_TURN}."
        )
    return [
        "Claim the most treasure, and stay alive: whoever is eaten comes last, however rich.",
        "Each turn all pick a tower in secret, or hide. Alone on a tower, you loot it. Red's "
        "visitors rob green's, green's rob blue's, and blue's rob red's.",
        "The tiger then heads for a shared tower, or else for a thief or a lone visitor. It gets "
        "faster in each turn in which nobody hides. If it arrives, it eats all who are there, and "
        "the game ends.",
        variant,
        "Tiger is by Vitenka.",
    ]


def of_result(state: TigerState, names: Sequence[str]) -> str:
    view, seats = state.view, range(len(names))
    if state.eaten:
        eaten = " and ".join(names[seat] for seat in state.eaten)
        meal = f"the tiger ate {eaten} on the {view.at[state.eaten[0]]} tower in turn {view.turn}"
        survivors = len(names) - len(state.eaten)
        if not survivors:
            return f"{meal}, and the eaten tie whatever they claimed"
        if survivors == 1:
            return f"{meal}, and the eaten come last whatever they claimed"
        ending = f"{meal}, so the survivors are placed by treasure"
    elif view.supply:
        empty = " and ".join(names[seat] for seat in seats if not any(view.supply[seat].values()))
        ending = f"the supply of {empty} ran out in turn {view.turn}, so treasure decides"
    elif state.cause == "retired":
        ending = f"all had retired by turn {view.turn}, so treasure decides"
    else:
        ending = f"all {LAST_TURN} turns were played, so treasure decides"
    claimed = [view.claimed[seat] for seat in seats if seat not in state.eaten]
    return f"{ending}, {' to '.join(map(str, sorted(claimed, reverse=True)))}"


def of_score(
    gains: Sequence[Claimed | Robbed], seat: int, *, victims_lose: bool
) -> list[tuple[str, int]]:
    parts: Counter[str] = Counter()
    for gain in gains:
        if isinstance(gain, Claimed):
            if gain.seat == seat:
                parts[_SOURCES[gain.source]] += gain.points
        elif gain.thief == seat:
            parts["robbing"] += 1
        elif gain.victim == seat and victims_lose:
            parts["being robbed"] -= 1
    return sorted(parts.items(), key=lambda part: -part[1])
