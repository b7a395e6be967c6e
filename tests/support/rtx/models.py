"""Write small models, sound and faulty, into the current folder. Runs in TensorRT-RTX's environment."""

from pathlib import Path

import numpy
import tensorrt_rtx as trt
from onnx import TensorProto, helper, numpy_helper

IMAGE = [1, 3, 16, 16]


def tensor(name, shape, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def model(nodes, inputs, weights=()):
    """A serialized model whose output is `y`."""
    graph = helper.make_graph(nodes, "graph", inputs, [tensor("y", None)], weights)
    opsets = [helper.make_opsetid("", 17)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def convolutions(shape, size=3):
    """A network that needs a workspace."""
    kernel = numpy_helper.from_array(numpy.ones((3, 3, size, size), numpy.float32), "kernel")
    nodes = [
        helper.make_node("Conv", ["x", "kernel"], ["between"]),
        helper.make_node("Conv", ["between", "kernel"], ["y"]),
    ]
    return model(nodes, [tensor("x", shape)], [kernel])


def addition(other):
    return model([helper.make_node("Add", ["x", "other"], ["y"])], [tensor("x", IMAGE), other])


def engine(content):
    logger = trt.Logger()
    builder = trt.Builder(logger)
    network = builder.create_network()
    parser = trt.OnnxParser(network, logger)
    parser.parse(content)
    return bytes(builder.build_serialized_network(network, builder.create_builder_config()))


MODELS = {
    "detector": convolutions(IMAGE),
    "heavier/detector": convolutions(IMAGE, size=7),
    "classifier": convolutions([2, 3, 8, 8]),
    "dynamic": convolutions(["batch", *IMAGE[1:]]),
    "corrupt": convolutions(IMAGE)[:200],
    "exotic": model([helper.make_node("Teleport", ["x"], ["y"])], [tensor("x", IMAGE)]),
    "mixed": addition(tensor("other", IMAGE, TensorProto.FLOAT16)),
    "lopsided": addition(tensor("other", [1, 3, 16, 5])),
}

if __name__ == "__main__":
    Path("heavier").mkdir(exist_ok=True)
    for name, content in MODELS.items():
        Path(f"{name}.onnx").write_bytes(content)
    Path("truncated.engine").write_bytes(engine(MODELS["detector"])[:300])
