"""What tracking concludes, written into the metrics."""

from collections.abc import Callable

from trtexporter.metrics import catalogue as metrics
from trtexporter.metrics.store import Store, without_pod
from trtexporter.pipeline.history import History
from trtexporter.records.events import MemoryUse
from trtexporter.records.reasons import Reason
from trtexporter.records.results import UNKNOWN, Benchmark, Build, EngineLoad, ModelLoad, ModelState, Result
from trtexporter.records.sources import Labels

_PHASES = ("parse", "graph_optimization", "calibration", "tactic_selection", "serialization")
_MEMORY_KINDS = ("weights", "activation", "scratch", "host_persistent", "device_persistent")


class Recorder:
    """One stream's ledger. Gauges carry all of its labels, and counters all but `pod`.

    In a dense log most gauge values are replaced at once, so the busiest wait for `flush`.
    """

    def __init__(
        self, store: Store, history: History, source: str, labels: Labels, on_result: Callable[[Result], None]
    ) -> None:
        self._store = store
        self._history = history
        self._source = source
        self._on_result = on_result
        self._gauges = labels
        self._counters = without_pod(labels)
        self._memory: dict[tuple[bool, str], MemoryUse] = {}
        self._engines: dict[tuple[str, str, str], Build] = {}
        store.hold(self._gauges)
        store.hold(self._counters)

    def flush(self) -> None:
        for (managed, gpu_model), use in self._memory.items():
            gpu_scope, cpu_scope = ("managed", "managed") if managed else ("device", "process")
            self._store.set(metrics.GPU_MEM, (gpu_scope, gpu_model), use.gpu_mib, self._gauges)
            self._store.set(metrics.CPU_MEM, (cpu_scope,), use.cpu_mib, self._gauges)
        for key, build in self._engines.items():
            self._engine(build, key)
        self._memory.clear()
        self._engines.clear()

    def close(self, now: float) -> None:
        self.flush()
        self._store.release(self._gauges, now)
        self._store.release(self._counters, now)

    def result(self, result: Result) -> None:
        if isinstance(result, Build):
            self._build(result)
        elif isinstance(result, EngineLoad):
            self._engine_load(result)
        elif isinstance(result, Benchmark):
            self._benchmark(result)
        elif result.reason:
            self._model_load_failure(result, result.reason)
        self._on_result(result)

    def warning(self, tool: str, model: str, kind: str) -> None:
        self._store.add(metrics.WARNINGS, (tool, model, kind), 1, self._counters)

    def runtime_error(self, tool: str, model: str, reason: Reason) -> None:
        self._store.add(metrics.RUNTIME_ERRORS, (tool, model, reason), 1, self._counters)

    def unrecognised_error(self) -> None:
        self._store.add(metrics.UNRECOGNISED_ERRORS)

    def fallback(self, tool: str, model: str) -> None:
        self._store.add(metrics.FALLBACKS, (tool, model), 1, self._counters)

    def cache_lookup(self, tool: str, model: str, hit: bool) -> None:
        self._store.add(
            metrics.ENGINE_CACHE_LOOKUPS, (tool, model, "hit" if hit else "miss"), 1, self._counters
        )

    def message(self, name: str) -> None:
        self._store.add(metrics.MESSAGES, (name,), 1, self._counters)

    def memory(self, use: MemoryUse, gpu_model: str) -> None:
        self._memory.pop((use.managed, gpu_model), None)
        self._memory[use.managed, gpu_model] = use

    def capacity(self, gpu_model: str, mib: float) -> None:
        self._store.set(metrics.GPU_CAPACITY, (gpu_model,), mib, self._gauges)

    def kv_cache(self, model: str, size_bytes: int | None, tokens: int | None) -> None:
        for metric, value in ((metrics.KV_CACHE_BYTES, size_bytes), (metrics.KV_CACHE_TOKENS, tokens)):
            if value is not None:
                self._store.set(metric, (model,), value, self._gauges)

    def model_state(self, state: ModelState) -> None:
        self._history.set_model(state)
        self._store.set(metrics.MODEL_READY, (state.model, state.version), int(state.ready), self._gauges)

    def model_gone(self, model: str, version: str) -> None:
        if self._history.remove_model(self._source, self._gauges, model, version):
            self._store.remove(metrics.MODEL_READY, (model, version), self._gauges)

    def limit_reached(self) -> None:
        self._store.drop("build_limit")

    def _build(self, build: Build) -> None:
        store, key = self._store, (build.tool, build.model, build.precision)
        store.add(metrics.BUILDS, (*key, build.outcome), 1, self._counters)
        last = (*key, build.outcome, build.reason or "")
        store.set_latest(metrics.LAST_BUILD, last, build.ended_at or 0, self._gauges)
        if build.reason:
            store.add(metrics.BUILD_FAILURES, (*key, build.reason), 1, self._counters)
        if build.peak_gpu_mib is not None:
            store.observe(metrics.BUILD_PEAK_GPU_MEM, key, build.peak_gpu_mib, self._counters)
        if build.timing_cache:
            store.add(metrics.TIMING_CACHE_BUILDS, (*key, build.timing_cache), 1, self._counters)
        if build.trt_version or build.gpu_model:
            info = (build.trt_version, build.gpu_model, build.gpu_uuid, build.compute_capability)
            store.set_info(metrics.BUILD_INFO, (*key, *(v or UNKNOWN for v in info)), len(key), self._gauges)
        if build.outcome == "succeeded":
            if build.seconds is not None:
                store.observe(metrics.BUILD_SECONDS, key, build.seconds, self._counters)
            self._engines[key] = build

    def _engine(self, build: Build, key: tuple[str, str, str]) -> None:
        """These describe the latest build, so what it did not log is removed."""
        store, at = self._store, self._gauges
        store.set_or_remove(metrics.ENGINE_SIZE, key, build.engine_bytes, at)
        for kind in _MEMORY_KINDS:
            store.set_or_remove(metrics.ENGINE_MEMORY, (*key, kind), build.engine_memory_bytes.get(kind), at)
        for state in ("eligible", "chosen"):
            store.set_or_remove(metrics.SPARSE_LAYERS, (*key, state), build.sparse_layers.get(state), at)
        for name in _PHASES:
            seconds = [p.seconds for p in build.phases if p.name == name and p.seconds is not None]
            store.set_or_remove(metrics.LAST_BUILD_PHASE, (*key, name), sum(seconds) if seconds else None, at)

    def _benchmark(self, benchmark: Benchmark) -> None:
        store, key = self._store, (benchmark.tool, benchmark.model, benchmark.precision)
        store.add(metrics.BENCHMARKS, (*key, benchmark.outcome), 1, self._counters)
        if benchmark.throughput_qps:
            store.set(metrics.BENCHMARK_THROUGHPUT, key, benchmark.throughput_qps, self._gauges)
        for stage, statistics in benchmark.latency_seconds.items():
            for statistic, seconds in statistics.items():
                store.set(metrics.BENCHMARK_LATENCY, (*key, stage, statistic), seconds, self._gauges)

    def _engine_load(self, load: EngineLoad) -> None:
        store, key = self._store, (load.tool, load.model)
        if load.reason:
            store.add(metrics.ENGINE_LOAD_FAILURES, (*key, load.reason), 1, self._counters)
            store.set_latest(
                metrics.LAST_ENGINE_LOAD_FAILURE, (*key, load.reason), load.ended_at or 0, self._gauges
            )
            return
        store.add(metrics.ENGINE_LOADS, key, 1, self._counters)
        if load.seconds is not None:
            store.observe(metrics.ENGINE_LOAD_SECONDS, key, load.seconds, self._counters)

    def _model_load_failure(self, load: ModelLoad, reason: Reason) -> None:
        self._store.add(metrics.MODEL_LOAD_FAILURES, (load.model, reason), 1, self._counters)
        self._store.set_latest(
            metrics.LAST_MODEL_LOAD_FAILURE, (load.model, reason), load.ended_at or 0, self._gauges
        )
