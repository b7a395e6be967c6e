"""Triton Inference Server, in both log formats, with or without quoted messages, and inside Dynamo."""

import re

from msgspec import structs

from trtexporter.dialects.causes import cause_of, raised_by, request_id, unexplained
from trtexporter.dialects.dialect import Dialect, Events, Match, Rule
from trtexporter.dialects.gives import load, model_load, named
from trtexporter.dialects.process import crash
from trtexporter.dialects.serving import (
    LISTENING,
    STOPPING,
    could_not_listen,
    crashed,
    first_line,
    flag_refused,
    start,
    start_failed,
)
from trtexporter.dialects.tensorrt_trouble import read_by_level
from trtexporter.records.events import Lifetime, Producer, Readiness, Stage, Trouble
from trtexporter.records.reasons import Cause, Weight

# Dynamo logs the same records under the name of their source file.
_IN_DYNAMO = r"(?:INFO|WARN|ERROR) (?:model_\w+|pinned_\w+|\w*server|metrics|pb_stub): "
_PREFIX = rf'(?:(?:\.cc|model\.py):\d+\] +"?|{_IN_DYNAMO})'
_LOGGED = f"{_PREFIX}$"
_NAME = r"([^\s'\"|]{1,128})"
_NAME_AND_VERSION = rf"{_NAME}:(\d{{1,18}})\b"
_QUOTED_NAME = rf"'{_NAME}'(?: version (\d{{1,18}}))?"
_PROCESS = re.compile(r"(?<!\d)(\d{1,10}) \w{1,64}\.cc:\d+\]")
_TENSORRT_BACKEND = r" (?:tensorrt|libtensorrtllm)(?:\.cc:\d+\]|: )"
_INSTANCE_SUFFIX = re.compile(r"_\d+$")
_MODEL_FILE = re.compile(r"/([^/\s]{1,128})/\d+/model\.py\(")
_ROW = re.compile(rf"\| {_NAME} +\| (\d{{1,18}}|-) +\| $")
_ENGINE_DID_NOT_LOAD = re.compile(
    "unable to create TensorRT engine|unable to load plan file|Failed to deserialize cuda engine"
)
_PYTHON_EXCEPTION = re.compile(r"(?:Internal|message): \w*(?:Error|Exception): |\\nAt:")

_STARTED = Lifetime("started"), first_line("triton")
# A server that has long been ready loads models too, so this shows no start by itself.
_LOADING = start("hinted", Stage.START, phase="models")
_TRITON_SEEN = start("noted")
"""Shows that a Triton writes this stream, and nothing of its start."""


def _cause(text: str) -> Cause:
    """The cause in an error of Triton's. It is `model_code` only if no known phrase says more."""
    cause = raised_by(text)
    if cause.weight > Weight.EXCEPTION:
        return cause
    if not _PYTHON_EXCEPTION.search(text):
        is_refused = ": Invalid argument: " in text
        return structs.replace(cause, reason="bad_arguments") if is_refused else unexplained(text)
    # An engine's bare verdict gives way to whatever the engine said before.
    weight = Weight.ASSERTION if cause.weight else Weight.EXCEPTION
    return structs.replace(cause, reason="model_code", weight=weight)


def _rank(found: Match) -> str | None:
    process = _PROCESS.search(found.string, 0, found.start())
    return process[1] if process else None


def _loading(found: Match) -> Events:
    return _LOADING, model_load("progressed", Stage.LAUNCH, key=found[1], version=found[2], rank=_rank(found))


def _initializing(found: Match) -> Events:
    """Where the log began after `loading:`, this is the first to name the model."""
    return model_load("hinted", key=found[1]), model_load("noted", Stage.START, key=found[1])


def _initializing_instance(found: Match) -> Events:
    """Note the progress of an instance's model, whose name is the instance's without one or two numbers."""
    shorter = _INSTANCE_SUFFIX.sub("", found[1])
    names = dict.fromkeys((found[1], shorter, _INSTANCE_SUFFIX.sub("", shorter)))
    return tuple(model_load("noted", Stage.START, key=name, opens=False) for name in names)


