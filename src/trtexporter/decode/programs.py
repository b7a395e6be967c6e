"""The `program` label: a name for who wrote a line, which stays the same when it starts again."""

import re
from functools import lru_cache

from trtexporter.decode.safe_text import safe

LONGEST_PROGRAM = 64
_LONGEST_NAME = 512

_UNIT_SUFFIXES = (".service", ".scope")
# These start other people's programs, so their names say nothing of what wrote the line.
_LAUNCHER = re.compile(
    r"""(?: user | sshd? | dropbear | (?:serial-|console-|container-)?getty | autovt | rc[-.]local
          | (?:ana)?cron(?:d|ie)? | atd | supervisord? | slurmd | gdm3? | lightdm | sddm | dbus(?:-broker)?
          | gnome-terminal-server | (?:snap\.docker\.)?dockerd? | containerd | podman | crio | kubelet
          | k3s(?:-agent)? | run-(?:u\d+|r[0-9a-f]+|p\d+-i\d+)
        ) (?:@.*)?""",
    re.VERBOSE,
)
# A container's ID, which is Docker's default tag; a UUID; and the instance of a unit for one connection.
_OF_ONE_RUN = re.compile(
    r"(?:^|[\W_])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-)?[0-9a-f]{12,}(?![^\W_])|@\d+-[\d:].*", re.ASCII
)


def program_of(*names: str) -> str:
    """The label from the first of these tags and systemd units that names a program. Empty if none does."""
    return next(filter(None, (_lasting_name(name[:_LONGEST_NAME]) for name in names)), "")


@lru_cache(1024)
def _lasting_name(name: str) -> str:
    if name.endswith(_UNIT_SUFFIXES):
        # journalctl puts a user's unit behind that user's manager: `user@1000.service/detector.service`.
        name, _, kind = name.rpartition("/")[2].replace(r"\x2d", "-").rpartition(".")
        if kind == "scope" or _LAUNCHER.fullmatch(name):
            return ""
    return safe(_OF_ONE_RUN.sub("", name)).strip("/-_ ")[:LONGEST_PROGRAM]
