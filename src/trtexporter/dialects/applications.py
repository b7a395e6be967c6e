"""Widely copied programs on the plain API. They name the model, but their cheer shows no engine."""

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import Dialect, Rule
from trtexporter.dialects.names import model_name, precision_in
from trtexporter.records import events as ev

_ANNOUNCED = ev.BuildProgress(ev.Stage.LAUNCH, tentative=True)

DIALECT = Dialect(
    rules=(
        # Ultralytics
        Rule(
            "TensorRT: building ",
            r"(FP32|FP16|INT8) engine (?:as|in) (\S.*)",
            lambda m: ev.Described(model_name(m[2]), precision_in(m[1])),
        ),
        Rule(
            "TensorRT: export failure",
            "",
            lambda m: ev.BuildFailed("export", cause_of(m.string), needs_build=True),
        ),
        # NVIDIA's diffusion demo, and ComfyUI after it
        Rule(
            "Building TensorRT engine for ",
            r"(.*?\.onnx): ",
            lambda m: (_ANNOUNCED, ev.Described(model_name(m[1]))),
        ),
        # tensorrtx
        Rule("Building engine, please wait for a while", "", _ANNOUNCED),
        # jetson-inference
        Rule(
            ", failed to build CUDA engine",
            "",
            lambda m: ev.BuildFailed("jetson", cause_of(m.string), once=True),
        ),
    ),
)
