"""Every metric, declared once. docs/metrics.md is generated from this file."""

from typing import Literal, get_args

from trtexporter.records.metric import Feed, Metric, View
from trtexporter.records.results import (
    Benchmark,
    Build,
    EngineLoad,
    Error,
    ModelLoad,
    ServerCrash,
    ServerStart,
)

_BUILD = ("tool", "model", "precision")
_RECENT_BUILD = (*_BUILD, "build_id", "outcome", "reason", "gpu_model")
_RECENT_BENCHMARK = (*_BUILD, "gpu_model", "build_id")
_MODEL = ("tool", "model")
_RECENT_START = (*_MODEL, "start_id", "outcome", "reason")
_START_PHASES = ("download", "build", "weights", "compile", "autotune", "cuda_graphs", "models")


def _counter(name: str, labels: tuple[str, ...], help_text: str, feed: Feed | None = None) -> Metric:
    return Metric(name, "counter", labels, help_text, feed=feed)


def _gauge(name: str, labels: tuple[str, ...], help_text: str, feed: Feed | None = None) -> Metric:
    return Metric(name, "gauge", labels, help_text, feed=feed)


def _histogram(name: str, labels: tuple[str, ...], help_text: str, feed: Feed, *buckets: float) -> Metric:
    return Metric(name, "histogram", labels, help_text, tuple(map(float, buckets)), feed)


def _of_latest_engine(field: str, *details: str) -> Feed:
    return Feed(
        Build, field, "succeeded", describes_latest=True, detail_labels=1 if details else 0, details=details
    )


# Builds

BUILD_SECONDS = _histogram(
    "engine_build_seconds",
    _BUILD,
    "Duration of engine builds that succeeded.",
    Feed(Build, "seconds", "succeeded"),
    *(0.5, 2, 5, 15, 30),
    *(60 * minutes for minutes in (1, 2, 3, 5, 7.5, 10, 15, 20, 30, 45, 60, 120, 240)),
)
BUILD_FAILURES = _counter(
    "build_failures_total",
    (*_BUILD, "reason"),
    "Failed engine builds, by root cause.",
    Feed(Build, outcome="failed"),
)
BUILDS = _counter(
    "trt_builds_total",
    (*_BUILD, "outcome"),
    "Settled engine builds: succeeded, failed or unfinished.",
    Feed(Build),
)
BUILDS_IN_PROGRESS = _gauge("trt_builds_in_progress", _BUILD, "Engine builds that are open now.")
BUILD_START = _gauge("trt_build_start_timestamp_seconds", _BUILD, "When the oldest open build started.")
LAST_BUILD = _gauge(
    "trt_last_build_timestamp_seconds",
    (*_BUILD, "outcome", "reason"),
    "When the latest build with this outcome and reason ended.",
    Feed(Build, "ended_at"),
)
LAST_BUILD_PHASE = _gauge(
    "trt_last_build_phase_seconds",
    (*_BUILD, "phase"),
    "Time that the latest build spent in parse, graph_optimization, calibration, tactic_selection "
    "and serialization.",
    _of_latest_engine(
        "phase_seconds", "parse", "graph_optimization", "calibration", "tactic_selection", "serialization"
    ),
)
BUILD_PEAK_GPU_MEM = _histogram(
    "trt_build_peak_gpu_mem_mib",
    _BUILD,
    "Peak GPU memory of TensorRT's allocators, in MiB, once for each build.",
    Feed(Build, "measured_peak_gpu_mib"),
    *(2**power for power in range(6, 18)),
)
BUILD_INFO = _gauge(
    "trt_build_info",
    (*_BUILD, "trt_version", "gpu_model", "gpu_uuid", "compute_capability"),
    "Always 1; the labels describe the latest build.",
    Feed(Build, "names_its_machine", identity=len(_BUILD)),
)
ENGINE_SIZE = _gauge(
    "trt_engine_size_bytes", _BUILD, "Size of the latest engine built.", _of_latest_engine("engine_bytes")
)
ENGINE_MEMORY = _gauge(
    "trt_engine_memory_bytes",
    (*_BUILD, "kind"),
    "Memory that the latest engine needs for weights, activation, scratch, host_persistent "
    "and device_persistent.",
    _of_latest_engine(
        "engine_memory_bytes", "weights", "activation", "scratch", "host_persistent", "device_persistent"
    ),
)
TIMING_CACHE_BUILDS = _counter(
    "trt_timing_cache_builds_total",
    (*_BUILD, "mode"),
    "Builds by timing cache: local (the timings are thrown away) or global.",
    Feed(Build, "used_timing_cache"),
)
SPARSE_LAYERS = _gauge(
    "trt_sparse_layers",
    (*_BUILD, "state"),
    "Layers of the latest build eligible or chosen for sparsity.",
    _of_latest_engine("sparse_layers", "eligible", "chosen"),
)

