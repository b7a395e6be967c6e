"""TensorRT-LLM as a server: trtllm-serve, trtllm-bench, its LLM API, and Dynamo's worker."""

import re

from trtexporter.dialects import tensorrt_llm
from trtexporter.dialects.causes import raised_by, request_id
from trtexporter.dialects.dialect import NUMBER, Dialect, Events, Match, Rule, excerpt
from trtexporter.dialects.process import death
from trtexporter.dialects.serving import (
    AS_RAISED,
    SERVING,
    WORKING,
    began,
    called,
    crashed,
    first_line,
    kv_cache,
    start,
    start_failed,
    start_failed_for,
    uncaught,
)
from trtexporter.records.events import Stage, Step, Trouble
from trtexporter.records.reasons import Cause, Weight

_LOGGER = r"\[TRT-LLM\]"
_COMMANDS = ("trtllm-serve", "trtllm-bench")
_PER_GIB = {"G": 1, "M": 1024}
_MODEL = re.compile(r"\bmodel(?:_path)?='?([^\s',)]{1,1024})")
_SERVED_NAME = re.compile(r"\bserved_model_name='?(?!None\b)([^\s',)]{1,1024})")

# Its runtime prints these for a script such as run.py too, which is no server.
_MAY_BE_SERVER = start("hinted")
_ENGINE_UP = start("produced", Stage.RETURN)
_AT_WORK = start("succeeded", Stage.RETURN, opens=False)


def _dynamo_worker(found: Match) -> Events:
    model, served = _MODEL.search(found.string), _SERVED_NAME.search(found.string)
    return first_line("dynamo"), called(model=model and model[1], served_name=served and served[1])


def _weights_loaded(found: Match) -> Events:
    """Only the PyTorch backend prints this, at any log level. Its first KV cache is a trial."""
    return start("hinted", Stage.OPTIMIZE, phase="weights", seconds=float(found[1]))


def _allocated(found: Match) -> Events:
    return _MAY_BE_SERVER, *kv_cache(gib=float(found[1]) / _PER_GIB[found[2]], tokens=int(found[3]))


def _request_failed(found: Match) -> Events:
    trouble = Trouble(raised_by(found.string), request=request_id(found.string))
    return start("noted"), trouble


def _loop_failed(found: Match) -> Events:
    return Step("crash", "failed", cause=raised_by(found.string))


def _usage_refused(found: Match) -> Events:
    """Fail a start whose command line was refused. The next line says which flag was wrong."""
    return first_line("refused"), start(
        "failed", cause=Cause("bad_arguments", Weight.EXCEPTION, excerpt(found.string))
    )


