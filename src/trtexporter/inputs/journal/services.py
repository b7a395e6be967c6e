"""Sorts the journal's entries into a source for each unit or container, and ends a source with its run.

Within a source, each process is a stream, as in any saved journal. Without an end, a service that restarts
every few seconds would leave thousands of streams behind.
"""

import time
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from itertools import groupby

from trtexporter.inputs.input import Sink, top_level_origin
from trtexporter.inputs.journal.journalctl import Entry
from trtexporter.inputs.syslog.senders import Senders
from trtexporter.records.settings import Settings
from trtexporter.records.sources import JOURNAL_KEY_PREFIX, Block
from trtexporter.state.positions import ServiceRun

_LONGEST_NAME = 255
_PROCESSES_REMEMBERED = 1024


class Services:
    def __init__(self, settings: Settings, senders: Senders, runs: Mapping[str, ServiceRun]) -> None:
        self._settings = settings
        self.runs = dict(runs)
        """By key, for the sources that have shown a known producer."""
        self._senders = senders
        self._name_of_process: OrderedDict[str, str] = OrderedDict()

    def feed(self, sink: Sink, entries: Iterable[Entry]) -> None:
        """The order is kept across sources, since systemd's word of a death follows the last lines."""
        now = time.time()
        for (key, run), alike in groupby(entries, self._source_and_run):
            if key in self.runs and self.runs[key].is_over_by(run):
                del self.runs[key]
                sink.close(key)
            lines = b"".join(entry.line + b"\n" for entry in alike)
            self._senders.deliver(sink, Block(top_level_origin(key, self._settings), lines, now))
            if sink.is_active(key):
                self._note(sink, key, run)

    def end_all(self, sink: Sink) -> None:
        while self.runs:
            sink.close(self.runs.popitem()[0])

    def reconfigure(self, settings: Settings, sink: Sink) -> None:
        self._settings = settings
        sink.relabel(
            lambda old: top_level_origin(old.key, settings) if old.key.startswith(JOURNAL_KEY_PREFIX) else old
        )

    def _note(self, sink: Sink, key: str, run: ServiceRun) -> None:
        if key not in self.runs:
            # Forget those that have ended in other ways, such as a week of silence.
            self.runs = {other: each for other, each in self.runs.items() if sink.is_active(other)}
        if run.id or key not in self.runs:
            self.runs[key] = run

    def _source_and_run(self, entry: Entry) -> tuple[str, ServiceRun]:
        process = f"{entry.field('SYSLOG_IDENTIFIER')[:_LONGEST_NAME]}[{entry.field('_PID')}]"
        if name := entry.field("CONTAINER_NAME"):
            run = entry.field("CONTAINER_ID")
        else:
            name, run = self._unit_of(entry, process), entry.field("_SYSTEMD_INVOCATION_ID")
        return JOURNAL_KEY_PREFIX + name[:_LONGEST_NAME], ServiceRun(run[:_LONGEST_NAME], process)

    def _unit_of(self, entry: Entry, process: str) -> str:
        """journald cannot find the unit of a process that has exited, so its last entry may have none."""
        unit = entry.field("_SYSTEMD_USER_UNIT") or entry.field("_SYSTEMD_UNIT")
        unit = self._name_of_process[process] = unit or self._name_of_process.get(process, "")
        self._name_of_process.move_to_end(process)
        if len(self._name_of_process) > _PROCESSES_REMEMBERED:
            self._name_of_process.popitem(last=False)
        return unit
