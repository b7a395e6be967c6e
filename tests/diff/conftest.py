import json

import pytest
from click.testing import CliRunner

from trtexporter.cli.diff import diff as diff_command
from trtexporter.cli.scan import scan as scan_command


class Commands:
    """`scan` and `diff` in this process, on text that is saved as `old` and `new`."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    def scan(self, log, *flags):
        return CliRunner().invoke(
            scan_command, [self.save("log", log), *flags], standalone_mode=False, catch_exceptions=False
        )

    def diff(self, old, new, *flags):
        sides = [self.save("old", old), self.save("new", new)]
        return CliRunner().invoke(
            diff_command, [*sides, "--check", *flags], standalone_mode=False, catch_exceptions=False
        )

    def compared(self, old, new, *flags):
        done = self.diff(old, new, "--format=json", *flags)
        found = json.loads(done.stdout)
        assert done.return_value == (not found["passed"])
        return found

    def engines(self, log):
        return json.loads(self.scan(log, "--layers", "--format=json").stdout)["engines"]


@pytest.fixture
def commands(tmp_path):
    return Commands(tmp_path)
