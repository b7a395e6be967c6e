"""The kinds of failure, as alerts and tables find them."""

from typing import NamedTuple

from tools.monitoring.promql import AT_START, FAILED, WHILE_SERVING
from trtexporter.metrics import catalogue
from trtexporter.records.advice import Setting
from trtexporter.records.metric import Metric


class Kind(NamedTuple):
    name: str
    """As the `kind` of trt_failure_info."""
    words: str
    setting: Setting
    times: Metric
    """With `matchers`, the gauge that says when it last happened."""
    matchers: tuple[str, ...] = ()


BUILD = Kind("build", "build", "tensorrt", catalogue.LAST_BUILD, (FAILED,))
BENCHMARK = Kind("benchmark", "benchmark", "tensorrt", catalogue.LAST_BENCHMARK_FAILURE)
ENGINE_LOAD = Kind("engine_load", "engine load", "tensorrt", catalogue.LAST_ENGINE_LOAD_FAILURE)
MODEL_LOAD = Kind("model_load", "model load", "server", catalogue.LAST_MODEL_LOAD_FAILURE)
START = Kind("start", "server start", "server", catalogue.LAST_SERVER_FAILURE, (AT_START,))
CRASH = Kind("crash", "server crash", "server", catalogue.LAST_SERVER_FAILURE, (WHILE_SERVING,))
RUNTIME = Kind("runtime", "runtime error", "server", catalogue.LAST_RUNTIME_ERROR)
FALLBACK = Kind("fallback", "fallback", "tensorrt", catalogue.LAST_FALLBACK)

ALL = (BUILD, BENCHMARK, ENGINE_LOAD, MODEL_LOAD, START, CRASH, RUNTIME, FALLBACK)
OF_SERVERS = (START, CRASH)
