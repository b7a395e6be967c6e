"""The gateway's own arguments and config, given to the real daemon and reached by its Service's ports."""

import json
import socket
import ssl
from contextlib import suppress

import pytest

from tests.support import logs
from tests.support.certificates import tls_data
from tests.support.helm import monitor_of, only, render, scrape_job, secret
from tests.support.pods import LocalPod
from tests.support.processes import eventually
from tests.support.prometheus import prometheus


def messages(host):
    return [f"<14>1 - {host} trtexec 7 - - {line}\n".encode() for line in logs.failed().splitlines()]


def send_tls(address, context, host):
    with context.wrap_socket(
        socket.create_connection(address, 30), server_hostname="localhost"
    ) as connection:
        connection.sendall(b"".join(b"%d %s" % (len(message), message) for message in messages(host)))
        connection.unwrap()


def test_each_port_of_the_service_reaches_a_listener_and_tls_wants_a_certificate(tmp_path):
    gateway = {"enabled": True, "tls": {"secretName": "syslog", "verifyClients": True}}
    objects = render({"gateway": gateway})
    pod = LocalPod(
        tmp_path, only(objects, "Deployment"), [*objects, secret("syslog", tls_data(tmp_path, "tls"))]
    )
    service = {
        p["port"]: ("127.0.0.1", pod.port(p["targetPort"])) for p in only(objects, "Service")["spec"]["ports"]
    }
    context = ssl.create_default_context(cafile=tmp_path / "tls.crt")

    with pod.start():
        eventually(lambda: pod.probe("readinessProbe"))
        with suppress(OSError):
            send_tls(service[6514], context, "no-certificate")
        context.load_cert_chain(tmp_path / "tls.crt", tmp_path / "tls.key")
        send_tls(service[6514], context, "by-tls")
        with socket.create_connection(service[601]) as connection:
            connection.sendall(b"".join(messages("by-tcp")))
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for message in messages("by-udp"):
                sender.sendto(message, service[514])
        scrape = pod.scrape_when("build_failures_total", 3)

    assert {s.labels["host"] for s in scrape.select("build_failures_total")} == {"by-tcp", "by-udp", "by-tls"}


def test_a_renewed_certificate_reaches_the_running_listener(tmp_path):
    objects = render({"gateway": {"enabled": True, "tls": {"secretName": "syslog"}}})
    pod = LocalPod(
        tmp_path, only(objects, "Deployment"), [*objects, secret("syslog", tls_data(tmp_path, "old"))]
    )
    renewed = secret("syslog", tls_data(tmp_path, "new"))
    address, context = (
        ("127.0.0.1", pod.port("syslog-tls")),
        ssl.create_default_context(cafile=tmp_path / "new.crt"),
    )
    with pod.start():
        eventually(lambda: pod.probe("readinessProbe"))
        with pytest.raises(ssl.SSLCertVerificationError):
            send_tls(address, context, "early")
        pod.update(renewed)
        send_tls(address, context, "late")
        assert pod.scrape_when("build_failures_total", 1).select("build_failures_total", host="late")


def forwarded_pod_log(host, namespace):
    """As Fluent Bit would forward it from another cluster."""
    about = {"namespace_name": namespace, "pod_name": "build-x7k2p", "container_name": "trtexec"}
    records = [json.dumps({"log": line, "kubernetes": about}) for line in logs.failed().splitlines()]
    return [f"<14>1 - {host} fluent-bit 7 - - {record}\n".encode() for record in records]


@pytest.mark.parametrize(
    ("label", "devices"),
    [({}, None), ({"namespace": "monitoring"}, "monitoring")],
    ids=["none", "configured"],
)
def test_in_prometheus_a_sender_is_not_in_the_gateways_namespace(tmp_path, label, devices):
    copy = {"action": "replace", "sourceLabels": ["namespace"], "targetLabel": "seen_by_user"}
    values = {
        "gateway": {"enabled": True},
        "config": {"label": label},
        "podMonitor": {"metricRelabelings": [copy]},
    }
    objects = render(values)
    pod = LocalPod(tmp_path, only(objects, "Deployment"), objects)
    address = f"127.0.0.1:{pod.port('trtexporter')}"
    job = scrape_job(monitor_of(objects, "gateway"), address, {"namespace": "monitoring", "pod": "gateway-0"})
    with pod.start(), prometheus(tmp_path, scrape_configs=[job]) as server:
        eventually(lambda: pod.probe("readinessProbe"))
        with socket.create_connection(("127.0.0.1", pod.port("syslog-tcp"))) as connection:
            connection.sendall(b"".join(messages("jetson-02") + forwarded_pod_log("edge", "prod")))
        eventually(lambda: len(server.query("build_failures_total > 0")) == 2)

        def namespaces(selector):
            return {labels.get("namespace") for labels, _ in server.query(selector)}

        assert namespaces('{host="jetson-02", __name__!~"trtexporter_.*"}') == {devices}
        assert namespaces('build_failures_total{host="edge"}') == {label.get("namespace", "prod")}
        assert namespaces('{__name__=~"trtexporter_.*|up|process_.*"}') == {"monitoring"}
        for labels, _ in server.query("build_failures_total"):
            assert labels.get("seen_by_user") == labels.get("namespace")


def test_the_exporters_own_series_keep_their_namespace_even_with_a_host(tmp_path):
    objects = render({"gateway": {"enabled": True}})
    pod = LocalPod(tmp_path, only(objects, "Deployment"), objects)
    address = f"127.0.0.1:{pod.port('trtexporter')}"
    job = scrape_job(
        monitor_of(objects, "gateway"), address, {"namespace": "monitoring", "host": "jetson-02"}
    )
    with pod.start(), prometheus(tmp_path, scrape_configs=[job]) as server:
        ((labels, _),) = eventually(lambda: server.query("trtexporter_build_info"))
    assert labels["namespace"] == "monitoring"
