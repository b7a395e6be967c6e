"""vLLM: its API server and its offline `LLM()`, alone or inside NIM, Dynamo, Ray or Triton."""

import re
from collections.abc import Callable

from msgspec import structs

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import NUMBER, Dialect, Events, Match, Rule, as_tuple
from trtexporter.dialects.serving import (
    AS_RAISED,
    LISTENING,
    SERVING,
    STOPPING,
    WORKING,
    began,
    called,
    crashed,
    explains,
    first_line,
    flag_refused,
    kv_cache,
    start,
    start_failed,
    uncaught,
)
from trtexporter.records.events import Producer, Stage, Step

_PROCESS = re.compile(r"\(([^()\s]{1,200})(?: rank=\d+)? pid=(\d{1,10})(?:, ip=([\w.:]{1,45}))?\)")
# Any other process is a Ray actor that holds an engine of its own.
_OWN_PROCESS = re.compile(r"APIServer|ApiServer|EngineCore|Worker(?:_|$)|\w*(?:Vllm|Ray)Worker|DPCoord")
_PREFIX_LENGTH = 400
_MODEL = re.compile(r"""\bmodel(?:_tag)?(?:=|': )'([^']{1,1024})'""")
_DRAFT_MODEL = re.compile(r"speculative_config': \{[^{}]{0,1024}")
_SERVED_NAME = re.compile(r"""\bserved_model_name(?:=|': )\[?'?(?!None\b)([^',)\]\s]{1,1024})""")
_LOGGER = r"\.py:\d+\] $|^$|\w: $"
_AS_RUNTIME_ERROR = rf"{AS_RAISED}RuntimeError: $"
_OWN_EXCEPTION = rf"{AS_RAISED}vllm\.[\w.]+$"
_SERVER_ON = r"(?:API )?server (?:\d+ )?on "
_FATAL_EXIT = r"(?!0|-15|-2\b)"

_STILL_WORKING = structs.replace(WORKING, opens=False)


def _rule(
    literal: str, after: str, gives: Events | Callable[[Match], Events | None], before: str = ""
) -> Rule:
    """A rule whose steps say which replica and which rank wrote the line."""

    def read(found: Match) -> Events | None:
        events = gives(found) if callable(gives) else gives
        processes = _PROCESS.findall(found.string, 0, min(found.start(), _PREFIX_LENGTH))
        if not (events and processes):
            return events
        (outer, pid, host), rank = processes[0], " ".join(processes[-1][1:])
        # Ray prints one replica's line for all that wrote the same.
        is_shared = found.string.endswith("x across cluster]")
        replica = None if _OWN_PROCESS.match(outer) else f"{pid} {host}"
        return tuple(
            structs.replace(each, key=replica if each.message_id or not is_shared else None, rank=rank)
            if isinstance(each, Step)
            else each
            for each in as_tuple(events)
        )

    return Rule(literal, after, read, before)


def _names(found: Match) -> Events:
    model, served = _MODEL.search(_DRAFT_MODEL.sub("", found.string)), _SERVED_NAME.search(found.string)
    return called(model=model and model[1], served_name=served and served[1])


def _first_line(found: Match, message_id: str, *, listens: bool = False) -> Step:
    prefix = found.string[: found.start()]
    if "(ApiServer_" in prefix:
        # One of several front ends, which start beside the engine.
        return structs.replace(WORKING, until=Stage.END)
    listens = listens or any(mark in prefix for mark in ("(APIServer", "api_server.py", "cli_args.py"))
    return first_line(message_id, listens=listens)


def _arguments(found: Match) -> Events:
    return _first_line(found, "arguments"), *as_tuple(_names(found))


def _engine_created(found: Match) -> Events:
    """Read the engine's first line. It begins the start, unless the engine has a process of its own."""
    stage = Stage.START if "(EngineCore" in found.string[: found.start()] else Stage.LAUNCH
    return start("progressed", stage, "engine"), *as_tuple(_names(found))


def _timed_phase(phase: str) -> Callable[[Match], Step]:
    return lambda m: start("progressed", Stage.START, phase=phase, seconds=float(m[1]), timer="builder")


def _downloaded(found: Match) -> Events:
    return began("weights"), start("noted", phase="download", seconds=float(found[1]), timer="builder")


def _graphs_captured(found: Match) -> Events:
    """Time the CUDA graphs, and take the engine as up: before 0.6.5, no later line says so."""
    return _timed_phase("cuda_graphs")(found), start("produced", Stage.RETURN)


def _dynamo_worker_up(found: Match) -> Events:
    return WORKING, called(model=found[1]), start("succeeded", Stage.RETURN)


def _process_gone(found: Match) -> Events:
    """Read that a process is gone. It may be no crash: an offline engine says so when its script ends."""
    is_certain = "(APIServer" in found.string[:_PREFIX_LENGTH] or "(exit code: -9)" in found.string
    return Step("crash", "failed" if is_certain else "raised", cause=cause_of(found.string))


