"""The `workload` label, for names made by Kubernetes's rules. tests/deploy has names that it really made."""

from random import Random

import pytest

from trtexporter.decode.workloads import workload_of

SAFE = "bcdfghjklmnpqrstvwxz2456789"
WORDS = ["build", "triton", "resnet", "50", "101", "llama", "3", "8b", "fp16", "bs256", "v2", "768", "x"]


def generated(random, prefix):
    return prefix[:58] + "".join(random.choices(SAFE, k=5))


def indexed(random, job):
    index = f"-{random.randrange(10 ** random.randint(1, 3))}-"
    return generated(random, job[: 58 - len(index)] + index)


def template_hash(random):
    digits = random.randint(5, 10)
    number = random.randrange(10 ** (digits - 1), min(10**digits, 2**32))
    return "".join(SAFE[ord(digit) % len(SAFE)] for digit in str(number))


def minutes(random):
    return random.randrange(27_000_000, 45_000_000)


# For each kind: its longest name, the longest that survives whole, and how it names a pod.
KINDS = {
    "Deployment": (90, 56, lambda r, name: generated(r, f"{name}-{template_hash(r)}-")),
    "CronJob": (52, 52, lambda r, name: generated(r, f"{name}-{minutes(r)}-")),
    "indexed CronJob": (52, 52, lambda r, name: indexed(r, f"{name}-{minutes(r)}")),
    "Job or DaemonSet": (90, 56, lambda r, name: generated(r, f"{name}-")),
    "StatefulSet": (52, 52, lambda r, name: f"{name}-{r.randrange(1000)}"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_all_pods_of_a_workload_give_its_name_or_one_beginning_of_it(kind):
    random, (longest, whole, pod_of) = Random(kind), KINDS[kind]
    for length in [*range(1, longest + 1)] * 30:
        name = "-".join(["a", *random.choices(WORDS, k=length)])[:length]
        name = name[:-1] + "e" if name.endswith("-") else name
        pods = [pod_of(random, name) for _ in range(12)]
        (workload, *others) = set(map(workload_of, pods))
        assert not others, pods
        assert workload == name if length <= whole else name.startswith(workload) and len(workload) >= 44


@pytest.mark.parametrize(
    ("pod", "workload"),
    [
        ("build-resnet-50-x7k2p", "build-resnet-50"),
        ("build-resnet-101-x7k2p", "build-resnet-101"),
        ("llama-8b-x7k2p", "llama-8b"),
        ("sdxl-bs256fp8-x7k2p", "sdxl-bs256fp8"),
        ("shards-3-x7k2p", "shards-3"),
        ("build-20260314-x7k2p", "build"),
        ("api-20260314-56789-x7k2p", "api-20260314"),
        ("resnet-50-0", "resnet-50"),
        ("yolo-large", "yolo-large"),
        ("a" * 58 + "x7k2p", "a" * 58),
        ("a" * 59 + "x7k2p", "a" * 59 + "x7k2p"),
    ],
)
def test_names_that_could_be_read_in_two_ways(pod, workload):
    assert workload_of(pod) == workload
