"""Viewers and collectors that name each line's writer, and ordinary lines that only look as if they did."""

import json

import pytest

from tests.support import logs
from tests.support.reading import Reading, read
from tests.support.saved import go_json, in_turns, verdicts
from trtexporter.analysis.collector import Collector
from trtexporter.decode.envelopes.envelope import EnvelopeState
from trtexporter.decode.envelopes.unwrapping import unwrap
from trtexporter.decode.lines import MAX_LINE_BYTES

TIME, SECONDS = "2026-03-14T09:00:00Z", 1773478800
NANO_TIME, AWS_TIME = "2026-03-14T09:00:00.000000000Z", "2026-03-14T09:00:00.000000+00:00"
PODS = ("api-5d9c7b6f44-x7k2p", "api-5d9c7b6f44-m4q8z")
POD = {"workload": "api", "pod": PODS[0], "container": "main"}
IN_NAMESPACE = POD | {"namespace": "ml"}
ON_HOST = IN_NAMESPACE | {"host": "gpu-1"}
LINES = in_turns(logs.passed("good"), logs.failed("bad"))
BOTH = [("bad", "out_of_memory"), ("good", "succeeded")]


def descriptor(line):
    return "stderr" if "[E]" in line else "stdout"


def fluent_bit(n):
    return {"pod_name": PODS[n], "namespace_name": "ml", "container_name": "main", "host": "gpu-1"}


def vector(n):
    return {"container_name": "main", "pod_name": PODS[n], "pod_namespace": "ml", "pod_node_name": "gpu-1"}


def loki(n, line):
    return {"container": "main", "namespace": "ml", "pod": PODS[n], "stream": descriptor(line)}


def logcli(labels, line):
    return f"{TIME} {'{' + ', '.join(f'{k}={json.dumps(v)}' for k, v in labels.items()) + '}':120} {line}"


