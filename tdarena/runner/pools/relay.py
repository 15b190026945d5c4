"""What runs inside a Dask worker: it builds the bots, and relays batches to workers of our own.

A Dask task may not fork or handle signals, so no match is played in one.
"""

import contextlib
import select
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
import trio
from msgspec.structs import replace

from tdarena.bots import copies
from tdarena.bots.cache import cache_folder, write_whole
from tdarena.bots.entrant import Builder, Entrant
from tdarena.errors import ArenaError, MachineError
from tdarena.games.registry import game_file, load_game, with_file
from tdarena.process.cores import usable_cores
from tdarena.process.sandbox import open_sandbox
from tdarena.records import MatchPlan
from tdarena.runner.pools import bundles
from tdarena.runner.pools.link import WorkerLink, check_start_up
from tdarena.runner.pools.messages import Brief, Report

#: A runner that is killed cannot say so. Its bots go after the first, its builds after the second.
_IDLE_SECONDS = 10
_FORGOTTEN_SECONDS = 3600

_stations: dict[str, "_Station"] = {}


class _Station:
    """One run's builds and workers on this machine."""

    def __init__(self, token: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="tdarena-"))
        self.stop = threading.Event()
        self._token = token
        self._lock = threading.Lock()
        self._idle: list[WorkerLink] = []
        self._busy: list[WorkerLink] = []
        self._used_at = time.monotonic()

    def set_up(self, shipment: bundles.Shipment, jobs: int) -> None:
        settings, offered = shipment.settings, shipment.sandbox
        if shipment.game_bundle and (file := game_file(settings.game)):
            copy = self._unpacked(shipment.game_bundle) / file.name
            settings = replace(settings, game=with_file(settings.game, copy))
        game = load_game(settings.game)
        if game.rules_version != settings.rules_version:
            raise MachineError(f"it has version {game.rules_version} of the game's rules")
        sandbox = None
        if settings.isolation == "sandbox":
            hidden = [str(self.folder), str(cache_folder(""))]
            sandbox = open_sandbox(offered.read, hidden, build_network=offered.build_network)
        build_ms = settings.limits.build_ms
        builder = Builder(game, settings.game, self.folder / "copies", sandbox, build_ms)
        launches = {}
        for bot in shipment.bots:
            folder = str(self._unpacked(bot.folder)) if bot.folder else ""
            entrant = Entrant(replace(bot, folder=folder, place=bot.name))
            trio.run(entrant.prepare, builder)
            launches[bot.name] = entrant.launch(builder)
        self._brief = Brief(settings, launches, sandbox, shipment.pin, jobs, usable_cores())
        starters = {name: it for name, it in launches.items() if name not in shipment.non_starters}
        for name, why in check_start_up(replace(self._brief, launches=starters)).items():
            raise MachineError(f"{name} starts on the runner's machine, but there it {why}")
        threading.Thread(target=self._expire, daemon=True).start()

    def _unpacked(self, bundle: str) -> Path:
        if not (target := self.folder / bundle).exists():
            bundles.unpack(cache_folder("bundles") / bundle, target)
        return target

    @contextlib.contextmanager
    def _link(self) -> Iterator[WorkerLink]:
        with self._lock:
            is_new = not self._idle
            link = WorkerLink() if is_new else self._idle.pop()
            self._busy.append(link)
        try:
            if is_new:
                link.brief(self._brief)
            yield link
        finally:
            with self._lock:
                self._busy.remove(link)
                self._used_at = time.monotonic()
                if is_spent := link.is_gone or bool(link.batches) or self.stop.is_set():
                    link.hang_up()
                else:
                    self._idle.append(link)
            if is_spent:
                link.reap(time.monotonic() + 1)

    def play(self, batch: list[MatchPlan]) -> list[Report]:
        reports: list[Report] = []
        with self._link() as link:
            link.give(batch)
            poller = select.poll()
            poller.register(link, select.POLLIN)
            while link.batches and not self.stop.is_set():
                if poller.poll(200):
                    reports += link.read()
        return reports

    def retire_idle(self) -> list[Report]:
        with self._lock:
            links, self._idle = self._idle, []
        for link in links:
            link.ask_to_finish()
        return [report for link in links for report in link.last_reports()]

    def close(self) -> list[Report]:
        self.stop.set()
        _stations.pop(self._token, None)
        reports = self.retire_idle()
        copies.remove(self.folder)
        return reports

    def _expire(self) -> None:
        self._used_at = time.monotonic()
        while not self.stop.wait(1):
            idle_for = 0 if self._busy else time.monotonic() - self._used_at
            if idle_for > _FORGOTTEN_SECONDS:
                self.close()
            elif idle_for > _IDLE_SECONDS:
                self.retire_idle()


def greet(wanted: list[str]) -> tuple[str, list[str]]:
    """Which tdarena this is, and the bundles that this machine lacks."""
    return bundles.build_id(), [it for it in wanted if not (cache_folder("bundles") / it).exists()]


def set_up(token: str, shipment: bytes, sent: dict[str, bytes], jobs: int) -> str | None:
    """Make ready for a run. Gives why this machine cannot play it, if it cannot."""
    for name, bundle in sent.items():
        write_whole(cache_folder("bundles") / name, bundle)
    close(token)
    station = _stations[token] = _Station(token)
    try:
        station.set_up(msgspec.json.decode(shipment, type=bundles.Shipment), jobs)
    except (ArenaError, OSError) as error:
        station.close()
        return str(error)
    return None


def play(token: str, batch: bytes) -> bytes:
    plans = msgspec.msgpack.decode(batch, type=list[MatchPlan])
    return msgspec.msgpack.encode(_stations[token].play(plans))


def close(token: str) -> bytes:
    station = _stations.get(token)
    return msgspec.msgpack.encode(station.close() if station else [])
