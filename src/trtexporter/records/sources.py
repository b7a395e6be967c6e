"""What inputs hand to the pipeline: blocks of bytes, and where they come from."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct

Labels = tuple[tuple[str, str], ...]
"""Label pairs, sorted by name."""

JOURNAL = "journal"
"""The name of the input that `--journal` reads."""
JOURNAL_KEY_PREFIX = f"{JOURNAL}:"


def as_labels(labels: Mapping[str, str]) -> Labels:
    return tuple(sorted((name, printable(value)) for name, value in labels.items()))


def printable(path: str) -> str:
    """Escape what is not UTF-8 in a path, since labels, JSON and the snapshot must be UTF-8."""
    return path.encode("utf-8", "backslashreplace").decode()


class Sender(Struct, frozen=True):
    """Who sent a syslog message, and to which of our listeners."""

    listener: str
    host: str
    program: str = ""
    pid: str = ""


class Origin(Struct, frozen=True):
    """One source of bytes: a path across its rotations, stdin, a syslog sender or a child process."""

    key: str
    """Unique, the same after a restart, and shown to users as the source's name."""
    labels: Labels = ()
    model: str | None = None
    """The user's name for the model, which beats any name in the log."""
    sender: Sender | None = None
    default_model: str | None = None
    """The name where the log gives none."""


class Writer(NamedTuple):
    """Who writes a stream. It comes from the settings, so it is never saved."""

    source: str
    labels: dict[str, str]
    model: str | None
    """The user's name for it, which beats any in the log."""
    seed: str
    """Tells this stream's builds from those of every other stream and host."""
    default_model: str | None = None


class Block(Struct, frozen=True):
    """Bytes as they were read: cut anywhere, in any envelope, perhaps UTF-16."""

    origin: Origin
    data: bytes
    time: float
    """When live bytes arrived; for a backlog, the file's mtime."""
    tail: bytes | None = None
    """For a backlog, the file's last TAIL_BYTES from an even offset: its last stamp stands for the mtime."""
    offset: int | None = None
    """Where it lies in its file. None for bytes that cannot be read again."""


class Ending(Struct, frozen=True):
    """How a source ended for good."""

    how: Literal["closed", "crashed", "stopped", "restarted", "deleted"] = "closed"
    """`stopped`: its writer was asked to end, and died of that. `restarted`: its container has a new log."""
    evidence: str = ""
    """Describes a death or a restart that the log itself does not show."""
    time: float | None = None
    """When it ended; None for just now."""


CLOSED, DELETED = Ending(), Ending("deleted")


def restarted(time: float) -> Ending:
    return Ending("restarted", "The container started again, and the kubelet began its next log", time)


TAIL_BYTES = 8192
