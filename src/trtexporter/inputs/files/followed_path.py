"""Follows one path across its rotations: gathers the facts, asks `decide`, and takes that step."""

import errno
import os
from contextlib import suppress
from urllib.parse import quote, unquote

import structlog

from trtexporter.decode.envelopes.envelope import EnvelopeState
from trtexporter.decode.envelopes.unwrapping import unwrap
from trtexporter.inputs.files.batch import Batch, Close, Rewind
from trtexporter.inputs.files.blocks import BlockReader, Consumer
from trtexporter.inputs.files.decision import Facts, Step, Whereabouts, decide
from trtexporter.inputs.files.globs import Glob
from trtexporter.inputs.files.logfile import LogFile
from trtexporter.inputs.files.reclaim import Reclaimer
from trtexporter.inputs.files.rotation_chain import RotationChain
from trtexporter.inputs.files.rotation_names import container_run
from trtexporter.records.sources import DELETED, Ending
from trtexporter.system.memory import shared_if_equal

RETRY_SECONDS = 2
# Two writes can share a timestamp, so a file is looked at closely until its stamp is this old.
_STAMP_SETTLES_SECONDS = 1
_RENAMED_AND_QUIET_SECONDS = 60
_FIRST_RECORD_BYTES = 64

Signature = tuple[int, int, int, int]

log = structlog.get_logger()


def signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def saved_name_of(path: str) -> str:
    return shared_if_equal(quote(path, errors="surrogateescape"), path)


def path_of(saved_name: str) -> str:
    return unquote(saved_name, errors="surrogateescape")


