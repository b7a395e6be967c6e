"""What `diff` says of why."""

import pytest

from tests.support import logs
from tests.support.runs import STAMP, Layer, info, timed, torch, trtexec


def changes(found):
    return [(change["what"], change["baseline"], change["current"]) for change in found["changes"]]


def warning(text):
    return f"{STAMP} [W] [TRT] {text}\n"


def polygraphy(flags, batch):
    return (
        f"[I] Configuring with profiles:[\n        Profile 0:\n            {{x [min=[1, 3], opt=[{batch}, 3], max=[9, 3]]}}\n    ]\n"
        f"[I] Building engine with configuration:\n    Flags                  | [{flags}]\n    Tactic Sources         | [CUBLAS]\n"
        "[I] Finished engine building in 9.0 seconds\n"
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (trtexec(version="8401"), trtexec(version="101601"), [("TensorRT version", "8.4.1", "10.16.1")]),
        (trtexec(), trtexec(gpu="Orin"), [("GPU", "NVIDIA L4", "Orin")]),
        (trtexec(), trtexec(flags="--int8"), [("precision", "fp16", "int8")]),
        (trtexec(cache="Global"), trtexec(), [("timing cache", "global", "local")]),
        (
            trtexec(flags=""),
            trtexec(flags="--builderOptimizationLevel=5 --noTF32"),
            [("builderOptimizationLevel", None, "5"), ("noTF32", None, "on")],
        ),
        (
            trtexec(building=info("BuilderOptimizationLevel: -1")),
            trtexec(building=info("BuilderOptimizationLevel: 0")),
            [("builderOptimizationLevel", None, "0")],
        ),
        (
            trtexec(building=info("CUDA Graph: Disabled")),
            trtexec(building=info("CUDA Graph: Enabled")),
            [("useCudaGraph", None, "on")],
        ),
        (
            trtexec(flags="--saveEngine=/a/m.plan --calib=/a/c"),
            trtexec(flags="--saveEngine=/b/n.plan --calib=/b/c --verbose"),
            [],
        ),
        (
            torch(9, level=3),
            torch(4, 5, level=5),
            [("subgraphs", "1", "2"), ("optimization_level", "3", "5")],
        ),
        (
            polygraphy("TF32", 1),
            polygraphy("", 4),
            [("input shapes", "x:1x3", "x:4x3"), ("Flags", "[TF32]", "[]")],
        ),
        (
            trtexec(),
            trtexec(building=warning("Make sure output z has Int64 binding.")),
            [("new warning", None, "int64_binding")],
        ),
        (trtexec(building=warning("Odd by 2.5")), trtexec(building=warning("Odd by 7")), []),
        (
            trtexec(building=warning("Odd")),
            trtexec(building=warning("Odd") + warning("Strange")),
            [("new warning", None, "other")],
        ),
    ],
)
def test_what_changed(commands, old, new, expected):
    assert changes(commands.compared(old, new)) == expected


def test_what_changed_is_told_for_a_build_that_failed_and_where_no_model_pairs(commands):
    old = trtexec(version="8401", flags="--int8")
    version = ("TensorRT version", "8.4.1", "10.3.0")
    assert changes(commands.compared(old, logs.failed())) == [version, ("precision", "int8", "fp16")]
    assert changes(commands.compared(old, trtexec("bert"))) == [version]


def test_one_name_for_all_is_advised_only_for_one_model(commands):
    assert "--model" in commands.diff(trtexec("a"), trtexec("b")).stdout
    assert "--model" not in commands.diff(trtexec("a") + trtexec("c"), trtexec("b") + trtexec("c")).stdout


def test_a_change_is_told_once_for_all_its_models(commands):
    found = commands.compared(trtexec("a") + trtexec("b"), trtexec("a", gpu="T4") + trtexec("b", gpu="T4"))
    assert [change["models"] for change in found["changes"]] == [["a", "b"]]


def test_each_of_a_wrappers_builds_has_its_own_shapes(commands):
    shown = commands.diff(polygraphy("", 1) + polygraphy("", 8), polygraphy("", 8), "--allow-missing").stdout
    assert "x:1x3 build missing allowed" in " ".join(shown.split())


OLD = trtexec(
    building=timed("stem", 2),
    layers=[Layer("stem", 0.2), Layer("attention_myl2_3", 0.5, "Int8"), Layer("head"), Layer("gone")],
)
NEW = trtexec(
    version="101601",
    qps=400,
    building=timed("stem", 9),
    layers=[
        Layer("stem", 0.2),
        Layer("attention_myl4_0", 2.0, "Float"),
        Layer("head", 0.15, tactic="0x07"),
        Layer("copy", 0.3, kind="Reformat"),
    ],
)


def test_the_layers_to_blame_come_by_their_loss(commands):
    (engine,) = commands.compared(OLD, NEW)["engine_changes"]
    assert [(x["name"], x["run_ms"], x["build_seconds"], x["changed"]) for x in engine["layers"]] == [
        ("attention_myl4_0", 1.5, 0, ["precision"]),
        ("copy", 0.3, 0, []),
        ("head", 0.05, 0, ["tactic"]),
        ("stem", 0, 7, []),
        ("gone", -0.1, 0, []),
    ]


def test_what_changed_comes_first_and_the_layers_last(commands):
    shown = " ".join(commands.diff(OLD, NEW).stdout.split())
    parts = (
        "2 regressions",
        "TensorRT version 10.3.0 10.16.1",
        "1,000.0 qps 400.0 qps -60.0% regressed",
        "time in layers +1.75 ms",
        "0.5 ms 2 ms +1.5 ms int8 → fp32 attention",
    )
    places = [shown.index(part) for part in parts]
    assert places == sorted(places)


def test_a_layer_that_left_the_dla_is_named(commands):
    def run(tag):
        return trtexec(
            building=info("[TRT] ---------- Layers Running on DLA ----------", f"[TRT] [{tag}Layer] stem")
        )

    assert "dla → gpu  stem" in commands.diff(run("Dla"), run("Gpu")).stdout


def test_a_tactic_is_the_same_in_decimal_and_in_hex(commands):
    old, new = (trtexec(layers=[Layer("a", tactic=tactic)]) for tactic in ("-1", "0xffffffffffffffff"))
    assert commands.compared(old, new)["engine_changes"] == []


def test_credentials_and_unwanted_evidence_stay_out(commands):
    new = trtexec(
        flags="--api-key=s3cretvalue", building=warning("Odd at https://u:s3cretvalue@host/x")
    ) + logs.failed("b")
    saved = commands.scan(new, "--format=json").stdout
    assert "Odd at" in saved
    assert "s3cretvalue" not in saved + commands.diff(trtexec(), new).stdout
    for side in (new, saved):
        shown = commands.diff(trtexec(), side, "--no-evidence", "--format=json").stdout
        assert not any(text in shown for text in ("Odd at", "resizePhysical"))
    assert "Odd at" not in commands.scan(new, "--no-evidence", "--format=json").stdout
