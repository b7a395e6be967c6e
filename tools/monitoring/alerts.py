"""Every alert: its rule, and its entry in the runbook."""

from dataclasses import dataclass
from typing import Literal

from tools.monitoring import promql
from tools.monitoring.promql import LAST_HOUR, Window, happened, located, select
from trtexporter.metrics import catalogue


@dataclass(frozen=True)
class Alert:
    name: str
    expr: str
    summary: str
    meaning: str
    steps: tuple[str, ...]
    severity: Literal["critical", "warning", "info"] = "warning"
    wait: str | None = None


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    alerts: tuple[Alert, ...]
    interval: str | None = None


_LATELY = Window.of_minutes(15)
# Without this bound, an old log that stops in mid-build or after a failed load would fire for ever.
_DAY = 86400

_MODEL = "{{ $labels.model }}"
_REASON = "{{ $labels.reason }}"
_PLACE = "{{ with $labels.namespace }}{{ . }}/{{ end }}{{ $labels.where }}"
_SHARE = "{{ $value | humanizePercentage }}"
_EXPORTER = "trtexporter on {{ or $labels.node $labels.instance }}"

_SEE_REASON = "Look up the alert's `reason` under [Reasons](#reasons)."
_SEE_EVIDENCE = (
    "Read the line that shows the cause on the exporter's status page, through `kubectl port-forward POD "
    "10480` or `ssh -L 10480:localhost:10480 HOST`. Or pipe the log into `trtexporter scan -`."
)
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


def _build_stuck() -> str:
    open_for = f"time() - {select(catalogue.BUILD_START)} < {_DAY}"
    return f"{promql.across_pods(open_for)} > {promql.STUCK_SECONDS}"


def _model_not_ready() -> str:
    failures = f"max without (node) ({promql.across_pods(select(catalogue.LAST_MODEL_LOAD_FAILURE))})"
    latest = f"topk without (reason) (1, {failures}) > time() - {_DAY}"
    return f"{latest} and ignoring (reason) {promql.model_readiness()} == 0"


def _gpu_nearly_full() -> str:
    used = select(catalogue.GPU_MEM, 'scope="device"')
    share = f"max without (gpu_model) ({used} / ignoring (scope) {select(catalogue.GPU_CAPACITY)})"
    building = f"sgn({select(catalogue.BUILD_START)} > time() - {_DAY})"
    by_build = f"{building} * ignoring (tool, model, precision) group_left () {share}"
    return f"{promql.across_pods(by_build)} > {promql.GPU_FULL}"


_FAILURES = (
    Alert(
        "TensorRTBuildFailed",
        happened(select(catalogue.LAST_BUILD, promql.FAILED), _LATELY),
        f"Building {_MODEL} failed in {_PLACE}: {_REASON}",
        "An engine build failed in the last 15 minutes. The alert ends by itself, mended or not.",
        (_SEE_REASON, _SEE_EVIDENCE),
    ),
    Alert(
        "TensorRTBuildOOMKilled",
        _build_oom_killed(),
        f"Building {_MODEL} was cut short in {_PLACE}: OOMKilled",
        "A container of the pod was killed for its use of host memory while a build was open. "
        "It needs kube-state-metrics, and is quiet without it.",
        (
            "Confirm it with `kubectl describe pod`, using the alert's `namespace` and `pod`.",
            "Raise the container's memory limit. The builder can need several times the model's size in host "
            "memory, far more than serving the engine does.",
        ),
    ),
    Alert(
        "TensorRTBuildStuck",
        _build_stuck(),
        f"Building {_MODEL} in {_PLACE} has no result after {{{{ $value | humanizeDuration }}}}",
        "A build has been open for more than two hours. The alert ends after a day at the latest.",
        (
            "Check that the process is alive. One that was killed prints nothing, so its build looks open.",
            "If it is alive and the GPU is busy, it is still timing tactics. A timing cache or a lower "
            "`--builderOptimizationLevel` shortens the next build.",
        ),
        wait="5m",
    ),
    Alert(
        "TensorRTEngineLoadFailed",
        happened(select(catalogue.LAST_ENGINE_LOAD_FAILURE), _LATELY),
        f"The engine of {_MODEL} did not load in {_PLACE}: {_REASON}",
        "An engine could not be deserialized in the last 15 minutes.",
        (_SEE_REASON, _SEE_EVIDENCE),
    ),
    Alert(
        "TensorRTModelLoadFailed",
        happened(select(catalogue.LAST_MODEL_LOAD_FAILURE), _LATELY),
        f"Triton could not load {_MODEL} in {_PLACE}: {_REASON}",
        "Triton failed to load a model, on any backend, in the last 15 minutes. "
        "By default that ends the server before its own metrics port opens.",
        (_SEE_REASON, _SEE_EVIDENCE, "If the pod is restarting, the cause is in `kubectl logs --previous`."),
    ),
    Alert(
        "TensorRTModelNotReady",
        _model_not_ready(),
        f"No version of {_MODEL} is ready in {_PLACE}: {_REASON}",
        "A model failed to load, and no version of it is ready in any pod of the workload. "
        "The alert ends a day after the last failure at the latest.",
        ("Requests for this model fail: roll back to the last version or image that loaded.", _SEE_REASON),
        severity="critical",
        wait="10m",
    ),
)

