"""The examples' own commands, run around a stand-in for trtexec or Triton and beside the real daemon."""

import shlex
import subprocess

import pytest

from tests.support import logs, server_logs
from tests.support.helm import EXAMPLES, RefusedError, of_kind, only, parse, render
from tests.support.pods import LocalPod
from tests.support.processes import eventually, free_port
from tests.support.triton import tritonserver

TRITON_FAILS = """\
I0314 09:00:01.000000 1 model_lifecycle.cc:472] "loading: resnet:1"
E0314 09:00:02.000000 1 model_lifecycle.cc:642] "failed to load 'resnet' version 1: Internal: unable to create TensorRT engine"
"""
RESTARTED = "trtexporter: the container started again\n"


def example(folder, name):
    (workload,) = of_kind(parse((EXAMPLES / name).read_text()), "Deployment", "Job")
    return LocalPod(folder, workload)


def printing(text):
    return f"printf %s {shlex.quote(text)}"


def finish(process):
    """Spare the test the rest of the linger."""
    assert process.poll() is None
    process.kill()


@pytest.fixture
def job(tmp_path):
    return example(tmp_path, "trtexec-job-sidecar.yaml")


@pytest.mark.parametrize("name", ["triton-sidecar.yaml", "trtexec-job-sidecar.yaml"])
def test_it_neither_holds_up_nor_fails_its_pod_and_outlives_two_scrapes(tmp_path, name):
    pod = example(tmp_path, name)
    (sidecar,) = pod.spec["initContainers"]
    assert sidecar["restartPolicy"] == "Always"
    assert not [key for key in sidecar if key.endswith("Probe")]

    (linger,) = (int(word.split("=")[1]) for word in sidecar["args"] if word.startswith("--linger="))
    interval = of_kind(render(), "PodMonitor")[0]["spec"]["podMetricsEndpoints"][0]["interval"]
    assert 2 * int(interval.removesuffix("s")) < linger < pod.spec["terminationGracePeriodSeconds"]


@pytest.mark.parametrize(
    ("script", "status", "outcome"),
    [
        (printing(logs.passed()), 0, {"outcome": "succeeded"}),
        (f"{printing(logs.failed())} >&2; exit 1", 1, {"reason": "out_of_memory"}),
        (f"{printing(logs.build_start())}; ulimit -c 0; kill -SEGV $$", 139, {"reason": "crashed"}),
        (f"{printing(logs.build_start())}; kill -KILL $$", 137, {"reason": "crashed"}),
    ],
    ids=["passes", "fails", "segfaults", "is-killed"],
)
def test_a_job_that_ends_between_scrapes_keeps_its_status_and_is_counted(job, script, status, outcome):
    job.install("trtexec", script)
    with job.start(stdout=subprocess.DEVNULL) as sidecar:
        eventually(job.scrape)
        assert job.run("trtexec") == status
        sidecar.terminate()
        scrape = job.scrape_when("trt_builds_total", 1)
        finish(sidecar)

    where = {"namespace": "inference", "workload": "build-resnet", "container": "trtexec", "model": "resnet"}
    assert scrape.total("trt_builds_total", **where) == 1
    assert scrape.select("trt_last_build_timestamp_seconds", **where, **outcome)


def test_sigterm_reaches_the_workload_and_its_own_status_comes_back(job):
    job.install("trtexec", "trap 'echo stopping; exit 7' TERM; echo started; while sleep 0.05; do :; done")
    log = job.volume("trtexporter-logs") / "trtexec.log"
    with job.start("trtexec") as workload:
        eventually(log.read_text)
        workload.terminate()
        assert workload.wait(60) == 7
    assert log.read_text() == "started\nstopping\n"


def test_the_workloads_arguments_stay_whole_and_any_user_can_trim_its_log(job):
    job.containers["trtexec"]["args"] = ["trtexec", "two words", "*", "; exit 9"]
    job.install("trtexec", 'printf "[%s]" "$@"')
    assert job.run("trtexec") == 0
    log = job.volume("trtexporter-logs") / "trtexec.log"
    assert log.read_text() == "[two words][*][; exit 9]"
    assert log.stat().st_mode & 0o666 == 0o666


def test_a_triton_that_dies_loading_is_counted_once_a_run_and_shows_in_kubectl_logs(tmp_path):
    pod = example(tmp_path, "triton-sidecar.yaml")
    pod.install("tritonserver", f"{printing(TRITON_FAILS)}; exit 1")
    echoed = tmp_path / "stdout"
    for runs in (1, 2):
        with echoed.open("a") as stdout, pod.start(stdout=stdout) as sidecar:
            assert pod.run("triton") == 1
            scrape = pod.scrape_when("trt_model_load_failures_total", runs)
            eventually(lambda runs=runs: echoed.read_text() == RESTARTED.join([TRITON_FAILS] * runs))
            finish(sidecar)
        assert scrape.total("trt_model_load_failures_total", model="resnet", container="triton") == runs


