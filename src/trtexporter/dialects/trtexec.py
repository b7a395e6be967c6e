"""trtexec, TensorRT's command-line builder and benchmark."""

import re
from collections.abc import Callable
from zlib import crc32

from msgspec import structs

from trtexporter.dialects.causes import cause_of, unexplained
from trtexporter.dialects.dialect import IGNORED, MIB, NUMBER, Dialect, Events, Match, Rule, excerpt
from trtexporter.dialects.gives import (
    benchmark,
    build,
    end_line,
    load,
    load_failed,
    named,
    not_saved,
    phase_took,
    start_line,
    verdict,
    warning,
)
from trtexporter.dialects.names import model_name, precision_in, precision_of, triton_model
from trtexporter.dialects.process import JOB_DIED, crash
from trtexporter.records.events import Event, Figure, Kind, Lifetime, Producer, Stage, Step, Trouble
from trtexporter.records.reasons import Cause, Weight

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
_BUILDS: tuple[Kind, ...] = ("build", "benchmark")
_LOADS: tuple[Kind, ...] = ("engine_load", "benchmark")
# The tuner runs a child, with banners of its own, for each build.
_BUILDS_NOTHING = re.compile("h$|help|version$|dryRun|getPlanVersionOnly|tuneBuildRoute|continue$")
_INFERRING = (
    build("used", Stage.USE, opens=False),
    load("implied", opens=False),
    benchmark("progressed"),
)


def flags_in(command_line: str) -> dict[str, str]:
    return {name: value.strip("\"' ") for name, value in _FLAG.findall(command_line[:8192])}


def _run(banner: Match) -> tuple[Lifetime, tuple[Event, ...]]:
    """What the command line asks for, and the version of TensorRT."""
    version, command_line = banner.groups("")
    flags = flags_in(command_line)
    run = Lifetime("identified", f"{crc32(command_line.encode()):x}")
    device = (named("device", trt_version=_dotted(version)),) if version else ()
    if "loadEngine" in flags and "getPlanVersionOnly" not in flags:
        return structs.replace(
            run, tasks=_LOADS, names=named(model=model_name(flags["loadEngine"])).names
        ), device
    if any(map(_BUILDS_NOTHING.match, flags)) or len(command_line.split()) == 1:
        return structs.replace(run, tasks=()), ()
    source = next((flags[name] for name in _MODEL_FLAGS if flags.get(name)), None)
    engine = flags.get("saveEngine", "")
    names = [triton_model(engine), model_name(source or ""), model_name(engine)]
    model = next((name for name in names if name and name != "model"), names[1])
    if not source:
        return structs.replace(run, names=named(model=model).names), device
    if "stronglyTyped" in flags or (len(version) == 6 and version >= "11"):
        precision = "strongly_typed"
    else:
        precision = precision_of(("fp16", "int8") if "best" in flags else flags)
    return structs.replace(run, tasks=_BUILDS, names=named(model=model, precision=precision).names), device


def _running(banner: Match) -> Events:
    run, device = _run(banner)
    if run.tasks is None:
        # The command line is missing, or names no model.
        opening = structs.replace(start_line(Stage.LAUNCH), signal="hinted")
        return structs.replace(run, change="started", tasks=_BUILDS), *device, opening
    started = structs.replace(run, change="started"), *device
    return (*started, start_line(Stage.LAUNCH)) if run.tasks == _BUILDS else started


def _passed(banner: Match) -> Events:
    run, device = _run(banner)
    done = {_BUILDS: (end_line(""),), _LOADS: (load("succeeded"),)}.get(run.tasks or (), ())
    return run, *device, *done, *_INFERRING[:2], benchmark("succeeded", opens=False), Lifetime("ended")


def _failed(banner: Match) -> Events:
    run, device = _run(banner)
    return run, *device, Step(None, "failed", cause=unexplained(banner.string)), Lifetime("ended")


def _job_died(found: Match) -> Events:
    """A shell quotes the job's command, which tells which of several runs it was."""
    source = re.search(r"--(?:onnx|loadEngine)=(\S{1,1024})", found.string[:8192])
    return structs.replace(crash(found.string), names=named(model=source and model_name(source[1])).names)


