"""What the lines say of each run or build that no metric needs: its setup, its warnings and its layers."""

from dataclasses import dataclass

from msgspec import structs

from trtexporter.analysis import layer_reader, options
from trtexporter.analysis.engines import Engine
from trtexporter.analysis.findings import MAX_WARNING_LINES, WarningLine
from trtexporter.analysis.layer_reader import LayerReader
from trtexporter.analysis.messages import message_in
from trtexporter.analysis.options import Setup, SetupReader
from trtexporter.dialects.dialect import excerpt
from trtexporter.records.events import Event, Tally
from trtexporter.records.results import wording_of
from trtexporter.tracking.subject import Subject
from trtexporter.tracking.tracker import Tracker


@dataclass(slots=True)
class _Reading:
    """What has been read of one stream's present run or build."""

    subject: Subject
    setups: SetupReader
    setup: Setup
    layers: LayerReader | None


class Details:
    def __init__(self, *, layers: bool, evidence: bool) -> None:
        self.literals = (*options.LITERALS, *(layer_reader.LITERALS if layers else ()))
        self.has_all_layers = True
        self.engines: list[Engine] = []
        self.setups: dict[str, tuple[Setup, str | None]] = {}
        """By build id, each with the version of TensorRT."""
        self._with_layers = layers
        self._with_evidence = evidence
        self._readings: dict[str, _Reading] = {}
        self._past: list[tuple[Subject, Setup, list[Engine]]] = []
        self._warnings: dict[tuple[str, str, str], WarningLine] = {}

    def overhear(self, tracker: Tracker, text: str, events: tuple[Event, ...]) -> bool:
        reading = self._reading_of(tracker)
        for event in events:
            if type(event) is Tally and event.name == "warnings":
                self._warned(reading.subject.model, event.detail, text)
        if not reading.subject.is_certain:
            return False
        wants_more = reading.setups.read(text, reading.setup, has_build=reading.subject.has_build)
        return bool(reading.layers and reading.layers.read(text)) or wants_more

    def streams_ended(self) -> None:
        """File the details under their names and ids, which are now final. Call it when no stream is open."""
        for reading in self._readings.values():
            self._keep(reading)
        for subject, setup, engines in self._past:
            if build_id := subject.build_id:
                self.setups.setdefault(build_id, (setup, subject.trt_version))
            names = {"source": subject.source, "model": subject.model, "precision": subject.precision}
            self.engines += (
                structs.replace(engine, build_id=build_id, input_shapes=setup.input_shapes, **names)
                for engine in engines
            )
        self._readings, self._past = {}, []

    def warnings(self) -> list[WarningLine]:
        return list(self._warnings.values())

    def _reading_of(self, tracker: Tracker) -> _Reading:
        source = tracker.conclusions.writer.source
        reading = self._readings.get(source)
        subject = tracker.subject(reading.subject if reading else None)
        if reading and reading.subject is subject:
            return reading
        if reading:
            self._keep(reading)
        setups = reading.setups if reading else SetupReader()
        layers = LayerReader() if self._with_layers else None
        reading = self._readings[source] = _Reading(subject, setups, setups.next_setup(), layers)
        return reading

    def _keep(self, reading: _Reading) -> None:
        subject, setup, engines = reading.subject, reading.setup, []
        if reading.layers:
            engines = reading.layers.finish()
            self.has_all_layers &= not reading.layers.is_cut_short
        if engines or setup.options or setup.input_shapes or subject.trt_version:
            self._past.append((subject, setup, engines))

    def _warned(self, model: str, kind: str, text: str) -> None:
        if len(self._warnings) < MAX_WARNING_LINES:
            line = excerpt(message_in(text)) if self._with_evidence else None
            self._warnings.setdefault((model, kind, wording_of(line)), WarningLine(model, kind, line))
