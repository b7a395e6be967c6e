"""Decides what to do next with a followed path. No I/O: facts in, one step out."""

from enum import Enum, auto
from typing import NamedTuple

GRACE_SECONDS = 5
"""How long a writer may still use a file that was deleted or moved away."""
RENAMED_GRACE_SECONDS = 24 * 3600
"""The same for a file that is still in sight under another name: a build can be silent for hours."""


class Whereabouts(Enum):
    AT_PATH = auto()
    RENAMED = auto()
    """In the same folder, or under another name that a glob matches."""
    AWAY = auto()
    """Deleted or out of sight, but still open."""
    LOST = auto()
    """Neither open nor to be found."""


class Facts(NamedTuple):
    """What is known about the file being read."""

    whereabouts: Whereabouts
    intact: bool = True
    """What was read from it is still there."""
    unread: bool = False
    has_successor: bool = False
    """Another file has taken its place."""
    successor_written: bool = False
    quiet_seconds: float = 0
    """Since it was last written to, or left its path."""
    container_restarted: bool = False
    """The kubelet has started the container's next log, so this one will not grow."""


class Step(Enum):
    WAIT = auto()
    READ = auto()
    START_OVER = auto()
    """Finish the old content from a copy if there is one, then read the same file from its start."""
    MOVE_ON = auto()
    """Leave this file, and read its successor in the same stream."""
    END = auto()
    """Stop following the path, and close its stream."""


def decide(facts: Facts) -> Step:
    if facts.whereabouts is not Whereabouts.LOST:
        if not facts.intact:
            return Step.START_OVER
        if facts.unread:
            return Step.READ
    # A writer stays with the old file until it reopens the path, and then the new one grows.
    if facts.successor_written:
        return Step.MOVE_ON
    if facts.container_restarted:
        return Step.MOVE_ON if facts.has_successor else Step.END
    if facts.whereabouts is Whereabouts.AT_PATH:
        return Step.WAIT
    grace = RENAMED_GRACE_SECONDS if facts.whereabouts is Whereabouts.RENAMED else GRACE_SECONDS
    if facts.quiet_seconds < grace:
        return Step.WAIT
    return Step.MOVE_ON if facts.has_successor else Step.END
