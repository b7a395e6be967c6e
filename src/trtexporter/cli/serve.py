"""`trtexporter serve`."""

import click

from trtexporter.cli.imports import lean_imports
from trtexporter.cli.options import OPTIONS, with_settings
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.system.descriptors import allow_more_descriptors


@click.command(context_settings={"allow_extra_args": True})
@with_settings(*OPTIONS, "inputs")
def serve(settings: Settings) -> None:
    """Follow files, stdin and syslog, and serve their metrics.

    Each option is also a variable, such as TRTEXPORTER_STATE_DIR, and a key of the config file, such as
    state_dir. Flags beat variables, which beat the file.
    """
    refuse_misuse(settings, click.get_current_context().args)
    # Imported late, so that --help and a refusal are quick.
    with lean_imports():
        from trtexporter.daemon import Daemon, run_on_uvloop
        from trtexporter.system.logs import configure_logging

    async def main() -> None:
        daemon = Daemon(settings)
        daemon.stop_on_signals()
        await daemon.start()
        await daemon.run()

    configure_logging(settings.log_level)
    allow_more_descriptors()
    run_on_uvloop(main)


def refuse_misuse(settings: Settings, stray: list[str]) -> None:
    if stray:
        raise SetupError(
            f"unexpected argument {stray[0]!r}: name files with --file, and quote a glob so that the shell "
            "leaves it alone"
        )
    if not (settings.file or settings.stdin or settings.syslog or settings.inputs):
        raise SetupError("nothing to read: give --file GLOB, --stdin or --syslog URL")
    if "-" in settings.file:
        raise SetupError("--file -: read standard input with --stdin")
    if settings.exit_on_eof and not settings.stdin:
        raise SetupError("--exit-on-eof needs --stdin")
