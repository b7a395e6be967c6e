import random
from itertools import product

import pytest

from tests.support import logs
from tests.support.reading import Reading, read
from trtexporter.records.results import Benchmark

FULL_RUN = """
&&&& RUNNING TensorRT.trtexec [TensorRT v100700] [b23] # trtexec --onnx=/work/lanes.onnx --saveEngine=lanes.plan --fp16 --int8 --sparsity=enable
[05/04/2026-10:00:00] [I] === Model Options ===
[05/04/2026-10:00:00] [I] Model: /work/lanes.onnx
[05/04/2026-10:00:00] [I] Precision: FP32+FP16+INT8
[05/04/2026-10:00:00] [I] Load engine:
[05/04/2026-10:00:01] [I] Selected Device: NVIDIA L4
[05/04/2026-10:00:01] [I] Selected Device UUID: GPU-0a1b2c3d-1111-2222-3333-444455556666
[05/04/2026-10:00:01] [I] Compute Capability: 8.9
[05/04/2026-10:00:01] [I] Device Global Memory: 22491 MiB
[05/04/2026-10:00:01] [I] TensorRT version: 10.7.0
[05/04/2026-10:00:03] [I] [TRT] [MemUsageChange] Init builder kernel library: CPU +900, GPU +200, now: CPU 1100, GPU 640 (MiB)
[05/04/2026-10:00:03] [I] Start parsing network model.
[05/04/2026-10:00:05] [I] Finished parsing network model. Parse time: 1.75
[05/04/2026-10:00:09] [I] [TRT] Global timing cache in use. Profiling results in this builder pass will be stored.
[05/04/2026-10:02:00] [I] [TRT] Total Activation Memory: 999999999
[05/04/2026-10:02:00] [I] [TRT] Detected 1 inputs and 2 output network tensors.
[05/04/2026-10:02:00] [I] [TRT] Total Host Persistent Memory: 1000 bytes
[05/04/2026-10:02:00] [I] [TRT] Total Device Persistent Memory: 2000 bytes
[05/04/2026-10:02:00] [I] [TRT] Max Scratch Memory: 3000 bytes
[05/04/2026-10:02:00] [I] [TRT] Total Activation Memory: 4000 bytes
[05/04/2026-10:02:00] [I] [TRT] (Sparsity) Found 12 layer(s) eligible to use sparse tactics: a, b
[05/04/2026-10:02:00] [I] [TRT] (Sparsity) Chose 5 layer(s) using sparse tactics: a
[05/04/2026-10:02:00] [I] [TRT] Total Weights Memory: 5000 bytes
[05/04/2026-10:02:01] [I] [TRT] Engine generation completed in 112.2 seconds.
[05/04/2026-10:02:01] [I] [TRT] [MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: CPU 9 MiB, GPU 777 MiB
[05/04/2026-10:02:03] [I] Engine built in 120.5 sec.
[05/04/2026-10:02:03] [I] Created engine with size: 12.5 MiB
[05/04/2026-10:02:03] [I] [TRT] Loaded engine size: 12 MiB
[05/04/2026-10:02:03] [I] Engine deserialized in 0.04 sec.
[05/04/2026-10:02:03] [I] [TRT] [MemUsageChange] TensorRT-managed allocation in IExecutionContext creation: CPU +0, GPU +30, now: CPU 1, GPU 42 (MiB)
[05/04/2026-10:02:04] [I] Starting inference
[05/04/2026-10:02:07] [I] Throughput: 812.25 qps
[05/04/2026-10:02:07] [I] Latency: min = 1 ms, max = 9 ms, mean = 2 ms, median = 1.5 ms, percentile(90%) = 3 ms, percentile(99%) = 8 ms
[05/04/2026-10:02:07] [I] H2D Latency: min = 0.1 ms, max = 0.9 ms, mean = 0.25 ms, median = 0.2 ms, percentile(99%) = 0.5 ms
[05/04/2026-10:02:07] [V] Throughput: the observed throughput computed by dividing the number of queries
&&&& PASSED TensorRT.trtexec [TensorRT v100700] [b23] # trtexec --onnx=/work/lanes.onnx --saveEngine=lanes.plan --fp16 --int8 --sparsity=enable
"""


