"""A running `trtexporter demo`, and stand-ins for the exporters that a cluster has beside it."""

import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.processes import TRTEXPORTER, eventually, free_port, http_get, running
from tests.support.prometheus import prometheus
from trtexporter.demo.cluster import H100, L4


@contextmanager
def demo(folder, *flags):
    """The process and its port. It makes its temporary folder inside `folder`."""
    port = free_port()
    command = [*TRTEXPORTER, "demo", "--listen", f"127.0.0.1:{port}", *flags]
    with running(*command, env={"TMPDIR": str(folder)}, stdout=subprocess.PIPE, text=True) as process:
        eventually(lambda: http_get(f"http://127.0.0.1:{port}/readyz"))
        yield process, port


def written(folder, pod):
    """What the pod's logs hold so far, through all its restarts."""
    logs = sorted((folder / pod.log_folder).glob("*.log"), key=lambda log: int(log.stem))
    return "".join(log.read_text() for log in logs)


class _Neighbours(BaseHTTPRequestHandler):
    """Triton's and dcgm-exporter's names and labels. Each GPU is labelled in one of the ways seen in use."""

    def do_GET(self):
        clock = time.monotonic()
        served = 'namespace="serving",model="resnet50",version="1"'
        lines = [
            f"nv_inference_request_success{{{served}}} {200 * clock}",
            f"nv_inference_request_failure{{{served}}} {clock}",
            f"nv_inference_queue_duration_us{{{served}}} {200 * 350 * clock}",
        ]
        for gpu in (
            f'gpu="0",UUID="{L4.uuid}",Hostname="gpu-1",namespace="gpu-operator",exported_namespace="vision"',
            f'gpu="0",UUID="{H100.uuid}",hostname="gpu-2",namespace="language"',
            'gpu="0",UUID="GPU-idle",Hostname="gpu-3"',
        ):
            readings = {"FB_USED": 9000, "FB_FREE": 13000, "GPU_UTIL": 70, "GPU_TEMP": 64, "XID_ERRORS": 0}
            lines += [f"DCGM_FI_DEV_{name}{{{gpu}}} {value}" for name, value in readings.items()]
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.end_headers()
        self.wfile.write("".join(f"{line}\n" for line in lines).encode())

    def log_message(self, *_):
        pass


@contextmanager
def monitored_demo(folder, *flags, **config):
    """A Prometheus that scrapes the demo and its neighbours."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Neighbours) as neighbours, demo(folder, *flags) as (_, port):
        threading.Thread(target=neighbours.serve_forever, daemon=True).start()
        jobs = [
            {
                "job_name": name,
                "honor_labels": True,
                "static_configs": [{"targets": [f"127.0.0.1:{at}"], "labels": {"node": "gpu-1"}}],
            }
            for name, at in {"trtexporter": port, "neighbours": neighbours.server_port}.items()
        ]
        try:
            with prometheus(folder, scrape_configs=jobs, **config) as server:
                yield server
        finally:
            neighbours.shutdown()
