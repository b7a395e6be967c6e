"""What TensorRT itself says of builds, loads and memory, under any application's logger."""

from trtexporter.dialects.causes import unexplained
from trtexporter.dialects.dialect import MIB, NUMBER, VERSION, Count, Dialect, Events, Match, Rule, excerpt
from trtexporter.dialects.gives import MOVED_ON, build, load, named, phase_took, version_in_use
from trtexporter.dialects.names import model_name
from trtexporter.records.events import Event, Figure, Stage, Step, Trouble
from trtexporter.records.reasons import Cause, Weight

BUILDER_CREATED = build("hinted", Stage.NONE)
CONTEXT_CREATED = build("implied", Stage.USE, opens=False), load("implied", opens=False)

# Every version that has a timing cache also ends each call with its peak memory, after the last pass.
_TACTICS = build("progressed", Stage.OPTIMIZE, "tactics", until=Stage.RETURN, phase="tactic_selection")
_OPTIMIZING = build("progressed", Stage.OPTIMIZE)
_CALIBRATING = build("resumed", Stage.START, phase="calibration")
_RETURNING = build("noted", Stage.RETURN)
_LOADING = load("progressed", Stage.START, "size")
# After a logger's prefix, and not after `Torch-` or `Required: `.
_MESSAGE_BEGINS = r"(?:^|\]:?|\|| - |\d:|(?:INFO|DEBUG)\S*:)\s*$"
_ONLY_A_VERSION = rf":? {VERSION}[\w.]{{0,16}}$"
_NOW = rf": CPU [-+]\d+, GPU [-+]\d+, now: CPU {NUMBER}, GPU {NUMBER} \(Mi?B\)"
_SNAPSHOT = rf": CPU {NUMBER} Mi?B, GPU {NUMBER} Mi?B"
_IMPLIED_BY_MEMORY_LINE: dict[str, tuple[Step, ...]] = {
    "Init builder kernel library": (BUILDER_CREATED,),
    "End constructing builder kernel library": (BUILDER_CREATED,),
    "Builder begin": (build("progressed", Stage.OPTIMIZE, phase="graph_optimization"),),
    "TensorRT-managed allocation in building engine": (build("produced", Stage.RETURN, "allocation"),),
    "TensorRT-managed allocation in engine deserialization": (load("succeeded", message_id="allocation"),),
    "TensorRT-managed allocation in IExecutionContext creation": CONTEXT_CREATED,
    "ExecutionContext creation end": CONTEXT_CREATED,
}


def _memory(found: Match) -> Events:
    what, cpu, gpu = found.groups()
    is_managed = what.startswith("TensorRT-managed")
    return (
        *_IMPLIED_BY_MEMORY_LINE.get(what, ()),
        Figure(None, "gpu_mem_mib.managed" if is_managed else "gpu_mem_mib.device", float(gpu)),
        Figure(None, "cpu_mem_mib.managed" if is_managed else "cpu_mem_mib.process", float(cpu)),
    )


def _count(literal: str, after: str, name: str) -> Rule:
    return Rule(literal, after, Count(name), timeless=True)


def _engine_memory(literal: str, kind: str) -> Rule:
    return _count(literal, r" Memory: (\d{1,15})\b", f"engine_memory_bytes.{kind}")


def _phase(literal: str, phase: str, *implied: Event) -> Rule:
    return Rule(literal, f"{NUMBER} sec", lambda m: (*implied, phase_took(phase, float(m[1]))))


def _sparse_list(literal: str, state: str) -> Rule:
    return Rule(
        literal,
        r"\s*(.*)",
        lambda m: Figure("build", f"sparse_layers.{state}", len(m[1].split(", ")) if m[1] else 0),
    )


def _parsing(found: Match) -> Events:
    # Tools also parse a model only to inspect it.
    return build("hinted", Stage.PARSE, phase="parse"), named(model=model_name(found[1]))


def _loading(found: Match) -> Events:
    # A tool loads the engine that it has just built, and may state its size nowhere else.
    size = int(float(found[1]) * MIB)
    return (_LOADING, Figure("build", "engine_bytes", size, keep="first")) if size else _LOADING


def _deserialized(found: Match) -> Events:
    return load("succeeded", message_id="timed", seconds=float(found[1]) / 1e6)


