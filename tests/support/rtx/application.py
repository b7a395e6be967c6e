"""An application of TensorRT's Python API. Runs in TensorRT-RTX's environment.

It tries each model in turn, and exits with 1 if the last gave no engine. It prints nothing of its own.
"""

import argparse
import logging
import os
import signal
import sys
from pathlib import Path

import tensorrt_rtx as trt


class Forwarder(trt.ILogger):
    """Hands TensorRT's messages to a function."""

    def __init__(self, receive):
        trt.ILogger.__init__(self)
        self.receive = receive

    def log(self, severity, message):
        self.receive(severity, message)


def two_handlers():
    """A library's handler prints each line, and so does the root's, to which it propagates."""
    levels = {
        trt.Logger.VERBOSE: logging.DEBUG,
        trt.Logger.INFO: logging.INFO,
        trt.Logger.WARNING: logging.WARNING,
    }
    logging.basicConfig(level=logging.INFO)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s [%(levelname)s] %(message)s"))
    library = logging.getLogger("engines")
    library.addHandler(handler)
    return Forwarder(lambda severity, message: library.log(levels.get(severity, logging.ERROR), message))


def killed_after(text):
    """TensorRT's own logger, in a process that dies as soon as it has logged the text."""
    own = trt.Logger(trt.Logger.INFO)

    def receive(severity, message):
        own.log(severity, message)
        if text in message:
            os.kill(os.getpid(), signal.SIGKILL)

    return Forwarder(receive)


def logger_for(options):
    if options.two_handlers:
        return two_handlers()
    if options.killed_after:
        return killed_after(options.killed_after)
    return trt.Logger(trt.Logger.VERBOSE if options.verbose else trt.Logger.INFO)


def configure(builder, options):
    config = builder.create_builder_config()
    if options.batches:
        profile = builder.create_optimization_profile()
        profile.set_shape("x", *([batch, options.channels, 16, 16] for batch in options.batches))
        config.add_optimization_profile(profile)
    if options.fp16:
        config.set_flag(trt.BuilderFlag.FP16)
    if options.level is not None:
        config.builder_optimization_level = options.level
    if options.timing_cache:
        cache = config.create_timing_cache(options.timing_cache.read_bytes())
        config.set_timing_cache(cache, ignore_mismatch=False)
    return config


def build(path, logger, options):
    builder = trt.Builder(logger)
    network = builder.create_network()
    parser = trt.OnnxParser(network, logger)
    if not parser.parse_from_file(path):
        return None
    if options.no_outputs:
        network.unmark_output(network.get_output(0))
    config = configure(builder, options)
    for limit in options.workspaces:
        config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, limit)
        if engine := builder.build_serialized_network(network, config):
            return engine
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--batches", type=int, nargs=3, help="a profile's minimum, optimum and maximum")
    parser.add_argument("--channels", type=int, default=3, help="of that profile")
    parser.add_argument("--fp16", action="store_true")
    parser.add_argument("--killed-after")
    parser.add_argument("--level", type=int)
    parser.add_argument("--no-outputs", action="store_true")
    parser.add_argument("--timing-cache", type=Path)
    parser.add_argument("--two-handlers", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    parser.add_argument("--workspaces", type=int, nargs="+", default=[2**30], help="limits to try in turn")
    options = parser.parse_args()
    logger = logger_for(options)
    engines = [build(path, logger, options) for path in options.models]
    return int(engines[-1] is None)


if __name__ == "__main__":
    sys.exit(main())
