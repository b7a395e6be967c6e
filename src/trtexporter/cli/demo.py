"""`trtexporter demo`."""

import shlex
import tempfile
from pathlib import Path

import click

from trtexporter.cli.options import with_settings
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings


@click.command()
@with_settings("listen", "evidence_in_metrics")
def demo(settings: Settings) -> None:
    """Try it without a GPU, on the logs of a made-up cluster.

    Builds succeed, fail and regress, and servers start and crash, until you stop it. The logs go to a
    temporary folder, and are read by the same daemon as in `serve`.
    """
    # Imported late, so that --help is quick.
    from trtexporter.daemon import run_on_uvloop
    from trtexporter.demo.demo import run_demo
    from trtexporter.system.logs import configure_logging

    try:
        temporary = tempfile.TemporaryDirectory(prefix="trtexporter-demo-")
    except OSError as error:
        raise SetupError(f"the demo needs a folder to write in; set TMPDIR to one: {error}") from None
    # Its made-up failures would push the page's address off the screen.
    configure_logging("warning", failures=False)
    with temporary as name:
        folder = Path(name)
        run_on_uvloop(lambda: run_demo(settings, folder, lambda url: _say_where_to_look(url, folder)))


def _say_where_to_look(url: str | None, folder: Path) -> None:
    places = {"Status page": url, "Metrics": f"{url.rstrip('/')}/metrics"} if url else {}
    places["As a table"] = f"trtexporter scan {shlex.quote(str(folder))}/pods/*/*/*.log"
    click.echo("Following the logs of a made-up GPU cluster.\n")
    for title, place in places.items():
        click.echo(f"  {title:<13}{click.style(place, bold=True)}")
    click.echo("\nCtrl-C stops the demo and removes its logs.")
