"""What it costs to wait, and how soon news shows."""

import time
from statistics import median

from tests.support import logs
from tests.support.processes import TRTEXPORTER, eventually
from tools.benchmark.logs import tiny_build
from tools.benchmark.processes import cost_of, daemon, mtail_following

_WARM_UP_SECONDS = 35
_WATCHED_SECONDS = 60


def at_rest(folder, _options):
    for files in (1, 1000):
        for number in range(files):
            container = folder / f"pods/ml_app{number}_0a1b/main"
            container.mkdir(parents=True, exist_ok=True)
            (container / "0.log").write_text("serving\n" if number else logs.passed())
        glob = f"{folder}/pods/*/*/*.log"
        for name, start in (("trtexporter", daemon("--file", glob)), ("mtail", mtail_following(glob))):
            with start as watched:
                time.sleep(_WARM_UP_SECONDS)
                percent = watched.cpu_percent(_WATCHED_SECONDS)
                yield (
                    f"{name} at rest, {files:,} file{'s' * (files > 1)}",
                    f"{watched.mib():.1f} MiB, {percent:.2f}% of a core",
                )


def delays(folder, _options):
    log = folder / "live.log"
    log.write_text(logs.passed())
    with (
        daemon("--file", log, "--state-dir", folder / "state") as watched,
        log.open("a", buffering=1) as writer,
    ):
        eventually(lambda: watched.total("trt_builds_total") == 1)
        for name, text in (("a decisive line", logs.passed()), ("a duration line", tiny_build(1))):
            seconds = []
            for pause in (0.3, 1.1, 2.6, 7.4, 40.9):
                time.sleep(pause)
                before, started = watched.total("trt_builds_total"), time.monotonic()
                writer.write(text)
                eventually(lambda before=before: watched.total("trt_builds_total") > before)
                seconds.append(time.monotonic() - started)
            yield f"from {name} to /metrics", f"{max(seconds):.2f} s at most"
    log.write_text(logs.passed() + logs.failed())
    yield (
        "scan of a small log",
        f"{median(cost_of(*TRTEXPORTER, 'scan', log).wall_seconds for _ in range(9)):.2f} s",
    )
