"""Finds a workload's name in the name of its pod, by undoing what Kubernetes's controllers add.

    Deployment       NAME-HASH-RANDOM
    CronJob          NAME-MINUTES-RANDOM, or NAME-MINUTES-INDEX-RANDOM
    Job, DaemonSet   NAME-RANDOM
    indexed Job      NAME-INDEX-RANDOM
    StatefulSet      NAME-ORDINAL

An indexed Job keeps its index, since it looks just like the far more common Job `resnet-50`.
"""

import re

_LONGEST_GENERATED = 63
"""What stands before RANDOM is cut to 58 characters, its final dash included."""

_RANDOM = "[bcdfghjklmnpqrstvwxz24-9]{5}"
# The template's hash is a 32-bit number in decimal, with one of these characters for each digit.
_HASH_DIGIT = "[4-9bcdf]"
_INDEX = "[0-9]{1,4}"

_SUFFIX = re.compile(
    rf"""(?: -{_HASH_DIGIT}{{5,10}} -{_RANDOM}      # Shorter is more likely part of a name, as in `llama-8b`
           | -[0-9]{{8,10}} (?:-{_INDEX})? -{_RANDOM}  # Minutes since 1970; also a script's date or seconds
           | -{_RANDOM}
           | -[0-9]{{1,3}}
         )$""",
    re.VERBOSE,
)
_CUT_SUFFIX = re.compile(
    rf"""(?: -{_HASH_DIGIT}{{1,10}}
           | -[0-9]{{5,10}}                       # A CronJob's name is short enough to leave five digits
           | -(?:[2-4][0-9]{{0,6}})? -{_INDEX}-   # An index stays whole, and the minutes before it are cut
           | (?<!-)                               # The cut went through the name itself
         ){_RANDOM}$""",
    re.VERBOSE,
)


def workload_of(pod: str) -> str:
    suffix = _CUT_SUFFIX.search(pod) if len(pod) == _LONGEST_GENERATED else None
    suffix = suffix or _SUFFIX.search(pod)
    return pod[: suffix.start()] if suffix else pod
