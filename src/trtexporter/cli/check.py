"""`trtexporter check`."""

import click

from trtexporter.cli.imports import lean_imports
from trtexporter.cli.options import OPTIONS, SettingsReader, with_settings_reader
from trtexporter.cli.serve import refuse_arguments, settings_to_serve
from trtexporter.system.descriptors import fill_closed_descriptors


@click.command(context_settings={"allow_extra_args": True})
@with_settings_reader(*OPTIONS, "inputs")
def check(reader: SettingsReader) -> None:
    """Say whether `serve` would accept these settings.

    It exits with 0, or with 2 and the cause. It reads no log and keeps neither a port nor the state folder,
    so it can run beside a daemon.
    """
    refuse_arguments()
    settings = settings_to_serve(reader)
    with lean_imports():
        from trtexporter.daemon.check import check_settings

    fill_closed_descriptors()
    check_settings(settings)
    click.echo("The settings are valid.")