def banner(word, arguments="--onnx=lanes.onnx", version=" [TensorRT v8603]"):
    return f"&&&& {word} TensorRT.trtexec{version} # trtexec {arguments}\n"


def run(*lines, verdict="FAILED", arguments="--onnx=lanes.onnx"):
    body = "".join(
        f"[05/04/2026-10:00:{n:02}] {line}\n" if line[0] == "[" else f"{line}\n"
        for n, line in enumerate(lines)
    )
    return read(banner("RUNNING", arguments) + body + (banner(verdict, arguments) if verdict else ""))


def test_a_whole_run_gives_one_build_with_its_figures():
    build = read(FULL_RUN).build
    assert (build.tool, build.model, build.precision) == ("trtexec", "lanes", "fp16+int8")
    assert (build.outcome, build.seconds, build.timed_by) == ("succeeded", 120.5, "reported")
    assert {phase.name: phase.seconds for phase in build.phases} == {
        "parse": 1.75,
        "graph_optimization": 4,
        "tactic_selection": 112,
        "serialization": 2,
    }


@pytest.mark.parametrize(
    ("name", "labels", "value"),
    [
        ("engine_build_seconds_sum", {"model": "lanes"}, 120.5),
        ("engine_build_seconds_bucket", {"le": "120.0"}, 0),
        ("engine_build_seconds_bucket", {"le": "180.0"}, 1),
        ("trt_gpu_mem_mib", {"scope": "device", "gpu_model": "NVIDIA L4"}, 640),
        ("trt_gpu_mem_mib", {"scope": "managed"}, 42),
        ("trt_cpu_mem_mib", {"scope": "process"}, 1100),
        ("trt_gpu_capacity_mib", {"gpu_model": "NVIDIA L4"}, 22491),
        ("trt_build_peak_gpu_mem_mib_sum", {}, 777),
        ("trt_build_info", {"trt_version": "10.7.0", "compute_capability": "8.9"}, 1),
        ("trt_engine_size_bytes", {}, 12.5 * 2**20),
        ("trt_engine_memory_bytes", {"kind": "activation"}, 4000),
        ("trt_engine_memory_bytes", {}, 15000),
        ("trt_timing_cache_builds_total", {"mode": "global"}, 1),
        ("trt_sparse_layers", {"state": "chosen"}, 5),
        ("trt_engine_loads_total", {"model": "lanes"}, 1),
        ("trt_engine_load_seconds_sum", {}, 0.04),
        ("trt_benchmarks_total", {"outcome": "succeeded"}, 1),
        ("trt_benchmark_throughput_qps", {"precision": "fp16+int8"}, 812.25),
        ("trt_benchmark_latency_seconds", {"stage": "total", "stat": "p99"}, 0.008),
        ("trt_benchmark_latency_seconds", {"stage": "h2d", "stat": "mean"}, 0.00025),
        ("trt_recent_build_seconds", {"outcome": "succeeded", "gpu_model": "NVIDIA L4"}, 120.5),
        ("trt_recent_benchmark_throughput_qps", {}, 812.25),
    ],
)
def test_a_whole_run_feeds_the_metrics(full_scrape, name, labels, value):
    assert full_scrape.select(name, **labels)
    assert full_scrape.total(name, **labels) == pytest.approx(value)


@pytest.fixture(scope="module")
def full_scrape():
    return read(FULL_RUN).scrape


def test_a_benchmark_shares_its_builds_id():
    reading = read(FULL_RUN)
    assert reading.of(Benchmark)[0].build_id == reading.build.build_id
    assert reading.report.builds[0].throughput_qps == 812.25


