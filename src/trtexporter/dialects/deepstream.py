"""DeepStream's nvinfer element."""

import re
from typing import Literal

from msgspec import structs

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import Dialect, Events, Match, Rule
from trtexporter.dialects.gives import (
    CACHE_HIT,
    CACHE_MISS,
    build,
    clue,
    end_line,
    load,
    named,
    start_line,
    verdict,
    warning,
)
from trtexporter.dialects.names import model_name, precision_in
from trtexporter.records.events import Name, Producer, Stage, Step

_ENGINE = r" ?(.*?\.(?:engine|plan|trt)(?![\w/\\])|\S+)"
_PRECISION_IN_NAME = re.compile(r"_(fp32|fp16|int8)\.engine$")
_ELEMENT = re.compile(r"\[UID (?:= )?(\d{1,9})\]")


def _engine(path: str, reach: Literal["next", "last"] = "next") -> Name:
    precision = _PRECISION_IN_NAME.search(path)
    return named(reach, model=model_name(path), precision=precision and precision_in(precision[1]))


def _of_element(step: Step, found: Match) -> Step:
    """Key the step by its nvinfer element, since each in a pipeline has an engine of its own."""
    element = _ELEMENT.search(found.string[:1024])
    return structs.replace(step, key=element and f"element {element[1]}")


def _failed(literal: str, *, may_repeat: bool = True) -> Rule:
    return Rule(literal, "", verdict(literal, may_repeat=may_repeat), before="ERROR|Error")


def _saved(found: Match) -> Events:
    return end_line("deepstream"), _engine(found[1], "last")


def _not_saved(found: Match) -> Events:
    # nvinfer goes on with the engine that it has in memory.
    return end_line("deepstream"), _engine(found[1], "last"), warning("engine_not_saved")


DIALECT = Dialect(
    producer=Producer("deepstream", claims_plain_lines=True),
    prefix=r"gstnvinfer|(?:ERROR|WARNING|INFO): \[TRT\]: ",
    how_to_log_info="set GST_DEBUG=nvinfer:4, and NVDSINFER_LOG_LEVEL=2 for TensorRT's own lines",
    rules=(
        Rule("Deserialize engine failed because file path:", _ENGINE, lambda m: (_engine(m[1]), CACHE_MISS)),
        Rule(
            "Deserialize engine failed from file:",
            _ENGINE,
            lambda m: (_engine(m[1]), load("failed", cause=cause_of(m.string), key=model_name(m[1]))),
        ),
        Rule(
            "deserialized trt engine from :",
            _ENGINE,
            lambda m: (_engine(m[1]), load("succeeded", message_id="deepstream")),
        ),
        Rule("Use deserialized engine model", "", CACHE_HIT[1]),
        Rule("Failed to read from model engine file", "", CACHE_MISS),
        Rule("failed to match config params, trying rebuild", "", CACHE_MISS),
        Rule(
            "Trying to create engine from model files", "", lambda m: _of_element(start_line(Stage.LAUNCH), m)
        ),
        Rule("serialize cuda engine to file:", f"{_ENGINE} successfully", _saved),
        Rule("Storing the serialized cuda engine to file at", _ENGINE, _saved),
        Rule("failed to serialize cude engine to file:", _ENGINE, _not_saved),
        Rule(
            "]: Load new model:",
            ".* sucessfully",
            lambda m: _of_element(build("used", Stage.USE, opens=False), m),
        ),
        _failed("build engine file failed", may_repeat=False),
        _failed("Build engine failed from config file"),
        _failed("failed to build trt engine"),
        _failed("failed to build network"),
        _failed("Failed to create network using custom network creation"),
    ),
    fallbacks=(
        Rule("nvdsinfer_model_builder.cpp:", "", clue, before="^ERROR"),
        Rule("nvdsinfer_func_utils.cpp:", "", clue, before="^ERROR"),
        Rule("ERROR: Cannot access ", "", clue, wakes=False),
    ),
)
