"""Parses the paths of the kubelet's logs, and makes labels from the names of pods."""

import re
from typing import NamedTuple

from trtexporter.decode.workloads import workload_of

_POD_LOG = re.compile(
    r"""(?P<root>(?:.*/)?)
        (?P<namespace>[a-z0-9-]+)_(?P<pod>[a-z0-9.-]+)_(?P<uid>[0-9a-f-]+)/(?P<container>[a-z0-9-]+)/
        (?P<restarts>[0-9]+)\.log(?P<suffix>\.(?P<date>[0-9]{8}-[0-9]{6})(?:\.gz)?|[^/]*)""",
    re.VERBOSE | re.DOTALL,
)
_CONTAINER_LINK = re.compile(
    r"""(?P<root>(?:.*/)?containers/)
        (?P<pod>[a-z0-9.-]+)_(?P<namespace>[a-z0-9-]+)_(?P<container>[a-z0-9-]+)-[0-9a-f]{64}\.log""",
    re.VERBOSE | re.DOTALL,
)
_UID_DIGITS = 32


class PodLog(NamedTuple):
    """What the path of a container's log says."""

    root: str
    """The folder that holds the logs of all pods, with its final slash; empty for the working folder."""
    namespace: str
    pod: str
    container: str
    run: tuple[str, int] | None = None
    """The container's folder and restart count, for `N.log` itself: not for a rotation or a link."""
    rotation_date: str | None = None
    """`20260101-120000` for `0.log.20260101-120000`, gzipped or not."""


def parse_pod_log(path: str) -> PodLog | None:
    """Parse `NAMESPACE_POD_UID/CONTAINER/N.log` and its rotations, or a link in a `containers` folder.

    The kubelet's folder can have any name. Unless that is `pods`, the UID must be of full length, so that
    `resnet_fp16_1/gpu/0.log` is not taken for a pod's log.
    """
    if found := _POD_LOG.fullmatch(path):
        if f"/{found['root']}".endswith("/pods/") or len(found["uid"].replace("-", "")) == _UID_DIGITS:
            run = None if found["suffix"] else (path[: found.end("container")], int(found["restarts"]))
            return PodLog(
                found["root"], found["namespace"], found["pod"], found["container"], run, found["date"]
            )
    elif found := _CONTAINER_LINK.fullmatch(path):
        return PodLog(found["root"], found["namespace"], found["pod"], found["container"])
    return None


def pod_labels(namespace: str | None, pod: str, container: str) -> dict[str, str]:
    labels = {"workload": workload_of(pod), "pod": pod, "container": container}
    return labels | {"namespace": namespace} if namespace else labels


def labels_of_pod_log(path: str) -> dict[str, str]:
    log = parse_pod_log(path)
    return pod_labels(log.namespace, log.pod, log.container) if log else {}
