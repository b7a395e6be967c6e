"""What fails `diff --check`, and what must not."""

import json
from pathlib import Path

import pytest

from tests.support import logs, server_logs
from tests.support.runs import Layer, info, loaded, profile, torch, trtexec

RELEASED = Path(__file__).parent / "samples" / "0.1.0.json"
"""What that release's `scan --format json` printed for `batches(1000, 300, 90)` and a failed build."""


def batches(*rates):
    return "".join(trtexec(batch=batch, qps=qps) for batch, qps in zip((1, 8, 32), rates, strict=False))


def verdict(found):
    regressed = [row["phase"] or row["measure"] for row in found["comparison"] if row["regressed"]]
    problems = [f"{each['kind']} {each['problem']}".strip() for each in found["problems"] if each["fails"]]
    assert found["passed"] == (not regressed and not problems)
    return regressed + problems


def api_build(seconds):
    return f"[TRT] [I] Local timing cache in use.\n[TRT] [I] Engine generation completed in {seconds} seconds.\n[TRT] [I] [MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: CPU 0 MiB, GPU 0 MiB\n"


def only_built(flags):
    return trtexec(flags=flags, qps=None)


def typed(model, kind=None):
    return trtexec(model, "--stronglyTyped", qps=None, layers=[Layer("a", type=kind)] if kind else ())


def namesakes(*rates):
    return "".join(trtexec(weights=10 ** (6 + place), qps=qps) for place, qps in enumerate(rates))


def cached(message):
    return trtexec(building=info(message))


