"""Importing without the work that Python and our libraries do for nothing."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_TRUST_STORE = "SSL_CERT_FILE"


@contextmanager
def lean_imports() -> Iterator[None]:
    """Make the imports in this block quicker. It changes the environment, so no other thread may run."""
    trusted = os.environ.get(_TRUST_STORE)
    # aiohttp parses every trusted certificate, twice, for its client.
    os.environ[_TRUST_STORE] = os.devnull
    # structlog imports rich wherever that is installed, for tracebacks that we do not use.
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
    gc.disable()
    try:
        yield
    finally:
        if sys.modules["rich"] is None:
            del sys.modules["rich"]
        if trusted is None:
            del os.environ[_TRUST_STORE]
        else:
            os.environ[_TRUST_STORE] = trusted
        # Modules live for good, so the collector need never look at them again.
        gc.freeze()
        gc.enable()
