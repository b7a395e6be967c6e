"""`scan --layers`."""

import json
from itertools import zip_longest

import pytest

from tests.support import logs
from tests.support.runs import (
    STAMP,
    Layer,
    dump,
    engine_layers,
    info,
    loaded,
    profile,
    timed,
    trtexec,
    verbose,
)

LAYERS = [
    Layer("conv 1 + relu", 0.5),
    Layer("Reformatting CopyNode for Input Tensor 0 to PWN(a, b)", 0.125, "Int8", kind="Reformat"),
    Layer("{ForeignNode[q || k...(Unnamed Layer* 3) [Shuffle]]}", 0.25, "Float", kind="Myelin"),
]
NAMES, TIMES = [layer.name for layer in LAYERS], [layer.ms for layer in LAYERS]
PRECISIONS = ["fp16", "int8", "fp32"]
WHOLE = trtexec(building=timed(NAMES[0], 1.5) + timed("conv 1", 4) + timed(NAMES[0], 0.25), layers=LAYERS)


def column(engine, field):
    return [layer[field] for layer in engine["layers"]]


def test_the_lists_merge_by_name_and_a_candidate_is_no_layer(commands):
    found = json.loads(commands.scan(WHOLE, "--layers", "--format=json").stdout)
    (engine,) = found["engines"]
    assert (engine["model"], engine["build_id"]) == ("resnet", found["builds"][0]["build_id"])
    assert column(engine, "name") == NAMES
    assert engine["layers"][0] == {
        "name": NAMES[0],
        "kind": "CaskConvolution",
        "precision": "fp16",
        "device": None,
        "tactic": "0x00000000000003e8",
        "run_ms": 0.5,
        "build_seconds": 1.75,
    }
    assert (engine["discarded_seconds"], engine["slowest_discarded"]) == (
        4,
        [{"name": "conv 1", "build_seconds": 4}],
    )


def in_cri(log):
    return "".join(f"2026-03-14T09:00:00.1Z stdout F {line}\n" for line in log.splitlines())


def beside_another(log):
    other = trtexec("bert", layers=[Layer(f"other {n}") for n in range(9)]).splitlines()
    return "".join(f"a-1  | {a}\nb-1  | {b}\n" for a, b in zip_longest(log.splitlines(), other, fillvalue=""))


@pytest.mark.parametrize(
    "saved_as",
    [
        in_cri,
        beside_another,
        lambda log: log.replace("\n", " "),
        lambda log: log.replace("\n", "\r\n").encode("utf-16"),
        lambda log: log.replace(NAMES[1] + "\n", f"{NAMES[1]}\n{STAMP} [W] [TRT] A late word on stderr\n"),
        lambda log: "".join(
            json.dumps({"log": line + "\n", "stream": "stdout", "time": "2026-03-14T09:00:00.1Z"}) + "\n"
            for line in log.splitlines()
        ),
    ],
    ids=["CRI", "compose", "one line", "PowerShell", "stderr between", "Docker"],
)
def test_the_form_of_the_log_changes_no_layer(commands, saved_as):
    (engine,) = [each for each in commands.engines(saved_as(WHOLE)) if each["model"] == "resnet"]
    assert engine["layers"] == commands.engines(WHOLE)[0]["layers"]


@pytest.mark.parametrize(
    "prefix",
    [
        "[TRT] [V] ",
        "[TensorRT] VERBOSE: ",
        "DEBUG:torch_tensorrt [TensorRT Conversion Context]:",
        "2026-03-14 09:00:00,1 - app - DEBUG - ",
        "[V] ",
    ],
)
def test_any_logger_will_do(commands, prefix):
    (engine,) = commands.engines(
        (timed(NAMES[0], 2) + engine_layers(LAYERS)).replace(f"{STAMP} [V] [TRT] ", prefix)
    )
    assert (column(engine, "precision"), column(engine, "build_seconds")) == (PRECISIONS, [2, None, None])


@pytest.mark.parametrize("detailed", [True, False])
def test_a_loaded_engine_has_its_dump_and_its_profile(commands, detailed):
    (engine,) = commands.engines(
        loaded("bert", dump([*LAYERS, Layer("constant")], detailed) + profile(LAYERS))
    )
    assert (engine["model"], column(engine, "name"), column(engine, "run_ms")) == (
        "bert",
        [*NAMES, "constant"],
        [*TIMES, None],
    )
    assert column(engine, "precision") == ([*PRECISIONS, "fp16"] if detailed else [None] * 4)


@pytest.mark.parametrize(
    ("written", "precision"),
    [
        ("Row major linear FP32", "fp32"),
        ("Channel major FP16 format where channel % 8 == 0", "fp16"),
        ("Thirty-two wide channel vectorized row major Int8 format", "int8"),
        ("BFloat16", "bf16"),
        ("FP8", "fp8"),
        ("Int64", "int64"),
        ("N/A due to dynamic shapes", None),
    ],
)
def test_a_precision_in_any_wording(commands, written, precision):
    log = dump([Layer("a", type=written)])
    for form in (log, log.replace("Format/Datatype", "Datatype")):
        assert column(commands.engines(form)[0], "precision") == [precision]


@pytest.mark.parametrize("median", ["", "Median Time (ms)"])
def test_an_old_profile_has_the_name_first(commands, median):
    rows = [
        f"{x.name:>70}  9.00  {x.ms:.4f}  {'0.9000' * bool(median)}  9.9"
        for x in (*LAYERS, Layer("scale 0.5", 2), Layer("Total"))
    ]
    (engine,) = commands.engines(
        info(
            "=== Profile (9 iterations ) ===",
            f"  Layer   Time (ms)   Avg. Time (ms)   {median}   Time %",
            *rows,
        )
    )
    assert (column(engine, "name"), column(engine, "run_ms")) == ([*NAMES, "scale 0.5"], [*TIMES, 2])


