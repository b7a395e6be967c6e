"""A real kube-apiserver on a real etcd. It validates and admits objects; nothing runs them."""

import json
import secrets
import subprocess
from contextlib import contextmanager, suppress

from tests.support.components import require
from tests.support.helm import OPERATOR_KINDS, RefusedError, call
from tests.support.processes import eventually, free_port, running


class Cluster:
    def __init__(self, kubeconfig):
        self.kubeconfig = kubeconfig
        self.runs_jobs = False

    def kubectl(self, *arguments, stdin=""):
        cache = f"--cache-dir={self.kubeconfig.parent}/cache"
        return call("kubectl", cache, *arguments, stdin=stdin, kubeconfig=self.kubeconfig)

    def helm(self, *arguments, values=None):
        """Install or upgrade. Hooks are skipped unless something runs them: see `jobs.py`."""
        options = ["--values=-", f"--no-hooks={not self.runs_jobs}"]
        text = json.dumps(values or {}, ensure_ascii=False)  # Helm reads no surrogate pairs.
        return call("helm", *arguments, *options, stdin=text, kubeconfig=self.kubeconfig)

    def create(self, objects, *options):
        listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        return self.kubectl("create", "--validate=strict", "--filename=-", *options, stdin=listing)

    def get(self, namespace, kinds):
        return json.loads(self.kubectl("get", kinds, f"--namespace={namespace}", "--output=json"))["items"]

    def namespace(self, level, name=None):
        """A new namespace that enforces a Pod Security level."""
        name = name or f"test-{secrets.token_hex(4)}"
        labels = {"pod-security.kubernetes.io/enforce": level}
        self.create(
            [
                {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}},
                {
                    "apiVersion": "v1",
                    "kind": "ServiceAccount",
                    "metadata": {"name": "default", "namespace": name},
                },
            ]
        )
        return name

    def admit_pod(self, namespace, workload):
        """Offer the pod that the workload's controller would make. Pod Security judges only pods."""
        template = workload["spec"]["template"]
        metadata = template["metadata"] | {"name": "pod", "namespace": namespace}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}
        return self.create([pod], "--dry-run=server")

    def add_operator_kinds(self):
        """Without schemas, so tests check these objects against the operator's models."""
        self.create([_open_definition(kind) for kind in OPERATOR_KINDS])
        self.kubectl("wait", "--for=condition=Established", "crd", "--all")

    def is_ready(self):
        with suppress(RefusedError):
            return self.kubectl("get", "--raw=/readyz") == "ok"


def _open_definition(kind):
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def _write_kubeconfig(folder, port):
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": f"{folder}/apiserver.crt"}
    kubeconfig = folder / "kubeconfig"
    kubeconfig.touch(0o600)
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    kubeconfig.write_text(json.dumps(config))
    return kubeconfig


@contextmanager
def api_server(folder):
    port, etcd, key = free_port(), f"http://127.0.0.1:{free_port()}", folder / "accounts.key"
    cluster = Cluster(_write_kubeconfig(folder, port))
    call("openssl", "genrsa", "-out", key)
    with (
        (folder / "servers.log").open("w") as log,
        running(
            require("etcd"),
            f"--data-dir={folder}/etcd",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
            stdout=log,
            stderr=subprocess.STDOUT,
        ),
        running(
            require("kube-apiserver"),
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            f"--cert-dir={folder}",
            "--kubelet-preferred-address-types=InternalIP",
            "--endpoint-reconciler-type=none",
            f"--token-auth-file={folder}/tokens.csv",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.0.0.0/24",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://127.0.0.1",
            stderr=log,
        ) as server,
    ):
        eventually(cluster.is_ready, timeout=120)
        yield cluster
        server.kill()  # Its graceful stop takes seconds, and there is nothing to keep.
