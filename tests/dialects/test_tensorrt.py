import pytest

from tests.support.reading import read

CREATED = "[MemUsageChange] Init builder kernel library: CPU +900, GPU +200, now: CPU 1100, GPU 640 (MiB)"
TACTICS = "Local timing cache in use. Profiling results in this builder pass will not be stored."
DETECTED = "Detected 1 inputs and 1 output network tensors."
GENERATED = "Engine generation completed in 7.5 seconds."
PEAK = "[MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: CPU 9 MiB, GPU 321 MiB"
LOADED = "Loaded engine size: 30 MiB"
CONTEXT = "[MemUsageChange] TensorRT-managed allocation in IExecutionContext creation: CPU +0, GPU +5, now: CPU 0, GPU 35 (MiB)"
NO_MEMORY = "[resizingAllocator.cpp::allocate::78] Error Code 1: Cuda Runtime (out of memory)"
NO_KERNEL = "IBuilder::buildSerializedNetwork: Error Code 10: Internal Error (Could not find any implementation for node head.)"
WRONG_VERSION = "IRuntime::deserializeCudaEngine: Error Code 1: Serialization (Serialization assertion failed.Version tag does not match.)"
OPTIMIZING = "Applying generic optimizations to the graph for inference."
PARSING = "Input filename:   /models/a.onnx"
BAD_NODE = "ModelImporter.cpp:7: While parsing node number 3 [Foo]:"
SKIPPED = "Skipping tactic 3 due to insufficient memory on requested size of 9000 detected for tactic 0x4."


def log(*messages, seconds_apart=1):
    """Under Python's logger. A message that starts with ! is written bare."""

    def line(number, message):
        level = "E" if "Error Code" in message else "W" if message == SKIPPED else "I"
        minutes, seconds = divmod(number * seconds_apart, 60)
        stamped = f"[05/04/2026-10:{minutes:02}:{seconds:02}] [TRT] [{level}] {message}"
        return message[1:] if message[0] == "!" else stamped

    return read("".join(line(number, message) + "\n" for number, message in enumerate(messages)))


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "[TensorRT] INFO: ",
        "[TRT]    ",
        "2026-05-04 10:00:00,123 - app.trt - INFO - ",
        "[info] [trt] ",
        "[cam-1] [I] ",
    ],
)
def test_any_logger_will_do(prefix):
    build = read("".join(f"{prefix}{message}\n" for message in (CREATED, TACTICS, GENERATED, PEAK))).build
    assert (build.tool, build.outcome, build.seconds, build.peak_gpu_mib) == (
        "tensorrt",
        "succeeded",
        7.5,
        321,
    )


@pytest.mark.parametrize(
    ("messages", "outcomes"),
    [
        ((TACTICS, DETECTED, GENERATED, PEAK, TACTICS, GENERATED), ["succeeded", "succeeded"]),
        ((TACTICS, GENERATED, "Input filename:   b.onnx", TACTICS, GENERATED), ["succeeded", "succeeded"]),
        ((TACTICS, GENERATED, CREATED, TACTICS, GENERATED), ["succeeded", "succeeded"]),
        ((OPTIMIZING, DETECTED, GENERATED) * 2, ["succeeded", "succeeded"]),
        ((TACTICS, OPTIMIZING, DETECTED, PEAK, OPTIMIZING, DETECTED, PEAK, GENERATED), ["succeeded"]),
        ((TACTICS, GENERATED, CONTEXT, TACTICS, NO_KERNEL), ["no_implementation"]),
        ((TACTICS, NO_KERNEL, DETECTED, GENERATED), ["succeeded"]),
        ((PARSING, BAD_NODE, PARSING, TACTICS, GENERATED), ["invalid_model", "succeeded"]),
        ((GENERATED, GENERATED), ["succeeded", "succeeded"]),
        ((TACTICS, DETECTED, DETECTED, GENERATED), ["succeeded"]),
        ((TACTICS, DETECTED, PEAK), ["unfinished"]),
        ((TACTICS, DETECTED, CONTEXT), ["succeeded"]),
        ((CREATED,), []),
        ((CREATED, LOADED, CONTEXT, "!Segmentation fault"), []),
        ((TACTICS, NO_MEMORY, SKIPPED, GENERATED), ["succeeded"]),
        ((TACTICS, NO_MEMORY), ["unfinished"]),
        ((TACTICS, NO_MEMORY, "!RuntimeError: no engine"), ["out_of_memory"]),
        (
            (TACTICS, "[shapeContext.cpp::f::1] Error Code 2: Internal Error (Assertion n failed. )"),
            ["internal_error"],
        ),
        (("[layers.cpp::f::1] Error Code 4: Internal Error (dimensions mismatched)",), []),
        (("!Building TensorRT engine for onnx/unet.onnx: unet.plan", "!Segmentation fault"), ["crashed"]),
        ((NO_MEMORY, "![TRT]    device GPU, failed to build CUDA engine"), ["out_of_memory"]),
        ((TACTICS, "Tactic: 0x12 TiKilled"), ["crashed"]),
        ((TACTICS, "!INFO app: installed a handler for Segmentation fault", GENERATED), ["succeeded"]),
        ((TACTICS, "!KeyboardInterrupt", LOADED, CONTEXT), ["unfinished"]),
        (
            (
                TACTICS,
                "[optimizer.cpp::computeCosts::1] Error Code 10: Internal Error (Could not find any implementation for node n)",
                LOADED,
                CONTEXT,
            ),
            ["no_implementation"],
        ),
        ((TACTICS, "!KeyError: 'unrelated'"), ["unfinished"]),
        ((TACTICS, NO_KERNEL, TACTICS, GENERATED), ["no_implementation", "succeeded"]),
        ((TACTICS, NO_KERNEL, LOADED, CONTEXT), ["no_implementation"]),
        ((TACTICS, GENERATED, "!Segmentation fault (core dumped)"), ["succeeded"]),
        ((TACTICS, "!./build.sh: line 4:   71 Killed    python build.py"), ["crashed"]),
        ((TACTICS, "!&&&& FAILED TensorRT.sample_x # ./x"), ["unknown"]),
        ((TACTICS, GENERATED, "!&&&& FAILED TensorRT.sample_x # ./x"), ["succeeded"]),
    ],
)
def test_where_builds_begin_and_end(messages, outcomes):
    assert log(*messages).outcomes == outcomes


