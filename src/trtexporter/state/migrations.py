"""From each earlier format to the next, on plain dictionaries, which later changes of code cannot break."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from zlib import crc32

from trtexporter.decode.programs import program_of

Json = dict[str, Any]

_BUILD = "tool model precision"
_LABELS_IN_FORMAT_1 = {
    _BUILD: "engine_build_seconds trt_build_peak_gpu_mem_mib trt_engine_size_bytes "
    "trt_benchmark_throughput_qps",
    f"{_BUILD} reason": "build_failures_total",
    f"{_BUILD} outcome": "trt_builds_total trt_benchmarks_total",
    f"{_BUILD} outcome reason": "trt_last_build_timestamp_seconds",
    f"{_BUILD} phase": "trt_last_build_phase_seconds",
    f"{_BUILD} trt_version gpu_model gpu_uuid compute_capability": "trt_build_info",
    f"{_BUILD} kind": "trt_engine_memory_bytes",
    f"{_BUILD} mode": "trt_timing_cache_builds_total",
    f"{_BUILD} state": "trt_sparse_layers",
    f"{_BUILD} stage stat": "trt_benchmark_latency_seconds",
    "scope gpu_model": "trt_gpu_mem_mib",
    "scope": "trt_cpu_mem_mib",
    "gpu_model": "trt_gpu_capacity_mib",
    "model": "trt_llm_kv_cache_bytes trt_llm_kv_cache_tokens",
    "tool model": "trt_engine_loads_total trt_engine_load_seconds trt_fallbacks_total",
    "tool model reason": "trt_engine_load_failures_total trt_last_engine_load_failure_timestamp_seconds "
    "trt_runtime_errors_total",
    "tool model result": "trt_engine_cache_lookups_total",
    "tool model kind": "trt_warnings_total",
    "model version": "trt_model_ready",
    "model reason": "trt_model_load_failures_total trt_last_model_load_failure_timestamp_seconds",
    "message": "trt_messages_total",
    "input": "trtexporter_input_bytes_total",
    "reason": "trtexporter_dropped_total",
    "target outcome": "trtexporter_pushes_total",
    "": "trtexporter_unrecognised_errors_total",
}
_WEIGHTS = (
    "unexplained",
    "crash",
    "aftermath",
    "assertion",
    "no_implementation",
    "bare_parse",
    "warning",
    "specific",
    "user",
)
_STAGES = ("launch", "parse", "network", "start", "optimize", "optimize", "assemble", "none")
"""The last is for -1."""
_TACTICS = 5
_START_LINES = {"deepstream": 0, "torch_tensorrt": 2, "polygraphy": 3}
"""The stage from which these tools had printed their start line."""
_TIMERS = (None, "wrapper", "builder", "run")
_TASKS = {
    "build": ["build", "benchmark"],
    "unclear": ["build", "benchmark"],
    "load": ["engine_load", "benchmark"],
    "neither": [],
}
_RENAMED_MESSAGES = {"polygraphy": "polygraphy end"}
_SENDER = re.compile(r"syslog (\S+) (?:\(.*\)|(.*?)(?:\[([^\[\]]+)\])?)", re.DOTALL)
_PROGRAM = re.compile(r"(?P<name>[^/ \[]+)(?:\[(?P<pid>\d+)\]|/(?P<journal_pid>\d+))?$")
"""The end of a writer's name: `program` or `program[7]` from a prefix, and `program/7` from the journal."""


def _from_1(old: Json) -> Json:
    """Format 1 kept timers in Unix time, so they begin again."""
    pipeline = old["pipeline"]
    labels = {
        name: names.split() for names, metrics in _LABELS_IN_FORMAT_1.items() for name in metrics.split()
    }
    series = pipeline["store"]["series"]
    return {
        "clock": 0,
        "counting_since": old.get("counting_since"),
        "metrics": {name: {"labels": labels[name], "series": rows} for name, rows in series.items()},
        "ended_labels": pipeline["store"]["ended"],
        "history": pipeline["history"],
        "sources": [_source(source) for source in pipeline["sources"]],
        "inputs": {
            "files": old.get("files", {}),
            "echo": old.get("echoed"),
            "syslog": old.get("senders", {}),
        },
    }


def _source(old: Json) -> Json:
    origin, reader = old["origin"], old["reader"]
    sender = _SENDER.fullmatch(origin["key"])
    records = reader["records"]["open_lines"].items()
    return {
        "key": origin["key"],
        "sender": sender
        and dict(zip(("listener", "host", "program", "pid"), ("", *sender.groups("")), strict=True)),
        "last_written_at": old["last_written_at"],
        "silent_since": 0,
        "line": reader["lines"],
        "records": {
            descriptor: {"line": each["cutter"], "time": each["time"]} for descriptor, each in records
        },
        "following": reader["following"],
        "streams": {writer: _stream(each, writer, origin) for writer, each in old.get("streams", {}).items()},
        **reader["text"],
    }


