"""Talking to bots outside a run, where speed does not matter and nothing is stored."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

import trio
from msgspec.structs import replace

from tdarena.arena import faults
from tdarena.arena.process import BotProcess
from tdarena.arena.roster import Roster
from tdarena.arena.waiting import Allowance, await_reply
from tdarena.config.tournament import Tournament
from tdarena.match import Match
from tdarena.protocols.messages import Act, End, line_of
from tdarena.runner.entrants import Entrants, scratch_folder

T = TypeVar("T")


@contextlib.contextmanager
def readied(tournament: Tournament) -> Iterator[Roster]:
    """A roster of the tournament's bots, built. No process of theirs outlives it."""
    with scratch_folder() as scratch, contextlib.ExitStack() as stack:
        entrants = Entrants(tournament, scratch / "run", scratch)
        builder = trio.run(entrants.prepare, tournament.settings.game, 1)
        launches = {}
        for entrant in entrants.ready:
            stack.callback(entrant.leave)
            launches[entrant.name] = replace(entrant.launch(builder), watched=())
        roster = Roster(tournament.settings, launches, builder.sandbox)
        try:
            yield roster
        finally:
            for bot in roster.alive[:]:
                roster.dismiss(bot)


def converse(roster: Roster, talk: Callable[[], Awaitable[T]]) -> T:
    """Run `talk` on trio, with the roster's bots watched meanwhile."""

    async def watched() -> T:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(roster.watch)
            result = await talk()
            nursery.cancel_scope.cancel()
        return result

    try:
        return trio.run(watched)
    except BaseExceptionGroup as group:
        raise group.exceptions[0] from None


async def ask(
    roster: Roster,
    bot: BotProcess,
    match: Match,
    seat: int,
    legal: Sequence[str],
    alter: Callable[[bytes], bytes] = lambda line: line,
) -> str:
    """The bot's legal move. `alter` may rewrite the line that it is sent. Raises `BotFault`."""
    limits = roster.settings.limits
    bot.last_id += 1
    act = Act(bot.last_id, match.game.view(seat), match.inboxes[seat], legal, limits.move_ms, 0)
    line = alter(line_of(act))
    match.inboxes[seat].clear()
    bot.resume()
    if answer := bot.ask(line, limits.move_ms * 1000):
        move: object = answer.move
    else:
        move = (await await_reply(bot, Allowance.for_move(limits, 0, 1))).get("move")
    if not isinstance(move, str) or move not in legal:
        raise faults.illegal(move, legal)
    return move


def tell_end(bot: BotProcess, match: Match, seat: int) -> None:
    bot.outbox += line_of(End(match.inboxes[seat], *match.result()))
    bot.flush()