class FollowedPath:
    def __init__(
        self, chain: RotationChain, glob: Glob, reclaimer: Reclaimer | None, take: Consumer | None, now: float
    ) -> None:
        self.chain = chain
        self.path = chain.path
        self.saved_name = saved_name_of(self.path)
        self.glob = glob
        self.origin = glob.pattern.origin(self.path)
        self.container_run = container_run(chain.real_path)
        self.restart: Ending | None = None
        """Set once the container has restarted, and so has a later log."""
        self.previous_log: FollowedPath | None = None
        """The container's previous log, which is read first."""
        self.idle_signature: Signature | None = None
        """Sweeps skip the path while its status has this signature."""
        self.located_at: Signature | None = None
        """The signature of the path's only file, when it was last found there."""
        self.recheck_absent_at = 0.0
        """Until this time, sweeps also skip the path while nothing is at it."""
        self.problem: str | None = None
        self.reclaim_problem: str | None = None
        self.retry_at = 0.0
        self._blocks = BlockReader(self.origin, take)
        self._reclaimer = reclaimer
        self._last_activity = now

    @property
    def unread_bytes(self) -> int:
        chain = self.chain
        return sum(f.unread_bytes for f in chain.files if chain.whereabouts[f] is not Whereabouts.LOST)

    def move_to(self, glob: Glob) -> None:
        self.glob = glob
        self.origin = self._blocks.origin = glob.pattern.origin(self.path)

    def began_at(self) -> float:
        """By its first record's own time, since the file may have been written to for days."""
        first = self.chain.files[0]
        with suppress(OSError):
            record = b"" if first.is_gzipped else first.read(0, _FIRST_RECORD_BYTES)
            envelope = unwrap(record, EnvelopeState())[1]
            if envelope and envelope.time:
                return envelope.time
        return first.cursor.mtime_ns / 1e9

    def send_byte_order_mark(self, batch: Batch, now: float) -> None:
        first = self.chain.files[0]
        if first.cursor.offset and (mark := self._blocks.byte_order_mark(first, now)):
            batch.actions.append(mark)

    def locate(self, at_path: os.stat_result | None, now: float) -> None:
        first = self.chain.files[0]
        before = self.chain.whereabouts[first]
        self.chain.locate(at_path)
        if self.chain.whereabouts[first] is not before:
            self._last_activity = now
        is_alone = at_path and list(self.chain.whereabouts.values()) == [Whereabouts.AT_PATH]
        self.located_at = signature(at_path) if at_path and is_alone else None

    def step(self, batch: Batch, budget: int, now: float) -> int | None:
        """Take one step, and return the bytes read: None if there is nothing to do now. Raises OSError."""
        file = self.chain.files[0]
        facts, status = self._facts(file, now)
        step = decide(facts)
        if self.problem:
            self.problem = None
            log.info("can read the file now", path=self.origin.key)
        if step is Step.START_OVER and status:
            self._start_over(file, status, batch)
            # Reading at once keeps a busy writer from holding us at the start for ever.
            is_next = file is self.chain.files[0] and file.unread_bytes
            return (self._read(file, batch, budget, now) or 0) if is_next else 0
        if step is Step.READ:
            return self._read(file, batch, budget, now)
        if step is Step.WAIT:
            self._wait(file, status, batch, now)
            return None
        self._finish_file(facts, batch, now)
        return 0 if self.chain.files else None

    def fail(self, error: OSError, now: float) -> None:
        """Report an error once, and try the path again after RETRY_SECONDS."""
        if isinstance(error, FileNotFoundError):
            return  # It moved while we looked. The next sweep finds it.
        if error.errno in (errno.ESTALE, errno.EIO, errno.ENOTCONN):
            # The mount has changed under the descriptors, and only new ones will work.
            for file in self.chain.files:
                file.close()
        if not self.problem:
            log.warning("cannot read a file; will keep trying", path=self.origin.key, cause=error.strerror)
        self.problem, self.retry_at = error.strerror or str(error), now + RETRY_SECONDS

    def _facts(self, file: LogFile, now: float) -> tuple[Facts, os.stat_result | None]:
        whereabouts = self.chain.whereabouts
        later = self.chain.files[1:]
        # Successors first: once one has been written to, the size that we then see of this file is final.
        # That of a gzipped file always is.
        written = bool(later) if file.is_gzipped else any(map(self.chain.was_written, later))
        status = None if whereabouts[file] is Whereabouts.LOST else file.status()
        intact = not status or self.chain.is_intact(file, status)
        if status and intact:
            file.update_size(status)
        quiet = now - self._last_activity
        unread = file.unread_bytes > 0
        return Facts(
            whereabouts[file], intact, unread, bool(later), written, quiet, bool(self.restart)
        ), status

    def _read(self, file: LogFile, batch: Batch, budget: int, now: float) -> int | None:
        is_live = self.chain.whereabouts[file] is Whereabouts.AT_PATH and not self.restart
        if not (block := self._blocks.next(file, budget, now, is_live=is_live)):
            return None
        batch.actions.append(block)
        batch.bytes_read[self.glob] += len(block.data)
        self._last_activity = now
        self._reclaim(file, batch)
        return len(block.data)

    def _start_over(self, file: LogFile, status: os.stat_result, batch: Batch) -> None:
        old = file.cursor
        if not self.chain.start_over(file, status) and old.offset:
            log.debug("a file was cut or overwritten", path=self.origin.key)
            batch.actions.append(Rewind(self.origin.key))
            if old.size > old.offset:
                self._report_loss(batch)

    def _finish_file(self, facts: Facts, batch: Batch, now: float) -> None:
        is_damaged = self.chain.files[0].is_damaged
        self.chain.move_on()
        if is_damaged or (facts.whereabouts is Whereabouts.LOST and (facts.unread or facts.has_successor)):
            self._report_loss(batch)
        self._last_activity = now
        key = self.origin.key
        batch.actions.append(Rewind(key) if self.chain.files else Close(key, self.restart or DELETED))

    def _wait(self, file: LogFile, status: os.stat_result | None, batch: Batch, now: float) -> None:
        self._blocks.caught_up()
        self.located_at = None
        if now - self._last_activity > _RENAMED_AND_QUIET_SECONDS and len(self.chain.files) == 1:
            self.recheck_absent_at = now + RETRY_SECONDS
        if status and self.chain.whereabouts[file] is Whereabouts.AT_PATH:
            too_big = self._reclaim(file, batch)
            if not too_big and abs(now - status.st_ctime) > _STAMP_SETTLES_SECONDS:
                self.idle_signature = signature(status)

    def _reclaim(self, file: LogFile, batch: Batch) -> bool:
        """Free the file's disk space if it is too big, and return whether it was."""
        at_path = self.chain.whereabouts[file] is Whereabouts.AT_PATH
        if not (self._reclaimer and at_path and self._reclaimer.is_due(file)):
            return False
        try:
            self._reclaimer.reclaim(file, self.saved_name)
            self.reclaim_problem, batch.waits_for_save = None, True
        except OSError as error:
            if not self.reclaim_problem:
                log.warning("cannot free a file's space", path=self.origin.key, cause=error.strerror)
            self.reclaim_problem = f"cannot free its space: {error.strerror}"
        return True

    def _report_loss(self, batch: Batch) -> None:
        log.warning("a file went away before it was known to be read to its end", path=self.origin.key)
        batch.drops.append("file_lost")
