"""What a container's next log tells, and whose readiness a series shows."""

import pytest

from tests.support import logs
from tests.support import server_logs as s
from tests.support.reading import Reading
from trtexporter.inputs.child.process import exit_of
from trtexporter.records.sources import DELETED, Origin, as_labels, restarted

MARKER = "trtexporter: the container started again\n"
LOADING = s.triton_begins() + s.loading(1, "ranker")
BROKEN = LOADING + s.not_loaded(2, "ranker") + s.TRITON_GIVES_UP


def pod_log(run, pod="ranker-0", uid="1f"):
    labels = as_labels({"namespace": "prod", "pod": pod, "container": "server"})
    return Origin(f"/var/log/pods/prod_{pod}_{uid}/server/{run}.log", labels)


def by_next_log(reading):
    reading.pipeline.close(pod_log(0).key, reading.now, restarted(reading.now))


def by_wrapper(reading):
    reading.feed(MARKER, pod_log(0))


@pytest.mark.parametrize("restart", [by_next_log, by_wrapper])
@pytest.mark.parametrize(
    ("log", "starts", "loads", "crashes"),
    [
        (LOADING, ["restarted"], ["restarted"], []),
        (LOADING + s.STUB_ORPHANED, ["restarted"], ["restarted"], []),
        (s.vllm_begins() + s.traceback("KeyboardInterrupt: terminated"), ["restarted"], [], []),
        (s.llm_begins() + s.llm(9, "CUDA out of memory.", "E"), ["out_of_memory"], [], []),
        (s.triton_ready(), ["succeeded"], ["succeeded"], ["restarted"]),
        (s.triton_ready() + s.STUB_ORPHANED, ["succeeded"], ["succeeded"], ["restarted"]),
        (s.triton_ready() + s.triton_stops(20), ["succeeded"], ["succeeded"], []),
        (s.vllm_ready() + "Segmentation fault\n", ["succeeded"], [], ["crashed"]),
        (BROKEN, ["model_code"], ["model_code"], []),
        (s.APP_STARTED + logs.passed(), [], [], []),
    ],
    ids=[
        *("killed in mid-load", "its stub outlives it", "stopped by a probe", "with a cause"),
        *("no last words", "only its stub's", "orderly stop", "crashed before", "failed before", "no server"),
    ],
)
def test_a_restart_fails_what_was_open_and_counts_nothing_twice(restart, log, starts, loads, crashes):
    reading = Reading().feed(log, pod_log(0)).wait(200).restart()
    restart(reading)
    reading.wait(10)
    assert (reading.starts, reading.crashes) == (starts, crashes)
    assert [outcome for _, outcome in reading.model_loads] == loads
    assert not reading.scrape.select("trt_server_starting_timestamp_seconds")
    assert not reading.scrape.select("trt_model_loading_timestamp_seconds")
    assert reading.total("trt_server_ready") == reading.total("trt_model_ready") == 0


def test_a_build_that_a_restart_cuts_off_is_unfinished():
    reading = Reading().feed(logs.build_start(), pod_log(0))
    by_next_log(reading)
    assert reading.outcomes == ["unfinished"]


def test_a_crash_is_dated_by_the_restart_and_not_by_the_last_line_or_by_its_reading():
    reading = Reading().feed(s.triton_ready(), pod_log(0)).wait(90_000)
    reading.pipeline.close(pod_log(0).key, reading.now, restarted(reading.now - 5000))
    assert reading.total("trt_last_server_failure_timestamp_seconds", stage="serving") == reading.now - 5000


def test_a_stopped_start_waits_for_a_restart_only_in_a_pod():
    stopped = s.vllm_begins() + s.traceback("KeyboardInterrupt")
    assert Reading().feed(stopped).wait(5).starts == ["unfinished"]
    in_pod = Reading().feed(stopped, pod_log(0)).wait(5)
    assert (in_pod.starts, in_pod.scrape.select("trt_server_starting_timestamp_seconds")) == ([], [])
    assert in_pod.wait(500).starts == ["unfinished"]


def test_a_zero_outlives_its_containers_restart_until_the_model_loads():
    reading = Reading().feed(BROKEN, pod_log(0))
    by_next_log(reading)
    reading.restart().feed(LOADING, pod_log(1))
    assert (reading.readiness, reading.servers) == ({("ranker", "1"): False}, {"": False})
    reading.feed(s.loaded(9, "ranker") + s.triton_listens(9), pod_log(1))
    assert reading.total("trt_model_ready") == reading.total("trt_server_ready") == 1


