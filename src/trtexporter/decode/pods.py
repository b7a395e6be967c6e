"""Labels from the names that Kubernetes gives pods and their logs."""

import re

_POD_LOG = re.compile(r"/pods/([a-z0-9-]+)_([a-z0-9.-]+)_[0-9a-f-]+/([a-z0-9-]+)/\d+\.log[^/]*$")
_CONTAINER_LINK = re.compile(r"/containers/([a-z0-9.-]+)_([a-z0-9-]+)_([a-z0-9-]+)-[0-9a-f]{64}\.log$")

# Kubernetes draws generated suffixes from an alphabet without vowels, 0, 1 and 3.
_RANDOM = "[bcdfghjklmnpqrstvwxz24-9]"
_GENERATED_SUFFIX = re.compile(
    rf"""(?: -{_RANDOM}{{8,10}}-{_RANDOM}{{5}}             # Deployment
           | (?:-\d{{8,10}})? (?:-\d{{1,4}})? -{_RANDOM}{{5}}  # CronJob, indexed Job, Job, DaemonSet
           | -\d{{1,3}}                                     # StatefulSet
         )$""",
    re.VERBOSE,
)


def pod_labels(namespace: str | None, pod: str, container: str) -> dict[str, str]:
    labels = {"workload": _GENERATED_SUFFIX.sub("", pod), "pod": pod, "container": container}
    return labels | {"namespace": namespace} if namespace else labels


def labels_of_pod_log(path: str) -> dict[str, str]:
    if found := _POD_LOG.search("/" + path):
        return pod_labels(found[1], found[2], found[3])
    if found := _CONTAINER_LINK.search("/" + path):
        return pod_labels(found[2], found[1], found[3])
    return {}
