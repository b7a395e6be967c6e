"""ONNX Runtime's TensorRT execution provider."""

import re

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import IGNORED, Dialect, Events, Match, Rule
from trtexporter.dialects.names import model_name, precision_in
from trtexporter.dialects.tensorrt_trouble import read_error, read_warning
from trtexporter.records import events as ev
from trtexporter.records.events import Authority, Stage

_SUBGRAPH = re.compile(r"TRTKernel_\w{1,200}?_\d{1,20}_\d+")
_TENSORRT_LOGGER = r"(?:tensorrt|nv)_execution_provider\.h:\d+"


def _build_failed(found: Match) -> Events:
    subgraph = _SUBGRAPH.search(found.string[:4096])
    # An application's repeat of the message has no prefix, so it never looks like a later attempt.
    wording = "logged" if "[E:onnxruntime" in found.string else "raised"
    return ev.BuildFailed(wording, cause_of(found.string), subject=subgraph and subgraph[0])


def _load_failed(found: Match) -> Events:
    return ev.LoadFailed(cause_of(found.string))


def _fell_back(found: Match) -> Events | None:
    return None if "Tensorrt" in found[0] else ev.FellBack("retrying")


DIALECT = Dialect(
    producer=ev.Producer("onnxruntime", probes=True),
    prefix=r":onnxruntime:",
    how_to_log_info="call onnxruntime.set_default_logger_severity(0) and set the provider option "
    "trt_detailed_build_log",
    rules=(
        Rule(
            "[TensorRT EP] Model name is ", r"(\S.*)", lambda m: ev.Described(model_name(m[1]), lasting=True)
        ),
        Rule(
            "[TensorRT EP] ",
            r"((?:FP16|BF16|INT8)(?: and INT8)?) mode is enabled",
            lambda m: ev.Described(precision=precision_in(m[1]), lasting=True),
        ),
        Rule(
            "[TensorRT EP] Engine will be built",
            "",
            ev.BuildProgress(Stage.LAUNCH, starts=True, tentative=True),
        ),
        Rule(
            "TensorRT engine build for ",
            r"\S+ took: (\d{1,12})ms",
            lambda m: ev.EngineBuilt("onnxruntime", int(m[1]) / 1000, Authority.WRAPPER, ends=True),
        ),
        Rule(
            "[TensorRT EP] Serialized ",
            r"(?:and encrypted )?(?:engine )?\S.*\.engine",
            (ev.EngineBuilt("serialized", ends=True), ev.CacheLookup(hit=False)),
        ),
        Rule(
            "DeSerialized ",
            r".*\.engine",
            (ev.EngineLoaded("cache"), ev.CacheLookup(hit=True)),
            "TensorRT EP",
        ),
        Rule("TensorRT EP could not deserialize engine", "", _load_failed),
        # Inference errors, which TensorRT has logged already
        Rule(
            "TensorRT EP ",
            "execution context enqueue failed|failed to call nvinfer1::IExecutionContext",
            IGNORED,
        ),
        Rule("TensorRT EP ", "(?i:could not|failed to) ", _build_failed),
        Rule("TensorRT input", ": .* has no shape specified", _build_failed),
        Rule("Exception during initialization: ", ".*tensorrt_execution_provider", _build_failed),
        Rule("Non-zero status code returned while running TRTKernel", "", _build_failed),
        Rule("No graph will run on TensorRT exec", "", ev.FellBack("no graph")),
        Rule("Please install TensorRT libraries", "", ev.FellBack("libraries")),
        Rule("Failed to create TensorrtExecutionProvider", "", ev.FellBack("provider")),
        Rule(
            "onnxruntime_providers_tensorrt.", "", ev.FellBack("library"), "Failed to load|LoadLibrary failed"
        ),
        Rule("TensorrtExecutionProvider", "' is not in available", ev.FellBack("unavailable")),
        Rule(" when using [", ".{0,200}TensorrtExecutionProvider", IGNORED),
        Rule("Falling back to [", r"[^\]]*\] and retrying", _fell_back, wakes=False),
        Rule("[TensorRT EP] ", "", IGNORED),
    ),
    fallbacks=(
        Rule("  ERROR] ", "", read_error, _TENSORRT_LOGGER),
        Rule(" WARNING] ", "", read_warning, _TENSORRT_LOGGER),
    ),
)
