"""ONNX Runtime's TensorRT and TensorRT-RTX execution providers."""

import re

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import IGNORED, Dialect, Events, Match, Rule
from trtexporter.dialects.gives import (
    CACHE_HIT,
    CACHE_MISS,
    build,
    end_line,
    fell_back,
    load,
    load_failed,
    named,
)
from trtexporter.dialects.names import model_name, precision_in
from trtexporter.dialects.tensorrt import BUILDER_CREATED
from trtexporter.dialects.tensorrt_trouble import read_error, read_warning
from trtexporter.records.events import Event, Producer, Stage, Step, Trouble

_SUBGRAPH = re.compile(r"TRTKernel_\w{1,200}?_\d{1,20}_\d+")
_TENSORRT_LOGGER = r"(?:tensorrt|nv)_execution_provider\.h:\d+"


def _build_failed(found: Match) -> Events:
    subgraph = _SUBGRAPH.search(found.string[:4096])
    # An application's repeat of the message has no prefix, so it never looks like a later attempt.
    message_id = "logged" if "[E:onnxruntime" in found.string else "raised"
    key = subgraph and subgraph[0]
    return build("failed", message_id=message_id, cause=cause_of(found.string), key=key, may_repeat=True)


def _retrying(found: Match) -> Events | None:
    return None if "tensorrt" in found[0].lower() else fell_back("retrying")(found)


def _while_partitioning(events: tuple[Event, ...]) -> tuple[Event, ...]:
    """Keep parser errors from failing a build: ONNX Runtime parses only to learn what TensorRT supports."""

    def amended(event: Event) -> Event:
        if isinstance(event, Step) and event.stage == Stage.PARSE and event.cause:
            return Trouble(event.cause)
        return Trouble(event.cause) if isinstance(event, Trouble) and event.fatal_to == "build" else event

    return tuple(amended(event) for event in events if event is not BUILDER_CREATED)


DIALECT = Dialect(
    producer=Producer("onnxruntime"),
    partitions=True,
    amend=_while_partitioning,
    prefix=r":onnxruntime:",
    how_to_log_info="call onnxruntime.set_default_logger_severity(0) and set the provider option "
    "trt_detailed_build_log",
    rules=(
        Rule("[TensorRT EP] Model name is ", r"(\S.*)", lambda m: named("lasting", model=model_name(m[1]))),
        Rule(
            "[TensorRT EP] ",
            r"((?:FP16|BF16|INT8)(?: and INT8)?) mode is enabled",
            lambda m: named("lasting", precision=precision_in(m[1])),
        ),
        Rule(
            "[TensorRT EP] Engine will be built",
            "",
            build("hinted", Stage.LAUNCH, "onnxruntime start"),
        ),
        Rule(
            "TensorRT engine build for ",
            r"\S+ took: (\d{1,12})ms",
            lambda m: end_line("onnxruntime", int(m[1]) / 1000),
        ),
        Rule(
            "[TensorRT EP] Serialized ",
            r"(?:and encrypted )?(?:engine )?\S.*\.engine",
            (end_line("serialized"), CACHE_MISS),
        ),
        Rule(
            "DeSerialized ",
            r".*\.engine",
            (load("succeeded", message_id="cache"), *CACHE_HIT),
            "TensorRT EP",
        ),
        Rule("TensorRT EP could not deserialize engine", "", load_failed),
        Rule("NvTensorRTRTX EP failed to deserialize engine", "", load_failed),
        Rule("Failed to create serialized engine for fused node", "", _build_failed),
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
        Rule("No graph will run on TensorRT exec", "", fell_back("no graph")),
        Rule("Please install TensorRT libraries", "", fell_back("libraries")),
        Rule("Failed to create TensorrtExecutionProvider", "", fell_back("provider")),
        Rule(
            "onnxruntime_providers_tensorrt.", "", fell_back("library"), "Failed to load|LoadLibrary failed"
        ),
        Rule("TensorrtExecutionProvider", "' is not in available", fell_back("unavailable")),
        Rule("NvTensorRTRTXExecutionProvider", "' is not in available", fell_back("unavailable")),
        Rule(" when using [", ".{0,200}(?:Tensorrt|NvTensorRTRTX)ExecutionProvider", IGNORED),
        Rule("Falling back to [", r"[^\]]*\] and retrying", _retrying, wakes=False),
        Rule("[TensorRT EP] ", "", IGNORED),
        Rule("[NvTensorRTRTX EP] ", "", IGNORED),
    ),
    fallbacks=(
        Rule("  ERROR] ", "", read_error, _TENSORRT_LOGGER),
        Rule(" WARNING] ", "", read_warning, _TENSORRT_LOGGER),
    ),
)