def _stream(old: Json, writer: str, origin: Json) -> Json:
    tracker, from_settings = old["tracker"], dict(origin["labels"])
    held, (lines_to_follow, weight) = tracker["held"], old.get("continuation", (0, 0))
    errors = [(tool, _logged(model, origin), reason) for tool, model, reason in held["errors"]]
    program = _PROGRAM.search(writer or origin["key"])
    pid = program and (program["pid"] or program["journal_pid"])
    labels = {name: value for name, value in old["labels"] if name not in from_settings}
    in_a_prefix = program and writer[: program.start()].endswith("/") and not program["journal_pid"]
    if program and in_a_prefix and "host" in labels and (name := program_of(program["name"])):
        # The writer's next process will have this label, and must take over its series of readiness.
        labels["program"] = name
    return {
        "tracker": {
            "processes": [_process(tracker, origin)],
            "unclaimed": {
                "cause": _cause(held["cause"]),
                "latest": held["latest"],
                "first": held["latest"],
                "errors": errors,
            },
            "models": {
                model: standings
                for model, versions in tracker.get("models", {}).items()
                if (standings := {number: each for number, v in versions.items() if (each := _standing(v))})
            },
        },
        "claimant": old.get("claimant", {"name": "tensorrt"})["name"],
        "labels": labels,
        "aliases": [program["name"], pid] if program and pid and "host" in dict(old["labels"]) else [],
        "lines_to_follow": lines_to_follow,
        "topic": "warning" if _WEIGHTS[weight] == "warning" else "error",
        **{field: old[field] for field in ("awake", "digest", "stamp") if field in old},
    }


def _process(tracker: Json, origin: Json) -> Json:
    subject, run = tracker["subject"], tracker.get("run") or {}
    names = _present(model=subject["model"], precision=subject["precision"])
    device = _present(**subject["device"])
    if "capacity_mib" in device:
        device["gpu_capacity_mib"] = str(device.pop("capacity_mib"))
    attempts = [
        _build(each)
        for each in tracker.get("builds", ())
        if not (each.get("settled") and each.get("tentative", True))
    ]
    attempts += [_load(each, origin) for each in tracker.get("loads", ())]
    attempts += _model_loads(tracker.get("models", {}), subject["served_model"])
    latest = max((each["latest"] for each in attempts), key=lambda moment: moment[0], default=(0, None))
    if run.get("inferring") and not run.get("benchmarked"):
        attempts.append(_benchmark(run, names, latest))
    if fallback := tracker.get("fallback"):
        attempts.append(
            _attempt("fallback", "tensorrt", fallback[0], "counted_failure", message_ids=fallback[1])
        )
    has_banner = run and subject["in_run"]
    return {
        "key": "format 1" if has_banner else None,
        "tasks": _TASKS[run["command"]["task"]] if has_banner else None,
        "status": "ended" if subject["run_ended"] else "writing",
        "latest": latest,
        "attempts": attempts,
        "names": names,
        "next_names": {} if subject["taken"] else names,
        "lasting_names": {field: value for field, value in names.items() if subject[f"{field}_lasts"]},
        "device": device,
    }


def _attempt(kind: str, producer: str, latest: Any, state: str, **fields: Any) -> Json:
    patience = 4 if state in ("succeeded", "failed", "revoked") else None
    required = {"kind": kind, "producer": producer, "start": latest, "latest": latest, "first_digest": 0}
    return required | {"state": state, "patience": patience, "is_current": True} | fields


def _build(old: Json) -> Json:
    stage, has_ended = old.get("stage", -1), old.get("ended")
    tool = old["producer"]["name"]
    is_wrapped = old.get("awaits_end") or (old.get("start_seen") and stage >= _START_LINES.get(tool, 9))
    has_returned = "peak_gpu_mib" in old or "allocation" in old.get("wordings", ())
    figures: Json = {
        name: old[name] for name in ("peak_gpu_mib", "engine_bytes", "timing_cache") if name in old
    }
    sets = {
        "engine_memory_bytes": "engine_memory",
        "sparse_layers": "sparse_layers",
        "phases": "phase_seconds",
    }
    figures |= {
        f"{name}.{key}": value for name, field in sets.items() for key, value in old.get(field, {}).items()
    }
    return _attempt(
        "build",
        tool,
        old["latest"],
        _build_state(old),
        names=_present(model=old.get("model"), precision=old.get("precision")),
        cause=_cause(old.get("cause")),
        first_stage="launch" if old.get("start_seen") else "assemble" if stage >= 0 else "none",
        stage="end" if has_ended else "return" if has_returned else _STAGES[stage],
        until="end" if is_wrapped else "return" if stage >= _TACTICS else "none",
        message_ids=_message_ids(old)
        + ["tactics"] * (stage >= _TACTICS)
        + ["tf_trt start"] * (tool == "tf_trt"),
        seconds={_TIMERS[old["authority"]]: old["seconds"]} if "seconds" in old else {},
        figures=figures,
        memory=_present(device=old.get("device_memory"), managed=old.get("managed_memory")),
        key=old.get("subject"),
        **{
            field: old[field]
            for field in ("start", "end", "first_digest", "last_digest", "phases")
            if field in old
        },
    )


