"""A short match of one bot against random moves, through the real referee."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from tdarena.arena.faults import BotFault
from tdarena.arena.player import BotPlayer, Player
from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.core.match import Decision, Match, Setup
from tdarena.core.records import AFTER_PLAY, AT_START, Fault, MatchPlan, Start
from tdarena.core.settings import Limits
from tdarena.games import Dice
from tdarena.games.game import playable
from tdarena.support.errors import GameError
from tdarena.support.text import quoted_lines

#: A trial is cut short where a bot that uses all its time would have thought for this long.
_MOST_MS = 20_000
_FEWEST_MOVES, _MOST_MOVES = 12, 100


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


def moves_of_trial(limits: Limits) -> int:
    """The most that an entry is asked for."""
    return min(max(_MOST_MS // limits.usual_ms, _FEWEST_MOVES), _MOST_MOVES)


def when_in_trial(fault: Fault) -> str:
    when = {AT_START: "at start-up", AFTER_PLAY: "by the end of a trial match"}
    return when.get(fault.move, f"at move {fault.move} of a trial match")


async def play_trial(
    pool: PlayerPool, name: str, number: int, most_moves: int, start: Start | None = None
) -> TrialMatch:
    """The match's `number` decides its deal and the bot's seat."""
    try:
        match = Referee(Setup.of(pool.settings), pool).deal(number, number, _ShortMatch, start)
    except GameError:
        if start or not pool.settings.book:
            raise
        # The game cannot begin without a map of the book's, and a trial must show none of those.
        return await _start_up_alone(pool, name)
    match.seat, match.most_moves = (number - 1) % match.setup.players, most_moves
    bot, fault = await play_seat(pool, name, match, match.seat)
    return TrialMatch(match.chosen, bot.times, fault, bot.is_reused)


async def _start_up_alone(pool: PlayerPool, name: str) -> TrialMatch:
    try:
        await pool.try_start(name)
    except BotFault as found:
        fault = Fault(0, found.kind, AT_START, found.detail, found.hint, found.output)
        return TrialMatch([], [], fault, is_reused=False)
    return TrialMatch([], [], None, is_reused=False)


async def play_seat(
    pool: PlayerPool, name: str, match: Match, seat: int
) -> tuple[BotPlayer, Fault | None]:
    """Play a bot in one seat. Any other seat that the `match` asks moves at random."""
    seats, dice = range(match.setup.players), Dice(match.number, "opponent")
    plan = MatchPlan(match.number, 0, match.number, (name,) * len(seats), 1)
    bot = BotPlayer(match, seat, pool, plan.seat(seat))
    players = [bot if other == seat else _RandomPlayer(match, other, dice) for other in seats]
    record = await Referee(match.setup, pool).conduct(plan, match, players)
    return bot, next(iter(record.outcome.faults), None)


def fault_told(fault: Fault | BotFault, when: str = "") -> str:
    output = quoted_lines(fault.output.splitlines(), indent="")
    told = f"{fault.kind}{when}: it {fault.detail}.\n{fault.hint}"
    return told + (f"\nIts last output:{output}" if output else "")
