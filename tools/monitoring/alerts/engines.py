"""Alerts on engines: their builds, their loads and their speed."""

from tools.monitoring import kinds, promql
from tools.monitoring.alerts.common import (
    DAY,
    LATELY,
    MODEL,
    PLACE,
    REASON,
    Alert,
    highest,
    lowest,
    oldest,
    on_failure,
    open_for,
    threshold,
)
from tools.monitoring.alerts.servers import CRASH_LOOP, SLOWER_BAR, SLOWER_RATIO
from tools.monitoring.promql import LAST_HOUR, located, select
from trtexporter.metrics import catalogue

_SHARE = "{{ $value | humanizePercentage }}"
_FULL = threshold("share", promql.GPU_FULL)
_MAKE_ROOM = "Lower the workspace limit, the batch size or the largest profile shape, or use a larger GPU."


def _oom_killed(state: str, modifier: str = "") -> str:
    return select(f"kube_pod_container_status_{state}_reason", 'reason="OOMKilled"') + f"{modifier} == 1"


def _build_oom_killed() -> str:
    """A log holds no exit status: a killed build stays open, or is unfinished once its container restarts."""
    same_pod = "on (namespace, pod)"
    just_killed = f"({_oom_killed('terminated')} unless {_oom_killed('terminated', ' offset 15m')})"
    still_open = f"{select(catalogue.BUILD_START)} and {same_pod} {just_killed}"
    cut_short = (
        f"{select(catalogue.RECENT_BUILD_END, promql.UNFINISHED)} > time() - {promql.STUCK_SECONDS} "
        f"and {same_pod} ({_oom_killed('last_terminated')} or {just_killed})"
    )
    either = located(f"({still_open}) or ({cut_short})")
    return f"max without (instance, build_id, outcome, reason, gpu_model) ({either})"


def _model_not_ready() -> str:
    failures = f"max without (node) ({promql.across_pods(select(catalogue.LAST_MODEL_LOAD_FAILURE))})"
    latest = f"topk without (reason) (1, {failures}) > time() - {DAY}"
    not_ready = f"{latest} and ignoring (reason) {promql.model_readiness()} == 0"
    # A broken model usually ends Triton, and one page is enough. A disabled rule is not in ALERTS.
    paged = select("ALERTS", f'alertname="{CRASH_LOOP.name}"', 'alertstate="firing"', 'tool="triton"')
    return f"({not_ready}) unless on ({promql.WHERE}) {paged}"


def _gpu_nearly_full() -> str:
    used = select(catalogue.GPU_MEM, 'scope="device"')
    share = f"max without (gpu_model) ({used} / ignoring (scope) {select(catalogue.GPU_CAPACITY)})"
    building = f"sgn({select(catalogue.BUILD_START)} > time() - {DAY})"
    by_build = f"{building} * ignoring (tool, model, precision) group_left () {share}"
    return f"{promql.across_pods(by_build)} > {_FULL}"


FAILURES = (
    on_failure(
        kinds.BUILD,
        "TensorRTBuildFailed",
        f"Building {MODEL} failed in {PLACE}: {REASON}",
        "An engine build failed.",
    ),
    on_failure(
        kinds.BENCHMARK,
        "TensorRTBenchmarkFailed",
        f"The engine of {MODEL} did not run in {PLACE}: {REASON}",
        "trtexec had an engine, but its inference failed.",
    ),
    Alert(
        "TensorRTBuildOOMKilled",
        _build_oom_killed(),
        f"Building {MODEL} was cut short in {PLACE}: OOMKilled",
        "A container of the pod was killed for its use of host memory while a build was open. "
        "It needs kube-state-metrics.",
        (
            "Confirm it with `kubectl describe pod`.",
            "Raise the container's memory limit. The builder can need several times the model's size in host "
            "memory, far more than serving the engine does.",
        ),
        culprit=highest(catalogue.BUILD_START, "2h"),
    ),
    Alert(
        "TensorRTBuildStuck",
        f"{open_for(catalogue.BUILD_START)} > {threshold('seconds', promql.STUCK_SECONDS)}",
        f"Building {MODEL} in {PLACE} has no result after {{{{ $value | humanizeDuration }}}}",
        "A build has been open for more than two hours.",
        (
            "Check that the process is alive. One that was killed prints nothing, so its build looks open.",
            "If it is alive and the GPU is busy, it is still timing tactics. A timing cache or a lower "
            "`--builderOptimizationLevel` shortens the next build.",
        ),
        culprit=oldest(catalogue.BUILD_START),
        wait="5m",
    ),
    on_failure(
        kinds.ENGINE_LOAD,
        "TensorRTEngineLoadFailed",
        f"The engine of {MODEL} did not load in {PLACE}: {REASON}",
        "An engine could not be deserialized.",
    ),
    on_failure(
        kinds.MODEL_LOAD,
        "TensorRTModelLoadFailed",
        f"Triton could not load {MODEL} in {PLACE}: {REASON}",
        "Triton failed to load a model, on any backend. "
        "By default that ends the server before its own metrics port opens.",
    ),
    Alert(
        "TensorRTModelNotReady",
        _model_not_ready(),
        f"No version of {MODEL} is ready in {PLACE}: {REASON}",
        "A model failed to load, and no version of it is ready in any pod of the workload. "
        f"The alert gives way to {CRASH_LOOP.name}.",
        ("Requests for this model fail: roll back to the last version or image that loaded.",),
        culprit=highest(catalogue.LAST_MODEL_LOAD_FAILURE, LATELY.duration),
        failures=(kinds.MODEL_LOAD,),
        severity="critical",
        wait="10m",
    ),
)

