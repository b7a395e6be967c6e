"""Ten times the work should cost about ten times the CPU. Start-up would hide growth, so it is left out."""

import subprocess
from itertools import chain

from tests.support.logs import passed
from tests.support.processes import eventually
from tools.benchmark import logs, syslog
from tools.benchmark.processes import daemon
from tools.benchmark.throughput import MB, config_with, write


def _reading(folder, sample, size, files=1, flags=()):
    staging, watched_folder = folder / "staging", folder / "watched"
    staging.mkdir()
    _, written, _ = write(staging, sample, size, files)
    with daemon("--file", f"{watched_folder}/*.log", *flags) as watched:
        eventually(lambda: watched.get("/readyz"))
        idle = watched.cpu_seconds()
        staging.rename(watched_folder)
        watched.wait_until_read(written)
        seconds = watched.cpu_seconds() - idle
    for file in watched_folder.iterdir():
        file.unlink()
    watched_folder.rmdir()
    return seconds


def _senders(count):
    interleaved = zip(*(syslog.as_syslog(passed(), sender) for sender in range(count)), strict=True)
    return syslog.send("tcp", list(chain.from_iterable(interleaved)), 10**7, count)[2]


def tenfold(folder, _options):
    verbose, dense = logs.verbose_trtexec(), logs.dense_torch_tensorrt()
    docker, with_pattern = verbose.in_docker_json(), ("--config", config_with(folder, "Timing Runner.*"))
    for name, measure in (
        ("bytes, 50 to 500 MB", lambda n: _reading(folder, verbose, n * 50 * MB)),
        ("builds, 2,000 to 20,000", lambda n: _reading(folder, dense, n * len(dense.text))),
        ("Docker JSON, 50 to 500 MB", lambda n: _reading(folder, docker, n * 50 * MB)),
        ("errors, 40,000 to 400,000", lambda n: _reading(folder, logs.faulted_gpu(n * 40_000), 1)),
        ("bytes with .*, 10 to 100 MB", lambda n: _reading(folder, verbose, n * 10 * MB, flags=with_pattern)),
        ("files, 400 to 4,000", lambda n: _reading(folder, logs.Sample(passed(), 1), 1, n * 400)),
        ("senders, 400 to 4,000", lambda n: _senders(n * 400)),
    ):
        small, large = measure(1), measure(10)
        yield f"ten times the {name}", f"{small:.2f} s to {large:.2f} s: {large / small:.1f}x"


def million_builds(_folder, _options):
    batch, resident = "".join(map(logs.tiny_build, range(100_000))).encode(), []
    with daemon("--stdin", stdin=subprocess.PIPE) as watched:
        for number in range(1, 11):
            watched.process.stdin.write(batch)
            watched.process.stdin.flush()
            eventually(lambda number=number: watched.total("trt_builds_total") == number * 100_000)
            resident.append(watched.mib())
    yield "a million builds", f"{resident[0]:.1f} MiB after 100,000, {resident[-1]:.1f} MiB at the end"
