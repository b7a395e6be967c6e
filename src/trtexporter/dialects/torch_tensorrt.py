"""Torch-TensorRT: the Dynamo, TorchScript and FX front ends."""

import re

from trtexporter.dialects.causes import unexplained
from trtexporter.dialects.dialect import ELAPSED, IGNORED, Dialect, Events, Match, Rule, elapsed_seconds
from trtexporter.dialects.gives import (
    CACHE_HIT,
    CACHE_MISS,
    build,
    end_line,
    fell_back,
    load_failed,
    named,
    phase_took,
    start_line,
    verdict,
)
from trtexporter.dialects.names import precision_in
from trtexporter.dialects.tensorrt_trouble import read_error, read_warning
from trtexporter.records.events import Figure, Producer, Stage

_OWN_LOGGER = "[Tt]orch.[Tt]ensor[Rr][Tt]|TRTorch"
_SCRIPT_LOGGER = "-TensorRT TorchScript Conversion"
_DYNAMO_LOGGER = r"_tensorrt \[TensorRT Conversion"


def _failed(literal: str) -> Rule:
    return Rule(literal, "", verdict(literal, may_repeat=True), before="[^'\"]$|^$")


def _fell_back(found: Match) -> Events:
    failed = build("failed", message_id="fallback", cause=unexplained(found.string))
    return failed, fell_back("fallback")(found)


def _settings(found: Match) -> Events:
    # From 2.15 there is no choice of precisions, and every network is strongly typed.
    precisions = re.search(r"enabled_precisions=(\{[^}]{0,400}\})", found.string[:4096])
    is_typed = not precisions or "use_explicit_typing=True" in found.string
    return named(
        "lasting", precision=precision_in(precisions[1]) if precisions and not is_typed else "strongly_typed"
    )


_RAISED_IN_CONVERSION = verdict("traceback", may_repeat=True, cause=unexplained)

DIALECT = Dialect(
    producer=Producer("torch_tensorrt", raises=True),
    partitions=True,
    prefix=_OWN_LOGGER,
    how_to_log_info='call logging.basicConfig() and logging.getLogger("torch_tensorrt").setLevel("INFO"), '
    "and compile inside `with torch_tensorrt.logging.info():`",
    rules=(
        Rule("CompilationSettings(", r"\w+=.*workspace_size=|enabled_precisions=|workspace_size=", _settings),
        # A cache hit can still follow, and then nothing is built.
        Rule(
            "Converting submodule",
            "",
            build("hinted", Stage.LAUNCH, "submodule", phase="parse"),
            _OWN_LOGGER,
        ),
        Rule("] - Converting Block", "", build("progressed", Stage.PARSE, phase="parse"), _OWN_LOGGER),
        Rule(
            "TRT INetwork construction elapsed time: ",
            ELAPSED,
            lambda m: (
                start_line(Stage.NETWORK),
                phase_took("parse", elapsed_seconds(m)),
                build("noted", phase="graph_optimization"),
            ),
        ),
        Rule(
            "Not found cached TRT engines. Start building",
            "",
            (start_line(Stage.START, "graph_optimization"), CACHE_MISS),
        ),
        Rule("Found the cached engine ", "(?:with hash .* )?that corresponds", CACHE_HIT),
        Rule(
            "Build TRT engine elapsed time: ",
            ELAPSED,
            lambda m: end_line("torch_tensorrt", elapsed_seconds(m)),
        ),
        Rule("TRT Engine uses: ", r"(\d{1,15}) bytes", lambda m: Figure("build", "engine_bytes", int(m[1]))),
        Rule("TRT conversion failed on the subgraph", "", _fell_back, before="[^'\"]$|^$"),
        Rule("_TRTInterpreter.py", r'", line \d+, in run$', _RAISED_IN_CONVERSION),
        Rule("fx2trt.py", r'", line \d+, in run$', _RAISED_IN_CONVERSION),
        Rule("[Error thrown at ", r"\S*core.conversion", verdict("thrown", may_repeat=True)),
        _failed("TensorRT could not build the engine: "),
        _failed("Halting compilation on build failure"),
        _failed("build_serialized_network returned None"),
        _failed("While interpreting the module got an error"),
        Rule("Unable to deserialize the TensorRT engine", "", load_failed),
        Rule(
            "No compatible device was found for instantiating",
            "",
            load_failed,
        ),
        # These only partition the graph.
        Rule("Unsupported operator", "", IGNORED, _OWN_LOGGER),
        Rule("Method requested cannot be compiled", "", IGNORED),
    ),
    fallbacks=(
        # The loggers that carry TensorRT's own messages, in C++ and in Python's usual formats.
        Rule("ERROR: [Torch", _SCRIPT_LOGGER, read_error),
        Rule("ERROR:torch", _DYNAMO_LOGGER, read_error),
        Rule("WARNING: [Torch", _SCRIPT_LOGGER, read_warning),
        Rule("WARNING:torch", _DYNAMO_LOGGER, read_warning),
        Rule("Conversion Context] ERROR", "", read_error),
        Rule("Conversion Context] WARNING", "", read_warning),
        Rule("WARNING: [Torch", r"-TensorRT\] - ", IGNORED),
    ),
)
