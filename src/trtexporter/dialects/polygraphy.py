"""Polygraphy. Its RUNNING, PASSED and FAILED describe a whole command, and decide no build."""

import re

from trtexporter.dialects.causes import cause_of, unexplained
from trtexporter.dialects.dialect import NUMBER, Dialect, Events, Match, Rule
from trtexporter.dialects.names import model_name, precision_in, precision_of
from trtexporter.records import events as ev
from trtexporter.records.events import Authority, Stage

_CRITICAL = r"\[!\] +$|PolygraphyException: $"


def _command(found: Match) -> Events:
    return ev.ProgramBoundary(), ev.Described(model_name(found[1] or ""), lasting=True)


def _invalid_engine(found: Match) -> Events:
    logged = "[!]" in found.string
    return ev.BuildFailed("logged" if logged else "raised", unexplained(found.string), once=logged)


def _parse_failed(found: Match) -> Events:
    logged = "[!]" in found.string
    return ev.BuildFailed("logged" if logged else "raised", cause_of(found.string), once=logged)


def _switches(found: Match) -> Events:
    return ev.Described(precision=precision_of(re.findall(r"\b(\w+): true", found.string.lower())))


DIALECT = Dialect(
    producer=ev.Producer("polygraphy", claims_plain_lines=True),
    how_to_log_info="pass -v, which lets TensorRT's INFO lines through",
    rules=(
        Rule("RUNNING | Command: ", r"(?:.*? (\S+\.(?:onnx|engine|plan|trt))(?:[ ?]|$))?", _command),
        Rule("PASSED | Runtime: ", "", ev.ProgramBoundary()),
        Rule("FAILED | Runtime: ", "", ev.ProgramBoundary()),
        Rule(
            "Building engine with configuration",
            "",
            ev.BuildProgress(Stage.BUILD, "graph_optimization", starts=True),
        ),
        Rule(
            "Flags  ",
            r" *\| (\[[A-Z\d_, ]*\])",
            lambda m: ev.Described(precision=precision_in(m[1])),
            wakes=False,
        ),
        Rule("| TF32: ", "(?:True|False), FP16", _switches),
        Rule(
            "Finished engine building in ",
            f"{NUMBER} sec",
            lambda m: ev.EngineBuilt("polygraphy", float(m[1]), Authority.WRAPPER, ends=True),
        ),
        Rule(
            "[I] Saving engine to ",
            r"(\S.*)",
            lambda m: ev.Described(model_name(m[1]), afterwards=True),
            wakes=False,
        ),
        Rule("[I] Loading bytes from ", r"(\S.*)", lambda m: ev.Described(model_name(m[1])), wakes=False),
        Rule("Invalid Engine. Please ensure the engine was built", "", _invalid_engine, _CRITICAL),
        Rule("Could not parse ONNX correctly", "", _parse_failed, _CRITICAL),
        Rule("Failed to parse ONNX model. Does the model", "", _parse_failed, _CRITICAL),
        Rule(
            "Could not deserialize engine. See log",
            "",
            lambda m: ev.LoadFailed(unexplained(m.string)),
            _CRITICAL,
        ),
    ),
)
