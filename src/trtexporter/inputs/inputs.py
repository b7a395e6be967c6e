"""All of the daemon's inputs behind one object."""

import socket
from collections.abc import Container, Iterable, Sequence

from trtexporter.inputs.echo import Echo
from trtexporter.inputs.files.globs import Glob
from trtexporter.inputs.files.input import MAX_FIFOS, FileInput
from trtexporter.inputs.files.logfile import MAX_OPEN_FILES
from trtexporter.inputs.input import Input, Sink
from trtexporter.inputs.journal.input import JournalInput
from trtexporter.inputs.origins import each_input, file_globs
from trtexporter.inputs.shared_stdout import SharedStdout
from trtexporter.inputs.stdin import StdinInput
from trtexporter.inputs.syslog import sockets
from trtexporter.inputs.syslog.datagrams import DatagramListener
from trtexporter.inputs.syslog.senders import Senders
from trtexporter.inputs.syslog.streams import MAX_CONNECTIONS, StreamListener
from trtexporter.records.errors import SetupError
from trtexporter.records.report import InputHealth
from trtexporter.records.settings import InputSettings, Settings
from trtexporter.state.positions import JournalPosition
from trtexporter.state.snapshot import Snapshot
from trtexporter.system.descriptors import spare_descriptors
from trtexporter.system.tls import renewing_context


class Inputs:
    def __init__(self, settings: Settings, saved: Snapshot | None, extra: Iterable[Input] = ()) -> None:
        each = each_input(settings)
        stdout = SharedStdout() if settings.echo else None
        self.echo = Echo(stdout) if stdout else None
        self.files = FileInput(
            file_globs(each),
            saved,
            from_end=settings.from_end and not saved,
            truncate_at_mib=settings.truncate_at_mib,
            saving=bool(settings.state_dir),
            echo_to=stdout,
        )
        self.senders = Senders(saved.senders if saved else {})
        self.all: list[Input] = [self.files, self.senders, *extra]
        self.all += _listeners(each, settings, self.senders)
        if settings.stdin:
            self.all.append(StdinInput(settings))
        self._saved_journal = saved.journal if saved else None
        self._journal = (
            JournalInput(settings, self._saved_journal, self.senders) if settings.journal else None
        )
        if self._journal:
            self.all.append(self._journal)
        self.behind: Container[str] = _Behind(self.all)
        """The sources that have unread bytes."""

    @property
    def caught_up(self) -> bool:
        return all(source.caught_up for source in (*self.all, self.files.echo) if source)

    @property
    def unechoed_bytes(self) -> int:
        return sum(echo.behind_bytes for echo in (self.echo, self.files.echo) if echo)

    @property
    def journal_position(self) -> JournalPosition | None:
        """It is kept while `--journal` is off, so that turning it on again repeats nothing."""
        return self._journal.position if self._journal else self._saved_journal

    def reconfigure(self, settings: Settings, globs: Sequence[Glob], sink: Sink) -> None:
        """`globs` are those of the settings, made on a thread since that touches the disk."""
        self.files.follow(globs)
        for source in self.all:
            source.reconfigure(settings, sink)

    def health(self) -> tuple[InputHealth, ...]:
        return tuple(health for source in self.all for health in source.health())


class _Behind:
    def __init__(self, inputs: list[Input]) -> None:
        self._inputs = inputs

    def __contains__(self, key: object) -> bool:
        return any(source.is_behind(str(key)) for source in self._inputs)


def _connections_each(each: list[InputSettings], settings: Settings, listeners: int) -> int:
    """How many connections each listener may hold, leaving descriptors for files, state and scrapes."""
    readers = 2 if settings.echo else 1
    for_files = readers * MAX_OPEN_FILES + MAX_FIFOS if any(one.file for one in each) else 0
    return min(MAX_CONNECTIONS, spare_descriptors(for_files) // max(listeners, 1))


def _listeners(each: list[InputSettings], settings: Settings, senders: Senders) -> list[Input]:
    addresses = [(sockets.parse(one.syslog), one) for one in each if one.syslog is not None]
    places = [
        (address.kind, address.host, address.port) if address.port else address.path
        for address, _ in addresses
    ]
    for (address, _), place in zip(addresses, places, strict=True):
        if places.count(place) > 1:
            raise SetupError(f"syslog URL {address.url!r} has the same address as another")
    cert, key, client_ca = settings.syslog_tls_cert, settings.syslog_tls_key, settings.syslog_tls_client_ca
    wants_tls = any(address.scheme == "tls" for address, _ in addresses)
    if wants_tls and not cert:
        raise SetupError("syslog over tls:// needs --syslog-tls-cert and --syslog-tls-key")
    if (cert or key or client_ca) and not wants_tls:
        raise SetupError("the --syslog-tls-* settings are given, but no --syslog URL begins with tls://")
    tls = renewing_context(cert, key, client_ca) if cert else None
    connections = _connections_each(each, settings, sum(a.kind == socket.SOCK_STREAM for a, _ in addresses))
    return [
        DatagramListener(address, one, senders)
        if address.kind == socket.SOCK_DGRAM
        else StreamListener(address, one, senders, tls if address.scheme == "tls" else None, connections)
        for address, one in addresses
    ]
