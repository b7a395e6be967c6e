"""A stand-in for a node's kubelet, so that the real kubectl and API server can reach a pod's logs and ports."""

import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.support.certificates import self_signed


class Kubelet(ThreadingHTTPServer):
    def __init__(self, cluster, node):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.runs = {}
        """The log files of each "namespace/pod/container", the latest last."""
        self.forwarded = []
        """The "namespace/pod" of each port-forward. It carries no data, since that takes SPDY."""
        self._cluster, self._node = cluster, node

    def register(self):
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self.server_port}},
            "capacity": {"cpu": "64", "memory": "64Gi", "pods": "110"},
        }
        self._cluster.create(
            [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": self._node}, "status": status}]
        )

    def run(self, namespace, name, template, **logs):
        """Have a pod of this template be running here."""
        metadata = template["metadata"] | {"name": name, "namespace": namespace}
        spec = template["spec"] | {"nodeName": self._node, "serviceAccountName": "default"}
        self._cluster.create([{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}])
        running = json.dumps({"status": {"phase": "Running"}})
        self._cluster.kubectl(
            "patch", "pod", name, f"--namespace={namespace}", "--subresource=status", "--patch", running
        )
        self.runs |= {f"{namespace}/{name}/{container}": files for container, files in logs.items()}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        _, route, target = url.path.split("/", 2)
        if route == "portForward":
            self.server.forwarded.append(target)
        runs = self.server.runs.get(target, [])
        wanted = runs[-2:-1] if "previous" in parse_qs(url.query) else runs[-1:]
        self.send_response(200 if wanted else 400)
        self.end_headers()
        self.wfile.writelines(log.read_bytes() for log in wanted)

    do_POST = do_GET  # noqa: N815 (the base class picks the name)

    def log_message(self, *_):
        pass


@contextmanager
def kubelet(folder, cluster, node):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*self_signed(folder, node))
    with Kubelet(cluster, node) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            server.register()
            yield server
        finally:
            server.shutdown()
