"""A worker: it plays batches of matches on trio, until its input closes."""

import gc
import math
import time
import traceback
from collections.abc import Sequence

import msgspec
import trio

from tdarena.arena.critic import Critic
from tdarena.arena.faults import BotFault
from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.arena.trial_match import moves_of_trial, play_trial, when_in_trial
from tdarena.core.match import Setup
from tdarena.core.records import Fault, MatchPlan, MatchRecord
from tdarena.process import opens
from tdarena.process.cores import pin
from tdarena.runner.pools import messages
from tdarena.runner.pools.messages import Brief, Failure, Frames, Order, WorkerReport, framed
from tdarena.runner.pools.variables import restore_variables
from tdarena.runner.pools.watchdog import Watchdog
from tdarena.support.errors import ArenaError, MachineError
from tdarena.support.problems import Problem

#: The longest that a finished match waits to be reported.
#: Of the output of a hand-in that crashed on trial.
_TRACE_LINES = 100
_REPORT_SECONDS = 0.25
#: A batch that has run this long was sized for quicker bots, so its rest is handed back.
_HAND_BACK_SECONDS = 1.5
_MOST_LOG_BYTES = 1 << 20
_decode_order = msgspec.json.Decoder(Order).decode


class _Worker:
    def __init__(self, inbound: int, outbound: int) -> None:
        self._inbound = trio.lowlevel.FdStream(inbound)
        self._outbound = trio.lowlevel.FdStream(outbound)
        self._sending = trio.Lock()
        self._post, self._orders = trio.open_memory_channel[Order](math.inf)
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
        frames = Frames()
        async for data in self._inbound:
            for order in map(_decode_order, frames.feed(data)):
                if isinstance(order, messages.Finish):
                    self._playing.cancel()
                else:
                    self._post.send_nowait(order)

    async def _work(self, nursery: trio.Nursery) -> None:
        report = WorkerReport()
        try:
            with self._playing:
                await self._obey(nursery)
            if self._players:
                await self._players.close()
        except ArenaError as error:
            report.failure = Failure.of(error)
        except OSError as error:
            report.failure = Failure.of(MachineError(f"A worker's machine failed: {error}"))
        except Exception:
            bug = f"A bug in tdarena stopped the run:\n{traceback.format_exc()}"
            report.failure = Failure.of(ArenaError(bug))
        await self._send(report)
        nursery.cancel_scope.cancel()

    async def _obey(self, nursery: trio.Nursery) -> None:
        brief = await self._orders.receive()
        assert isinstance(brief, Brief)
        if brief.variables is not None:
            restore_variables(brief.variables)
        cores = brief.settings.limits.cores
        if brief.pin:
            pin(cores, prefer_idle=brief.jobs * cores < brief.cores)
        crowding = math.ceil(brief.jobs * cores / brief.cores)
        self._players = players = PlayerPool(
            brief.settings, {}, brief.sandbox, crowding, jobs=brief.jobs, is_subreaper=True
        )
        referee = Referee(setup := Setup.of(brief.settings), players)
        nursery.start_soon(players.watch)
        nursery.start_soon(Watchdog(brief.settings.limits.game_ms).watch)
        nursery.start_soon(self._report_now_and_then)
        gc.freeze()
        async for order in self._orders:
            match order:
                case messages.Admit():
                    for name in order.retired:
                        await players.remove(name)
                    for launch in order.launches:
                        players.add(launch)
                case messages.Play():
                    await self._play(referee, players, order.batch)
                case messages.Weigh():
                    critic = Critic(setup, players, order.params)
                    weighings = await critic.weigh(order.record, order.questions)
                    await self._send(WorkerReport(weighings=weighings))
                case messages.CheckStartUp():
                    await self._check_start_up(players, order.on_trial)

    async def _play(
        self, referee: Referee, players: PlayerPool, batch: Sequence[MatchPlan]
    ) -> None:
        began = time.monotonic()
        played = 0
        while played < len(batch) and time.monotonic() - began < _HAND_BACK_SECONDS:
            # Awaited first: a report may take the list away while the match is played.
            record = await referee.play(batch[played])
            for fault in record.outcome.faults:
                players.launches[record.outcome.plan.bots[fault.seat]].check_fault_is_own(
                    fault.output
                )
            self._records.append(record)
            played += 1
            if players.log_bytes > _MOST_LOG_BYTES:
                await self._send(WorkerReport())
        each = (time.monotonic() - began) / max(1, played)
        report = WorkerReport(ends_batch=True, seconds_each=each, lacks_room=players.lacks_room)
        report.unplayed += batch[played:]
        await self._send(report)

    async def _check_start_up(self, players: PlayerPool, on_trial: Sequence[str]) -> None:
        absent = {}
        for name in players.launches:
            try:
                await players.try_start(name)
                if name in on_trial and (refusal := await _trial(players, name)):
                    absent[name] = refusal
            except BotFault as failure:
                whole = _output_of(players, name) if name in on_trial else ""
                absent[name] = failure.at_start_up(), _last_words(failure, whole)
        await self._send(WorkerReport(absent=absent))

    async def _report_now_and_then(self) -> None:
        while True:
            await trio.sleep(_REPORT_SECONDS)
            if self._records and time.monotonic() - self._reported_at > _REPORT_SECONDS:
                await self._send(WorkerReport())

    async def _send(self, report: WorkerReport) -> None:
        async with self._sending:
            report.records, self._records = self._records, []
            report.logs = self._players.take_logs() if self._players else []
            report.opens = opens.BOTS.take()
            self._reported_at = time.monotonic()
            # Half a message would garble all that follow it.
            with trio.CancelScope(shield=True):
                try:
                    await self._outbound.send_all(framed(msgspec.msgpack.encode(report)))
                except trio.BrokenResourceError:
                    self._playing.cancel()


async def _trial(players: PlayerPool, name: str) -> tuple[Problem, str] | None:
    """What went wrong in the bot's trial match, with its last output."""
    trial = await play_trial(players, name, 1, moves_of_trial(players.settings.limits))
    if not (fault := trial.fault):
        return None
    players.launches[name].check_fault_is_own(fault.output)
    public = f"its trial match ended in a fault ({fault.kind})."
    problem = Problem("trial", public, f"{when_in_trial(fault)} it {fault.detail}.")
    return problem, _last_words(fault, _output_of(players, name))


def _output_of(players: PlayerPool, name: str) -> str:
    own = (entry.output for entry in players.take_logs() if entry.bot == name)
    return "\n".join(b"".join(own).decode(errors="replace").rstrip().splitlines()[-_TRACE_LINES:])


def _last_words(fault: Fault | BotFault, whole: str) -> str:
    """A fault keeps only a few lines, and Node, Java and Go name the error above a long stack."""
    is_cut = fault.kind == "crash" and fault.output and whole.endswith(fault.output)
    # A crash's own output says more than our guess at it.
    hint = "" if fault.kind == "crash" and fault.output else f"Hint: {fault.hint}"
    return f"{whole if is_cut else fault.output}\n{hint}".strip("\n")


async def serve(inbound: int, outbound: int) -> None:
    await _Worker(inbound, outbound).serve()