WARM = "Loaded 9 bytes of timing cache from c"
NOISY = trtexec(seconds=103, peak=309, size=49.4, weights=41_200_000, qps=970, median=1.03, p99=2.88)
FALLBACK = "Failed to create TensorrtExecutionProvider.\n"
CASES = {
    "the same": (trtexec(), trtexec(), []),
    "noise": (trtexec(), NOISY, []),
    "better": (trtexec(), trtexec(seconds=10, peak=30, size=4, weights=4, qps=9000, median=0.1, p99=0.2), []),
    "a short build": (trtexec(seconds=0.14), trtexec(seconds=0.36), []),
    "a few seconds": (trtexec(seconds=6), trtexec(seconds=10.5), []),
    "at the threshold": (trtexec(), trtexec(seconds=120, qps=800, median=1.2), []),
    "build time": (trtexec(), trtexec(seconds=130), ["seconds"]),
    "peak": (trtexec(), trtexec(peak=400), ["peak_gpu_mib"]),
    "a rounded peak": (trtexec(peak=1), trtexec(peak=2), []),
    "engine": (trtexec(), trtexec(size=96), ["engine_bytes"]),
    "weights": (trtexec(), trtexec(weights=65_200_000), ["weights_bytes"]),
    "weights from none": (trtexec(weights=0), trtexec(), ["weights_bytes"]),
    "median": (trtexec(), trtexec(median=2), ["median_latency_seconds"]),
    "p99": (trtexec(), trtexec(p99=99), ["p99_latency_seconds"]),
    "int8 lost": (trtexec(flags="--int8"), trtexec(flags="", qps=300), ["throughput_qps"]),
    "fp16 lost at no cost": (trtexec(), trtexec(flags=""), []),
    "fp16 lost unmeasured": (only_built("--fp16"), only_built(""), ["build lost_precision"]),
    "int8 lost unmeasured": (only_built("--best"), only_built("--fp16"), ["build lost_precision"]),
    "narrower": (only_built("--fp16"), only_built("--int8"), []),
    "as narrow": (only_built("--fp16"), only_built("--bf16"), []),
    "strongly typed": (only_built("--fp16"), only_built("--stronglyTyped"), []),
    "precision in the name": (trtexec("r_int8", "--int8"), trtexec("r-FP16", qps=500), ["throughput_qps"]),
    "each precision with its own": (
        trtexec(flags="", qps=100) + trtexec(),
        trtexec() + trtexec(flags="", qps=100),
        [],
    ),
    "each set of flags with its own": (
        trtexec(flags="--useDLACore=0", qps=100) + trtexec(flags=""),
        trtexec(flags="") + trtexec(flags="--useDLACore=0", qps=50),
        ["throughput_qps"],
    ),
    "each GPU with its own": (
        trtexec(gpu="T4", qps=100) + trtexec(),
        trtexec() + trtexec(gpu="T4", qps=50),
        ["throughput_qps"],
    ),
    "one batch of three": (batches(1000, 300, 90), batches(1000, 300, 30), ["throughput_qps"]),
    "a batch gone": (batches(1000, 300), batches(1000), ["build missing", "benchmark missing"]),
    "a batch added": (batches(1000), batches(1000, 300), []),
    "another batch": (trtexec(), trtexec(batch=8), ["benchmark missing"]),
    "an input renamed": (trtexec(), trtexec().replace("for x", "for images"), []),
    "one outlier among repeats": (trtexec() * 3, trtexec() * 2 + trtexec(qps=500), []),
    "no benchmark": (trtexec(), only_built("--fp16"), ["benchmark missing"]),
    "only a profile": (
        loaded("r", profile([Layer("a")])),
        loaded("r", profile([Layer("a", 0.3)])),
        ["profile_ms"],
    ),
    "built, then only loaded": (
        only_built("") + loaded("resnet", info("Throughput: 900 qps")),
        only_built("") + loaded("resnet", info("Throughput: 300 qps")),
        ["throughput_qps"],
    ),
    "more subgraphs": (torch(20, 20), torch(20, 20, 20), ["seconds", "engine_bytes"]),
    "subgraphs cut another way": (torch(10, 10, 40), torch(20, 20, 20), []),
    "one unnamed build of three": (
        api_build(10) * 2 + api_build(50),
        api_build(10) * 2 + api_build(150),
        ["seconds"],
    ),
    "an accent as macOS writes it": (trtexec("mode\u0300le"), trtexec("mod\xe8le"), []),
    "int8 lost in the layers": (typed("r", "Int8"), typed("r", "Float"), ["build lost_precision"]),
    "fp16 that no layer used": (
        trtexec(qps=None, layers=[Layer("a", type="Float")]),
        typed("resnet", "Float"),
        [],
    ),
    "int8 lost in the name": (typed("r_int8"), typed("r_fp32"), ["build lost_precision"]),
    "fp16 lost where no benchmark is": (
        only_built("--fp16 --shapes=x:8x3") + trtexec(),
        only_built("--shapes=x:8x3") + trtexec(flags=""),
        ["build lost_precision"],
    ),
    "all gain a flag, in another order": (
        trtexec(flags="--streams=1", qps=3000) + trtexec(flags="--streams=4"),
        trtexec(flags="--streams=4 --noTF32", qps=3000) + trtexec(flags="--streams=1 --noTF32"),
        ["throughput_qps"],
    ),
    "one of three models with one name": (namesakes(900, 90, 9), namesakes(900, 90, 1), ["throughput_qps"]),
    "one of them gone": (namesakes(900, 90, 9), namesakes(900, 90), ["build missing", "benchmark missing"]),
    "an unnamed build added": (api_build(10), api_build(10) + api_build(90), []),
    "an unnamed build gone": (api_build(10) + api_build(90), api_build(10), ["build missing"]),
    "a cache that is warm now": (
        cached("Could not read timing cache") + cached(WARM) * 2,
        cached(WARM) * 3,
        [],
    ),
    "an engine no longer loaded": (
        loaded("a", "") + loaded("b", ""),
        loaded("a", ""),
        ["engine_load missing"],
    ),
    "a profile for a throughput": (
        loaded("r", info("Throughput: 9 qps")),
        loaded("r", profile([Layer("a")])),
        ["benchmark missing"],
    ),
    "a new model": (trtexec(), trtexec() + trtexec("bert"), []),
    "a missing model": (only_built("") + trtexec("bert"), trtexec("bert"), ["build missing"]),
    "a new failure": (trtexec(), logs.failed(), ["build failed"]),
    "a new model fails": (trtexec(), trtexec() + logs.failed("bert"), ["build failed"]),
    "a known failure": (trtexec() + logs.failed("bert"), trtexec() + logs.failed("bert"), []),
    "one more of it": (logs.failed(), logs.failed() * 2, ["build failed"]),
    "a failure mended": (logs.failed(), trtexec(), []),
    "a failed benchmark": (logs.passed(), logs.failed_benchmark(), ["benchmark failed"]),
    "never finished": (trtexec(), logs.build_start(), ["build unfinished"]),
    "never finished before either": (logs.build_start(), logs.build_start(), ["build unfinished"]),
    "a new fallback": (trtexec(), trtexec() + FALLBACK, ["fallback failed"]),
    "a known fallback": (trtexec() + FALLBACK, trtexec() + FALLBACK, []),
    "a crash": (
        server_logs.triton_ready(),
        server_logs.triton_ready() + "Signal (11) received.\n",
        ["crash failed"],
    ),
    "a runtime error": (
        server_logs.triton_ready(),
        server_logs.triton_ready() + server_logs.request_failed(20),
        [],
    ),
    "no build at all": (only_built(""), "make: nothing to do\n", ["build missing", "nothing_to_compare"]),
    "an empty baseline": ("", trtexec(), ["nothing_to_compare"]),
}


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_is_the_same_from_logs_and_from_saved_scans(commands, name):
    old, new, expected = CASES[name]
    found = commands.compared(old, new)
    assert verdict(found) == expected
    saved = [commands.scan(log, "--layers", "--format=json").stdout for log in (old, new)]
    assert verdict(commands.compared(saved[0], new)) == expected
    again = commands.compared(*saved)
    assert (verdict(again), again["comparison"], again["changes"]) == (
        expected,
        found["comparison"],
        found["changes"],
    )


