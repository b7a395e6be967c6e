"""Alerts on inference servers: their starts, their crashes, and errors while they serve."""

from tools.monitoring import board, kinds, promql
from tools.monitoring.alerts.common import (
    LATELY,
    MODEL,
    PLACE,
    REASON,
    Alert,
    Dashboard,
    highest,
    lately,
    oldest,
    on_failure,
    open_for,
    threshold,
)
from tools.monitoring.promql import FAILED, LAST_HOUR, WHILE_SERVING, located, select
from trtexporter.metrics import catalogue

# Triton's series have no model.
_SERVER = "{{ $labels.tool }}{{ with $labels.model }} ({{ . }}){{ end }}"
_TIME_OPEN = "{{ $value | humanizeDuration }}"
_STUCK = threshold("seconds", promql.STUCK_START_SECONDS)
SLOWER_RATIO = threshold("ratio", promql.SLOWER)
SLOWER_BAR = promql.Bar(threshold("earlier", promql.BAR.earlier), threshold("seconds", promql.BAR.seconds))
_FIND_THE_WAIT = (
    "Read the end of its log. A download, an engine build or a compilation may only be slow; "
    "if nothing moves, `py-spy dump` or `gdb` shows what it waits for."
)


def _of_each_server(series: str) -> str:
    """`pod` stays: replicas that fail once each are no loop."""
    return f"max without (instance, outcome, stage, reason) ({located(series)})"


def _failures_in_an_hour() -> str:
    ends = select(catalogue.RECENT_SERVER_START_END, FAILED)
    starts = _of_each_server(f"max_over_time({ends}[1h]) > time() - {LAST_HOUR.seconds}")
    # A crash has no series of its own, so count the times that its gauge has held. Each is taken only in its
    # first 15 minutes, which leaves out old logs, and makes an hour of the 45.
    fresh = f"{select(catalogue.LAST_SERVER_FAILURE, WHILE_SERVING)} > time() - {LATELY.seconds}"
    crashes = f"changes(({_of_each_server(fresh)})[45m:30s]) + 1"
    return f"sum without (start_id) (sgn({starts}) or ({crashes}))"


def _crash_loop() -> str:
    down = f"{select(catalogue.SERVER_READY)} == 0"
    just_failed = f"{select(catalogue.LAST_SERVER_FAILURE)} > time() - {LATELY.seconds}"
    unmended = _of_each_server(f"{down} or {just_failed}")
    looping = f"{_failures_in_an_hour()} >= {threshold('failures', 3)} and {unmended}"
    return f"max without (pod, node) ({looping})"


CRASH_LOOP = Alert(
    "TensorRTServerCrashLooping",
    _crash_loop(),
    f"{_SERVER} keeps failing in {PLACE}: {{{{ $value }}}} times in an hour",
    "One server has failed to start, or crashed, at least three times in the last hour. The alert ends "
    "15 minutes after the last failure, if the server is ready or gone by then.",
    ("If it began with a rollout, roll back.",),
    culprit=highest(catalogue.LAST_SERVER_FAILURE, LAST_HOUR.duration),
    failures=kinds.OF_SERVERS,
    severity="critical",
)

SERVERS = (
    on_failure(
        kinds.START,
        "TensorRTServerStartFailed",
        f"{_SERVER} did not start in {PLACE}: {REASON}",
        "Triton, TensorRT-LLM, vLLM or NIM gave up or died before it was ready.",
    ),
    on_failure(
        kinds.CRASH,
        "TensorRTServerCrashed",
        f"{_SERVER} crashed in {PLACE}: {REASON}",
        "A server that was ready died with no orderly stop.",
    ),
    CRASH_LOOP,
    Alert(
        "TensorRTServerStartStuck",
        f"{open_for(catalogue.SERVER_STARTING)} > {_STUCK}",
        f"{_SERVER} in {PLACE} is still starting after {_TIME_OPEN}",
        "A server has been starting for more than half an hour.",
        (
            "Check that the process is alive. One that was killed and not restarted looks the same.",
            _FIND_THE_WAIT,
            "On several GPUs, a rank that waits for the others is common: run with `NCCL_DEBUG=WARN`.",
        ),
        culprit=oldest(catalogue.SERVER_STARTING),
        wait="5m",
    ),
    Alert(
        "TensorRTModelLoadStuck",
        f"{open_for(catalogue.MODEL_LOADING)} > {_STUCK}",
        f"Triton in {PLACE} is still loading {MODEL} after {_TIME_OPEN}",
        "Triton has been loading a model for more than half an hour.",
        (_FIND_THE_WAIT, "For a Python model, look at its `initialize`, in `triton_python_backend_stub`."),
        culprit=oldest(catalogue.MODEL_LOADING),
        wait="5m",
    ),
    Alert(
        "TensorRTRuntimeErrors",
        # The errors that end a benchmark have an alert of their own.
        f"{lately(kinds.RUNTIME)} unless ignoring (precision, reason) {lately(kinds.BENCHMARK)}",
        f"{_SERVER} has runtime errors in {PLACE}: {REASON}",
        "A program logged an error outside any build, load or start, and went on. "
        "Requests may be failing while it looks ready.",
        ("If CUDA errors keep coming, restart it: a faulted CUDA context stays broken.",),
        culprit=highest(catalogue.LAST_RUNTIME_ERROR, LATELY.duration),
        failures=(kinds.RUNTIME,),
    ),
    on_failure(
        kinds.FALLBACK,
        "TensorRTFallback",
        f"{_SERVER} went on without TensorRT in {PLACE}: {REASON}",
        "A framework gave up on TensorRT, and runs all or part of the model more slowly until the program "
        "starts again.",
    ),
)

SLOWER = Alert(
    "TensorRTServerStartSlower",
    f"max without (node) ({promql.slowdown(catalogue.RECENT_SERVER_START_SECONDS, LAST_HOUR, SLOWER_BAR)}) "
    f"> {SLOWER_RATIO}",
    f'{_SERVER} in {PLACE} took {{{{ printf "%.1f" $value }}}} times as long to start as it used to',
    "A start of the last hour took over a minute, and over 1.5 times the longest of at least three "
    "[like starts](#like-builds) in the week before.",
    (
        "On the Serving dashboard, see which phase grew. A long `download` or `compile` means a lost cache: "
        "keep it on a volume.",
        "Check that the startupProbe still allows the whole start.",
    ),
    culprit=highest(catalogue.RECENT_SERVER_START_SECONDS, LAST_HOUR.duration),
    dashboard=Dashboard(board.SERVING, ("namespace", "host", "model")),
)
