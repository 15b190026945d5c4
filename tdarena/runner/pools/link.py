"""The runner's end of a worker process."""

import contextlib
import os
import subprocess
import time
from collections import deque

import msgspec

from tdarena.launch import python_command
from tdarena.records import MatchPlan
from tdarena.runner.pools.messages import Batch, Brief, Frames, Report, framed

_decode_report = msgspec.msgpack.Decoder(Report).decode


class WorkerLink:
    def __init__(self) -> None:
        # In a session of its own, so that a signal to our group leaves it time to clean up.
        self.process = subprocess.Popen(
            python_command("tdarena.runner.pools.worker"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self.process.stdin
        assert self.process.stdout
        self._to, self._from = self.process.stdin, self.process.stdout
        self._frames = Frames()
        #: Of each batch that it holds, the plans that it has not reported on, by number.
        self.batches: deque[dict[int, MatchPlan]] = deque()
        self.is_gone = False
        self.heard_at = time.monotonic()

    def fileno(self) -> int:
        return self._from.fileno()

    def _send(self, message: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # `read` will find that it has gone
            self._to.write(framed(message))
            self._to.flush()

    def brief(self, brief: Brief) -> None:
        self._send(msgspec.json.encode(brief))

    def give(self, batch: Batch) -> None:
        self.batches.append({plan.number: plan for plan in batch})
        self._send(msgspec.msgpack.encode(batch))

    def ask_to_finish(self) -> None:
        self._send(msgspec.msgpack.encode([]))

    def read(self) -> list[Report]:
        """Call when it is readable. If the worker has gone, its plans are handed back."""
        data = os.read(self.fileno(), 1 << 20)
        self.heard_at = time.monotonic()
        if not data:
            self.is_gone = True
            held = [list(batch.values()) for batch in self.batches] or [[]]
            self.batches.clear()
            return [Report(unplayed=[plan for batch in held for plan in batch], broken=held[0])]
        reports = [_decode_report(message) for message in self._frames.feed(data)]
        for report in reports:
            for record in report.records:
                del self.batches[0][record.outcome.plan.number]
            if report.ends_batch:
                self.batches.popleft()
        return reports

    def last_reports(self) -> list[Report]:
        """All that it says until it exits."""
        reports = []
        try:
            while not self.is_gone:
                reports += self.read()
        finally:
            self.hang_up()
            self.reap(time.monotonic() + 1)
        return reports

    def hang_up(self) -> None:
        """Tell it to kill its bots and exit."""
        for pipe in (self._to, self._from):
            with contextlib.suppress(BrokenPipeError):
                pipe.close()

    def reap(self, deadline: float) -> None:
        try:
            self.process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def check_start_up(brief: Brief) -> dict[str, str]:
    """Start each bot once. Gives those that fail to, with what each did."""
    link = WorkerLink()
    link.brief(msgspec.structs.replace(brief, is_start_up_check=True, pin=False))
    reports = link.last_reports()
    for failure in (report.failure for report in reports if report.failure):
        raise failure.as_error()
    return {name: why for report in reports for name, why in report.absent.items()}