# Each has how it writes a line, the first writer's labels, and whether it gives the time.
FORMS = {
    "stern": (lambda n, line: f"{PODS[n]} main {line}", POD, False),
    "stern with namespaces": (lambda n, line: f"ml {PODS[n]} main {line}", IN_NAMESPACE, False),
    "stern with stamps": (lambda n, line: f"{PODS[n]} main {NANO_TIME} {line}", POD, True),
    "stern with short stamps": (lambda n, line: f"{PODS[n]} main 03-14 09:00:00 {line}", POD, False),
    "stern in colour": (lambda n, line: f"\x1b[96m{PODS[n]}\x1b[0m \x1b[36mmain\x1b[0m {line}", POD, False),
    "stern and a StatefulSet": (lambda n, line: f"api-{n} main {line}", POD | {"pod": "api-0"}, False),
    "stern and Jobs": (lambda n, line: f"api-x7k2{'pq'[n]} main {line}", POD | {"pod": "api-x7k2p"}, False),
    "stern and bare pods with stamps": (
        lambda n, line: f"{('api', 'web')[n]} main {NANO_TIME} {line}",
        POD | {"pod": "api"},
        True,
    ),
    "stern json": (
        lambda n, line: go_json(
            {
                "message": line,
                "nodeName": "gpu-1",
                "namespace": "ml",
                "podName": PODS[n],
                "containerName": "main",
            }
        ),
        ON_HOST,
        False,
    ),
    "stern extjson": (
        lambda n, line: (
            f'{{"pod": "\x1b[96m{PODS[n]}\x1b[0m", "container": "main", "message": {go_json(line)}}}'
        ),
        POD,
        False,
    ),
    "stern extjson around a logger's": (
        lambda n, line: json.dumps({"pod": PODS[n], "container": "main", "message": {"msg": line}}),
        POD,
        False,
    ),
    "logcli": (lambda n, line: logcli(loki(n, line), line), IN_NAMESPACE, True),
    "logcli of hosts": (
        lambda n, line: logcli({"host": f"gpu-{n}", "detected_level": descriptor(line), "x": line}, line),
        {"host": "gpu-0"},
        True,
    ),
    "logcli of the user's labels": (
        lambda n, line: logcli({"run": f'"{n}}}', "stream": descriptor(line)}, line),
        {},
        True,
    ),
    "logcli jsonl": (
        lambda n, line: go_json({"labels": loki(n, line), "line": line, "timestamp": TIME}),
        IN_NAMESPACE,
        True,
    ),
    "aws on ECS": (lambda n, line: f"{AWS_TIME} ecs/main/{str(n) * 32} {line}", {"container": "main"}, True),
    "aws on EC2": (lambda n, line: f"{AWS_TIME} i-0a1b2c3d4e5f6071{n} {line}", {}, True),
    "fluent bit": (
        lambda n, line: json.dumps({"date": SECONDS + 0.0, "log": line, "kubernetes": fluent_bit(n)}),
        ON_HOST,
        True,
    ),
    "fluent bit over Docker": (
        lambda n, line: go_json(
            {"log": line + "\n", "stream": "stdout", "time": TIME, "kubernetes": fluent_bit(n)}
        ),
        ON_HOST,
        True,
    ),
    "fluent bit's file": (
        lambda n, line: f"kube.var.log: [{SECONDS}.0, {go_json({'log': line, 'kubernetes': fluent_bit(n)})}]",
        ON_HOST,
        False,
    ),
    "vector around a logger's": (
        lambda n, line: go_json(
            {"kubernetes": vector(n), "message": json.dumps({"msg": line}), "timestamp": TIME}
        ),
        ON_HOST,
        True,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_writer_is_a_stream_with_its_labels_and_time(form):
    write, labels, has_time = FORMS[form]
    reading = read("\n".join(write(*line) for line in LINES))
    (good,) = (build for build in reading.builds if build.model == "good")
    assert (verdicts(reading), good.labels, good.ended_at == SECONDS) == (BOTH, labels, has_time)


@pytest.mark.parametrize("namespace", ["", "ml "])
def test_bare_pods_are_known_by_sterns_announcements(namespace):
    names, arrow = ("left", "right"), "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
    announced = "".join(f"\x1b[92;1m+\x1b[0m {namespace}{name} {arrow} main\n" for name in names)
    log = "\n".join(f"{namespace}{names[n]} main {line}" for n, line in LINES)
    assert verdicts(read(announced + log)) == BOTH
    assert not any(build.labels for build in read(log).builds)


def test_a_pod_that_has_shown_itself_keeps_its_lines_without_a_loggers_prefix():
    log = "".join(f"api-0 main {line}\n" for line in (logs.build_start() + "Killed").splitlines())
    assert read(log).outcomes == read(logs.build_start() + "Killed").outcomes != ["unfinished"]


@pytest.mark.parametrize("prefix", [f'{TIME} {{pod="api-%d"}} ', f"{AWS_TIME} builder-%d "])
def test_the_later_lines_of_a_record_are_its_writers(prefix):
    records = (0, logs.build_start("good")), (1, logs.build_start("bad"))
    records += (0, logs.build_success("good")), (1, logs.build_failure("bad"))
    assert verdicts(read("".join(prefix % n + text for n, text in records))) == BOTH


@pytest.mark.parametrize("form", ["stern", "logcli", "aws on ECS"])
def test_the_parts_of_a_very_long_line_keep_their_writer(form):
    filler = "[03/14/2026-09:00:02] [V] Tactic #012 " * (MAX_LINE_BYTES // 16)
    line = (logs.build_start() + filler + logs.build_success()).replace("\n", " ")
    assert Reading().feed(FORMS[form][0](0, line)).end().outcomes == ["succeeded"]


@pytest.mark.parametrize(
    "line",
    [
        "0: [TRT] Engine built",
        "[1,0]<stdout>:[TRT] Engine built",
        "rank-0 trainer [TRT] Engine built",
        "terminate called after throwing an instance of 'std::bad_alloc'",
        "building engine [TRT] now",
        "worker-1 starting Engine build",
        "gpu-0 info [TRT] Engine built",
        "builder-1 exited with code 137",
        "resnet-bs256 build failed",
        "llama-instruct-large build Failed",
        f"{PODS[0]} exited with code 137",
        f"deleting {PODS[0]} after Error",
        f"{PODS[0]}   0/1   OOMKilled",
        "2026-03-14 09 [TRT] Engine built",
        "+ trtexec --onnx=a.onnx",
        "Mar 14 09:00:00 loading: resnet:1",
        "Mar 14 09:00:00 Error[2]: out of memory",
        "[  512.000000] Out of memory: Killed process 7 (trtexec)",
        "2026-03-14T09:00:00.123456+00:00 my-app Engine built",
        *(
            f"{AWS_TIME} {word} Engine built"
            for word in ("INFO", "[TRT]", "I0314", "main.py:7", "app.trt", "-")
        ),
        f'{TIME} {{"message": "Engine built"}}',
        'data: {"text": "Engine built", "_PID": "7"}',
        json.dumps({"level": "info", "message": "Engine built", "pod": "api-0", "container": "main"}),
        json.dumps({"message": "Engine built", "line": "7", "labels": {"pod": "a"}, "timestamp": TIME}),
    ],
)
def test_an_ordinary_line_names_no_writer(line):
    envelope = unwrap(line.encode(), EnvelopeState())[1]
    assert not (envelope and envelope.writer)


@pytest.mark.parametrize("text", ["error: no model", "RuntimeError: no model", "Error[2]: no memory"])
def test_a_streams_error_is_not_a_programs_name(text):
    unwrapped, envelope = unwrap(f"{AWS_TIME} builder-1 {text}".encode(), EnvelopeState())
    assert (unwrapped.decode(), envelope.writer) == (text, "builder-1")


def test_a_line_in_a_record_keeps_its_indent():
    seen, line = [], "    from vllm.entrypoints.cli.main import main"
    observer = Collector(layers=False, evidence=True, on_line=lambda _, text, *__: seen.append(text))
    Reading(observer=observer).feed(FORMS["fluent bit"][0](0, line)).end()
    assert seen == [line]


def test_a_loggers_stamp_that_falls_on_a_millisecond_is_not_cloudwatchs():
    stamps = ["2026-03-14T09:00:00.123456+00:00", AWS_TIME]
    lines = logs.passed().splitlines()
    reading = read("\n".join(f"{stamps[n % 2]} my-app {line}" for n, line in enumerate(lines)))
    assert (reading.build.source, reading.outcomes) == ("build.log", ["succeeded"])


@pytest.mark.parametrize("odd", [None, 7, [], {"a": 1}, "x" * 5000, 10**30])
def test_fields_of_any_type_are_borne(odd):
    line = "[TRT] Engine generation completed in 5 seconds."
    records = [
        {"log": line, "date": odd, "time": odd, "kubernetes": {"pod_name": "a", "host": odd}},
        {"log": line, "kubernetes": odd},
        {"line": line, "labels": odd, "timestamp": odd},
    ]
    for record in records:
        assert Reading().feed(json.dumps(record) + "\n").end().outcomes == ["succeeded"]