def test_a_second_start_is_another_ranks_at_once_and_another_builds_later():
    assert log(TACTICS, TACTICS, GENERATED, GENERATED).outcomes == ["succeeded", "succeeded"]
    assert log(TACTICS, TACTICS, GENERATED, seconds_apart=30).outcomes == ["unfinished", "succeeded"]


def test_the_calibration_engine_is_part_of_its_build():
    calibration = ("Engine generation completed in 2 seconds.", CONTEXT, "Starting Calibration.")
    assert log(TACTICS, DETECTED, *calibration, TACTICS, DETECTED, GENERATED).build.seconds == 7.5
    assert log(TACTICS, DETECTED, *calibration, "!Aborted").outcomes == ["crashed"]


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        ((NO_MEMORY, NO_KERNEL), "out_of_memory"),
        ((TACTICS, NO_KERNEL, NO_MEMORY), "out_of_memory"),
        ((TACTICS, SKIPPED, NO_KERNEL), "out_of_memory"),
        ((TACTICS, NO_KERNEL, "!Segmentation fault"), "no_implementation"),
        (
            (TACTICS, NO_KERNEL, "!FileNotFoundError: [Errno 2] No such file or directory: 'a.plan'"),
            "no_implementation",
        ),
        (
            (
                TACTICS,
                SKIPPED,
                "[x.cpp::f::1] Error Code 1: Internal Error (Unsupported SM: 0x1200)",
                NO_KERNEL,
            ),
            "unsupported_hardware",
        ),
        (
            (
                "!While parsing node number 4 [Foo]:",
                "!ERROR: x.cpp:9 In function importFoo:",
                "![8] Assertion failed: ok",
            ),
            "unsupported_operator",
        ),
        (
            ("!Could not open file /models/a.onnx", "!Failed to parse ONNX model from file: /models/a.onnx!"),
            "file_io",
        ),
    ],
)
def test_which_cause_wins(messages, reason):
    assert log(*messages).outcomes == [reason]


def test_passes_over_one_engine_add_up():
    each = (TACTICS, DETECTED, GENERATED, CONTEXT)
    assert log(*each, *each, *each, PEAK).build.seconds == 22.5


def test_each_call_that_returns_with_an_error_is_a_build_but_an_exception_only_repeats_it():
    assert len(log(NO_KERNEL, NO_KERNEL).builds) == 2
    assert len(log(NO_KERNEL, f"!RuntimeError: {NO_KERNEL}").builds) == 1


def test_a_parsers_error_is_one_build_at_once_and_another_later():
    assert len(log(BAD_NODE, BAD_NODE).builds) == 1
    assert len(log(BAD_NODE, BAD_NODE, seconds_apart=10).builds) == 2


