"""Alerts on devices that fall silent.

A syslog sender is silent when its listener has gone on hearing others. A device that runs the exporter on its
journal is silent when its series is gone. Either way, if all fall silent together, one alert stands for them.
"""

from tools.monitoring import promql
from tools.monitoring.alerts.common import Alert, threshold
from tools.monitoring.promql import JOURNAL, SYSLOG, select
from trtexporter.metrics import catalogue

_SILENT = threshold("seconds", promql.SILENT_SECONDS)
_REGULAR = threshold("heard_for", 3600)
_REMEMBERED = "2d"
# Longer than immark's 20 minutes, so that each device is heard again after an outage on our side.
_WAIT = "30m"

_ANY = select(catalogue.HOST_LAST_MESSAGE)
_LATEST = f"max by (host) (max_over_time({_ANY}[{_REMEMBERED}]))"
_EARLIEST = f"min by (host) (min_over_time({_ANY}[{_REMEMBERED}]))"
_OVERDUE = f"(time() - ({_LATEST} >= {_EARLIEST} + {_REGULAR}) > {_SILENT})"

_JOURNALS = select(catalogue.HOST_LAST_MESSAGE, JOURNAL)
_OF_THE_EXPORTER = "instance, namespace, pod, node"
_LISTENER = "job, input"
# A gateway without a volume forgets its senders when it restarts, so Prometheus remembers them.
_SENDERS = (
    f"(max without ({_OF_THE_EXPORTER}) "
    f"(max_over_time({select(catalogue.HOST_LAST_MESSAGE, SYSLOG)}[{_REMEMBERED}]) "
    # That is TensorRTExporterDown. The ten minutes keep an alert firing while the gateway restarts.
    f"unless on (job, instance) max_over_time({select('up', promql.OUR_JOB)}[10m]) == 0) "
    f"and on ({_LISTENER}) last_over_time({select(catalogue.INPUT_BYTES)}[10m]) "
    f"unless on (host) {_JOURNALS})"
)
_GONE = (
    f"(max_over_time({_JOURNALS}[{_REMEMBERED}]) unless on (host) {_ANY} "
    # It may only have a new name.
    f"unless on (job, instance) {_JOURNALS} "
    # That is TensorRTExporterDown.
    f"unless on (job, instance) {select('up', promql.OUR_JOB)})"
)


def _one_device() -> str:
    left_behind = (
        f"max by ({_LISTENER}) ({_SENDERS}) - on ({_LISTENER}) group_right () {_SENDERS} > {_SILENT}"
    )
    devices = f"({left_behind}) or ({_GONE} and on (job) {_JOURNALS})"
    each = f"max without ({_OF_THE_EXPORTER}, input) ({devices})"
    return f"({each} >= bool 0) * on (host) group_left () {_OVERDUE}"


def _all_devices() -> str:
    unheard = f"{_SENDERS} unless on ({_LISTENER}) (time() - {_SENDERS} <= {_SILENT})"
    devices = f"({unheard}) or ({_GONE} unless on (job) {_JOURNALS})"
    return f"count by (job, input) (max by (job, input, host) ({devices}) and on (host) {_OVERDUE})"


SILENCE = (
    Alert(
        "TensorRTDeviceSilent",
        _one_device(),
        "{{ $labels.host }} has sent nothing for {{ $value | humanizeDuration }}",
        "A device that had been heard for an hour or more has sent no syslog message for half an hour, or "
        "has stopped pushing, while others go on. Failures there raise no alert. The alert ends two days "
        "after the last message at the latest.",
        (
            "Check its power and its network, then `systemctl status rsyslog trtexporter` on it.",
            'If it is well and only has nothing to say, add `module(load="immark" interval="600")` to its '
            "rsyslog for a heartbeat.",
        ),
        whereabouts="Where: host {{ $labels.host }}",
        wait=_WAIT,
    ),
    Alert(
        "TensorRTAllDevicesSilent",
        _all_devices(),
        "No device is heard through {{ $labels.input }}: {{ $value }} fell silent",
        "A syslog listener has heard none of its devices for half an hour, or all that pushed have stopped. "
        "It stands for a TensorRTDeviceSilent on each.",
        (
            "Check what they share: the gateway's Service and certificate, the collector, and the network.",
            "A sender's own log says why rsyslog cannot forward.",
        ),
        whereabouts="Where: input {{ $labels.input }} of job {{ $labels.job }}",
        wait=_WAIT,
    ),
)

TURNING_THEM_ON = """\
### Turning these on

These two are off by default, since only you know whether your devices are meant to stay on. Set
`prometheusRule.silentDevices: true`, or load `deploy/prometheus/optional/devices.rules.yaml`. Keep `seconds`
and `for` above the heartbeat's interval, and `seconds` the same in both. Devices need distinct host names."""
