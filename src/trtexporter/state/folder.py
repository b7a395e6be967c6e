"""The state folder: locked for one process, and holding one snapshot that is replaced atomically."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

import structlog

from trtexporter.records.errors import SetupError
from trtexporter.state import snapshot
from trtexporter.state.snapshot import CorruptSnapshotError, NewerSnapshotError, Snapshot

_FILE_NAME = "snapshot.json"

log = structlog.get_logger()


def check_folder(path: str) -> None:
    """Raise the SetupError that opening and loading would, without making, locking or changing anything."""
    folder = Path(path).expanduser()
    _require_writable(folder, next(filter(os.path.lexists, (folder, *folder.parents)), folder))
    with suppress(CorruptSnapshotError):
        _read(folder / _FILE_NAME)


class StateFolder:
    def __init__(self, path: str) -> None:
        folder = Path(path).expanduser()
        self.file = folder / _FILE_NAME
        self.was_corrupt = False
        try:
            # Unfinished lines and evidence are saved, and logs may be private.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise SetupError(f"cannot use the state folder {folder}: {cause}") from None
        _require_writable(folder, folder)
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(f"the state folder {folder} is in use by another trtexporter") from None
        except OSError as error:
            raise SetupError(f"cannot lock the state folder {folder}: {error.strerror}") from None

    def load(self) -> Snapshot | None:
        try:
            return _read(self.file)
        except CorruptSnapshotError as error:
            self.set_aside(str(error))
            return None

    def set_aside(self, cause: str) -> None:
        aside = self.file.with_suffix(".corrupt")
        try:
            self.file.replace(aside)
        except OSError as error:
            raise SetupError(f"{self.file} is corrupt and cannot be moved: {error.strerror}") from None
        self.was_corrupt = True
        log.error("the snapshot is corrupt: counting starts afresh", cause=cause, moved_to=str(aside))

    def save(self, content: bytes) -> None:
        """Raises OSError, and then leaves the last snapshot as it was."""
        draft = self.file.with_suffix(".tmp")
        try:
            with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.file)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            raise
        os.fsync(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)


def _require_writable(folder: Path, existing: Path) -> None:
    """`existing` is the folder itself, or the one in which it would be made."""
    if not os.path.isdir(existing):  # noqa: PTH112 - Path.is_dir can raise
        raise SetupError(f"cannot use the state folder {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        place = "it" if existing == folder else existing
        raise SetupError(f"cannot use the state folder {folder}: user {os.getuid()} may not write to {place}")


def _read(file: Path) -> Snapshot | None:
    try:
        return snapshot.decode(file.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SetupError(f"cannot read {file}: {error.strerror}") from None
    except NewerSnapshotError as error:
        raise SetupError(
            f"{file} was written by a newer trtexporter ({error}); upgrade, or move it away"
        ) from None
