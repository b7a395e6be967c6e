"""Tells from a file's name what it is a rotation or copy of, and how old it is among its siblings."""

import re

from trtexporter.decode.pods import parse_pod_log

_ROTATED = re.compile(r"(.+?)[.-](\d[\d_T.-]*)(?:\.gz)?", re.DOTALL)
_COPY_MARK = r"(?:\.\d+|[.-]\d{8}[\d_T-]*)"

OLDEST_RANK = (-(10**6), "")
"""Below every `age_rank`."""


def rotated_from(path: str) -> str | None:
    """The path of which this is named as a rotation, gzipped or not.

    That is `app.log` for `app.log.1`, `app.log-20260101` and `app.log.20260101-120000`.
    """
    folder, slash, name = path.rpartition("/")
    found = _ROTATED.fullmatch(name)
    return f"{folder}{slash}{found[1]}" if found else None


def copied_from(path: str) -> str | None:
    """The path of which this is named as a rotation or a copy, such as `app.log.bak` or `app.1.log`.

    Only the content can confirm it.
    """
    if found := re.fullmatch(r"(.+)(?:\.(?:bak|old|orig|prev|copy)|~)", path, re.DOTALL):
        return found[1]
    if not is_gzipped(path) and (found := re.fullmatch(rf"(.+){_COPY_MARK}(\.[a-z]+)", path, re.DOTALL)):
        return found[1] + found[2]
    return rotated_from(path)


def rotation_date(path: str) -> str | None:
    """The date in the name of a rotation of a pod's log."""
    log = parse_pod_log(path)
    return log.rotation_date if log else None


def is_gzipped(path: str) -> bool:
    return path.endswith(".gz")


def is_container_log(path: str) -> bool:
    """Whether this is the kubelet's or Docker's log, whose rotations are all of one run of a container."""
    return bool(container_run(path)) or path.endswith("-json.log")


def age_rank(path: str) -> tuple[int, str]:
    """A key that sorts one file's rotations oldest first: numbers count backwards, and dates forwards."""
    found = _ROTATED.fullmatch(path.rpartition("/")[2])
    if not found:
        return 1, ""
    return (-int(found[2]), "") if found[2].isdecimal() and len(found[2]) < 6 else (0, found[2])


def container_run(path: str) -> tuple[str, int] | None:
    """The container's folder and restart count, if this is a pod's live log."""
    log = parse_pod_log(path)
    return log.run if log else None
