"""Syslog on loopback, at a steady rate."""

import socket
import time

from tests.support.processes import eventually, free_port
from tools.benchmark import logs
from tools.benchmark.processes import daemon

_BATCH = 100


def send(scheme, messages, rate, builds):
    """Returns the rate that was reached, what was dropped, and the daemon's CPU seconds."""
    port, kind = free_port(), socket.SOCK_STREAM if scheme == "tcp" else socket.SOCK_DGRAM
    with daemon("--syslog", f"{scheme}://127.0.0.1:{port}") as watched, socket.socket(type=kind) as sender:
        eventually(lambda: watched.get("/readyz"))
        sender.connect(("127.0.0.1", port))
        idle, started = watched.cpu_seconds(), time.monotonic()
        for first in range(0, len(messages), _BATCH):
            time.sleep(max(0, started + first / rate - time.monotonic()))
            batch = messages[first : first + _BATCH]
            for data in [b"".join(batch)] if scheme == "tcp" else batch:
                sender.sendall(data)
        reached = len(messages) / (watched.wait_until_idle() - started)
        seconds = watched.cpu_seconds() - idle
        if watched.total("trt_builds_total") != builds:
            raise SystemExit(f"{watched.total('trt_builds_total'):.0f} of {builds} builds were counted")
        return reached, watched.losses(), seconds


def as_syslog(text, sender=0):
    return [f"<14>Mar 14 09:00:00 gpu{sender} trtexec[7]: {line}\n".encode() for line in text.splitlines()]


def rates(_folder, _options):
    run = as_syslog(logs.verbose_trtexec().text)
    for scheme, rate, runs in (("tcp", 50_000, 12), ("tcp", 10**7, 24), ("udp", 10_000, 3)):
        messages = run * runs
        reached, dropped, seconds = send(scheme, messages, rate, runs)
        load = 100 * seconds * reached / len(messages)
        offered = f"{rate:,} a second" if rate < 10**7 else "flat out"
        yield (
            f"syslog over {scheme}, {offered}",
            f"{reached:,.0f} a second, {dropped:.0f} dropped, {load:.0f}% of a core",
        )