@pytest.mark.parametrize("name", CASES)
def test_scan_with_a_baseline_is_the_same_comparison(commands, name):
    old, new, _ = CASES[name]
    found = commands.compared(old, new)
    done = commands.scan(new, "--baseline", str(commands.folder / "old"), "--check", "--format=json")
    scanned = json.loads(done.stdout)
    assert (scanned["passed"], scanned["comparison"]) == (found["passed"], found["comparison"])
    assert done.return_value == (not found["passed"] or bool(scanned["reasons"]))


def test_allow_missing_allows_nothing_else(commands):
    both = trtexec() + trtexec("bert")
    assert commands.compared(both, trtexec(), "--allow-missing")["passed"]
    assert verdict(commands.compared(both, "", "--allow-missing")) == ["nothing_to_compare"]
    assert verdict(commands.compared(both, trtexec() + logs.failed("bert"), "--allow-missing")) == [
        "build failed"
    ]


def test_thresholds_are_for_all_or_for_one(commands):
    slower = trtexec(seconds=130, qps=900)
    assert verdict(commands.compared(trtexec(), slower, "--threshold=5%", "--threshold=seconds=50")) == [
        "throughput_qps"
    ]
    assert commands.compared(trtexec(), trtexec(p99=99), "--threshold=p99_latency_seconds=inf")["passed"]


def test_a_start_is_compared_by_phase(commands):
    def start(weights):
        return (
            server_logs.vllm_begins()
            + f"INFO 05-04 10:00:05 [loader.py:1] Loading weights took {weights} seconds\n"
            + server_logs.vllm_ready().removeprefix(server_logs.vllm_begins())
        )

    found = commands.compared(start(10), start(40))
    assert verdict(found) == ["weights"]
    assert "start_seconds" in [row["measure"] for row in found["comparison"]]
    assert "start: weights" in commands.diff(start(10), start(40)).stdout


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (batches(1000, 300, 90) + logs.failed("bert"), []),
        (trtexec(batch=32, qps=90) + batches(1000, 300), []),
        (batches(1000, 300, 30), ["throughput_qps"]),
        (batches(1000, 100, 90), ["throughput_qps"]),
        (batches(1000, 300, 90).replace("= 2.8 ms", "= 99 ms", 1), ["p99_latency_seconds"]),
    ],
)
def test_a_baseline_of_the_first_release_has_no_shapes_and_still_gates(commands, new, expected):
    assert verdict(commands.compared(RELEASED.read_text(), new)) == expected


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: json.dumps(json.loads(text), sort_keys=True),
        lambda text: json.dumps({"builds": json.loads(text)["builds"]}),
        lambda text: json.dumps(dict(reversed(json.loads(text).items())), indent=1),
    ],
    ids=["PowerShell", "BOM", "sorted", "only builds", "another order"],
)
def test_a_baseline_as_people_save_it(commands, saved_as):
    baseline = saved_as(commands.scan(trtexec(), "--format=json").stdout)
    assert verdict(commands.compared(baseline, trtexec(qps=500))) == ["throughput_qps"]


def test_model_gives_both_sides_one_name(commands):
    baseline = commands.scan(trtexec("v1"), "--format=json").stdout
    assert verdict(commands.compared(baseline, trtexec("v2", qps=500), "--model=m")) == ["throughput_qps"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("record", [{"messages": [{"role": "user"}]}, {"version": "2", "errors": None}])
def test_a_json_log_that_begins_with_a_key_of_a_scan_is_a_log(commands, record, encoding):
    def json_log(text):
        records = [record, *({"message": line} for line in text.splitlines())]
        return "".join(json.dumps(each) + "\n" for each in records).encode(encoding)

    found = commands.compared(json_log(trtexec(seconds=100)), json_log(trtexec(seconds=200)))
    assert [(each["baseline"], each["current"]) for each in found["comparison"] if each["regressed"]] == [
        (100, 200)
    ]