def _sample_failed(found: Match) -> Events:
    return build("failed", cause=unexplained(found.string), opens=False), MOVED_ON


def _no_builder(found: Match) -> Events:
    return build("raised", cause=Cause("cuda_error", Weight.AFTERMATH, excerpt(found.string)), opens=False)


DIALECT = Dialect(
    how_to_log_info="create the logger with trt.Logger(trt.Logger.INFO), or pass kINFO on in your ILogger",
    rules=(
        Rule("[MemUsageChange] ", r"([^:]{1,80})" + _NOW, _memory),
        Rule("[MemUsageSnapshot] ", r"([^:]{1,80})" + _SNAPSHOT, _memory),
        Rule("Input filename: ", r"\s*(\S.*)", _parsing, wakes=False),
        Rule("Input filename: ", r"\s*(\S.*\.onnx)(?:\?|$)", _parsing),
        # TensorRT does not log its version, so trtexec and many applications do, before they use it.
        Rule("TensorRT version", _ONLY_A_VERSION, version_in_use, _MESSAGE_BEGINS, wakes=False, early=True),
        # A builder at work
        Rule("Applying generic optimizations to the graph", "", _OPTIMIZING),
        Rule("- Layers Running on GPU -", "", _OPTIMIZING),
        _phase("Graph optimization time: ", "graph_optimization", _OPTIMIZING),
        _phase("Graph construction and optimization completed in ", "graph_optimization", _OPTIMIZING),
        Rule("Local timing cache in use", "", (_TACTICS, Figure("build", "timing_cache", "local"))),
        Rule("Global timing cache in use", "", (_TACTICS, Figure("build", "timing_cache", "global"))),
        Rule("Timing cache disabled. Turning it on", "", _TACTICS),
        Rule("Starting Calibration", r"(?:\.| with batch size)", _CALIBRATING),
        Rule("Calibrated batch ", r"\d+ in ", _CALIBRATING),
        _phase("Calibration completed in ", "calibration", _CALIBRATING),
        _phase("Formats and tactics selection completed in ", "tactic_selection"),
        Rule(" output network tensors", "", build("progressed", Stage.ASSEMBLE)),
        # What it made
        _engine_memory("Total Host Persistent", "host_persistent"),
        _engine_memory("Total Device Persistent", "device_persistent"),
        _engine_memory("Total Scratch", "scratch"),
        _engine_memory("Max Scratch", "scratch"),
        _engine_memory("Total Activation", "activation"),
        _engine_memory("Total Weights", "weights"),
        _sparse_list("(Sparsity) Layers eligible for sparse math:", "eligible"),
        _sparse_list("(Sparsity) TRT inference plan picked sparse implementation for layers:", "chosen"),
        _count("(Sparsity) Found ", r"(\d{1,9}) layer", "sparse_layers.eligible"),
        _count("(Sparsity) Chose ", r"(\d{1,9}) layer", "sparse_layers.chosen"),
        Rule(
            "Peak memory usage of TRT CPU",
            rf"/GPU memory allocators: CPU \d+ Mi?B, GPU {NUMBER} Mi?B",
            lambda m: (_RETURNING, Figure("build", "peak_gpu_mib", float(m[1]), keep="max")),
        ),
        Rule(
            "Engine generation completed in ",
            f"{NUMBER} sec",
            lambda m: build("produced", message_id="generation", seconds=float(m[1]), timer="builder"),
        ),
        Rule("Current optimization profile is: ", r"\d", CONTEXT_CREATED),
        # Loads
        Rule("Loaded engine size: ", f"{NUMBER} Mi?B", _loading),
        Rule("Deserialization required ", f"{NUMBER} microsec", _deserialized),
        Rule("Deserialize required ", f"{NUMBER} microsec", _deserialized),
        # The banners of NVIDIA's samples, which many applications copy
        Rule("FAILED TensorRT.", "", _sample_failed, before="&&&& $"),
        Rule("RUNNING TensorRT.", "", MOVED_ON, before="&&&& $"),
        Rule("PASSED TensorRT.", "", MOVED_ON, before="&&&& $"),
        # Python dies here when CUDA does not start, which old versions log only as a warning.
        Rule("trt.Builder(", "", Trouble(unexplained(""), fatal_to="build"), wakes=False),
        Rule("factory function returned nullptr", "", _no_builder, wakes=False),
    ),
)
