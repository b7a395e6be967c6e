"""Huge and swelling lines, random bytes and 30,000 model names by each input; then crowds of slow clients."""

import tempfile
from pathlib import Path

import click

from tests.support.hostile import besiege, endure
from trtexporter.system.descriptors import allow_more_descriptors

MAX_RESIDENT_MIB = 112
INPUTS = ("file", "stdin", "syslog")
CROWDS = ("http", "https", "tcp", "tls")


@click.command(help=__doc__)
@click.argument("ways", nargs=-1, type=click.Choice(INPUTS + CROWDS))
def main(ways):
    allow_more_descriptors()
    for way in ways or INPUTS + CROWDS:
        with tempfile.TemporaryDirectory() as name:
            if way in CROWDS:
                seen = besiege(Path(name), way)
            else:
                seen = endure(Path(name), way, line_mb=500, random_mb=50, models=30_000)
        click.echo(f"{way}: {seen}")
        if seen["peak_mib"] >= MAX_RESIDENT_MIB or seen.get("samples", 0) >= 20_000:
            raise click.ClickException(f"over {MAX_RESIDENT_MIB} MiB or 20,000 samples")


if __name__ == "__main__":
    main()