def _build_state(old: Json) -> str:
    has_failed = old.get("failed") or old.get("unsaved") or (old.get("doomed") and not old.get("engine"))
    if old.get("settled"):
        return "counted_failure" if has_failed else "counted_success" if old.get("engine") else "given_up"
    if old.get("tentative", True):
        return "suspected"
    if old.get("failed") or old.get("unsaved"):
        return "failed" if old.get("failed") else "revoked"
    if old.get("engine"):
        return "produced" if old.get("awaits_end") and not old.get("ended") else "succeeded"
    # Its timer was running if it has a `due`.
    return (
        "failed"
        if "due" in old
        else "aborted"
        if old.get("returned")
        else "erred"
        if has_failed
        else "running"
    )


def _load(old: Json, origin: Json) -> Json:
    state = "failed" if old.get("failed") else "succeeded" if old.get("done") else "running"
    if old.get("settled"):
        state = "counted_failure" if state == "failed" else "counted_success"
    return _attempt(
        "engine_load",
        old["tool"],
        old["latest"],
        state,
        names=_present(model=_logged(old["model"], origin)),
        cause=_cause(old.get("cause")),
        stage="start",
        message_ids=["size", *_message_ids(old)],
        seconds={"wrapper": old["seconds"]} if "seconds" in old else {},
        **({"patience": 120} if state == "running" else {}),
    )


def _model_loads(models: Json, served_model: str | None) -> Iterator[Json]:
    for model, versions in models.items():
        for number, old in versions.items():
            subject = {"key": model, "version": number or None}
            if "loading_since" in old:
                stages = {"first_stage": "launch", "stage": "start" if model == served_model else "launch"}
                yield _attempt(
                    "model_load", "triton", (old["loading_since"], None), "running", **subject, **stages
                )
            elif "failure" in old:
                told = {"rank": old.get("failed_in"), "message_ids": ["failed"]}
                yield _attempt("model_load", "triton", old["failure"], "counted_failure", **subject, **told)


def _benchmark(run: Json, names: Json, latest: Any) -> Json:
    time, last_digest = run.get("measured") or (latest[0], 0)
    tables = run.get("latency", {}).items()
    figures = {
        f"latency_seconds.{stage}.{name}": each for stage, table in tables for name, each in table.items()
    }
    figures |= _present(heading=f"latency_seconds.{run.get('stage')}", throughput_qps=run.get("qps"))
    return _attempt(
        "benchmark",
        run["tool"],
        (time, run.get("stamp")),
        "succeeded" if "measured" in run else "running",
        names=names,
        first_digest=run["first_digest"],
        last_digest=last_digest,
        figures=figures,
    )


def _standing(old: Json) -> str | None:
    if old.get("ready"):
        return "replacing" if old.get("replacing") else "ready"
    return "failed" if "failure" in old else None


def _message_ids(old: Json) -> list[str]:
    """An error's id was a piece of its line, and is now a checksum of that."""
    wordings = (_RENAMED_MESSAGES.get(each, each) for each in old.get("wordings", ()) if each)
    return [
        each if re.fullmatch("[a-z_ ]+", each) else f"error {crc32(each.encode()):x}" for each in wordings
    ]


def _cause(old: Json | None) -> Json | None:
    return old and old | {"weight": _WEIGHTS[old["weight"]]}


def _logged(model: str, origin: Json) -> str | None:
    """The user's name for the model is a setting."""
    return None if model in (origin["model"], "unknown") else model


def _present(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value}


def _from_2(old: Json) -> Json:
    """Format 2 kept each stream inside its source."""
    streams = [
        stream | {"origin_key": source["key"], "writer": writer}
        for source in old["sources"]
        for writer, stream in source.pop("streams", {}).items()
    ]
    return old | {"streams": streams}


FROM_FORMAT: dict[int, Callable[[Json], Json]] = {1: _from_1, 2: _from_2}
"""Each gives the format after it."""