_MEMORY = (
    Alert(
        "TensorRTGpuPeakHigh",
        f"max without (build_id, outcome, reason) ({promql.peak_share(LAST_HOUR)}) > {promql.GPU_FULL}",
        f"Building {_MODEL} in {_PLACE} took {_SHARE} of the memory of its {{{{ $labels.gpu_model }}}}",
        "A build of the last hour peaked above 90% of its GPU's memory. The next may run out, or skip "
        "tactics and give a slower engine.",
        (_MAKE_ROOM,),
        severity="info",
    ),
    Alert(
        "TensorRTGpuNearlyFull",
        _gpu_nearly_full(),
        f"The GPU on which {_MODEL} is building in {_PLACE} is {_SHARE} full",
        "The last figure that an open build logged for the whole device is above 90% of its memory.",
        ("Run `nvidia-smi`, or `tegrastats` on a Jetson, to see what else uses the memory.", _MAKE_ROOM),
    ),
)

_REGRESSIONS = (
    Alert(
        "TensorRTBuildSlower",
        f"{promql.slowdown(LAST_HOUR)} > {promql.SLOWER}",
        f'Building {_MODEL} in {_PLACE} took {{{{ printf "%.1f" $value }}}} times as long as it used to',
        "A build of the last hour took over a minute, and over 1.5 times the longest of at least three "
        "like builds in the week before.",
        (
            "On the Builds dashboard, check the timing cache: a lost one is the usual cause.",
            "See which phase grew, and whether the TensorRT version changed.",
        ),
        severity="info",
    ),
    Alert(
        "TensorRTThroughputLower",
        f"{promql.throughput_kept(LAST_HOUR)} < {promql.LOWER_THROUGHPUT}",
        f"{_MODEL} in {_PLACE} reached only {_SHARE} of its usual throughput",
        "A trtexec benchmark of the last hour gave under 80% of the median of at least three like "
        "benchmarks in the week before.",
        (
            "Run the benchmark again on an idle GPU: other work and throttling both lower it.",
            "Look for `tactic_skipped` and `insufficient_workspace` warnings on the Builds dashboard, and "
            "for a change of batch size, which no label shows.",
        ),
    ),
)

_EXPORTER_HEALTH = (
    Alert(
        "TensorRTExporterDown",
        f"{select('up', promql.OUR_JOB)} == 0",
        f"{_EXPORTER} cannot be scraped",
        "Prometheus cannot scrape an exporter whose job name contains `trtexporter`. "
        "Failures there raise no alert.",
        (
            "Read the error on Prometheus's targets page, then the exporter's own log.",
            "Outside the image it listens on 127.0.0.1 unless `--listen` says otherwise. On a cluster, check "
            "that no NetworkPolicy keeps Prometheus out.",
        ),
        wait="5m",
    ),
    Alert(
        "TensorRTExporterUnreadableLogs",
        select(catalogue.INPUT_FILES, 'state="unreadable"') + " > 0",
        f"{_EXPORTER} cannot read {{{{ $value }}}} of the paths of {{{{ $labels.input }}}}",
        "Files or folders match an input but cannot be opened, so builds in them go unseen.",
        (
            "The exporter's log names the paths.",
            "Pod logs belong to root: run the exporter with group 0 or, where that is not enough, as user 0.",
        ),
        wait="10m",
    ),
    Alert(
        "TensorRTExporterBehind",
        f"{select(catalogue.INPUT_BEHIND)} > {promql.BEHIND_BYTES}",
        f"{_EXPORTER} is {{{{ $value | humanize }}}}B behind on {{{{ $labels.input }}}}",
        "More than 1 MB of an input is unread. Results come late, and rotation may remove lines unread.",
        (
            "Check whether the exporter's CPU is throttled, and raise its limit.",
            "Leave out busy logs that hold no TensorRT lines with `--exclude`.",
        ),
        wait="10m",
    ),
    Alert(
        "TensorRTExporterEchoStalled",
        f"{select(catalogue.ECHO_BEHIND)} > {promql.BEHIND_BYTES}",
        f"{_EXPORTER} has {{{{ $value | humanize }}}}B of log waiting for its standard output",
        "More than 1 MB waits for `--echo`. In a sidecar, `kubectl logs` lags and the shared file grows.",
        ("Check what reads the exporter's standard output: in a pod, the container runtime and its disk.",),
        wait="10m",
    ),
    Alert(
        "TensorRTExporterStateAtRisk",
        f"{select(catalogue.SNAPSHOT_OK)} == 0",
        f"{_EXPORTER} cannot save its state, or has lost it",
        "Saves are failing, or the snapshot was corrupt at the last start. While they fail, a restart would "
        "lower counters, and `--truncate-at-mib` frees nothing.",
        ("The exporter's log names the cause.", "Check the disk under its state folder."),
        wait="5m",
    ),
    Alert(
        "TensorRTExporterDropping",
        f"increase({select(catalogue.DROPPED)}[15m]) > 0",
        f"{_EXPORTER} is dropping data: {_REASON}",
        "The exporter cut, refused or lost something in the last 15 minutes, so counts may be low.",
        ("Look up the alert's `reason` under [Drops](#drops).",),
    ),
)

GROUPS = (
    Group("trtexporter.failures", "Failures", _FAILURES),
    Group("trtexporter.memory", "GPU memory", _MEMORY),
    # These read a week of samples, and nobody needs them within seconds.
    Group("trtexporter.regressions", "Regressions", _REGRESSIONS, interval="2m"),
    Group("trtexporter.exporter", "The exporter", _EXPORTER_HEALTH),
)
