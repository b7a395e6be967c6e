"""What one stream's tracking has concluded, as frozen records that wait to be collected."""

from hashlib import blake2b
from typing import Any, Literal

from msgspec import structs

from trtexporter.records import results
from trtexporter.records.advice import Setting, advice_for
from trtexporter.records.events import Stage
from trtexporter.records.figures import as_fields
from trtexporter.records.reasons import Cause, Weight
from trtexporter.records.results import UNKNOWN, Build, Conclusion, Observation, Outcome, Phase
from trtexporter.records.sources import Writer
from trtexporter.records.stamps import distance
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.causes import RuntimeFault
from trtexporter.tracking.process import Process
from trtexporter.tracking.server import Server

_UNEXPLAINED = Cause("unknown", Weight.UNEXPLAINED, None)
_IS_READY = {"starting": False, "ready": True, "dead": False}


class Conclusions:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._records: list[Conclusion] = []
        # A dense log repeats these thousands of times in a block, so only totals become records.
        self._tallies: dict[tuple[str, str, str, str | None], int] = {}
        self._readings: dict[tuple[str, str | None, str | None], float | str] = {}
        self._errors: dict[tuple[object, ...], results.Error] = {}
        self._servers_shown: list[tuple[str, str, bool]] = []

    def collect(self) -> list[Conclusion]:
        records, self._records = self._records, []
        for (name, detail, tool, model), count in self._tallies.items():
            records.append(Observation(name, count, detail, tool, self.model(model), UNKNOWN))
        for (dotted, model, gpu), value in self._readings.items():
            name, _, detail = dotted.partition(".")
            records.append(Observation(name, float(value), detail, "", self.model(model), gpu or UNKNOWN))
        records += self._errors.values()
        self._tallies, self._readings, self._errors = {}, {}, {}
        return records

    def tally(
        self, name: str, detail: str = "", tool: str = "", model: str | None = None, times: int = 1
    ) -> None:
        key = name, detail, tool, model
        self._tallies[key] = self._tallies.get(key, 0) + times

    def note_reading(self, name: str, value: float | str, model: str | None, gpu_model: str | None) -> None:
        key = name, model, gpu_model
        # The newest must come last, since a metric may leave out the model.
        self._readings.pop(key, None)
        self._readings[key] = value

    def runtime_errors(self, errors: list[RuntimeFault], setting: Setting = "tensorrt") -> None:
        for error in errors:
            self._error("runtime", error, setting)

    def server_states(self, servers: list[Server]) -> None:
        """Record the servers' states, if they have changed."""
        if not (servers or self._servers_shown):
            return
        shown = [(s.tool, self._served(s), _IS_READY[s.status]) for s in servers if s.status in _IS_READY]
        if shown != self._servers_shown:
            self._servers_shown = shown
            states = (results.ServerState(**self._fields(tool, model), ready=up) for tool, model, up in shown)
            self._records.append(results.ServerStates(self.writer.source, tuple(states)))

    def model_state(
        self, tool: str, model: str, version: str, ready: bool, cause: Cause | None, since: float
    ) -> None:
        fields = self._fields(tool, model, cause, "server")
        self._records.append(results.ModelState(**fields, version=version, ready=ready, since=since))

    def model_gone(self, model: str, version: str) -> None:
        self._records.append(results.ModelGone(self.writer.source, model, version))

    def count(self, process: Process, attempt: Attempt, outcome: Outcome) -> None:
        if attempt.kind == "build":
            self._records.append(self.build(process, attempt, outcome))
        elif attempt.kind == "engine_load":
            self._records.append(self._engine_load(process, attempt, outcome))
        elif attempt.kind == "fallback":
            tool, model = attempt.producer.name, attempt.model
            self._error(
                "fallback", RuntimeFault(tool, model, attempt.cause or _UNEXPLAINED, attempt.latest[0])
            )
        elif attempt.kind == "model_load":
            self._records.append(self.model_load(attempt, outcome))
        else:
            self._records.append(self._benchmark(process, attempt, outcome))

    def count_for_server(self, server: Server, outcome: Outcome) -> None:
        attempt = server.attempt
        if attempt.kind == "start":
            self._records.append(self.start(server, outcome))
        else:
            fields = self._fields(server.tool, self._served(server), _cause_of(attempt, outcome), "server")
            self._records.append(results.ServerCrash(**fields, ended_at=attempt.start[0]))

    def start(self, server: Server, outcome: Outcome) -> results.ServerStart:
        attempt, end = server.attempt, (server.attempt.end or server.attempt.latest)[0]
        is_timed = attempt.first_stage == Stage.LAUNCH and outcome != "in_progress"
        return results.ServerStart(
            **self._fields(server.tool, self._served(server), _cause_of(attempt, outcome), "server"),
            start_id=self.identify(attempt),
            outcome=outcome,
            seconds=server.timeline.seconds if is_timed else None,
            phases=server.timeline.phases(),
            started_at=min(attempt.start[0], end),
            ended_at=None if outcome == "in_progress" else end,
        )

    def model_load(self, attempt: Attempt, outcome: Outcome) -> results.ModelLoad:
        model = attempt.key or self.model(attempt.model)
        fields = self._fields(attempt.producer.name, model, _cause_of(attempt, outcome), "server")
        fields["outcome"] = outcome
        return results.ModelLoad(
            **fields,
            version=attempt.version or "",
            seconds=_duration(attempt)[0],
            started_at=attempt.start[0] if attempt.start_is_known else None,
            ended_at=None if outcome == "in_progress" else (attempt.end or attempt.latest)[0],
        )

    def build(self, process: Process, attempt: Attempt, outcome: Outcome) -> Build:
        running, end, device = outcome == "in_progress", attempt.end or attempt.latest, process.device
        seconds, timed_by = _duration(attempt) if outcome in ("succeeded", "failed") else (None, None)
        cause = _error_so_far(attempt) if running else _cause_of(attempt, outcome)
        if cause and cause.reason_in_build:
            cause = structs.replace(cause, reason=cause.reason_in_build)
        scope: Literal["device", "managed"] = "device" if "device" in attempt.memory else "managed"
        figures = as_fields(attempt.figures)
        phases = _phases(attempt, figures.pop("phases", {}), running)
        return Build(
            **self._fields(attempt.producer.name, self.model(attempt.model), cause),
            build_id=self.identify(attempt),
            precision=attempt.precision,
            outcome=outcome,
            seconds=seconds,
            timed_by=timed_by,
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

    def model(self, logged: str | None) -> str:
        return self.writer.model or logged or self.writer.default_model or UNKNOWN

    def identify(self, attempt: Attempt) -> str:
        text = f"{self.writer.seed} {attempt.first_digest} {attempt.last_digest}"
        return blake2b(text.encode(), digest_size=6).hexdigest()

    def _engine_load(self, process: Process, attempt: Attempt, outcome: Outcome) -> results.EngineLoad:
        cause = attempt.cause if outcome == "failed" else None
        model = self.model(attempt.marked.get("model") or attempt.key or attempt.model)
        built = _built_by(process) if cause and process.tasks else None
        return results.EngineLoad(
            **self._fields(attempt.producer.name, model, cause),
            outcome="failed" if cause else "succeeded",
            seconds=attempt.seconds.get("wrapper"),
            ended_at=(attempt.end or attempt.latest)[0],
            build_id=self.identify(built) if built else None,
        )

    def _benchmark(self, process: Process, attempt: Attempt, outcome: Outcome) -> results.Benchmark:
        named = _built_by(process) or attempt
        model = attempt.key or self.model(named.model)
        fields = self._fields(attempt.producer.name, model, _cause_of(attempt, outcome))
        fields |= {"outcome": outcome, "ended_at": (attempt.end or attempt.latest)[0]}
        figures = as_fields(attempt.figures)
        return results.Benchmark(
            **fields,
            build_id=self.identify(named),
            precision=named.precision if process.of("build") else named.marked.get("precision", UNKNOWN),
            # Old versions print 0 for networks with an explicit batch.
            throughput_qps=figures.get("throughput_qps") or None,
            latency_seconds=figures.get("latency_seconds", {}),
            gpu_model=process.device.get("gpu_model"),
        )

    def _error(
        self, kind: Literal["runtime", "fallback"], fault: RuntimeFault, setting: Setting = "tensorrt"
    ) -> None:
        cause = fault.cause
        key = kind, fault.tool, fault.model, cause.reason, results.wording_of(cause.evidence)
        if known := self._errors.pop(key, None):
            self._errors[key] = known.repeated(fault.count, fault.time)
        else:
            fields = self._fields(fault.tool, self.model(fault.model), cause, setting)
            self._errors[key] = results.Error(**fields, kind=kind, count=fault.count, ended_at=fault.time)

    def _fields(
        self, tool: str, model: str, cause: Cause | None = None, setting: Setting = "tensorrt"
    ) -> dict[str, Any]:
        fields = {"source": self.writer.source, "labels": self.writer.labels, "tool": tool, "model": model}
        if cause is None:
            return fields
        advice = advice_for(cause.reason, cause.evidence, setting)
        return fields | {"reason": cause.reason, "evidence": cause.evidence or None, "advice": advice}

    def _served(self, server: Server) -> str:
        return "" if server.producer.hosts_models else self.model(server.model)


def _built_by(process: Process) -> Attempt | None:
    builds = process.of("build")
    return builds[-1] if builds and builds[-1].last_digest else None


def _cause_of(attempt: Attempt, outcome: Outcome) -> Cause | None:
    return (attempt.cause or _UNEXPLAINED) if outcome == "failed" else None


def _error_so_far(attempt: Attempt) -> Cause | None:
    """The error to show for an open build, since a tool may stop after one without another word."""
    cause = attempt.cause
    return cause if cause and cause.weight != Weight.WARNING and attempt.state != "produced" else None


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