def _dotted(version: str) -> str:
    """8601 is 8.6.1, and 100300 is 10.3.0."""
    parts = (version[:-4], version[-4:-2], version[-2:]) if len(version) > 4 else (*version[:2], version[2:])
    return ".".join(str(int(part)) for part in parts)


def _latency(stage: str) -> Rule:
    def read(found: Match) -> Events:
        figures = ((name if name[0] == "m" else "p99", ms) for name, ms in _STATISTIC.findall(found.string))
        table = f"latency_seconds.{_STAGES[stage]}"
        return tuple(Figure("benchmark", f"{table}.{name}", float(ms) / 1000) for name, ms in figures)

    return Rule(f"[I] {stage}: min = ", "", read, timeless=True)


def _latency_of_version_7(word: str, statistic: str, suffix: str = "") -> Rule:
    def read(found: Match) -> Events:
        return Figure("benchmark", statistic, float(found[1]) / 1000, keep="under_heading")

    return Rule(f"[I] {word}: ", f"{NUMBER} ms{suffix}", read, wakes=False)


def _throughput(found: Match) -> Events:
    figure = Figure("benchmark", "throughput_qps", float(found[1]))
    return *_INFERRING[:2], benchmark("succeeded", message_id="throughput"), figure


def _error(literal: str, gives: Callable[[Match], Events]) -> Rule:
    return Rule(literal, "", gives, before=_ERROR)


def _no_engine(found: Match) -> Events:
    return Step(None, "failed", Stage.LAUNCH, cause=cause_of(found.string))


def _bad_option(found: Match) -> Events:
    return Step(None, "failed", cause=Cause("bad_arguments", Weight.SPECIFIC, excerpt(found.string)))


def _cuda_failure(found: Match) -> Events:
    """Fail a trtexec run, but open no attempt: other programs print the same, and may go on."""
    return Step(None, "failed", cause=cause_of(found.string), opens=False)


def _inference_failed(found: Match) -> Events:
    return *_INFERRING, Trouble(unexplained(found.string))


def _load_took(found: Match, *, opens: bool = True) -> Events:
    return load("succeeded", message_id="trtexec", seconds=float(found[1]), opens=opens)


def _loads_instead(found: Match) -> Events:
    return Lifetime("identified", tasks=_LOADS, names=named(model=model_name(found[1])).names)


def _device(literal: str, after: str, field: str) -> Rule:
    return Rule(f"[I] {literal}: ", after, lambda m: named("device", **{field: m[1]}))


def _capacity(found: Match) -> Events:
    return named("device", gpu_capacity_mib=found[1]), Figure(None, "gpu_capacity_mib", float(found[1]))


# A run that was not asked for help prints it when it refuses an option, and from 11.1 no closing banner.
_HELP_TEXT = Step(None, "failed", cause=Cause("bad_arguments", Weight.AFTERMATH, None), opens=False)
_PARSED = build("noted", phase="graph_optimization", opens=False)

