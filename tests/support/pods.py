"""Running a rendered pod's containers as local processes, with their own arguments, config and variables.

Each volume becomes a folder and each port a free one on loopback. Nothing is isolated, and users,
limits and security contexts are not applied.
"""

import base64
import re
import ssl
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.support.components import require
from tests.support.helm import DEPLOY, of_kind
from tests.support.processes import eventually, free_port, http_get, running
from tests.support.scrape import Scrape

_ADDRESS = re.compile(r"(?:(?<=[= ])|0\.0\.0\.0):(\d{4,5})\b")
_REFERENCE = re.compile(r"\$(\$)|\$\((\w+)\)")
_OUR_IMAGE = re.compile(r"(.*/)?trtexporter[:@]")
_IMAGE_VARIABLES = dict(re.findall(r"(TRTEXPORTER_\w+)=(\S+)", (DEPLOY.parent / "Dockerfile").read_text()))


class LocalPod:
    def __init__(self, folder, workload, objects=(), name="pod-0"):
        """`objects` holds the ConfigMaps and Secrets that the pod names."""
        self.folder = folder
        self.ports = defaultdict(free_port)
        template = workload["spec"]["template"]
        self.spec = template["spec"]
        self.containers = {
            c["name"]: c for c in self.spec.get("initContainers", []) + self.spec["containers"]
        }
        self._data = _data_of(objects)
        self._fields = {
            "metadata.name": name,
            "metadata.namespace": "inference",
            "spec.nodeName": "gpu-node-1",
            "status.hostIP": "127.0.0.1",
        } | {
            f"metadata.{kind}['{key}']": value
            for kind in ("labels", "annotations")
            for key, value in template["metadata"].get(kind, {}).items()
        }
        self._mounts = {
            mount["name"]: mount["mountPath"] for c in self.containers.values() for mount in c["volumeMounts"]
        }

    def volume(self, name):
        """Its folder, which ends as its mount path does: the daemon takes labels from paths."""
        folder = self.folder / name / self._mounts.get(name, "").lstrip("/")
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def port(self, name):
        (declared,) = (port for port in self.containers["trtexporter"]["ports"] if port["name"] == name)
        return self.ports[declared["containerPort"]]

    def scrape(self):
        return Scrape.of(self.port("trtexporter"))

    def scrape_when(self, name, value):
        """The first scrape in which the metric adds up to at least this value."""
        return eventually(lambda: (scrape := self.scrape()).total(name) >= value and scrape)

    def probe(self, kind):
        request = self.containers["trtexporter"][kind]["httpGet"]
        url = f"{request['scheme'].lower()}://127.0.0.1:{self.port(request['port'])}{request['path']}"
        return http_get(url, context=trusting_anybody())

    def update(self, *objects):
        """Bring changed ConfigMaps and Secrets into the running pod."""
        self._data |= _data_of(objects)
        self._fill_volumes(self.containers["trtexporter"])

    def install(self, program, script):
        """Stand in for a program of the workload's image."""
        path = self.volume("bin") / program
        path.write_text(f"#!{require('bash')}\n{script}\n")
        path.chmod(0o755)

    def start(self, name="trtexporter", **options):
        container = self.containers[name]
        self._fill_volumes(container)
        variables = self._variables(container)
        is_ours = _OUR_IMAGE.match(container["image"])
        words = container.get("command", ["trtexporter"] if is_ours else []) + container["args"]
        if words[0] == "tini":
            words = words[words.index("--") + 1 :]
        if "bash" in words:
            require("bash")
        # NVIDIA's entrypoint prints a banner and then executes its arguments, as env does.
        words = [word.replace("/opt/nvidia/nvidia_entrypoint.sh", "env") for word in words]
        command = [self._localize(container, _expand(word, variables)) for word in words]
        path = f"{self.volume('bin')}:{Path(sys.executable).parent}:/usr/bin:/bin"
        for key, value in _IMAGE_VARIABLES.items() if is_ours else ():
            variables.setdefault(key, self._localize(container, f"={value}")[1:])
        return running(*command, env=variables | {"PATH": path}, **options)

    def run(self, name):
        """Run a container to its end, and return its exit status."""
        with self.start(name, stdout=subprocess.DEVNULL) as process:
            return process.wait(60)

    def _fill_volumes(self, container):
        """As the kubelet does: each file is a link through `..data`, which is swapped in one step."""
        for volume in self.spec["volumes"]:
            if not (files := self._files(volume)):
                continue
            folder = self.volume(volume["name"])
            version = Path(tempfile.mkdtemp(prefix="..", dir=folder))
            for key, text in files.items():
                (version / key).write_text(self._localize(container, text))
            (folder / "..next").symlink_to(version.name)
            (folder / "..next").replace(folder / "..data")
            for key in files.keys() - {path.name for path in folder.iterdir()}:
                (folder / key).symlink_to(f"..data/{key}")

    def _files(self, volume):
        match volume:
            case {"configMap": {"name": name} as source} | {"secret": {"secretName": name} as source}:
                return self._data.get(name) if source.get("optional") else self._data[name]
            case {"downwardAPI": {"items": items}}:
                return {item["path"]: self._fields[item["fieldRef"]["fieldPath"]] for item in items}

    def _variables(self, container):
        variables = {}
        for entry in container.get("env", ()):
            match entry:
                case {"value": value}:
                    value = self._localize(container, _expand(value, variables))
                case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                    value = self._fields[path]
                case {"valueFrom": {"secretKeyRef": {"name": secret, "key": key} as source}}:
                    if source.get("optional") and secret not in self._data:
                        continue
                    value = self._data[secret][key]
            variables[entry["name"]] = value
        return variables

    def _localize(self, container, text):
        mounts = {mount["mountPath"]: self.volume(mount["name"]) for mount in container["volumeMounts"]}
        text = re.sub("|".join(map(re.escape, mounts)), lambda found: str(mounts[found[0]]), text)
        return _ADDRESS.sub(lambda found: f"127.0.0.1:{self.ports[int(found[1])]}", text)


def write_pod_log(pod, text, namespace="inference", container="trtexec"):
    """As the kubelet and containerd would."""
    folder = (
        pod.volume("logs-0") / f"{namespace}_build-x7k2p_0b7f3c1e-aaaa-4bbb-8ccc-0123456789ab" / container
    )
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "0.log").open("a") as log:
        log.writelines(f"2026-03-14T09:00:00.000000000Z stdout F {line}\n" for line in text.splitlines())


def trusting_anybody():
    """As the kubelet's probes do."""
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _data_of(objects):
    data = {}
    for found in of_kind(objects, "ConfigMap", "Secret"):
        stored = found.get("data", {})
        if found["kind"] == "Secret":
            stored = {key: base64.b64decode(value).decode() for key, value in stored.items()}
        data[found["metadata"]["name"]] = stored | found.get("stringData", {})
    return data


def _expand(text, variables):
    """As the kubelet does: $(NAME) is a variable, and $$ a dollar sign."""
    return _REFERENCE.sub(lambda found: found[1] or variables.get(found[2], found[0]), text)
