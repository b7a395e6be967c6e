"""Turns TensorRT and inference server logs into Prometheus and OpenTelemetry metrics.

`build` names the engines that a program builds, and `scan` reads finished logs. Each is imported when it is
first used, so that importing the package costs a build script nothing.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trtexporter.analysis.findings import Findings
    from trtexporter.api.marker import build
    from trtexporter.api.scan import scan

__version__ = "0.2.0"
__all__ = ["Findings", "build", "scan"]
_MODULES = {"Findings": "analysis.findings", "build": "api.marker", "scan": "api.scan"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
