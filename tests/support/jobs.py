"""Jobs that run: the real controller and scheduler place their pods, which then run as local processes."""

import json
import subprocess
import threading
import traceback
from contextlib import ExitStack, contextmanager

from tests.support.components import require
from tests.support.kubelet import kubelet
from tests.support.pods import LocalPod
from tests.support.processes import running

NODES = {
    "cpu": {"labels": {}, "taints": []},
    "gpu": {
        "labels": {"nvidia.com/gpu.present": "true"},
        "taints": [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}],
    },
}


class JobRunner:
    def __init__(self, folder, cluster, kubelets):
        self._folder, self._cluster, self._kubelets = folder, cluster, kubelets
        self._pods = {}

    def ran(self, namespace):
        """Each pod that has been run there, in order."""
        return [pod for pod in self._pods.values() if pod["metadata"]["namespace"] == namespace]

    def follow(self, events):
        for line in events:
            pod = json.loads(line)["object"]
            if pod["spec"].get("nodeName") and pod["metadata"]["uid"] not in self._pods:
                self._pods[pod["metadata"]["uid"]] = pod
                self._run(pod)

    def _run(self, pod):
        namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        (container,) = (each["name"] for each in pod["spec"]["containers"])
        log = self._folder / f"{namespace}_{name}.log"
        self._kubelets[pod["spec"]["nodeName"]].runs[f"{namespace}/{name}/{container}"] = [log]
        objects = self._cluster.get(namespace, "configmaps,secrets")
        local = LocalPod(log.with_suffix(""), {"spec": {"template": pod}}, objects, name)
        with log.open("w") as output:
            try:
                with local.start(container, stdout=output, stderr=output) as process:
                    phase = "Failed" if process.wait(60) else "Succeeded"
            except KeyError:  # A Secret is missing. A real kubelet would wait for it until the deadline.
                traceback.print_exc(file=output)
                phase = "Failed"
        status = json.dumps({"status": {"phase": phase}})
        self._cluster.kubectl(
            "patch", "pod", name, f"--namespace={namespace}", "--subresource=status", "--patch", status
        )


@contextmanager
def job_runner(folder, cluster):
    """While it lasts, the cluster has `NODES` and runs Helm's hooks."""
    access = f"--kubeconfig={cluster.kubeconfig}"
    with ExitStack() as stack:
        log = stack.enter_context((folder / "controllers.log").open("w"))
        for program, *options in (
            ["kube-controller-manager", "--controllers=job,garbagecollector"],
            ["kube-scheduler"],
        ):
            command = [require(program), access, "--secure-port=0", "--leader-elect=false", *options]
            stack.enter_context(running(*command, stderr=log))
        kubelets = {}
        for name, node in NODES.items():
            kubelets[name] = stack.enter_context(kubelet(folder, cluster, name))
            labels = node["labels"] | {"kubernetes.io/os": "linux"}
            patch = {"metadata": {"labels": labels}, "spec": {"taints": node["taints"]}}
            cluster.kubectl("patch", "node", name, "--patch", json.dumps(patch))

        runner = JobRunner(folder, cluster, kubelets)
        # Without a version, the server ends the watch whenever its cache lags behind etcd.
        watching = [require("kubectl"), access, "get", "--raw=/api/v1/pods?watch=1&resourceVersion=0"]
        watch = stack.enter_context(running(*watching, stdout=subprocess.PIPE))
        thread = threading.Thread(target=runner.follow, args=[watch.stdout])
        thread.start()
        cluster.runs_jobs = True
        try:
            yield runner
        finally:
            cluster.runs_jobs = False
            watch.terminate()
            thread.join()
