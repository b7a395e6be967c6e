"""Input that no producer should write, sent to the real daemon under a memory cap."""

import json
import random
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack, suppress

from tests.support import logs
from tests.support.certificates import self_signed
from tests.support.components import require
from tests.support.processes import eventually, free_port, http_get
from tests.support.scrape import Scrape
from tests.support.serving import serving

MEMORY_CAP_BYTES = 1 << 30
_MB = 1_000_000
TIME = "2026-03-14T09:00:00.123456789Z"
PREFIXES = f"[pod/{'p' * 250}/{'c' * 60}] " * 3


def docker(text, time=TIME):
    return json.dumps({"log": text, "stream": "stdout", "time": time}, separators=(",", ":")) + "\n"


SWELLING = {
    "prefixes and CRs": f"{TIME} stdout F {PREFIXES}" + "\r" * 140_000 + "\n",
    "prefixes and short pieces": f"{TIME} stdout F {PREFIXES}" + "x\r" * 300_000 + "\n",
    "the same in partial records": f"{TIME} stdout P {PREFIXES}{'x' * 131_000}\n"
    + f"{TIME} stdout P \rx\n" * 12_000
    + f"{TIME} stdout F\n",
    "a long time": docker("\n" * 10_000, time="9" * 20_000),
    "folded repeats": "message repeated 2000000000 times: [ [TRT] [W] Tactic Device request]\n" * 100,
    "a journal entry without end": '\t"MESSAGE" : [\n' + "\t\t27,\n" * 100_000,
    "many lines in each record": docker("\n" * 60_000) * 6,
}
"""Lines that would grow many times over if each piece were given its own envelope."""


def _chunks(line_mb, random_mb, models):
    for _ in range(line_mb):
        yield b"x" * _MB
    yield b"\n"
    rng = random.Random(0)
    for _ in range(random_mb):
        yield rng.randbytes(_MB)
    yield b"\n"
    yield from map(str.encode, SWELLING.values())
    for number in range(models):
        yield (logs.passed if number % 2 else logs.failed)(f"model-{number}").encode()
    yield logs.passed("last").encode()


def endure(folder, way, *, line_mb, random_mb, models):
    """`way` is file, stdin or syslog. Raises AssertionError unless every build counts. Returns figures."""
    port, log = free_port(), folder / "hostile.log"
    flags = {"file": f"--file={log}", "stdin": "--stdin", "syslog": f"--syslog=tcp://127.0.0.1:{port}"}[way]
    wrapper = [require("prlimit"), f"--as={MEMORY_CAP_BYTES}"]

    def counted():
        time.sleep(0.5)  # Parsing a full scrape costs more than serving it.
        scrape = server.scrape()
        return scrape.total("trt_builds_total") > models and scrape

    with ExitStack() as stack:
        state = f"--state-dir={folder}/state"
        server = stack.enter_context(serving(folder, flags, state, wrapper=wrapper, stdin=subprocess.PIPE))
        if way == "syslog":
            target = stack.enter_context(socket.create_connection(("127.0.0.1", port))).makefile("wb")
        else:
            target = server.process.stdin if way == "stdin" else stack.enter_context(log.open("wb"))
        target.writelines(_chunks(line_mb, random_mb, models))
        target.flush()
        scrape = eventually(counted, timeout=600)
        assert scrape.total("trt_builds_total") == models + 1
        assert scrape.total("build_failures_total", reason="out_of_memory") == (models + 1) // 2
        assert scrape.total("engine_build_seconds_count") == models // 2 + 1
        return {
            "peak_mib": round(server.peak_mib()),
            "samples": len(scrape.samples),
            "dropped": server.dropped(),
        }


def besiege(folder, way):
    """`way` is http, https, tcp or tls: a full crowd of clients, each holding what it can. Returns figures."""
    port, (cert, key) = free_port(), self_signed(folder, "server")
    flags = [f"--syslog=tcp://127.0.0.1:{port}"]
    if way == "tls":
        flags = [f"--syslog=tls://127.0.0.1:{port}", f"--syslog-tls-cert={cert}", f"--syslog-tls-key={key}"]
    if way == "https":
        flags += [f"--tls-cert={cert}", f"--tls-key={key}"]
    context = ssl.create_default_context(cafile=cert)
    with (
        serving(folder, *flags, f"--state-dir={folder}/state", ready=False) as server,
        ExitStack() as sockets,
    ):

        def connect(port, over_tls):
            client = sockets.enter_context(socket.create_connection(("127.0.0.1", port), 30))
            if over_tls:
                client = sockets.enter_context(context.wrap_socket(client, server_hostname="localhost"))
            return client

        def scrape():
            scheme = "https" if way == "https" else "http"
            return Scrape(http_get(f"{scheme}://127.0.0.1:{server.port}/metrics", context=context))

        eventually(scrape)
        is_web = way.startswith("http")
        for number in range(120 if is_web else 2100):
            with suppress(OSError):
                if is_web:
                    headers = (b"%d%b: %b\r\n" % (n, b"k" * 8000, b"v" * 8000) for n in range(120))
                    connect(server.port, way == "https").sendall(b"GET / HTTP/1.1\r\n" + b"".join(headers))
                else:
                    unfinished_line = f"<14>trtexec[{number}]: {TIME} stdout P {'x' * 30_000}\n"
                    connect(port, way == "tls").sendall(f"{unfinished_line}60000 <14>{'x' * 50_000}".encode())
        connect(port, way == "tls").sendall(logs.passed().encode())
        eventually(lambda: scrape().total("trt_builds_total") == 1)
        return {"peak_mib": round(server.peak_mib()), "dropped": scrape().losses()}
