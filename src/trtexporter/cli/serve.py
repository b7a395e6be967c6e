"""`trtexporter serve`."""

import signal

import click

from trtexporter.cli.imports import lean_imports
from trtexporter.cli.options import OPTIONS, SettingsReader, with_settings_reader
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.system.config_file import ConfigFile
from trtexporter.system.descriptors import allow_more_descriptors


@click.command(context_settings={"allow_extra_args": True})
@with_settings_reader(*OPTIONS, "inputs")
def serve(reader: SettingsReader) -> None:
    """Follow files, stdin, syslog and the journal, and serve their metrics.

    Each option is also a variable, such as TRTEXPORTER_STATE_DIR, and a key of the config file, such as
    state_dir. Flags beat variables, which beat the file. It is read again when it changes, and on SIGHUP.
    """
    # Until the daemon takes it over, SIGHUP would kill us. A change that it tells of is noticed anyway.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    refuse_arguments()
    config = ConfigFile(reader.config, lambda: settings_to_serve(reader))
    # Imported late, so that --help and a refusal are quick.
    with lean_imports():
        from trtexporter.daemon import Daemon, run_on_uvloop
        from trtexporter.system.logs import configure_logging

    async def main() -> None:
        daemon = Daemon(config.at_start)
        daemon.stop_on_signals()
        daemon.reload_from(config)
        await daemon.start()
        await daemon.run()

    configure_logging(config.at_start.log_level)
    allow_more_descriptors()
    run_on_uvloop(main)


def refuse_arguments() -> None:
    if stray := click.get_current_context().args:
        raise SetupError(
            f"unexpected argument {stray[0]!r}: name files with --file, and quote a glob so that the shell "
            "leaves it alone"
        )


def settings_to_serve(reader: SettingsReader) -> Settings:
    settings = reader.read()
    if not (settings.file or settings.stdin or settings.syslog or settings.journal or settings.inputs):
        raise SetupError("nothing to read: give --file GLOB, --stdin, --syslog URL or --journal")
    if "-" in settings.file:
        raise SetupError("--file -: read standard input with --stdin")
    if settings.exit_on_eof and not settings.stdin:
        raise SetupError("--exit-on-eof needs --stdin")
    if settings.echo and settings.journal:
        raise SetupError("--echo cannot go with --journal: a service's output would be read back without end")
    return settings
