"""What one stream's tracking has concluded, as frozen records that wait to be collected."""

from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from trtexporter.records import results
from trtexporter.records.events import Cause, Stage
from trtexporter.records.results import UNKNOWN, Build, Conclusion, Observation, Outcome, Phase
from trtexporter.records.stamps import distance
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.process import Process

_BUILD_FIELDS = frozenset(Build.__struct_fields__)


class Writer(NamedTuple):
    """Who writes the stream. It comes from the settings, so it is never saved."""

    source: str
    labels: dict[str, str]
    model: str | None
    """The user's name for it, which beats any in the log."""
    seed: str
    """Tells this stream's builds from those of every other stream and host."""


class Conclusions:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._records: list[Conclusion] = []
        # A dense log repeats these thousands of times in a block, so only totals become records.
        self._observed: dict[tuple[str, str, str, str | None, str | None], float] = {}

    def collect(self) -> list[Conclusion]:
        records, self._records = self._records, []
        for (name, detail, tool, model, gpu_model), value in self._observed.items():
            records.append(Observation(name, value, detail, tool, self._model(model), gpu_model or UNKNOWN))
        self._observed.clear()
        return records

    def tally(self, name: str, detail: str = "", tool: str = "", model: str | None = None) -> None:
        key = name, detail, tool, model, None
        self._observed[key] = self._observed.get(key, 0) + 1

    def read(self, name: str, value: float, detail: str, model: str | None, gpu_model: str | None) -> None:
        key = name, detail, "", model, gpu_model
        self._observed.pop(key, None)
        self._observed[key] = value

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
        return Build(
            source=self.writer.source,
            labels=self.writer.labels,
            tool=attempt.producer.name,
            model=self._model(attempt.names.get("model")),
            build_id=self._identify(attempt),
            precision=attempt.names.get("precision", UNKNOWN),
            outcome=outcome,
            seconds=seconds,
            timed_by=timed_by,
            reason=reason if outcome == "failed" else None,
            evidence=(cause and cause.evidence) or None,
            started_at=min(attempt.start[0], end[0]) if _start_seen(attempt) else end[0] - (seconds or 0),
            ended_at=None if running else end[0],
            phases=_phases(attempt, running),
            gpu_memory=tuple(attempt.memory.get(scope, ())),
            gpu_memory_scope=scope if attempt.memory else None,
            trt_version=device.get("trt_version"),
            gpu_model=device.get("gpu_model"),
            gpu_uuid=device.get("gpu_uuid"),
            gpu_capacity_mib=float(device["gpu_capacity_mib"]) if "gpu_capacity_mib" in device else None,
            compute_capability=device.get("compute_capability"),
            **_figures(attempt),
        )

    def _other(self, process: Process, attempt: Attempt, outcome: Outcome) -> results.Result:
        build = next((each for each in reversed(process.of("build")) if each.last_digest), None)
        named = build if build and attempt.kind == "benchmark" else attempt
        model = self._model(attempt.key or named.names.get("model"))
        fields = self._fields(attempt.producer.name, model, attempt.cause if outcome == "failed" else None)
        fields |= {"outcome": outcome, "ended_at": (attempt.end or attempt.latest)[0]}
        if attempt.kind == "engine_load":
            return results.EngineLoad(**fields, seconds=attempt.seconds.get("wrapper"))
        if attempt.kind == "model_load":
            fields |= {"model": attempt.key, "version": attempt.version or ""}
            return results.ModelLoad(**fields, started_at=attempt.start[0] if _start_seen(attempt) else None)
        latency: dict[str, dict[str, float]] = {}
        for detail, seconds in attempt.figures.get("latency_seconds", {}).items():
            stage, _, statistic = detail.partition(".")
            if stage and statistic:
                latency.setdefault(stage, {})[statistic] = float(seconds)
        # Old versions print 0 for networks with an explicit batch.
        qps = attempt.figures.get("throughput_qps", {}).get("")
        return results.Benchmark(
            **fields,
            build_id=self._identify(named),
            precision=build.names.get("precision", UNKNOWN) if build else UNKNOWN,
            throughput_qps=float(qps) if qps else None,
            latency_seconds=latency,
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


def _start_seen(attempt: Attempt) -> bool:
    return 0 < attempt.first_stage < Stage.ASSEMBLE


def _duration(attempt: Attempt) -> tuple[float | None, Literal["reported", "timestamps"] | None]:
    if reported := attempt.seconds:
        order = ("run", "wrapper", "builder") if attempt.passes > 1 else ("run", "builder", "wrapper")
        return round(next(reported[timer] for timer in order if timer in reported), 9), "reported"
    seconds = distance(attempt.start[1], attempt.end[1]) if _start_seen(attempt) and attempt.end else None
    return (None, None) if seconds is None else (round(seconds, 6), "timestamps")


def _figures(attempt: Attempt) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, values in attempt.figures.items():
        if name != "phases":
            home = fields if name in _BUILD_FIELDS else fields.setdefault("figures", {})
            home[name] = values[""] if "" in values else values.copy()
    return fields


def _phases(attempt: Attempt, running: bool) -> tuple[Phase, ...]:
    phases, reported = [], dict(attempt.figures.get("phases", ()))
    for index, (name, (time, stamp)) in enumerate(attempt.phases, 1):
        until = attempt.phases[index][1] if index < len(attempt.phases) else None if running else attempt.end
        if name in attempt.figures.get("phases", ()):
            # The builder's own figure covers every pass.
            seconds = float(reported.pop(name)) if name in reported else None
        elif seconds := until and distance(stamp, until[1]):
            seconds = round(seconds, 6)
        phases.append(Phase(name, time, seconds))
    return tuple(phases)
