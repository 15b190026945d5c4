"""A short match of one bot against random moves, through the real referee."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from tdarena.arena.player import BotPlayer, Player
from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.core.match import Decision, Match, Setup
from tdarena.core.records import Fault, MatchPlan
from tdarena.core.settings import Limits
from tdarena.games import Dice
from tdarena.games.game import playable


class TrialMatch(NamedTuple):
    """How the bot did."""

    moves: list[str]
    times_us: list[int]
    fault: Fault | None
    #: Whether a process that had played before played this match too.
    is_reused: bool


class _RandomPlayer(Player):
    def __init__(self, match: Match, seat: int, dice: Dice) -> None:
        super().__init__(match, seat, Limits())
        self._dice = dice

    async def wait_for_move(self, legal: Sequence[str]) -> str:
        return self._dice.choice(playable(legal, self.match.game.concessions))


class _ShortMatch(Match):
    """Stops when a seat has faulted, or has chosen as many moves as are wanted."""

    seat: int
    most_moves: int
    chosen: list[str]

    def turns(self, *, every: bool = False) -> Generator[Decision, str | None, None]:
        self.chosen = []
        turns, move = super().turns(every=every), None
        while self.seat not in self.faulted and len(self.chosen) < self.most_moves:
            try:
                decision = turns.send(move)
            except StopIteration:
                return
            move = yield decision
            if move is None:
                self.faulted.add(self.seat)
            elif decision[0] == self.seat:
                self.chosen.append(move)


async def play_trial(pool: PlayerPool, name: str, number: int, most_moves: int) -> TrialMatch:
    """The match's `number` decides its deal and the bot's seat."""
    setup = Setup.of(pool.settings)
    referee, seat = Referee(setup, pool), (number - 1) % setup.players
    plan = MatchPlan(number, 0, number, (name,) * setup.players, 1)
    match = referee.deal(number, number, _ShortMatch)
    match.seat, match.most_moves = seat, most_moves
    dice = Dice(number, "opponent")
    players: list[Player] = [_RandomPlayer(match, other, dice) for other in range(setup.players)]
    players[seat] = bot = BotPlayer(match, seat, pool, plan.seat(seat))
    record = await referee.conduct(plan, match, players)
    return TrialMatch(
        match.chosen, bot.times, next(iter(record.outcome.faults), None), bot.is_reused
    )
