import pytest

from trtexporter.decode.pods import PodLog, parse_pod_log

UID = "0a1b2c3d-0a1b-2c3d-4e5f-0a1b2c3d4e5f"
STATIC_POD_UID = UID.replace("-", "")
DATE = "20260314-090000"


@pytest.mark.parametrize(
    ("root", "uid"),
    [("/var/log/pods/", UID), ("pods/", "0a-1b"), ("/mnt/logs/", UID), ("/a\nb/", STATIC_POD_UID), ("", UID)],
)
def test_a_pods_log_and_its_rotations(root, uid):
    folder = f"{root}ml_job.v2_{uid}/main"
    log = PodLog(root, "ml", "job.v2", "main")
    assert parse_pod_log(f"{folder}/12.log") == log._replace(run=(folder, 12))
    for suffix in (DATE, f"{DATE}.gz"):
        assert parse_pod_log(f"{folder}/12.log.{suffix}") == log._replace(rotation_date=DATE)
    for suffix in ("1", f"{DATE}.tmp"):
        assert parse_pod_log(f"{folder}/12.log.{suffix}") == log


def test_a_link_in_the_containers_folder():
    path = f"/var/log/containers/job_ml_side-car-{'0a' * 32}.log"
    assert parse_pod_log(path) == PodLog("/var/log/containers/", "ml", "job", "side-car")


@pytest.mark.parametrize(
    "path",
    [
        "/builds/gpus/1.log",
        "/builds/resnet_fp16_1/gpu/0.log",
        "/tripods/a_b_1/c/0.log",
        f"/pods/a_b_{UID}/0.log",
    ],
)
def test_other_paths_are_no_pods_log(path):
    assert parse_pod_log(path) is None


def test_labels_and_the_order_of_restarts_hold_in_a_folder_of_any_name(follow, writer):
    first, _ = (writer(f"node-logs/ml_triton-0_{UID}/main/{run}.log", "text\n") for run in (0, 1))
    sink = follow("node-logs/*/*/*.log").sink
    labels = {"namespace": "ml", "workload": "triton", "pod": "triton-0", "container": "main"}
    assert [dict(block.origin.labels) for block in sink.blocks] == [labels, labels]
    assert sink.closed == [str(first.path)]
