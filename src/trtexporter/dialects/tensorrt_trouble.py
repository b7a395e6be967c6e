"""TensorRT's errors and warnings, under any application's logger."""

import re
from zlib import crc32

from trtexporter.dialects.causes import cause_of, find_cause, unexplained
from trtexporter.dialects.dialect import IGNORED, VERSION, Dialect, Events, Match, Rule, Weighed
from trtexporter.dialects.gives import build, clue, load, named, version_in_use, warning
from trtexporter.dialects.levels import level_in
from trtexporter.dialects.names import model_name
from trtexporter.dialects.tensorrt import CONTEXT_CREATED
from trtexporter.records.events import Event, Stage, Tally, Trouble
from trtexporter.records.reasons import Cause, Weight

WARNING_KINDS: dict[str, tuple[str, ...]] = {
    "int64_weights": ("generated with INT64 weights",),
    "int64_binding": (" has Int64 binding",),
    "clamped_weights": ("weights outside the range of INT32", "weights outside the range of FLOAT"),
    "fp16_weights": (
        "issues when converting weights between types",
        "had the following issues when converted",
    ),
    "fp16_layernorm": ("Detected layernorm nodes in FP16",),
    "insufficient_workspace": ("Some tactics do not have sufficient",),
    "invalid_timing_cache": (
        "Detected invalid timing cache",
        "Timing cache header mismatch",
        "The timing cache will not be used",
    ),
    "missing_int8_scale": ("Missing scale and zero-point for tensor", "Missing dynamic range for tensor"),
    "library_mismatch": ("TensorRT was linked against ",),
    "cross_device_engine": ("engine plan file across different models of devices",),
    "lazy_loading": ("CUDA lazy loading is not enabled",),
    "dla_fallback": ("DLA, falling back to GPU", "s device type to GPU"),
    "slow_precision": ("support requested on hardware without native",),
    "logger_reused": ("The logger passed into createInfer",),
}
# The further lines of a warning that is counted by its first.
_CONTINUATIONS = re.compile(
    "If this is not the desired behavior|Check verbose logs for the list|weights are affected by this issue"
    "|Subnormal FP16 values detected|Values less than smallest positive"
    "|Running layernorm after self-attention|Tactic Device request"
)
# Other warnings are too common in good builds to explain a bad one.
_TELLING_WARNINGS = ("out_of_memory", "insufficient_workspace")

# Where an error comes from: `[file.cpp::f::12]`, `IBuilder::f:` or `file.cpp (12) - Cuda Error in f`.
_PLACE = re.compile(
    r"\[[\w.]{1,64}\.c\w{1,2}::[^\]]{1,200}\]|\w{1,40}(?:::~?\w{1,60})?: (?=Error Code)"
    r"|(?<![\w./\\])[\w./\\]{1,500} \(\d+\) - [\w ]{1,30} Error in \w+"
)
_LOAD = re.compile(
    r"eserializ|readEngine|parsePlan|ArchiveReader|[rR]eadArchive|engine plan file|Serialization"
)
_BUILDER = re.compile(r"(?i)builder|optimizer|computeCosts|calibrat|network\.cpp::\S*validate|tacticOpt")
_BUILDER_WORDS = re.compile(
    "Could not find any implementation|Network validation failed|Network has dynamic or shape inputs"
    "|Network must have at least one output|Calibration failure occurred|Engine generation failed because"
    "|Try increasing the workspace size with"
)
_PARSER_WORDS = re.compile(
    r"ModelImporter\.cpp|While parsing node number|In function (?:import|parse)"
    r"|In node -?\d+ (?:\(|with name)|Failed to parse (?:the )?ONNX model|UffParser: |CaffeParser: "
)
_NETWORK = re.compile(r"ShapeAnalyzer|shapeContext|layers\.cpp|network\.cpp|INetwork|ITensor|I\w+Layer::")
_ENGINE_IN_USE = re.compile(r"[Ee]xecute|enqueue|[Bb]inding|ICudaEngine::|driver shutting down")
# Setters and destructors complain, and the program goes on.
_HARMLESS_PLACE = re.compile(r"~|(?i:builderConfig)")
_DESTROYED_TOO_EARLY = re.compile(r"Destroying an? [\w ]{1,30} before (?:destroying )?")
_ENTRY_POINT = re.compile("buildSerializedNetwork|buildEngineWithConfig|buildCudaEngine|createInferBuilder")
_LAST_WORD_OF_PARSER = re.compile("While parsing node|In node -?\\d|Failed to parse")
_LAST_WORD_ON_LOAD = re.compile(
    "IRuntime::deserializeCudaEngine|Engine deserialization failed|Deserialize the cuda engine failed"
)
_OWN_VERSION = re.compile(f"expecting library version {VERSION}", re.ASCII)
_EXCEPTION = re.compile(r"[a-z](?:Error|Exception): |what\(\): ")

