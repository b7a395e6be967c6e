"""Tell many seeded stories of writes, rotations and crashes to the file reader and the pipeline."""

import tempfile
from pathlib import Path

import click

from tests.support.rotation_model import Story
from trtexporter.system.logs import configure_logging


@click.command(help=__doc__)
@click.option("--stories", default=5000, show_default=True)
@click.option("--first-seed", default=0, show_default=True)
def main(stories, first_seed):
    configure_logging("error")
    for seed in range(first_seed, first_seed + stories):
        with tempfile.TemporaryDirectory() as folder:
            Story(seed, Path(folder)).tell()
    click.echo(f"{stories} stories: every byte was read once and in order, and the counts equal a scan's.")


if __name__ == "__main__":
    main()
