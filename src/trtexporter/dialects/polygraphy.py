"""Polygraphy. Its RUNNING, PASSED and FAILED describe a whole command, and decide no build."""

import re

from trtexporter.dialects.causes import cause_of, unexplained
from trtexporter.dialects.dialect import NUMBER, Dialect, Events, Match, Rule
from trtexporter.dialects.gives import MOVED_ON, build, end_line, load_failed, named, start_line
from trtexporter.dialects.names import model_name, precision_in, precision_of
from trtexporter.records.events import Lifetime, Producer, Stage
from trtexporter.records.reasons import Cause

_CRITICAL = r"\[!\] +$|PolygraphyException: $"
_SAVING = build("noted", Stage.SAVE, wait=10, opens=False)


def _command(found: Match) -> Events:
    return MOVED_ON, named("lasting", model=model_name(found[1] or ""))


def _verdict(found: Match, cause: Cause) -> Events:
    """Fail the build. Polygraphy logs this once for each build, and a traceback may repeat it."""
    return build("failed", message_id="polygraphy" if "[!]" in found.string else "", cause=cause)


def _refused(found: Match) -> Events:
    return _verdict(found, cause_of(found.string))


def _switches(found: Match) -> Events:
    return named(precision=precision_of(re.findall(r"\b(\w+): true", found.string.lower())))


DIALECT = Dialect(
    producer=Producer("polygraphy", claims_plain_lines=True, buffers_output=True),
    how_to_log_info="pass -v, which lets TensorRT's INFO lines through",
    rules=(
        Rule("RUNNING | Command: ", r"(?:.*? (\S+\.(?:onnx|engine|plan|trt))(?:[ ?]|$))?", _command),
        Rule("PASSED | Runtime: ", "", Lifetime("flushed")),
        Rule("FAILED | Runtime: ", "", Lifetime("flushed")),
        Rule(
            "Building engine with configuration",
            "",
            start_line(Stage.START, "graph_optimization"),
        ),
        Rule(
            "Flags  ",
            r" *\| (\[[A-Z\d_, ]*\])",
            lambda m: named(precision=precision_in(m[1])),
            wakes=False,
        ),
        Rule("| TF32: ", "(?:True|False), FP16", _switches),
        Rule(
            "Finished engine building in ",
            f"{NUMBER} sec",
            lambda m: end_line("polygraphy end", float(m[1])),
        ),
        Rule(
            "[I] Saving engine to ",
            r"(\S.*)",
            lambda m: (_SAVING, named("last", model=model_name(m[1]))),
            wakes=False,
        ),
        Rule("[I] Loading bytes from ", r"(\S.*)", lambda m: named(model=model_name(m[1])), wakes=False),
        Rule("Loading tactic timing cache from ", "", build("hinted")),
        # `convert` says nothing of saving, unless it fails.
        Rule(", in save_engine", "(?:_bytes)?$", _SAVING, before="polygraphy", wakes=False),
        Rule(
            " is not available on TensorRT version",
            "",
            _refused,
            r"(?:\[!\]|PolygraphyException:) .* in CreateConfig\w*$",
        ),
        Rule(
            "Invalid Engine. Please ensure the engine was built",
            "",
            lambda m: _verdict(m, unexplained(m.string)),
            _CRITICAL,
        ),
        Rule("Could not parse ONNX correctly", "", _refused, _CRITICAL),
        Rule("Failed to parse ONNX model. Does the model", "", _refused, _CRITICAL),
        Rule(
            "Could not deserialize engine. See log",
            "",
            load_failed,
            _CRITICAL,
        ),
    ),
)
