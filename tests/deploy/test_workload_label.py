"""Kubernetes's own controllers name the pods, and the daemon reads a log of each."""

import json
from collections import Counter
from datetime import date
from functools import partial

from tests.support import logs
from tests.support.controllers import workload_controllers
from tests.support.kubernetes import api_server
from tests.support.processes import eventually
from tests.support.serving import serving

# With the Kubernetes of .ci/setup, these give template hashes of 10, 9, 8 and 7 characters.
IMAGES = ["trt:0", "trt:2", "trt:4", "trt:752"]
# Neither is due again while the test runs.
SCHEDULES = [f"0 0 1 {(date.today().month + ahead) % 12 + 1} *" for ahead in (3, 6)]
SELECTOR = {"selector": {"matchLabels": {"app": "trt"}}}
INDEXED = {"completionMode": "Indexed", "completions": 11, "parallelism": 11}


def template(restart="Always", image=IMAGES[0]):
    spec = {"containers": [{"name": "main", "image": image}], "restartPolicy": restart}
    return {"template": {"metadata": {"labels": {"app": "trt"}}, "spec": spec}}


def manifest(kind, name, **spec):
    group = "batch" if kind.endswith("Job") else "apps"
    return {"apiVersion": f"{group}/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def cron_job(name, **job):
    return manifest(
        "CronJob", name, schedule=SCHEDULES[0], suspend=True, jobTemplate={"spec": template("Never") | job}
    )


def long_name(word, length):
    return f"{word}-of-the-speech-recognition-team-in-the-european-production-area"[: length - 1] + "e"


DEPLOYMENTS = ["resnet-50", *(long_name("server", length) for length in (*range(46, 59), 66))]
CRON_JOBS = ["nightly", *(long_name("nightly", length) for length in range(48, 53))]
INDEXED_CRON_JOBS = ["sweep", *(long_name("sweep", length) for length in (46, 47, 51))]
JOBS = ["build-resnet-50", "build-resnet-101", "llama-7b", "llama-8b", long_name("build", 63)]
OBJECTS = [
    *(
        manifest("Deployment", name, **SELECTOR, **template(), strategy={"type": "Recreate"})
        for name in DEPLOYMENTS
    ),
    *map(cron_job, CRON_JOBS),
    *(cron_job(name, **INDEXED) for name in INDEXED_CRON_JOBS),
    *(manifest("Job", name, **template("Never"), parallelism=2) for name in JOBS),
    manifest("Job", "shards", **template("Never"), **INDEXED),
    manifest("StatefulSet", "llama-3", **SELECTOR, **template(), replicas=11, podManagementPolicy="Parallel"),
    *(manifest("DaemonSet", name, **SELECTOR, **template()) for name in ("agent", long_name("agent", 60))),
]
PODS_OF = (
    dict.fromkeys(DEPLOYMENTS, len(IMAGES))
    | dict.fromkeys(CRON_JOBS, len(SCHEDULES))
    | dict.fromkeys(INDEXED_CRON_JOBS, 11 * len(SCHEDULES))
    | dict.fromkeys(JOBS, 2)
    | {f"shards-{index}": 1 for index in range(11)}
    | {"llama-3": 11, "agent": 2, long_name("agent", 60): 2}
)


def make_pods(cluster):
    """The metadata of every pod, over several rollouts and runs."""
    namespace, seen = cluster.namespace("privileged"), {}
    kubectl = partial(cluster.kubectl, f"--namespace={namespace}")

    def patch(kind, name, *options, **change):
        kubectl("patch", kind, name, "--type=merge", f"--patch={json.dumps(change)}", *options)

    def wait_for_pods(count, *beginnings):
        def are_there():
            seen.update((pod["metadata"]["uid"], pod["metadata"]) for pod in cluster.get(namespace, "pods"))
            return sum(pod["name"].startswith(beginnings) for pod in seen.values()) >= count

        eventually(are_there)

    cluster.create([{"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}} for name in "ab"])
    cluster.kubectl("taint", "nodes", "--all", "node.kubernetes.io/not-ready-")
    cluster.create(OBJECTS, f"--namespace={namespace}")
    for rollouts, image in enumerate(IMAGES, 1):
        kubectl("set", "image", "deployments", "--all", f"main={image}")
        wait_for_pods(rollouts * len(DEPLOYMENTS), "resnet", "server")
    # A CronJob starts at once for the latest time that it has missed.
    for name in CRON_JOBS + INDEXED_CRON_JOBS:
        patch("cronjob", name, "--subresource=status", status={"lastScheduleTime": "2020-01-01T00:00:00Z"})
    for runs, schedule in enumerate(SCHEDULES, 1):
        for name in CRON_JOBS + INDEXED_CRON_JOBS:
            patch("cronjob", name, spec={"schedule": schedule, "suspend": False})
        # A new schedule only sets a timer, while any other change has the controller look at once.
        kubectl("annotate", "cronjobs", "--all", "--overwrite", f"run={runs}")
        wait_for_pods(runs * (len(CRON_JOBS) + 11 * len(INDEXED_CRON_JOBS)), "nightly", "sweep")
    wait_for_pods(sum(PODS_OF.values()), "")
    return list(seen.values())


def test_each_workload_has_one_label_through_rollouts_and_runs(tmp_path):
    with api_server(tmp_path) as cluster, workload_controllers(cluster):
        pods = make_pods(cluster)
    hashes = {pod["labels"].get("pod-template-hash") for pod in pods} - {None}
    assert sorted(map(len, hashes)) == [7, 8, 9, 10], "choose other IMAGES for this version of Kubernetes"
    records = "".join(f"2026-03-14T09:00:00Z stdout F {line}\n" for line in logs.passed().splitlines())
    for pod in pods:
        folder = tmp_path / "pods" / f"{pod['namespace']}_{pod['name']}_{pod['uid']}" / "main"
        folder.mkdir(parents=True)
        (folder / "0.log").write_text(records)
    with serving(tmp_path, "--file", tmp_path / "pods/*/*/*.log") as server:
        scrape = server.wait_for_builds(len(pods))
    expected = Counter()
    for name, count in PODS_OF.items():
        expected[name[:58]] += count
    assert {s.labels["workload"]: s.value for s in scrape.select("trt_builds_total") if s.value} == expected
