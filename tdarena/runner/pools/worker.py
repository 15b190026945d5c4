"""A worker process: it plays batches of matches on trio, and cleans up when its input closes."""

import gc
import math
import os
import signal
import time
import traceback

import msgspec
import trio

from tdarena.arena.faults import BotFault
from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.errors import ArenaError, MachineError
from tdarena.match import Setup
from tdarena.process.cores import pin
from tdarena.process.orphans import adopt_orphans, sweep
from tdarena.records import MatchPlan, MatchRecord
from tdarena.runner.pools.messages import Brief, Failure, Frames, Report, framed

#: The longest that a finished match waits to be reported.
_REPORT_SECONDS = 0.25
#: A batch that has run this long was sized for quicker bots, so its rest is handed back.
_HAND_BACK_SECONDS = 1.5
_MOST_LOG_BYTES = 1 << 20


class _Worker:
    def __init__(self, inbound: int, outbound: int) -> None:
        self._inbound = trio.lowlevel.FdStream(inbound)
        self._outbound = trio.lowlevel.FdStream(outbound)
        self._sending = trio.Lock()
        self._post, self._messages = trio.open_memory_channel[bytes](math.inf)
        self._playing = trio.CancelScope()
        self._records: list[MatchRecord] = []
        self._reported_at = time.monotonic()
        self._players: PlayerPool | None = None

    async def serve(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._work, nursery)
                await self._listen()
                nursery.cancel_scope.cancel()
        finally:
            if self._players:
                self._players.kill_all()

    async def _listen(self) -> None:
        frames, the_end = Frames(), msgspec.msgpack.encode([])
        async for data in self._inbound:
            for message in frames.feed(data):
                if message == the_end:
                    self._playing.cancel()
                else:
                    self._post.send_nowait(message)

    async def _work(self, nursery: trio.Nursery) -> None:
        report = Report()
        try:
            with self._playing:
                await self._play(nursery, report)
            if self._players:
                await self._players.close()
        except ArenaError as error:
            report.failure = Failure(error.exit_code, str(error))
        except OSError as error:
            report.failure = Failure(MachineError.exit_code, f"A worker's machine failed: {error}")
        except Exception:
            report.failure = Failure(
                4, f"A bug in tdarena stopped the run:\n{traceback.format_exc()}"
            )
        await self._send(report)
        nursery.cancel_scope.cancel()

    async def _play(self, nursery: trio.Nursery, last_report: Report) -> None:
        brief = msgspec.json.decode(await self._messages.receive(), type=Brief)
        cores = brief.settings.limits.cores
        if brief.pin:
            pin(cores, prefer_idle=brief.jobs * cores < brief.cores)
        crowding = math.ceil(brief.jobs * cores / brief.cores)
        self._players = players = PlayerPool(
            brief.settings, brief.launches, brief.sandbox, crowding, is_subreaper=True
        )
        referee = Referee(Setup.of(brief.settings), players)
        nursery.start_soon(players.watch)
        if brief.is_start_up_check:
            for name in brief.launches:
                try:
                    await players.try_start(name)
                except BotFault as failure:
                    last_report.absent[name] = f"{failure.detail}\n{failure.output}".strip()
            return
        nursery.start_soon(self._report_now_and_then)
        gc.freeze()
        async for message in self._messages:
            batch = msgspec.msgpack.decode(message, type=list[MatchPlan])
            began = time.monotonic()
            played = 0
            while played < len(batch) and time.monotonic() - began < _HAND_BACK_SECONDS:
                # Awaited first: a report may take the list away while the match is played.
                record = await referee.play(batch[played])
                self._records.append(record)
                played += 1
                if players.log_bytes > _MOST_LOG_BYTES:
                    await self._send(Report())
            each = (time.monotonic() - began) / max(1, played)
            await self._send(Report(ends_batch=True, seconds_each=each, unplayed=batch[played:]))

    async def _report_now_and_then(self) -> None:
        while True:
            await trio.sleep(_REPORT_SECONDS)
            if self._records and time.monotonic() - self._reported_at > _REPORT_SECONDS:
                await self._send(Report())

    async def _send(self, report: Report) -> None:
        async with self._sending:
            report.records, self._records = self._records, []
            report.logs = self._players.take_logs() if self._players else []
            self._reported_at = time.monotonic()
            # Half a message would garble all that follow it.
            with trio.CancelScope(shield=True):
                try:
                    await self._outbound.send_all(framed(msgspec.msgpack.encode(report)))
                except trio.BrokenResourceError:
                    self._playing.cancel()


def _leave(*_: object) -> None:
    sweep()
    os._exit(0)


def main() -> None:
    # Out of the way of whatever a plugged-in game reads or prints.
    inbound, outbound = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    adopt_orphans()
    signal.signal(signal.SIGTERM, _leave)

    async def serve() -> None:
        await _Worker(inbound, outbound).serve()

    try:
        trio.run(serve)
    except BaseException:
        traceback.print_exc()
    _leave()
