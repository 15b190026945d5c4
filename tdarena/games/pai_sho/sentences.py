"""Each move of Pai Sho in sentences, and the words that they use. Every seat sees it all.

The score that is told is the one that a result has: the final score, if the game ended there.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from tdarena.games.pai_sho.board import AROUND, CENTRE, DIRECTIONS, XY, Point, port
from tdarena.games.pai_sho.drawing import CODES
from tdarena.games.pai_sho.notation import Kill, Move, Pass, Place, Push, Rotate, Slide, parse
from tdarena.games.pai_sho.position import DEPLETED, LOTUS_REACH, Position
from tdarena.games.pai_sho.tiles import FLOWERS, WHITE_FLOWERS, Tile, apart
from tdarena.games.pai_sho.types import Captured, PaiShoRules, Returned, WentOut
from tdarena.games.played import signed
from tdarena.support.text import counted, in_words

_TILES = {
    **{
        flower: f"is a {'white' if flower in WHITE_FLOWERS else 'red'} flower, which suits the "
        + " and the ".join(other for other in FLOWERS if apart(flower, other) == 1)
        for flower in FLOWERS
    },
    "dragon": "captures any tile, and suits the lily and the rose",
    "lotus": f"earns 1 for each of its owner's tiles within {LOTUS_REACH} steps",
    "boat": "can push another tile away",
    "wheel": "can turn the tiles around it, and costs 1 while it is on the board",
    "knotweed": "never moves, and can kill the four tiles next to it",
    "rock": "never moves, and stops a wheel next to it from turning",
}
_COMPASS = {direction: name for name, direction in DIRECTIONS.items()}
#: More sorts of harmony than this are counted, and not named.
_MOST_NAMED = 2

#: Its points, and the kinds of its two tiles.
_Pair = tuple[int, str, str]


def words(rules: PaiShoRules) -> dict[str, str]:
    return {kind: f"The {kind} ({CODES[kind]}) {does}." for kind, does in _TILES.items()} | {
        "harmony, harmonies": "A harmony is two tiles of one player that suit each other, side by "
        "side or joined by flowers.",
        "disharmony, disharmonies": "A disharmony is like a harmony, but of opposite flowers.",
        "double": "A pair counts double if both its flowers stand on their own colour.",
        "ring": "A ring is a closed chain of harmonies round the centre.",
        "reserve": "A reserve holds the tiles that a player has yet to place.",
        "port": "The four ports are at the ends of the middle lines.",
        "Pot": f"The Pot holds captured tiles. Having the fewest there is worth {rules.pot_bonus}.",
        "bloom, blooming": "While a player has the fewest tiles in the Pot its lotus blooms, and "
        "suits every flower.",
    }


def of_start(rules: PaiShoRules) -> str:
    race = f"makes {counted(rules.target, 'point')} in harmonies, or a ring,"
    if rules.win == "first":
        goal = f"Whoever {race} wins. If nobody does, the best score wins."
    else:
        goal = f"The best score wins, once somebody {race} or the turns run out."
    return f"All the tiles are in reserve. {goal}"


def of_move(before: Position, after: Position, move: str, names: Sequence[str]) -> str:
    return " ".join(_Turn(before, after, names).sentences(parse(move)))


def _way(origin: Point, to: Point) -> str:
    """Such as `2 steps north`, or for a lily `1 step north and 2 steps east`."""
    east, north = (end - start for start, end in zip(XY[origin], XY[to], strict=True))
    legs = (north, "north" if north > 0 else "south"), (east, "east" if east > 0 else "west")
    return in_words(f"{counted(abs(steps), 'step')} {way}" for steps, way in legs if steps)


def _pairs(position: Position, seat: int) -> Counter[_Pair]:
    """With no places, so that a pair that is carried along is the same pair."""
    found: Counter[_Pair] = Counter()
    for pair in position.pairs:
        if pair.seat == seat:
            one, other = sorted(position.board[end].kind for end in (pair.start, pair.end))
            found[pair.points, one, other] += 1
    return found


def _pair_changes(pairs: Counter[_Pair], *, are_new: bool) -> Iterator[tuple[str, int]]:
    sign = 1 if are_new else -1
    for prefix, is_good in ("", True), ("dis", False):
        noun, plural = f"{prefix}harmony", f"{prefix}harmonies"
        own = {pair: count for pair, count in sorted(pairs.items()) if (pair[0] > 0) == is_good}
        if len(own) > _MOST_NAMED:
            count, total = sum(own.values()), sum(pair[0] * own[pair] for pair in own)
            yield f"{count} new {plural}" if are_new else f"{count} {plural} end", sign * total
            continue
        for (points, one, other), count in own.items():
            double = "double " if abs(points) > 1 else ""
            told = f"{count} {double}{plural}" if count > 1 else f"a {double}{noun}"
            ends = "" if are_new else " end" if count > 1 else " ends"
            yield f"{told} of {one} and {other}{ends}", sign * points * count


class _Turn:
    def __init__(self, before: Position, after: Position, names: Sequence[str]) -> None:
        self.before, self.after, self.names = before, after, names
        self.mover = before.mover
        #: The owners of the wheels, before and after, and then of the tiles near a lotus.
        self._bonuses = list(zip(before.wheels_and_ponds(), after.wheels_and_ponds(), strict=True))

    def sentences(self, move: Move) -> Iterator[str]:
        deed = f"{self.names[self.mover]} {self._deed(move)}"
        consequences = list(self._consequences())
        changes = {seat: self._score_change(seat) for seat in range(self.after.players)}
        if changes[self.mover] and not consequences:
            yield f"{deed}: {changes.pop(self.mover)}."
        else:
            yield from (f"{deed}.", *consequences)
        yield from (f"For {self.names[seat]}: {told}." for seat, told in changes.items() if told)
        yield from self._ending()

    def _whose(self, tile: Tile) -> str:
        owner = "its" if tile.seat == self.mover else f"{self.names[tile.seat]}'s"
        return f"{owner} {tile.kind}"

    def _captured(self) -> list[str]:
        taken = (event for event in self.after.events if isinstance(event, Captured))
        return [self._whose(Tile(event.seat, event.tile)) for event in taken]

    def _deed(self, move: Move) -> str:
        board = self.before.board
        match move:
            case Place(kind=kind, at=at):
                return f"places a {kind} {self._beside(at) or _region(at)}"
            case Slide(origin=origin, to=to):
                moves = f"moves its {board[origin].kind} {_way(origin, to)}"
                if to not in board:
                    return ", ".join(filter(None, (moves, self._beside(to))))
                goes = "both go" if len(self._captured()) > 1 else "sends it"
                return f"{moves} onto {self._whose(board[to])}, and {goes} to the Pot"
            case Push(boat=boat, direction=way, steps=steps):
                pushed = self._whose(board.get(boat + way) or board[boat + 2 * way])
                return f"pushes {pushed} {counted(steps, 'step')} {_COMPASS[way]} with its boat"
            case Rotate(wheel=wheel, spin=spin):
                around = [board[wheel + step] for step in AROUND if wheel + step in board]
                what = f"{len(around)} tiles" if around[1:] else self._whose(around[0])
                return f"turns {what} {'' if spin > 0 else 'anti'}clockwise round its wheel"
            case Kill():
                return f"uses its knotweed to send {in_words(self._captured())} to the Pot"
        return "passes" if isinstance(move, Pass) else "resigns"

    def _beside(self, point: Point) -> str:
        board = self.after.board
        next_to = [board[point + step] for step in _COMPASS if point + step in board]
        tile = min(next_to, key=lambda tile: tile.seat != self.mover, default=None)
        if tile is None:
            return ""
        return "beside another" if tile == board[point] else f"beside {self._whose(tile)}"

    def _consequences(self) -> Iterator[str]:
        for event in self.after.events:
            if isinstance(event, Returned):
                colour = "red" if event.tile in WHITE_FLOWERS else "white"
                owner = self.names[event.seat]
                yield (
                    f"{owner}'s {event.tile} cannot stand on {colour}, where it lands, and goes "
                    "back to the reserve."
                )
            elif isinstance(event, WentOut):
                name = self.names[event.seat]
                if event.reason == "depleted":
                    yield f"{name} is out, with no more than {DEPLETED} tiles left that can pair."
                if event.cleared:
                    yield f"{name}'s tiles leave the board."

    def _score_change(self, seat: int) -> str:
        """Such as `a harmony of jade and lily, +1. ann now has 7`."""
        was, now = _pairs(self.before, seat), _pairs(self.after, seat)
        parts = [
            *_pair_changes(now - was, are_new=True),
            *_pair_changes(was - now, are_new=False),
            *self._bonus_changes(seat),
        ]
        told = "; ".join(f"{what}, {signed(points)}" if points else what for what, points in parts)
        if not told:
            return ""
        score = str(self.after.final_scores()[seat]).replace("-", "−")
        return f"{told}. {self.names[seat]} now has {score}"

    def _bonus_changes(self, seat: int) -> Iterator[tuple[str, int]]:
        before, after = self.before, self.after
        wheels, near = (now.count(seat) - was.count(seat) for was, now in self._bonuses)
        if near:
            more = "more" if near > 0 else "fewer"
            yield f"{counted(abs(near), f'{more} tile')} near its lotus", near
        if wheels:
            where = "on" if wheels > 0 else "off"
            yield f"{counted(abs(wheels), 'wheel')} {where} the board", -wheels
        bonus = after.rules.pot_bonus
        if before.blooming != seat == after.blooming:
            has_lotus = Tile(seat, "lotus") in after.board.values()
            yield f"{'a blooming lotus and ' * has_lotus}the fewest tiles in the Pot", bonus
        elif before.blooming == seat != after.blooming:
            yield "no longer the fewest tiles in the Pot", -bonus

    def _ending(self) -> Iterator[str]:
        if not (ending := self.after.ending):
            return
        name, rules = "" if ending.seat is None else self.names[ending.seat], self.after.rules
        why = {
            "survivor": f"only {name} is left",
            "nobody": "nobody is left",
            "target": f"{name} has reached {counted(rules.target, 'point')} in harmonies",
            "ring": f"{name} has closed a ring",
            "passes": "all have passed",
            "turns": f"all have had their {counted(rules.max_turns, 'turn')}",
        }
        yield f"The game ends, since {why[ending.reason]}."


def _region(point: Point) -> str:
    if point == CENTRE:
        return "on the centre"
    if gate := next((name for name, way in DIRECTIONS.items() if port(way) == point), None):
        return f"on the {gate} port"
    x, y = XY[point]
    ways = [
        ("north" if y > 0 else "south") if 2 * abs(y) > abs(x) else "",
        ("east" if x > 0 else "west") if 2 * abs(x) > abs(y) else "",
    ]
    return f"to the {'-'.join(filter(None, ways))}"
