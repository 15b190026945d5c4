"""A person's match against bots."""

from collections.abc import Callable, Sequence

import trio

from tdarena.arena.player import BotPlayer, Player
from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.config.tournament import Tournament
from tdarena.games.freeform import Refused
from tdarena.match import Match, Setup, deal_seed
from tdarena.protocols.messages import Moved
from tdarena.records import Fault, MatchPlan
from tdarena.report.match_text import describe_event
from tdarena.report.tables import table
from tdarena.workbench import person
from tdarena.workbench.session import open_pool

YOU = "you"


class _Person(Player):
    def __init__(
        self,
        match: Match,
        seat: int,
        pool: PlayerPool,
        names: Sequence[str],
        read: Callable[[], str],
        say: Callable[[str], None],
    ) -> None:
        super().__init__(match, seat, pool.settings.limits)
        self._names = names
        self._read = read
        self._say = say

    async def wait_for_move(self, legal: Sequence[str]) -> str:
        if not isinstance(legal, Refused):
            self.catch_up()
        # On a thread, so that the bots are still watched, and Ctrl-C need not wait for a line.
        return await trio.to_thread.run_sync(
            person.choose, legal, self._read, self._say, abandon_on_cancel=True
        )

    def catch_up(self) -> None:
        """Show what has happened since the person's last move, and the position."""
        inbox = self.match.inboxes[self.seat]
        for event in inbox:
            if isinstance(event, Moved):
                self._say(f"  {event.seat} {self._names[event.seat]}: {event.move}")
            else:
                self._say(f"  * {describe_event(event)}")
        inbox.clear()
        try:
            position = self.match.game.render(self.seat)
        except BaseException as error:
            raise self.match.failure(error) from None
        self._say(f"\n{position}\n")

    def hear_fault(self, fault: Fault) -> None:
        # An illegal move's detail lists legal ones: the hand that a stand-in may now play on.
        is_secret = fault.kind == "illegal" and len(self.match.setup.teams) > 2
        detail = "made an illegal move" if is_secret else fault.detail
        self._say(f"{self._names[fault.seat]} {detail}, and is placed last. {fault.hint}")


async def play_person(
    tournament: Tournament,
    lineup: Sequence[str | None],
    read: Callable[[], str],
    say: Callable[[str], None],
) -> None:
    """In `lineup`, None is the person. Raises `person.Quit`."""
    settings, names = tournament.settings, tuple(name or YOU for name in lineup)
    plan = MatchPlan(1, 0, 1, names, 1)
    async with open_pool(tournament, PlayerPool) as pool:
        referee = Referee(Setup.of(settings), pool, lambda fault: you.hear_fault(fault))
        match = referee.deal(plan.number, deal_seed(settings.seed, plan.deal), Match)
        you = _Person(match, lineup.index(None), pool, names, read, say)
        players = [
            BotPlayer(match, seat, pool, plan.seat(seat)) if name else you
            for seat, name in enumerate(lineup)
        ]
        say("Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names)))
        outcome = (await referee.conduct(plan, match, players)).outcome
        you.catch_up()
        rows = sorted(zip(outcome.places, range(len(names)), names, outcome.scores, strict=True))
        say(table(["Place", "Seat", "Player", "Score"], rows, left={2}))
