"""Builds the models that its arguments name, each in a `trtexporter.build` block, and goes on after errors."""

import sys
import traceback
from pathlib import Path

import tensorrt_rtx as trt

import trtexporter


def build(path):
    logger = trt.Logger(trt.Logger.VERBOSE)
    builder = trt.Builder(logger)
    network = builder.create_network()
    parser = trt.OnnxParser(network, logger)
    if not parser.parse(path.read_bytes()):
        raise RuntimeError("Failed to parse the ONNX model")
    return bytes(builder.build_serialized_network(network, builder.create_builder_config()))


for name in sys.argv[1:]:
    try:
        with trtexporter.build(f"my {name}", precision="fp32"):
            build(Path(f"{name}.onnx"))
    except Exception:
        traceback.print_exc()
