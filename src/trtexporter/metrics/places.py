"""Where a series comes from: a *site* has *workloads*, and a workload may have pods.

A site is a namespace or a host, and a workload is one container of a Job or Deployment, or a host's program.
Each is known by its labels. The user's own labels belong to the site.
"""

from trtexporter.records.sources import Labels

_WITHIN_A_SITE = frozenset({"workload", "container", "program", "pod"})


def without_pod(labels: Labels) -> Labels:
    """The workload's labels. Counters have these, so that a workload's restarts add to one series."""
    return _without(labels, {"pod"})


def site_of(labels: Labels) -> Labels:
    return _without(labels, _WITHIN_A_SITE)


def _without(labels: Labels, names: set[str] | frozenset[str]) -> Labels:
    kept = tuple([pair for pair in labels if pair[0] not in names])
    # Thousands of these are kept, so an equal copy would be a waste.
    return kept if len(kept) < len(labels) else labels
