"""Workers on a Dask cluster.

Dask finds the machines and carries the messages. Which machine plays what is decided here, since
each must first be sent the bots and build them, and a lost one's matches must be stored only once.
"""

import contextlib
import logging
import queue
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from tdarena.errors import InputError, MachineError
from tdarena.runner.pools import relay
from tdarena.runner.pools.bundles import Shipment, build_id
from tdarena.runner.pools.messages import Batch, Report
from tdarena.runner.runner import Watcher

_ROLL_SECONDS = 0.5
_SCHEDULER_SECONDS = 30
_NO_WORKER_SECONDS = 300
_decode_reports = msgspec.msgpack.Decoder(list[Report]).decode


class _Machine:
    """One Dask worker, with a lane for each of its threads."""

    def __init__(self, address: str, threads: int) -> None:
        self.address = address
        self.lanes: list[list[Batch]] = [[] for _ in range(threads)]
        self.futures: set[Any] = set()
        self.is_ready = self.is_lost = False
        self.refusal: str | None = None


class ClusterPool:
    batch_seconds = 0.5

    def __init__(
        self, address: str, shipment: Shipment, bundles: dict[str, bytes], watcher: Watcher
    ) -> None:
        self._address = address
        self._shipment = msgspec.json.encode(shipment)
        self._bundles = bundles
        self._watcher = watcher
        self._token = uuid.uuid4().hex
        self._build = build_id()
        self._machines: dict[str, _Machine] = {}
        #: What the threads that wait on Dask have learnt, as calls for our own thread to make.
        self._news: queue.SimpleQueue[Callable[[], list[Report]]] = queue.SimpleQueue()
        self._rolled_at = 0.0
        self._deserted_at: float | None = None
        self._has_played = False
        self._client = _connect(address)

    def _lanes(self) -> list[tuple[_Machine, list[Batch]]]:
        return [(it, lane) for it in self._machines.values() if it.is_ready for lane in it.lanes]

    def loads(self) -> Sequence[int]:
        return [len(lane) for _, lane in self._lanes()]

    def give(self, worker: int, batch: Batch) -> None:
        machine, lane = self._lanes()[worker]
        lane.append(batch)
        self._has_played = True

        def played(packed: bytes) -> list[Report]:
            lane.remove(batch)
            return _decode_reports(packed)

        def play() -> bytes:
            packed: bytes = self._call(
                machine, relay.play, self._token, msgspec.msgpack.encode(batch)
            )
            return packed

        self._in_thread(machine, play, played, lambda _: self._lose(machine))

    def _call(self, machine: _Machine, function: Callable[..., Any], *arguments: object) -> Any:
        future = self._client.submit(function, *arguments, workers=[machine.address], pure=False)
        machine.futures.add(future)
        try:
            return future.result()
        finally:
            machine.futures.discard(future)

    def _in_thread(
        self,
        machine: _Machine,
        work: Callable[[], Any],
        done: Callable[[Any], list[Report]],
        failed: Callable[[BaseException], list[Report]],
    ) -> None:
        def wait() -> None:
            try:
                result, then = work(), done
            except BaseException as error:  # Dask's cancellations are not Exceptions
                result, then = error, failed
            self._news.put(lambda: [] if machine.is_lost else then(result))

        threading.Thread(target=wait, daemon=True).start()

    def collect(self, seconds: float) -> list[Report]:
        reports = self._take_roll() if time.monotonic() - self._rolled_at > _ROLL_SECONDS else []
        with contextlib.suppress(queue.Empty):
            reports += self._news.get(timeout=seconds)()
            while True:
                reports += self._news.get_nowait()()
        return reports

    def _take_roll(self) -> list[Report]:
        self._rolled_at = time.monotonic()
        present = self._present()
        gone = [machine for address, machine in self._machines.items() if address not in present]
        reports = [report for machine in gone for report in self._lose(machine)]
        for address in present.keys() - self._machines.keys():
            host = address.rpartition(":")[0]
            jobs = sum(count for it, count in present.items() if it.rpartition(":")[0] == host)
            self._welcome(_Machine(address, present[address]), jobs)
        self._check_for_workers()
        return reports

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
            self._deserted_at = time.monotonic()
            self._watcher.say(f'Waiting for a worker. "dask worker {self._address}" starts one.')
        elif time.monotonic() - self._deserted_at > _NO_WORKER_SECONDS:
            raise MachineError(
                f"The cluster has had no worker for {_NO_WORKER_SECONDS // 60} minutes. Start "
                "one, and the same command resumes the run."
            )

    def _welcome(self, machine: _Machine, jobs: int) -> None:
        self._machines[machine.address] = machine

        def set_up() -> str | None:
            build, lacking = self._call(machine, relay.greet, list(self._bundles))
            if build != self._build:
                return f"it has tdarena {build}, and the runner {self._build}. Install the same"
            sent = {name: self._bundles[name] for name in lacking}
            refusal: str | None = self._call(
                machine, relay.set_up, self._token, self._shipment, sent, jobs
            )
            return refusal

        def settled(refusal: str | None) -> list[Report]:
            machine.is_ready = refusal is None
            if refusal:
                machine.refusal = f"The worker {machine.address} is left out: {refusal}"
                self._watcher.warn(machine.refusal)
            return []

        def failed(error: BaseException) -> list[Report]:
            if machine.address not in self._present():
                return self._lose(machine)
            return settled(f"it cannot run tdarena {self._build} ({error!r}). Install that there")

        self._in_thread(machine, set_up, settled, failed)

    def _lose(self, machine: _Machine) -> list[Report]:
        """Hand its batches back. If it is still there, the next roll welcomes it anew."""
        machine.is_lost = True
        del self._machines[machine.address]
        with contextlib.suppress(Exception):
            self._client.cancel(list(machine.futures))
        plans = [plan for lane in machine.lanes for batch in lane for plan in batch]
        broken = [plan for lane in machine.lanes if lane for plan in lane[0]]
        return [Report(unplayed=plans, broken=broken)]

    def finish(self) -> list[Report]:
        answers = {}
        ready = [address for address, it in self._machines.items() if not it.refusal]
        self._machines.clear()
        with contextlib.suppress(Exception):
            if ready and self._client.status == "running":
                answers = self._client.run(
                    relay.close, self._token, workers=ready, on_error="ignore", callback_timeout=10
                )
        return [report for packed in answers.values() for report in _decode_reports(packed)]

    def close(self) -> None:
        self.finish()
        with contextlib.suppress(Exception):
            self._client.close(timeout=2)


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            '--cluster needs Dask. Install tdarena with its extra: pip install ".[cluster]".'
        ) from None
    # Dask logs a lost peer with a traceback; we say it in a sentence.
    logging.disable()
    logging.captureWarnings(True)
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
