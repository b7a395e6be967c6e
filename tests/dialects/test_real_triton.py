"""NVIDIA's CPU build of Triton, followed live by the daemon."""

import json
import signal
import urllib.error
import urllib.request

import pytest

from tests.support.processes import eventually, free_port
from tests.support.serving import serving
from tests.support.triton import triton, write_model

STUCK = "print('stuck', flush=True); __import__('threading').Event().wait()"


def post(port, path, body=b""):
    urllib.request.urlopen(f"http://127.0.0.1:{port}/v2/{path}", body, 60).close()
    return True


def values(scrape, name, label="model"):
    return {sample.labels.get(label, ""): sample.value for sample in scrape.select(name)}


@pytest.fixture
def models(tmp_path):
    return write_model(tmp_path / "models", "ranker")


@pytest.fixture
def log(tmp_path):
    return tmp_path / "pods" / "prod_ranker-0_1f" / "triton" / "0.log"


@pytest.fixture
def ours(tmp_path):
    with serving(tmp_path, "--file", f"{tmp_path}/pods/*/*/*.log", "--file", f"{tmp_path}/*.log") as daemon:
        yield daemon
        assert not daemon.dropped()


def test_a_good_start_a_failing_request_and_an_orderly_stop(ours, models, log):
    port = free_port()
    with triton(models, log, port=port) as server:
        scrape = ours.wait_for("trt_server_starts_total", 1, outcome="succeeded")
        assert scrape.total("trt_server_ready") == scrape.total("trt_model_ready") == 1
        loads = scrape.total("trt_last_server_start_phase_seconds", phase="models")
        assert 0 < scrape.total("trt_model_load_seconds_sum") == pytest.approx(loads)
        assert loads < scrape.total("trt_server_start_seconds_sum")

        request = json.dumps({"inputs": [{"name": "x", "datatype": "FP32", "shape": [1], "data": [1]}]})
        for _ in range(3):
            with pytest.raises(urllib.error.HTTPError):
                post(port, "models/ranker/infer", request.encode())
        ours.wait_for("trt_runtime_errors_total", 1, model="ranker", reason="model_code")

        server.terminate()
        assert server.wait(60) == 0
    log.with_name("1.log").write_text("")
    eventually(lambda: not ours.scrape().select("trt_server_ready") + ours.scrape().select("trt_model_ready"))
    ours.wait_for("trtexporter_streams", 0, state="active")
    assert (ours.total("trt_server_crashes_total"), ours.total("trt_runtime_errors_total")) == (0, 1)


def test_a_missing_repository(ours, tmp_path, log):
    with triton(tmp_path / "nowhere", log) as server:
        assert server.wait(60) == 1
    scrape = ours.wait_for("trt_server_starts_total", 1, outcome="failed", reason="file_io")
    assert values(scrape, "trt_server_ready", "pod") == {"ranker-0": 0}


@pytest.mark.parametrize("flag", ["--no-such-flag=1", "--log-format=prose", "--http-thread-count=many"])
def test_a_refused_flag(ours, models, log, flag):
    with triton(models, log, flag) as server:
        assert server.wait(60) == 1
    ours.wait_for("trt_server_starts_total", 1, outcome="failed", reason="bad_arguments")


def test_a_taken_port(ours, models, log):
    with triton(models, log, port=ours.port) as server:
        assert server.wait(60) == 1
    scrape = ours.wait_for("trt_server_starts_total", 1)
    assert values(scrape, "trt_server_starts_total", "reason") == {"port_in_use": 1}
    assert scrape.total("trt_model_ready") == scrape.total("trt_server_crashes_total") == 0


