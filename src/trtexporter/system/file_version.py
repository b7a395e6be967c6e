"""Noticing that files have changed, as when Kubernetes swaps the link to a Secret or a ConfigMap."""

from pathlib import Path


def version_of(*paths: str) -> list[tuple[int, int, int]] | None:
    """A value that differs once any of the files has been written, replaced or removed."""
    try:
        # A pipe, as from `<(command)`, can be read only once.
        statuses = [path.stat() for path in map(Path, paths) if path.is_file()]
    except OSError:
        return None
    return [(status.st_ino, status.st_size, status.st_ctime_ns) for status in statuses]
