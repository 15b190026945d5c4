"""What runs inside a Dask worker: it builds the bots, and relays batches to workers of our own.

A Dask task may not fork or handle signals, so no match is played in one.
"""

import tempfile
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

import msgspec
import trio
from msgspec.structs import replace

from tdarena.build.program import Builder, Program
from tdarena.build.slot import Slot
from tdarena.core.records import MatchPlan
from tdarena.core.settings import is_confined
from tdarena.games.registry import load_game
from tdarena.process.cores import usable_cores
from tdarena.process.launch import Launch
from tdarena.runner.pools import bundles
from tdarena.runner.pools.link import WorkerLink, check_start_up
from tdarena.runner.pools.messages import Admit, Brief, WorkerReport
from tdarena.runner.pools.pool import Inbox
from tdarena.runner.pools.processes import Workers
from tdarena.support.errors import ArenaError, MachineError
from tdarena.support.nurseries import background, plain_nursery
from tdarena.versions import cache, copies
from tdarena.versions.file_store import FileStore
from tdarena.versions.version import read_version

T = TypeVar("T")

#: A runner that is killed cannot say so. Its bots go after the first, its builds after the second.
_IDLE_SECONDS = 10
_FORGOTTEN_SECONDS = 3600

_stations: dict[str, "_Station"] = {}


class _Station:
    """One run's builds and workers on this machine. They live on trio, in a thread of their own."""

    def __init__(self, token: str, jobs: int) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="tdarena-"))
        self._slot = Slot()
        self._token = token
        self._jobs = jobs
        self._builder: Builder | None = None
        self._programs: dict[str, Program] = {}
        self._launches: list[Launch] = []
        self._links: list[WorkerLink] = []
        self._idle: list[WorkerLink] = []
        self._calls = 0
        self._trio: Future[trio.lowlevel.TrioToken] = Future()
        self.thread = threading.Thread(target=trio.run, args=[self._serve], daemon=True)
        self.thread.start()

    def call(self, method: Callable[..., Awaitable[T]], *arguments: object) -> T:
        """Run a method of its own, from one of Dask's threads."""

        async def counted() -> T:
            self._calls += 1
            try:
                return await method(*arguments)
            finally:
                self._calls -= 1
                self._used_at = trio.current_time()

        return trio.from_thread.run(counted, trio_token=self._trio.result())

    async def _serve(self) -> None:
        self._used_at = trio.current_time()
        try:
            async with background() as self._nursery:
                self._workers = Workers(self._nursery)
                self._trio.set_result(trio.lowlevel.current_trio_token())
                while self._idle_seconds < _FORGOTTEN_SECONDS:
                    await trio.sleep(1)
                    if self._idle_seconds > _IDLE_SECONDS:
                        await self._retire_idle()
        finally:
            if _stations.get(self._token) is self:
                del _stations[self._token]
            copies.remove(self._folder)
            self._slot.close()

    @property
    def _idle_seconds(self) -> float:
        return 0 if self._calls else trio.current_time() - self._used_at

    def _set_up(self, shipment: bundles.Shipment) -> Builder:
        settings, offered = shipment.settings, shipment.sandbox
        settings = replace(settings, game=bundles.unpack_game(shipment, self._folder / "game"))
        game = load_game(settings.game, settings.rules_version)
        if game.rules_version != settings.rules_version:
            raise MachineError(f"it has version {game.rules_version} of the game's rules")
        sandbox = None
        if is_confined(settings.isolation):
            hidden = [str(self._folder), str(cache.cache_folder(""))]
            sandbox = offered.open(hidden)
        self._brief = Brief(
            settings, sandbox, shipment.pin, self._jobs, usable_cores(), shipment.variables
        )
        build_ms = settings.limits.build_ms
        return Builder(game, settings.game, self._slot, sandbox, build_ms, is_at_home=False)

    async def admit(self, shipment: bundles.Shipment) -> None:
        self._builder = builder = self._builder or self._set_up(shipment)
        launches, retired = [], shipment.retired
        for name in self._programs.keys() & retired:
            builder.release(self._programs.pop(name))
        for bot in shipment.bots:
            self._programs[bot.name] = program = await builder.build(read_version(bot))
            launches.append(program.launch)
        starters = [it for it in launches if it.name not in shipment.non_starters]
        for name, error in (await check_start_up(self._brief, starters)).absent.items():
            why = f"{error.problem}\n{error.log}".rstrip()
            raise MachineError(f"{name} starts on the runner's machine, but there {why}")
        self._launches = [it for it in self._launches if it.name not in retired] + launches
        self._links = [link for link in self._links if not link.is_gone]
        for link in self._links:
            link.send(Admit(launches, retired))

    async def play(self, batch: list[MatchPlan]) -> list[WorkerReport]:
        self._idle = [link for link in self._idle if not link.is_gone]
        if self._idle:
            link = self._idle.pop()
        else:
            link = WorkerLink(self._workers, self._brief, self._launches, Inbox())
            self._links.append(link)
        link.give(batch)
        reports: list[WorkerReport] = []
        while link.batches:
            reports += await link.inbox.collect()
        self._idle.append(link)
        return reports

    async def _retire_idle(self) -> list[WorkerReport]:
        links, self._idle = self._idle, []
        async with plain_nursery() as nursery:
            for link in links:
                nursery.start_soon(link.finish)
        return [report for link in links for report in await link.inbox.collect(0)]

    async def close(self) -> list[WorkerReport]:
        reports = await self._retire_idle()
        self._nursery.cancel_scope.cancel()
        return reports


def greet(wanted: list[str]) -> tuple[str, list[str]]:
    """Which tdarena this is, and the files that this machine lacks."""
    cached = FileStore.of_cache()
    return bundles.build_id(), [digest for digest in wanted if not cached.has(digest)]


def receive(bundle: list[bytes]) -> None:
    cached = FileStore.of_cache()
    for data in bundle:
        cached.add_bytes(data)


def open_station(token: str, jobs: int) -> None:
    close(token)
    _stations[token] = _Station(token, jobs)


def admit(token: str, shipment: bytes) -> str | None:
    """Build some of a run's bots. Gives why this machine cannot play them, if it cannot."""
    station = _stations[token]
    try:
        station.call(station.admit, cache.decode(shipment, bundles.Shipment))
    except (ArenaError, OSError) as error:
        return str(error)
    return None


def play(token: str, batch: bytes) -> bytes:
    station, plans = _stations[token], msgspec.json.decode(batch, type=list[MatchPlan])
    return msgspec.msgpack.encode(station.call(station.play, plans))


def close(token: str) -> bytes:
    reports = []
    if station := _stations.pop(token, None):
        reports = station.call(station.close)
        station.thread.join()
    return msgspec.msgpack.encode(reports)