@pytest.mark.parametrize("to_file", [False, True], ids=["console", "--log-file"])
def test_a_broken_model_and_then_the_deletion_of_its_pod(ours, tmp_path, models, log, to_file):
    write_model(models, "broken", "raise RuntimeError('no vocabulary')")
    log.parent.mkdir(parents=True)
    output, flags = (tmp_path / "console", [f"--log-file={log}"]) if to_file else (log, [])
    with triton(models, output, *flags) as server:
        assert server.wait(60) == 1
    scrape = ours.wait_for("trt_server_starts_total", 1, outcome="failed", reason="model_code")
    assert values(scrape, "trt_model_ready") == {"broken": 0}
    log.unlink()
    eventually(lambda: not ours.scrape().select("trt_model_ready") + ours.scrape().select("trt_server_ready"))


def test_a_stuck_load_and_a_kill_in_the_middle_of_it(ours, models, log):
    write_model(models, "ranker", STUCK)
    with triton(models, log) as server:
        eventually(lambda: "stuck" in log.read_text())
        scrape = eventually(lambda: (s := ours.scrape()).select("trt_model_loading_timestamp_seconds") and s)
        assert values(scrape, "trt_model_loading_timestamp_seconds").keys() == {"ranker"}
        assert scrape.select("trt_server_starting_timestamp_seconds")
        server.kill()
    write_model(models, "ranker")
    with triton(models, log.with_name("1.log")):
        scrape = ours.wait_for("trt_server_starts_total", 2)
    assert values(scrape, "trt_server_starts_total", "reason") == {"restarted": 1, "": 1}
    assert values(scrape, "trt_model_load_failures_total", "reason") == {"restarted": 1}
    assert scrape.total("trt_server_ready") == scrape.total("trt_model_ready") == 1
    assert not scrape.select("trt_model_loading_timestamp_seconds")


@pytest.mark.parametrize(("number", "reason"), [(signal.SIGSEGV, "crashed"), (signal.SIGKILL, "restarted")])
def test_a_crash_with_and_without_last_words(ours, models, log, number, reason):
    with triton(models, log) as server:
        ours.wait_for("trt_server_ready", 1)
        server.send_signal(number)
        server.wait(60)
    log.with_name("1.log").write_text("")
    scrape = ours.wait_for("trt_server_crashes_total", 1)
    assert values(scrape, "trt_server_crashes_total", "reason") == {reason: 1}
    assert (values(scrape, "trt_server_ready"), values(scrape, "trt_model_ready")) == ({"": 0}, {})


def test_two_side_by_side_under_one_glob(ours, tmp_path, models):
    broken = write_model(tmp_path / "others", "ranker", "import no_such_module")
    with triton(broken, tmp_path / "a.log", "--exit-on-error=false"):
        ours.wait_for("trt_model_load_failures_total", 1, reason="missing_dependency")
        with triton(models, tmp_path / "b.log"):
            scrape = ours.wait_for("trt_server_starts_total", 2, outcome="succeeded")
            assert sorted(model["ready"] for model in ours.status()["models"]) == [False, True]
    assert values(scrape, "trt_model_ready") == {"ranker": 0}


@pytest.mark.parametrize("log_format", ["default", "ISO8601"])
def test_readiness_follows_explicit_loads_and_unloads(ours, tmp_path, models, log_format):
    write_model(models, "broken", "open('/nowhere/weights.bin')")
    port, flags = free_port(), ("--exit-on-error=false", "--model-control-mode=explicit", "--load-model=*")

    def readiness():
        return values(ours.scrape(), "trt_model_ready")

    with triton(models, tmp_path / "triton.log", f"--log-format={log_format}", *flags, port=port):
        eventually(lambda: readiness() == {"ranker": 1, "broken": 0})
        eventually(lambda: post(port, "repository/models/ranker/unload"))
        eventually(lambda: readiness() == {"broken": 0})
        write_model(models, "broken")
        post(port, "repository/models/broken/load")
        eventually(lambda: readiness() == {"broken": 1})
        scrape = ours.scrape()
    (failure,) = scrape.select("trt_model_load_failures_total")
    assert (failure.labels["model"], failure.labels["reason"], failure.value) == ("broken", "file_io", 1)
    assert not scrape.select("trt_engine_load_failures_total") + scrape.select("trt_runtime_errors_total")
