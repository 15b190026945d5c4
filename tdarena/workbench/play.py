"""A person's match against bots."""

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import NamedTuple

import trio

from tdarena.arena.faults import BotFault
from tdarena.arena.player import BotPlayer, Player
from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.config.tournament import Tournament
from tdarena.core.match import Decision, Match, Setup, deal_seed
from tdarena.core.records import Fault, MatchPlan, MatchRecord
from tdarena.core.seating import Moved
from tdarena.formats.person import YOU, PersonMatch
from tdarena.games.freeform import Refused
from tdarena.games.moves import UNTOLD
from tdarena.replays.faults import log_faults, replay_command
from tdarena.report.explanation import name_seats
from tdarena.report.match_text import describe_event, passage_lines
from tdarena.report.narrator import Narrator
from tdarena.report.tables import table
from tdarena.runner.opening import open_run
from tdarena.runner.plans import planner_for
from tdarena.runner.starts import DealStarts
from tdarena.runner.watcher import Watcher
from tdarena.store import database, logs
from tdarena.store.run import Entry
from tdarena.support.errors import InputError
from tdarena.support.text import one_line, plain
from tdarena.workbench import person
from tdarena.workbench.own_pool import pool_of


class Terminal(NamedTuple):
    #: Gives a line. Raises `person.Quit` when there are no more.
    read: Callable[[], str]
    say: Callable[[str], None]


class _WatchedMatch(Match):
    #: Called at the start and after each step, forced or not, with the seats that moved in it.
    after_step: Callable[[Sequence[int]], None]

    def turns(self, *, every: bool = False) -> Generator[Decision, str | None, None]:
        turns, reply, made = super().turns(every=True), None, 0
        self.after_step([])
        while True:
            try:
                decision = turns.send(reply)
            except StopIteration:
                decision = None
            if movers := self.seats[made:]:
                made = len(self.seats)
                self.after_step(movers)
            if decision is None:
                return
            reply = (yield decision) if every or decision[2] is None else None


class _PersonPlayer(Player):
    def __init__(self, match: Match, plan: MatchPlan, pool: PlayerPool, terminal: Terminal) -> None:
        super().__init__(match, plan.bots.index(YOU), pool.settings.limits)
        self._names = plan.bots
        self._read, self._say = terminal
        self._inbox = match.inboxes[self.seat]
        self._narrator = Narrator(match)
        #: What is yet to be shown: lines, and by seat the notes of moves that are not yet heard.
        self._lines: list[str] = []
        self._bots_notes: dict[int, list[str]] = {}

    async def wait_for_move(self, legal: Sequence[str]) -> str:
        if not isinstance(legal, Refused):
            self.catch_up()
        try:
            # On a thread, so that the bots are still watched, and Ctrl-C need not wait for a line.
            return await trio.to_thread.run_sync(
                person.choose, legal, self._read, self._say, abandon_on_cancel=True
            )
        except person.Quit:
            raise BotFault("crash", "left the game", "A person who leaves forfeits.") from None

    def hear_step(self, movers: Sequence[int]) -> None:
        heard = {event.seat: event.move for event in self._inbox if isinstance(event, Moved)}
        news = [event for event in self._inbox if not isinstance(event, Moved)]
        self._inbox.clear()
        for seat, move in heard.items():
            notes = "".join(f'  "{note}"' for note in self._bots_notes.pop(seat, ()))
            self._lines.append(one_line(f"  {seat} {self._names[seat]}: {move}{notes}"))
        moves = {seat: heard.get(seat, UNTOLD) for seat in movers}
        # A sentence would tell that a move was made, which can be a secret too.
        passages = self._narrator.tell(moves, news, self.seat) if heard or not movers else []
        names = [name_seats(self._names, [seat]) for seat in range(len(self._names))]
        for passage in passages:
            self._lines += passage_lines(passage, names, " " * 4)
        if not passages:
            self._lines += (f"  * {describe_event(event)}" for event in news)

    def catch_up(self) -> None:
        """Show what has happened since the person's last move, and the position."""
        for line in self._lines:
            self._say(line)
        self._lines.clear()
        try:
            position = self.match.game.render(self.seat)
        except BaseException as error:
            raise self.match.failure(error) from None
        self._say(f"\n{position}\n")

    def hear_note(self, seat: int, note: str) -> None:
        """It is shown with its move, and so not before a move that is made at the same time."""
        self._bots_notes.setdefault(seat, []).append(note)

    def hear_fault(self, fault: Fault) -> None:
        if fault.seat == self.seat:
            self._say("\nYou left the game.")
            if len(self.match.setup.teams) > 2:
                self._say("The bots play it to its end. To stop them and store nothing: Ctrl-C.")
            return
        # An illegal move's detail lists legal ones: the hand that a stand-in may now play on.
        is_secret = fault.kind == "illegal" and len(self.match.setup.teams) > 2
        detail = "made an illegal move" if is_secret else fault.detail
        self._say(f"{self._names[fault.seat]} {detail}, and is placed last. {fault.hint}")


