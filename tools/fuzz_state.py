"""Fuzz the saved state with atheris: python -m tools.fuzz_state snapshot|changes [libFuzzer's flags]"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["trtexporter"]):
    from tests.support import saved_state
    from trtexporter.system.logs import configure_logging


def main():
    program, target, *flags = sys.argv
    check = getattr(saved_state, f"check_{target}")
    configure_logging("error")

    def fuzz(data):
        check(data)

    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(saved_state.seeds()):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([program, corpus, "-timeout=10", *flags], fuzz)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
