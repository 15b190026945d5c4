"""Workers on a Dask cluster.

Dask finds the machines and carries the messages. Which machine plays what is decided here, since
each must first be sent the bots and build them, and a lost one's matches must be stored only once.
"""

import contextlib
import math
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import trio

from tdarena.config.tournament import SandboxKeys
from tdarena.core.records import MatchPlan
from tdarena.process.launch import Launch
from tdarena.runner.pools import bundles, relay
from tdarena.runner.pools.link import check_start_up
from tdarena.runner.pools.messages import Brief, WorkerReport
from tdarena.runner.pools.pool import Pool
from tdarena.runner.pools.variables import home_variables
from tdarena.runner.watcher import Watcher
from tdarena.support.errors import InputError, MachineError
from tdarena.support.nurseries import background
from tdarena.support.text import command_line
from tdarena.versions import cache
from tdarena.versions.version import Version

_POLL_SECONDS = 0.5
_SCHEDULER_SECONDS = 30
_NO_WORKER_SECONDS = 300
_decode_reports = msgspec.msgpack.Decoder(list[WorkerReport]).decode

#: The batches that one thread of a Dask worker holds.
_Lane = list[Sequence[MatchPlan]]


class _CallFailed(Exception):
    """Dask could not run a task. The argument is its error."""


class _Machine:
    """One Dask worker."""

    #: Holds its batches' tasks while it is served.
    nursery: trio.Nursery

    def __init__(self, address: str, threads: int) -> None:
        self.address = address
        self.lanes: list[_Lane] = [[] for _ in range(threads)]
        #: Cancelled when it is lost.
        self.scope = trio.CancelScope()
        #: How many of the run's shipments it has built.
        self.shipments = 0
        self.refusal: str | None = None


