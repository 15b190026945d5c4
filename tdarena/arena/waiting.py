"""Waiting, on the clock, for a reply that did not come at once."""

import signal
from collections.abc import Sequence
from time import monotonic_ns
from typing import Any, NamedTuple

import trio

from tdarena.arena import faults
from tdarena.arena.clock import MS, Clock
from tdarena.arena.faults import BotFault
from tdarena.arena.process import BotProcess
from tdarena.settings import Limits

#: A plain poll is far cheaper than a trip through trio, and this long holds up no other task.
_POLL_NS = 5 * MS
_SHUTDOWN_SIGNALS = (-signal.SIGTERM, -signal.SIGKILL, -signal.SIGINT, -signal.SIGHUP)


class Allowance(NamedTuple):
    #: A reply within this much wall time is charged as it is, and draws on no bank.
    free_ms: int
    most_ms: int
    #: The limit in the words of the tournament file.
    named: str
    crowding: int

    @classmethod
    def for_move(cls, limits: Limits, bank_ms: int, crowding: int) -> "Allowance":
        named = f"move_ms = {limits.move_ms}"
        if limits.bank_ms:
            named += f" and what was left of bank_ms = {limits.bank_ms}"
        return cls(limits.move_ms, limits.move_ms + bank_ms, named, crowding)


async def await_reply(
    bot: BotProcess, allowance: Allowance, bystanders: Sequence[BotProcess] = ()
) -> dict[str, Any]:
    """The reply to the last request, with `bot.took_us` set. Raises `BotFault`."""
    clock = Clock(bot.tree, allowance.most_ms, bot.asked_at, bot.cpu_before, allowance.crowding)
    suspended: Sequence[BotProcess] = ()
    bot.is_awaited = True
    try:
        while (reply := bot.read_reply()) is None:
            if bot.pending_fault:
                raise bot.pending_fault
            now = monotonic_ns()
            if bot.closed_stream or (now >= clock.next_look and bot.status is not None):
                # Its last words may be the reply, behind chatter or written since we read.
                if reply := bot.read_reply():
                    break
                raise await _crash(bot)
            if now >= clock.next_look:
                _look(bot, clock)
                if clock.is_over:
                    raise _timeout(bot, clock, allowance)
                if clock.is_starved and not suspended:
                    # So that no rival can push it to the ceiling by spinning.
                    suspended = [other for other in bystanders if other is not bot]
                    for other in suspended:
                        other.suspend()
            if now - bot.asked_at < _POLL_NS and not bot.outbox:
                bot.has_output(wait_ms=1)
            else:
                await bot.until_ready((clock.next_look - monotonic_ns()) / 1e9)
    finally:
        bot.is_awaited = False
        for other in suspended:
            other.resume()
    took = monotonic_ns() - bot.asked_at
    if took > allowance.free_ms * MS:
        clock.look(kept_waiting=lambda: True)
        if clock.is_over:
            raise _timeout(bot, clock, allowance, answered=True)
        took = clock.used_ns
    bot.took_us = took // 1000
    return reply


def _look(bot: BotProcess, clock: Clock) -> None:
    clock.look(kept_waiting=lambda: bot.was_blocked or bot.has_output())
    bot.was_blocked = False


async def _crash(bot: BotProcess) -> BotFault:
    status = await bot.until_exit(1)
    if bot.pending_fault:
        return bot.pending_fault
    if status is None:
        return faults.closed(bot.closed_stream or "output")
    if status in _SHUTDOWN_SIGNALS:
        # If the whole run is being shut down, our turn comes before this is stored as a fault.
        await trio.sleep(0.3)
    return faults.exited(status, greeted=bot.last_id > 0)


def _timeout(
    bot: BotProcess, clock: Clock, allowance: Allowance, *, answered: bool = False
) -> BotFault:
    shown = faults.why_silent(bot.reader.last_chatter, bot.reader.pending, bot.last_id)
    limit = allowance.named.split()[0]
    if bot.last_id and bot.unread():
        hint = "It did not read its input. Read a whole line, reply, and read again."
    elif shown:
        hint = shown
    elif not answered and faults.holds_reply(bot.output.last_lines(), bot.last_id):
        hint = "Its reply is on standard error. Write replies to standard output, and flush them."
    elif answered or (clock.was_computing and bot.last_id):
        hint = f'It thought for too long. Stop well inside the message\'s "ms", or raise {limit}.'
    elif bot.last_id == 0:
        hint = f"{faults.FLUSH} If it is only slow to load, raise {limit}."
    else:
        hint = f"It slept, or waited for more input, or kept its reply back. {faults.FLUSH}"
    detail = f"gave no reply {'to hello ' if bot.last_id == 0 else ''}within {allowance.named}"
    return BotFault("timeout", detail, hint, clock.wall_ns // MS)
