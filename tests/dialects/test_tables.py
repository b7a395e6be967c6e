import re
from typing import get_args

import pytest

from tests.support import logs, vocabulary
from tests.support.reading import Reading, read
from trtexporter.dialects.causes import find_cause
from trtexporter.dialects.dialect import Dialect, Rule
from trtexporter.dialects.gives import end_line, named, start_line
from trtexporter.dialects.names import model_name, precision_in, served_name
from trtexporter.dialects.process import CRASHES
from trtexporter.dialects.registry import DIALECTS
from trtexporter.metrics import catalogue
from trtexporter.records import events as ev
from trtexporter.records.metric import Feed, Metric
from trtexporter.records.reasons import REASONS, Reason
from trtexporter.records.results import Build
from trtexporter.records.sources import Writer
from trtexporter.tracking.state import TrackerState
from trtexporter.tracking.tracker import Tracker

RULES = [rule for dialect in DIALECTS for rule in (*dialect.rules, *dialect.fallbacks)]


def test_literals_survive_json_and_patterns_compile():
    for rule in RULES:
        assert not re.search(r'["\\<>&/\']', rule.literal), rule.literal
        # Some JSON writers escape all but ASCII, but a shell's words do not pass through those.
        assert rule.literal.isascii() or rule in CRASHES.rules
        re.compile(rule.after)
        # A line's prefix is matched with every digit as 0.
        assert not re.search(r"[1-9]", re.sub(r"\{[\d,]+\}", "", re.compile(rule.before).pattern)), (
            rule.literal
        )


def test_every_producer_says_how_to_turn_info_on():
    told = {(dialect.producer or ev.PLAIN).name for dialect in DIALECTS if dialect.how_to_log_info}
    assert told == {(dialect.producer or ev.PLAIN).name for dialect in DIALECTS}


def test_every_event_has_a_handler_and_every_reason_advice():
    assert set(Tracker(Writer("log", {}, None, ""), TrackerState.new()).handlers) == set(
        ev.Event.__subclasses__()
    )
    assert set(REASONS) == set(get_args(Reason))


def test_a_new_producer_is_one_table(monkeypatch):
    forge = Dialect(
        producer=ev.Producer("forge"),
        rules=(
            Rule(
                "forge: building ",
                r"(\S+)",
                lambda m: (start_line(ev.Stage.LAUNCH), named(model=m[1])),
            ),
            Rule("forge: engine ready", "", end_line("forge")),
        ),
    )
    monkeypatch.setattr("trtexporter.pipeline.pipeline.DIALECTS", (forge, *DIALECTS))
    build = read("10:00:00 forge: building anvil\n10:01:30 forge: engine ready\n").build
    assert (build.tool, build.model, build.outcome, build.seconds) == ("forge", "anvil", "succeeded", 90)


def test_a_new_figure_is_a_rule_and_a_catalogue_entry(monkeypatch):
    rule = Rule("Number of sparks: ", r"(\d+)", lambda m: ev.Figure("build", "sparks", int(m[1])))
    metric = Metric("trt_sparks", "gauge", ("model",), "Sparks.", feed=Feed(Build, "sparks"))
    monkeypatch.setattr("trtexporter.pipeline.pipeline.DIALECTS", (Dialect((rule,)), *DIALECTS))
    monkeypatch.setattr(catalogue, "ALL", (*catalogue.ALL, metric))
    reading = Reading().feed(logs.build_start() + "Number of sparks: 12\n" + logs.build_success())
    assert reading.build.figures == {"sparks": 12}
    assert list(reading.report.metrics.series(metric)) == [({"model": "resnet"}, 12)]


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
        ("CUDA error: CUDA-capable device(s) is/are busy or unavailable", "cuda_error"),
        ("Signal (11) received.", "crashed"),
        ("[Errno 13] Permission denied: 'a.plan'", "file_io"),
        ("Unknown tactic source: FOO", "bad_arguments"),
        ("Platform specific tag mismatch detected", "version_mismatch"),
        ("Error Code 2: Internal Error (Assertion n > 0 failed. )", "internal_error"),
        ("Error Code 2: Internal Error (Assertion engine != nullptr failed. )", "unknown"),
    ],
)
def test_causes(text, reason):
    assert find_cause(text).reason == reason


def test_a_long_line_is_quoted_with_its_telling_part():
    evidence = find_cause(f"load failed: {'template<T> ' * 200} Unsupported model IR version: 11").evidence
    assert evidence.startswith("load failed")
    assert evidence.endswith("IR version: 11")
    assert len(evidence) <= 600


def test_an_unsupported_operator_is_named():
    build = read(
        f'{vocabulary.BAD_NODE}\n[6] creator && "Plugin not found, are the plugin name correct?"\n'
    ).build
    assert build.reason == "unsupported_operator"
    assert "[Foo]" in build.evidence
    assert "Plugin not found" in build.evidence


def test_an_uncaught_cpp_exception_is_quoted_by_what_it_says():
    thrown = "terminate called after throwing an instance of 'std::logic_error'\n  what():  no such tensor\n"
    build = read(logs.build_start() + thrown).build
    assert (build.reason, build.evidence) == ("crashed", "  what():  no such tensor")


def test_objects_destroyed_in_the_wrong_order_are_a_warning():
    reading = read(
        "[TRT] [E] 3: [runtime.cpp::~Runtime::346] Error Code 3: API Usage Error (Parameter check failed. "
        "Destroying a runtime before destroying deserialized engines leads to undefined behavior.)\n"
    )
    assert (reading.errors, reading.total("trt_warnings_total", kind="destroyed_too_early")) == ([], 1)


@pytest.mark.parametrize("text", ["The upstream is busy or unavailable", "Bad reply (502) received."])
def test_everyday_words_are_no_cause(text):
    assert find_cause(text) is None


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
    ("given", "name"),
    [
        ("acme/Chat-7B", "acme/Chat-7B"),
        ("chat", "chat"),
        ("/data/acme/chat-7b/", "chat-7b"),
        ("./runs/tuned/checkpoint-500", "tuned"),
        ("/hub/models--acme--chat--v2/snapshots/0f3a", "acme/chat--v2"),
        ("s3://bucket/chat?X-Amz-Signature=1", "chat"),
        ("/model", "model"),
    ],
)
def test_served_names(given, name):
    assert served_name(given) == name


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
