"""One file, or standard input, that is to be read to its end."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import FileIO

from trtexporter.inputs.finished.content import CHUNK_BYTES, Content, RefusalError
from trtexporter.inputs.finished.limits import Allowance
from trtexporter.inputs.finished.unpacking import Layer, SavedStream, refused, streams_in
from trtexporter.records.sources import TAIL_BYTES, Ending, Origin

STDIN = "-"


@dataclass(frozen=True)
class FinishedLog:
    path: str
    origin: Origin
    size: int
    ending: Ending | None = None
    """Set if another of the logs shows that this one's container started again."""
    is_named: bool = True
    """The user named this very file, so it is read even if it does not look like text."""

    def streams(self, now: float, advance: Callable[[int], None]) -> Iterator[SavedStream]:
        """The file's streams. Read each before asking for the next; `advance` is told of the bytes read."""
        try:
            with _CountedFile(self.path, self.size, advance) as file:
                yield from self._streams_in(file, now)
                advance(file.unread)
        except OSError as error:
            yield refused(RefusalError(error.strerror or str(error)), self.origin)

    def _streams_in(self, file: "_CountedFile", now: float) -> Iterator[SavedStream]:
        status, time, tail = os.fstat(file.fileno()), now, None
        if is_file := stat.S_ISREG(status.st_mode):
            time = status.st_mtime
            tail = os.pread(file.fileno(), TAIL_BYTES + 1, max(0, status.st_size - TAIL_BYTES) & ~1)
            file.allowance.size = status.st_size
        content = Content(iter(partial(file.read, CHUNK_BYTES), b""), file if is_file else None)
        layer = Layer(self.origin, time, file.allowance, self.ending, tail, may_be_no_log=not self.is_named)
        return streams_in(content, layer)


class _CountedFile(FileIO):
    def __init__(self, path: str, size: int, advance: Callable[[int], None]) -> None:
        super().__init__(0 if path == STDIN else path, closefd=path != STDIN)
        self.allowance = Allowance(size)
        self.unread = size
        self._read = 0
        self._advance = advance

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._read += len(data)
        if not self.seekable():
            self.allowance.size = self._read
        # A zip's bytes may be read twice, and a log may have grown.
        step = min(len(data), self.unread)
        self.unread -= step
        self._advance(step)
        return data
