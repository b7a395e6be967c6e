"""The journal as an input: which boot to read next, and from where."""

import asyncio
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog
from msgspec.structs import replace

from trtexporter.inputs.input import AdaptiveReadSize, Input, ReadCounter, Sink
from trtexporter.inputs.journal.journalctl import Entry, Journalctl, JournalctlError, entry_of, read_lines
from trtexporter.inputs.journal.services import Services
from trtexporter.inputs.syslog.senders import Senders
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import Settings
from trtexporter.records.sources import JOURNAL, JOURNAL_KEY_PREFIX
from trtexporter.state.positions import Bookmark, JournalPosition

_RETRY_SECONDS = (1, 2, 5, 15)
# Without --merge, --follow keeps to the boot that journalctl takes for the last.
_FOLLOW = ("--follow", "--merge")
_BLOCK_BYTES = 256 << 10
_BUSY_SECONDS = 1
"""After a full read, more is taken to be on its way for this long."""
_LOOK_FOR_RUNNING_BOOT_SECONDS = 5
# A boot that the journal no longer shows may be on a volume that mounts late, or behind a damaged file.
_BOOKMARKS_KEPT = 64
_VANISHED_BOOTS_KEPT = 512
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
        self._busy_until = math.inf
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
        await asyncio.wait([following])
        if not following.cancelled():
            following.result()
        with suppress(JournalctlError):
            await self._catch_up(sink)

    def health(self) -> Iterable[InputHealth]:
        yield InputHealth(
            name=JOURNAL,
            kind="journal",
            bytes_read=self._counter.bytes_read,
            last_read_at=self._counter.last_read_at,
            problem=self._failure or self._journalctl.complaint,
        )

    def is_behind(self, key: str) -> bool:
        return key.startswith(JOURNAL_KEY_PREFIX) and time.monotonic() < self._busy_until

    async def _keep_following(self, sink: Sink) -> None:
        failures = 0
        while True:
            bytes_read = self._counter.bytes_read
            try:
                await self._follow(sink)
                failure = "journalctl ended"
            except JournalctlError as error:
                failure = str(error)
            if not self._failure:
                log.warning("cannot read the journal; will keep trying", cause=failure)
            self.caught_up, self._busy_until, self._failure = True, math.inf, failure
            failures = failures + 1 if bytes_read == self._counter.bytes_read else 0
            await asyncio.sleep(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)])

    async def _follow(self, sink: Sink) -> None:
        """Returns when journalctl ends."""
        while True:
            boot, is_running = await self._catch_up(sink)
            self.caught_up, self._busy_until, self._failure = True, 0, None
            with suppress(asyncio.TimeoutError):
                seconds = None if is_running else _LOOK_FOR_RUNNING_BOOT_SECONDS
                return await asyncio.wait_for(self._read_boot(sink, boot, *_FOLLOW), seconds)

    async def _catch_up(self, sink: Sink) -> tuple[str, bool]:
        """Read all that is there. Returns the boot to follow, and whether it is the running one.

        In a journal that shows nothing of the running boot, such as a copy, the latest stands in for it.
        """
        # A damaged file cuts this list short, so we also ask for the boots that we know of.
        listed = await self._journalctl.boots()
        live = _RUNNING_BOOT.read_text().strip().replace("-", "")
        is_running = live in listed or bool(await self._journalctl.one_entry(_only(live)))
        if not (is_running and self._position.boot == live):
            earlier = await self._unfinished({*listed, *self._position.bookmarks} - {live})
            if earlier and not is_running:
                live = earlier.pop()
            if self._must_skip:
                await self._skip(earlier, live)
            else:
                await self._read_earlier(sink, earlier, listed)
            if self._position.boot != live:
                self._services.end_all(sink)
        await self._read_boot(sink, live)
        return live, is_running

    async def _unfinished(self, boots: set[str]) -> list[str]:
        """Oldest first, but the one that was being read before all, since its builds may be open."""
        ended_at = {}
        for boot in boots.difference(self._position.finished_boots):
            with _passing_over(boot):
                if last := await self._journalctl.one_entry(_only(boot)):
                    ended_at[boot] = last.microseconds
        return sorted(ended_at, key=lambda boot: (boot != self._position.boot, ended_at[boot]))

    async def _skip(self, earlier: list[str], live: str) -> None:
        last = await self._journalctl.one_entry(_only(live))
        self._position, self._must_skip = JournalPosition(finished_boots=tuple(earlier)), False
        if last:
            self._advance(live, last)

    async def _read_earlier(self, sink: Sink, boots: list[str], listed: list[str]) -> None:
        for boot in boots:
            with _passing_over(boot):
                await self._read_boot(sink, boot)
                self._finish(boot, listed)

    def _finish(self, boot: str, listed: list[str]) -> None:
        finished = (*self._position.finished_boots, boot)
        kept = {*listed, *finished[-_VANISHED_BOOTS_KEPT:]}
        finished = tuple(each for each in finished if each in kept)
        self._position = replace(self._position, finished_boots=finished, bookmarks=self._bookmarks_but(boot))

    async def _read_boot(self, sink: Sink, boot: str, *flags: str) -> None:
        start = await self._start_in(boot)
        async with self._journalctl.entries(*flags, *start, _only(boot)) as output:
            while data := await read_lines(output, size := self._read_size.size):
                with self._read_size.feeding():
                    self._feed(sink, boot, data)
                if flags and len(data) >= size:
                    self._busy_until = time.monotonic() + _BUSY_SECONDS
                await sink.pace()

    async def _start_in(self, boot: str) -> tuple[str, ...]:
        if not (mark := self._position.bookmarks.get(boot)):
            return ()
        first = await self._journalctl.one_entry(f"--cursor={mark.cursor}", _only(boot))
        # If the cursor's entry has been deleted, --after-cursor would pass over the next one in its place.
        is_gone = first is not None and first.microseconds != mark.microseconds
        return (f"--cursor={mark.cursor}" if is_gone else f"--after-cursor={mark.cursor}",)

    def _feed(self, sink: Sink, boot: str, data: bytes) -> None:
        self._counter.add(len(data))
        mark, unread = self._position.bookmarks.get(boot), []
        for line in data.split(b"\n"):
            if entry := entry_of(line):
                # Some releases of journalctl print the cursor's own entry again.
                if not mark or entry.field("__CURSOR") != mark.cursor:
                    unread.append(entry)
            elif line.startswith(b"{"):
                sink.drop("long_line")
        if unread:
            if boot != self._position.boot:
                self._services.end_all(sink)
            self._services.feed(sink, unread)
            self._advance(boot, unread[-1])

    def _advance(self, boot: str, entry: Entry) -> None:
        others = list(self._bookmarks_but(boot).items())[-_BOOKMARKS_KEPT:]
        bookmarks = dict(others) | {boot: Bookmark(entry.field("__CURSOR"), entry.microseconds)}
        self._position = replace(self._position, boot=boot, bookmarks=bookmarks)

    def _bookmarks_but(self, boot: str) -> dict[str, Bookmark]:
        return {other: mark for other, mark in self._position.bookmarks.items() if other != boot}


@contextmanager
def _passing_over(boot: str) -> Iterator[None]:
    """An earlier boot's damaged file must not keep the running boot from being read."""
    try:
        yield
    except JournalctlError as error:
        log.warning("an earlier boot's journal is left until the next boot", boot=boot, cause=str(error))


def _only(boot: str) -> str:
    return f"_BOOT_ID={boot}"
