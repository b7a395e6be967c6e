"""Fuzz our parsers with atheris: python -m tools.fuzz TARGET|all [libFuzzer's flags]

The targets are in tests/support/fuzz_targets.py. An input that fails is left in a file named crash-*.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["trtexporter", "tarfile", "zipfile"]):
    from tests.support import fuzz_targets
    from trtexporter.inputs.finished import tars, zips  # noqa: F401 - or they would be imported unwatched
    from trtexporter.system.logs import configure_logging


def _fuzz(name, flags):
    configure_logging("error")
    check, seeds = fuzz_targets.target(name)
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, "-timeout=10", *flags], check)
        atheris.Fuzz()


def main():
    name, *flags = sys.argv[1:] or [""]
    if name in fuzz_targets.TARGETS:
        _fuzz(name, flags)
    elif name == "all":
        # libFuzzer ends its process.
        command = sys.executable, "-m", "tools.fuzz"
        if failed := [each for each in fuzz_targets.TARGETS if subprocess.call([*command, each, *flags])]:
            sys.exit(f"failed: {', '.join(failed)}")
    else:
        sys.exit(f"name one of: all, {', '.join(fuzz_targets.TARGETS)}")


if __name__ == "__main__":
    main()