@pytest.mark.parametrize("cut", [12, 30, 44, 70])
def test_tensorrt_7_wraps_a_row_anywhere(commands, cut):
    row = "Layer: block/conv/add (scudnn), Tactic: -7, image[Float(3,8,8)] -> output[Half(3,8,8)]"
    (engine,) = commands.engines(verbose("Engine Layer Information:", row[:cut], row[cut:], row))
    assert [(x["name"], x["kind"], x["tactic"], x["precision"]) for x in engine["layers"]] == [
        ("block/conv/add", "scudnn", "-7", "fp16")
    ] * 2


PLACED = info(
    "[TRT] ---------- Layers Running on DLA ----------",
    "[TRT] [DlaLayer] {ForeignNode[a...b]}",
    "[TRT] ---------- Layers Running on GPU ----------",
    "[TRT] [GpuLayer] SOFTMAX: PWN(c, d)",
)
LISTED = info(
    "[TRT] --------------- Layers running on DLA: ",
    "[TRT] {ForeignNode[a...b]}, ",
    "[TRT] --------------- Layers running on GPU: ",
    "[TRT] PWN(c, d), ",
)


@pytest.mark.parametrize("placement", [PLACED, LISTED])
def test_what_fell_off_the_dla(commands, placement):
    (engine,) = commands.engines(trtexec(building=placement))
    assert (column(engine, "device"), engine["fell_off_dla"]) == (["dla", "gpu"], ["PWN(c, d)"])
    log = trtexec(
        building=placement,
        layers=[Layer("{ForeignNode[a...b]}", 3), Layer("to nvm", 0.5), Layer("PWN(c, d)", 0.5)],
    )
    shown = " ".join(commands.scan(log, "--layers").stdout.split())
    assert "fp16 dla 1 3 ms 75.0% fp16 gpu 2 1 ms 25.0%" in shown
    assert "1 layer fell off the DLA" in shown


def test_a_warning_alone_tells_of_a_fall(commands):
    log = trtexec(
        building=f"{STAMP} [W] [TRT] Layer '/pool' (REDUCE): Unsupported on DLA. Switching this layer's device type to GPU.\n"
    )
    assert commands.engines(log)[0]["fell_off_dla"] == ["/pool"]


def test_each_build_has_its_own_engine_and_the_last_pass_counts(commands):
    def build(name):
        lines = (f"[TRT] Input filename: {name}.onnx", "[TRT] Local timing cache in use.")
        passes = (
            timed(name, 1)
            + info("[TRT] Engine generation completed in 1 seconds.")
            + engine_layers([Layer(kept)])
            for kept in ("trial", name)
        )
        return (
            info(*lines)
            + info(lines[1]).join(passes)
            + info(
                "[TRT] [MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: CPU 0 MiB, GPU 9 MiB"
            )
        )

    engines = commands.engines(build("a") + build("b"))
    assert [(e["model"], column(e, "name"), column(e, "build_seconds")) for e in engines] == [
        ("a", ["a"], [2]),
        ("b", ["b"], [2]),
    ]


def test_engines_come_in_the_order_of_their_logs(commands):
    later = commands.save("later", trtexec("b", layers=LAYERS) + trtexec("c", layers=LAYERS))
    engines = json.loads(commands.scan(WHOLE, later, "--layers", "--format=json").stdout)["engines"]
    assert [engine["model"] for engine in engines] == ["resnet", "b", "c"]


def test_a_second_handler_adds_no_build_time_but_a_second_trial_does(commands):
    once = timed(NAMES[0], 2)
    log = (once + once.replace(f"{STAMP} [V] [TRT] ", "DEBUG:root:")) * 2 + once * 2 + engine_layers(LAYERS)
    assert column(commands.engines(log)[0], "build_seconds")[0] == 8


def test_the_table_says_where_the_time_goes(commands):
    shown = " ".join(commands.scan(WHOLE, "--layers").stdout.split())
    assert "resnet (fp16 x:1x3x224x224): 3 layers, 0.875 ms" in shown
    assert (
        "Slowest to run TIME SHARE PRECISION KIND LAYER 0.5 ms 57.1% fp16 CaskConvolution conv 1 + relu"
        in shown
    )
    assert "4.0 s 69.6% not kept conv 1 " in shown
    assert "1 reformat: 0.125 ms, 14.3% of the time" in shown
    assert "--dumpProfile" in commands.scan(logs.passed(), "--layers").stdout


def test_asking_for_layers_changes_nothing_else(commands, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_700_000_000.0)
    log = WHOLE + logs.failed() + loaded("bert", dump(LAYERS, detailed=False) + profile(LAYERS))
    plain, with_layers = (
        json.loads(commands.scan(log, "--format=json", *flags).stdout) for flags in ([], ["--layers"])
    )
    assert len(with_layers.pop("engines")) == 2
    assert with_layers == plain


def test_past_the_limits_the_slowest_stay_and_a_note_says_so(commands, monkeypatch):
    monkeypatch.setattr("trtexporter.analysis.engines.MAX_CANDIDATES", 10)
    monkeypatch.setattr("trtexporter.analysis.engines.MAX_LAYERS", 2)
    log = trtexec(
        building=timed(NAMES[0], 9) + "".join(timed(f"try {n}", 1) for n in range(50)), layers=LAYERS
    )
    found = json.loads(commands.scan(log, "--layers", "--format=json").stdout)
    assert (column(found["engines"][0], "build_seconds"), found["engines"][0]["discarded_seconds"]) == (
        [9, None],
        50,
    )
    assert "left out" in found["notes"][0]
