"""What one stream's tracking has concluded, as frozen records that wait to be collected."""

from hashlib import blake2b
from typing import Any, Literal

from trtexporter.records import results
from trtexporter.records.figures import as_fields
from trtexporter.records.reasons import Cause
from trtexporter.records.results import UNKNOWN, Build, Conclusion, Observation, Outcome, Phase
from trtexporter.records.sources import Writer
from trtexporter.records.stamps import distance
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.process import Process


class Conclusions:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._records: list[Conclusion] = []
        # A dense log repeats these thousands of times in a block, so only totals become records.
        self._tallies: dict[tuple[str, str, str, str | None], int] = {}
        self._readings: dict[tuple[str, str | None, str | None], float | str] = {}

    def collect(self) -> list[Conclusion]:
        records, self._records = self._records, []
        for (name, detail, tool, model), count in self._tallies.items():
            records.append(Observation(name, count, detail, tool, self._model(model), UNKNOWN))
        for (dotted, model, gpu), value in self._readings.items():
            name, _, detail = dotted.partition(".")
            records.append(Observation(name, float(value), detail, "", self._model(model), gpu or UNKNOWN))
        self._tallies, self._readings = {}, {}
        return records

    def tally(self, name: str, detail: str = "", tool: str = "", model: str | None = None) -> None:
        key = name, detail, tool, model
        self._tallies[key] = self._tallies.get(key, 0) + 1

    def read(self, name: str, value: float | str, model: str | None, gpu_model: str | None) -> None:
        key = name, model, gpu_model
        # The newest must come last, since a metric may leave out the model.
        self._readings.pop(key, None)
        self._readings[key] = value

    def model_state(
        self, tool: str, model: str, version: str, ready: bool, cause: Cause | None, since: float
    ) -> None:
        fields = self._fields(tool, model, cause)
        self._records.append(results.ModelState(**fields, version=version, ready=ready, since=since))

    def model_gone(self, model: str, version: str) -> None:
        self._records.append(results.ModelGone(self.writer.source, model, version))

    def count(self, process: Process, attempt: Attempt, outcome: Outcome) -> None:
        if attempt.kind == "build":
            self._records.append(self.build(process, attempt, outcome))
        elif attempt.kind == "engine_load":
            self._records.append(self._engine_load(attempt, outcome))
        elif attempt.kind == "fallback":
            self.tally("fallbacks", "", attempt.producer.name, attempt.names.get("model"))
        else:
            self._records.append(self._other(process, attempt, outcome))

    def build(self, process: Process, attempt: Attempt, outcome: Outcome) -> Build:
        running, end, device = outcome == "in_progress", attempt.end or attempt.latest, process.device
        seconds, timed_by = _duration(attempt) if outcome in ("succeeded", "failed") else (None, None)
        cause = attempt.cause if outcome == "failed" else None
        reason = (cause.reason_in_build or cause.reason) if cause else "unknown"
        scope: Literal["device", "managed"] = "device" if "device" in attempt.memory else "managed"
        figures = as_fields(attempt.figures)
        phases = _phases(attempt, figures.pop("phases", {}), running)
        return Build(
            **self._fields(attempt.producer.name, self._model(attempt.names.get("model")), None),
            build_id=self._identify(attempt),
            precision=attempt.names.get("precision", UNKNOWN),
            outcome=outcome,
            seconds=seconds,
            timed_by=timed_by,
            reason=reason if outcome == "failed" else None,
            evidence=(cause and cause.evidence) or None,
            started_at=min(attempt.start[0], end[0]) if attempt.start_is_known else end[0] - (seconds or 0),
            ended_at=None if running else end[0],
            phases=phases,
            gpu_memory=tuple(attempt.memory.get(scope, ())),
            gpu_memory_scope=scope if attempt.memory else None,
            trt_version=device.get("trt_version"),
            gpu_model=device.get("gpu_model"),
            gpu_uuid=device.get("gpu_uuid"),
            gpu_capacity_mib=float(device["gpu_capacity_mib"]) if "gpu_capacity_mib" in device else None,
            compute_capability=device.get("compute_capability"),
            **figures,
        )

    def _engine_load(self, attempt: Attempt, outcome: Outcome) -> results.EngineLoad:
        cause = attempt.cause if outcome == "failed" else None
        model = self._model(attempt.key or attempt.names.get("model"))
        return results.EngineLoad(
            **self._fields(attempt.producer.name, model, cause),
            outcome="failed" if cause else "succeeded",
            seconds=attempt.seconds.get("wrapper"),
            ended_at=(attempt.end or attempt.latest)[0],
        )

    def _other(self, process: Process, attempt: Attempt, outcome: Outcome) -> results.Result:
        builds = process.of("build") if attempt.kind == "benchmark" else ()
        named = builds[-1] if builds and builds[-1].last_digest else attempt
        model = attempt.key or self._model(named.names.get("model"))
        fields = self._fields(attempt.producer.name, model, attempt.cause if outcome == "failed" else None)
        fields |= {"outcome": outcome, "ended_at": (attempt.end or attempt.latest)[0]}
        if attempt.kind == "model_load":
            fields["version"] = attempt.version or ""
            return results.ModelLoad(
                **fields, started_at=attempt.start[0] if attempt.start_is_known else None
            )
        figures = as_fields(attempt.figures)
        return results.Benchmark(
            **fields,
            build_id=self._identify(named),
            precision=named.names.get("precision", UNKNOWN) if builds else UNKNOWN,
            # Old versions print 0 for networks with an explicit batch.
            throughput_qps=figures.get("throughput_qps") or None,
            latency_seconds=figures.get("latency_seconds", {}),
            gpu_model=process.device.get("gpu_model"),
        )

    def _fields(self, tool: str, model: str, cause: Cause | None) -> dict[str, Any]:
        fields = {"source": self.writer.source, "labels": self.writer.labels, "tool": tool, "model": model}
        return fields | {"reason": cause.reason, "evidence": cause.evidence} if cause else fields

    def _model(self, logged: str | None) -> str:
        return self.writer.model or logged or UNKNOWN

    def _identify(self, attempt: Attempt) -> str:
        text = f"{self.writer.seed} {attempt.first_digest} {attempt.last_digest}"
        return blake2b(text.encode(), digest_size=6).hexdigest()


def _duration(attempt: Attempt) -> tuple[float | None, Literal["reported", "timestamps"] | None]:
    if reported := attempt.seconds:
        order = ("run", "wrapper", "builder") if attempt.passes > 1 else ("run", "builder", "wrapper")
        return round(reported[min(reported, key=order.index)], 9), "reported"
    seconds = distance(attempt.start[1], attempt.end[1]) if attempt.start_is_known and attempt.end else None
    return (None, None) if seconds is None else (round(seconds, 6), "timestamps")


def _phases(attempt: Attempt, reported: dict[str, float], running: bool) -> tuple[Phase, ...]:
    phases, unused = [], reported.copy()
    for index, (name, (time, stamp)) in enumerate(attempt.phases, 1):
        until = attempt.phases[index][1] if index < len(attempt.phases) else None if running else attempt.end
        if name in reported:
            # The builder's own figure covers every pass.
            seconds = unused.pop(name, None)
        elif seconds := until and distance(stamp, until[1]):
            seconds = round(seconds, 6)
        phases.append(Phase(name, time, seconds))
    return tuple(phases)
