"""DeepStream's nvinfer element."""

import re

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import Dialect, Events, Match, Rule
from trtexporter.dialects.names import model_name, precision_in
from trtexporter.dialects.tensorrt_trouble import read_clue
from trtexporter.records import events as ev
from trtexporter.records.events import Stage

_ENGINE = r" ?(.*?\.(?:engine|plan|trt)|\S+)"
_PRECISION_IN_NAME = re.compile(r"_(fp32|fp16|int8)\.engine$")
_BUILT = ev.EngineBuilt("deepstream", ends=True)


def _engine(path: str, afterwards: bool = False) -> ev.Described:
    precision = _PRECISION_IN_NAME.search(path)
    return ev.Described(model_name(path), precision and precision_in(precision[1]), afterwards=afterwards)


def _failed(wording: str, once: bool = False) -> Rule:
    return Rule(
        wording, "", lambda m: ev.BuildFailed(wording, cause_of(m.string), once=once), before="ERROR|Error"
    )


def _not_saved(found: Match) -> Events:
    # nvinfer goes on with the engine that it has in memory.
    return _BUILT, _engine(found[1], afterwards=True), ev.Warned("engine_not_saved")


DIALECT = Dialect(
    producer=ev.Producer("deepstream", claims_plain_lines=True),
    prefix=r"gstnvinfer|(?:ERROR|WARNING|INFO): \[TRT\]: ",
    how_to_log_info="set GST_DEBUG=nvinfer:4, and NVDSINFER_LOG_LEVEL=2 for TensorRT's own lines",
    rules=(
        Rule(
            "Deserialize engine failed because file path:",
            _ENGINE,
            lambda m: (_engine(m[1]), ev.CacheLookup(hit=False)),
        ),
        Rule(
            "Deserialize engine failed from file:",
            _ENGINE,
            lambda m: (_engine(m[1]), ev.LoadFailed(cause_of(m.string))),
        ),
        Rule(
            "deserialized trt engine from :",
            _ENGINE,
            lambda m: (_engine(m[1]), ev.EngineLoaded("deepstream")),
        ),
        Rule("Use deserialized engine model", "", ev.CacheLookup(hit=True)),
        Rule("failed to match config params, trying rebuild", "", ev.CacheLookup(hit=False)),
        Rule(
            "Trying to create engine from model files",
            "",
            ev.BuildProgress(Stage.LAUNCH, starts=True),
        ),
        Rule(
            "serialize cuda engine to file:",
            f"{_ENGINE} successfully",
            lambda m: (_BUILT, _engine(m[1], True)),
        ),
        Rule("failed to serialize cude engine to file:", _ENGINE, _not_saved),
        Rule("]: Load new model:", ".* sucessfully", ev.EngineInUse()),
        _failed("build engine file failed", once=True),
        _failed("Build engine failed from config file"),
        _failed("failed to build trt engine"),
        _failed("failed to build network"),
        _failed("Failed to create network using custom network creation"),
    ),
    fallbacks=(
        Rule("nvdsinfer_model_builder.cpp:", "", read_clue, before="^ERROR"),
        Rule("nvdsinfer_func_utils.cpp:", "", read_clue, before="^ERROR"),
        Rule("ERROR: Cannot access ", "", read_clue, wakes=False),
    ),
)
