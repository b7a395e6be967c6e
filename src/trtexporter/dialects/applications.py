"""NVIDIA's own applications, and widely copied programs on the plain API. All count as `tensorrt`.

Only NVIDIA's are trusted when they report a success: copied scripts print theirs whatever has happened.
"""

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import VERSION, Dialect, Events, Match, Rule
from trtexporter.dialects.gives import (
    CACHE_HIT,
    CACHE_MISS,
    build,
    end_line,
    load_failed,
    named,
    not_saved,
    verdict,
    version_in_use,
)
from trtexporter.dialects.names import model_name, precision_in
from trtexporter.records.events import Stage

_ANNOUNCED = build("hinted", Stage.LAUNCH)
_STARTED = build("progressed", Stage.LAUNCH, "application start")
_IN_USE = build("used", Stage.USE, opens=False)


def _labelled(found: Match) -> Events:
    return named(model=model_name(found[2]), precision=precision_in(found[1]))


def _sample_labels(precision: str) -> Rule:
    return Rule(
        f"Building {precision} Engine in ",
        r"(\S.*)",
        lambda m: named(model=model_name(m[1]), precision=precision),
    )


def _started(found: Match) -> Events:
    return _STARTED, named(model=model_name(found[1]))


DIALECT = Dialect(
    rules=(
        # Holoscan
        Rule("TRT Inference: converting ONNX model at ", r"(\S.*)", lambda m: named(model=model_name(m[1]))),
        Rule(". Starting generation process.", "", (_STARTED, CACHE_MISS), before="Engine file missing at "),
        Rule("Cached engine found: ", "", CACHE_HIT, before=r"utils\.cpp:\d+\] $"),
        Rule("Engine file generated, saved as: ", "", end_line("holoscan")),
        Rule("Cannot write engine file as: ", "", not_saved),
        Rule("Engine file creation failed for ", "", verdict()),
        Rule("Load Engine: Error in deserializing cuda engine", "", load_failed),
        # Isaac ROS, with and without GXF
        Rule("Rebuilding CUDA engine ", r"(\S+?)\.? (?:\(forced|Note)", _started),
        Rule("Building TensorRT engine from model: ", r"(\S.*)", _started),
        Rule("TensorRT engine serialized at ", "", end_line("isaac")),
        Rule("[TensorRTNode] Saved TensorRT engine to: ", "", end_line("isaac")),
        Rule("Failed to create engine plan for model ", "", verdict()),
        Rule("[TensorRTNode] Failed to ", "(?:build|parse|create) ", verdict(), before="[^'\"]$|^$"),
        Rule(
            "Engine plan serialization failed. Proceeds",
            "",
            lambda m: (build("revoked", cause=cause_of(m.string)), _IN_USE),
        ),
        # TAO Deploy, which lists its flags one to a line
        Rule("TensorRT engine build configurations:", "", named(precision="fp32")),
        Rule(
            "  BuilderFlag.",
            "(FP16|BF16|INT8|FP8)$",
            lambda m: named("added", precision=precision_in(m[1])),
            wakes=False,
        ),
        Rule("  BuilderFlag.STRONGLY_TYPED", "$", named(precision="strongly_typed"), wakes=False),
        # NVIDIA's Python samples
        *map(_sample_labels, ("fp32", "fp16", "int8")),
        # Ultralytics
        Rule("starting export with TensorRT ", VERSION, version_in_use, wakes=False, early=True),
        Rule("TensorRT: building ", r"(FP32|FP16|INT8) engine (?:as|in) (\S.*)", _labelled),
        Rule("TensorRT: export failure", "", verdict("export")),
        # NVIDIA's diffusion demo, and ComfyUI after it
        Rule(
            "Building TensorRT engine for ",
            r"(.*?\.onnx): ",
            lambda m: (_ANNOUNCED, named(model=model_name(m[1]))),
        ),
        # tensorrtx
        Rule("Building engine, please wait for a while", "", _ANNOUNCED),
        # jetson-inference
        Rule(", failed to build CUDA engine", "", verdict("jetson")),
    ),
)