UNRECOGNISED = Tally("unrecognised_errors")
# A timing cache is deserialized like an engine, so the error before this line looked like a failed load.
_UNREADABLE_TIMING_CACHE = load("cancelled", Stage.LAUNCH, opens=False), warning("invalid_timing_cache")


@Weighed
def read_error(found: Match) -> Events:
    """A line that has TensorRT's error wording, or the error tag of its logger."""
    text = found.string[:4096]
    level = level_in(text[: found.end()])
    if level == "verbose":
        return IGNORED
    if level == "warning" or "Skipping tactic" in text or text.startswith("Error message: "):
        return read_warning(found)
    if _DESTROYED_TOO_EARLY.search(text):
        return warning("destroyed_too_early")
    if "register plugin creator" in text or "creator already registered" in text:
        return IGNORED
    place = where[0] if (where := _PLACE.search(text)) else ""
    if "timingcache" in place.lower():
        return _UNREADABLE_TIMING_CACHE
    cause = find_cause(text)
    # An exception repeats an error, so it must not look like the same error from a new attempt.
    is_exception = _EXCEPTION.search(text, 0, where.start() if where else found.start())
    message_id = "" if is_exception else f"error {crc32((place or text[found.start() :][:40]).encode()):x}"
    events = _error_events(place, text, cause or unexplained(text), message_id)
    if version := _OWN_VERSION.search(text):
        events += (version_in_use(version),)
    return events if cause else (*events, UNRECOGNISED)


def _error_events(place: str, text: str, cause: Cause, message_id: str) -> tuple[Event, ...]:
    if _HARMLESS_PLACE.search(place):
        return (Trouble(cause, runtime_error=True),)
    if _PARSER_WORDS.search(text):
        is_last = _LAST_WORD_OF_PARSER.search(text)
        step = build("aborted", Stage.PARSE, message_id, cause, may_repeat=True)
        return (step if is_last else build("erred", Stage.PARSE, cause=cause),)
    if _ENTRY_POINT.search(place) or "Network validation failed" in text:
        return (build("aborted" if message_id else "failed", Stage.OPTIMIZE, message_id, cause),)
    if _BUILDER.search(place) or _BUILDER_WORDS.search(text):
        return (build("erred", cause=cause),)
    if _NETWORK.search(place) or "Parameter check failed at: ../builder/" in text:
        return (Trouble(cause, "build", runtime_error=True),)
    if "xecutionContext" in place or (_ENGINE_IN_USE.search(text) and not _LOAD.search(text)):
        return CONTEXT_CREATED[1], Trouble(cause, runtime_error=True)
    if _LOAD.search(text):
        is_last = _LAST_WORD_ON_LOAD.search(text)
        return (load("failed" if is_last else "aborted", message_id=message_id, cause=cause),)
    return (Trouble(cause, "engine_load" if cause.reason != "unknown" else None, runtime_error=True),)


@Weighed
def read_warning(found: Match) -> Events:
    """A line with the warning tag of TensorRT's logger, and none of the wordings in WARNING_KINDS."""
    text = found.string
    if level_in(text[: found.end()]) == "verbose":
        return IGNORED
    events: list[Event] = []
    if not _CONTINUATIONS.search(text):
        events.append(warning("tactic_skipped" if "Skipping tactic" in text else "other"))
    cause = find_cause(text, Weight.WARNING)
    if cause and (cause.reason in _TELLING_WARNINGS or "CUDA initialization failure" in text):
        events.append(Trouble(cause))
    return tuple(events)