def _loaded(found: Match) -> Events:
    return _TRITON_SEEN, model_load("succeeded", key=found[1], version=found[2])


def _failed(found: Match) -> Events:
    model, version, cause = found[1], found[2] if found.re.groups > 1 else None, _cause(found.string)
    failed = model_load("failed", Stage.NONE, "failed", cause, model, version, _rank(found), may_repeat=True)
    # An ensemble's message, which has no version, quotes its dependency's.
    if version and _ENGINE_DID_NOT_LOAD.search(found.string):
        return _TRITON_SEEN, load("failed", cause=cause, key=model), failed
    if "not found in any model repository" in found.string:
        return _TRITON_SEEN, failed, Readiness(model, None, "absent")
    return _TRITON_SEEN, failed


def _request_failed(found: Match) -> Events:
    """Read a failed request. A traceback's path names the model best: an instance is named for its group."""
    path = _MODEL_FILE.search(found.string[:4096])
    model = path[1] if path else _INSTANCE_SUFFIX.sub("", _INSTANCE_SUFFIX.sub("", found[1]))
    return _TRITON_SEEN, Trouble(_cause(found.string), request=request_id(found.string), model=model)


def _model_logged_error(found: Match) -> Events:
    cause = cause_of(found.string, otherwise="model_code")
    return _TRITON_SEEN, Trouble(cause, request=request_id(found.string))


def _backend_died(found: Match) -> Events:
    return _TRITON_SEEN, Trouble(cause_of(found.string), request="backend")


def _could_not_listen(found: Match) -> Events:
    return structs.replace(could_not_listen(found), opens=True)


def _fatal_signal(found: Match) -> Events:
    return crashed(found), crash(found.string)


def _not_configured(found: Match) -> Events:
    return start("noted", cause=cause_of(found.string))


def _not_launched(found: Match) -> Events:
    return first_line("loader"), start_failed(found)


def _status(word: str) -> Rule:
    def read(found: Match) -> Events | None:
        row = _ROW.search(found.string[: found.start() - len(word)][-400:])
        if row is None:
            return None
        model, version = row[1], row[2] if row[2] != "-" else None
        if found[0].startswith(": unloaded"):
            return Readiness(model, version, "unloaded")
        if word == "READY":
            return Readiness(model, version, "ready")
        return _TRITON_SEEN, Readiness(model, version, "unavailable", _cause(found.string))

    return Rule(f"| {word}", r" +\|" if word == "READY" else "(?:: .*| )", read)


