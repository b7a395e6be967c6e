"""What TensorRT itself says of builds, loads and memory, under any application's logger."""

from typing import Literal

from trtexporter.dialects.causes import unexplained
from trtexporter.dialects.dialect import MIB, NUMBER, Dialect, Events, Match, Rule, excerpt
from trtexporter.dialects.names import model_name
from trtexporter.records import events as ev
from trtexporter.records.events import Authority, Stage

_TACTICS = ev.BuildProgress(Stage.TACTICS, "tactic_selection")
_OPTIMIZING = ev.BuildProgress(Stage.OPTIMIZE, lags=True)
_NOW = rf": CPU [-+]\d+, GPU [-+]\d+, now: CPU {NUMBER}, GPU {NUMBER} \(Mi?B\)"
_SNAPSHOT = rf": CPU {NUMBER} Mi?B, GPU {NUMBER} Mi?B"
_IMPLIED_BY_MEMORY_LINE: dict[str, ev.Event] = {
    "Init builder kernel library": ev.BuilderCreated(),
    "TensorRT-managed allocation in building engine": ev.EngineBuilt("allocation"),
    "TensorRT-managed allocation in engine deserialization": ev.EngineLoaded("allocation"),
    "TensorRT-managed allocation in IExecutionContext creation": ev.ContextCreated(),
    "End constructing builder kernel library": ev.BuilderCreated(),
    "Builder begin": ev.BuildProgress(Stage.OPTIMIZE, "graph_optimization", repeats=True),
    "ExecutionContext creation end": ev.ContextCreated(),
}


def _memory(found: Match) -> Events:
    what, cpu, gpu = found.groups()
    use = ev.MemoryUse(what.startswith("TensorRT-managed"), float(cpu), float(gpu))
    implied = _IMPLIED_BY_MEMORY_LINE.get(what)
    return (implied, use) if implied else use


def _engine_memory(literal: str, kind: str) -> Rule:
    return Rule(literal, r" Memory: (\d{1,15})\b", lambda m: ev.EngineMemory(kind, int(m[1])), timeless=True)


def _phase(literal: str, phase: str, *implied: ev.Event) -> Rule:
    return Rule(literal, f"{NUMBER} sec", lambda m: (*implied, ev.PhaseTimed(phase, float(m[1]))))


def _sparse_list(literal: str, state: Literal["eligible", "chosen"]) -> Rule:
    return Rule(literal, r"\s*(.*)", lambda m: ev.SparseLayers(state, len(m[1].split(", ")) if m[1] else 0))


def _parsing(found: Match) -> Events:
    # Tools also parse a model only to inspect it.
    return ev.BuildProgress(Stage.PARSE, "parse", repeats=True, tentative=True), ev.Described(
        model_name(found[1])
    )


def _sample_failed(found: Match) -> Events:
    return ev.BuildFailed("banner", unexplained(found.string), needs_build=True), ev.ProgramBoundary()


DIALECT = Dialect(
    how_to_log_info="create the logger with trt.Logger(trt.Logger.INFO), or pass kINFO on in your ILogger",
    rules=(
        Rule("[MemUsageChange] ", r"([^:]{1,80})" + _NOW, _memory),
        Rule("[MemUsageSnapshot] ", r"([^:]{1,80})" + _SNAPSHOT, _memory),
        Rule("Input filename: ", r"\s*(\S.*)", _parsing, wakes=False),
        Rule("Input filename: ", r"\s*(\S.*\.onnx)(?:\?|$)", _parsing),
        # A builder at work
        Rule("Applying generic optimizations to the graph", "", _OPTIMIZING),
        Rule("- Layers Running on GPU -", "", _OPTIMIZING),
        _phase("Graph optimization time: ", "graph_optimization", _OPTIMIZING),
        _phase("Graph construction and optimization completed in ", "graph_optimization", _OPTIMIZING),
        Rule("Local timing cache in use", "", (_TACTICS, ev.TimingCache("local"))),
        Rule("Global timing cache in use", "", (_TACTICS, ev.TimingCache("global"))),
        Rule("Timing cache disabled. Turning it on", "", _TACTICS),
        Rule("Starting Calibration", r"(?:\.| with batch size)", ev.Calibrating()),
        Rule("Calibrated batch ", r"\d+ in ", ev.Calibrating()),
        _phase("Calibration completed in ", "calibration", ev.Calibrating()),
        _phase("Formats and tactics selection completed in ", "tactic_selection"),
        Rule(" output network tensors", "", ev.BuildProgress(Stage.ASSEMBLE, repeats=True)),
        # What it made
        _engine_memory("Total Host Persistent", "host_persistent"),
        _engine_memory("Total Device Persistent", "device_persistent"),
        _engine_memory("Total Scratch", "scratch"),
        _engine_memory("Max Scratch", "scratch"),
        _engine_memory("Total Activation", "activation"),
        _engine_memory("Total Weights", "weights"),
        _sparse_list("(Sparsity) Layers eligible for sparse math:", "eligible"),
        _sparse_list("(Sparsity) TRT inference plan picked sparse implementation for layers:", "chosen"),
        Rule("(Sparsity) Found ", r"(\d{1,9}) layer", lambda m: ev.SparseLayers("eligible", int(m[1]))),
        Rule("(Sparsity) Chose ", r"(\d{1,9}) layer", lambda m: ev.SparseLayers("chosen", int(m[1]))),
        Rule(
            "Peak memory usage of TRT CPU",
            rf"/GPU memory allocators: CPU \d+ Mi?B, GPU {NUMBER} Mi?B",
            lambda m: ev.PeakMemory(float(m[1])),
            timeless=True,
        ),
        Rule(
            "Engine generation completed in ",
            f"{NUMBER} sec",
            lambda m: ev.EngineBuilt("generation", float(m[1]), Authority.TENSORRT),
        ),
        Rule("Current optimization profile is: ", r"\d", ev.ContextCreated()),
        # Loads
        Rule("Loaded engine size: ", f"{NUMBER} Mi?B", lambda m: ev.LoadStarted(int(float(m[1]) * MIB))),
        *(
            Rule(literal, f"{NUMBER} microsec", lambda m: ev.EngineLoaded("timed", float(m[1]) / 1e6))
            for literal in ("Deserialization required ", "Deserialize required ")
        ),
        # The banners of NVIDIA's samples, which many applications copy
        Rule("FAILED TensorRT.", "", _sample_failed, before="&&&& $"),
        Rule("RUNNING TensorRT.", "", ev.ProgramBoundary(), before="&&&& $"),
        Rule("PASSED TensorRT.", "", ev.ProgramBoundary(), before="&&&& $"),
        # Python dies here when CUDA does not start, which old versions log only as a warning.
        Rule("trt.Builder(", "", ev.Clue(unexplained(""), building=True), wakes=False),
        Rule(
            "factory function returned nullptr",
            "",
            lambda m: ev.Raised(ev.Cause("cuda_error", ev.Weight.AFTERMATH, excerpt(m.string))),
            wakes=False,
        ),
    ),
)
