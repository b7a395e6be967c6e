"""TensorRT-LLM, and NIM 1.x, which builds through it."""

import re

from trtexporter.dialects.causes import unexplained
from trtexporter.dialects.dialect import (
    ELAPSED,
    IGNORED,
    NUMBER,
    Dialect,
    Events,
    Match,
    Rule,
    elapsed_seconds,
)
from trtexporter.dialects.names import model_name, precision_in, triton_model
from trtexporter.dialects.tensorrt_trouble import read_clue
from trtexporter.records import events as ev
from trtexporter.records.events import Authority, Stage

_UNITS = {"GiB": 2**30, "MiB": 2**20, "GB": 2**30, "MB": 2**20}
_RANK_SUFFIX = re.compile(r"(?:_tp\d+)?(?:_pp\d+)?_rank\d+$")


def _engine_name(path: str) -> str | None:
    name = _RANK_SUFFIX.sub("", triton_model(path) or model_name(path) or "")
    return None if re.fullmatch(r"|rank\d+|Unnamed Network \d+", name) else name


def _started(found: Match) -> Events:
    start = ev.BuildProgress(Stage.BUILD, "graph_optimization", starts=True)
    return start, ev.Described(_engine_name(found[1]))


def _failed(found: Match) -> Events:
    return ev.BuildFailed("verdict", unexplained(found.string))


def _kv_cache(found: Match) -> Events:
    return ev.KvCache(round(float(found[1]) * _UNITS[found[2]]), int(found[3]))


DIALECT = Dialect(
    producer=ev.Producer(
        "tensorrt_llm", claims_plain_lines=True, has_end_line=True, builds_side_by_side=True, raises=True
    ),
    prefix=r"\[TensorRT-LLM\]|\[TRT-LLM\]",
    how_to_log_info="pass --log_level info, or set TLLM_LOG_LEVEL=INFO; for NIM, set NIM_LOG_LEVEL=INFO",
    rules=(
        Rule("[TensorRT-LLM] TensorRT", "[- ]LLM version", IGNORED),
        Rule(
            "Set dtype to ",
            r"(\w+)",
            lambda m: ev.Described(precision=precision_in(m[1]), lasting=True),
            before=r"\[TRT-LLM\]",
        ),
        Rule("Build TensorRT engine", r" ?(.*)", _started, before=r"\[TRT-LLM\]|\.py:\d+\] $"),
        Rule("Total time of building all ", "", ev.ProgramBoundary()),
        Rule(
            "Total time of building ",
            f".{{1,256}}: {ELAPSED}",
            lambda m: ev.EngineBuilt("tensorrt_llm", elapsed_seconds(m), Authority.WRAPPER, ends=True),
        ),
        Rule(
            "Total time of building rank",
            rf"\d+ engine: {NUMBER} s",
            lambda m: ev.EngineBuilt("nim", float(m[1]), Authority.WRAPPER, ends=True),
        ),
        Rule("Total time of reading and converting", "", IGNORED),
        Rule("Engine size in bytes ", r"(\d{1,15})", lambda m: ev.EngineSize(int(m[1])), wakes=False),
        Rule(
            "Serializing engine to ",
            r"(.*)\.\.\.",
            lambda m: ev.Described(_engine_name(m[1]), afterwards=True),
            before=r"\[TRT-LLM\]",
        ),
        Rule("Engine serialized. Total time", "", ev.EngineSaved()),
        # The same words stand in the source line that a traceback quotes, after a quote mark.
        Rule("Engine building failed, please check", "", _failed, before="[^'\"]$|^$"),
        Rule("Failed to build engine for rank", "", _failed, before="AssertionError: $"),
        Rule("Failed to deserialize cuda engine", "", lambda m: ev.LoadFailed(unexplained(m.string))),
        Rule(
            "] Allocated ",
            rf"{NUMBER} ([GM]i?B) for max tokens in paged KV cache \((\d{{1,15}})\)",
            _kv_cache,
        ),
        Rule(
            "[INFO] Allocate ", r"(\d{1,15}) bytes for k/v cache", lambda m: ev.KvCache(size_bytes=int(m[1]))
        ),
        Rule(
            "[INFO] Using ",
            r"(\d{1,15}) (?:total )?tokens in paged KV cache",
            lambda m: ev.KvCache(tokens=int(m[1])),
        ),
    ),
    fallbacks=(
        Rule("[TensorRT-LLM][ERROR] ", "", read_clue),
        Rule("[TRT-LLM] [E] ", "", read_clue),
        # They tell whose the next lines of TensorRT are.
        Rule("[TRT-LLM] [I] Set ", "", IGNORED),
        Rule("ly build TensorRT engines", "", IGNORED),
    ),
)