DIALECT = Dialect(
    producer=Producer("triton", claims_plain_lines=True, hosts_models=True),
    prefix=r" logging\.cc:\d+\]|(?:INFO|WARN|ERROR) logging: ",
    quotes=r"\| +\||UNAVAILABLE|unable to create TensorRT|Failed to (?:create instance|initialize Python)",
    how_to_log_info="INFO is on unless tritonserver runs with --log-info=false",
    rules=(
        Rule("Pinned memory pool is created", "", _STARTED, _LOGGED),
        Rule("Unable to allocate pinned system memory", "", _STARTED, _LOGGED),
        Rule("failed to allocate pinned system memory", "", _STARTED, r"pinned_memory_manager\.cc:\d+\] $"),
        Rule("Pinned memory pool disabled", "", _STARTED, _LOGGED),
        # The table of its options ends the start of a Triton that is embedded, and never listens.
        Rule("| server_id ", r" *\| \S", start("produced", Stage.RETURN)),
        # This fails no start: a Triton that serves on beside a broken model has started successfully.
        Rule("Internal: failed to load all models", "", start("produced", Stage.END), _LOGGED),
        Rule(
            "Service at ",
            r"\S",
            LISTENING,
            rf"{_PREFIX}Started (?:HTTP|GRPCInference|Sagemaker HTTP|Vertex AI HTTP|Metrics )$",
        ),
        Rule("failed to start ", r"[\w ]{1,20} service: ", _could_not_listen, _LOGGED),
        Rule("error: creating server: ", r"[A-Z][\w ]{1,20} - ", lambda m: (start_failed(m), STOPPING)),
        # Before 2021, it did not name the model whose configuration it could not read.
        Rule("failed to open text file for read", "", _not_configured, _LOGGED),
        Rule("No server context available. Exiting", "", start_failed, _LOGGED),
        Rule(
            "tritonserver: ",
            "unrecognized option|invalid option|option .* requires an",
            flag_refused,
            r"^\S*$",
        ),
        Rule("Bad option: ", r'"--[\w-]+"\.$', flag_refused, "^$"),
        Rule("Invalid option value. Got ", "", flag_refused, "^$"),
        Rule(" option format is ", "'<", flag_refused, r"^--[\w-]+$"),
        Rule("tritonserver: error while loading shared", "", _not_launched),
        Rule("Waiting for in-flight requests to complete", "", STOPPING, _LOGGED),
        Rule("Signal (", r"(?:2|15)\) received", STOPPING, wakes=False),
        Rule("Signal (", r"(?:4|6|7|8|11)\) received\.$", _fatal_signal, "^$"),
        Rule("Exit timeout expired. Exiting immediately", "", Lifetime("vanished"), wakes=False),
        Rule("Non-graceful termination detected", "", Lifetime("vanished"), _LOGGED),
        Rule("Failed to process the request(s) for model ", f"'{_NAME}'", _request_failed, _LOGGED),
        Rule(
            "Traceback (most recent call last)",
            "",
            _model_logged_error,
            r"(?:^|\s)E\d{4} .* model\.py:\d+\] ",
        ),
        Rule("[vllm] Error generating stream", "", _model_logged_error, _LOGGED),
        Rule("[vllm] Engine is not healthy", "", _backend_died, _LOGGED),
        Rule("Stub process is unhealthy and it will be", "", _backend_died, _LOGGED),
        Rule(
            "Collecting metrics for GPU 0: ",
            r'([^"]{1,128})',
            lambda m: named("device", gpu_model=m[1]),
            _LOGGED,
        ),
        Rule("loading: ", _NAME_AND_VERSION, _loading, f"{_PREFIX}(?:re-)?$"),
        Rule("unloading: ", _NAME_AND_VERSION, lambda m: Readiness(m[1], m[2], "unloading"), _LOGGED),
        Rule("TRITONBACKEND_ModelInitialize: ", _NAME, _initializing, _TENSORRT_BACKEND),
        Rule("TRITONBACKEND_ModelInstanceInitialize: ", _NAME, _initializing_instance, _TENSORRT_BACKEND),
        Rule("successfully loaded ", _QUOTED_NAME, _loaded, _LOGGED),
        Rule("successfully unloaded ", _QUOTED_NAME, lambda m: Readiness(m[1], m[2], "unloaded"), _LOGGED),
        Rule("failed to load ", rf"'{_NAME}' version (\d{{1,18}}):", _failed, _LOGGED),
        Rule("failed to load model ", f"'{_NAME}':", _failed, _LOGGED),
        Rule("failed to poll model ", f"'{_NAME}':", _failed, _LOGGED),
        # It follows the line with the cause, so it is news only where the log began between the two.
        Rule(
            "failed to load ",
            f"'{_NAME}'\"?$",
            lambda m: Readiness(m[1], None, "unavailable", unexplained(m.string)),
            _LOGGED,
        ),
        Rule("Poll failed for model directory ", f"'{_NAME}':", _failed, _LOGGED),
        Rule("Invalid argument: ensemble ", f"'?{_NAME}'? (?:depends on|contains models)", _failed, _LOGGED),
        *map(_status, ("READY", "UNAVAILABLE", "Not loaded")),
    ),
    fallbacks=(Rule(" logging.cc:", "", read_by_level, wakes=False),),
)
