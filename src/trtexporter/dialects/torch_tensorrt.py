"""Torch-TensorRT: the Dynamo, TorchScript and FX front ends."""

import re

from trtexporter.dialects.causes import cause_of, unexplained
from trtexporter.dialects.dialect import ELAPSED, IGNORED, Dialect, Events, Match, Rule, elapsed_seconds
from trtexporter.dialects.names import precision_in
from trtexporter.dialects.tensorrt_trouble import read_error, read_warning
from trtexporter.records import events as ev
from trtexporter.records.events import Authority, Stage

_OWN_LOGGER = "[Tt]orch.[Tt]ensor[Rr][Tt]|TRTorch"
_SCRIPT_LOGGER = "-TensorRT TorchScript Conversion"
_DYNAMO_LOGGER = r"_tensorrt \[TensorRT Conversion"


def _failed(wording: str) -> Rule:
    return Rule(wording, "", lambda m: ev.BuildFailed(wording, cause_of(m.string)), before="[^'\"]$|^$")


def _fell_back(found: Match) -> Events:
    return ev.BuildFailed("fallback", unexplained(found.string), once=True), ev.FellBack("fallback")


def _raised_in_conversion(found: Match) -> Events:
    return ev.BuildFailed("traceback", unexplained(found.string))


def _settings(found: Match) -> Events:
    typed = re.search("use_explicit_typing=True", found.string)
    return ev.Described(precision="strongly_typed" if typed else precision_in(found[1]), lasting=True)


DIALECT = Dialect(
    producer=ev.Producer("torch_tensorrt", raises=True),
    prefix=_OWN_LOGGER,
    how_to_log_info='call logging.getLogger("torch_tensorrt").setLevel(logging.INFO) and '
    "logging.basicConfig(), or compile inside `with torch_tensorrt.logging.info():`",
    rules=(
        Rule("CompilationSettings(enabled_precisions=", r"(\{[^}]*\})", _settings),
        # A cache hit can still follow, and then nothing is built.
        Rule(
            "Converting submodule",
            "",
            ev.BuildProgress(Stage.LAUNCH, "parse", starts=True, tentative=True),
            _OWN_LOGGER,
        ),
        Rule("] - Converting Block", "", ev.BuildProgress(Stage.PARSE, "parse", repeats=True), _OWN_LOGGER),
        Rule(
            "TRT INetwork construction elapsed time: ",
            ELAPSED,
            lambda m: (
                ev.BuildProgress(Stage.NETWORK, starts=True),
                ev.PhaseTimed("parse", elapsed_seconds(m)),
                ev.PhaseBegan("graph_optimization"),
            ),
        ),
        Rule(
            "Not found cached TRT engines. Start building",
            "",
            (ev.BuildProgress(Stage.BUILD, "graph_optimization", starts=True), ev.CacheLookup(hit=False)),
        ),
        Rule("Found the cached engine ", "(?:with hash .* )?that corresponds", ev.CacheLookup(hit=True)),
        Rule(
            "Build TRT engine elapsed time: ",
            ELAPSED,
            lambda m: ev.EngineBuilt("torch_tensorrt", elapsed_seconds(m), Authority.WRAPPER, ends=True),
        ),
        Rule("TRT Engine uses: ", r"(\d{1,15}) bytes", lambda m: ev.EngineSize(int(m[1]))),
        Rule("TRT conversion failed on the subgraph", "", _fell_back, before="[^'\"]$|^$"),
        Rule("_TRTInterpreter.py", r'", line \d+, in run$', _raised_in_conversion),
        Rule("fx2trt.py", r'", line \d+, in run$', _raised_in_conversion),
        Rule(
            "[Error thrown at ", r"\S*core.conversion", lambda m: ev.BuildFailed("thrown", cause_of(m.string))
        ),
        _failed("Halting compilation on build failure"),
        _failed("build_serialized_network returned None"),
        _failed("While interpreting the module got an error"),
        Rule("Unable to deserialize the TensorRT engine", "", lambda m: ev.LoadFailed(unexplained(m.string))),
        Rule(
            "No compatible device was found for instantiating",
            "",
            lambda m: ev.LoadFailed(cause_of(m.string)),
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
