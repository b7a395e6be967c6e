"""A noisy neighbour must hide nobody, and ten times its noise should cost about ten times the CPU."""

import shutil
import socket
from itertools import chain

from tests.support import logs, server_logs
from tests.support.processes import eventually, free_port
from tests.support.scrape import Scrape
from tools.benchmark.processes import daemon
from tools.benchmark.syslog import as_syslog

_MAX_SERIES = 20_000
_LETTERS = "bcdfghjklmnpqrstvwxz"
_QUIET_TRITON = (
    server_logs.triton_ready("ranker")
    + server_logs.loading(20, "broken")
    + server_logs.not_loaded(21, "broken")
)
_OF_A_QUIET_NAMESPACE = (
    ("trt_model_ready", "ranker"),
    ("trt_model_ready", "broken"),
    ("trt_model_load_failures_total", "broken"),
    ("trt_last_model_load_failure_timestamp_seconds", "broken"),
    ("engine_build_seconds_count", "resnet"),
    ("trt_recent_build_seconds", "resnet"),
)


def _pod(workload, number=0):
    return f"{workload}-" + "".join(_LETTERS[number // 20**place % 20] for place in range(5))


def _write_pods(folder, namespace, texts):
    """They appear all at once. Returns their size."""
    size, staging = 0, folder / "staging"
    for pod, text in texts.items():
        path = staging / "pods" / f"{namespace}_{pod}_0a-1b" / "main" / "0.log"
        path.parent.mkdir(parents=True)
        size += path.write_text(text)
    staging.rename(folder / "logs" / namespace)
    return size


def _settled(watched, builds):
    eventually(lambda: watched.total("trt_builds_total") == builds)
    scrape = Scrape.of(watched.port)
    if len(scrape.samples) > _MAX_SERIES:
        raise SystemExit(f"/metrics has {len(scrape.samples)} samples")
    return scrape


def _quiet_series(scrape):
    return sum(
        bool(scrape.select(name, namespace=namespace, model=model))
        for namespace in ("before", "after")
        for name, model in _OF_A_QUIET_NAMESPACE
    )


def _beside_quiet_pods(folder, noisy, builds):
    """One quiet namespace logs before the noisy one, and one after. Then the daemon is restarted."""
    quiet, size = {_pod("triton"): _QUIET_TRITON, _pod("build"): logs.passed()}, 0
    (folder / "logs").mkdir(parents=True)
    arguments = "--file", f"{folder}/logs/*/pods/*/*/*.log", "--state-dir", folder / "state"
    with daemon(*arguments) as watched:
        eventually(lambda: watched.get("/readyz"))
        idle = watched.cpu_seconds()
        for namespace, texts in ("before", quiet), ("noisy", noisy), ("after", quiet):
            size += _write_pods(folder, namespace, texts)
            watched.wait_until_read(size)
        # Not until it is idle, which would add minutes of polling where there are thousands of files.
        seconds = watched.cpu_seconds()
        eventually(lambda: watched.total("trt_model_load_failures_total") == 2)
        scrape = _settled(watched, builds + 2)
        peak = watched.mib("VmHWM")
    with daemon(*arguments) as watched:
        eventually(lambda: watched.get("/readyz"))
        shown = min(_quiet_series(scrape), _quiet_series(Scrape.of(watched.port)))
    shutil.rmtree(folder)
    return seconds - idle, peak, shown, 2 * len(_OF_A_QUIET_NAMESPACE)


def _sweep(folder, log, models):
    text = "".join(log(f"model{number}") for number in range(models))
    return _beside_quiet_pods(folder, {_pod("sweep"): text}, models)


def _ready_models(folder, models):
    loads = (server_logs.loading(20, f"m{n}") + server_logs.loaded(20, f"m{n}") for n in range(models))
    return _beside_quiet_pods(folder, {_pod("sweep"): server_logs.triton_ready() + "".join(loads)}, 0)


def _pods(folder, name_of, count):
    return _beside_quiet_pods(folder, {name_of(number): logs.passed() for number in range(count)}, count)


def _hosts(count, fails_every):
    failing = {f"gpu{number}" for number in range(fails_every - 1, count, fails_every)}
    runs = (as_syslog(logs.failed() if f"gpu{n}" in failing else logs.passed(), n) for n in range(count))
    port = free_port()
    with daemon("--syslog", f"tcp://127.0.0.1:{port}") as watched:
        eventually(lambda: watched.get("/readyz"))
        idle = watched.cpu_seconds()
        with socket.create_connection(("127.0.0.1", port)) as sender:
            sender.sendall(b"".join(chain.from_iterable(runs)))
        watched.wait_until_idle()
        seconds = watched.cpu_seconds()
        scrape = _settled(watched, count)
        peak = watched.mib("VmHWM")
    named = failing.intersection(
        *(
            {sample.labels.get("host") for sample in scrape.select(name, reason="out_of_memory")}
            for name in ("build_failures_total", "trt_last_build_timestamp_seconds")
        )
    )
    return seconds - idle, peak, len(named), len(failing)


def noisy_neighbours(folder, _options):
    folder, hidden = folder / "load", []
    for name, size, measure in (
        ("models built in one pod", 30_000, lambda n: _sweep(folder, logs.passed, n)),
        ("models that fail in one pod", 30_000, lambda n: _sweep(folder, logs.failed, n)),
        ("models ready in one pod", 30_000, lambda n: _ready_models(folder, n)),
        ("pods of one Job", 4_900, lambda n: _pods(folder, lambda i: _pod("job", i), n)),
        ("Jobs of one namespace", 4_900, lambda n: _pods(folder, lambda i: _pod(f"job{i}"), n)),
        ("hosts, of which 2% fail", 4_000, lambda n: _hosts(n, 50)),
        ("hosts that all fail", 4_000, lambda n: _hosts(n, 1)),
    ):
        seconds, peaks, named, due = zip(measure(size // 10), measure(size), strict=True)
        yield (
            f"{size // 10:,} to {size:,} {name}",
            f"{seconds[0]:.2f} s to {seconds[1]:.2f} s: {seconds[1] / seconds[0]:.1f}x, {peaks[1]:.0f} MiB; "
            f"named {named[0]} of {due[0]}, and {named[1]} of {due[1]}",
        )
        hidden += [name] * (named != due)
    if hidden:
        raise SystemExit(f"a quiet neighbour or a failing host was hidden by: {'; '.join(hidden)}")
