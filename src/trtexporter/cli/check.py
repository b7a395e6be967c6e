"""`trtexporter check`."""

import click

from trtexporter.cli.imports import lean_imports
from trtexporter.cli.options import OPTIONS, with_settings
from trtexporter.cli.serve import refuse_misuse
from trtexporter.records.settings import Settings
from trtexporter.system.descriptors import fill_closed_descriptors


@click.command(context_settings={"allow_extra_args": True})
@with_settings(*OPTIONS, "inputs")
def check(settings: Settings) -> None:
    """Say whether `serve` would accept these settings.

    It exits with 0, or with 2 and the cause. It reads no log and takes neither a port nor the state folder,
    so it can run beside a daemon.
    """
    refuse_misuse(settings, click.get_current_context().args)
    with lean_imports():
        from trtexporter.daemon import Daemon

    fill_closed_descriptors()
    Daemon.check(settings)
    click.echo("The settings are valid.")
