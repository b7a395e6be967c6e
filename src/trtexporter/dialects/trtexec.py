"""trtexec, TensorRT's command-line builder and benchmark."""

import re
from typing import Literal

from trtexporter.dialects.causes import cause_of, unexplained
from trtexporter.dialects.dialect import IGNORED, MIB, NUMBER, Dialect, Events, Match, Rule, excerpt
from trtexporter.dialects.names import model_name, precision_in, precision_of, triton_model
from trtexporter.records import events as ev
from trtexporter.records.events import Authority, Cause, Stage, Weight

_BANNER = r"(?: \[TensorRT v(\d{4,6})\])?[^#]{0,40}(?:# *(.*))?"
_FLAG = re.compile(r"""(?<!\S)--?(\w+)(?:=("[^"]*"|'[^']*'|.*?(?= -|$)))?""")
_MODEL_FLAGS = ("onnx", "uff", "model", "deploy")
_INFO, _ERROR = r"\[I\] $", r"\[E\] $"
_STATISTIC = re.compile(rf"(mean|median|percentile\(99%\)) = {NUMBER} ms")
_STAGES = {
    "Latency": "total",
    "Enqueue Time": "enqueue",
    "H2D Latency": "h2d",
    "GPU Compute Time": "gpu_compute",
    "D2H Latency": "d2h",
}
_STAGES_OF_VERSION_7 = {"Host Latency": "total", "Enqueue Time": "enqueue", "GPU Compute": "gpu_compute"}


def _command(banner: Match) -> ev.Command:
    version, command_line = banner.groups("")
    flags = {name: value.strip("\"' ") for name, value in _FLAG.findall(command_line[:8192])}
    trt_version = _dotted(version) if version else None
    if "loadEngine" in flags and "getPlanVersionOnly" not in flags:
        return ev.Command("load", model_name(flags["loadEngine"]), None, trt_version)
    if any(re.match("h$|help|version$|dryRun|getPlanVersionOnly", name) for name in flags):
        return ev.Command("neither")
    source = next((flags[name] for name in _MODEL_FLAGS if flags.get(name)), None)
    engine = flags.get("saveEngine", "")
    names = [triton_model(engine), model_name(source or ""), model_name(engine)]
    model = next((name for name in names if name and name != "model"), names[1])
    if "stronglyTyped" in flags or (len(version) == 6 and version >= "11"):
        precision = "strongly_typed"
    else:
        precision = precision_of(("fp16", "int8") if "best" in flags else flags)
    task: Literal["build", "unclear"] = "build" if source else "unclear"
    return ev.Command(task, model, precision if source else None, trt_version)


def _dotted(version: str) -> str:
    """8601 is 8.6.1, and 100300 is 10.3.0."""
    parts = (version[:-4], version[-4:-2], version[-2:]) if len(version) > 4 else (*version[:2], version[2:])
    return ".".join(str(int(part)) for part in parts)


def _latency(stage: str) -> Rule:
    def read(found: Match) -> Events:
        figures = _STATISTIC.findall(found.string)
        return ev.Latency(
            _STAGES[stage], {n if n[0] == "m" else "p99": float(ms) / 1000 for n, ms in figures}
        )

    return Rule(f"[I] {stage}: min = ", "", read)


def _latency_of_version_7(word: str, statistic: str, suffix: str = "") -> Rule:
    after = f"{NUMBER} ms{suffix}"
    return Rule(
        f"[I] {word}: ", after, lambda m: ev.Latency(None, {statistic: float(m[1]) / 1000}), wakes=False
    )


def _error(literal: str, event: type[ev.SetupFailed | ev.SaveFailed | ev.LoadFailed]) -> Rule:
    return Rule(literal, "", lambda m: event(cause_of(m.string)), before=_ERROR)


def _build_failed(literal: str) -> Rule:
    return Rule(literal, "", lambda m: ev.BuildFailed(literal, cause_of(m.string)), before=_ERROR)


def _bad_option(found: Match) -> Events:
    return ev.Clue(Cause("bad_arguments", Weight.SPECIFIC, excerpt(found.string)))


def _no_such_device(found: Match) -> Events:
    return ev.SetupFailed(cause_of(found.string))


def _inference_failed(found: Match) -> Events:
    return ev.InferenceStarted(), ev.Clue(unexplained(found.string))


