"""What a crowded node costs: thousands of finished pods or processes, and one that is busy among them."""

import re
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path
from signal import SIGKILL, SIGTERM

from tests.support import runs
from tests.support.journal import Journal
from tests.support.otlp import receiver
from tests.support.processes import eventually
from tests.support.scrape import Scrape
from tools.benchmark.processes import daemon

_WARNING = "[03/14/2026-09:00:44] [W] [TRT] Missing scale and zero-point for tensor x, expect fall back\n"
_WARNINGS_A_SECOND = 3
_SECONDS_A_BUILD = 3
_WATCHED_SECONDS = 60
_SCRAPE_EVERY_SECONDS = 15
_WORKLOADS = 50
_NAME_LETTERS = "bcdfghjklmnpqrstvwxz"
"""Those of which Kubernetes makes the end of a pod's name."""


def _as_cri(text):
    began = datetime.now(timezone.utc) - timedelta(seconds=1)
    return "".join(f"{began:%Y-%m-%dT%H:%M:%S.%f}000Z stdout F {line}\n" for line in text.splitlines())


def _pod_log(folder, workload, number):
    suffix = "".join(_NAME_LETTERS[number // 20**place % 20] for place in range(5))
    container = folder / f"pods/ml_{workload}-{suffix}_{number:08x}-1c2d-4e5f-8a9b-0c1d2e3f4a5b/trtexec"
    container.mkdir(parents=True)
    return container / "0.log"


def _finished_pods(folder, count, workloads=_WORKLOADS):
    """Writes their logs, and returns the flags of a daemon that follows them."""
    for number in range(count):
        model = f"model{number % workloads}"
        _pod_log(folder, f"build-{model}", number).write_text(_as_cri(runs.trtexec(model)))
    return "--file", f"{folder}/pods/*/*/*.log", "--state-dir", folder / "state"


def _wait_for(watched, name, total):
    """Scrapes seldom, since each one is large and would add to the cost."""
    watched.wait_until_idle()
    eventually(lambda: watched.total(name) == total or time.sleep(1), timeout=300)


def _bytes_written(watched):
    """What the kernel sends to the disk for it, in whole pages."""
    return int(
        re.search(r"^write_bytes: (\d+)", Path(f"/proc/{watched.process.pid}/io").read_text(), re.M)[1]
    )


def _pushes(watched):
    return Scrape.of(watched.port).total("trtexporter_pushes_total", target="otlp_metrics")


def _pushing(flags, builds, stop_by):
    """Peak memory over two pushes, and the CPU seconds until all was counted."""
    with receiver() as collector:
        env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
            "OTEL_METRIC_EXPORT_INTERVAL": "10000",
        }
        with daemon(*flags, env=env) as watched:
            _wait_for(watched, "trt_builds_total", builds)
            seconds, before = watched.cpu_seconds(), _pushes(watched)
            eventually(lambda: time.sleep(2) or _pushes(watched) >= before + 2)
            assert collector.pushes, "no push arrived"
            assert watched.total("trt_builds_total") == builds
            peak = watched.mib("VmHWM")
            watched.process.send_signal(stop_by)
            watched.process.wait()
            return peak, seconds


def finished_pods(folder, _options):
    for pods in (500, 5000):
        # Each is a Job and a model of its own, which takes the most memory.
        flags = _finished_pods(folder / str(pods), pods, workloads=pods)
        # A kill leaves changes beside the snapshot, which take more to open.
        for run, stop_by in (
            ("with state and OTLP", SIGKILL),
            ("after a kill", SIGTERM),
            ("after a stop", SIGKILL),
        ):
            peak, seconds = _pushing(flags, pods, stop_by)
            yield f"{pods:,} finished pods, {run}", f"{peak:.1f} MiB at the peak, {seconds:.2f} s"


def _while_writing(watched, log, text_at):
    """The percent of a core and the kB/s written, while the log gains `text_at(step)` at each step."""
    used, written, began = watched.cpu_seconds(), _bytes_written(watched), time.monotonic()
    for step in range(1, _WATCHED_SECONDS * _WARNINGS_A_SECOND + 1):
        log.write(_as_cri(text_at(step)))
        time.sleep(max(0, began + step / _WARNINGS_A_SECOND - time.monotonic()))
        if not step % (_SCRAPE_EVERY_SECONDS * _WARNINGS_A_SECOND):
            watched.get("/metrics")
    seconds = time.monotonic() - began
    return 100 * (watched.cpu_seconds() - used) / seconds, (
        _bytes_written(watched) - written
    ) / 1000 / seconds


def _warnings_and_builds(step):
    return _WARNING if step % (_SECONDS_A_BUILD * _WARNINGS_A_SECOND) else _WARNING + runs.trtexec("busy")


def busy_pod(folder, _options):
    warnings, builds = _WATCHED_SECONDS * _WARNINGS_A_SECOND, _WATCHED_SECONDS // _SECONDS_A_BUILD
    for pods in (100, 1000):
        flags = _finished_pods(folder / str(pods), pods)
        busy = _pod_log(folder / str(pods), "busy", pods)
        with daemon(*flags) as watched, busy.open("a", buffering=1) as log:
            _wait_for(watched, "trt_builds_total", pods)
            at_rest, _ = _while_writing(watched, log, lambda _step: "")
            for name, text_at, totals in (
                ("warns", lambda _step: _WARNING, (warnings, pods)),
                ("also builds", _warnings_and_builds, (2 * warnings, pods + builds)),
            ):
                percent, rate = _while_writing(watched, log, text_at)
                _wait_for(watched, "trt_warnings_total", totals[0])
                _wait_for(watched, "trt_builds_total", totals[1])
                yield (
                    f"{pods:,} finished pods, and one that {name}",
                    f"{rate:.0f} kB/s written, {percent - at_rest:.1f}% of a core more than at rest",
                )


def journal_processes(folder, _options):
    for processes in (160, 1600):
        (folder / str(processes)).mkdir()
        journal = Journal(folder / str(processes))
        for number in range(processes):
            journal.log(runs.trtexec(f"model{number % _WORKLOADS}"), pid=1000 + number)
        journal.write()
        for run in ("with state", "after a restart"):
            with daemon(
                "--journal", "--state-dir", folder / f"{processes}/state", env=journal.on_path()
            ) as w:
                _wait_for(w, "trt_builds_total", processes)
                figures = f"{w.mib('VmHWM'):.1f} MiB at the peak, {w.cpu_seconds():.2f} s"
            yield f"{processes:,} processes of one unit, {run}", figures
