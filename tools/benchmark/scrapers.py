"""The daemon's peak under a crowd of keep-alive scrapers, while its counts keep changing."""

import gzip
import json
import math
import multiprocessing
import re
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPSConnection, IncompleteRead
from itertools import count
from typing import NamedTuple

from tests.support import logs
from tests.support.certificates import self_signed
from tests.support.processes import eventually
from tools.benchmark.processes import daemon

SCRAPERS = 120
SAMPLES = 15_000
_ROUNDS = 2
_BUSY_WORKLOADS = 10
_SLOW_PIECE_BYTES = 64 << 10
_SLOW_PAUSE_SECONDS = 0.1
_STALL_SECONDS = 3
_BUILDS = re.compile(rb"^trt_builds_total\{.*\} (\S+)$", re.MULTILINE)


class Ask(NamedTuple):
    route: str
    headers: dict[str, str]


TEXT = Ask("/metrics", {})
OPENMETRICS = Ask("/metrics", {"Accept": "application/openmetrics-text"})
JSON = Ask("/api/builds", {})
EVERY_KIND = [
    Ask(route, headers | encoding)
    for route, headers in (TEXT, OPENMETRICS, JSON)
    for encoding in ({}, {"Accept-Encoding": "gzip"})
]


class Site:
    """A daemon that follows many workloads' pods."""

    def __init__(self, watched, pods, context):
        self.watched, self._pods, self._context = watched, pods, context
        self.samples = self.builds = 0

    def connect(self):
        if self._context:
            return HTTPSConnection("127.0.0.1", self.watched.port, timeout=120, context=self._context)
        return HTTPConnection("127.0.0.1", self.watched.port, timeout=120)

    def get(self, route):
        with closing(self.connect()) as connection:
            connection.request("GET", route)
            return connection.getresponse().read()

    def log_build(self, workload):
        container = self._pods / f"inference_recommender{workload}_0a1b/main"
        container.mkdir(parents=True, exist_ok=True)
        with (container / "0.log").open("a") as log:
            log.write(logs.passed())

    def fill(self, samples):
        """Adds workloads, as many as the last ones suggest: past the cap each brings fewer samples."""
        samples_each = 50
        while self.samples < samples:
            more = math.ceil((samples - self.samples) / samples_each)
            for workload in range(self.builds, self.builds + more):
                self.log_build(workload)
            self.builds += more
            eventually(lambda: _builds_in(self.get("/metrics")) == self.builds)
            before, self.samples = self.samples, _samples_in(self.get("/metrics"))
            assert self.samples > before, f"no more than {before} samples are served"
            samples_each = (self.samples - before) / more

    def check(self, ask, response, body):
        """Raises AssertionError unless the answer is whole and of the kind that was asked for."""
        assert response.status == 200
        assert response.getheader("Content-Encoding") == ask.headers.get("Accept-Encoding")
        text = gzip.decompress(body) if "Accept-Encoding" in ask.headers else body
        if ask.route == JSON.route:
            assert json.loads(text)["totals"]["succeeded"] >= self.builds
        else:
            assert text.endswith(b"# EOF\n") == ("Accept" in ask.headers)
            assert _builds_in(text) >= self.builds
            assert _samples_in(text) >= 0.9 * self.samples


def _builds_in(text):
    return sum(map(float, _BUILDS.findall(text)))


def _samples_in(text):
    return text.count(b"\n") - text.count(b"\n#") - 1


class Scraper:
    def __init__(self, site, ask):
        self._site, self._ask = site, ask
        self.connection = site.connect()

    def ask(self):
        self.connection.request("GET", self._ask.route, headers=self._ask.headers)

    def wait_for_answer(self):
        """Leaves all of it unread."""
        self._response = self.connection.getresponse()

    def read(self, pause=0):
        """Returns whether it was served to the end, and not cut off."""
        pieces = []
        try:
            while piece := self._response.read(_SLOW_PIECE_BYTES if pause else None):
                pieces.append(piece)
                time.sleep(pause)
        except (ConnectionError, IncompleteRead, ssl.SSLError):
            return False
        if self._response.length:
            return False
        self._site.check(self._ask, self._response, b"".join(pieces))
        return True

    def scrape(self, pause=0):
        self.ask()
        self.wait_for_answer()
        return self.read(pause)


def in_turn(scrapers):
    return [each.scrape() for _ in range(_ROUNDS) for each in scrapers]


def at_once(scrapers, pause=0):
    with ThreadPoolExecutor(len(scrapers)) as threads:
        return [whole for _ in range(_ROUNDS) for whole in threads.map(lambda s: s.scrape(pause), scrapers)]


