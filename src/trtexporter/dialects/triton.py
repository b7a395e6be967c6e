"""Triton Inference Server, in both log formats, with or without quoted messages."""

import re

from trtexporter.dialects.causes import cause_of, unexplained
from trtexporter.dialects.dialect import Dialect, Events, Match, Rule
from trtexporter.dialects.tensorrt_trouble import read_by_level
from trtexporter.records import events as ev

_LOGGED = r'\.cc:\d+\] "?$'
_NAME = r"([^\s'\"|]{1,128})"
_NAME_AND_VERSION = rf"{_NAME}:(\d{{1,18}})\b"
_QUOTED_NAME = rf"'{_NAME}'(?: version (\d{{1,18}}))?"
_PROCESS = re.compile(r"(?<!\d)(\d{1,10}) \w{1,64}\.cc:\d+\]")
_ROW = re.compile(rf"\| {_NAME} +\| (\d{{1,18}}|-) +\| $")
_ENGINE_DID_NOT_LOAD = re.compile(
    "unable to create TensorRT engine|unable to load plan file|Failed to deserialize cuda engine"
)


def _failed(found: Match) -> Events:
    text = found.string
    process = _PROCESS.search(text, 0, found.start())
    version = found[2] if found.re.groups > 1 else None
    return ev.ModelFailed(
        found[1],
        version,
        cause_of(text),
        process[1] if process else None,
        # An ensemble's message quotes its dependency's.
        in_engine=bool(version and _ENGINE_DID_NOT_LOAD.search(text)),
    )


def _status(word: str) -> Rule:
    def read(found: Match) -> Events | None:
        row = _ROW.search(found.string[: found.start() - len(word)][-400:])
        if row is None:
            return None
        model, version = row[1], row[2] if row[2] != "-" else None
        if found[0].startswith(": unloaded"):
            return ev.ModelUnloaded(model, version)
        return ev.ModelStatus(model, version, None if word == "READY" else cause_of(found.string))

    return Rule(f"| {word}", r" +\|" if word == "READY" else "(?:: .*| )", read)


DIALECT = Dialect(
    producer=ev.Producer("triton", claims_plain_lines=True),
    prefix=r" logging\.cc:\d+\]",
    quotes=r"\| +\||UNAVAILABLE|unable to create TensorRT|Failed to (?:create instance|initialize Python)",
    how_to_log_info="INFO is on unless tritonserver runs with --log-info=false",
    rules=(
        Rule("Pinned memory pool is created", "", ev.ServerStarted(), _LOGGED),
        Rule("Unable to allocate pinned system memory", "", ev.ServerStarted(), _LOGGED),
        Rule("error: creating server", "", ev.ServerStopping(), wakes=False),
        Rule("Waiting for in-flight requests to complete", "", ev.ServerStopping(), _LOGGED),
        Rule(
            "Collecting metrics for GPU 0: ", r'([^"]{1,128})', lambda m: ev.Device(gpu_model=m[1]), _LOGGED
        ),
        Rule(
            "loading: ", _NAME_AND_VERSION, lambda m: ev.ModelLoading(m[1], m[2]), r'\.cc:\d+\] "?(?:re-)?$'
        ),
        Rule("unloading: ", _NAME_AND_VERSION, lambda m: ev.ModelUnloading(m[1], m[2]), _LOGGED),
        *(
            Rule(
                literal,
                _NAME,
                lambda m: ev.ModelInitializing(m[1]),
                r" (?:tensorrt|libtensorrtllm)\.cc:\d+\]",
            )
            for literal in ("TRITONBACKEND_ModelInitialize: ", "TRITONBACKEND_ModelInstanceInitialize: ")
        ),
        Rule("successfully loaded ", _QUOTED_NAME, lambda m: ev.ModelLoaded(m[1], m[2]), _LOGGED),
        Rule("successfully unloaded ", _QUOTED_NAME, lambda m: ev.ModelUnloaded(m[1], m[2]), _LOGGED),
        Rule("failed to load ", rf"'{_NAME}' version (\d{{1,18}}):", _failed, _LOGGED),
        Rule("failed to load model ", f"'{_NAME}':", _failed, _LOGGED),
        Rule("failed to poll model ", f"'{_NAME}':", _failed, _LOGGED),
        # It follows the line with the cause, so it is news only where the log began between the two.
        Rule(
            "failed to load ",
            f"'{_NAME}'\"?$",
            lambda m: ev.ModelStatus(m[1], None, unexplained(m.string)),
            _LOGGED,
        ),
        Rule("Poll failed for model directory ", f"'{_NAME}':", _failed, _LOGGED),
        Rule("Invalid argument: ensemble ", f"'?{_NAME}'? (?:depends on|contains models)", _failed, _LOGGED),
        *map(_status, ("READY", "UNAVAILABLE", "Not loaded")),
    ),
    fallbacks=(Rule(" logging.cc:", "", read_by_level, wakes=False),),
)
