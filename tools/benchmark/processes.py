"""The daemon and mtail as whole processes, and what the kernel says that they cost."""

import os
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.processes import TRTEXPORTER, eventually, free_port, http_get, running
from tests.support.scrape import Scrape

_MTAIL = [
    "mtail",
    "-progs",
    Path(__file__).with_name("headline.mtail"),
    "-address",
    "127.0.0.1",
    "-logtostderr",
]
_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Watched:
    def __init__(self, process, port):
        self.process, self.port = process, port

    def _proc(self, file):
        return Path(f"/proc/{self.process.pid}/{file}").read_text()

    def cpu_seconds(self):
        """Of all its threads, since it started."""
        return time.clock_gettime((~self.process.pid << 3) | 2)

    def mib(self, field="VmRSS"):
        return int(re.search(rf"{field}:\s+(\d+)", self._proc("status"))[1]) / 1024

    def bytes_read(self):
        return int(re.search(r"rchar: (\d+)", self._proc("io"))[1])

    def get(self, route):
        return http_get(f"http://127.0.0.1:{self.port}{route}")

    def total(self, name):
        return Scrape.of(self.port).total(name)

    def losses(self):
        return sum(Scrape.of(self.port).losses().values())

    def wait_until_read(self, size):
        # Watching the kernel's count costs the daemon nothing, unlike a scrape.
        eventually(lambda: self.bytes_read() >= size, timeout=900)
        eventually(lambda: self.total("trtexporter_input_bytes_total") >= size, timeout=900)

    def wait_until_idle(self):
        """Returns when it was last busy. Polling /metrics would add the cost of the scrapes."""
        used, busy_at = self.cpu_seconds(), time.monotonic()
        while time.monotonic() - busy_at < 0.5:
            time.sleep(0.02)
            before, used = used, self.cpu_seconds()
            busy_at = time.monotonic() if used - before > 0.005 else busy_at
        return busy_at

    def cpu_percent(self, seconds, scrape_every=15):
        before = self.cpu_seconds()
        for _ in range(seconds // scrape_every):
            time.sleep(scrape_every)
            self.get("/metrics")
        return 100 * (self.cpu_seconds() - before) / seconds


@contextmanager
def daemon(*arguments, **options):
    port = free_port()
    with running(
        *TRTEXPORTER, "serve", "--listen", f"127.0.0.1:{port}", *arguments, **_QUIET, **options
    ) as process:
        yield Watched(process, port)


@contextmanager
def mtail_following(glob):
    port = free_port()
    with running(*_MTAIL, "-port", port, "-logs", glob, **_QUIET) as process:
        yield Watched(process, port)


def mtail_cpu_seconds(glob):
    return cost_of(*_MTAIL, "-port", 0, "-one_shot", "-logs", glob).cpu_seconds


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


def cost_of(*command):
    """Of a command that must succeed."""
    # A child's peak starts from its parent's, so forget what writing the logs took.
    Path("/proc/self/clear_refs").write_text("5")
    started = time.monotonic()
    with subprocess.Popen(list(map(str, command)), **_QUIET) as process:
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise SystemExit(f"{command[0]} failed")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1024)
