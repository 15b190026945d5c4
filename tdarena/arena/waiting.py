"""Waiting, on the clock, for a reply that did not come at once."""

import os
import signal
from collections.abc import Sequence
from time import monotonic_ns
from typing import NamedTuple

import trio

from tdarena.arena import faults
from tdarena.arena.clock import MS, Clock
from tdarena.arena.faults import BotFault
from tdarena.arena.process import POLL_MS, BotProcess
from tdarena.core.seating import TimeBank
from tdarena.core.settings import Limits
from tdarena.protocols.codec import Reply

_SHUTDOWN_SIGNALS = (-signal.SIGTERM, -signal.SIGKILL, -signal.SIGINT, -signal.SIGHUP)


class TimeLimit(NamedTuple):
    #: A reply within this much wall time is charged as it is, and draws on no bank.
    free_ms: int
    most_ms: int
    #: The limit in the words of the tournament file.
    named: str
    #: The key that gives it more time.
    key: str
    #: On a match's first move: the size of the request, which follows `start`.
    first_request: int | None = None
    #: Whether `start` went in one write with that request, so that their times look alike.
    follows_start: bool = False

    @classmethod
    def for_start(cls, limits: Limits) -> "TimeLimit":
        return cls(limits.start_ms, limits.start_ms, f"start_ms = {limits.start_ms}", "start_ms")

    @classmethod
    def for_move(cls, bank: TimeBank) -> "TimeLimit":
        limits = bank.limits
        named = f"move_ms = {limits.move_ms}"
        if limits.has_bank:
            left = f"what was left of bank_ms = {limits.bank_ms}"
            named = f"{named} and {left}" if limits.move_ms else left
        if limits.increment_ms:
            named += f" with increment_ms = {limits.increment_ms}"
        return cls(limits.move_ms, bank.ms, named, "move_ms" if limits.move_ms else "bank_ms")


async def await_reply(
    bot: BotProcess, limit: TimeLimit, crowding: int, rivals: Sequence[BotProcess]
) -> Reply:
    """The reply to the last request, with `bot.took_us` set. Raises `BotFault`."""
    clock = Clock(bot.tree, limit.most_ms, bot.asked_at, bot.cpu_before, crowding)
    suspended: Sequence[BotProcess] = ()
    bot.is_awaited = True
    try:
        while (reply := bot.read_reply()) is None:
            if bot.pending_fault:
                raise bot.pending_fault
            now = monotonic_ns()
            if bot.closed_stream or (now >= clock.next_look and bot.status is not None):
                # Its last words may be the reply, behind chatter or written since we read.
                if (reply := bot.read_reply()) is not None:
                    break
                raise await _crash(bot)
            if now >= clock.next_look:
                _look(bot, clock)
                if clock.is_over:
                    raise _timeout(bot, clock, limit)
                if clock.is_starved and not suspended:
                    # So that no rival can push it to the ceiling by spinning.
                    suspended = [other for other in rivals if other is not bot]
                    for other in suspended:
                        other.suspend()
            if now - bot.asked_at < POLL_MS * MS and not bot.has_unsent:
                if bot.codec.lines.is_in_chatter:
                    os.sched_yield()  # on a shared core it then writes on, and wakes us less often
                bot.has_output(wait_ms=max(1, min(POLL_MS, (clock.next_look - now) // MS)))
            else:
                await bot.until_ready((clock.next_look - monotonic_ns()) / 1e9)
    finally:
        bot.is_awaited = False
        for other in suspended:
            other.resume()
    took = monotonic_ns() - bot.asked_at
    if took > limit.free_ms * MS:
        clock.look(kept_waiting=lambda: True)
        if clock.is_over:
            raise _timeout(bot, clock, limit, answered=True)
        took = clock.used_ns
    bot.took_us, bot.has_replied = took // 1000, True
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
    return faults.exited(status, bot.output.last_lines(1), greeted=bot.has_replied)


def _timeout(bot: BotProcess, clock: Clock, limit: TimeLimit, answered: bool = False) -> BotFault:
    request = bot.codec.request_name
    detail = f"gave no reply {f'to {request} ' if request else ''}within {limit.named}"
    hint = _why_late(bot, limit, is_slow=answered or (clock.was_computing and not request))
    return BotFault("timeout", detail, hint, clock.wall_ns // MS, clock.spent)


def _why_late(bot: BotProcess, limit: TimeLimit, *, is_slow: bool) -> str:
    codec, key = bot.codec, limit.key
    if not codec.request_name and (unread := bot.unread()):
        if not bot.has_replied:
            return "It did not read its first view. If it is only slow to load, raise start_ms."
        if unread == limit.first_request:
            return (
                'It was still busy with "start", which is charged to its first move. Do slow '
                f'work before answering "hello", or raise {key}.'
            )
        if limit.follows_start:
            return (
                'It was still busy with the "start" or the "end" of an earlier match, which this '
                f'move pays for. Do slow work before answering "hello", or raise {key}.'
            )
        return "It did not read its input. Read a whole line, reply, and read again."
    if shown := codec.why_silent(bot.output.last_lines()):
        return shown
    if is_slow:
        hint = f"It thought for too long. {codec.how_to_keep_time}, or raise {key}."
    elif codec.request_name:
        hint = f"{faults.FLUSH} If it is only slow to load, raise {key}."
        hint = f"{codec.if_never_greeted} {hint}".lstrip()
    else:
        hint = f"It slept, or waited for more input, or kept its reply back. {faults.FLUSH}"
    if limit.follows_start:
        return f'{hint} Or it was slow on "start" or the last "end": this move pays for those too.'
    return hint