DIALECT = Dialect(
    producer=Producer("trtexec", claims_plain_lines=True, needs_end_line=True),
    how_to_log_info="it logs INFO to stdout and errors to stderr, so keep both: trtexec … > build.log 2>&1",
    rules=(
        Rule("RUNNING TensorRT.trtexec", _BANNER, _running, before="&&&& $"),
        Rule("PASSED TensorRT.trtexec", _BANNER, _passed, before="&&&& $"),
        Rule("FAILED TensorRT.trtexec", _BANNER, _failed, before="&&&& $"),
        Rule(
            "child killed by signal ", r"\d", lambda m: crash(m.string), before=r"Iteration \[\d+\] failed: $"
        ),
        Rule("trtexec --", "", _job_died, before=JOB_DIED + r"\S*$", wakes=False),
        # The options and the device
        Rule("[I] === Model Options ===", "", IGNORED),
        Rule("[I] Model: ", r"(\S.*)", lambda m: named(model=model_name(m[1])), wakes=False),
        Rule(
            "[I] Precision: ",
            r"(?:FP\d|INT\d|Strongly).*",
            lambda m: named(precision=precision_in(m[0])),
            wakes=False,
        ),
        Rule("[I] Load engine: ", r"(\S.*)", _loads_instead, wakes=False),
        _device("Selected Device", r"(\S.{0,127})", "gpu_model"),
        _device("Selected Device UUID", r"([\w-]{1,64})", "gpu_uuid"),
        _device("Compute Capability", r"(\d{1,2}\.\d)", "compute_capability"),
        Rule("[I] Device Global Memory: ", f"{NUMBER} Mi?B", _capacity),
        Rule("[E] Unknown option: ", "", _bad_option),
        Rule("  --onnx=", "<file> +ONNX model$", _HELP_TEXT, wakes=False),
        Rule("Cannot find device ID ", r"-?\d+!", _no_engine),
        Rule("Cannot find any available devices (GPUs)!", "", _no_engine),
        Rule(
            "Cuda failure",
            r"(?: at \S+)?: ",
            _cuda_failure,
            before=r"(?:^|[\]:\d] )$",
            wakes=False,
            early=True,
        ),
        # The build
        Rule("[I] Start parsing network model", "", start_line(Stage.PARSE, "parse")),
        Rule(
            "[I] Finished parsing network model. Parse time: ",
            NUMBER,
            lambda m: (phase_took("parse", float(m[1])), _PARSED),
        ),
        Rule("[I] Finish parsing network model", "", _PARSED),
        Rule(
            "[I] Engine built in ",
            f"{NUMBER} sec",
            lambda m: build("succeeded", Stage.END, "trtexec", seconds=float(m[1]), timer="run"),
        ),
        Rule(
            "[I] Created engine with size: ",
            f"{NUMBER} MiB",
            lambda m: Figure("build", "engine_bytes", int(float(m[1]) * MIB)) if float(m[1]) else IGNORED,
        ),
        _error("Failed to parse onnx file", verdict()),
        _error("Parsing model failed", verdict()),
        _error("Network And Config setup failed", verdict()),
        _error("Engine could not be created", verdict()),
        _error("Building engine failed", verdict()),
        _error("Builder creation failed", verdict()),
        Rule(
            "Attempting to access an empty engine",
            "",
            lambda m: Step(None, "failed", Stage.LAUNCH, cause=unexplained(m.string)),
        ),
        _error("Failed to create engine from model", _no_engine),
        _error("Engine creation failed", _no_engine),
        _error("Engine set up failed", _no_engine),
        _error("Cannot open engine file", not_saved),
        _error("Saving engine to file failed", not_saved),
        _error("Cannot write to FileStreamWriter", not_saved),
        # The load
        Rule("[I] Engine deserialized in ", f"{NUMBER} sec", _load_took),
        # From 8.4 it means only that the file was read, and comes before the load.
        Rule("[I] Engine loaded in ", f"{NUMBER} sec", lambda m: _load_took(m, opens=False)),
        _error("Error opening engine file", load_failed),
        _error("Error loading engine file", load_failed),
        _error("Engine deserialization failed", load_failed),
        # The benchmark
        Rule("[I] Starting inference", r"(?: threads)?$", _INFERRING, wakes=False),
        Rule("[I] Timing trace has ", r"\d+ queries", _INFERRING),
        Rule("[E] Inference set up failed", "", _inference_failed),
        Rule("[E] Error occurred during inference", "", _inference_failed),
        Rule("[I] Throughput: ", f"{NUMBER} qps", _throughput),
        Rule("[I] throughput: ", f"{NUMBER} qps", _throughput),
        *map(_latency, _STAGES),
        *(
            Rule(
                f"[I] {heading}",
                "$",
                (benchmark("noted"), Figure("benchmark", "heading", f"latency_seconds.{stage}")),
            )
            for heading, stage in _STAGES_OF_VERSION_7.items()
        ),
        _latency_of_version_7("mean", "mean"),
        _latency_of_version_7("median", "median"),
        _latency_of_version_7("percentile", "p99", " at 99%"),
        Rule("[W] * GPU compute time is unstable", "", warning("unstable_timing")),
    ),
)
