"""The alerts under promtool, and on their way through a real Alertmanager."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import yaml

from tests.support.components import require
from tests.support.dashboards import DEVICE_RULES, RULES
from tests.support.processes import eventually, free_port, http_get, running


def plain_rules():
    return yaml.safe_load(RULES.read_text())


def all_rules():
    """With those that are off by default."""
    return {"groups": plain_rules()["groups"] + yaml.safe_load(DEVICE_RULES.read_text())["groups"]}


def by_name(rules):
    return {rule["alert"]: rule for group in rules["groups"] for rule in group["rules"]}


def promtool_test(folder, rules, cases):
    (folder / "rules.yaml").write_text(yaml.safe_dump(rules))
    (folder / "cases.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": cases}))
    command = [require("promtool"), "test", "rules", folder / "cases.yaml"]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def annotations_given(folder, case, name, eval_time, rules=None):
    """Those of each alert of that name. promtool prints them only as a mismatch, so it is told to expect none."""
    check = {"alertname": name, "eval_time": eval_time, "exp_alerts": []}
    rules = rules or all_rules()
    groups = [
        group | {"rules": [r for r in group["rules"] if r["alert"] == name]} for group in rules["groups"]
    ]
    report = promtool_test(folder, {"groups": groups}, [case | {"alert_rule_test": [check]}]).stdout
    return [
        {key: json.loads(value) for key, value in re.findall(r'(\w+)=("(?:[^"\\]|\\.)*")', line)}
        for line in re.findall(r"Annotations:(.*)", report)
    ]


@contextmanager
def webhook():
    """Its port, and the alerts that it has been sent."""
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.extend(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["alerts"])
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port, received
        finally:
            server.shutdown()


@contextmanager
def alertmanager(folder, webhook_port):
    """Prometheus's `alerting` section for it."""
    config = {
        "route": {"receiver": "hook", "group_by": ["..."], "group_wait": "0s"},
        "receivers": [{"name": "hook", "webhook_configs": [{"url": f"http://127.0.0.1:{webhook_port}/"}]}],
    }
    (folder / "alertmanager.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    with running(
        require("prometheus-alertmanager"),
        f"--config.file={folder}/alertmanager.yml",
        f"--storage.path={folder}/alertmanager",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
        stderr=subprocess.DEVNULL,
    ):
        eventually(lambda: http_get(f"http://{address}/-/ready"))
        yield {"alertmanagers": [{"static_configs": [{"targets": [address]}]}]}
