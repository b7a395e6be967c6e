"""Reads a followed file as blocks, skipping holes and dating each block as live or as backlog."""

import codecs
from collections.abc import Callable

from trtexporter.inputs.files.logfile import LogFile
from trtexporter.records.sources import TAIL_BYTES, Block, Origin

BLOCK_BYTES = 768 << 10
NUL_WAIT_SECONDS = 2
_SMALLEST_BYTES = 8 << 10
_LIVE_BYTES = 4 << 20
_OFFERED_BYTES = 64 << 10
_NULS = bytes(8)

Consumer = Callable[[str, bytes, bool], int]
"""A receiver that may be full. It is handed a source's key, its next bytes and whether their last line
may yet grow, and says how many it took. The rest is offered again later."""


class BlockReader:
    def __init__(self, origin: Origin, take: Consumer | None = None) -> None:
        self.origin = origin
        self._take = take
        self._is_backlog = True
        self._tail: tuple[tuple[int, int], bytes] | None = None
        self._nul_wait: tuple[int, float] = (0, 0)

    def caught_up(self) -> None:
        self._is_backlog = False

    def byte_order_mark(self, file: LogFile, now: float) -> Block | None:
        """The file's UTF-16 BOM as a block, for a stream that begins in the middle of the file."""
        mark = file.read(0, 2)
        is_utf16 = mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        return Block(self.origin, mark, now, offset=0) if is_utf16 else None

    def next(self, file: LogFile, size: int, now: float, *, is_live: bool) -> Block | None:
        """Read the next block and advance the file's cursor. None if nothing can be read just now."""
        size = _OFFERED_BYTES if self._take else min(max(size, _SMALLEST_BYTES), BLOCK_BYTES)
        self._is_backlog |= file.unread_bytes > _LIVE_BYTES
        tail = self._tail_of(file) if self._is_backlog else None
        data = self._without_pending_nuls(
            file, file.read(file.cursor.offset, min(size, file.unread_bytes)), now
        )
        if data.startswith(_NULS) and (start := file.next_data(file.cursor.offset)) > file.cursor.offset:
            if not file.holds(file.cursor):
                return None
            file.cursor = file.cursor_at(start)
            data = file.read(start, min(size, file.unread_bytes))
        before = file.cursor
        if not data or not file.advance(data):
            return None
        if self._take:
            data = data[: self._take(self.origin.key, data, is_live and not file.unread_bytes)]
            file.cursor = before
            if not data or not file.advance(data):
                return None
        if not file.unread_bytes:
            self._tail = None
        time = min(now, file.cursor.mtime_ns / 1e9) if tail else now
        return Block(self.origin, data, time, tail, before.offset)

    def _tail_of(self, file: LogFile) -> bytes:
        version = file.cursor.inode, file.cursor.size
        if not self._tail or self._tail[0] != version:
            start = (max(0, file.cursor.size - TAIL_BYTES) + 1) & ~1
            self._tail = version, file.read(start, file.cursor.size - start)
        return self._tail[1]

    def _without_pending_nuls(self, file: LogFile, data: bytes, now: float) -> bytes:
        """Cut `data` before a fresh run of NULs, until it has stayed for NUL_WAIT_SECONDS.

        On NFS, fresh bytes can read as NULs for a moment. NULs at the file's start are a truncation's hole.
        """
        cursor = file.cursor
        if b"\0" not in data or now - cursor.mtime_ns / 1e9 > 60:
            return data
        start = data.find(_NULS, 0 if cursor.offset else len(data) - len(data.lstrip(b"\0")))
        if start < 0:
            return data
        if cursor.offset + start >= self._nul_wait[0] or cursor.size < self._nul_wait[0]:
            self._nul_wait = cursor.size, now + NUL_WAIT_SECONDS
        return data[:start] if now < self._nul_wait[1] else data[: self._nul_wait[0] - cursor.offset]