@pytest.mark.parametrize(
    "prefixes",
    [
        ("2026-05-04 10:00:00,123 - app - INFO - ", "INFO:app:"),
        ("INFO:app:", "[05/04/2026-10:00:00] [TRT] [I] "),
        ("", "[TRT] [I] ", "I 2026-05-04 10:00:00 INFO "),
    ],
)
def test_what_a_second_handler_repeats_counts_once(prefixes):
    messages = (CREATED, TACTICS, "CUDA lazy loading is not enabled.", DETECTED, GENERATED, PEAK) * 2
    reading = read("".join(f"{prefix}{message}\n" for message in messages for prefix in prefixes))
    assert [build.seconds for build in reading.builds] == [7.5, 7.5]
    assert reading.total("trt_warnings_total") == 2


@pytest.mark.parametrize(
    "second",
    [f"[05/04/2026-10:00:00] [TRT] [E] {NO_MEMORY}", f"2026-05-04 10:00:09 ERROR {NO_MEMORY}"],
    ids=["another rank", "stamped later"],
)
def test_the_same_text_is_news_from_another_rank_or_a_later_moment(second):
    reading = read(f"[05/04/2026-10:00:00] [TRT] [E] {NO_MEMORY}\n{second}\n")
    assert reading.total("trt_runtime_errors_total") == 2


UNREADABLE = "1: [stdArchiveReader.cpp::StdArchiveReader::30] Error Code 1: Serialization (Serialization assertion failed.Version tag does not match)"


@pytest.mark.parametrize(
    "messages",
    [
        (CREATED, UNREADABLE, "![TRT] [E] 4: The timing cache will not be used!"),
        (UNREADABLE, "![TRT] [W] The timing cache will not be used!"),
        (
            "IBuilderConfig::createTimingCache: Error Code 1: Serialization (Serialization assertion x failed)",
        ),
    ],
)
def test_an_unreadable_timing_cache_is_a_warning_and_no_load_or_cause(messages):
    reading = log(*messages, TACTICS, NO_KERNEL)
    assert (reading.loads, reading.outcomes) == ([], ["no_implementation"])
    assert reading.total("trt_warnings_total", kind="invalid_timing_cache") == 1
    assert reading.total("trt_runtime_errors_total") == 0


WRITING = """!    with open(path, "wb") as file:"""
NO_FOLDER = "!FileNotFoundError: [Errno 2] No such file or directory: 'out/a.plan'"


@pytest.mark.parametrize(
    ("messages", "outcome"),
    [
        ((TACTICS, GENERATED, PEAK, WRITING, NO_FOLDER), "file_io"),
        ((TACTICS, GENERATED, PEAK, NO_FOLDER), "succeeded"),
        ((TACTICS, GENERATED, PEAK, LOADED, CONTEXT, WRITING, NO_FOLDER), "succeeded"),
        ((CREATED, WRITING, TACTICS, GENERATED, PEAK), "succeeded"),
    ],
)
def test_a_file_error_fails_a_build_only_while_its_engine_is_written(messages, outcome):
    assert log(*messages).outcomes == [outcome]


def test_a_peak_of_nothing_is_no_measurement():
    reading = log(TACTICS, GENERATED, PEAK.replace("321", "0"))
    assert reading.build.peak_gpu_mib == 0
    assert not reading.scrape.select("trt_build_peak_gpu_mem_mib_count")


def test_errors_long_before_a_failure_are_runtime_errors_and_not_its_cause():
    reading = log(NO_MEMORY, NO_KERNEL, seconds_apart=600)
    assert reading.outcomes == ["no_implementation"]
    assert reading.total("trt_runtime_errors_total", reason="out_of_memory") == 1


def test_errors_outside_builds_count_one_by_one():
    reading = log(
        *[NO_MEMORY] * 45,
        "[builder.cpp::~Builder::307] Error Code 3: API Usage Error (Destroying a builder object)",
    )
    assert (reading.builds, reading.total("trt_runtime_errors_total")) == ([], 46)


def test_an_error_that_no_rule_knows_is_counted_as_such():
    reading = read("[TRT] [E] The flux capacitor is empty\n")
    assert reading.total("trtexporter_unrecognised_errors_total") == 1
    assert reading.total("trt_runtime_errors_total", reason="unknown") == 1


OLD_LOAD_FAILURE = (
    "1: [pluginV2Runner.cpp::load::290] Error Code 1: Serialization (Serialization assertion creator failed.Cannot deserialize plugin)",
    "4: [runtime.cpp::deserializeCudaEngine::50] Error Code 4: Internal Error (Engine deserialization failed.)",
)


