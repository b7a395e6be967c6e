"""logcli's `TIME {labels} text`, and which of Loki's labels tell one writer from another."""

import re
from collections.abc import Mapping

from trtexporter.decode.envelopes.envelope import Envelope
from trtexporter.decode.text import decode_line
from trtexporter.records.stamps import unix_time

_NAME, _VALUE = rb"[\w.]{1,128}", rb'[^"\\\n]*(?:\\.[^"\\\n]*)*'
PATTERN = rb"""
    (?P<loki_time>\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[-+]\d\d:\d\d))
    [ ]\{(?P<loki_labels>(?:%b="%b"(?:,[ ])?){0,128})\}(?:[ ]+|$)
""" % (_NAME, _VALUE)
_LABEL = re.compile(f'({_NAME.decode()})="({_VALUE.decode()})"')

# As Promtail, Alloy, Fluent Bit and OpenTelemetry spell them.
_NAMESPACE = ("namespace", "namespace_name", "k8s_namespace_name", "kubernetes_namespace_name")
_POD = ("pod", "pod_name", "k8s_pod_name", "kubernetes_pod_name")
_CONTAINER = ("container", "container_name", "k8s_container_name", "kubernetes_container_name")
_HOST = ("host", "hostname", "host_name", "node", "node_name", "k8s_node_name", "kubernetes_host")
_OF_A_WRITER = (
    *_NAMESPACE,
    *_CONTAINER,
    *_HOST,
    *("instance", "job", "app", "service", "service_name", "service_instance_id", "compose_service"),
    *("unit", "syslog_identifier", "pid", "filename"),
)
_OF_A_LINE = re.compile(
    r"stream|source|logtag|flags|log_iostream|logger|name|msg|message|caller|priority|ts"
    r"|\w*(?:level|time|timestamp)|severity\w*|(?:trace|span|request)_?id|__\w*"
)


def take(found: re.Match[bytes], envelope: Envelope) -> None:
    envelope.time = unix_time(found["loki_time"].decode())
    name_writer(dict(_LABEL.findall(decode_line(found["loki_labels"]))), envelope)


def name_writer(labels: Mapping[str, str], envelope: Envelope) -> None:
    """Name the writer by its labels, without those such as `level` that differ from line to line."""
    namespace, pod, container, host = (
        next(filter(None, map(labels.get, names)), "") for names in (_NAMESPACE, _POD, _CONTAINER, _HOST)
    )
    if pod:
        if cluster := labels.get("cluster"):
            envelope.name_writer(cluster)
        envelope.name_pod(namespace, pod, container, host)
        return
    names = [name for name in _OF_A_WRITER if name in labels]
    names = names or sorted(name for name in labels if not _OF_A_LINE.fullmatch(name[:128]))
    writer = "/".join(labels[name] for name in names)
    envelope.name_writer(writer, namespace=namespace, container=container, host=host)
