"""Write the list of settings in docs/configuration.md from the commands' own options."""

import re
import textwrap
from pathlib import Path

from trtexporter.cli.options import OPTIONS

PAGE = Path(__file__).parent.parent / "docs/configuration.md"
_LIST = re.compile(r"(?<=<!-- make configuration-docs -->\n)(?:.+\n)*")


def page():
    keys = textwrap.fill(", ".join(f"`{name}`" for name in OPTIONS) + ".", 116)
    return _LIST.sub(lambda _: f"{keys}\n", PAGE.read_text())


if __name__ == "__main__":
    PAGE.write_text(page())
