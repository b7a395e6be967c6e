"""The `trtexporter` command."""

import importlib
import sys
from typing import NoReturn

import click

from trtexporter import __version__
from trtexporter.cli.imports import lean_imports
from trtexporter.records.errors import SetupError


class _LazyGroup(click.Group):
    """Imports only the command that runs, so that `scan` does not pay for the server."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["serve", "check", "run", "scan", "diff", "demo"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        with lean_imports():
            module = importlib.import_module(f"trtexporter.cli.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="trtexporter")
def trtexporter() -> None:
    """Turn TensorRT and inference server logs into Prometheus and OpenTelemetry metrics."""


def main() -> NoReturn:
    try:
        sys.exit(trtexporter(prog_name="trtexporter", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _refuse(error.format_message())
    except SetupError as error:
        _refuse(str(error))
    except click.Abort:
        sys.exit(130)


def _refuse(cause: str) -> NoReturn:
    click.echo(f"trtexporter: {' '.join(cause.split())}", err=True)
    sys.exit(2)
