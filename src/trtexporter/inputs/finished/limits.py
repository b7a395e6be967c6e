"""How much one file may unpack to, so that a small one cannot keep `scan` busy or fill the disk."""

from collections.abc import Iterator

from trtexporter.inputs.finished.content import RefusalError

MAX_UNPACKED_BYTES = 4 << 30
MAX_GROWTH = 100
"""A file may unpack to more than MAX_UNPACKED_BYTES, if that is within this many times its own size."""
MAX_MEMBERS = 100_000
MAX_LAYERS = 8
"""Layers of compression and archives around one log. A tar.gz is two."""
MAX_INDEX_BYTES = 16 << 20
"""The limit for a zip's list of members, or one tar header. The libraries hold these in memory."""
MAX_WINDOW_BYTES = 128 << 20
"""What xz and zstd may hold of the text so far. It allows for `xz -9` and `zstd --long`."""


class Allowance:
    """Counts the bytes and members that one file unpacks to, over all its layers, and refuses too many."""

    def __init__(self, size: int) -> None:
        self.size = size
        """The file's own size; for a pipe, what has come so far."""
        self.refusal: RefusalError | None = None
        self._unpacked = 0
        self._members = 0

    def counted(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.expect(len(chunk))
            self._unpacked += len(chunk)
            yield chunk

    def expect(self, size: int) -> None:
        limit = max(MAX_UNPACKED_BYTES, MAX_GROWTH * self.size)
        if self._unpacked + size > limit:
            self._refuse(f"it unpacks to more than {limit / 2**30:.3g} GiB")

    def count_member(self) -> None:
        self._members += 1
        if self._members > MAX_MEMBERS:
            self._refuse(f"it has more than {MAX_MEMBERS:,} members")

    def _refuse(self, cause: str) -> None:
        self.refusal = self.refusal or RefusalError(f"{cause}; unpack it first, if you trust it")
        raise self.refusal
