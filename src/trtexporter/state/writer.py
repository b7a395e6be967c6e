"""Writes each state as what has changed since the last, and now and then as a whole snapshot.

A snapshot is written beside the old one, synced and renamed. The changes name the snapshot that they follow,
so if a crash leaves the old ones beside the new snapshot, they are ignored.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from trtexporter.state import schema, snapshot
from trtexporter.state.changes import Chain
from trtexporter.state.edits import edit_between

CHANGES_ALWAYS_ALLOWED_BYTES = 256 << 10
"""Past this, they may grow to half the snapshot's size, so that rewriting it costs twice what they did."""


@dataclass
class _OnDisk:
    state: schema.State
    chain: Chain
    sizes: tuple[int, int]
    """Of the snapshot and the changes."""


class StateWriter:
    def __init__(self, snapshot_file: Path, changes_file: Path, folder_descriptor: int) -> None:
        self._snapshot_file = snapshot_file
        self._changes_file = changes_file
        self._folder_descriptor = folder_descriptor
        self._on_disk: _OnDisk | None = None
        """None until a first snapshot, and after a save that failed, which may have left half a line."""

    def save(self, state: schema.State, *, whole: bool = False) -> None:
        """Raises OSError, and then leaves the folder with this state or the last."""
        last, self._on_disk = self._on_disk, None
        if last and not whole and self._may_append(last):
            chain = last.chain
            self._append(chain.lines_for(edit_between(last.state, state)), is_first=not last.sizes[1])
        else:
            chain = Chain(self._replace(state))
        self._on_disk = _OnDisk(state, chain, self._sizes())

    def _may_append(self, last: _OnDisk) -> bool:
        """Not if the changes have grown large, or if someone has removed or cut either file."""
        has_room = last.sizes[1] < max(CHANGES_ALWAYS_ALLOWED_BYTES, last.sizes[0] // 2)
        return has_room and self._sizes() == last.sizes

    def _append(self, lines: bytes, *, is_first: bool) -> None:
        with _open_private(self._changes_file, os.O_APPEND) as file:
            file.write(lines)
            _sync(file)
        if is_first:
            os.fsync(self._folder_descriptor)

    def _replace(self, state: schema.State) -> int:
        draft = self._snapshot_file.with_suffix(".tmp")
        try:
            with _open_private(draft, os.O_TRUNC) as file:
                checksum = snapshot.write(state, file)
                _sync(file)
            draft.replace(self._snapshot_file)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            raise
        # The old snapshot needs its changes until the rename is on the disk.
        os.fsync(self._folder_descriptor)
        with suppress(FileNotFoundError):
            self._changes_file.unlink()
            os.fsync(self._folder_descriptor)
        return checksum

    def _sizes(self) -> tuple[int, int]:
        return _size_of(self._snapshot_file), _size_of(self._changes_file)


def _open_private(path: Path, flag: int) -> BinaryIO:
    return os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | flag, 0o600), "wb")


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