def test_the_cascade_of_errors_is_one_failure_with_the_first_cause():
    build = read(logs.failed()).build
    assert build.reason == "out_of_memory"
    assert "OutOfMemory" in build.evidence


@pytest.mark.parametrize(
    ("arguments", "model", "precision"),
    [
        ("--onnx=/repo/vit/1/model.onnx --best", "vit", "fp16+int8"),
        (r"--onnx=C:\Users\me\My Models\unet.onnx --bf16", "unet", "bf16"),
        (
            "--onnx=export.onnx --saveEngine=/repo/ranker/3/model.plan --stronglyTyped",
            "ranker",
            "strongly_typed",
        ),
        ("--onnx=model.onnx --saveEngine=depth.engine", "depth", "fp32"),
        ("--deploy=nets/alexnet.prototxt --int8", "alexnet", "int8"),
    ],
)
def test_the_command_line_names_the_model_and_precision(arguments, model, precision):
    build = read(banner("PASSED", arguments)).build
    assert (build.model, build.precision, build.outcome) == (model, precision, "succeeded")


@pytest.mark.parametrize("arguments", ["--help", "--version", "--helpBuildRoute", "--loadEngine=a.plan", ""])
def test_runs_that_build_nothing(arguments):
    assert run("[I] === Model Options ===", verdict="PASSED", arguments=arguments).builds == []


def test_a_run_that_dies_before_building_is_a_failed_build():
    assert run("[E] Unknown option: --workspace 512").outcomes == ["bad_arguments"]
    assert run("[I] Cannot find device ID 3!", verdict=None).outcomes == ["cuda_error"]


def test_a_crash_before_the_end_line_fails_the_build_and_one_after_it_the_benchmark():
    generated = "[I] [TRT] Engine generation completed in 5 seconds."
    assert run(generated, "Killed", verdict=None).outcomes == ["crashed"]
    late = run(generated, "[I] Engine built in 6 sec.", "[I] Starting inference", "Killed", verdict=None)
    assert (late.outcomes, late.benchmarks) == (["succeeded"], ["crashed"])


def test_an_engine_that_was_not_saved_has_failed_unless_it_is_then_used():
    unsaved = (
        "[I] Engine built in 6 sec.",
        "[E] Cannot open engine file: /ro/a.plan",
        "[E] Saving engine to file failed",
    )
    assert run(*unsaved, "[E] Engine set up failed").outcomes == ["file_io"]
    used = run(*unsaved, "[I] Starting inference", verdict="PASSED")
    assert used.outcomes == ["succeeded"]
    assert used.total("trt_warnings_total", kind="engine_not_saved") == 1


def test_a_failed_inference_is_a_failed_benchmark_of_a_good_build():
    reading = run(
        "[I] Engine built in 6 sec.",
        "[E] Error[1]: [defaultAllocator.cpp::allocate::19] Error Code 1: Cuda Runtime (out of memory)",
        "[E] Inference set up failed",
    )
    assert (reading.outcomes, reading.benchmarks) == (["succeeded"], ["out_of_memory"])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("[E] Error opening engine file: gone.plan", "file_io"),
        (
            "[E] Error[6]: The engine plan file is not compatible with this version of TensorRT",
            "version_mismatch",
        ),
    ],
)
@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_run_that_cannot_load_its_engine_is_no_failed_build(line, reason, from_the_start):
    start = banner("RUNNING", "--loadEngine=gone.plan") if from_the_start else ""
    cascade = f"{line}\n[E] Failed to create engine from model or file.\n[E] Engine set up failed\n"
    reading = read(start + cascade + banner("FAILED", "--loadEngine=gone.plan"))
    assert (reading.builds, reading.loads, reading.benchmarks) == ([], [reason], [])
    assert reading.total("trt_engine_load_failures_total", tool="trtexec", model="gone") == 1


