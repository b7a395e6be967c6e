"""The real kube-controller-manager. It makes workloads' pods, which stay pending for want of a kubelet."""

import subprocess
from contextlib import contextmanager

from tests.support.components import require
from tests.support.processes import running


@contextmanager
def workload_controllers(cluster):
    with (
        (cluster.kubeconfig.parent / "controllers.log").open("w") as log,
        running(
            require("kube-controller-manager"),
            f"--kubeconfig={cluster.kubeconfig}",
            "--controllers=deployment,replicaset,cronjob,job,statefulset,daemonset",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=500",
            "--kube-api-burst=500",
            stdout=log,
            stderr=subprocess.STDOUT,
        ),
    ):
        yield
