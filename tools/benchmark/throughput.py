"""CPU time for a backlog, start-up included, against mtail."""

import time
from statistics import median

from tests.support.processes import eventually
from tools.benchmark import logs
from tools.benchmark.processes import daemon, mtail_cpu_seconds

MB = 10**6


def write(folder, sample, size, files=1):
    """Returns the glob, the bytes written and the builds in them."""
    for old in folder.glob("*.log"):
        old.unlink()
    data = sample.text.encode()
    repeats = max(1, round(size / files / len(data)))
    for number in range(files):
        with (folder / f"{number}.log").open("wb") as file:
            file.writelines([data] * repeats)
    return f"{folder}/*.log", files * repeats * len(data), files * repeats * sample.builds


def our_cpu_seconds(glob, size, builds, errors=0, flags=()):
    with daemon("--file", glob, *flags) as watched:
        watched.wait_until_read(size)
        seconds = watched.cpu_seconds()
        # The last build may still wait for quiet.
        eventually(lambda: watched.total("trt_builds_total") >= builds)
        eventually(lambda: watched.total("trt_runtime_errors_total") == errors)
        counts = watched.total("trt_builds_total"), watched.total("engine_build_seconds_count")
        if counts != (builds, builds) or watched.losses():
            raise SystemExit(f"wrong counts: {counts} for {builds} builds, or something was dropped")
    return seconds


def against_mtail(folder, options):
    verbose, dense = logs.verbose_trtexec(), logs.dense_torch_tensorrt()
    cases = [
        ("trtexec --verbose", verbose, 500, 1),
        ("the same in CRI", verbose.in_cri(), 500, 1),
        ("dense Torch-TensorRT", dense, 60, 1),
        ("the same in CRI", dense.in_cri(), 60, 1),
        ("400,000 identical runtime errors", logs.faulted_gpu(), 1, 1),
        ("trtexec --verbose in Docker JSON", verbose.in_docker_json(), 120, 1),
        ("Triton's verbose request log", logs.triton_requests(), 200, 1),
        ("vLLM's verbose request log", logs.vllm_requests(), 200, 1),
        ("100 unrelated pod logs", logs.unrelated_pod(), 200, 100),
    ]
    own = [(path.name, logs.Sample(path.read_text(), builds), size, 1) for path, builds, size in options.log]
    for name, sample, size, files in own or cases:
        glob, written, builds = write(folder, sample, size * MB, files)
        pairs = [
            (our_cpu_seconds(glob, written, builds, sample.errors), mtail_cpu_seconds(glob))
            for _ in range(options.runs)
        ]
        ours, theirs = map(median, zip(*pairs, strict=True))
        yield f"{name}, {written / MB:.0f} MB", f"{ours:.2f} s, mtail {theirs:.2f} s: {ours / theirs:.3f}x"


def with_an_open_end(folder, options):
    """A user's pattern that hits one line in eight."""
    glob, written, builds = write(folder, logs.verbose_trtexec(), 50 * MB)

    def cpu_seconds(pattern):
        flags = "--config", config_with(folder, pattern)
        return median(our_cpu_seconds(glob, written, builds, flags=flags) for _ in range(options.runs))

    closed, open_ended = cpu_seconds("Timing Runner"), cpu_seconds("Timing Runner.*")
    yield (
        "a pattern that ends in .*",
        f"{open_ended:.2f} s, {closed:.2f} s without: {open_ended / closed:.2f}x",
    )


def config_with(folder, pattern):
    (folder / "config.yaml").write_text(f"messages: [{{name: mine, pattern: '{pattern}'}}]")
    return folder / "config.yaml"


def under_backlog(folder, _options):
    for name, sample, size in (
        ("verbose", logs.verbose_trtexec(), 500),
        ("dense", logs.dense_torch_tensorrt(), 60),
    ):
        glob, written, _ = write(folder, sample, 1)
        with daemon("--file", glob, "--state-dir", folder / f"state-{name}") as watched:
            watched.wait_until_read(written)
            (folder / "backlog").write_bytes(sample.text.encode() * round(size * MB / written))
            total = written + (folder / "backlog").rename(folder / "backlog.log").stat().st_size
            slowest = resident = 0
            while watched.bytes_read() < total:
                started = time.monotonic()
                watched.get("/metrics")
                slowest, resident = max(slowest, time.monotonic() - started), max(resident, watched.mib())
                time.sleep(0.05)
            peak = watched.mib("VmHWM")
        figures = (
            f"{resident:.0f} MiB ({peak:.0f} at the peak of start-up), slowest scrape {slowest * 1000:.0f} ms"
        )
        yield f"under a {name} backlog, with state", figures