def test_version_7_prints_no_duration_and_its_own_latency_table():
    reading = run(
        "[I] Precision: FP16",
        "[I] [TRT] Detected 1 inputs and 1 output network tensors.",
        "[I] Starting inference threads",
        "[I] Host Latency",
        "[I] mean: 4 ms (end to end 5 ms)",
        "[I] throughput: 240.5 qps",
        "[I] GPU Compute",
        "[I] percentile: 3 ms at 99%",
        verdict="PASSED",
    )
    assert (reading.build.seconds, reading.build.timed_by) == (2, "timestamps")
    assert reading.of(Benchmark)[0].latency_seconds == {
        "total": {"mean": 0.004},
        "gpu_compute": {"p99": 0.003},
    }


def test_a_run_that_is_cut_off_by_the_next_is_unfinished():
    builds = read(logs.build_start("first") + logs.passed("second") + "Killed\n").builds
    assert {b.model: (b.outcome, b.seconds) for b in builds} == {
        "first": ("unfinished", None),
        "second": ("succeeded", 42.5),
    }
    assert read(logs.build_start() + logs.passed()).outcomes == ["unfinished", "succeeded"]


def interleavings(first, second, seed):
    """The lines of two runs, each in its own order. The second starts before the first has ended."""
    rng, (a, b) = random.Random(seed), (text.splitlines(keepends=True) for text in (first, second))
    lines = [a.pop(0) for _ in range(rng.randint(1, 4))] + [b.pop(0)]
    while a or b:
        lines.append(rng.choice([each for each in (a, b) if each]).pop(0))
    return "".join(lines)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("outcomes", list(product(("succeeded", "failed"), repeat=2)), ids="-".join)
def test_runs_that_interleave_count_once_each_and_take_no_figure_of_the_other(outcomes, seed):
    seconds = {"a": 11.5, "b": 22.5}
    runs = [
        logs.passed(m, seconds[m]) if o == "succeeded" else logs.failed(m)
        for m, o in zip("ab", outcomes, strict=True)
    ]
    builds = Reading().feed(interleavings(*runs, seed)).end().builds
    assert sorted((build.model, build.outcome) for build in builds) == list(zip("ab", outcomes, strict=True))
    for build in builds:
        if (build.outcome, build.timed_by) == ("succeeded", "reported"):
            assert build.seconds in (seconds[build.model], seconds[build.model] * 0.9)


def test_a_tuner_builds_nothing_itself_and_tells_of_a_childs_death():
    parent = "--onnx=lanes.onnx --tuneBuildRoutes=-a=[on|off]"
    death = "[05/04/2026-10:00:09] [W] Iteration [1] failed: child killed by signal 9 (Killed)\n"
    children = logs.passed() + logs.build_start() + death + logs.passed()
    assert read(banner("RUNNING", parent) + children + banner("PASSED", parent)).outcomes == [
        "succeeded",
        "crashed",
        "succeeded",
    ]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (("[E] Unknown option: --int8 ",), "bad_arguments"),
        (
            ("  --onnx=<file>               ONNX model", "[E] A refusal in words that no rule knows"),
            "bad_arguments",
        ),
        (("Cuda failure: out of memory",), "out_of_memory"),
        (("Cuda failure at /src/device.cpp:9: CUDA driver version is insufficient",), "cuda_error"),
        (("[I] Cannot find any available devices (GPUs)!",), "cuda_error"),
    ],
)
def test_newer_versions_end_without_a_banner(lines, reason):
    assert run(*lines, verdict=None).outcomes == [reason]
    assert run(*lines, verdict=None, arguments="--help").results == []
    assert run(*lines, verdict=None, arguments="--loadEngine=a.plan").builds == []


def test_another_programs_cuda_failure_is_not_fatal():
    log = "[TRT] [I] Local timing cache in use.\nCuda failure: 2\n[TRT] [I] Engine generation completed in 1 seconds.\n"
    assert read(log).outcomes == ["succeeded"]


