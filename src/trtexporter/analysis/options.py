"""How a build or a benchmark was set up: its options, and the shapes of its inputs.

A server's options are not read, so `diff` cannot tell that they changed.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from trtexporter.dialects.trtexec import flags_in

TIMING_CACHE_FILE = "timing cache file"

_MAX_ENTRIES = 256
_MAX_TEXT = 200

_BANNER = "TensorRT.trtexec"
# Flags that name files, choose what is logged or for how long it runs, or are told apart from the options.
_NO_OPTION = re.compile(
    r"onnx|uff|model|deploy|(?:save|load)Engine|export\w+|dump\w+|verbose|v|percentile|avgRuns|iterations"
    r"|duration|warmUp|skipInference|buildOnly|separateProfileRun|fp16|bf16|int8|fp8|int4|best|stronglyTyped"
    r"|(?:opt)?[sS]hapes|batch|device|timingCacheFile"
)
# trtexec prints every option, whether it was given or is the default, which TensorRT 11 has changed.
# By its label there: the flag, and the value that says nothing.
_PRINTED = {
    "BuilderOptimizationLevel": ("builderOptimizationLevel", "-1"),
    "MaxAuxStreams": ("maxAuxStreams", "-1"),
    "Sparsity": ("sparsity", "Disabled"),
    "Data transfers": ("noDataTransfers", "Enabled"),
    "CUDA Graph": ("useCudaGraph", "Disabled"),
    "Spin-wait": ("useSpinWait", "Disabled"),
}
_POLYGRAPHY_CONFIGURATION = "Building engine with configuration"
_TORCH_SETTINGS = "CompilationSettings("
_CACHE_STATES = {
    " bytes of timing cache from ": "loaded",
    "Could not read timing cache": "not found",
    "Could not read cache from": "not found",
}
LITERALS = (
    *(f"[I] {label}: " for label in _PRINTED),
    *("nput binding for ", "Input inference shape", "[I] Batch: ", "], opt=[", *_CACHE_STATES),
    *(_BANNER, _POLYGRAPHY_CONFIGURATION, _TORCH_SETTINGS),
)

_ANY_LITERAL = re.compile("|".join(map(re.escape, LITERALS)))
_DIMENSIONS = r"(-?\d[\dx-]{0,128})"
_SHAPE_LINES = (
    re.compile(rf"nput binding for (.{{1,256}}?) with dimensions {_DIMENSIONS}"),
    re.compile(rf"Input inference shape ?: (.{{1,256}})={_DIMENSIONS}"),
    re.compile(r"\[I\] (Batch): (\d{1,9})"),
)
_SHAPE_IN_FLAG = re.compile(rf"'?([^,']{{1,256}})'?:{_DIMENSIONS}(?:,|$)")
_PROFILE_SHAPE = re.compile(r"([^\s{]{1,256}) \[min=[\[(][^\])]{0,128}[\])], opt=[\[(]([\d, ]{1,128})")
_POLYGRAPHY_ROW = re.compile(r"([A-Z][A-Za-z ]{2,40}?) +\| (.+)")
_TORCH_SETTING = re.compile(r"[( ](\w{1,64})=([\w.-]{1,64})(?=[,)])")


@dataclass(slots=True)
class Setup:
    options: Mapping[str, str] = field(default_factory=dict)
    """Thousands of builds may share it, so it is replaced and never changed."""
    input_shapes: dict[str, str] = field(default_factory=dict)

    def add_option(self, name: str, value: str) -> None:
        self.options = options = dict(self.options)
        _put(options, name, value)

    def add_shape(self, name: str, dimensions: str) -> None:
        _put(self.input_shapes, name, dimensions)
        # For an engine that it loads, trtexec states a batch of 1 even where the batch is part of the shapes.
        if len(self.input_shapes) > 1 and self.input_shapes.get("batch") == "1":
            del self.input_shapes["batch"]


class SetupReader:
    """Reads one stream, since a wrapper may state its options before the builds that they are for."""

    def __init__(self) -> None:
        self._lasting_options: dict[str, str] = {}
        self._next_shapes: dict[str, str] = {}
        self._is_in_configuration = False

    def next_setup(self) -> Setup:
        return Setup(self._lasting_options)

    def read(self, text: str, setup: Setup, *, has_build: bool) -> bool:
        """Read a line into `setup`, and return whether the next is needed too, whatever it holds."""
        if self._is_in_configuration and (row := _POLYGRAPHY_ROW.fullmatch(text.strip())):
            setup.add_option(row[1], row[2])
            return True
        found = _ANY_LITERAL.search(text)
        literal = found[0] if found else ""
        self._is_in_configuration = literal == _POLYGRAPHY_CONFIGURATION
        if self._is_in_configuration:
            setup.input_shapes, self._next_shapes = self._next_shapes, {}
        elif literal == _TORCH_SETTINGS:
            self._lasting_options = dict(_TORCH_SETTING.findall(text[:8192])[:_MAX_ENTRIES])
            setup.options = setup.options if has_build else self._lasting_options
        elif literal == "], opt=[":
            for name, dimensions in _PROFILE_SHAPE.findall(text[:8192]):
                _put(self._next_shapes, name, "x".join(dimensions.replace(",", " ").split()))
        elif found:
            _read_trtexec(literal, text[found.end() :], text, setup)
        return self._is_in_configuration


def shapes_in_words(shapes: dict[str, str]) -> str:
    return ",".join(f"{name}:{dimensions}" for name, dimensions in shapes.items())


def _read_trtexec(literal: str, rest: str, text: str, setup: Setup) -> None:
    if literal == _BANNER:
        _read_flags(flags_in(rest.partition("#")[2]), setup)
    elif literal in _CACHE_STATES:
        setup.add_option(TIMING_CACHE_FILE, _CACHE_STATES[literal])
    elif printed := _PRINTED.get(literal[4:-2]):
        flag, says_nothing = printed
        if (value := rest.strip()) != says_nothing and flag not in setup.options:
            setup.add_option(flag, "on" if value in ("Enabled", "Disabled") else value)
    elif shape := next(filter(None, (line.search(text[:2048]) for line in _SHAPE_LINES)), None):
        setup.add_shape("batch" if shape[1] == "Batch" else shape[1], shape[2])


def _read_flags(flags: dict[str, str], setup: Setup) -> None:
    for name, value in flags.items():
        if not _NO_OPTION.fullmatch(name):
            # A CI job's folder differs from run to run.
            is_path = value.startswith(("/", "./"))
            setup.add_option(name, value.rpartition("/")[2] if is_path else value or "on")
    shapes = dict(_SHAPE_IN_FLAG.findall(flags.get("shapes") or flags.get("optShapes", "")))
    for name, dimensions in (shapes | ({"batch": flags["batch"]} if "batch" in flags else {})).items():
        if name not in setup.input_shapes:
            setup.add_shape(name, dimensions)


def _put(entries: dict[str, str], name: str, value: str) -> None:
    if len(entries) < _MAX_ENTRIES:
        entries[name[:_MAX_TEXT]] = value[:_MAX_TEXT]