# One series for each recent build or benchmark

RECENT_BUILD_END = _gauge(
    "trt_recent_build_end_timestamp_seconds", _RECENT_BUILD, "When this build ended. Count builds from it."
)
RECENT_BUILD_SECONDS = _gauge("trt_recent_build_seconds", _RECENT_BUILD, "Duration of this build.")
RECENT_BUILD_PEAK_GPU_MEM = _gauge(
    "trt_recent_build_peak_gpu_mem_mib", _RECENT_BUILD, "Peak GPU memory of this build, in MiB."
)
RECENT_BENCHMARK_END = _gauge(
    "trt_recent_benchmark_end_timestamp_seconds", _RECENT_BENCHMARK, "When this benchmark ended."
)
RECENT_BENCHMARK_THROUGHPUT = _gauge(
    "trt_recent_benchmark_throughput_qps", _RECENT_BENCHMARK, "Queries a second in this benchmark."
)
RECENT_BENCHMARK_FAILURE = _gauge(
    "trt_recent_benchmark_failure_timestamp_seconds",
    (*_RECENT_BENCHMARK, "reason"),
    "When this benchmark failed.",
)

# Memory

GPU_MEM = _gauge(
    "trt_gpu_mem_mib",
    ("scope", "gpu_model"),
    "The last GPU memory figure logged, in MiB: of the whole device, or managed by TensorRT.",
    Feed("gpu_mem_mib"),
)
CPU_MEM = _gauge(
    "trt_cpu_mem_mib",
    ("scope",),
    "The last host memory figure logged, in MiB: of the process, or managed by TensorRT.",
    Feed("cpu_mem_mib"),
)
GPU_CAPACITY = _gauge(
    "trt_gpu_capacity_mib", ("gpu_model",), "Total memory of the device, in MiB.", Feed("gpu_capacity_mib")
)
KV_CACHE_BYTES = _gauge(
    "trt_llm_kv_cache_bytes",
    ("model",),
    "Size of the KV cache on one GPU, as TensorRT-LLM or vLLM logged it at start-up.",
    Feed("kv_cache_bytes"),
)
KV_CACHE_TOKENS = _gauge(
    "trt_llm_kv_cache_tokens",
    ("model",),
    "Tokens that the KV cache holds, as TensorRT-LLM or vLLM logged it at start-up.",
    Feed("kv_cache_tokens"),
)

# Servers

SERVER_STARTS = _counter(
    "trt_server_starts_total",
    (*_MODEL, "outcome", "reason"),
    "Starts of inference servers: succeeded, failed or unfinished.",
    Feed(ServerStart),
)
SERVER_START_SECONDS = _histogram(
    "trt_server_start_seconds",
    _MODEL,
    "Time from a server's first line until it was ready.",
    Feed(ServerStart, "seconds", "succeeded"),
    *(1, 5, 15, 30),
    *(60 * minutes for minutes in (1, 2, 3, 5, 10, 15, 30, 60)),
)
LAST_SERVER_START_PHASE = _gauge(
    "trt_last_server_start_phase_seconds",
    (*_MODEL, "phase"),
    f"Time that the latest start, whatever its outcome, spent in {', '.join(_START_PHASES)}.",
    Feed(ServerStart, "phase_seconds", describes_latest=True, detail_labels=1, details=_START_PHASES),
)
RECENT_SERVER_START_END = _gauge(
    "trt_recent_server_start_end_timestamp_seconds",
    _RECENT_START,
    "When this start ended. Count starts from it.",
)
RECENT_SERVER_START_SECONDS = _gauge(
    "trt_recent_server_start_seconds", _RECENT_START, "Duration of this start."
)
SERVER_STARTING = _gauge(
    "trt_server_starting_timestamp_seconds", _MODEL, "When the oldest start that is still open began."
)
SERVER_READY = _gauge(
    "trt_server_ready",
    _MODEL,
    "1 while the server is ready, 0 while it starts and after a failure, absent after an orderly stop.",
)
SERVER_CRASHES = _counter(
    "trt_server_crashes_total",
    (*_MODEL, "reason"),
    "Servers that died after they were ready.",
    Feed(ServerCrash),
)
LAST_SERVER_FAILURE = _gauge(
    "trt_last_server_failure_timestamp_seconds",
    (*_MODEL, "stage", "reason"),
    "When a server last failed: at its start, or while serving.",
    Feed((ServerStart, ServerCrash), "ended_at", "failed"),
)

