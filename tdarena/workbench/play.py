"""A person's match against bots."""

from collections.abc import Callable, Sequence

from tdarena.arena.faults import BotFault
from tdarena.arena.process import BotProcess
from tdarena.arena.roster import Roster
from tdarena.match import Match, Setup, bot_seed, deal_seed, game_failed
from tdarena.protocols.messages import Moved, line_of
from tdarena.report.match_text import describe_event
from tdarena.report.tables import table
from tdarena.workbench import person
from tdarena.workbench.conversation import ask, tell_end

YOU = "you"


class HumanMatch:
    def __init__(
        self,
        roster: Roster,
        lineup: Sequence[str | None],
        read: Callable[[], str],
        say: Callable[[str], None],
    ) -> None:
        """In `lineup`, None is the person."""
        self._roster = roster
        self._names = [name or YOU for name in lineup]
        self._seat = list(lineup).index(None)
        self._read = read
        self._say = say
        self._bots: dict[int, BotProcess] = {}
        self._match = Match(Setup.of(roster.settings), deal_seed(roster.settings.seed, 1))

    async def play(self) -> None:
        """Raises `person.Quit`."""
        match = self._match
        self._say("Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(self._names)))
        for seat in range(len(self._names)):
            if seat != self._seat:
                await self._seat_bot(seat)
        turns, move = match.turns(), None
        while True:
            try:
                seat, legal, _ = turns.send(move)
            except StopIteration:
                break
            except Exception as error:
                raise game_failed(match.setup.game, f"move {len(match.moves) + 1}", error) from None
            if seat == self._seat:
                self._catch_up()
                move = person.choose(legal, self._read, self._say)
            else:
                move = await self._ask_bot(seat, legal)
        for seat, bot in self._bots.items():
            tell_end(bot, match, seat)
        self._catch_up()
        places, scores = match.result()
        rows = sorted(zip(places, range(len(places)), self._names, scores, strict=True))
        self._say(table(["Place", "Seat", "Player", "Score"], rows, left={2}))
        await self._roster.close()

    async def _seat_bot(self, seat: int) -> None:
        match = self._match
        try:
            self._bots[seat] = bot = await self._roster.start(self._names[seat], (1, seat))
            bot.outbox += line_of(match.setup.start(1, seat, bot_seed(match.seed, seat)))
        except BotFault as failure:
            match.faulted.add(seat)
            self._tell_fault(seat, failure)

    async def _ask_bot(self, seat: int, legal: Sequence[str]) -> str | None:
        try:
            return await ask(self._roster, self._bots[seat], self._match, seat, legal)
        except BotFault as failure:
            self._roster.dismiss(self._bots.pop(seat), failure)
            self._tell_fault(seat, failure)
            return None

    def _tell_fault(self, seat: int, failure: BotFault) -> None:
        # An illegal move's detail lists legal ones: the hand that a stand-in may now play on.
        is_secret = failure.kind == "illegal" and len(self._match.setup.teams) > 2
        detail = "made an illegal move" if is_secret else failure.detail
        self._say(f"{self._names[seat]} {detail}, and is placed last. {failure.hint}")

    def _catch_up(self) -> None:
        inbox = self._match.inboxes[self._seat]
        for event in inbox:
            if isinstance(event, Moved):
                self._say(f"  {event.seat} {self._names[event.seat]}: {event.move}")
            else:
                self._say(f"  * {describe_event(event)}")
        inbox.clear()
        self._say(f"\n{self._match.game.render(self._seat)}\n")
