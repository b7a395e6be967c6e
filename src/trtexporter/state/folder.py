"""The state folder: locked for one process, and holding a snapshot and the changes since."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog

from trtexporter.records.errors import SetupError
from trtexporter.state import schema, snapshot
from trtexporter.state.snapshot import CorruptSnapshotError, NewerSnapshotError, Snapshot
from trtexporter.state.writer import StateWriter

_FILE_NAME = "snapshot.json"
_CHANGES_NAME = "changes.txt"

log = structlog.get_logger()


def check_folder(path: str) -> None:
    """Raise the SetupError that opening and loading would, without making, locking or changing anything."""
    folder = Path(path).expanduser()
    _require_writable(folder, next(filter(os.path.lexists, (folder, *folder.parents)), folder))
    with suppress(CorruptSnapshotError, FileNotFoundError), _reading(folder / _FILE_NAME):
        snapshot.check_version((folder / _FILE_NAME).read_bytes())
        (folder / _CHANGES_NAME).open("rb").close()


class StateFolder:
    def __init__(self, path: str) -> None:
        folder = Path(path).expanduser()
        self.file = folder / _FILE_NAME
        self.changes_file = folder / _CHANGES_NAME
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
        self._writer = StateWriter(self.file, self.changes_file, self._descriptor)

    def load(self) -> Snapshot | None:
        try:
            with _reading(self.file):
                return snapshot.decode(self.file.read_bytes(), _lines_of(self.changes_file))
        except FileNotFoundError:
            return None
        except CorruptSnapshotError as error:
            self.set_aside(str(error))
            return None

    def saved_at(self) -> float:
        return max(file.stat().st_mtime for file in (self.file, self.changes_file) if file.exists())

    def set_aside(self, cause: str) -> None:
        aside = self.file.with_suffix(".corrupt")
        try:
            self.file.replace(aside)
            with suppress(FileNotFoundError):
                self.changes_file.replace(self.changes_file.with_suffix(".corrupt"))
        except OSError as error:
            raise SetupError(f"{self.file} is corrupt and cannot be moved: {error.strerror}") from None
        self.was_corrupt = True
        log.error("the snapshot is corrupt: counting starts afresh", cause=cause, moved_to=str(aside))

    def save(self, state: schema.State, *, whole: bool = False) -> None:
        """With `whole`, it leaves only a snapshot. Raises OSError."""
        self._writer.save(state, whole=whole)

    def close(self) -> None:
        os.close(self._descriptor)


def _require_writable(folder: Path, existing: Path) -> None:
    """`existing` is the folder itself, or the one in which it would be made."""
    if not os.path.isdir(existing):  # noqa: PTH112 - Path.is_dir can raise
        raise SetupError(f"cannot use the state folder {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        place = "it" if existing == folder else existing
        raise SetupError(f"cannot use the state folder {folder}: user {os.getuid()} may not write to {place}")


def _lines_of(file: Path) -> Iterator[bytes]:
    with suppress(FileNotFoundError), file.open("rb") as lines:
        yield from lines


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except OSError as error:
        raise SetupError(f"cannot read {error.filename or file}: {error.strerror}") from None
    except NewerSnapshotError as error:
        raise SetupError(
            f"{file} was written by a newer trtexporter ({error}); upgrade, or move it away"
        ) from None
