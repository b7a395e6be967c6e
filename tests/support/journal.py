"""Real journal files, written by systemd-journal-remote, and a journalctl that reads them."""

import os
import shlex
import struct
import subprocess
from pathlib import Path

from tests.support.components import require, require_file

WRITER = Path("/lib/systemd/systemd-journal-remote")
START = 1773478800
RUNNING_BOOT = Path("/proc/sys/kernel/random/boot_id").read_text().strip().replace("-", "")
_STEP_MICROSECONDS = 300_000


class Journal:
    """Entries are gathered, and reach a file at `write`."""

    def __init__(self, parent, boot=RUNNING_BOOT):
        require_file(WRITER)
        self.folder, self._programs = parent / "journal", parent / "bin"
        self.folder.mkdir()
        self._programs.mkdir()
        self._export = bytearray()
        self.boot(boot)

    def boot(self, boot_id, clock=START):
        self._boot, self._booted_at, self._elapsed = boot_id, clock * 10**6, 0
        return self

    def add(self, message, program="trtexec", pid=100, unit="build.service", **fields):
        fields = {
            "__REALTIME_TIMESTAMP": self._booted_at + self._elapsed,
            "__MONOTONIC_TIMESTAMP": 10**6 + self._elapsed,
            "_BOOT_ID": self._boot,
            "_HOSTNAME": "orin",
            "SYSLOG_IDENTIFIER": program,
            "_PID": pid,
            "_SYSTEMD_UNIT": unit,
        } | fields
        self._elapsed += _STEP_MICROSECONDS
        self._export += "".join(f"{name}={value}\n" for name, value in fields.items() if value).encode()
        self._export += b"MESSAGE\n%b%b\n\n" % (struct.pack("<Q", len(message.encode())), message.encode())
        return self

    def log(self, text, *writer, **fields):
        """An entry for each line, as journald makes of a service's output."""
        for line in text.splitlines():
            self.add(line, *writer, **fields)
        return self

    def write(self, name="system"):
        export = self.folder.with_name("export")
        export.write_bytes(self._export)
        self._export.clear()
        subprocess.run(
            [WRITER, "-o", self.folder / f"{name}.journal", export], check=True, capture_output=True
        )

    def on_path(self, before=""):
        """The variables under which `journalctl` is the real one on these files. `before` is shell code."""
        program = self._programs / "journalctl"
        command = shlex.join([require("journalctl"), "--directory", str(self.folder)])
        program.write_text(f'#!/bin/sh\n{before}\nexec {command} "$@"\n')
        program.chmod(0o755)
        return {"PATH": f"{self._programs}{os.pathsep}{os.environ['PATH']}"}
