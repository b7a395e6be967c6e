"""Write the table of settings in docs/configuration.md from the commands' own options."""

import re
from pathlib import Path

from trtexporter.cli.demo import demo
from trtexporter.cli.options import OPTIONS, flag
from trtexporter.cli.run import run
from trtexporter.cli.scan import scan
from trtexporter.cli.serve import serve
from trtexporter.records.settings import Settings

PAGE = Path(__file__).parent.parent / "docs/configuration.md"
_TABLE = re.compile(r"(?<=<!-- make configuration-docs -->\n)(?:\|.*\n)*")


def _row(name):
    metavar, meaning = OPTIONS[name]
    default = getattr(Settings(), name)
    if isinstance(default, tuple | dict):
        default, meaning = None, f"{meaning} Repeatable."
    if isinstance(default, bool):
        default = str(default).lower()
    commands = [each.name for each in (serve, run, scan, demo) if name in [p.name for p in each.params]]
    cells = [
        f"`{flag(name)} {metavar}`" if metavar else f"`{flag(name)}`",
        "" if default is None else f"`{default}`",
        ", ".join(commands),
        meaning.replace("*", r"\*"),
    ]
    return f"| {' | '.join(cells)} |\n"


def page():
    table = "| Flag | Default | Commands | Meaning |\n|---|---|---|---|\n" + "".join(map(_row, OPTIONS))
    return _TABLE.sub(lambda _: table, PAGE.read_text())


if __name__ == "__main__":
    PAGE.write_text(page())
