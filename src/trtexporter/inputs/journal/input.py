"""The journal as an input: which boot to read next, and from where."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import structlog
from msgspec.structs import replace

from trtexporter.inputs.input import AdaptiveReadSize, Input, ReadCounter, Sink
from trtexporter.inputs.journal.journalctl import Entry, Journalctl, JournalctlError, entry_of, read_lines
from trtexporter.inputs.journal.services import KEY_PREFIX, Services
from trtexporter.inputs.syslog.senders import Senders
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import Settings
from trtexporter.state.positions import JournalPosition

_RETRY_SECONDS = (1, 2, 5, 15)
# Without --merge, --follow keeps to the boot that journalctl takes for the last.
_FOLLOW = ("--follow", "--merge")
_BLOCK_BYTES = 256 << 10
_VANISHED_BOOTS_KEPT = 64
"""A boot that the journal no longer shows may be on a volume that is not mounted yet."""
_RUNNING_BOOT = Path("/proc/sys/kernel/random/boot_id")

log = structlog.get_logger()


class JournalInput(Input):
    def __init__(self, settings: Settings, saved: JournalPosition | None, senders: Senders) -> None:
        self.caught_up = False
        self._journalctl = Journalctl()
        self._position = saved or JournalPosition()
        self._must_skip = settings.from_end and not saved
        self._services = Services(settings, senders, self._position.runs)
        self._counter = ReadCounter()
        self._read_size = AdaptiveReadSize(_BLOCK_BYTES)
        self._is_behind = True
        self._failure: str | None = None

    @property
    def position(self) -> JournalPosition | None:
        """Up to where the pipeline has been fed. None until `--from-end` has found the end."""
        return None if self._must_skip else replace(self._position, runs=dict(self._services.runs))

    def reconfigure(self, settings: Settings, sink: Sink) -> None:
        self._services.reconfigure(settings, sink)

    async def read(self, sink: Sink, stopping: asyncio.Event) -> None:
        following = asyncio.create_task(self._keep_following(sink))
        stopped = asyncio.create_task(stopping.wait())
        try:
            await asyncio.wait([following, stopped], return_when=asyncio.FIRST_COMPLETED)
        finally:
            stopped.cancel()
            following.cancel()
            with suppress(asyncio.CancelledError):
                await following
        with suppress(JournalctlError):
            await self._catch_up(sink)

    def health(self) -> Iterable[InputHealth]:
        yield InputHealth(
            name="journal",
            kind="journal",
            bytes_read=self._counter.bytes_read,
            last_read_at=self._counter.last_read_at,
            problem=self._failure or self._journalctl.complaint,
        )

    def is_behind(self, key: str) -> bool:
        return self._is_behind and key.startswith(KEY_PREFIX)

    async def _keep_following(self, sink: Sink) -> None:
        failures = 0
        while True:
            bytes_read = self._counter.bytes_read
            try:
                boot = await self._catch_up(sink)
                self.caught_up, self._is_behind, self._failure = True, False, None
                await self._read_boot(sink, boot, *_FOLLOW)
                failure = "journalctl ended"
            except JournalctlError as error:
                failure = str(error)
            if not self._failure:
                log.warning("cannot read the journal; will keep trying", cause=failure)
            self.caught_up, self._is_behind, self._failure = True, True, failure
            failures = failures + 1 if bytes_read == self._counter.bytes_read else 0
            await asyncio.sleep(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)])

    async def _catch_up(self, sink: Sink) -> str | None:
        """Read all that is there, and return the boot to follow.

        That is None if the journal shows nothing of the running boot. It is then read as a whole.
        """
        boots = await self._journalctl.boots()
        running = _RUNNING_BOOT.read_text().strip().replace("-", "")
        live = running if running in boots else None
        if self._must_skip:
            last = await self._journalctl.one_entry(*_only(live))
            self._position = JournalPosition(finished_boots=tuple(set(boots) - {live}) if live else ())
            self._must_skip = False
            if last:
                self._advance(last)
        if live and self._position.boot != live:
            for boot in await self._unfinished(set(boots) - {live}):
                await self._read_boot(sink, boot)
                self._finish(boot, boots)
            self._services.end_all(sink)
        await self._read_boot(sink, live)
        return live

    async def _unfinished(self, boots: set[str]) -> list[str]:
        """Oldest first, but the one that the cursor is in before all, since there is only one cursor."""
        ended_at = {}
        for boot in boots.difference(self._position.finished_boots):
            last = await self._journalctl.one_entry(*_only(boot))
            ended_at[boot] = last.microseconds if last else 0
        return sorted(ended_at, key=lambda boot: (boot != self._position.boot, ended_at[boot]))

    def _finish(self, boot: str, shown: list[str]) -> None:
        finished = (*self._position.finished_boots, boot)
        kept = {*shown, *finished[-_VANISHED_BOOTS_KEPT:]}
        self._position = replace(self._position, finished_boots=tuple(b for b in finished if b in kept))

    async def _read_boot(self, sink: Sink, boot: str | None, *flags: str) -> None:
        start = await self._start_in(boot)
        async with self._journalctl.entries(*flags, *start, *_only(boot)) as output:
            while data := await read_lines(output, size := self._read_size.size):
                with self._read_size.feeding():
                    self._feed(sink, data)
                self._is_behind = not flags or len(data) >= size
                await sink.pace()

    async def _start_in(self, boot: str | None) -> tuple[str, ...]:
        position = self._position
        if not position.cursor or boot not in (None, position.boot):
            return ()
        first = await self._journalctl.one_entry(f"--cursor={position.cursor}", *_only(boot))
        # If the cursor's entry has been deleted, --after-cursor would pass over the next one in its place.
        is_gone = first is not None and first.microseconds != position.microseconds
        return (f"--cursor={position.cursor}" if is_gone else f"--after-cursor={position.cursor}",)

    def _feed(self, sink: Sink, data: bytes) -> None:
        self._counter.add(len(data))
        entries = []
        for line in data.split(b"\n"):
            if entry := entry_of(line):
                entries.append(entry)
            elif line.startswith(b"{"):
                sink.drop("long_line")
        for boot, alike in groupby(entries, lambda entry: entry.field("_BOOT_ID")):
            if boot != self._position.boot:
                self._services.end_all(sink)
            # Some releases of journalctl print the cursor's own entry again.
            if unread := [each for each in alike if each.field("__CURSOR") != self._position.cursor]:
                self._services.feed(sink, unread)
                self._advance(unread[-1])

    def _advance(self, entry: Entry) -> None:
        cursor, boot = entry.field("__CURSOR"), entry.field("_BOOT_ID")
        self._position = replace(self._position, cursor=cursor, boot=boot, microseconds=entry.microseconds)


def _only(boot: str | None) -> tuple[str, ...]:
    return (f"_BOOT_ID={boot}",) if boot else ()
