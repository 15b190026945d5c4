"""A bot's processes where there is no /proc to read, as on macOS."""

import contextlib
from collections.abc import Callable

import psutil

from tdarena.process.tree import ProcessTree, Sample


class PortableTree(ProcessTree):
    has_scheduler_stats = False

    def cpu_ns(self) -> int:
        return self.last_sample.cpu_ns

    def walk(self) -> list[int]:
        self.members = [self.root]
        with contextlib.suppress(psutil.Error):
            self.members += [child.pid for child in psutil.Process(self.root).children(True)]
        return self.members

    def sample(self) -> Sample:
        self.walk()
        seconds = self._total(lambda process: sum(process.cpu_times()[:4]))
        self.last_sample = Sample(int(seconds * 1e9), {}, False)
        return self.last_sample

    def resident(self) -> int:
        return int(self._total(lambda process: process.memory_info().rss))

    def exceeds(self, limit: int) -> bool:
        return self.resident() > limit

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        for pid in self.members:
            with contextlib.suppress(psutil.Error):
                total += measure(psutil.Process(pid))
        return total