DIALECT = Dialect(
    producer=ev.Producer("trtexec", claims_plain_lines=True, has_end_line=True),
    how_to_log_info="it logs INFO to stdout and errors to stderr, so keep both: trtexec … > build.log 2>&1",
    rules=(
        Rule("RUNNING TensorRT.trtexec", _BANNER, lambda m: ev.RunStarted(_command(m)), before="&&&& $"),
        Rule("PASSED TensorRT.trtexec", _BANNER, lambda m: ev.RunEnded(_command(m), None), before="&&&& $"),
        Rule(
            "FAILED TensorRT.trtexec",
            _BANNER,
            lambda m: ev.RunEnded(_command(m), unexplained(m.string)),
            before="&&&& $",
        ),
        # The options and the device
        Rule("[I] === Model Options ===", "", IGNORED),
        Rule("[I] Model: ", r"(\S.*)", lambda m: ev.Described(model_name(m[1])), wakes=False),
        Rule(
            "[I] Precision: ",
            r"(?:FP\d|INT\d|Strongly).*",
            lambda m: ev.Described(precision=precision_in(m[0])),
            wakes=False,
        ),
        Rule("[I] Load engine: ", r"(\S.*)", lambda m: ev.RunLoads(model_name(m[1])), wakes=False),
        Rule("[I] Selected Device: ", r"(\S.{0,127})", lambda m: ev.Device(gpu_model=m[1])),
        Rule("[I] Selected Device UUID: ", r"([\w-]{1,64})", lambda m: ev.Device(gpu_uuid=m[1])),
        Rule("[I] Compute Capability: ", r"(\d{1,2}\.\d)", lambda m: ev.Device(compute_capability=m[1])),
        Rule("[I] Device Global Memory: ", f"{NUMBER} Mi?B", lambda m: ev.Device(capacity_mib=float(m[1]))),
        Rule(
            "[I] TensorRT version: ", r"(\d{1,2}\.\d{1,2}\.\d{1,2})", lambda m: ev.Device(m[1]), wakes=False
        ),
        Rule("[E] Unknown option: ", "", _bad_option),
        Rule("Cannot find device ID ", r"-?\d+!", _no_such_device),
        # The build
        Rule("[I] Start parsing network model", "", ev.BuildProgress(Stage.PARSE, "parse", starts=True)),
        Rule(
            "[I] Finished parsing network model. Parse time: ",
            NUMBER,
            lambda m: (ev.PhaseTimed("parse", float(m[1])), ev.PhaseBegan("graph_optimization")),
        ),
        Rule("[I] Finish parsing network model", "", ev.PhaseBegan("graph_optimization")),
        Rule(
            "[I] Engine built in ",
            f"{NUMBER} sec",
            lambda m: ev.EngineBuilt("trtexec", float(m[1]), Authority.WHOLE_RUN, ends=True),
        ),
        Rule(
            "[I] Created engine with size: ", f"{NUMBER} MiB", lambda m: ev.EngineSize(int(float(m[1]) * MIB))
        ),
        *map(
            _build_failed,
            (
                "Failed to parse onnx file",
                "Parsing model failed",
                "Network And Config setup failed",
                "Engine could not be created",
                "Building engine failed",
                "Builder creation failed",
            ),
        ),
        Rule("Attempting to access an empty engine", "", lambda m: ev.SetupFailed(unexplained(m.string))),
        _error("Failed to create engine from model", ev.SetupFailed),
        _error("Engine creation failed", ev.SetupFailed),
        _error("Engine set up failed", ev.SetupFailed),
        _error("Cannot open engine file", ev.SaveFailed),
        _error("Saving engine to file failed", ev.SaveFailed),
        _error("Cannot write to FileStreamWriter", ev.SaveFailed),
        # The load
        Rule(
            "[I] Engine deserialized in ", f"{NUMBER} sec", lambda m: ev.EngineLoaded("trtexec", float(m[1]))
        ),
        Rule(
            "[I] Engine loaded in ",
            f"{NUMBER} sec",
            # From 8.4 it means only that the file was read, and comes before the load.
            lambda m: ev.EngineLoaded("trtexec", float(m[1]), needs_load=True),
        ),
        _error("Error opening engine file", ev.LoadFailed),
        _error("Error loading engine file", ev.LoadFailed),
        _error("Engine deserialization failed", ev.LoadFailed),
        # The benchmark
        Rule("[I] Starting inference", r"(?: threads)?$", ev.InferenceStarted(), wakes=False),
        Rule("[I] Timing trace has ", r"\d+ queries", ev.InferenceStarted()),
        Rule("[E] Inference set up failed", "", _inference_failed),
        Rule("[E] Error occurred during inference", "", _inference_failed),
        Rule("[I] Throughput: ", f"{NUMBER} qps", lambda m: ev.Throughput(float(m[1]))),
        Rule("[I] throughput: ", f"{NUMBER} qps", lambda m: ev.Throughput(float(m[1]))),
        *map(_latency, _STAGES),
        *(Rule(f"[I] {name}", "$", ev.Latency(stage, {})) for name, stage in _STAGES_OF_VERSION_7.items()),
        _latency_of_version_7("mean", "mean"),
        _latency_of_version_7("median", "median"),
        _latency_of_version_7("percentile", "p99", " at 99%"),
        Rule("[W] * GPU compute time is unstable", "", ev.Warned("unstable_timing")),
    ),
)