DIALECT = Dialect(
    producer=Producer("vllm"),
    how_to_log_info="leave VLLM_LOGGING_LEVEL at INFO; for NIM, set NIM_LOG_LEVEL=INFO",
    rules=(
        # The beginning
        _rule("vLLM API server", r" version \S", lambda m: _first_line(m, "version", listens=True)),
        _rule("  version ", r"\d\S*$", lambda m: _first_line(m, "logo"), before="█ ▀▄▀ █$"),
        _rule("non-default args: ", r"\{", _arguments, r"\.py:\d+\] $|^$|_default_args: $"),
        _rule("args: Namespace(", "", _arguments, before=r"api_server\.py:\d+\] $"),
        _rule(
            ") with config: model=", "", _engine_created, before=r"Initializing an? (?:V\d )?LLM engine \(v"
        ),
        _rule("LLM engine with config: model=", "", _engine_created, before="Initializing an $"),
        _rule(": error: ", "", flag_refused, before=r"(?:^|\s)(?:vllm(?: serve)?|api_server\.py)$"),
        # This node only holds ranks of a server that starts on another.
        _rule(" headless multiproc executor", "", start("cancelled")),
        # The work. Other servers borrow vLLM's loader, so its older lines show no start.
        _rule("Starting to load model ", r"\S", began("weights"), before=r"model_runner\w*\.py:\d+\] $"),
        Rule("Loading model weights took ", "", _STILL_WORKING, wakes=False),
        _rule("Time spent downloading weights for ", rf".{{1,1024}}: {NUMBER} sec", _downloaded),
        _rule("Loading weights took ", f"{NUMBER} sec", _timed_phase("weights"), _LOGGER),
        _rule("Model loading took ", r"[\d.]+ Gi?B", WORKING),
        _rule("torch.compile t", f"(?:akes|ook) {NUMBER} s in total", _timed_phase("compile")),
        _rule(
            "Available KV cache memory: ", f"{NUMBER} GiB", lambda m: (WORKING, *kv_cache(gib=float(m[1])))
        ),
        _rule(
            " KV cache size: ",
            r"(\d[\d,]{0,18}) tokens",
            lambda m: (WORKING, *kv_cache(tokens=int(m[1].replace(",", "")))),
            before=r"(?:GPU|CPU|\.py:\d+\] .*)$",
        ),
        _rule(", # CPU blocks: ", r"\d", WORKING),
        _rule("Autotuning process starts", "", began("autotune"), before="flashinfer"),
        _rule("Autotuning process ends", "", WORKING, before="flashinfer"),
        _rule("Graph capturing finished in ", f"{NUMBER} sec", _graphs_captured),
        # Ready
        _rule("kv cache, warmup model) took ", "", start("succeeded", Stage.RETURN)),
        _rule("Starting vLLM ", _SERVER_ON, LISTENING, r"\.py:\d+\] $"),
        # In a JSON record it has no prefix, and then reads like a launch script's echo.
        Rule("Starting vLLM ", _SERVER_ON, structs.replace(LISTENING, opens=False), "^$", wakes=False),
        _rule("VllmWorker for ", r"(\S{1,1024}) has been initialized", _dynamo_worker_up),
        _rule(
            "Available routes are:", "", start("produced", Stage.END), r"(?:launcher|api_server)\.py:\d+\] $"
        ),
        Rule("Using default chat template", "", start("noted", opens=False), wakes=False),
        _rule(", Avg generation throughput", r": (?!0\.0 )", SERVING, "Avg prompt throughput: "),
        Rule("Processed prompts: ", r" *\d+%", start("used", opens=False), wakes=False),
        # A failed start
        _rule("EngineCore failed to start.", "$", start_failed),
        _rule("WorkerProc failed to start.", "$", start_failed),
        _rule("Engine core initialization failed", "", start_failed, _AS_RUNTIME_ERROR),
        _rule("Engine process failed to start", "", start_failed, _AS_RUNTIME_ERROR),
        _rule(", in build_async_engine_client", "$", uncaught, before=r"vllm.entrypoints."),
        _rule("api_server.py", r'", line \d+, in <module>$', uncaught, before=r"vllm.entrypoints.openai.$"),
        _rule("from vllm.entrypoints.cli.main import main", "$", uncaught, before=r"^\s+$"),
        # A death, before or after it was ready
        _rule("EngineCore encountered a fatal error.", "$", crashed),
        _rule("EngineCore hit an exception: ", "", crashed),
        _rule("EngineDeadError", ":|$", crashed, _OWN_EXCEPTION),
        _rule(
            ", terminating server process", "", crashed, before="LLMEngine (?:has failed|is already dead)$"
        ),
        _rule("Engine background task failed", "$", crashed),
        _rule("Engine iteration timed out. This", "", crashed),
        _rule("Got fatal signal from worker processes", "", crashed),
        _rule("died unexpectedly, shutting down client", "", _process_gone),
        _rule(" died unexpectedly", "", _process_gone, before=r"Worker ?[Pp]roc \S+$"),
        _rule(" died, exit code: ", _FATAL_EXIT, crashed, before=r"VllmWorkerProcess pid \d+$"),
        _rule("Engine process (pid ", r"\d+\) died", crashed, before="RuntimeError.{1,3}$"),
        _rule("engine core exited unexpectedly", "", _process_gone, before="MPClient: $"),
        _rule("No heartbeat received from MQLLMEngine", "", explains),
        # An orderly stop
        Rule("Shutting down FastAPI HTTP server", "", STOPPING, wakes=False),
        Rule("EngineCore: trigger received signal", "", Step("crash", "cancelled", opens=False), wakes=False),
        Rule("API server: shutdown triggered", "", STOPPING, wakes=False),
    ),
)