# Loads, models and inference

VERSION_SEEN = _gauge(
    "trt_version_seen_timestamp_seconds",
    ("trt_version",),
    "When a log last said that this version of TensorRT is the one in use.",
    Feed("version_seen"),
)
ENGINE_LOADS = _counter(
    "trt_engine_loads_total", _MODEL, "Engines that were deserialized.", Feed(EngineLoad, outcome="succeeded")
)
ENGINE_LOAD_SECONDS = _histogram(
    "trt_engine_load_seconds",
    _MODEL,
    "Time to deserialize an engine, where the log states it.",
    Feed(EngineLoad, "seconds", "succeeded"),
    *(0.01, 0.05, 0.25, 1, 2.5, 5, 15, 60, 300),
)
ENGINE_LOAD_FAILURES = _counter(
    "trt_engine_load_failures_total",
    (*_MODEL, "reason"),
    "Engines that could not be deserialized.",
    Feed(EngineLoad, outcome="failed"),
)
LAST_ENGINE_LOAD_FAILURE = _gauge(
    "trt_last_engine_load_failure_timestamp_seconds",
    (*_MODEL, "reason"),
    "When an engine last failed to deserialize.",
    Feed(EngineLoad, "ended_at", "failed"),
)
ENGINE_CACHE_LOOKUPS = _counter(
    "trt_engine_cache_lookups_total",
    (*_MODEL, "result"),
    "Lookups in a framework's engine cache: hit or miss.",
    Feed("cache_lookups"),
)
MODEL_READY = _gauge(
    "trt_model_ready",
    ("model", "version"),
    "1 while Triton serves the model, 0 after a failed load, absent when unloaded or unknown.",
)
MODEL_LOADING = _gauge(
    "trt_model_loading_timestamp_seconds",
    ("model", "version"),
    "When Triton began a load that is still open.",
)
MODEL_LOAD_SECONDS = _histogram(
    "trt_model_load_seconds",
    ("model",),
    "Time that Triton took to load a model.",
    Feed(ModelLoad, "seconds", "succeeded"),
    *(1, 5, 15, 60, 300, 900),
)
MODEL_LOAD_FAILURES = _counter(
    "trt_model_load_failures_total",
    ("model", "reason"),
    "Models that Triton failed to load, on any backend.",
    Feed(ModelLoad, outcome="failed"),
)
LAST_MODEL_LOAD_FAILURE = _gauge(
    "trt_last_model_load_failure_timestamp_seconds",
    ("model", "reason"),
    "When Triton last failed to load the model.",
    Feed(ModelLoad, "ended_at", "failed"),
)
BENCHMARKS = _counter(
    "trt_benchmarks_total",
    (*_BUILD, "outcome"),
    "Inference runs of trtexec: succeeded or failed.",
    Feed(Benchmark),
)
LAST_BENCHMARK_FAILURE = _gauge(
    "trt_last_benchmark_failure_timestamp_seconds",
    (*_BUILD, "reason"),
    "When a benchmark last failed.",
    Feed(Benchmark, "ended_at", "failed"),
)
BENCHMARK_THROUGHPUT = _gauge(
    "trt_benchmark_throughput_qps",
    _BUILD,
    "Queries a second in the latest benchmark.",
    Feed(Benchmark, "throughput_qps"),
)
BENCHMARK_LATENCY = _gauge(
    "trt_benchmark_latency_seconds",
    (*_BUILD, "stage", "stat"),
    "Mean, median and p99 latency of the latest benchmark: total, enqueue, h2d, gpu_compute and d2h.",
    Feed(Benchmark, "latency_seconds", detail_labels=2),
)

# Trouble short of a failure

WARNINGS = _counter("trt_warnings_total", (*_MODEL, "kind"), "TensorRT warnings, by kind.", Feed("warnings"))
RUNTIME_ERRORS = _counter(
    "trt_runtime_errors_total",
    (*_MODEL, "reason"),
    "TensorRT errors outside any build or load, and errors of a server that serves on.",
    Feed(Error, "count", "runtime"),
)
LAST_RUNTIME_ERROR = _gauge(
    "trt_last_runtime_error_timestamp_seconds",
    (*_MODEL, "reason"),
    "When the latest runtime error, or a repeat of it, was logged.",
    Feed(Error, "ended_at", "runtime"),
)
FALLBACKS = _counter(
    "trt_fallbacks_total",
    _MODEL,
    "Times a framework went on without TensorRT.",
    Feed(Error, "count", "fallback"),
)
LAST_FALLBACK = _gauge(
    "trt_last_fallback_timestamp_seconds",
    (*_MODEL, "reason"),
    "When a framework last went on without TensorRT.",
    Feed(Error, "ended_at", "fallback"),
)
MESSAGES = _counter(
    "trt_messages_total", ("message",), "Lines that match a message in the config file.", Feed("messages")
)

