"""Runs journalctl, and reads its output as entries."""

import asyncio
import re
import shutil
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import NamedTuple

import structlog

from trtexporter.decode.envelopes.json_records import Record, parse
from trtexporter.decode.lines import MAX_LINE_BYTES
from trtexporter.decode.text import decode_line
from trtexporter.records.errors import SetupError

_FIELDS = (
    *("MESSAGE", "SYSLOG_IDENTIFIER", "_COMM", "_HOSTNAME", "_PID", "CONTAINER_ID", "CONTAINER_NAME"),
    *("_SYSTEMD_UNIT", "_SYSTEMD_USER_UNIT", "_SYSTEMD_INVOCATION_ID"),
)
# Without --all, a message of more than 4 KiB comes as null.
_AS_JSON = ("-o", "json", "--all", f"--output-fields={','.join(_FIELDS)}")
_COMPLAINT_BYTES = 4096

log = structlog.get_logger()


class JournalctlError(Exception):
    pass


class Entry(NamedTuple):
    line: bytes
    record: Record

    def field(self, name: str) -> str:
        """Empty if it is absent, or is not one piece of text."""
        return value if isinstance(value := self.record.get(name), str) else ""

    @property
    def microseconds(self) -> int:
        text = self.field("__REALTIME_TIMESTAMP")
        return int(text) if re.fullmatch("[0-9]{1,18}", text) else 0


def entry_of(line: bytes) -> Entry | None:
    if len(line) > MAX_LINE_BYTES:
        return None
    # The journalctl of JetPack 4 passes on bytes that are not UTF-8.
    line = decode_line(line).encode()
    record = parse(line)
    return Entry(line, record) if record and "__CURSOR" in record else None


async def read_lines(output: asyncio.StreamReader, size: int) -> bytes:
    """About `size` bytes, up to the end of a line unless that is too long. Empty at the end."""
    data = await output.read(size)
    with suppress(ValueError):
        data += b"" if data.endswith(b"\n") else await output.readline()
    return data


class Journalctl:
    """Its methods raise JournalctlError when it fails."""

    def __init__(self) -> None:
        if not (program := shutil.which("journalctl")):
            raise SetupError("--journal needs journalctl, which is not on the PATH")
        self._program = program
        self.complaint: str | None = None
        """The last word on stderr since `boots`, which alone tells that this user lacks permission."""
        self._logged: str | None = None

    async def boots(self) -> list[str]:
        self.complaint = None
        async with self._running("--field=_BOOT_ID") as output:
            return decode_line(await output.read()).split()

    async def one_entry(self, *arguments: str) -> Entry | None:
        """The last entry that the arguments select; with a cursor, the first. It comes without its text."""
        async with self._running("-o", "json", "--output-fields=_BOOT_ID", "--lines=1", *arguments) as output:
            return entry_of(await output.read())

    def entries(self, *arguments: str) -> AbstractAsyncContextManager[asyncio.StreamReader]:
        return self._running(*_AS_JSON, "--no-tail", *arguments)

    @asynccontextmanager
    async def _running(self, *arguments: str) -> AsyncIterator[asyncio.StreamReader]:
        """Its output, which must be read to the end unless an exception or a cancellation cuts that short."""
        try:
            process = await asyncio.create_subprocess_exec(
                self._program,
                *arguments,
                stdin=DEVNULL,
                stdout=PIPE,
                stderr=PIPE,
                limit=MAX_LINE_BYTES,
                # So that a Ctrl-C or a hangup that is meant for us does not end it.
                start_new_session=True,
            )
        except OSError as error:
            raise JournalctlError(f"cannot run {self._program}: {error.strerror}") from None
        assert process.stdout
        assert process.stderr
        listening = asyncio.create_task(self._hear_complaints(process.stderr))
        try:
            yield process.stdout
            complaint = await listening
            if status := await process.wait():
                raise JournalctlError(complaint or f"journalctl ended with status {status}")
        finally:
            listening.cancel()
            with suppress(ProcessLookupError):
                process.kill()

    async def _hear_complaints(self, stderr: asyncio.StreamReader) -> str | None:
        complaint = None
        while said := await stderr.read(_COMPLAINT_BYTES):
            complaint = self.complaint = " ".join(decode_line(said).split())
            if self.complaint != self._logged:
                self._logged = self.complaint
                log.warning("journalctl complains", complaint=self.complaint)
        return complaint