def test_a_start_that_its_probe_kills_fails_when_the_container_starts_again(tmp_path):
    pod = example(tmp_path, "triton-sidecar.yaml")
    pod.install(
        "tritonserver",
        f"{printing(server_logs.triton_begins() + server_logs.loading(1, 'slow'))}; exec sleep 600",
    )
    with pod.start(stdout=subprocess.DEVNULL) as sidecar:
        with pod.start("triton"):
            pod.scrape_when("trt_model_loading_timestamp_seconds", 1)
        pod.install("tritonserver", printing(server_logs.triton_ready("slow")))
        pod.run("triton")
        scrape = pod.scrape_when("trt_server_starts_total", 2)
        finish(sidecar)
    assert scrape.total("trt_server_starts_total", outcome="failed", reason="restarted") == 1
    assert scrape.total("trt_model_load_failures_total", model="slow", reason="restarted") == 1


def test_a_real_triton_is_followed_and_stops_cleanly_with_its_pod(tmp_path):
    pod = example(tmp_path, "triton-sidecar.yaml")
    for name, code in (
        ("good", "class TritonPythonModel:\n  def execute(self, _): ..."),
        ("broken", "1 / 0"),
    ):
        model = pod.volume("models") / "repository" / name
        (model / "1").mkdir(parents=True)
        (model / "1" / "model.py").write_text(code)
        (model / "config.pbtxt").write_text('backend: "python" instance_group [{kind: KIND_CPU}]')
    local = f"--http-address=127.0.0.1 --http-port={free_port()} --allow-grpc=false --allow-metrics=false"
    pod.install("tritonserver", f'exec {tritonserver()} "$@" {local} --exit-on-error=false')
    echoed = tmp_path / "stdout"

    with echoed.open("w") as stdout, pod.start(stdout=stdout) as sidecar, pod.start("triton") as triton:
        eventually(lambda: "Started HTTPService" in echoed.read_text())
        pod.scrape_when("trt_model_load_failures_total", 1)
        scrape = pod.scrape_when("trt_model_ready", 1)
        triton.terminate()
        assert triton.wait(60) == 0
        finish(sidecar)
    ready = {sample.labels["model"]: sample.value for sample in scrape.select("trt_model_ready")}
    assert ready == {"good": 1, "broken": 0}


def test_a_chatty_workload_does_not_fill_the_volume(tmp_path, example_chart):
    values = {"trtexporter": {"sidecar": {"truncateAtMiB": 1}}}
    pod = LocalPod(tmp_path, only(render(values, chart=example_chart), "Job"))
    pod.install("trtexec", f"yes chatter | head -n 400000; {printing(logs.passed())}")
    log = pod.volume("trtexporter-logs") / "trtexec.log"
    with pod.start(stdout=subprocess.DEVNULL) as sidecar:
        assert pod.run("trtexec") == 0
        pod.scrape_when("trt_builds_total", 1)
        eventually(lambda: log.stat().st_blocks * 512 < 2**20)
        finish(sidecar)


def test_settings_reach_it_as_they_were_typed_and_it_exits_after_the_linger(tmp_path, example_chart):
    label = {"team": "a b,c=$(POD_NAME)"}
    config = {"label": label, "model": "007", "max_series": 2000000, "evidence": False, "log_level": "debug"}
    values = {"trtexporter": {"config": config, "sidecar": {"lingerSeconds": 1}}}
    pod = LocalPod(tmp_path, only(render(values, chart=example_chart), "Job"))
    pod.install("trtexec", printing(logs.passed()))
    with pod.start(stdout=subprocess.DEVNULL) as sidecar:
        pod.run("trtexec")
        assert pod.scrape_when("trt_builds_total", 1).total("trt_builds_total", model="007", **label) == 1
        sidecar.terminate()
        assert sidecar.wait(60) == 0


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"messages": [{"name": "a", "contains": "b"}]}, "needs a config file"),
        ({"label": {"workload": "mine"}}, "sets this label itself"),
    ],
)
def test_what_it_could_not_honour_is_refused_at_install(example_chart, config, cause):
    with pytest.raises(RefusedError, match=cause):
        render({"trtexporter": {"config": config}}, chart=example_chart)


def test_the_job_without_a_sidecar_counts_a_killed_build(tmp_path):
    pod = example(tmp_path, "trtexec-job-run.yaml")
    pod.install("trtexec", f"{printing(logs.build_start())}; kill -KILL $$")
    with pod.start(stdout=subprocess.DEVNULL) as container:
        scrape = pod.scrape_when("build_failures_total", 1)
        finish(container)
    assert scrape.total("build_failures_total", model="resnet", reason="crashed") == 1
    assert scrape.select("trt_last_build_timestamp_seconds", namespace="inference", pod="pod-0")