class _Opponent(BotPlayer):
    listener: _PersonPlayer

    def keep_note(self, note: str) -> None:
        super().keep_note(note)
        self.listener.hear_note(self.seat, self.notes[len(self.times)])


async def play_person(
    tournament: Tournament, folder: Path, watcher: Watcher, terminal: Terminal
) -> None:
    """Play the match of a `PersonMatch`, and store it as a run of its own."""
    _refuse_clashes(folder, [bot.name for bot in tournament.entrants])
    async with open_run(tournament, folder, watcher) as (run, admission):
        deal = planner_for(run, PersonMatch).next()
        assert deal
        run.save_entries([*run.entries, Entry(YOU, "playing", None)])
        logs.start_log(run.folder, YOU)
        start = DealStarts(run, tournament.book).of(deal) if tournament.book else None
        plan = MatchPlan(1, deal.round, deal.number, deal.lineups[0], len(deal.lineups), (), start)
        async with pool_of(admission, admission.programs, PlayerPool) as pool:
            record = await _play(plan, pool, terminal)
            run.add([record])
            run.finish()
        logs.write_output(run.folder, pool.take_logs())
        log_faults(run.folder, [record.outcome])
    terminal.say(f"\nTo see it again: {replay_command(folder, plan.number)}")


def _refuse_clashes(folder: Path, names: Sequence[str]) -> None:
    if (folder / database.FILE).exists():
        raise InputError(f"{folder} already holds a run. Name a new folder with --out.")
    if YOU in map(plain, names):
        raise InputError(f'"{YOU}" is your own name here. Give the bot another, with NAME=.')


async def _play(plan: MatchPlan, pool: PlayerPool, terminal: Terminal) -> MatchRecord:
    referee = Referee(Setup.of(pool.settings), pool, lambda fault: you.hear_fault(fault))
    match = referee.deal(
        plan.number, deal_seed(pool.settings.seed, plan.deal), _WatchedMatch, plan.start
    )
    you = _PersonPlayer(match, plan, pool, terminal)
    players: list[Player] = [you] * len(plan.bots)
    for seat in range(len(players)):
        if seat != you.seat:
            players[seat] = opponent = _Opponent(match, seat, pool, plan.seat(seat))
            opponent.listener = you
    terminal.say("Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(plan.bots)))
    if plan.start:
        terminal.say(f"Start: {plan.start.name}")
    match.after_step = you.hear_step
    try:
        record = await referee.conduct(plan, match, players)
    finally:
        del match.after_step  # a circle of references would keep a referee's process running
    if you.seat not in match.faulted:
        you.catch_up()
        outcome, seats = record.outcome, range(len(players))
        rows = sorted(zip(outcome.places, seats, plan.bots, outcome.scores, strict=True))
        terminal.say(table(["Place", "Seat", "Player", "Score"], rows, left={2}))
    return record