def test_a_start_that_failed_before_it_named_its_model_leaves_no_zero_behind():
    reading = Reading().feed("vllm serve: error: unrecognized arguments: --x\n", pod_log(0))
    by_next_log(reading)
    assert reading.feed(s.vllm_ready(), pod_log(1)).servers == {"acme/chat-7b": True}


@pytest.mark.parametrize("next_log", [LOADING, "a line of no interest\n", None])
def test_readiness_goes_with_its_pods_logs(next_log):
    reading = Reading().feed(BROKEN, pod_log(0)).feed(BROKEN, pod_log(0, "ranker-1"))
    by_next_log(reading)
    if next_log:
        reading.feed(next_log, pod_log(1))
    reading.restart().pipeline.close(pod_log(1).key, reading.now, DELETED)
    for name in ("trt_model_ready", "trt_server_ready"):
        assert [sample.labels["pod"] for sample in reading.scrape.select(name)] == ["ranker-1"]


def test_the_old_logs_of_a_pod_that_was_made_again_take_nothing_of_the_new_one():
    reading = Reading().feed(BROKEN, pod_log(0)).feed(s.triton_ready(), pod_log(0, uid="2e"))
    reading.pipeline.close(pod_log(0).key, reading.now, DELETED)
    assert reading.total("trt_model_ready") == reading.total("trt_server_ready") == 1


@pytest.mark.parametrize("order", [1, -1])
def test_two_servers_with_the_same_labels_keep_their_own_state(order):
    reading = Reading()
    for log, name in ((BROKEN, "a.log"), (s.triton_ready(), "b.log"))[::order]:
        reading.feed(log, Origin(name))
    reading.restart()
    assert {model.source: model.ready for model in reading.report.models} == {"a.log": False, "b.log": True}
    assert [sample.value for sample in reading.scrape.select("trt_model_ready")] == [0]
    reading.pipeline.close("a.log", reading.now, DELETED)
    assert reading.total("trt_model_ready") == reading.total("trt_server_ready") == 1


def test_a_program_that_comes_back_under_another_pid_is_the_same_server():
    first, second = (Origin(f"syslog orin tritonserver[{pid}]", (("host", "orin"),)) for pid in (7, 9))
    reading = Reading().feed(BROKEN, first).feed(s.triton_ready(), second)
    reading.pipeline.close(first.key, reading.now)
    assert reading.total("trt_model_ready") == reading.total("trt_server_ready") == 1


def test_a_start_that_died_unseen_is_not_shown_as_open_once_its_successor_has_begun():
    first, second = (Origin(f"syslog orin tritonserver[{pid}]", (("host", "orin"),)) for pid in (7, 9))
    scrape = Reading().feed(LOADING, first).feed(s.triton_ready(), second).scrape
    assert not scrape.select("trt_server_starting_timestamp_seconds")
    assert not scrape.select("trt_model_loading_timestamp_seconds")


@pytest.mark.parametrize(
    ("number", "starts", "crashes"), [(15, "unfinished", []), (9, "crashed", ["crashed"])]
)
def test_a_command_that_dies_of_a_signal_has_failed_unless_it_was_asked_to_end(number, starts, crashes):
    starting, ready = Reading().feed(s.vllm_begins()), Reading().feed(s.vllm_ready())
    for reading in (starting, ready):
        reading.pipeline.close("build.log", reading.now, exit_of(-number).ending)
    assert (starting.starts, ready.crashes) == ([starts], crashes)


def test_a_broken_models_failure_follows_its_readiness_to_new_labels():
    log = LOADING + s.not_loaded(2, "ranker") + s.triton_listens(3)
    reading, name = (
        Reading().feed(log, Origin("a.log")).wait(20),
        "trt_last_model_load_failure_timestamp_seconds",
    )
    (before,) = reading.scrape.select(name)
    reading.origins["a.log"] = Origin("a.log", (("team", "search"),))
    (after,) = reading.restart().wait(10).scrape.select(name, team="search")
    assert (after.labels, after.value) == (before.labels | {"team": "search"}, before.value)


def test_a_silent_servers_readiness_follows_it_to_new_labels():
    reading = Reading().feed(s.vllm_ready(), Origin("a.log"))
    reading.origins["a.log"] = Origin("a.log", (("team", "search"),))
    (sample,) = reading.restart().wait(10).scrape.select("trt_server_ready")
    assert (sample.labels["team"], sample.value) == ("search", 1)
