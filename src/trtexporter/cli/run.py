"""`trtexporter run`.

The command comes first. The main thread waits for it and passes signals on, a second thread copies its
output, and the daemon runs in a third, where no fault or hang can reach the other two.
"""

import asyncio
import os
import sys
import threading
import time
from concurrent.futures import Future
from pathlib import Path
from typing import NoReturn

import click
import structlog

from trtexporter.cli.options import with_settings
from trtexporter.decode.safe_text import safe
from trtexporter.dialects.command_line import model_in_command
from trtexporter.inputs.child.input import ChildInput
from trtexporter.inputs.child.process import ChildProcess
from trtexporter.inputs.child.relay import Relay
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.records.sources import Origin, as_labels, printable
from trtexporter.system.descriptors import fill_closed_descriptors
from trtexporter.system.logs import configure_logging, flush_log

DAEMON_SECONDS = 30
"""How long the daemon may take after the command's end, on top of --linger."""
HURRIED_SECONDS = 10
"""How long the daemon may take after a signal that arrives once the command has ended."""

_POLL_SECONDS = 0.02

log = structlog.get_logger()


@click.command(context_settings={"allow_interspersed_args": False}, options_metavar="[OPTIONS] --")
@with_settings(
    *("model", "label", "linger", "pushgateway", "pushgateway_job", "textfile", "evidence", "listen"),
    *("tls_cert", "tls_key", "basic_auth_file", "bearer_token_file", "public_evidence"),
    *("evidence_in_metrics", "max_series", "log_level"),
)
@click.option(
    "--report", metavar="FILE", help="Write what the command did to this file, as the JSON of `scan`."
)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(settings: Settings, report: str | None, command: tuple[str, ...]) -> NoReturn:
    """Run a command, and export the builds in its output.

    Its output passes through unchanged, signals are forwarded to it, and its exit status is ours.
    """
    fill_closed_descriptors()
    if report is not None:
        _empty(report)
    relay = Relay()
    # Our log shares stderr with the command, so it keeps quiet unless something is wrong.
    configure_logging(
        "warning" if settings.log_level == "info" else settings.log_level, line_break=relay.line_break
    )
    child = _start(command, relay)
    name = f"{printable(Path(command[0]).name)}[{child.pid}]"
    default_model = model_in_command([printable(word) for word in command])
    origin = Origin(name, as_labels(settings.label), settings.model, default_model=default_model)
    output = ChildInput(origin)
    copying = threading.Thread(
        target=relay.run, args=[output.offer, output.output_lost], name="relay", daemon=True
    )
    copying.start()
    watcher = _Watcher(settings, output, report, origin)
    watcher.start()

    exited = child.wait(on_resize=relay.resize)
    relay.command_ended()
    # Our reader may be slow, as `less` is: only a signal gives up on the rest of the output.
    hurried = _wait_for(copying, child, float("inf"))
    if hurried:
        copying.join(1)
    watcher.exit_status = exited.status
    output.end(exited.ending)
    if hurried or _wait_for(watcher, child, settings.linger + DAEMON_SECONDS):
        watcher.cut_linger()
        watcher.join(HURRIED_SECONDS)
    flush_log()
    child.die_by_same_signal()
    if watcher.is_alive() or copying.is_alive():
        os._exit(exited.status)  # A stuck thread may hold a lock that the interpreter's exit needs.
    sys.exit(exited.status)


def _empty(report: str) -> None:
    """Empty the report file first, so that a bad path costs no build and an old report cannot pass as new."""
    try:
        Path(report).write_bytes(b"")
    except OSError as error:
        raise SetupError(f"cannot write --report {safe(printable(report))}: {error.strerror}") from None


def _start(command: tuple[str, ...], relay: Relay) -> ChildProcess:
    if not command[0]:
        raise SetupError("the command is empty")
    try:
        return ChildProcess(command, relay.descriptors)
    except OSError as error:
        click.echo(f"trtexporter: cannot run {command[0]!r}: {error.strerror}", err=True)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)


def _wait_for(thread: threading.Thread, child: ChildProcess, seconds: float) -> bool:
    """Wait for a thread, and return whether a signal cut the wait short."""
    deadline = time.monotonic() + seconds
    while thread.is_alive() and time.monotonic() < deadline:
        if child.asked_to_end(_POLL_SECONDS):
            return True
    return False


class _Watcher(threading.Thread):
    """The daemon, with the command as its only input."""

    def __init__(self, settings: Settings, output: ChildInput, report: str | None, origin: Origin) -> None:
        super().__init__(name="daemon", daemon=True)
        self._settings = settings
        self._output = output
        self._report = report
        self._origin = origin
        self.exit_status = 0
        """Set before the output ends."""
        self._hurry: Future[None] = Future()

    def cut_linger(self) -> None:
        if self.is_alive():
            self._hurry.set_result(None)

    def run(self) -> None:
        try:
            self._watch()
        except SetupError as error:
            log.warning("the command goes on unwatched", error=str(error))
        except Exception:
            log.exception("the command goes on unwatched")
        finally:
            self._output.abandon()

    def _watch(self) -> None:
        # Imported here, so that the command does not wait for it.
        from trtexporter.daemon import Daemon, run_on_uvloop

        observer, on_settled = None, None
        if self._report:
            from trtexporter.cli.report_file import ReportFile

            report = ReportFile(self._report, self._origin, self._settings)
            observer, on_settled = report.collector, lambda last: report.write(last, self.exit_status)

        async def main() -> None:
            daemon = Daemon(self._settings, [self._output], tolerant=True, observer=observer)
            await daemon.start()

            def stop_without_linger(_: object) -> None:
                daemon.stop()
                daemon.stop()

            asyncio.wrap_future(self._hurry).add_done_callback(stop_without_linger)
            await daemon.run(on_settled)

        run_on_uvloop(main)
