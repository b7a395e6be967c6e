"""The files in an archive or a folder, and which of them are no logs or repeat another."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trtexporter.decode.text import decode_file

LONGEST_NAME = 1024
"""A member's name that is longer keeps only its end."""

_NO_LOG = re.compile(
    r"""(?:^|/)(?:__MACOSX/|\._)
      | \.(?:plan|engine|trt|onnx|onnx[._]data|uff|etlt|caffemodel|pb|pt|pt2|pth|ep|ckpt|safetensors|gguf|h5
            |npy|npz|nemo|so|dll|whl) (?:\.(?:gz|zst|xz|bz2))? $""",
    re.VERBOSE | re.IGNORECASE,
)
# All control characters but those that terminals use, and NUL, which fills the holes in a log.
_CONTROL = re.compile(r"[\x01-\x06\x0e-\x1a\x1c\x1d\x1f]")
_SAMPLE_BYTES = 1024
# Random bytes have twice this share, and programs have more.
_BINARY_SHARE = 0.04
_JOB_LOG = re.compile(r"((?:.*/)?)-?\d+_([^/]+)\.txt", re.DOTALL)
_STEP_LOG = re.compile(r"(.+)/\d+_[^/]+\.txt", re.DOTALL)


class Member(NamedTuple):
    name: str
    time: float | None
    chunks: Iterator[bytes]
    """They can be read until the next member is asked for."""
    promised_bytes: int = 0
    """What the archive says that the chunks will unpack to."""


def is_named_as_no_log(path: str) -> bool:
    """Whether the name is that of an engine, a model, a library, or what macOS adds to an archive."""
    return _NO_LOG.search(path) is not None


def is_binary(head: bytes) -> bool:
    """Whether these bytes are no text. A program holds the very messages that it would log."""
    sample = decode_file(head[:_SAMPLE_BYTES], "replace").replace("\0", "")
    return len(_CONTROL.findall(sample)) > _BINARY_SHARE * len(sample)


class GitHubJobs:
    """Skips the second copy of each job in a GitHub Actions run's logs.

    A job is there whole as `0_JOB.txt`, and step by step as `JOB/1_STEP.txt`. The whole log is read, unless
    its steps came first, as can happen in a tar.
    """

    def __init__(self, known_paths: Iterable[str] = ()) -> None:
        self._is_read_whole = {job: True for path in known_paths if (job := _job_of(path))}

    def is_repeat(self, path: str) -> bool:
        if (step := _STEP_LOG.fullmatch(path)) and self._is_read_whole.setdefault(step[1], False):
            return True
        job = _job_of(path)
        return job is not None and not self._is_read_whole.setdefault(job, True)


def _job_of(path: str) -> str | None:
    """The folder that would hold this file's steps."""
    found = _JOB_LOG.fullmatch(path)
    return found[1] + found[2] if found else None