@pytest.mark.parametrize(
    ("messages", "loads"),
    [
        ((LOADED, CONTEXT, CONTEXT), ["succeeded"]),
        ((LOADED, LOADED, CONTEXT, CONTEXT), ["succeeded", "succeeded"]),
        ((LOADED, WRONG_VERSION, "!Segmentation fault"), ["version_mismatch"]),
        ((WRONG_VERSION, f"!RuntimeError: {WRONG_VERSION}"), ["version_mismatch"]),
        ((WRONG_VERSION, WRONG_VERSION), ["version_mismatch"] * 2),
        (OLD_LOAD_FAILURE * 2, ["missing_plugin"] * 2),
        ((LOADED, NO_MEMORY), ["out_of_memory"]),
        ((LOADED, NO_MEMORY, CONTEXT), ["succeeded"]),
        ((LOADED, "!Bus error (core dumped)"), ["crashed"]),
        (
            (
                LOADED,
                NO_MEMORY,
                "ICudaEngine::createExecutionContext: Error Code 2: OutOfMemory (x)",
                "!Aborted",
            ),
            ["succeeded"],
        ),
    ],
)
def test_loads(messages, loads):
    reading = log(*messages)
    assert (reading.loads, reading.builds) == (loads, [])


def test_a_crash_long_after_a_load_does_not_fail_it():
    assert log(
        LOADED,
        "[MemUsageChange] Init cuDNN: CPU +0, GPU +0, now: CPU 1, GPU 2 (MiB)",
        "Tactic: 0x1 TiKilled",
        seconds_apart=600,
    ).loads == ["succeeded"]


def test_python_dying_over_a_missing_driver_is_a_failed_build():
    reading = read("""
        [05/04/2026-10:00:00] [TRT] [W] CUDA initialization failure with error: 35. Please check your CUDA installation
        Traceback (most recent call last):
            builder = trt.Builder(logger)
        TypeError: pybind11::init(): factory function returned nullptr
    """)
    assert reading.outcomes == ["cuda_error"]
    assert "error: 35" in reading.build.evidence


def test_warnings_by_kind():
    reading = read(f"""
        [TRT] [W] onnx2trt_utils.cpp:374: Your ONNX model has been generated with INT64 weights, while
        [TRT] [I] Some tactics do not have sufficient workspace memory to run.
        [TRT] [W] TensorRT encountered issues when converting weights between types and that could affect accuracy.
        [TRT] [W] - 4 weights are affected by this issue: Detected subnormal FP16 values.
        [TRT] [E] Error Code: 9: Skipping tactic 0x0 due to exception
        [TRT] [V] {SKIPPED}
        [TRT] [W] Unused Input: mask
    """)
    kinds = {sample.labels["kind"]: sample.value for sample in reading.scrape.select("trt_warnings_total")}
    assert kinds == dict.fromkeys(
        ("int64_weights", "insufficient_workspace", "fp16_weights", "tactic_skipped", "other"), 1
    )
    assert reading.builds == []


def test_a_model_name_does_not_carry_over_to_the_next_build():
    reading = log(CREATED, "Input filename:   /m/first.onnx", TACTICS, GENERATED, CREATED, TACTICS, GENERATED)
    assert [build.model for build in reading.builds] == ["first", "unknown"]


def test_memory_readings_are_thinned_evenly_and_keep_the_highest():
    readings = [
        f"[MemUsageChange] Init cuDNN: CPU +0, GPU +0, now: CPU 1, GPU {9000 if n == 7 else n} (MiB)"
        for n in range(200)
    ]
    stamped = "".join(
        f"2026-05-04T10:{n // 60:02}:{n % 60:02}.0Z stdout F {text}\n"
        for n, text in enumerate([TACTICS, *readings])
    )
    kept = [mib for _, mib in read(stamped).build.gpu_memory]
    assert (len(kept), kept[0], max(kept), kept[-1]) == (64, 0, 9000, 199)
    assert 20 < sum(mib < 100 for mib in kept) < 44


def test_strangers_count_nothing():
    reading = read("""
        Killed
        ERROR Error Code 404: Not Found (no such page)
        [E] Building the index failed: out of memory
        ValueError: bad input
        loading: module:1
        Segmentation fault (core dumped)
        | web | READY |
    """)
    assert [sample for sample in reading.scrape.samples if not sample.name.startswith("trtexporter_")] == []


@pytest.mark.parametrize(
    "line",
    [
        f"  │ [TRT] [E] {NO_KERNEL}",
        f'  "evidence": "{NO_KERNEL}",',
        f'{{"event": "{NO_KERNEL}", "logger": "trtexporter"}}',
    ],
)
def test_our_own_output_counts_nothing(line):
    assert read(f"{line}\n".encode()).results == []


def test_a_bad_timing_cache_leaves_an_earlier_engine_load_alone():
    bad_cache = "Detected invalid timing cache, setup a local cache instead"
    assert log(LOADED, CREATED, bad_cache, TACTICS, GENERATED).loads == ["succeeded"]
    assert log(LOADED, WRONG_VERSION, CREATED, bad_cache, TACTICS, GENERATED).loads == ["version_mismatch"]