class ClusterPool(Pool):
    batch_seconds = 0.5

    def __init__(self, address: str, brief: Brief, offered: SandboxKeys, watcher: Watcher) -> None:
        super().__init__()
        self._address = address
        self._brief = brief
        self._offered = offered
        self._watcher = watcher
        self._token = uuid.uuid4().hex
        self._build = bundles.build_id()
        #: Each with where its files are, by their hashes.
        self._shipments: list[tuple[bundles.Shipment, dict[str, Path]]] = []
        self._shipped = trio.Event()
        self._machines: dict[str, _Machine] = {}
        self._threads = trio.CapacityLimiter(math.inf)
        self._deserted_at: float | None = None
        self._has_played = False

    async def serve(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Keep up with the cluster's workers until cancelled."""
        self._client = await self._in_thread(_connect, self._address)
        task_status.started()
        try:
            async with background() as nursery:
                while True:
                    await self._poll_workers(nursery)
                    await trio.sleep(_POLL_SECONDS)
        finally:
            with trio.CancelScope(shield=True):
                await self.finish()
                await self._in_thread(self._disconnect)

    async def _in_thread(self, function: Callable[..., Any], *arguments: object) -> Any:
        return await trio.to_thread.run_sync(
            function, *arguments, abandon_on_cancel=True, limiter=self._threads
        )

    async def admit(self, bots: Sequence[tuple[Version, Launch]], retired: Sequence[str]) -> None:
        settings = self._brief.settings
        files: dict[str, Path] = {}
        shipment = bundles.Shipment(
            settings,
            bundles.pack_game(settings.game, files),
            bundles.pack_bots([version for version, _ in bots], files, self._brief.sandbox),
            self._offered,
            self._brief.pin,
            non_starters=tuple((await check_start_up(self._brief, [it for _, it in bots])).absent),
            variables=home_variables(),
            retired=tuple(retired),
        )
        # A machine that comes later need not build those that have retired.
        for earlier, _ in self._shipments:
            earlier.bots[:] = [bot for bot in earlier.bots if bot.name not in retired]
        self._shipments.append((shipment, files))
        self._shipped.set()
        self._shipped = trio.Event()

    def _lanes(self) -> list[tuple[_Machine, _Lane]]:
        """Of the machines that have every bot."""
        ready = (it for it in self._machines.values() if 0 < it.shipments == len(self._shipments))
        return [(machine, lane) for machine in ready for lane in machine.lanes]

    def loads(self) -> Sequence[int]:
        return [len(lane) for _, lane in self._lanes()]

    def give(self, worker: int, batch: Sequence[MatchPlan]) -> None:
        machine, lane = self._lanes()[worker]
        lane.append(batch)
        self._has_played = True
        machine.nursery.start_soon(self._play, machine, lane, batch)

    async def _play(self, machine: _Machine, lane: _Lane, batch: Sequence[MatchPlan]) -> None:
        try:
            packed = await self._call(machine, relay.play, self._token, msgspec.json.encode(batch))
        except _CallFailed:
            return self._lose(machine)
        if not machine.scope.cancel_called:
            lane.remove(batch)
            for report in _decode_reports(packed):
                self._inbox.put(report)

    async def _call(self, machine: _Machine, function: Callable[..., Any], *words: object) -> Any:
        futures = []

        def wait() -> Any:
            try:
                options = {"workers": [machine.address], "pure": False}
                futures.append(self._client.submit(function, *words, **options))
                return futures[0].result()
            except BaseException as error:  # Dask's cancellations are not Exceptions
                raise _CallFailed(repr(error)) from None

        try:
            return await self._in_thread(wait)
        except trio.Cancelled:
            # Or the thread would wait for ever. Not awaited, since the scheduler may be gone.
            trio.lowlevel.start_thread_soon(lambda: self._client.cancel(futures), lambda _: None)
            raise

    async def _poll_workers(self, nursery: trio.Nursery) -> None:
        present = await self._in_thread(self._present)
        for machine in [it for address, it in self._machines.items() if address not in present]:
            self._lose(machine)
        for address in present.keys() - self._machines.keys():
            host = address.rpartition(":")[0]
            jobs = sum(count for it, count in present.items() if it.rpartition(":")[0] == host)
            machine = self._machines[address] = _Machine(address, present[address])
            nursery.start_soon(self._serve_machine, machine, jobs)
        self._check_for_workers()

    def _present(self) -> dict[str, int]:
        """The Dask workers, with their threads."""
        client = self._client
        with contextlib.suppress(Exception):
            if client.status == "running":
                return dict(
                    client.sync(client.scheduler.ncores, callback_timeout=_SCHEDULER_SECONDS)
                )
        raise MachineError(
            f"The scheduler at {self._address} was lost. What was finished is stored: start it "
            "again, and the same command resumes the run."
        )

    def _check_for_workers(self) -> None:
        refusals = [it.refusal for it in self._machines.values()]
        if None in refusals:
            self._deserted_at = None
            return
        if refusals and not self._has_played:
            raise MachineError(f"No worker of the cluster can play this run. {refusals[0]}")
        if self._deserted_at is None:
            self._deserted_at = trio.current_time()
            command = command_line("dask", "worker", self._address)
            self._watcher.say(f"Waiting for a worker. To start one: {command}")
        elif trio.current_time() - self._deserted_at > _NO_WORKER_SECONDS:
            raise MachineError(
                f"The cluster has had no worker for {_NO_WORKER_SECONDS // 60} minutes. Start "
                "one, and the same command resumes the run."
            )

    async def _serve_machine(self, machine: _Machine, jobs: int) -> None:
        with machine.scope:
            async with background() as machine.nursery:
                while not machine.refusal:
                    if machine.shipments == len(self._shipments):
                        await self._shipped.wait()
                    elif refusal := await self._ship(machine, jobs):
                        machine.refusal = f"The worker {machine.address} is left out: {refusal}"
                        self._watcher.warn(machine.refusal)
                    else:
                        machine.shipments += 1
                await trio.sleep_forever()  # it still finishes the batches that it has

    async def _ship(self, machine: _Machine, jobs: int) -> str | None:
        """Send a machine the next shipment. Gives why it cannot play that, if it cannot."""
        try:
            shipment, files = self._shipments[machine.shipments]
            build, lacking = await self._call(machine, relay.greet, list(files))
            if build != self._build:
                return f"it has tdarena {build}, and the runner {self._build}. Install the same"
            if not machine.shipments:
                await self._call(machine, relay.open_station, self._token, jobs)
            for bundle in bundles.bundled({digest: files[digest] for digest in lacking}):
                await self._call(machine, relay.receive, bundle)
            packed = cache.encode(shipment)
            refusal: str | None = await self._call(machine, relay.admit, self._token, packed)
        except _CallFailed as error:
            if machine.address not in await self._in_thread(self._present):
                self._lose(machine)
                await trio.lowlevel.checkpoint()
            return f"it cannot run tdarena {self._build} ({error}). Install that there"
        return refusal

    def _lose(self, machine: _Machine) -> None:
        """Hand its batches back. If it is still there, the next poll sets it up anew."""
        if not machine.scope.cancel_called:
            machine.scope.cancel()
            del self._machines[machine.address]
            plans = [plan for lane in machine.lanes for batch in lane for plan in batch]
            broken = [plan for lane in machine.lanes if lane for plan in lane[0]]
            self._inbox.put(WorkerReport(unplayed=plans, broken=broken))

    async def finish(self) -> list[WorkerReport]:
        answers = await self._in_thread(self._close_stations, list(self._machines))
        return [report for packed in answers.values() for report in _decode_reports(packed)]

    def _close_stations(self, addresses: list[str]) -> dict[str, bytes]:
        with contextlib.suppress(Exception):
            if addresses and self._client.status == "running":
                options = {"workers": addresses, "on_error": "ignore", "callback_timeout": 10}
                return dict(self._client.run(relay.close, self._token, **options))
        return {}

    def _disconnect(self) -> None:
        with contextlib.suppress(Exception):
            self._client.close(timeout=2)


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            '--cluster needs Dask. Install tdarena with its extra: pip install ".[cluster]".'
        ) from None
    client: Any = distributed.Client
    try:
        return client(address, timeout=10, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"--cluster {address}: {error}. Give the address that dask scheduler printed, such as "
            "tcp://127.0.0.1:8786, and for tls:// set Dask's TLS options."
        ) from None
    except (OSError, RuntimeError) as error:
        raise MachineError(
            f'No scheduler answers at {address} ({error}). Start one with "dask scheduler".'
        ) from None
