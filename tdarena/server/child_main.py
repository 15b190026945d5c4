"""A process that works for the server. See `children`."""

import contextlib
import os
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import IO

from tdarena.runner.watcher import Watcher
from tdarena.server import children
from tdarena.server.children import Assignment, ChildMessage
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import ArenaError, InputError, MachineError
from tdarena.versions import cache


class _Relay(Watcher):
    def __init__(self, output: int) -> None:
        super().__init__()
        self._output = open(output, "wb")  # noqa: SIM115
        self._lock = threading.Lock()

    def send(self, message: ChildMessage) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._output.write(cache.encode(message) + b"\n")
            self._output.flush()

    def send_ready(self) -> None:
        self.send(ChildMessage("ready"))

    def say(self, message: str) -> None:
        self.send(ChildMessage("say", message))

    def warn(self, message: str) -> None:
        super().warn(message)
        self.send(ChildMessage("warn", message))


def main(_title: str) -> None:
    # A game's own code must neither read the one pipe nor print into the other.
    orders, relay = open(os.dup(0), "rb"), _Relay(os.dup(1))  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if not (line := orders.readline()).endswith(b"\n"):
        sys.exit(children.STOPPED)
    try:
        signal.signal(signal.SIGTERM, _stop)
        threading.Thread(target=_stop_with_server, args=[orders], daemon=True).start()
        _carry_out(cache.decode(line, Assignment), relay)
    except KeyboardInterrupt:
        sys.exit(children.STOPPED)
    except InputError as error:
        relay.send(ChildMessage("refused", str(error)))
    except ArenaError as error:
        relay.send(ChildMessage("failed", str(error)))
    except (OSError, MemoryError) as error:
        relay.send(ChildMessage("failed", str(MachineError.of(error))))
    except Exception:
        told = f"a bug in tdarena or in a plugged-in game.\n{traceback.format_exc()}"
        relay.send(ChildMessage("failed", told))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _stop_with_server(orders: IO[bytes]) -> None:
    os.read(orders.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _carry_out(assignment: Assignment, relay: _Relay) -> None:
    folder = Path(assignment.folder)
    match assignment.task:
        case children.PlayLeague(file, machines):
            from tdarena.server.league import play_served

            play_served(Path(file), folder, machines, relay, relay.send_ready)
        case children.Publish():
            from tdarena.server.publishing import keep_publishing

            run_blocking(keep_publishing, folder, relay.warn, relay.send_ready)
        case children.PlaySpar(spar):
            from tdarena.server.sparring import play_spar

            run_blocking(play_spar, folder, spar)
        case children.UpholdAppeal(number, is_void, reason):
            from tdarena.contest.amending import amend
            from tdarena.runner.active_run import Machines

            run_blocking(amend, folder, number, is_void, reason, Machines(jobs=1), relay)
        case children.BeginSeason(file, note):
            from tdarena.config.file import read_tournament
            from tdarena.contest.seasons import begin_season

            tournament = read_tournament(Path(file), fetches=False, served=True)
            run_blocking(begin_season, tournament, folder, note, relay)
