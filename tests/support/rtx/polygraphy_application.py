"""Build each model with Polygraphy's API and TensorRT's own logger. Runs in TensorRT-RTX's environment.

Polygraphy prints through Python's buffer, and TensorRT past it. The `polygraphy` command cannot show
that, since it sends TensorRT's lines through Python too.
"""

import argparse

import tensorrt_rtx as trt
from polygraphy.backend.trt import CreateConfig, engine_bytes_from_network


def build(path, logger, workspace):
    builder = trt.Builder(logger)
    network = builder.create_network()
    parser = trt.OnnxParser(network, logger)
    parser.parse_from_file(path)
    config = CreateConfig(memory_pool_limits={trt.MemoryPoolType.WORKSPACE: workspace})
    engine_bytes_from_network((builder, network, parser), config)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--workspace", type=int, default=2**30)
    options = parser.parse_args()
    logger = trt.Logger(trt.Logger.INFO)
    for path in options.models:
        build(path, logger, options.workspace)


if __name__ == "__main__":
    main()