def test_a_benchmark_that_fails_its_accuracy_check_has_failed():
    reading = run(
        "[I] Engine built in 6 sec.", "[I] Throughput: 9 qps", "[E] Accuracy validation FAILED: loss"
    )
    assert (reading.outcomes, reading.benchmarks) == (["succeeded"], ["unknown"])


def test_a_build_with_no_name_takes_the_closing_banners():
    tail = "[I] Engine built in 6 sec.\n[I] Starting inference\n"
    build = Reading().feed(tail).wait(30).feed(banner("PASSED", "--onnx=lanes.onnx --fp16")).build
    assert (build.model, build.precision) == ("lanes", "fp16")


def test_errors_quoted_before_a_run_are_no_run():
    assert read("Help! [E] Engine set up failed\n" + logs.passed()).outcomes == ["succeeded"]


def test_a_verdict_for_another_model_is_another_build():
    reading = read(logs.build_start("first") + banner("FAILED", "--onnx=second.onnx"))
    assert [(b.model, b.outcome) for b in reading.builds] == [("first", "unfinished"), ("second", "failed")]


def test_stderr_that_arrives_after_the_banner_is_part_of_its_run():
    *errors, failed = logs.build_failure().splitlines(keepends=True)
    build = read(logs.build_start() + failed + "".join(errors)).build
    assert (build.model, build.reason) == ("resnet", "out_of_memory")
    harmless = "[03/14/2026-09:00:44] [E] Error[2]: [optimizer.cpp::f::1] Error Code 2: OutOfMemory (x)\n"
    assert read(logs.passed() + harmless).outcomes == ["succeeded"]


def test_a_load_error_that_arrives_after_the_banner_is_one_failed_load():
    start, end = (banner(word, "--loadEngine=a.plan") for word in ("RUNNING", "FAILED"))
    error = "[E] Error[6]: The engine plan file is not compatible with this version of TensorRT\n"
    reading = read(start + "[I] [TRT] Loaded engine size: 4 MiB\n" + end + error)
    assert (reading.loads, reading.benchmarks) == (["version_mismatch"], [])


def test_bare_banners_are_one_build_each():
    assert read(banner("FAILED") * 2 + logs.passed()).outcomes == ["unknown", "unknown", "succeeded"]


def test_an_interrupted_run_does_not_absorb_a_later_programs_builds():
    later = (
        "[03/14/2026-12:00:00] [TRT] [I] [MemUsageChange] Init builder kernel library: CPU +1, GPU +1, now: CPU 1, GPU 1 (MiB)\n"
        "[03/14/2026-12:00:09] [TRT] [I] Engine generation completed in 9 seconds.\n"
    )
    builds = read(logs.build_start() + later * 2).builds
    assert [(b.tool, b.outcome) for b in builds] == [
        ("trtexec", "unfinished"),
        *[("tensorrt", "succeeded")] * 2,
    ]


def test_a_shell_that_names_the_killed_job_picks_it_from_runs_side_by_side():
    both = logs.build_start("a") + logs.build_start("b")
    killed = "run.sh: line 3:  41 Killed                  trtexec --onnx=a.onnx\n"
    builds = read(both + killed + logs.build_success("b")).builds
    assert [(build.model, build.outcome) for build in builds] == [("a", "failed"), ("b", "succeeded")]


def test_a_cuda_failure_inside_the_builder_is_a_plugins_and_the_run_goes_on():
    log = f"{logs.build_start()}Cuda failure: invalid argument\n{logs.build_success()}"
    assert read(log).outcomes == ["succeeded"]


def test_a_bare_command_only_prints_its_help():
    assert run("  --onnx=<file>     ONNX model", verdict="PASSED", arguments="").outcomes == []


def test_a_build_whose_start_is_not_in_the_log_outlives_the_next_banner():
    log = "[05/04/2026-10:00:00] [I] Engine built in 9 sec.\n" + logs.passed("next")
    assert read(log).outcomes == ["succeeded", "succeeded"]