def read_by_level(found: Match) -> Events | None:
    """A line of any level from a logger that carries only TensorRT's messages."""
    level = level_in(found.string[: found.start()])
    return read_error(found) if level in ("error", "warning") else None


def _parse_failed(found: Match) -> Events:
    model = model_name(found[1])
    step = build("failed", Stage.PARSE, "parse", cause_of(found.string), model, may_repeat=True)
    return step, named("last", model=model)


_ERROR_CATEGORY = (
    "Internal Error|API Usage Error|Cuda|Cudnn|CuDNN|Cublas|CuBLAS|Myelin|Cask|Serialization|OutOfMemory"
    "|Miscellaneous|Shape Error|Shape|Assertion|CuTensor|DLA|NVRTC|Graph|Unsupported"
)
_ERROR_WORDINGS = (
    "Could not find any implementation for node",
    "Network validation failed.",
    "Network has dynamic or shape inputs, but no",
    "Network must have at least one output",
    "Calibration failure occurred with no scaling",
    "Try increasing the workspace size with IBuilder",
    "While parsing node number ",
    " In function import",
    " In function parse",
    "Failed to parse the ONNX model",
    "getPluginCreator could not find plugin",
    "The engine plan file is ",
    "Deserialize the cuda engine failed",
    "INVALID_STATE: std::exception",
)
# Without the closing bracket: the search keys on the last bytes, and every line has "] [TRT] ".
_ERROR_TAGS = (
    *("[E] [TRT", "[TRT] [E] ", "[F] [TRT", "[TRT] [F] ", "[TRT][E] ", "[E] Error[", "TRT ERROR: "),
    *("[TensorRT] ERROR", "[TensorRT] INTERNAL ERROR", "ERROR: [TRT]: "),
)
_WARNING_TAGS = (
    "[W] [TRT",
    "[TRT] [W] ",
    "[TRT][W] ",
    "[TensorRT] WARNING",
    "WARNING: [TRT]: ",
    "TRT WARNING: ",
)

DIALECT = Dialect(
    rules=(
        *(
            Rule(phrase, "", _UNREADABLE_TIMING_CACHE)
            if kind == "invalid_timing_cache"
            else Rule(phrase, "", warning(kind), timeless=True)
            for kind, phrases in WARNING_KINDS.items()
            for phrase in phrases
        ),
        Rule("Skipping tactic ", r"\w+ due to", read_warning),
        Rule("Failed to parse ONNX model from file", r":? *(.*?)!?$", _parse_failed),
        Rule("Error Code", rf":? \d\d?: (?:{_ERROR_CATEGORY})(?: \w+)? \(", read_error),
        Rule(" Error in ", r"\w+: -?\d", read_error, before=r"\.c\w{1,2} \(\d+\) - \w+$"),
        Rule("In node ", r"-?\d+ (?:\(\w+\)|with name: .*\(\w+\)): [A-Z_]{9,}", read_error),
        *(Rule(wording, "", read_error) for wording in _ERROR_WORDINGS),
        Rule("CUDA initialization failure with error", "", read_error),
        Rule("Requested amount of GPU memory (", "", read_warning),
        # The parser prints these with no logger.
        Rule("Could not open file ", r".*\.onnx", clue),
        Rule("Unsupported ONNX data type", "", clue),
        Rule("] Assertion failed: ", "", clue, before=r"^\[\d$", wakes=False, early=True),
    ),
    fallbacks=(
        *(Rule(tag, "", read_error) for tag in _ERROR_TAGS),
        *(Rule(tag, "", read_warning) for tag in _WARNING_TAGS),
        Rule("[E] ", "", clue, wakes=False, early=True),
        Rule("Cuda failure", "", clue, wakes=False, early=True),
    ),
)
