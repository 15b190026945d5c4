"""The rules, the result and the scores in words, for somebody who watches a match."""

from collections.abc import Sequence

from tdarena.games.pai_sho.position import DEPLETED, LOTUS_REACH, Position
from tdarena.games.pai_sho.types import PaiShoRules, WentOut


def of_rules(rules: PaiShoRules) -> list[str]:
    winner = (
        "Whoever does so wins. Otherwise the highest final score does"
        if rules.win == "first"
        else "Either way, the highest final score wins"
    )
    return [
        f"Reach {rules.target} points on the board, or close a ring of harmonies round the centre, "
        f"to end the game. {winner}, after {rules.max_turns} turns each or once all pass.",
        "A turn places a tile, moves one, or uses a boat, a wheel or knotweed to push, turn or "
        "kill its neighbours. Captured and killed tiles go to the Pot.",
        "Two of your tiles that suit each other, side by side or joined by a line of flowers, are "
        "a harmony, worth 1. Opposites are worth −1. Both count double on their own colour.",
        f"The final score adds {rules.pot_bonus} for having the fewest tiles in the Pot, and 1 for "
        f"each tile within {LOTUS_REACH} steps of your lotus. Each wheel on the board costs 1.",
        f"You are out if you resign, or are down to {DEPLETED} flowers and special tiles.",
        "Pai Sho is from Avatar: The Last Airbender, by Michael Dante DiMartino and Bryan "
        "Konietzko.",
    ]


def of_result(position: Position, names: Sequence[str]) -> str:
    ending, rules = position.ending, position.rules
    assert ending
    if ending.reason in ("survivor", "nobody"):
        ways = {"resigned": "resigned", "depleted": "lost too many tiles to play on"}
        gone = [event for event in position.events if isinstance(event, WentOut)]
        told = " and ".join(f"{names[event.seat]} {ways[event.reason]}" for event in gone)
        return f"{told}, which left {'nobody' if ending.seat is None else 'one player'}"
    if ending.seat is None:
        cause = (
            "all passed" if ending.reason == "passes" else f"all had their {rules.max_turns} turns"
        )
    else:
        ring = "closed a ring of harmonies round the centre"
        target = f"reached the target of {rules.target} on the board"
        cause = f"{names[ending.seat]} {ring if ending.reason == 'ring' else target}"
        if rules.win == "first":
            return f"{cause}, which wins whatever the final scores"
    finals = sorted(map(position.final_scores().__getitem__, position.playing), reverse=True)
    return f"{cause}, so the final scores decide, {' to '.join(map(str, finals))}"


def of_score(position: Position, seat: int) -> list[tuple[str, int]]:
    pairs = [pair.points for pair in position.pairs if pair.seat == seat]
    wheels, near_lotus = position.wheels_and_ponds()
    parts = {
        "harmonies": sum(points for points in pairs if points > 0),
        "the fewest tiles in the Pot": position.rules.pot_bonus if seat == position.blooming else 0,
        "tiles near a lotus": near_lotus.count(seat),
        "disharmonies": sum(points for points in pairs if points < 0),
        "wheels": -wheels.count(seat),
    }
    return [(words, points) for words, points in parts.items() if points]
