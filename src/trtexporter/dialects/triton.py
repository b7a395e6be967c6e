"""Triton Inference Server, in both log formats, with or without quoted messages."""

import re

from trtexporter.dialects.causes import cause_of, unexplained
from trtexporter.dialects.dialect import Dialect, Events, Match, Rule
from trtexporter.dialects.gives import load, model_load, named
from trtexporter.dialects.tensorrt_trouble import read_by_level
from trtexporter.records.events import Lifetime, Producer, Readiness, Stage

_LOGGED = r'\.cc:\d+\] "?$'
_NAME = r"([^\s'\"|]{1,128})"
_NAME_AND_VERSION = rf"{_NAME}:(\d{{1,18}})\b"
_QUOTED_NAME = rf"'{_NAME}'(?: version (\d{{1,18}}))?"
_PROCESS = re.compile(r"(?<!\d)(\d{1,10}) \w{1,64}\.cc:\d+\]")
_TENSORRT_BACKEND = r" (?:tensorrt|libtensorrtllm)\.cc:\d+\]"
_INSTANCE_SUFFIX = re.compile(r"_\d+$")
_ROW = re.compile(rf"\| {_NAME} +\| (\d{{1,18}}|-) +\| $")
_ENGINE_DID_NOT_LOAD = re.compile(
    "unable to create TensorRT engine|unable to load plan file|Failed to deserialize cuda engine"
)


def _rank(found: Match) -> str | None:
    process = _PROCESS.search(found.string, 0, found.start())
    return process[1] if process else None


def _loading(found: Match) -> Events:
    return model_load("progressed", Stage.LAUNCH, key=found[1], version=found[2], rank=_rank(found))


def _initializing(found: Match) -> Events:
    """Where the log began after `loading:`, this is the first to name the model."""
    return model_load("hinted", key=found[1]), model_load("noted", Stage.START, key=found[1])


def _initializing_instance(found: Match) -> Events:
    """An instance is named after its model, with one or two numbers."""
    shorter = _INSTANCE_SUFFIX.sub("", found[1])
    names = dict.fromkeys((found[1], shorter, _INSTANCE_SUFFIX.sub("", shorter)))
    return tuple(model_load("noted", Stage.START, key=name, opens=False) for name in names)


def _loaded(found: Match) -> Events:
    return model_load("succeeded", key=found[1], version=found[2])


def _failed(found: Match) -> Events:
    model, version, cause = found[1], found[2] if found.re.groups > 1 else None, cause_of(found.string)
    failed = model_load("failed", Stage.NONE, "failed", cause, model, version, _rank(found), may_repeat=True)
    # An ensemble's message, which has no version, quotes its dependency's.
    if version and _ENGINE_DID_NOT_LOAD.search(found.string):
        return load("failed", cause=cause, key=model), failed
    return failed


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
        return Readiness(model, version, "unavailable", cause_of(found.string))

    return Rule(f"| {word}", r" +\|" if word == "READY" else "(?:: .*| )", read)


DIALECT = Dialect(
    producer=Producer("triton", claims_plain_lines=True),
    prefix=r" logging\.cc:\d+\]",
    quotes=r"\| +\||UNAVAILABLE|unable to create TensorRT|Failed to (?:create instance|initialize Python)",
    how_to_log_info="INFO is on unless tritonserver runs with --log-info=false",
    rules=(
        Rule("Pinned memory pool is created", "", Lifetime("started"), _LOGGED),
        Rule("Unable to allocate pinned system memory", "", Lifetime("started"), _LOGGED),
        Rule("error: creating server", "", Lifetime("stopping"), wakes=False),
        Rule("Waiting for in-flight requests to complete", "", Lifetime("stopping"), _LOGGED),
        Rule(
            "Collecting metrics for GPU 0: ",
            r'([^"]{1,128})',
            lambda m: named("device", gpu_model=m[1]),
            _LOGGED,
        ),
        Rule("loading: ", _NAME_AND_VERSION, _loading, r'\.cc:\d+\] "?(?:re-)?$'),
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
