"""TensorRT-LLM's builds, up to version 1.2, and those of NIM 1.x, which builds through it."""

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
from trtexporter.dialects.gives import (
    MOVED_ON,
    build,
    clue,
    end_line,
    load_failed,
    named,
    start_line,
    verdict,
)
from trtexporter.dialects.names import model_name, precision_in, triton_model
from trtexporter.records.events import Figure, Producer, Stage

_RANK_SUFFIX = re.compile(r"(?:_tp\d+)?(?:_pp\d+)?_rank\d+$")


def _engine_name(path: str) -> str | None:
    name = _RANK_SUFFIX.sub("", triton_model(path) or model_name(path) or "")
    return None if re.fullmatch(r"|rank\d+|Unnamed Network \d+", name) else name


def _started(found: Match) -> Events:
    return start_line(Stage.START, "graph_optimization"), named(model=_engine_name(found[1]))


def _saving(found: Match) -> Events:
    # An engine of many gigabytes takes minutes to write, and the disk may fill at the very end.
    return build("noted", Stage.SAVE, wait=600, opens=False), named("last", model=_engine_name(found[1]))


_SAVING_NEXT = build("noted", Stage.SAVE, opens=False)
_FAILED = verdict(cause=unexplained)

DIALECT = Dialect(
    producer=Producer(
        "tensorrt_llm", claims_plain_lines=True, needs_end_line=True, builds_side_by_side=True, raises=True
    ),
    prefix=r"\[TensorRT-LLM\]|\[TRT-LLM\]",
    how_to_log_info="pass --log_level info, or set TLLM_LOG_LEVEL=INFO; for NIM, set NIM_LOG_LEVEL=INFO",
    rules=(
        Rule("[TensorRT-LLM] TensorRT", "[- ]LLM version", IGNORED),
        Rule(
            "Set dtype to ",
            r"(\w+)",
            lambda m: named("lasting", precision=precision_in(m[1])),
            before=r"\[TRT-LLM\]",
        ),
        Rule("Build TensorRT engine", r" ?(.*)", _started, before=r"\[TRT-LLM\]|\.py:\d+\] $"),
        Rule("Total time of building all ", "", MOVED_ON),
        Rule(
            "Total time of building ",
            f".{{1,256}}: {ELAPSED}",
            lambda m: (end_line("tensorrt_llm", elapsed_seconds(m)), _SAVING_NEXT),
        ),
        Rule(
            "Total time of building rank",
            rf"\d+ engine: {NUMBER} s",
            lambda m: end_line("nim", float(m[1])),
        ),
        Rule("Total time of reading and converting", "", IGNORED),
        Rule(
            "Engine size in bytes ",
            r"(\d{1,15})",
            lambda m: Figure("build", "engine_bytes", int(m[1])),
            wakes=False,
        ),
        Rule(
            "Serializing engine to ",
            r"(.*)\.\.\.",
            _saving,
            before=r"\[TRT-LLM\]",
        ),
        Rule("Engine serialized. Total time", "", build("used", Stage.USE, "saved", opens=False)),
        # The same words stand in the source line that a traceback quotes, after a quote mark.
        Rule("Engine building failed, please check", "", _FAILED, before="[^'\"]$|^$"),
        Rule("Failed to build engine for rank", "", _FAILED, before="AssertionError: $"),
        Rule("Failed to deserialize cuda engine", "", load_failed),
    ),
    fallbacks=(
        Rule("[TensorRT-LLM][ERROR] ", "", clue),
        Rule("[TRT-LLM] [E] ", "", clue),
        # These only show that the next lines of TensorRT come from TensorRT-LLM.
        Rule("[TRT-LLM] [I] Set ", "", IGNORED),
        Rule("ly build TensorRT engines", "", IGNORED),
    ),
)
