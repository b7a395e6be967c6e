"""Refuses a CPU on which Hyperscan would die of an illegal instruction.

Its x86-64 wheel is compiled for x86-64-v2 and checks nothing: it imports, and dies as it compiles its first
pattern. Its aarch64 wheel needs only what every such CPU has.
"""

import ctypes
import platform
from functools import cache
from pathlib import Path

from trtexporter.records.errors import SetupError

_NEEDED = {"ssse3": 9, "sse4_1": 19, "sse4_2": 20, "popcnt": 23}
"""Each feature's name in /proc/cpuinfo, and its bit in register ECX of CPUID's leaf 1."""
_CPUINFO = Path("/proc/cpuinfo")


@cache
def check_cpu() -> None:
    """Raise SetupError if the CPU is known to lack something."""
    if platform.machine() != "x86_64":
        return
    features = _features_from_glibc()
    if features is None:
        features = _features_from_kernel()
    if features is not None and (lacking := [name for name in _NEEDED if name not in features]):
        raise SetupError(
            f"this CPU lacks {', '.join(lacking)}, which Hyperscan needs to search logs: in a virtual "
            "machine, set the CPU type to host or x86-64-v2; otherwise use a newer machine"
        )


def _features_from_glibc() -> set[str] | None:
    """Ask the CPU itself, through glibc 2.33 or later. Under an emulator, /proc shows the host's CPU."""
    try:
        leaf = ctypes.CDLL(None)["__x86_get_cpuid_feature_leaf"]
    except (AttributeError, OSError):
        return None
    leaf.restype = ctypes.POINTER(ctypes.c_uint)
    # <sys/platform/x86.h> numbers leaf 1 as 0, and gives its registers as EAX, EBX, ECX, EDX.
    ecx = leaf(0)[2]
    return {name for name, bit in _NEEDED.items() if ecx >> bit & 1}


def _features_from_kernel() -> set[str] | None:
    try:
        with _CPUINFO.open(errors="replace") as lines:
            return next((set(line.split()) for line in lines if line.startswith("flags")), None)
    except OSError:
        return None
