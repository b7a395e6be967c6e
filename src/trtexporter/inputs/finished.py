"""Logs that are read once, from start to end: files, gzip files and standard input."""

import gzip
import os
import stat
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from io import BufferedReader
from pathlib import Path

from trtexporter.inputs.files.discovery import Match, discover
from trtexporter.inputs.files.globs import Glob
from trtexporter.inputs.files.logfile import Identity, identity
from trtexporter.inputs.files.patterns import PathPattern, file_origin
from trtexporter.inputs.files.rotation_names import container_run
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.records.sources import TAIL_BYTES, Block, Ending, Origin, as_labels, printable, restarted

STDIN = "-"
_BLOCK_BYTES = 256 * 1024
_GZIP = b"\x1f\x8b"
_ARCHIVES = {b"PK\x03\x04": "zip", b"\xfd7zX": "xz", b"\x28\xb5\x2f\xfd": "zstd", b"BZh9": "bzip2"}


class UnreadableLogError(Exception):
    pass


@dataclass(frozen=True)
class SavedStream:
    origin: Origin
    blocks: Iterator[Block]
    """Raises UnreadableLogError where the damage begins."""
    ending: Ending | None = None


@dataclass(frozen=True)
class FinishedLog:
    path: str
    origin: Origin
    size: int
    ending: Ending | None = None
    """Where another of the logs shows that its container started again."""

    def streams(self, now: float, advance: Callable[[int], None]) -> Iterator[SavedStream]:
        """Read each before asking for the next. `advance` hears how many more of `size` bytes were read."""
        yield SavedStream(self.origin, self._blocks(now, advance), self.ending)

    def _blocks(self, now: float, advance: Callable[[int], None]) -> Iterator[Block]:
        try:
            with open(0 if self.path == STDIN else self.path, "rb", closefd=self.path != STDIN) as file:
                for block, size in self._read(file, now):
                    yield block
                    advance(size)
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or f"its gzip data is cut short or damaged ({error})"
            raise UnreadableLogError(f"cannot read {self.origin.key}: {cause}") from None

    def _read(self, file: BufferedReader, now: float) -> Iterator[tuple[Block, int]]:
        status, magic = os.fstat(file.fileno()), file.peek(4)[:4]
        if magic in _ARCHIVES:
            raise UnreadableLogError(
                f"cannot read {self.origin.key}: unpack this {_ARCHIVES[magic]} file first"
            )
        is_file, is_packed = stat.S_ISREG(status.st_mode), magic.startswith(_GZIP)
        tail = None
        if is_file and not is_packed:
            tail = os.pread(file.fileno(), TAIL_BYTES + 1, max(0, status.st_size - TAIL_BYTES) & ~1)
        content, position = gzip.GzipFile(fileobj=file) if is_packed else file, 0
        while data := content.read1(_BLOCK_BYTES):
            previous, position = position, file.tell() if is_file else 0
            yield Block(self.origin, data, status.st_mtime if is_file else now, tail), position - previous


def find_logs(names: Sequence[str], settings: Settings) -> list[FinishedLog]:
    """The logs that `scan`'s arguments name, each once. A name that is no file is taken as a glob."""
    patterns = [
        PathPattern(one.file, one.model or settings.model, settings.label | one.label)
        for one in settings.inputs
        if one.file
    ]
    logs: dict[object, FinishedLog] = {}
    for name in names:
        if name == STDIN:
            logs[STDIN] = FinishedLog(STDIN, Origin("stdin", as_labels(settings.label), settings.model), 0)
            continue
        glob = (
            None if os.path.lexists(name) else Glob(name, (), settings.model, settings.label, with_gzip=True)
        )
        own = [glob.pattern] if glob else []
        for path in (glob and _matches(glob)) or [name]:
            status = _status(path)
            pattern = next((pattern for pattern in (*own, *patterns) if pattern.matches(path)), None)
            origin = pattern.origin(path) if pattern else file_origin(path, settings.model, settings.label)
            logs.setdefault((status.st_dev, status.st_ino), FinishedLog(path, origin, status.st_size))
    return _with_restarts(list(logs.values()))


def _with_restarts(logs: list[FinishedLog]) -> list[FinishedLog]:
    """The logs of one container take their places in the order of its restarts."""
    places: dict[str, list[int]] = {}
    for place, log in enumerate(logs):
        if run := container_run(log.path):
            places.setdefault(run[0], []).append(place)
    for same_container in places.values():
        *earlier, last = sorted(
            (logs[place] for place in same_container), key=lambda log: container_run(log.path) or ()
        )
        ended = [replace(log, ending=restarted(_status(log.path).st_mtime)) for log in earlier]
        for place, log in zip(same_container, (*ended, last), strict=True):
            logs[place] = log
    return logs


def _matches(glob: Glob) -> list[str]:
    """What `serve` finds for the glob, sorted. Of several names for a file, one that is no link is kept."""
    found = discover([glob], ())
    by_identity: dict[Identity, str] = {}
    for match in sorted(found.files, key=Match.preference):
        by_identity.setdefault(identity(match.status), match.path)
    # A file that cannot be looked at is kept, to be reported. A folder that cannot be searched is not.
    unreadable = [path for path in found.problems if not path.endswith("/") and os.path.lexists(path)]
    return sorted([*by_identity.values(), *found.fifos, *unreadable])


def _status(path: str) -> os.stat_result:
    name = printable(path)
    try:
        status = Path(path).stat()
    except OSError as error:
        raise SetupError(f"cannot read {name}: {error.strerror}") from None
    if stat.S_ISDIR(status.st_mode):
        raise SetupError(f"{name} is a folder: name its files, as in '{name.rstrip('/')}/**/*.log'")
    return status