# Failures of every kind

FAILURE_INFO = _gauge(
    "trt_failure_info",
    ("kind", *_MODEL, "reason", "evidence", "advice"),
    "Only with --evidence-in-metrics. Always 1; the labels tell of one of the latest failures.",
)

# The exporter itself

EXPORTER_INFO = _gauge(
    "trtexporter_build_info", ("version",), "Always 1; the label is the exporter's version."
)
INPUT_BYTES = _counter("trtexporter_input_bytes_total", ("input",), "Bytes read.")
INPUT_BEHIND = _gauge("trtexporter_input_behind_bytes", ("input",), "Bytes written but not yet read.")
INPUT_LAST_READ = _gauge(
    "trtexporter_input_last_read_timestamp_seconds", ("input",), "When the input last gave any bytes."
)
HOST_LAST_MESSAGE = _gauge(
    "trtexporter_host_last_message_timestamp_seconds",
    ("input",),
    "When a `host` last sent any message, to a syslog listener or through the journal.",
)
INPUT_FILES = _gauge(
    "trtexporter_input_files",
    ("input", "state"),
    "Files of a glob: matched, active (written to lately) and unreadable.",
)
ECHO_BEHIND = _gauge("trtexporter_echo_behind_bytes", (), "With --echo, bytes that wait for standard output.")
STREAMS = _gauge(
    "trtexporter_streams", ("state",), "Open streams: active, or dormant until they show a known producer."
)
SERIES = _gauge("trtexporter_series", (), "Samples in the store; a histogram counts each of its buckets.")
SERIES_LIMIT = _gauge("trtexporter_series_limit", (), "The number of samples past which series fold.")
UNRECOGNISED_ERRORS = _counter(
    "trtexporter_unrecognised_errors_total",
    (),
    "TensorRT errors for which no rule knew a reason.",
    Feed("unrecognised_errors"),
)
DROPPED = _counter(
    "trtexporter_dropped_total", ("reason",), "Everything that was cut, refused or lost.", Feed("dropped")
)
SNAPSHOT_OK = _gauge(
    "trtexporter_snapshot_ok",
    (),
    "0 while state cannot be saved, and for 15 minutes after a corrupt snapshot reset the counters; else 1.",
)
SNAPSHOT_LAST_SAVE = _gauge(
    "trtexporter_snapshot_last_save_timestamp_seconds", (), "When state was last saved."
)
CONFIG_RELOAD_OK = _gauge(
    "trtexporter_config_reload_ok",
    (),
    "0 while the config file is refused and the earlier settings hold; else 1.",
)
CONFIG_LAST_RELOAD = _gauge(
    "trtexporter_config_last_reload_timestamp_seconds", (), "When the settings were last reloaded."
)
CONFIG_RESTART_NEEDED = _gauge(
    "trtexporter_config_restart_needed",
    ("setting",),
    "1 for each setting that has changed in the config file, and takes effect only after a restart.",
)
PUSHES = _counter(
    "trtexporter_pushes_total",
    ("target", "outcome"),
    "Pushes to otlp_metrics, otlp_traces, otlp_logs, pushgateway and textfile: succeeded or failed.",
)

DropReason = Literal[
    "long_line",
    "torn_record",
    "stream_limit",
    "series_limit",
    "recent_limit",
    "build_limit",
    "internal_error",
    "file_limit",
    "file_lost",
    "syslog_malformed",
    "syslog_too_long",
    "sender_limit",
    "host_limit",
    "connection_limit",
    "tls_handshake",
    "udp_kernel",
    "queue_full",
    "output_lost",
    "span_lost",
    "log_lost",
    "snapshot_corrupt",
]
DROP_REASONS: tuple[DropReason, ...] = get_args(DropReason)
HARMLESS_DROP: DropReason = "recent_limit"
"""Every backlog causes it, and it costs no count and nothing that the status page or a report shows."""

ALL = tuple(value for value in list(globals().values()) if isinstance(value, Metric))


def losses(view: View) -> dict[str, int]:
    """The drops that are worth a warning, by reason."""
    return {reason: n for reason, n in view.sum_by(DROPPED, "reason").items() if reason != HARMLESS_DROP}
