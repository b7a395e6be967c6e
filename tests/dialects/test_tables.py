import re
from pathlib import Path
from typing import get_args

import pytest

import trtexporter.tracking
from trtexporter.dialects.causes import find_cause
from trtexporter.dialects.dialect import Dialect, Rule
from trtexporter.dialects.names import model_name, precision_in
from trtexporter.dialects.registry import DIALECTS
from trtexporter.records import events as ev
from trtexporter.records.reasons import REASONS, Reason
from trtexporter.tracking.tracker import HANDLERS

RULES = [rule for dialect in DIALECTS for rule in (*dialect.rules, *dialect.fallbacks)]


def test_literals_survive_json_and_patterns_compile():
    for rule in RULES:
        assert not re.search(r'["\\<>&/\']|[^ -~]', rule.literal), rule.literal
        re.compile(rule.after)
        # A line's prefix is matched with every digit as 0.
        assert not re.search(r"[1-9]", re.sub(r"\{[\d,]+\}", "", re.compile(rule.before).pattern)), (
            rule.literal
        )


def test_every_event_has_a_handler_and_every_reason_advice():
    assert set(HANDLERS) == set(ev.Event.__subclasses__())
    assert set(REASONS) == set(get_args(Reason))


def test_tracking_names_no_tool():
    names = [dialect.producer.name.replace("_", ".?") for dialect in DIALECTS if dialect.producer]
    for file in Path(trtexporter.tracking.__file__).parent.glob("*.py"):
        assert not re.search("|".join(names), file.read_text(), re.IGNORECASE), file


def test_a_new_producer_is_one_table(monkeypatch):
    from tests.support.reading import read

    forge = Dialect(
        producer=ev.Producer("forge"),
        rules=(
            Rule(
                "forge: building ",
                r"(\S+)",
                lambda m: (ev.BuildProgress(ev.Stage.LAUNCH, starts=True), ev.Described(m[1])),
            ),
            Rule("forge: engine ready", "", ev.EngineBuilt("forge", ends=True)),
        ),
    )
    monkeypatch.setattr("trtexporter.pipeline.pipeline.DIALECTS", (forge, *DIALECTS))
    build = read("10:00:00 forge: building anvil\n10:01:30 forge: engine ready\n").build
    assert (build.tool, build.model, build.outcome, build.seconds) == ("forge", "anvil", "succeeded", 90)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Error Code 2: OutOfMemory (Requested size was 5 bytes.)", "out_of_memory"),
        (
            "Could not find any implementation for node n due to insufficient workspace",
            "insufficient_workspace",
        ),
        ("Could not find any implementation for node n", "no_implementation"),
        ("In node 4 (importFoo): UNSUPPORTED_NODE: no", "unsupported_operator"),
        ("Size specified in header does not match archive size", "invalid_model"),
        ("UNSUPPORTED_NODE: Cannot broadcast shapes", "invalid_shape"),
        ("Calibration failure occurred with no scaling factors detected", "calibration"),
        ("Networks with BF16 precision require hardware with BF16 support", "unsupported_hardware"),
        ("libcublas.so.12: cannot open shared object file: No such file or directory", "cuda_error"),
        ("libmine.so: cannot open shared object file: No such file or directory", "missing_plugin"),
        ("libx.so: cannot allocate memory in static TLS block", "missing_plugin"),
        ("[Errno 13] Permission denied: 'a.plan'", "file_io"),
        ("Unknown tactic source: FOO", "bad_arguments"),
        ("Platform specific tag mismatch detected", "version_mismatch"),
        ("Error Code 2: Internal Error (Assertion n > 0 failed. )", "internal_error"),
        ("Error Code 2: Internal Error (Assertion engine != nullptr failed. )", "unknown"),
    ],
)
def test_causes(text, reason):
    assert find_cause(text).reason == reason


def test_advice_to_lower_the_workspace_is_no_cause():
    assert find_cause("Try decreasing the workspace size with IBuilderConfig::setMemoryPoolLimit().") is None


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/a/b/yolo-v8.1.onnx", "yolo-v8.1"),
        ("resnet/1/model.onnx", "resnet"),
        (r"D:\nets\seg\onnx\model.ONNX", "seg"),
        ("/tmp/model.onnx", "model"),
        ("det.etlt_b8_gpu0_fp16.engine", "det"),
        ("x" * 999, "x" * 128),
        ("", None),
    ],
)
def test_model_names(path, name):
    assert model_name(path) == name


@pytest.mark.parametrize(
    ("text", "precision"),
    [
        ("FP32", "fp32"),
        ("FP32+INT8+FP16", "fp16+int8"),
        ("[TF32, STRONGLY_TYPED]", "strongly_typed"),
        ("float16", "fp16"),
    ],
)
def test_precisions(text, precision):
    assert precision_in(text) == precision
