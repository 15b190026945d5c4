"""Swarm: all seats order all their units at once, to hold the most ground on a wrapped board."""

from collections import defaultdict
from typing import Annotated, Literal

from msgspec import Meta

from tdarena.games import Dice, FreeformGame, IllegalMove, Result, Rules, View, places_by

STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
#: A direction for each unit that is to move, by its number: {"0": "north", "7": "east"}.
Orders = dict[int, Literal["north", "east", "south", "west"]]
SIZE = 24


class SwarmRules(Rules):
    units: Annotated[int, Meta(ge=1, le=100, description="units for each seat")] = 50
    turns: Annotated[int, Meta(ge=1, le=500, description="turns in a match")] = 20


class SwarmView(View):
    turns_left: int
    #: For each seat, the x and y of its units by their numbers.
    units: list[dict[int, tuple[int, int]]]
    #: The rows from the north. A cell is the seat that holds it, or a dot.
    ground: list[str]


class Swarm(FreeformGame[SwarmRules, SwarmView]):
    name = "swarm"
    summary = "Order every unit at once. Units claim the cells they stand on; rivals that meet die."
    player_counts = (2, 3, 4)
    rules_type = SwarmRules
    view_type = SwarmView
    move_type = Orders
    has_chance = True

    def __init__(self, rules, players, seed):
        super().__init__(rules, players, seed)
        cells = Dice(seed, "start").shuffled([(x, y) for x in range(SIZE) for y in range(SIZE)])
        self.units = [
            {unit: cells[unit] for unit in range(seat * rules.units, (seat + 1) * rules.units)}
            for seat in range(players)
        ]
        self.holders = {cell: seat for seat in range(players) for cell in self.units[seat].values()}
        self.turns_left = rules.turns

    def to_move(self):
        return [seat for seat in range(self.players) if self.units[seat] and self.turns_left]

    def check(self, seat, move):
        for unit in move:
            if unit not in self.units[seat]:
                raise IllegalMove(f"unit {unit} is not yours")

    def random_move(self, seat, dice):
        return {unit: dice.choice(list(STEPS)) for unit in self.units[seat]}

    def play(self, moves):
        seats_on = defaultdict(set)
        for seat, orders in moves.items():
            for unit, (x, y) in self.units[seat].items():
                dx, dy = STEPS.get(orders.get(unit), (0, 0))
                self.units[seat][unit] = cell = ((x + dx) % SIZE, (y + dy) % SIZE)
                seats_on[cell].add(seat)
        for seat, units in enumerate(self.units):
            self.units[seat] = {unit: at for unit, at in units.items() if len(seats_on[at]) == 1}
            self.holders |= dict.fromkeys(self.units[seat].values(), seat)
        self.turns_left -= 1

    def view(self, seat):
        rows = [[str(self.holders.get((x, y), ".")) for x in range(SIZE)] for y in range(SIZE)]
        return SwarmView(self.turns_left, self.units, ["".join(row) for row in rows])

    def result(self):
        scores = [list(self.holders.values()).count(seat) for seat in range(self.players)]
        return Result(places_by(scores), scores)

    def render(self, seat):
        return "\n".join(" ".join(row) for row in self.view(0).ground)
