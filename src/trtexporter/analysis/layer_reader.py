"""Follows the lines of one run or build through the lists of layers in them."""

import re
from collections.abc import Callable

from trtexporter.analysis import layer_rows as rows
from trtexporter.analysis.engines import Device, Engine, EngineDraft, Layer, ListName
from trtexporter.analysis.messages import message_in
from trtexporter.dialects.dialect import NUMBER

_VERBOSE, _DUMP, _PROFILE = "Engine Layer Information:", "[I] Layers:", "=== Profile ("
_TIMED, _REFUSED = ") profiling completed in ", " on DLA"
_PLACEMENTS = ("Layers Running on ", "Layers running on ")
LITERALS = (
    *(_VERBOSE, _DUMP, _PROFILE, _TIMED, _REFUSED, *_PLACEMENTS),
    *(rows.TACTIC, rows.LAYER_TYPE, "[GpuLayer] ", "[DlaLayer] "),
)

_ANY_LITERAL = re.compile("|".join(map(re.escape, LITERALS)))
_PLACEMENT = re.compile(r"- Layers [Rr]unning on (DLA|GPU)(:?)")
_SECONDS = re.compile(f"{NUMBER} sec")
_REFUSAL = re.compile(
    r"Layer '(.{1,1024})' \(\w+\): Unsupported on DLA"
    r"|DLA is enabled but layer (.{1,1024}) is not (?:supported|running) on DLA"
)
_END_OF_DUMP = re.compile(r"Bindings:|I/O Tensors|Engine Metadata|&&&& ")
_STRAY_LINES = 16
"""So many lines of other messages may stand between two rows."""
_MAX_WRAPPED_ROW = 8192
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


class LayerReader:
    def __init__(self) -> None:
        self.is_cut_short = False
        self._engines: list[Engine] = []
        self._draft = EngineDraft()
        self._read_row: Callable[[str], bool] | None = None
        """For a list whose rows have no literal. It says whether the line was a row."""
        self._lines_left = 0
        self._profile_header = ""
        self._wrapped_row = ""
        """The beginning of a verbose row whose rest may follow."""
        self._last_timed = ("", "")

    def read(self, text: str) -> bool:
        """Read a line, and return whether the next is needed too, whatever it holds."""
        literal = _ANY_LITERAL.search(text)
        if not (literal and self._read_known(literal[0], text)) and self._read_row:
            self._lines_left = _STRAY_LINES if self._read_row(text) else self._lines_left - 1
            if not self._lines_left:
                self._expect(None)
        return self._read_row is not None

    def finish(self) -> list[Engine]:
        self._finish_engine()
        return self._engines

    def _read_known(self, literal: str, text: str) -> bool:
        if literal == _TIMED:
            self._timed(text)
        elif literal == _VERBOSE:
            self._begin("verbose", self._verbose_row)
            self._verbose_row(text.partition(_VERBOSE)[2].strip())
        elif literal == _PROFILE:
            self._begin("profile", self._profile_row)
        elif literal == _DUMP:
            self._begin("dump", self._name_row)
            self._dump_row(text)
        elif literal == rows.LAYER_TYPE:
            self._dump_row(text)
        elif literal == rows.TACTIC:
            return self._verbose_row(text)
        else:
            return self._placement(text)
        return True

    def _begin(self, name: ListName, read_row: Callable[[str], bool] | None) -> None:
        """Begin a list. A second dump or profile is a new engine's; other lists repeat in each pass."""
        self._expect(None)
        if name in ("dump", "profile") and name in self._draft.lists:
            self._finish_engine()
        self._draft.lists[name] = []
        self._expect(read_row)

    def _expect(self, read_row: Callable[[str], bool] | None) -> None:
        self._add("verbose", rows.verbose_layer(self._wrapped_row))
        self._read_row, self._lines_left = read_row, _STRAY_LINES
        self._profile_header = self._wrapped_row = ""

    def _finish_engine(self) -> None:
        self._expect(None)
        if engine := self._draft.finish():
            self._engines.append(engine)
        self.is_cut_short |= self._draft.is_cut_short
        self._draft = EngineDraft()

    def _add(self, to: ListName, layer: Layer | None) -> bool:
        if layer:
            self._draft.add(to, layer)
        return layer is not None

    def _timed(self, text: str) -> None:
        """`NAME (RUNNER) profiling completed in N seconds`. A second handler may repeat it."""
        message = message_in(text)
        logger = text.removesuffix(message).translate(_WITHOUT_DIGITS)
        is_repeat = message == self._last_timed[1] and logger != self._last_timed[0]
        layer, _, rest = message.partition(_TIMED)
        if (seconds := _SECONDS.match(rest)) and not is_repeat:
            self._draft.timed(layer.rpartition(" (")[0].strip(), float(seconds[1]))
        self._last_timed = ("", "") if is_repeat else (logger, message)

    def _verbose_row(self, text: str) -> bool:
        """Read rows of the verbose list. TensorRT 7 wraps a long row, anywhere, into further messages."""
        rest_of_row, *begun = rows.VERBOSE_ROW.split(message_in(text))
        wrapped, self._wrapped_row = self._wrapped_row, ""
        found = [row.strip() for row in ([wrapped + rest_of_row] if wrapped else []) + begun]
        if found:
            self._expect(self._verbose_row)
            if not found[-1].endswith((")]", "])", "->", '"')) and len(found[-1]) < _MAX_WRAPPED_ROW:
                self._wrapped_row = found.pop()
        for row in found:
            self._add("verbose", rows.verbose_layer(row))
        return bool(begun)

    def _dump_row(self, text: str) -> None:
        for layer in rows.dumped_layers(text):
            self._expect(None)
            self._draft.add("dump", layer)

    def _name_row(self, text: str) -> bool:
        """Unless the engine was built with detailed verbosity, a row of the dump is a bare name."""
        if _END_OF_DUMP.match(text) or "[I]" in text:
            self._expect(None)
            return True
        return message_in(text) == text and self._add("dump", Layer(text.strip()))

    def _profile_row(self, text: str) -> bool:
        row = message_in(text).strip()
        if not self._profile_header:
            self._profile_header = row if "Layer" in row and "Time" in row else ""
            return bool(self._profile_header)
        layer = rows.profiled_layer(row, self._profile_header)
        if layer and layer.name == "Total":
            self._expect(None)
            return True
        return self._add("profile", layer)

    def _placement(self, text: str) -> bool:
        if heading := _PLACEMENT.search(text):
            device: Device = "dla" if heading[1] == "DLA" else "gpu"
            read_row = (lambda row: self._listed_row(row, device)) if heading[2] else None
            if device == "dla":
                self._begin("placement", read_row)
            else:
                self._expect(read_row)
            return True
        if refusal := _REFUSAL.search(text[:2048]):
            self._draft.refused_by_dla(refusal[1] or refusal[2])
            return True
        return self._add("placement", rows.placed_layer(text))

    def _listed_row(self, text: str, device: Device) -> bool:
        self._expect(None)
        for layer in rows.listed_layers(message_in(text), device):
            self._draft.add("placement", layer)
        return True