DIALECT = Dialect(
    producer=tensorrt_llm.DIALECT.producer,
    rules=(
        # The beginning
        Rule("Using LLM with ", "(?:PyTorch|TensorRT|AutoDeploy) backend", first_line("llm")),
        Rule("Preparing to run ", r"\w+ benchmark", first_line("benchmark"), _LOGGER),
        Rule(
            "Initializing the worker with config: ",
            r".*\b(?:namespace|model)\b",
            _dynamo_worker,
            r"INFO [\w.]+: $|^$",
        ),
        *(Rule(command, r"[\w ]* --help' for help", _usage_refused, "Try '$") for command in _COMMANDS),
        # Its name
        Rule("refetching ", r"(/\S{1,1024})/[^/\s]+ to memory", lambda m: called(weights=m[1]), _LOGGER),
        Rule(
            " tokenizer=",
            "",
            lambda m: called(model=m.string.split("'")[1]),
            before=r"^model='[^']+'$",
            wakes=False,
        ),
        # The work
        Rule(" GB for model weights", "", WORKING, _LOGGER),
        Rule("Model init total -- ", f"{NUMBER}s", _weights_loaded),
        Rule("Autotuning process starts", "", began("autotune"), _LOGGER),
        Rule("Autotuning process ends", "", WORKING, _LOGGER),
        Rule("Creating CUDA graph instances for ", "", began("cuda_graphs")),
        Rule("Running CUDA graph capture for ", "", began("cuda_graphs")),
        Rule("Memory used after loading model weights", "", WORKING),
        Rule("Peak memory during memory usage profiling", "", start("progressed", Stage.ASSEMBLE)),
        Rule("Setting PyTorch memory fraction", "", WORKING, _LOGGER),
        Rule("] LLM Args:", "", WORKING, _LOGGER),
        Rule("[warmup][pid=", r".{0,200}\] summary: ", WORKING),
        Rule("[startup][pid=", r"\d+\] executor_(?:creation|proxy): (?:start|done)", WORKING),
        # The KV cache
        Rule(
            "] Allocated ",
            rf"{NUMBER} ([GM])i?B for max tokens in paged KV cache \((\d{{1,15}})\)",
            _allocated,
        ),
        Rule(
            "device quota set to ",
            f"{NUMBER}GiB",
            lambda m: (_MAY_BE_SERVER, *kv_cache(gib=float(m[1]))),
            "KV cache manager",
        ),
        Rule(
            "[INFO] Allocate ",
            r"(\d{1,15}) bytes for k/v cache",
            lambda m: (_MAY_BE_SERVER, *kv_cache(gib=int(m[1]) / 2**30)),
        ),
        Rule(
            "[INFO] Using ",
            r"(\d{1,15}) (?:total )?tokens in paged KV cache",
            lambda m: (_MAY_BE_SERVER, *kv_cache(tokens=int(m[1]))),
        ),
        # Ready. Nothing says whether a listener is to come.
        Rule("get signal from executor worker", "", _ENGINE_UP),
        Rule("] Executor started.", "", _AT_WORK, _LOGGER),
        Rule("] Setting up for warmup", "", _AT_WORK, _LOGGER),
        Rule("] Starting benchmark", "", _AT_WORK, _LOGGER),
        Rule("Registering model with endpoint types", "", _AT_WORK, wakes=False),
        Rule("TRT-LLM engine health monitor started", "", start("succeeded", Stage.RETURN)),
        Rule("Processed requests: ", r" *\d+%", start("used", Stage.USE, opens=False), wakes=False),
        Rule(", num_scheduled_requests", "(?: =|:) [1-9]", SERVING, _LOGGER),
        # A failed start
        Rule("Failed to initialize executor on rank ", r"\d", start_failed_for),
        Rule("Executor worker initialization error", "", start_failed, _LOGGER),
        Rule(
            "Executor worker died during initialization",
            "",
            start_failed,
            rf"\[E\].* $|{AS_RAISED}RuntimeError: $",
        ),
        Rule("Executor worker returned error", "", start_failed, rf"{AS_RAISED}RuntimeError: $"),
        Rule("trtllm-serve", r'", line \d+, in <module>', uncaught),
        # Errors and deaths while it serves
        Rule(
            "Encountered an error in ",
            r"(?:forward\w*|sampling|decode|\w+ function)\b",
            _request_failed,
            r"\[E\].*$|\[ERROR\].*$",
        ),
        Rule(
            "Encountered error for requestId ",
            r"\d+: (?!Encountered an error when fetching)",
            _request_failed,
            r"\[ERROR\]|\[E\]",
        ),
        Rule("Internal server error: ", "", _request_failed, _LOGGER),
        Rule("Error in event loop: ", "", _loop_failed, _LOGGER),
        Rule("Hang detected ", r"(?:after|on rank) \d", crashed, _LOGGER),
        Rule("TRT-LLM engine is unhealthy: ", "", _loop_failed),
        Rule("TRT-LLM engine recorded a fatal error", "", _loop_failed),
        Rule("after fatal TRT-LLM engine error", "", crashed),
        death("!!! Segfault encountered !!!"),
    ),
)
