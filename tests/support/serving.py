"""A real `serve` with any inputs, whose own log is kept."""

import json
import signal
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import TRTEXPORTER, eventually, free_port, http_get, running
from tests.support.scrape import Scrape


class Server:
    def __init__(self, process, port, log):
        self.process = process
        self.port = port
        self.log = log

    def scrape(self):
        return Scrape.of(self.port)

    def total(self, name, /, **labels):
        return self.scrape().total(name, **labels)

    def wait_for(self, name, value, /, **labels):
        """Returns the scrape in which the metric's total had that value."""
        totals = []

        def reached():
            assert self.process.poll() is None, self.log.read_text()
            scrape = self.scrape()
            totals.append(scrape.total(name, **labels))
            return totals[-1] == value and scrape

        try:
            return eventually(reached)
        except AssertionError as error:
            raise AssertionError(f"{name} {labels} is {totals[-1:]}, not {value}") from error

    def wait_for_builds(self, count, **labels):
        return self.wait_for("trt_builds_total", count, **labels)

    def dropped(self):
        return self.scrape().losses()

    def status(self):
        return json.loads(http_get(f"http://127.0.0.1:{self.port}/api/builds"))

    def problems(self):
        return [each["problem"] for each in self.status()["inputs"] if each["problem"]]

    def logged(self, level=None):
        records = map(json.loads, self.log.read_text().splitlines())
        return [record for record in records if level in (None, record["level"])]

    def peak_mib(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(60)


@contextmanager
def serving(folder, *flags, wrapper=(), ready=True, **options):
    """`wrapper` is a command that runs ours, such as `prlimit`."""
    port = free_port()
    log = folder / f"serve-{port}.stderr"
    command = [*wrapper, *TRTEXPORTER, "serve", "--listen", f"127.0.0.1:{port}", *flags]
    with log.open("w") as stderr, running(*command, stderr=stderr, **options) as process:
        if ready:
            eventually(lambda: process.poll() is not None or http_get(f"http://127.0.0.1:{port}/readyz"))
            assert process.poll() is None, log.read_text()
        yield Server(process, port, log)
