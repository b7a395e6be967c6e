"""The real rsyslogd, and the `logger` that writes to it."""

import re
import subprocess
from pathlib import Path

from tests.support.components import missing, require, require_file

GNUTLS = "lmnsd_gtls"
"""The module for TLS, which Debian packages apart, as rsyslog-gnutls."""


def rsyslogd(config, *modules):
    """The command that runs it. Without one of the `modules` it would start anyway, and relay nothing."""
    program = require("rsyslogd")
    folder = _module_folder(program, config.with_suffix(".probe"))
    for module in ("imuxsock", *modules):
        require_file(folder / f"{module}.so")
    return program, "-n", "-f", config, "-i", config.with_suffix(".pid")


def logger_program():
    return require("logger", "--socket")


def _module_folder(program, probe):
    """It tells where it looks only when it fails to find one. Loading the TLS module by itself crashes it."""
    probe.write_text('module(load="absent")\n')
    said = subprocess.run([program, "-N1", "-f", probe], capture_output=True, text=True).stderr
    # Ubuntu's AppArmor profile lets it read only its own files.
    found = re.search(r"(/\S+)/absent\.so", said) or missing(f"an rsyslogd that may read {probe.parent}")
    return Path(found[1])
