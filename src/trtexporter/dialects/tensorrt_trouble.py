"""TensorRT's errors and warnings, under any application's logger."""

import re

from trtexporter.dialects.causes import cause_of, find_cause, unexplained
from trtexporter.dialects.dialect import IGNORED, Dialect, Events, Match, Rule
from trtexporter.dialects.levels import level_in
from trtexporter.dialects.names import model_name
from trtexporter.records import events as ev
from trtexporter.records.events import Weight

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
    "invalid_timing_cache": ("Detected invalid timing cache", "Timing cache header mismatch"),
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
# Setters and destructors complain, and the program goes on.
_HARMLESS_PLACE = re.compile(r"~|(?i:builderConfig)|(?i:timingCache)")
_ENTRY_POINT = re.compile("buildSerializedNetwork|buildEngineWithConfig|buildCudaEngine|createInferBuilder")
_LAST_WORD_ON_BUILD = re.compile("Network validation failed|While parsing node|In node -?\\d|Failed to parse")
_LAST_WORD_ON_LOAD = re.compile(
    "IRuntime::deserializeCudaEngine|Engine deserialization failed|Deserialize the cuda engine failed"
)
_EXCEPTION = re.compile(r"[a-z](?:Error|Exception): |what\(\): ")


def read_error(found: Match) -> Events:
    """A line that has TensorRT's error wording, or the error tag of its logger."""
    text = found.string[:4096]
    level = level_in(text[: found.end()])
    if level == "verbose":
        return IGNORED
    if level == "warning" or "Skipping tactic" in text or text.startswith("Error message: "):
        return read_warning(found)
    if "register plugin creator" in text or "creator already registered" in text:
        return IGNORED
    place = where[0] if (where := _PLACE.search(text)) else ""
    cause = find_cause(text)
    scope = _scope(place, text)
    if scope == "load":
        final = bool(_LAST_WORD_ON_LOAD.search(text))
    else:
        final = scope in ("builder", "parser") and bool(
            _ENTRY_POINT.search(place) or _LAST_WORD_ON_BUILD.search(text)
        )
    # An exception repeats an error, so it must not look like the same error from a new attempt.
    repeats = _EXCEPTION.search(text, 0, where.start() if where else found.start())
    wording = "" if repeats else place or text[found.start() :][:40]
    return ev.Error(cause or unexplained(text), scope, wording, final, known=cause is not None)


def _scope(place: str, text: str) -> ev.Scope:
    if _HARMLESS_PLACE.search(place):
        return "any"
    if _PARSER_WORDS.search(text):
        return "parser"
    if _BUILDER.search(place) or _BUILDER_WORDS.search(text):
        return "builder"
    if _NETWORK.search(place) or "Parameter check failed at: ../builder/" in text:
        return "network"
    if "xecutionContext" in place:
        return "context"
    return "load" if _LOAD.search(text) else "any"


def read_warning(found: Match) -> Events:
    """A line with the warning tag of TensorRT's logger, and none of the wordings in WARNING_KINDS."""
    text = found.string
    if level_in(text[: found.end()]) == "verbose":
        return IGNORED
    events: list[ev.Event] = []
    if not _CONTINUATIONS.search(text):
        events.append(ev.Warned("tactic_skipped" if "Skipping tactic" in text else "other"))
    cause = find_cause(text, Weight.WARNING)
    if cause and (cause.reason in _TELLING_WARNINGS or "CUDA initialization failure" in text):
        events.append(ev.Clue(cause))
    return tuple(events)


def read_by_level(found: Match) -> Events | None:
    """A line of any level from a logger that carries only TensorRT's messages."""
    level = level_in(found.string[: found.start()])
    return read_error(found) if level in ("error", "warning") else None


def read_clue(found: Match) -> Events:
    """An error line that is not TensorRT's, or that means nothing unless a failure follows."""
    return ev.Clue(cause_of(found.string))


def _parse_failed(found: Match) -> Events:
    return ev.BuildFailed("parse", cause_of(found.string), subject=model_name(found[1]), by_parser=True)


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
            Rule(phrase, "", ev.Warned(kind), timeless=True)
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
        Rule("Could not open file ", r".*\.onnx", read_clue),
        Rule("Unsupported ONNX data type", "", read_clue),
        Rule("] Assertion failed: ", "", read_clue, before=r"^\[\d$", wakes=False, early=True),
    ),
    fallbacks=(
        *(Rule(tag, "", read_error) for tag in _ERROR_TAGS),
        *(Rule(tag, "", read_warning) for tag in _WARNING_TAGS),
        Rule("[E] ", "", read_clue, wakes=False, early=True),
        Rule("Cuda failure", "", read_clue, wakes=False, early=True),
    ),
)