def slowly(scrapers):
    return at_once(scrapers, _SLOW_PAUSE_SECONDS)


def not_reading(scrapers):
    """Each asks after the one before has its answer, so no two answers are the same. They read at the end."""
    for each in scrapers:
        each.ask()
        each.wait_for_answer()
    return [each.read() for each in scrapers]


def in_turn_and_then_stalled(scrapers):
    """The worst case: they share the last few answers, so all stay connected with their buffers full."""
    first = [each.scrape() for each in scrapers]
    for each in scrapers:
        each.ask()
    for each in scrapers:
        each.wait_for_answer()
    time.sleep(_STALL_SECONDS)
    return first + [each.read() for each in scrapers]


@contextmanager
def _site(folder, samples, tls):
    pods, flags, context = folder / "pods", ["--state-dir", folder / "state"], None
    pods.mkdir(parents=True)
    if tls:
        cert, key = self_signed(folder, "server")
        flags += ["--tls-cert", cert, "--tls-key", key]
        context = ssl.create_default_context(cafile=cert)
    with daemon("--file", f"{pods}/*/*/*.log", *flags) as watched:
        site = Site(watched, pods, context)
        eventually(lambda: site.get("/readyz") == b"ok\n")
        site.fill(samples)
        yield site


def _build_and_probe(site, done, slowest):
    for number in count():
        site.log_build(number % _BUSY_WORKLOADS)
        started = time.monotonic()
        assert site.get("/healthz") == b"ok\n"
        slowest.value = max(slowest.value, time.monotonic() - started)
        if done.wait(0.2):
            return


@contextmanager
def _building_and_probing(site):
    """Gives the slowest health probe. It is a process, since a thread would wait for the scrapers."""
    fork = multiprocessing.get_context("fork")
    done, slowest = fork.Event(), fork.Value("d")
    process = fork.Process(target=_build_and_probe, args=(site, done, slowest))
    process.start()
    try:
        yield slowest
    finally:
        done.set()
        process.join()
    assert process.exitcode == 0, "a health probe failed"


def _crowd(folder, pace, asks, *, tls=False, scrapers=SCRAPERS, samples=SAMPLES):
    with _site(folder, samples, tls) as site, ExitStack() as stack:
        crowd = [Scraper(site, asks[number % len(asks)]) for number in range(scrapers)]
        for each in crowd:
            stack.enter_context(closing(each.connection))
        watched = site.watched
        mib_before, seconds_before = watched.mib("VmHWM"), watched.cpu_seconds()
        with _building_and_probing(site) as slowest_probe:
            whole = pace(crowd)
        assert all(whole) or pace in (not_reading, in_turn_and_then_stalled), (
            "a scraper that kept reading was cut off"
        )
        return (
            f"{site.samples:,} samples, peak {mib_before:.0f} to {watched.mib('VmHWM'):.0f} MiB, "
            f"{watched.cpu_seconds() - seconds_before:.2f} s of CPU, probes in {slowest_probe.value:.2f} s, "
            f"{sum(whole)} of {len(whole)} answers whole"
        )


LOADS = {
    f"{SCRAPERS // 10} scrapers in turn": (in_turn, [TEXT], {"scrapers": SCRAPERS // 10}),
    f"{SCRAPERS} scrapers in turn, a tenth of the samples": (in_turn, [TEXT], {"samples": SAMPLES // 10}),
    f"{SCRAPERS} scrapers in turn": (in_turn, [TEXT], {}),
    f"{SCRAPERS} scrapers at once": (at_once, [TEXT], {}),
    f"{SCRAPERS} of every kind at once, TLS": (at_once, EVERY_KIND, {"tls": True}),
    f"{SCRAPERS} scrapers that read slowly, TLS": (slowly, [TEXT, OPENMETRICS], {"tls": True}),
    f"{SCRAPERS} scrapers that do not read": (not_reading, [TEXT], {}),
    f"{SCRAPERS} scrapers that do not read, TLS": (not_reading, [TEXT, OPENMETRICS], {"tls": True}),
    f"{SCRAPERS} in turn, then all stalled, TLS": (in_turn_and_then_stalled, [TEXT], {"tls": True}),
    f"{SCRAPERS} status pages that do not read, TLS": (not_reading, [JSON], {"tls": True}),
}


def crowds(folder, _options):
    for number, (name, (pace, asks, options)) in enumerate(LOADS.items()):
        yield name, _crowd(folder / str(number), pace, asks, **options)