MEMORY = (
    Alert(
        "TensorRTGpuPeakHigh",
        f"max without (build_id, outcome, reason) ({promql.peak_share(LAST_HOUR)}) > {_FULL}",
        f"Building {MODEL} in {PLACE} took {_SHARE} of the memory of its {{{{ $labels.gpu_model }}}}",
        "A build of the last hour peaked above 90% of its GPU's memory. The next may run out, or skip "
        "tactics and give a slower engine.",
        (_MAKE_ROOM,),
        culprit=highest(catalogue.RECENT_BUILD_PEAK_GPU_MEM, LAST_HOUR.duration),
    ),
    Alert(
        "TensorRTGpuNearlyFull",
        _gpu_nearly_full(),
        f"The GPU on which {MODEL} is building in {PLACE} is {_SHARE} full",
        "The last figure that an open build logged for the whole device is above 90% of its memory.",
        ("Run `nvidia-smi`, or `tegrastats` on a Jetson, to see what else uses the memory.", _MAKE_ROOM),
        culprit=oldest(catalogue.BUILD_START),
    ),
)

LIKE_BUILDS = """\
### Like builds

A result is compared with those of the same model, tool, namespace, host and labels of your own, and a
build also with the same kind of GPU. A label that changes with each run, such as a commit, leaves no
baseline.

Results of the same workload, program, textfile and precision come first. If there are fewer than three,
workloads with no result in the last hour are taken too, since CI often names each run anew. Last, a
`strongly_typed` build is compared with other precisions, which it replaces when TensorRT is upgraded.
Triton's starts, and models called `unknown` or `model`, have only the first."""

REGRESSIONS = (
    Alert(
        "TensorRTBuildSlower",
        f"{promql.slowdown(catalogue.RECENT_BUILD_SECONDS, LAST_HOUR, SLOWER_BAR)} > {SLOWER_RATIO}",
        f'Building {MODEL} in {PLACE} took {{{{ printf "%.1f" $value }}}} times as long as it used to',
        "A build of the last hour took over a minute, and over 1.5 times the longest of at least three "
        "[like builds](#like-builds) in the week before.",
        (
            "On the Builds dashboard, check the timing cache: a lost one is the usual cause.",
            "See which phase grew, and whether the TensorRT version changed.",
        ),
        culprit=highest(catalogue.RECENT_BUILD_SECONDS, LAST_HOUR.duration),
    ),
    Alert(
        "TensorRTThroughputLower",
        f"{promql.throughput_kept(LAST_HOUR, SLOWER_BAR)} < {threshold('ratio', promql.LOWER_THROUGHPUT)}",
        f"{MODEL} in {PLACE} reached only {_SHARE} of its usual throughput",
        "A trtexec benchmark of the last hour gave under 80% of the median of at least three "
        "[like ones](#like-builds) in the week before.",
        (
            "Run the benchmark again on an idle GPU: other work and throttling both lower it.",
            "Look for `tactic_skipped` and `insufficient_workspace` warnings on the Builds dashboard, and "
            "for a change of batch size, which no label shows.",
        ),
        culprit=lowest(catalogue.RECENT_BENCHMARK_THROUGHPUT, LAST_HOUR.duration),
    ),
)
