"""Alerts on the exporter itself."""

from tools.monitoring import promql
from tools.monitoring.alerts.common import REASON, Alert, threshold
from tools.monitoring.promql import IS_A_LOSS, select
from trtexporter.metrics import catalogue
from trtexporter.metrics.catalogue import DropReason

_EXPORTER = "trtexporter on {{ or $labels.node $labels.instance }}"
_TOO_MANY_BYTES = threshold("bytes", promql.BEHIND_BYTES)

DROPS: dict[DropReason, str] = {
    "long_line": "A line was cut at the length limit. It rarely matters: causes come early in a line.",
    "torn_record": "A container log record was damaged. Check the node's disk and its log rotation.",
    "stream_limit": "Too many logs were open at once. Narrow the globs, or use `--exclude`.",
    "series_limit": "Series were folded into `other`. Raise `--max-series`, or fix model names that never "
    "repeat with `--model`.",
    "build_limit": "One log had more builds open, or more models, than can be followed. If several programs "
    "write to it, give each its own.",
    "internal_error": "A fault in the exporter. Its log has the details for a bug report.",
    "file_limit": "More files match than can be followed. Narrow the globs, or use `--exclude`.",
    "file_lost": "A file was rotated away or truncated before it was read to its end. Rotate less often, "
    "and by renaming.",
    "syslog_malformed": "A connection ended in the middle of a message. Check the sender's framing.",
    "syslog_too_long": "A message was past the size limit. Lower the sender's maximum message size.",
    "sender_limit": "Too many syslog senders at once. Spread them over several exporters.",
    "host_limit": "There was no room to note a new host's last message. Raise `--max-series`, or stop the "
    "sender that makes up host names.",
    "connection_limit": "Too many syslog connections at once. Relay them through rsyslog.",
    "tls_handshake": "A syslog sender's TLS handshake failed. Check its CA and its client certificate.",
    "udp_kernel": "The kernel's receive buffer overflowed. Raise `net.core.rmem_max`, or send over TCP.",
    "queue_full": "A wrapped command wrote faster than it was read, or `--echo` had nowhere to put a copy of "
    "syslog or a pipe. Give the exporter more CPU, and check what reads its standard output.",
    "output_lost": "`run` could not pass its command's output on, or a file went away before it was echoed. "
    "Check where standard output goes: a full disk is the usual cause.",
    "span_lost": "A build's trace did not reach the OTLP endpoint. Check that the collector is up.",
    "log_lost": "A failure's line did not reach the exporter's own log, or its record the OTLP endpoint. "
    "Check what reads standard error, and that the collector is up.",
    "snapshot_corrupt": "The saved state was damaged, so the counters began again. It is kept as "
    "`snapshot.corrupt` in the state folder. Check that disk.",
}


def _pushes(outcome: str) -> str:
    return "increase({}[10m]) > 0".format(select(catalogue.PUSHES, f'outcome="{outcome}"'))


HEALTH = (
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
            "The status page names the paths.",
            "Pod logs belong to root: run the exporter with group 0 or, where that is not enough, as user 0.",
        ),
        wait="10m",
    ),
    Alert(
        "TensorRTExporterBehind",
        f"{select(catalogue.INPUT_BEHIND)} > {_TOO_MANY_BYTES}",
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
        f"{select(catalogue.ECHO_BEHIND)} > {_TOO_MANY_BYTES}",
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
        "TensorRTExporterConfigRefused",
        f"{select(catalogue.CONFIG_RELOAD_OK)} == 0",
        f"{_EXPORTER} refused its changed config file",
        "The config file has changed and cannot be used, so the earlier settings hold. The exporter would "
        "not come back from a restart.",
        (
            "The exporter's log has the cause, after `the settings were not reloaded`.",
            "Mend the file or roll it back, and try it with `trtexporter check`. It is then read by itself.",
        ),
        wait="5m",
    ),
    Alert(
        "TensorRTExporterPushFailing",
        f"{_pushes('failed')} unless ignoring (outcome) {_pushes('succeeded')}",
        f"{_EXPORTER} cannot push to {{{{ $labels.target }}}}",
        "Every push of the last 10 minutes to OTLP, a Pushgateway or a text file has failed. Only an "
        "exporter that is also scraped, or whose other pushes work, can tell of it.",
        ("The exporter's log names the cause.", "Check the receiver, its address and its credentials."),
        wait="5m",
    ),
    Alert(
        "TensorRTExporterDropping",
        f"increase({select(catalogue.DROPPED, IS_A_LOSS)}[15m]) > 0",
        f"{_EXPORTER} is dropping data: {REASON}",
        "The exporter cut, refused or lost something in the last 15 minutes, so counts may be low.",
        advice_by_reason={str(reason): advice for reason, advice in DROPS.items()},
    ),
)
